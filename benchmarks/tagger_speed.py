"""Characters per second of a tagger, through the Annotator: python benchmarks/tagger_speed.py FILE...

The wall clock is what counts, so run it on a quiet machine. ONOMAST_PRECISION chooses the precision.
"""

import sys
import time

import psutil

from onomast import Annotator
from onomast.inputs import read_all

documents = [result.document for result in read_all(sys.argv[1:])]
characters = sum(len(document.text) for document in documents)
with Annotator("tagger:historic") as annotator:
    started = time.perf_counter()
    annotator.annotate("Goethe in Weimar")
    loaded, cpu = time.perf_counter(), time.process_time()
    names = sum(len(result.entities) for result in annotator.annotate_many(documents))
    seconds, cpu = time.perf_counter() - loaded, time.process_time() - cpu
    memory = psutil.Process().memory_info().rss

print(f"{len(documents)} documents, {characters:,} characters, {names:,} names; loaded in {loaded - started:.1f} s")
print(f"{characters / seconds:,.0f} characters/s, with {cpu / seconds:.2f} cores busy and {memory / 1e9:.1f} GB")
