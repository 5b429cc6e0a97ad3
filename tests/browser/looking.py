"""What the tests need to see of a page."""

from typing import Any

from playwright.sync_api import Locator, Page, expect

HOSTILE = "</script><img src=x onerror=alert(1)>'\"$(touch x)`id`\\"


def settle(page: Page) -> None:
    expect(page.locator("main > *").first).to_be_visible()
    expect(page.locator("[aria-busy=true], .chart:visible:not(:has(canvas))")).to_have_count(0)


def visit(page: Page, address: str) -> None:
    page.goto(address)
    settle(page)


def figure(page: Page, title: str) -> Locator:
    return page.locator("figure").filter(has=page.get_by_role("heading", name=title))


def series(plot: Locator) -> dict[str, list[dict[str, Any]]]:
    """The points that Chart.js was given, by the name of their series."""
    script = """canvas => Object.fromEntries(Chart.getChart(canvas).data.datasets.map(set =>
        [set.label, set.data.map(({x, y, xRange, value}) => ({x, y, xRange, value}))]))"""
    return plot.locator("canvas").evaluate(script)


def column(table: Locator, heading: str) -> list[str]:
    index = [text.strip() for text in table.locator("th").all_text_contents()].index(heading)
    return table.locator(f"td:nth-child({index + 1})").all_text_contents()


def fits_a_phone(page: Page) -> bool:
    page.set_viewport_size({"width": 360, "height": 740})
    return page.evaluate("document.documentElement.scrollWidth") <= 360
