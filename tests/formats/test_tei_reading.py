import pytest

from formats.edition_files import HEADER, load, names_of, tei
from onomast.errors import InputError


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<head>Eins</head>\n <p> zwei\n\t drei<lb/> vier </p><p/>", "Eins\n\nzwei drei\nvier"),
        ("<lg><l>a</l><l>b</l></lg><list><item>c</item><item>d</item></list>", "a\nb\n\nc\nd"),
        ("<p>(<choice>\n <abbr>Hr.</abbr>\n <expan>Herr</expan>\n</choice>)</p>", "(Herr)"),
        ("<p><choice><corr>Ulm</corr><sic>Ulh</sic></choice></p>", "Ulm"),
        ("<p><choice><orig>Vlm</orig><reg/></choice></p>", "Vlm"),
        ("<p><choice><unclear>Ulm</unclear><unclear>Alm</unclear></choice></p>", "Ulm"),
        ("<p><expan>Ev<am>.</am><ex>angelium</ex></expan> <abbr>S<am>.</am></abbr></p>", "Evangelium S."),
        ("<p>B<subst>\n <del>a</del>\n <add>o</add>\n</subst>nn</p>", "Bonn"),
        ("<p><app><rdg>Gera</rdg><rdgGrp><lem>Jena</lem></rdgGrp><note>so</note></app></p>", "Jena\n\nso"),
        ("<p><app> <rdg>Gera</rdg> <rdg>Jena</rdg> </app>.</p>", "Gera."),
        ("<p>a <app><lem/><rdg>Jena</rdg></app> b</p>", "a b"),
        ("<p>a <del>b</del> <restore><del>c</del></restore> <surplus>c</surplus></p>", "a c"),
        ('<p>a <delSpan spanTo="#e"/>b</p><p>c<anchor xml:id="e"/> d</p>', "a\n\nd"),
        ('<p>a <delSpan spanTo="#missing"/>b</p>', "a b"),
        ('<p>Ber\n <lb break="no"/>\n lin</p>', "Berlin"),
        ('<p>Ber-<pb break="no"/> <fw>17</fw> <lb/>lin</p>', "Berlin"),
        ('<p>Ber<pc>¬</pc><lb break="no"/>lin BER-<lb break="no"/>LIN</p>', "Berlin BERLIN"),
        ('<p>Sachsen-<lb break="no"/>Weimar</p>', "Sachsen-Weimar"),
        ("<p>Ber-<lb/>lin Ber-\n lin</p>", "Ber-\nlin Ber-\nlin"),
        ("<p>an Herrn<note><p>Fußnote<note>dazu</note></p></note> Brun</p>", "an Herrn Brun\n\nFußnote\n\ndazu"),
        ('<p>a<space/>b<gap unit="words"><desc>Loch</desc></gap>c</p>', "a b c"),
        ("<p>A&amp;B &#x1D504;<!-- no --><?no no?><![CDATA[ <c> &amp;]]></p>", "A&B 𝔄 <c> &amp;"),
        ('<p><w>in</w><w>Ulm</w> <pc join="left">.</pc></p>', "in Ulm."),
        ("<p><persName><forename>Ida</forename><surname>Brun</surname></persName></p>", "Ida Brun"),
        ("<p>a<index><term>Register</term></index> <formula>x</formula>b</p>", "a b"),
    ],
)
def test_the_text_is_what_a_reader_reads(body, text):
    assert load(tei(body)).text == text


def test_registers_are_not_text():
    register = '<listPerson><person xml:id="b"><persName>Brun</persName></person></listPerson>'
    back = f"<back><p>Anhang</p>{register}<listBibl><bibl>Werk</bibl></listBibl></back>"
    result = load(tei("<p>Brief</p>", header=f"{HEADER}<standOff>{register}</standOff>", after=back))
    assert (result.text, result.entities) == ("Brief\n\nAnhang", ())


