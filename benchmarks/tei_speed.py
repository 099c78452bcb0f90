"""Time and peak memory for reading a large, made-up TEI file and writing it back with names.

python benchmarks/tei_speed.py [letters|tokens|plain] [MEGABYTES]
"""

import argparse
import re
import resource
import time

from onomast.document import Result, Span
from onomast.files import Source
from onomast.formats import get_format, read
from onomast.formats.base import FormatOptions

PARAGRAPHS = {
    # Diplomatic markup: an element in every 40 bytes.
    "letters": """<p><pb n="3r"/>Geſtern kam <choice><abbr>Hr.</abbr><expan>Herr</expan></choice> Anſelm Brügge aus
      <lb/><placeName ref="#ulm">Ulm</placeName> und brachte Briefe &amp; Bücher, die er in Lü<lb break="no"/>beck
      <lb/>für uns gekauft hat<note type="editorial">Vergleiche den Brief aus Lübeck.</note>. Wir haben
      <lb/><subst><del>ihn</del><add>ihm</add></subst> gedankt, und <hi rend="u">Herr Anſ</hi>elm Brügge
      <lb/>will morgen bei gutem Wetter weiter reiſen.</p>\n""",
    # A linguistic corpus: an element for every word.
    "tokens": "<p>"
    + " ".join(
        f"<w>{word}</w>" for word in re.findall(r"\S+", "Geſtern kam Anſelm Brügge mit der Poſt zu uns und will")
    )
    + " <w>morgen</w> <w>nach</w> <w>Lübeck</w><pc>.</pc></p>\n",
    # Next to no markup, and a name in every 45 bytes.
    "plain": "<p>Geſtern kam Anſelm Brügge mit der Poſt zu uns, und er will morgen nach Lübeck.</p>\n",
}
NAMES = re.compile(r"(?P<PER>Anſelm Brügge)|(?P<LOC>Lübeck|Ulm)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("markup", nargs="?", choices=PARAGRAPHS, default="letters")
    parser.add_argument("megabytes", nargs="?", type=float, default=20)
    arguments = parser.parse_args()
    paragraph = PARAGRAPHS[arguments.markup].encode()
    body = paragraph * int(arguments.megabytes * 10**6 / len(paragraph))
    source = Source("large.xml", b'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>%b</body></text></TEI>' % body)
    write = get_format("tei").write
    assert write

    started, cpu_started = time.perf_counter(), time.process_time()
    document = next(read(source)).document
    reading = time.perf_counter() - started
    names = document.entities(Span(*found.span(), str(found.lastgroup)) for found in NAMES.finditer(document.text))
    output = b"".join(write([Result(document, names)], FormatOptions()))
    total, cpu = time.perf_counter() - started, time.process_time() - cpu_started

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000  # Linux reports kilobytes
    print(
        f"{arguments.markup}: {len(source.data) / 10**6:.0f} MB, {len(names):,} names, {output.count(b' resp='):,} "
        f"elements added; read {reading:.1f} s, in all {total:.1f} s ({cpu:.1f} s of CPU), peak {peak:.0f} MB"
    )


if __name__ == "__main__":
    main()
