from collections.abc import Iterator
from pathlib import Path

import pytest
from victim import Victim


@pytest.fixture
def victim(tmp_path: Path) -> Iterator[Victim]:
    with Victim(tmp_path) as victim:
        yield victim