def test_source_doc_is_read_only_where_there_is_no_text():
    header = f'{HEADER}<sourceDoc><surface n="2"><zone><line>aus</line><line>Ulm</line></zone></surface></sourceDoc>'
    result = load(tei("<p/>", header=header))
    assert (result.text, result.document.entity(4, 7, "LOC").page) == ("aus\nUlm", "2")
    assert load(tei("<p>Lesetext</p>", header=header)).text == "Lesetext"


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ('<p>Brief</p><xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="two.xml"/>', "included files"),
        ("<msDesc><p>Aus Ulm</p></msDesc>", "no running text"),
    ],
)
def test_unread_text_does_not_pass_for_a_text_without_names(body, warning, caplog):
    load(tei(body))
    assert warning in caplog.text


def test_a_fragment_without_a_namespace_is_tei():
    assert load("<p>an <unclear>Herrn<note>sic</note></unclear> Brun</p>").text == "an Herrn Brun\n\nsic"


def test_a_corpus_is_one_document():
    result = load(
        f'<teiCorpus xmlns="http://www.tei-c.org/ns/1.0">{HEADER}{tei("<p>a</p>")}{tei("<p>b</p>")}</teiCorpus>'
    )
    assert result.text == "a\n\nb"


def test_declared_glyphs_are_read():
    declaration = '<charDecl><glyph xml:id="s"><mapping>\ueada</mapping><mapping>st</mapping></glyph></charDecl>'
    header = f"<teiHeader><encodingDesc>{declaration}</encodingDesc></teiHeader>"
    assert load(tei('<p>Ro<g ref="#s"/>ock<g ref="#other"/></p>', header=header)).text == "Rostock"


def test_the_editors_names_come_with_link_and_page():
    result = load(
        tei(
            '<p><persName key="P1" ref="https://example.org/1"> <forename>Ida</forename> von <placeName ref="#u">Ulm'
            '</placeName> </persName><pb n="2v"/><rs type="org" ref="https://example.org/2">Rat</rs> '
            '<settlement>Gera</settlement> <name type="ship">Möwe</name> <del><persName>Kunz</persName></del>'
            '<note>zu <name>Brun</name></note><pb n="3"/></p>'
        )
    )
    assert [(entity.text, entity.label, entity.ref, entity.page) for entity in result.entities] == [
        ("Ida von Ulm", "PER", "P1", None),
        ("Ulm", "LOC", "#u", None),
        ("Rat", "ORG", "https://example.org/2", "2v"),
        ("Gera", "LOC", None, "2v"),
        ("Möwe", "SHIP", None, "2v"),
        ("Brun", "NAME", None, "2v"),
    ]


def test_linked_fragments_are_one_name():
    body = '<p><hi><persName next="#b">Ida</persName></hi> <persName xml:id="b">Brun</persName></p>'
    assert names_of(load(tei(body))) == [("Ida Brun", "PER")]


def test_a_mapping_applies_to_reading():
    content = tei('<p><rs type="vessel">Möwe</rs> <term>Zoll</term> <rs type="place">Ulm</rs></p>')
    result = load(content, SHIP='rs type="vessel"', TAX="term")
    assert names_of(result) == [("Möwe", "SHIP"), ("Zoll", "TAX"), ("Ulm", "LOC")]


@pytest.mark.parametrize("mapping", ["", "rs type=ship", "x:rs", "rs/><rs", 'rs xml:id="a"'])
def test_a_bad_mapping_is_explained(mapping):
    with pytest.raises(InputError, match="The TEI element for SHIP"):
        load(tei("<p/>"), SHIP=mapping)


def test_the_header_gives_the_context():
    header = """<teiHeader><fileDesc><titleStmt><title level="s">Reihe</title><title level="a">Brief
        an Ida</title></titleStmt><publicationStmt><date when="2020"/></publicationStmt>
        <sourceDesc><bibl><date>1901</date></bibl></sourceDesc></fileDesc><profileDesc>
        <langUsage><language ident="de"/></langUsage><correspDesc>
        <correspAction type="received"><persName>Ida</persName><date when="1799-02-09"/></correspAction>
        <correspAction type="sent"><persName>Kunz</persName><date notBefore="1799-02-03"/></correspAction>
        </correspDesc></profileDesc></teiHeader>"""
    assert load(tei("<p/>", header=header)).document.meta == {
        "title": "Brief an Ida",
        "date": "1799-02-03",
        "language": "de",
        "correspondents": ["Ida", "Kunz"],
    }
