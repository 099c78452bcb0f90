"""How long /v1/health takes while a model loads and then works.

python benchmarks/health_latency.py [MODEL]
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

LETTER = (Path(__file__).parents[1] / "examples/letter.txt").read_text("utf-8")


def watch(address: str, text: str) -> list[float]:
    """The times of health checks, in milliseconds, for as long as one text is being annotated."""
    times = []
    with ThreadPoolExecutor() as pool, httpx.Client(base_url=address, timeout=600) as client:
        work = pool.submit(client.post, "/v1/annotate", json={"text": text})
        while not work.done():
            started = time.perf_counter()
            client.get("/v1/health").raise_for_status()
            times.append((time.perf_counter() - started) * 1000)
            time.sleep(0.05)
        work.result().raise_for_status()
    return times


def main(model: str = "local:default") -> None:
    command = [sys.executable, "-m", "onomast", "serve", "--port", "0", "--model", model, "--no-cache"]
    with tempfile.NamedTemporaryFile("r") as log, Path(log.name).open("w") as errors:
        server = subprocess.Popen(command, stderr=errors)
        try:
            while not (address := re.search(r"http://[\d.:]+", Path(log.name).read_text())):
                if server.poll() is not None:
                    sys.exit(log.read())
                time.sleep(0.1)
            httpx.get(f"{address[0]}/v1/health", timeout=60)
            for phase, text in (("loading", LETTER), ("working", LETTER * 30)):
                times = watch(address[0], text)
                print(f"{phase}: median {statistics.median(times):.1f} ms, slowest {max(times):.0f} ms")
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
