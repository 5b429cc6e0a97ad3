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

from pages_crowd import Crowd, own_campaign, serving
from playwright.sync_api import Page, sync_playwright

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
        show("the leaderboard in Chromium", partial(visit, page, f"{address}/?program=blur"))
        show("20,000 results in Chromium", partial(visit, page, f"{address}/?program=blur&view=results"), 1)


def prepare(binary: str, folder: Path) -> None:
    """The hard case: all the million are of one program, version and size."""
    own_campaign(binary, folder, 100_000)
    with serving(binary, folder / "crowd.db"), Crowd(folder / "crowd.db") as crowd:
        for contributor in range(1000):
            device = contributor % 50
            crowd.campaign(crowd.context("blur", contributor, f"Example GPU {device}"), 1000, device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default=os.path.abspath("build/paretune"))
    parser.add_argument("--folder", type=Path, help="keeps the stores, which take a minute to make, for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = (options.folder or Path(scratch)).absolute()
        if not (folder / "crowd.db").exists():
            folder.mkdir(exist_ok=True)
            prepare(options.binary, folder)
        page = playwright.chromium.launch(executable_path="/usr/bin/chromium").new_page()
        time_report(options.binary, folder, page)
        time_pages(options.binary, folder / "crowd.db", page)


if __name__ == "__main__":
    main()
