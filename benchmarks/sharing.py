"""Times syncing, every endpoint of the server and every query, with peak memory, on stores of two shapes.

crowd: 100 results in each context, from one contributor for every four contexts, on up to 100 devices.
huge:  four contexts of one user.
All results are of one program and version, which is the hard case.
"""

import argparse
import gzip
import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import sharing_data as data
from pages_crowd import serving
from sharing_wire import Json, Key, ask

KERNEL = "__kernel void blur(__global float* y) { y[get_global_id(0)] = 1; }"
PROGRAM = {
    "name": "blur",
    "source": "blur.cl",
    "sizes": {"n": 1024},
    "parameters": data.PARAMETERS,
    "buffers": {"y": {"type": "float", "count": "n", "output": True}},
    "steps": [{"kernel": "blur", "global": ["n"], "args": ["y"]}],
}
CLIENTS = 50


@dataclass
class Bench:
    binary: str
    folder: Path
    results: int

    def start(self, home: str, *words: str, output: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        environment = os.environ | {"XDG_DATA_HOME": str(self.folder / home)}
        command = [self.binary, *words]
        return subprocess.Popen(command, cwd=self.folder, env=environment, stdout=output, stderr=subprocess.PIPE)

    def run(self, home: str, *words: str) -> int:
        """Returns its peak memory in MB."""
        process = self.start(home, *words)
        assert process.stderr is not None
        complaint = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, complaint
        return usage.ru_maxrss // 1024

    def store(self, home: str) -> Path:
        return self.folder / home / "paretune/store.db"

    def copy(self, home: str, to: str) -> None:
        shutil.copytree(self.folder / "made" / home, self.folder / to)

    def time(self, name: str, action: Callable[[], int | None], repeats: int = 7, moves_all: bool = False) -> None:
        times: list[float] = []
        peak = None
        while len(times) < repeats and sum(times) < 2:
            start = time.perf_counter()
            peak = action()
            times.append(time.perf_counter() - start)
        seconds = statistics.median(times)
        rate = f", {self.results / seconds:,.0f} results/s" if moves_all else ""
        print(f"| {name} | {1000 * seconds:,.0f} ms{rate} | {f'{peak} MB' if peak else ''} |", flush=True)

    def command(self, home: str, *words: str, repeats: int = 7, moves_all: bool = False) -> None:
        shown = " ".join(word for word in words if word != "--server" and not word.startswith("http:"))
        self.time(f"`{shown}`", partial(self.run, home, *words), repeats, moves_all)


def rows(store: Path, statement: str) -> list[tuple[object, ...]]:
    with closing(sqlite3.connect(store)) as database, database:
        return database.execute(statement).fetchall()


def make_blank(bench: Bench) -> Json:
    """Leaves an empty store, and returns the context that the program has on this machine."""
    (bench.folder / "blur.cl").write_text(KERNEL)
    (bench.folder / "blur.json").write_text(json.dumps(PROGRAM))
    listing = bench.start("made/blank", "run", "blur.json", "--json", output=subprocess.PIPE).communicate()[0]
    real = json.loads(listing)[0]
    rows(bench.store("made/blank"), "DELETE FROM results")
    return {name: real[name] for name in data.context()}


def make_huge(bench: Bench) -> None:
    here, draws = make_blank(bench), random.Random(1)
    bench.copy("blank", "made/huge")
    for size in (8192, 4096, 2048, 1024):
        place = here | {"sizes": {"n": size}}
        data.add_rows(bench.store("made/huge"), place, data.campaign(place, bench.results // 4, draws))


def make_crowd(bench: Bench) -> None:
    """Also makes users who have a few results to push."""
    here, draws = make_blank(bench), random.Random(2)
    for client in range(CLIENTS):
        bench.copy("blank", f"made/client{client}")
        place = data.context("burst")
        data.add_rows(bench.store(f"made/client{client}"), place, data.campaign(place, 500, draws))

    with serving(bench.binary, bench.store("made/crowd"), "--rate", "100000") as (url, _):
        for contributor in range(max(1, bench.results // 400)):
            devices = [(contributor + 25 * machine) % 100 for machine in range(4)]
            places = [here | {"platform": data.context(device=f"Example GPU {n}")["platform"]} for n in devices]
            places[0] = here if devices[0] == 0 else places[0]
            key = Key(contributor)
            batches = ",".join(data.batch_text(key, one, list(data.campaign(one, 100, draws))) for one in places)
            assert ask(url, "uploads", f'{{"batches":[{batches}]}}'.encode()).status == 200


def fetch(address: str) -> None:
    request = urllib.request.Request(address, headers={"Accept-Encoding": "gzip"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        while answer.read(1 << 20):
            pass


def time_endpoints(bench: Bench, url: str, downloads: bool) -> None:
    page = json.loads(gzip.decompress(ask(url, "results?program=blur", headers={"Accept-Encoding": "gzip"}).body))
    contributor = page["contexts"][0]["source"]
    requests = {"/": "/", "/assets/site.js": "/assets/site.js"}
    for name in ("health", "server", "openapi.json", "changes", "programs"):
        requests[name] = f"/api/v1/{name}"
    for name in ("program", "leaderboard", "results", *(["results.json", "results.csv"] if downloads else [])):
        requests[name] = f"/api/v1/{name}?program=blur"
    requests["results?limit=2500"] = f"{requests['results']}&limit=2500"
    requests["results?where="] = f"{requests['results']}&where=%7B%22TILE%22:5%7D"
    requests["result"] = f"/api/v1/result?id={page['results'][0]['id']}"
    requests["contributions"] = f"/api/v1/contributions?contributor={contributor}"
    for name, path in requests.items():
        bench.time(f"GET `{name}`", partial(fetch, url + path))


def time_listings(bench: Bench, home: str) -> None:
    bench.command(home, "results", "blur.json")
    bench.command(home, "results", "blur.json", "--json")
    bench.command(home, "export", "blur.json", "--format", "csv")
    bench.command(home, "export", "blur.json", "--format", "t4")
    bench.command(home, "report", "blur.json", "-o", "-")


def time_pull(bench: Bench, url: str, home: str) -> None:
    bench.command(home, "pull", "--server", url, repeats=1, moves_all=True)
    assert rows(bench.store(home), "SELECT count(*) FROM results") == [(bench.results,)]
    bench.time("`pull`, nothing new", partial(bench.run, home, "pull", "--server", url))
    bench.command(home, "best", "blur.json")
    bench.command(home, "best", "blur.json", "--device", "Example GPU 7" if home.endswith("crowd") else "cpu")
    bench.command(home, "best", "blur")


def time_many_clients(bench: Bench, url: str) -> None:
    def visit(client: int) -> bytes:
        faults = b""
        for words in (["push"], ["pull", "burst"]):
            process = bench.start(f"run/client{client}", *words, "--server", url)
            faults += process.communicate()[1] + (b"failed" if process.returncode else b"")
        return faults

    for client in range(CLIENTS):
        bench.copy(f"client{client}", f"run/client{client}")
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        faults = sum(map(bool, pool.map(visit, range(CLIENTS))))
    seconds = time.perf_counter() - start
    (held,) = [one["results"] for one in ask(url, "programs").json["programs"] if one["name"] == "burst"]
    print(f"| {CLIENTS} clients push and pull | {seconds:.1f} s, {held:,} stored, {faults} saw an error or retry | |")


def show_server_memory(process: int) -> None:
    status = Path(f"/proc/{process}/status").read_text()
    print(f"| the server | | {int(status.split('VmHWM:')[1].split()[0]) // 1024} MB |")


def time_crowd(bench: Bench, listings: bool) -> None:
    print("| **crowd** | | |")
    bench.copy("crowd", "run/server")
    with serving(bench.binary, bench.store("run/server")) as (url, process):
        time_endpoints(bench, url, listings)
        time_pull(bench, url, "run/crowd")
        bench.command("run/crowd", "results", "blur.json", "--device", "Example GPU 37")
        if listings:
            time_listings(bench, "run/crowd")
        time_many_clients(bench, url)
        show_server_memory(process)
    print("| **the same contexts as one's own** | | |")
    rows(bench.store("run/crowd"), "UPDATE contexts SET origin = 'local', source = '', dataset_hash = context")
    bench.command("run/crowd", "best", "blur.json")


def time_huge(bench: Bench, listings: bool) -> None:
    print("| **huge, one's own** | | |")
    bench.copy("huge", "run/own")
    bench.time("`best`, before Paretune has written the store", partial(bench.run, "run/own", "best", "blur.json"))
    with serving(bench.binary, bench.folder / "run/huge.db") as (url, process):
        bench.command("run/own", "push", "--server", url, repeats=1, moves_all=True)
        bench.time("`push`, nothing new", partial(bench.run, "run/own", "push", "--server", url))
        bench.command("run/own", "best", "blur.json")
        bench.command("run/own", "best", "blur.json", "--minimize", "energy")
        bench.command("run/own", "best", "blur.json", "--minimize", "time", "--minimize", "energy")
        if listings:
            time_listings(bench, "run/own")
        print("| **huge, another's** | | |")
        time_endpoints(bench, url, False)
        time_pull(bench, url, "run/other")
        ((last,),) = rows(bench.store("run/own"), "SELECT id FROM results ORDER BY sequence DESC LIMIT 1")
        bench.time("`retract ID`", partial(bench.run, "run/own", "retract", str(last), "--server", url), 1)
        if listings:
            bench.command("run/own", "retract", "--all", "--server", url, repeats=1, moves_all=True)
        show_server_memory(process)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", default="build/paretune")
    parser.add_argument("--results", type=int, default=1_000_000, help="a multiple of 400")
    parser.add_argument("--folder", type=Path, help="keeps the stores, which take a minute to make, for another run")
    parser.add_argument("--shapes", nargs="+", choices=["crowd", "huge"], default=["crowd", "huge"])
    parser.add_argument("--brief", action="store_true", help="leave out what lists or retracts every result")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).absolute() / str(options.results)
        bench = Bench(os.path.abspath(options.binary), folder, options.results)
        folder.mkdir(parents=True, exist_ok=True)
        for shape in options.shapes:
            make, measure = {"crowd": (make_crowd, time_crowd), "huge": (make_huge, time_huge)}[shape]
            if not (folder / "made" / shape).exists():
                # A command's peak memory starts from that of the process which started it, so this one must stay small.
                with ProcessPoolExecutor(1) as pool:
                    pool.submit(make, bench).result()
            shutil.rmtree(folder / "run", ignore_errors=True)
            measure(bench, not options.brief)


if __name__ == "__main__":
    main()
