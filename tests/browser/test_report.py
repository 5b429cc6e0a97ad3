"""`paretune report`, as its reader sees it."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from looking import HOSTILE, column, figure, fits_a_phone, series, settle, visit
from pages_crowd import DEFAULT, Crowd, own_campaign
from playwright.sync_api import Page, expect


def write_report(binary: str, folder: Path, *arguments: str) -> str:
    subprocess.run([binary, "report", *arguments, "-o", "report.html"], cwd=folder, check=True, capture_output=True)
    return (folder / "report.html").as_uri()


@pytest.fixture(scope="module")
def folder(binary: str, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """One's own 600 results, and 50 from a stranger with awkward names."""
    folder = tmp_path_factory.mktemp("report")
    own_campaign(binary, folder, 600)
    with Crowd(folder / "own.db") as crowd:
        (version,) = crowd.database.execute("SELECT fingerprint FROM contexts").fetchone()
        stranger = crowd.context("blur", 1, HOSTILE, fingerprint=version, sizes="{}", nickname=HOSTILE)
        crowd.campaign(stranger, 50, 3)
        crowd.result(stranger, {**DEFAULT, "WG_X": 7}, 1e-9)
    return folder


@pytest.fixture(scope="module")
def report(binary: str, folder: Path) -> str:
    return write_report(binary, folder, "blur.json", "--store", "own.db")


def test_it_opens_with_the_verdict_and_needs_nothing_else(page: Page, binary: str, folder: Path, report: str) -> None:
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    visit(page, report)
    best = json.loads(subprocess.check_output([binary, "best", "blur.json", "--store", "own.db", "--json"], cwd=folder))
    expect(page.locator(".card").first).to_contain_text(f"{best['speedup']['ratio']:.2f}× the default’s speed")
    assert len(page.locator("nav a").all()) == 9
    assert requests == [report]

    shares = figure(page, "Share of the variation")
    names = shares.locator("canvas").evaluate("canvas => Chart.getChart(canvas).scales.y.ticks.map(t => t.label)")
    assert sorted(names[0].split(" with ")) == ["WG_X", "WG_Y"]
    assert next(bar["x"] for bar in series(shares)["one parameter"] if bar["y"] == names.index("IDLE")) < 1
    cells = [cell["value"] for cell in next(iter(series(figure(page, "Best time by")).values()))]
    assert min(filter(None, cells)) == pytest.approx(series(figure(page, "Best time so far"))["best so far"][-1]["y"])
    assert column(page.locator("section", has_text="all of them have"), "status") == ["launch failed"]
    assert fits_a_phone(page)


def test_the_front_follows_the_axes_and_a_point_opens_its_result(page: Page, report: str) -> None:
    visit(page, report)
    plot = figure(page, " against ")
    for better, sign in ("lower", 1), ("higher", -1):
        plot.get_by_label("Better").last.select_option(label=better)
        drawn = series(plot)
        points = [(point["x"], sign * point["y"]) for point in drawn["measured"]]
        unbeaten = {p for p in points if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points)}
        assert {(point["x"], sign * point["y"]) for point in drawn["front"]} == unbeaten
    (default,) = drawn["default"]
    assert default["xRange"][0] < default["x"] < default["xRange"][1]

    canvas = plot.locator("canvas")
    place = """canvas => { const chart = Chart.getChart(canvas);
        const {x, y} = chart.getDatasetMeta(chart.data.datasets.findIndex(set => set.label === "default")).data[0];
        return {x, y}; }"""
    canvas.click(position=canvas.evaluate(place))
    expect(page.locator("dialog")).to_contain_text("paretune run blur.json --replay")
    expect(page.locator("dialog")).to_contain_text("--set WG_X=4 --set WG_Y=1")
    page.keyboard.press("Escape")

    box = canvas.bounding_box()
    span = "canvas => Chart.getChart(canvas).scales.x.max - Chart.getChart(canvas).scales.x.min"
    before = canvas.evaluate(span)
    page.mouse.move(box["x"] + 200, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 300)
    page.mouse.up()
    assert canvas.evaluate(span) < before / 3
    plot.get_by_role("button", name="Reset zoom").click()
    assert canvas.evaluate(span) == before


def test_the_table_sorts_and_searches(page: Page, report: str) -> None:
    visit(page, report)
    table = page.locator("section", has_text="All results")
    for descending in False, True:
        times = [float(cell) for cell in column(table, "time (ms)")]
        assert times == sorted(times, reverse=descending)
        table.get_by_role("button", name="time (ms)").click()
    table.get_by_role("searchbox").fill("unroll=1 local=0")
    assert set(column(table, "UNROLL")) == {"1"} and set(column(table, "LOCAL")) == {"0"}


