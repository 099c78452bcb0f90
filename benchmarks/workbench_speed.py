"""How fast the workbench opens and edits a made-up document of 200,000 characters with 5,000 names, in Chromium.

python benchmarks/workbench_speed.py [SCALE]
"""

import json
import random
import shutil
import socket
import sys
import tempfile
import threading
from statistics import median

import httpx
import uvicorn
from playwright.sync_api import Page, sync_playwright

from onomast.api import Service, create_app

SYLLABLES = ["al", "ber", "dorf", "en", "feld", "gar", "hau", "ing", "lin", "mar", "no", "rich", "sen", "ul", "wal"]
# A timer that is set in a frame's callback fires once that frame is painted.
AFTER_PAINT = "await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));"
WATCH_OPENING = f"""window.opened = new Promise((done) => new MutationObserver(async (_, observer) => {{
  if (!document.querySelector("mark")) return;
  observer.disconnect();
  {AFTER_PAINT}
  done(performance.now());
}}).observe(document, {{ childList: true, subtree: true }}));"""
TIME_KEY = f"""async ([key, shiftKey]) => {{
  const start = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key, shiftKey, bubbles: true }}));
  {AFTER_PAINT}
  return performance.now() - start;
}}"""
EDITS = {"accept": ("a", False), "reject": ("r", False), "retype": ("3", False), "resize": ("p", False)}
EDITS |= {"undo": ("u", False), "accept all like mentions": ("A", True)}


def made_up(names: int) -> dict[str, object]:
    """A name in every 40 characters, and about 2,500 different ones."""
    rng = random.Random(0)
    lines, entities = [], []
    for index in range(names):
        name = "".join(rng.choices(SYLLABLES, k=3)).title()
        label, confidence = ("PER", "LOC")[len(name) % 2], round(rng.random(), 2)
        entities.append({"start": 40 * index, "end": 40 * index + len(name), "label": label, "confidence": confidence})
        lines.append(f"{name} kam am 𝔄bend mit der Post zu uns her"[:38] + ("\n\n" if index % 20 == 19 else ", "))
    return {"text": "".join(lines), "entities": entities, "run": {"model": "made-up"}}


def measure(page: Page, address: str) -> None:
    page.add_init_script(WATCH_OPENING)
    openings = []
    for _ in range(5):
        page.goto("about:blank")
        page.goto(address)
        openings.append(page.evaluate("opened"))
    print(f"open the page: first {openings[0]:.0f} ms, median {median(openings):.0f} ms")
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")

    def processor_time() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    for name, key in EDITS.items():
        times, used = [], []
        for _ in range(10):
            page.evaluate(TIME_KEY, ["n", False])
            before = processor_time()
            times.append(page.evaluate(TIME_KEY, key))
            used.append(processor_time() - before)
            page.get_by_text("Saved", exact=True).wait_for()
        print(f"{name}: median {median(times):.0f} ms, slowest {max(times):.0f}, processor time {median(used):.0f}")


def main() -> None:
    names = round(5_000 * float(sys.argv[1] if len(sys.argv) > 1 else 1))
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as listener:
        service = Service.configure(home=home, store=f"sqlite:///{home}/store.sqlite", api_keys="")
        server = uvicorn.Server(uvicorn.Config(create_app(service), log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            files = {"file": ("long.jsonl", json.dumps(made_up(names)))}
            added = httpx.post(f"{url}/v1/workbench/files", files=files, timeout=60, trust_env=False).json()
            (document,) = added["documents"]
            print(f"{document['heading']['characters']:,} characters, {document['progress']['names']:,} names")
            with sync_playwright() as driver, driver.chromium.launch(executable_path=shutil.which("chromium")) as app:
                measure(app.new_page(), f"{url}/#/documents/{document['id']}")
        finally:
            server.should_exit = True
            thread.join()


if __name__ == "__main__":
    main()
