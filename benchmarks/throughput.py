"""Runs `onomast annotate` on made-up pages against a stand-in server, and measures it.

python benchmarks/throughput.py busy       how full a server with 64 slots and 0.5 s latency is kept
python benchmarks/throughput.py overhead   CPU time for a page, against a server that answers at once
python benchmarks/throughput.py memory     peak memory for 100,000 pages; --files gives each a file of its own
"""

import argparse
import asyncio
import json
import os
import random
import re
import resource
import sys
import tempfile
import textwrap
import time
from pathlib import Path

PAGE = 6_000
SLOTS = 64
PROSE = (
    "Am Abend kam die Nachricht, daß der Rath über die neue Straße berathen habe, und man erzählte in allen Häusern "
    "von den Kosten, welche der Bau verursachen würde. Die Versammlung beschloß nach langer Verhandlung nichts."
)
NAMES = {"Brügge": "PER", "Anselmi": "PER", "Lübeck": "LOC", "Ulm": "LOC", "Handelskammer": "ORG"}
NAME = re.compile("|".join(NAMES))


class Server:
    """Speaks just enough HTTP for chat completions, and notes when each slot was taken."""

    def __init__(self, latency: float) -> None:
        self.latency = latency
        self.slots = asyncio.Semaphore(SLOTS)
        self.starts: list[float] = []

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                body = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                async with self.slots:
                    self.starts.append(start := time.monotonic())
                    answer = _completion(json.loads(body)["messages"][-1]["content"])
                    await asyncio.sleep(start + self.latency - time.monotonic())
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(answer), answer))
        except asyncio.IncompleteReadError:
            writer.close()

    @property
    def busy(self) -> float:
        """From the first request to the last answer, so the ramps at both ends count against it."""
        return len(self.starts) * self.latency / SLOTS / (self.starts[-1] + self.latency - self.starts[0])


def _completion(text: str) -> bytes:
    content = NAME.sub(lambda name: f"<<{NAMES[name[0]]} {name[0]} /{NAMES[name[0]]}>>", text)
    choice = {"message": {"content": content}, "finish_reason": "stop"}
    return json.dumps({"choices": [choice], "usage": {"prompt_tokens": 1900, "completion_tokens": 1800}}).encode()


def write_pages(target: Path, count: int, as_files: bool) -> None:
    """Each has about 8 names in 1,000 characters, in lines of 70, and differs from the others."""
    chance, words = random.Random(0), PROSE.split()
    texts = []
    for _ in range(100):
        chosen = (chance.choice(list(NAMES) if chance.random() < 0.05 else words) for _ in range(PAGE // 4))
        texts.append(textwrap.fill(" ".join(chosen), 70))
    pages = (f"Seite {number}. {texts[number % len(texts)]}"[:PAGE] for number in range(count))
    if as_files:
        target.mkdir()
        for number, page in enumerate(pages):
            (target / f"{number}.txt").write_text(page, "utf-8")
    else:
        with target.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps({"text": page}, ensure_ascii=False) + "\n" for page in pages)


async def run(pages: int, latency: float, as_files: bool) -> tuple[Server, float]:
    """The server after a run with a new store, and the command's CPU seconds."""
    server = Server(latency)
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "pages"), Path(folder, "results.jsonl")
        write_pages(source, pages, as_files)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        async with await asyncio.start_server(server.serve, "127.0.0.1", 0) as listening:
            url = f"http://127.0.0.1:{listening.sockets[0].getsockname()[1]}/v1"
            options = ["--model", "openai:any", "--base-url", url, "--concurrency", str(SLOTS), "-o", output]
            environment = {name: value for name, value in os.environ.items() if not name.startswith("ONOMAST_")}
            command = await asyncio.create_subprocess_exec(
                sys.executable,
                "-m",
                "onomast",
                "annotate",
                source,
                *options,
                env=environment | {"ONOMAST_HOME": folder},
            )
            if await command.wait() or len(server.starts) != pages:
                sys.exit(f"The run ended with status {command.returncode} after {len(server.starts)} requests.")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return server, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["busy", "overhead", "memory"])
    parser.add_argument("--pages", type=int)
    parser.add_argument("--files", action="store_true")
    arguments = parser.parse_args()
    pages = arguments.pages or {"busy": 6_400, "overhead": 2_000, "memory": 100_000}[arguments.measure]
    server, seconds = asyncio.run(run(pages, 0.5 if arguments.measure == "busy" else 0, arguments.files))
    if arguments.measure == "busy":
        print(f"{server.busy:.1%} busy over {pages:,} pages")
    elif arguments.measure == "overhead":
        _, start_up = asyncio.run(run(1, 0, arguments.files))
        print(f"{(seconds - start_up) / (pages - 1) * 1000:.2f} ms of CPU a page, and {start_up:.1f} s to start")
    else:
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"{peak / 1e6:.0f} MB at most for {pages:,} pages, and {seconds / pages * 1000:.2f} ms of CPU a page")


if __name__ == "__main__":
    main()
