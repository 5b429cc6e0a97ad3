import re
from pathlib import Path

import pytest
from manual import PAGES, ROOT, prose


def links(page: Path) -> list[str]:
    """Those that stay within the project."""
    found = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [link for link in found if "://" not in link]


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link: str, page: Path) -> bool:
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [*PAGES, ROOT / "ARCHITECTURE.md", ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_and_anchors_resolve(page: Path) -> None:
    assert [link for link in links(page) if not resolves(link, page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_figure_is_left_to_fill_in(page: Path) -> None:
    assert re.findall(r"^[A-Z][A-Z_]+$|\b(?:TODO|TBD|XXX)\b", prose(page), re.MULTILINE) == []


def test_the_readme_lists_every_page() -> None:
    table = (ROOT / "README.md").read_text().partition("## Manual")[2].partition("\n## ")[0]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in table] == []
