"""The manual's pages, and the fenced blocks in them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^(?:<!-- (file|not run): (.+) -->\n)?```(\w*)\n((?:.*\n)*?)```$", re.MULTILINE)


@dataclass
class Block:
    language: str
    text: str
    # From `<!-- file: NAME -->` or `<!-- not run: REASON -->` on the line before the fence.
    file: str | None
    why_not_run: str | None


def blocks(page: Path) -> list[Block]:
    return [
        Block(language, text, value if mark == "file" else None, value if mark == "not run" else None)
        for mark, value, language, text in FENCE.findall(page.read_text())
    ]


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text())