def test_every_plot_saves_for_a_paper_even_from_a_dark_page(page: Page, report: str) -> None:
    page.emulate_media(color_scheme="dark")
    visit(page, report)
    for button in page.get_by_role("button", name="Save as SVG").all():
        with page.expect_download() as download:
            button.click()
        drawing = download.value.path().read_text()
        shapes = list(ElementTree.fromstring(drawing).iter())
        assert shapes[1].get("fill") == "#ffffff"
        assert sum(shape.tag.endswith("text") for shape in shapes) >= 5
        assert "NaN" not in drawing and "<img" not in drawing
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as PNG").first.click()
    assert download.value.suggested_filename == "energy-against-time.png"
    assert int.from_bytes(download.value.path().read_bytes()[16:20], "big") == 2880


def test_pulled_results_are_marked_and_stay_text(page: Page, report: str) -> None:
    visit(page, report)
    page.get_by_label("Device and input").select_option(index=1)
    settle(page)
    expect(page.locator(".title")).to_contain_text(HOSTILE)
    expect(page.locator(".verdict")).to_contain_text("These results were pulled from </script>")
    expect(page.locator(".verdict")).to_contain_text("Left out: 1 result")
    expect(page.locator("img")).to_have_count(0)


def test_a_document_draws_its_tables_bars_and_trees(page: Page, report: str) -> None:
    def node(text: str, *branches: object) -> object:
        return {"text": text, "note": "", "answer": "yes", "branches": branches}

    table = {"caption": "", "headings": ["errors"], "rows": [["10 (4%)"], ["9 (3%)"]], "marked": [[0, 0]]}
    bars = {"name": "ours", "style": "bars", "points": [{"x": 0, "y": 5}, {"x": 1, "y": None}]}
    plot = {"title": "Bars", "x": {"categories": ["a", "b"]}, "y": {"log": True}, "series": [bars]}
    tree = {"title": "Tree", "root": node(HOSTILE, node("CPU"), node("GPU"))}
    blocks = [{"kind": "table", **table}, {"kind": "plot", **plot}, {"kind": "tree", **tree}]
    visit(page, report)
    page.evaluate("blocks => (fill(document.body), showDocument({title: 'T', subtitle: '', blocks}))", blocks)
    settle(page)
    page.get_by_role("button", name="errors").click()
    assert column(page.locator("table"), "errors") == ["9 (3%)", "10 (4%)"]
    expect(page.locator("mark")).to_have_text("10 (4%)")
    assert [bar["y"] for bar in series(figure(page, "Bars"))["ours"]] == [5]
    with page.expect_download() as download:
        figure(page, "Tree").get_by_role("button", name="Save as SVG").click()
    assert {HOSTILE, "CPU", "GPU"} <= set(ElementTree.parse(download.value.path()).getroot().itertext())


def test_a_shell_reads_a_command_as_the_words_it_was_made_from(page: Page, report: str, tmp_path: Path) -> None:
    visit(page, report)
    words = [HOSTILE, "", "a b", "~", "=ls", "*", "!!", "é\n\x1b[201~;id\u202e'", "a\tb"]
    options = [*(["--set", word] for word in words), ["--set", "--store"]]
    command = page.evaluate("options => commandText('run', '-x', options)", options)
    assert command.isprintable()
    script = "paretune() { printf '%s\\0' \"$@\"; }; " + command
    received = subprocess.check_output(["bash", "-c", script], cwd=tmp_path).decode().split("\0")
    assert received == ["run", "./-x", *(part for word in words for part in ("--set", word)), "--set=--store", ""]


@pytest.mark.parametrize(
    ("run", "options", "verdict"),
    [
        (["false"], [], "No winner"),
        (["true"], [], "not confirmed"),
        (["true"], ["--require", "time < 0"], "No configuration meets the requirement"),
    ],
)
def test_one_result_is_enough(
    page: Page, binary: str, tmp_path: Path, run: list[str], options: list[str], verdict: str
) -> None:
    (tmp_path / "program.json").write_text(json.dumps({"parameters": {"P": [1, 2]}, "run": run}))
    subprocess.run([binary, "run", ".", "--store", "s.db"], cwd=tmp_path, capture_output=True)
    visit(page, write_report(binary, tmp_path, ".", "--store", "s.db", *options))
    expect(page.locator(".verdict")).to_contain_text(verdict)


def test_imported_results_need_no_program(page: Page, binary: str, tmp_path: Path) -> None:
    rows = "".join(f"{a},{b},{(a - 2) ** 2 + b}\n" for a in range(5) for b in range(1, 4))
    (tmp_path / "sweep.csv").write_text("a,b,time\n" + rows)
    subprocess.run([binary, "import", "sweep.csv", "--store", "s.db"], cwd=tmp_path, check=True, capture_output=True)
    visit(page, write_report(binary, tmp_path, "sweep", "--store", "s.db"))
    expect(page.locator(".verdict")).to_contain_text("These results were imported from")
    expect(page.locator(".verdict")).to_contain_text("a=2 b=1")
    expect(page.locator("main")).to_contain_text("came without a program file")
    assert len(series(figure(page, "time against a"))["measured"]) == 15
