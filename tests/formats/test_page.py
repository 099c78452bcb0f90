import pytest

from formats.edition_files import check_second_run, found, load, names_of, save, tei
from onomast.document import Box
from onomast.errors import InputError


def page(content):
    return (
        '<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">'
        f'<Page imageFilename="7.jpg">{content}</Page></PcGts>'
    )


def equiv(text, attributes=""):
    return f"<TextEquiv{attributes}><Unicode>{text}</Unicode></TextEquiv>"


def line(text, custom=None, top=0, inner=""):
    attribute = "" if custom is None else f' custom="{custom}"'
    return f'<TextLine{attribute}><Coords points="10,{top} 90,{top} 90,{top + 8}"/>{inner}{equiv(text)}</TextLine>'


def region(*content, id="r"):
    return f'<TextRegion id="{id}">{"".join(content)}</TextRegion>'


def word(text, left, custom=""):
    return f'<Word custom="{custom}"><Coords points="{left},0 {left + 20},8"/>{equiv(text)}</Word>'


def test_regions_follow_the_reading_order_and_none_is_lost():
    order = """<ReadingOrder><OrderedGroup><RegionRefIndexed index="10" regionRef="a"/>
        <UnorderedGroupIndexed index="2"><RegionRef regionRef="table"/><RegionRef regionRef="gone"/>
        </UnorderedGroupIndexed></OrderedGroup></ReadingOrder>"""
    table = f'<TableRegion id="table"><TableCell>{line("Zelle")}</TableCell></TableRegion>'
    lines = line("zwei", "readingOrder {index:1;}") + line("eins", "readingOrder {index:0;}") + equiv("veraltet")
    result = load(page(order + region(equiv("Rand"), id="b") + region(lines, id="a") + table))
    assert result.text == "Zelle\n\neins\nzwei\n\nRand"


@pytest.mark.parametrize(
    "content",
    [
        equiv("Alm", ' index="1"') + equiv("Ulm", ' index="0"'),
        equiv("Alm", ' conf="0.2"') + equiv("Ulm", ' conf="0.9"'),
        equiv("Ulm") + equiv("Alm"),
        equiv("", ' index="0"') + equiv("Ulm", ' index="1"'),
        word("Ulm", 0),
        f"<Word><Glyph>{equiv('U')}</Glyph><Glyph>{equiv('lm')}</Glyph></Word>",
    ],
)
def test_one_transcription_is_read(content):
    assert load(page(region(f"<TextLine>{content}</TextLine>"))).text == "Ulm"


def test_a_name_has_the_boxes_of_its_words_or_else_of_its_lines():
    words = word("Frau", 10) + word("Ida", 40)
    result = load(page(region(line("Frau Ida", inner=words), line("Brun kam", top=20, inner=word("Bruu", 0)))))
    (name,) = found(result, ("Ida\nBrun", "PER")).entities
    assert (name.page, name.boxes) == ("7.jpg", (Box(40, 0, 20, 8), Box(10, 20, 80, 8)))


def test_transkribus_tags_are_read():
    first = r"abbrev {offset:0; length:2;} person {offset:3; length:4; continued:true; key:a\u0020b;}"
    second = r"person {offset:0; length:4; continued:true; key:a\u0020b;} place {offset:5; length:3;} place {offset:x;}"
    words = word("Brun", 0) + word("Ulm", 30, "place {offset:0; length:3;}")
    result = load(page(region(line("𝔄 Ida ", first), line("Brun Ulm", second, inner=words))))
    assert [(entity.text, entity.label, entity.ref) for entity in result.entities] == [
        ("Ida \nBrun", "PER", "a b"),
        ("Ulm", "LOC", None),
    ]


def test_names_are_added_to_the_lines_tags():
    content = page(region(line("𝔄 in Ber¬", "readingOrder {index:0;}"), line("lin: Möwe")))
    names = found(load(content), ("Ber¬\nlin", "LOC", 0.8, "https://example.org/b"), ("Möwe", "SHIP"))
    output = save(names, "page")
    rest = r"continued:true; ref:https\u003a//example.org/b; resp:onomast; cert:0.80;"
    first = f" place {{offset:6; length:4; {rest}}}"
    second = f' custom="place {{offset:0; length:3; {rest}}} ship {{offset:5; length:4; resp:onomast;}}"'
    assert output.decode().replace(first, "").replace(second, "") == content
    assert check_second_run(names, output, "page").entities[0].ref == "https://example.org/b"
    assert names_of(load(output)) == names_of(names)


def test_a_transcribers_tag_is_kept_and_may_gain_a_link():
    content = page(region(line("in Ulm", "place {offset:3; length:3}")))
    output = save(found(load(content), ("Ulm", "LOC", None, "O7")), "page")
    assert output.decode() == content.replace("length:3}", "length:3; ref:O7;}")


@pytest.mark.parametrize("format", ["page", "alto"])
def test_another_kind_of_file_is_refused(format):
    with pytest.raises(InputError, match="Write tei or jsonl instead"):
        save(load(tei("<p>Ulm</p>")), format)
    with pytest.raises(InputError, match="the root element is <TEI>"):
        load(tei("<p>Ulm</p>"), format)


def test_new_tei_keeps_the_page():
    output = save(found(load(page(region(line("in Ulm")))), ("Ulm", "LOC")), "tei")
    assert [(entity.text, entity.page) for entity in load(output).entities] == [("Ulm", "7.jpg")]
