"""The pages of `paretune serve`, behind a proxy that adds a prefix to their path."""

import csv
import json
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from looking import HOSTILE, column, figure, fits_a_phone, series, settle, visit
from pages_crowd import Crowd, serving, text
from playwright.sync_api import Page, Route, expect

PREFIX = "/some/prefix"


@pytest.fixture(scope="module")
def server(binary: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    store = tmp_path_factory.mktemp("server") / "store.db"
    with serving(binary, store) as (address, _):
        with Crowd(store) as crowd:
            for contributor in range(6):
                crowd.campaign(crowd.context("blur", contributor, f"GPU {contributor % 2}"), 450, contributor % 2)
            crowd.campaign(crowd.context("blur", 0, "GPU 0", sizes=text({"n": 64})), 10)
            awkward = crowd.context(HOSTILE, 9, HOSTILE, nickname=HOSTILE, dataset=HOSTILE, dataset_hash="00")
            crowd.result(awkward, {HOSTILE: 1, "__proto__": 1}, 1e300, "t", baseline=1)
            crowd.result(awkward, {HOSTILE: HOSTILE, "constructor": 2}, 1e-300, "t")
        yield address


@pytest.fixture
def site(page: Page, server: str) -> str:
    def forward(route: Route) -> None:
        assert route.request.url.startswith(f"{server}{PREFIX}/")
        route.continue_(url=route.request.url.replace(PREFIX, "", 1))

    page.route("**/*", forward)
    return f"{server}{PREFIX}/"


def follow(page: Page, name: str) -> None:
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()
    settle(page)


def test_from_the_programs_to_the_leaders_replay_command(page: Page, site: str) -> None:
    visit(page, site)
    expect(page.locator("a.card").first).to_contain_text("2,710")
    follow(page, "blur")
    boards = page.locator("table").first
    assert [cell[:5] for cell in column(boards, "device")] == ["GPU 0", "GPU 1"]
    assert all("confirmed by 2" in cell and "3 votes" in cell for cell in column(boards, "evidence"))
    page.get_by_role("button", name="GPU 1").click()
    expect(page.get_by_role("heading", name="Solutions for GPU 1")).to_be_visible()
    assert fits_a_phone(page)
    assert page.locator(".scroll").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")
    follow(page, "WG_X=16")
    expect(page.locator("main")).to_contain_text(f"paretune pull --server {site[:-1]}")
    assert len(series(figure(page, "Samples"))[""]) == 15
    assert fits_a_phone(page)


def test_filters_narrow_the_plot_the_table_and_the_download(page: Page, server: str) -> None:
    visit(page, f"{server}/?program=blur&view=results")
    expect(page.locator(".pager")).to_contain_text("of 2,700")
    assert {"GPU 0", "GPU 1", "front", "default"} <= series(figure(page, " against ")).keys()
    for name, label in ("Device", "GPU 1"), ("Status", "ok"), ("Parameter", "TILE=3"):
        page.get_by_label(name, exact=True).select_option(label=label)
        settle(page)
    visit(page, page.url)
    shown = series(figure(page, " against "))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert "GPU 0" not in shown and len(rows) == len(shown["GPU 1"]) > 100
    assert {(row["TILE"], row["device"]) for row in rows} == {("3", "GPU 1")}

    with page.expect_navigation():
        page.get_by_label("Dataset and sizes").select_option(label="n=64 (1 contributor)")
    settle(page)
    expect(page.locator("tbody tr")).to_have_count(10)
    assert fits_a_phone(page)


def test_a_contributors_text_stays_text(page: Page, site: str) -> None:
    visit(page, site)
    for link in HOSTILE, "Results":
        follow(page, link)
        expect(page.locator("h1")).to_have_text(HOSTILE)
        expect(page.locator("img")).to_have_count(0)
    follow(page, column(page.locator("table"), "id")[0])
    words = shlex.split(page.locator(".code code").last.inner_text())
    assert words[:5] == ["paretune", "run", HOSTILE, "--set", f"{HOSTILE}={HOSTILE}"]
    assert fits_a_phone(page)


def test_what_is_not_there_is_said_so(page: Page, site: str) -> None:
    visit(page, f"{site}?result=0123456789")
    expect(page.get_by_role("alert")).to_contain_text("may have withdrawn it")


def test_a_pushed_result_can_be_replayed_by_the_commands_on_its_page(page: Page, binary: str, tmp_path: Path) -> None:
    def as_user(name: str, command: str) -> str:
        home = {"HOME": str(tmp_path / name), "PATH": f"{Path(binary).parent}:/usr/bin:/bin"}
        return subprocess.check_output(["sh", "-ec", command], cwd=tmp_path, env=home, text=True)

    (tmp_path / "mine").mkdir()
    program = {"name": "mine", "parameters": {"P": ["a", "b c"], "B": [False, True]}, "run": ["true"]}
    (tmp_path / "mine/program.json").write_text(json.dumps(program))
    with serving(binary, tmp_path / "server.db") as (address, _):
        as_user("ann", f"paretune run mine --set 'P=b c' --set B=1; paretune push --server {address}")
        visit(page, f"{address}/?program=mine&view=results")
        # The default was measured too, and may have been faster.
        follow(page, page.locator("tbody tr", has_text="b c").get_by_role("link").first.inner_text())
        replay, measure = page.locator(".code code").all_inner_texts()
        assert "times as long" in as_user("bob", replay)
        assert json.loads(as_user("cat", f"{measure} --json"))[0]["config"] == {"P": "b c", "B": True}
