"""Made-up edition files, and the checks that every written file must pass."""

import random
import re

from hypothesis import strategies as st

from onomast.document import Result, Span
from onomast.files import Source
from onomast.formats import get_format, read
from onomast.formats.base import FormatOptions

HEADER = (
    "<teiHeader><fileDesc><titleStmt><title>Probe</title></titleStmt><publicationStmt><p>Made up.</p>"
    "</publicationStmt><sourceDesc><p>Made up.</p></sourceDesc></fileDesc></teiHeader>"
)
RESP = ' resp="urn:onomast:model"'
_NAME_TAG = re.compile(r"<(/?)((?:\w+:)?(?:persName|placeName|orgName|name|rs|seg))(\s[^>]*)?>")


def tei(body, prolog="", header=HEADER, after=""):
    return f'{prolog}<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}<text><body>{body}</body>{after}</text></TEI>'


def load(content, format=None, **mapping):
    data = content if isinstance(content, bytes) else content.encode()
    (result,) = read(Source("probe.xml", data), format, FormatOptions(mapping))
    return result


def save(result, format, **mapping):
    return b"".join(get_format(format).write([result], FormatOptions(mapping)))


def found(result, *names):
    """The result of a model that finds every occurrence of each (text, label) or (text, label, confidence, ref)."""
    document = result.document
    entities = [
        document.entity(*match.span(), *rest)
        for text, *rest in names
        for match in re.finditer(re.escape(text), document.text)
    ]
    assert len(entities) >= len(names), f"a name is missing from {document.text!r}"
    return Result(document, tuple(entities))


def names_of(result):
    return [(entity.text, entity.label) for entity in result.entities]


def spans_of(result):
    return {(entity.start, entity.end, entity.label) for entity in result.entities}


def without_additions(markup):
    """Removes the TEI tags that carry our `resp`, knowing nothing of where they were put."""
    ours = []

    def remove(tag):
        if tag[0].endswith("/>"):
            return tag[0]
        if not tag[1]:
            ours.append(RESP in tag[0])
        return "" if (ours.pop() if tag[1] else ours[-1]) else tag[0]

    return _NAME_TAG.sub(remove, markup)


def random_names(document, seed, count):
    """Ranges that begin and end anywhere, and overlap freely."""
    generator = random.Random(seed)
    starts = (generator.randrange(len(document.text)) for _ in range(count if document.text else 0))
    spans = (
        Span(start, min(start + generator.randint(1, 30), len(document.text)), generator.choice(["PER", "LOC", "SHIP"]))
        for start in starts
    )
    return Result(document, document.entities(spans))


def check_second_run(names, output, format):
    """The text is the same when read again, the file's own names are still there, and nothing more is added."""
    again = load(output)
    assert again.text == names.text
    assert save(Result(again.document, names.entities), format) == output
    assert save(again, format) == output
    return again


def phrases(inner):
    run = st.lists(inner, min_size=1, max_size=4).map("".join)
    templates = [
        "<hi>{0}</hi>",
        "<q>{0}</q>",
        "<note>{0}</note>",
        "<del>{0}</del>",
        "<persName>{0}</persName>",
        '<rs type="work">{0}</rs>',
        "<choice> <sic>{0}</sic> <corr>{1}</corr> </choice>",
        "<subst> <del>{0}</del> <add>{1}</add> </subst>",
        "<app><lem>{0}</lem><rdg>{1}</rdg></app>",
        "<quote><l>{0}</l><l>{1}</l></quote>",
        "<quote><list><item>{0}</item></list><bibl>b</bibl>{1}</quote>",
    ]
    return st.builds(str.format, st.sampled_from(templates), run, run)


LEAVES = ["Ulm", "an der ", " ", "\r\n  ", "ſ𝔄", "a-", "&amp;", "&#228;", "<![CDATA[x y]]>", "<!--c-->", "<gap/>"]
LEAVES += ["<lb/>", '<lb break="no"/>', '<pb n="2"/>', "<fw>3</fw>", "<w>Wort</w>", "<c>s</c>", "<idno>7 8</idno>"]
PHRASES = st.recursive(st.sampled_from(LEAVES), phrases, max_leaves=8)
BODIES = st.lists(
    st.lists(PHRASES, min_size=2, max_size=8).map(lambda parts: f"<p>{''.join(parts)}</p>"), min_size=1, max_size=2
)
