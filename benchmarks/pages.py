"""Times a report of 100,000 results, and the server's pages on a store of a million. Needs playwright and Chromium."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pages_crowd import own_campaign, serving
from playwright.sync_api import Page, sync_playwright
from sharing import Bench, make_crowd
from sharing_wire import ask

DRAWN = """async () => {
    const isDone = () => document.querySelector("main .card") &&
        !document.querySelector("[aria-busy=true], .chart:not(:has(canvas))");
    while (!isDone()) await new Promise(resume => setTimeout(resume, 5));
    await new Promise(requestAnimationFrame);
}"""


def show(name: str, action: Callable[[], object], repeats: int = 3) -> None:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    print(f"| {name} | {1000 * statistics.median(times):,.0f} ms |", flush=True)


def visit(page: Page, address: str) -> None:
    page.goto(address)
    page.evaluate(DRAWN)


def time_report(binary: str, folder: Path, page: Page) -> None:
    file = folder / "report.html"
    command = [binary, "report", str(folder / "blur.json"), "--store", str(folder / "own.db"), "-o", str(file)]
    show("write the report", lambda: subprocess.run(command, check=True, capture_output=True))
    print(f"| its size | {file.stat().st_size / 1e6:.0f} MB |")
    show("open it, until all is drawn", partial(visit, page, file.as_uri()))
    axes = iter(["time_min", "time_expected", "time"])
    show("change an axis", lambda: (page.get_by_label("X axis").select_option(label=next(axes)), page.evaluate(DRAWN)))
    show("sort the table", lambda: page.locator("section", has_text="All results").locator("th button").nth(2).click())


def time_pages(binary: str, store: Path, page: Page) -> None:
    with serving(binary, store) as (address, _):
        one = ask(address, "results?program=blur").json["results"][0]["id"]
        show("the programs in Chromium", partial(visit, page, f"{address}/"))
        show("one result in Chromium", partial(visit, page, f"{address}/?result={one}"))
        show("the leaderboard in Chromium", partial(visit, page, f"{address}/?program=blur"))
        show("20,000 results in Chromium", partial(visit, page, f"{address}/?program=blur&view=results"), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default=os.path.abspath("build/paretune"))
    parser.add_argument("--folder", type=Path, help="keeps the stores, which take a minute to make, for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = (options.folder or Path(scratch)).absolute()
        bench = Bench(options.binary, folder / "1000000", 1_000_000)
        bench.folder.mkdir(parents=True, exist_ok=True)
        if not bench.store("made/crowd").exists():
            make_crowd(bench)
        if not (folder / "own.db").exists():
            own_campaign(options.binary, folder, 100_000)
        page = playwright.chromium.launch(executable_path="/usr/bin/chromium").new_page()
        time_report(options.binary, folder, page)
        time_pages(options.binary, bench.store("made/crowd"), page)


if __name__ == "__main__":
    main()
