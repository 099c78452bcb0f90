import re

import pytest
from lxml import etree

from formats.edition_files import check_second_run, found, load, names_of, save, spans_of
from onomast.document import Box


def alto(*lines, head=""):
    content = "".join(f"<TextLine>{line}</TextLine>" for line in lines)
    return (
        f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Description/>{head}<Layout>'
        f'<Page PHYSICAL_IMG_NR="4"><PrintSpace><TextBlock>{content}</TextBlock></PrintSpace></Page></Layout></alto>'
    )


def string(content, left=0, **attributes):
    more = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f'<String CONTENT="{content}" HPOS="{left}" VPOS="5.5" WIDTH="20" HEIGHT="8"{more}/>'


def halves(first, second, whole):
    return (
        string(first, 70, SUBS_TYPE="HypPart1", SUBS_CONTENT=whole) + '<HYP CONTENT="-"/>',
        string(second, 0, SUBS_TYPE="HypPart2", SUBS_CONTENT=whole),
    )


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ((string("in") + "<SP/>" + string("Ulm"), string("an") + string("der")), "in Ulm\nan der"),
        (halves("(Ber", "lin),", "Berlin"), "(Berlin),"),
        (halves("Ber-", "lin", "Berlin"), "Berlin"),
        (halves("Lübek", "ker", "Lübecker"), "Lübecker"),
        (halves("(Lübek", "ker),", "Lübecker"), "(Lübecker),"),
        (halves("Ber", "lin", "Berlin")[:1], "Berlin"),
        ((string("Ber") + "<HYP/>", string("lin")), "Berlin"),
        ((string("Sachsen") + "<HYP/>", string("Weimar")), "Sachsen-\nWeimar"),
        ((string("Hr.", SUBS_TYPE="Abbreviation", SUBS_CONTENT="Herr"), string(" ")), "Hr."),
    ],
)
def test_words_are_read_whole(lines, text):
    assert load(alto(*lines)).text == text


def test_a_broken_name_has_both_boxes():
    (name,) = found(load(alto(*halves("Ber", "lin", "Berlin"))), ("Berlin", "LOC")).entities
    assert (name.page, name.boxes) == ("4", (Box(70, 5.5, 20, 8), Box(0, 5.5, 20, 8)))


def test_the_reading_order_is_followed():
    blocks = "".join(f'<TextBlock ID="{name}"><TextLine>{string(name)}</TextLine></TextBlock>' for name in "abc")
    order = '<ReadingOrder><OrderedGroup><ElementRef REF="c"/><ElementRef REF="b"/></OrderedGroup></ReadingOrder>'
    assert load(f"<alto>{order}<Layout><Page>{blocks}</Page></Layout></alto>").text == "c\n\nb\n\na"


@pytest.mark.parametrize("head", ["", "<Styles/>", "<Tags/>", "<Tags></Tags>", '<Tags><OtherTag ID="o"/></Tags>'])
def test_names_become_tags(head):
    content = alto(string("Ida", TAGREFS="o"), string("Brun,") + string("Ulm"), head=head)
    names = found(load(content), ("Ida\nBrun", "PER", 0.7, "#ida"), ("Ulm", "LOC"))
    output = save(names, "alto")
    root = etree.fromstring(output)
    assert [etree.QName(child).localname for child in root][-2:] == ["Tags", "Layout"]
    assert [
        (tag.get("TYPE"), tag.get("LABEL"), tag.get("URI")) for tag in root.findall("{*}Tags/{*}NamedEntityTag")
    ] == [
        ("PER", "Ida Brun", "#ida"),
        ("LOC", "Ulm", None),
    ]
    assert [word.get("TAGREFS") for word in root.iter("{*}String")] == ["o onomast-1", "onomast-1", "onomast-2"]
    assert names_of(check_second_run(names, output, "alto")) == names_of(names)


def test_names_in_a_string_that_is_a_whole_line_keep_their_offsets():
    names = found(load(alto(string("von Ulm nach Ulm"))), ("Ulm", "LOC"))
    assert spans_of(load(save(names, "alto"))) == {(4, 7, "LOC"), (13, 16, "LOC")}


def test_the_files_prefix_is_used():
    content = re.sub("<(/?)", r"<\1a:", alto(string("Ulm"))).replace("xmlns", "xmlns:a")
    assert b"<a:Tags><a:NamedEntityTag " in save(found(load(content), ("Ulm", "LOC")), "alto")


def test_other_tools_tags_are_read_and_may_gain_a_link():
    tags = '<Tags><NamedEntityTag ID="LOC1" LABEL="Ulm"/><NamedEntityTag ID="t" LABEL="Person"/></Tags>'
    content = alto(
        string("Ulm,", TAGREFS="LOC1") + string("Ida", TAGREFS="t") + string("Ulm", TAGREFS="LOC1"), head=tags
    )
    assert names_of(load(content)) == [("Ulm", "LOC"), ("Ida", "PER"), ("Ulm", "LOC")]
    output = save(found(load(content), ("Ulm", "LOC", None, "#u")), "alto")
    assert output.decode() == content.replace('LABEL="Ulm"', 'LABEL="Ulm" URI="#u"')
