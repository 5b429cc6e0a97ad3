"""A server that reports a fault of its own, or does not end cleanly, fails the test that started it."""

import itertools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
pytest.register_assert_rewrite("people")

from people import Server, User  # noqa: E402


@pytest.fixture(scope="session")
def blank_store(tmp_path_factory: pytest.TempPathFactory) -> bytes:
    maker = User(tmp_path_factory.mktemp("blank"))
    maker.run("retract", "--all", "--server", "unused.localhost", status=2)
    return maker.store.read_bytes()


@pytest.fixture
def new_user(tmp_path: Path, blank_store: bytes) -> Callable[[], User]:
    numbers = itertools.count()
    return lambda: User(tmp_path / f"home{next(numbers)}", blank_store)


@pytest.fixture
def new_server(tmp_path: Path) -> Iterator[Callable[..., Server]]:
    servers: list[Server] = []

    def start(*options: object) -> Server:
        servers.append(Server(tmp_path / f"server{len(servers)}", *options))
        return servers[-1]

    yield start
    endings = [(one.close(), one.process.returncode) for one in servers if one.process.returncode is None]
    assert set(endings) <= {("", 0)}


@pytest.fixture
def server(new_server: Callable[..., Server]) -> Server:
    return new_server("--rate", 100_000)


@pytest.fixture
def author(new_user: Callable[[], User]) -> User:
    return new_user()


@pytest.fixture
def reader(new_user: Callable[[], User]) -> User:
    return new_user()
