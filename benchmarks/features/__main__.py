"""Times each feature through the library, the command line and HTTP, in two sizes. See docs/benchmarks.md."""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import httpx
from benchmarks import markdown
from benchmarks.features.catalogue import FEATURES, Feature
from benchmarks.features.interfaces import Bench, Timing, start_up
from benchmarks.features.samples import SIZES, Samples

FAILED = "failed"
INTERFACES = {"library": "Library", "cli": "Command line", "http": "HTTP"}
START_UPS = {
    "onomast --help": ("-m", "onomast", "--help"),
    "from onomast import Annotator": ("-c", "from onomast import Annotator; print(Annotator)"),
}


def cell(measure: Callable[[Feature], Timing | None], feature: Feature) -> str:
    try:
        timing = measure(feature)
    except (RuntimeError, httpx.HTTPError) as error:
        print(f"{feature.name}, {measure.__name__}: {error}", file=sys.stderr)
        return FAILED
    if timing is None:
        return "–"
    small, large = timing.seconds
    growth = f"×{large / small:.1f}, " if small >= 0.001 else ""
    return f"{small * 1000:,.0f} → {large * 1000:,.0f} ms, {growth}{timing.megabytes:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.features", description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds hipe2022/, gold/, page/ and so on")
    parser.add_argument("--only", metavar="REGEX", default="", help="the features whose name matches")
    parser.add_argument("--skip", metavar="REGEX", default="^$", help="such as Model, for both embedded models")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES, help="the interfaces")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a machine that has other work")
    arguments = parser.parse_args()
    only, skip = re.compile(arguments.only, re.IGNORECASE), re.compile(arguments.skip, re.IGNORECASE)
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        sizes = [Samples(arguments.corpora, Path(folder), size) for size in SIZES]
        bench = Bench([samples.folder for samples in sizes], arguments.cpu)
        print(markdown.header(["Feature"], ["Large input, kB", *map(INTERFACES.get, arguments.through)]))
        for feature in (each for each in FEATURES if only.search(each.name) and not skip.search(each.name)):
            *_, large = [sum(map(samples.make, feature.files)) for samples in sizes]
            cells = [cell(getattr(bench, interface), feature) for interface in arguments.through]
            print(markdown.row([feature.name, f"{large / 1000:,.0f}", *cells]), flush=True)
            failed |= FAILED in cells
    print("\n" + "; ".join(f"`{name}` takes {start_up(*command):.2f} s" for name, command in START_UPS.items()) + ".")
    sys.exit(failed)


main()
