"""Every command that opens a store, on one that is read-only, damaged, newer or foreign."""

import random
from collections.abc import Callable, Iterator

import pytest
from victim import COMMAND, Victim

PAGE = 4096
READERS = [
    "results command.json",
    "best command.json",
    "report command.json -o r.html",
    "export command.json -o e.csv",
    "export command.json -o e.zip",
    "learn command.json",
    "simulate command.json --size n=1",
    "push --dry-run",
]
WRITERS = [
    "tune command.json",
    "run command.json",
    "prune command.json",
    "import a-b.csv",
    "push --server URL",
    "pull --server URL",
    "retract --all --server URL",
    "crowd --program command.json --time 5s --server URL",
    "reproduce P1 --size passes=1",
    "serve --invite friend",
]


class Owner:
    """Has tuned two sizes."""

    def __init__(self, victim: Victim) -> None:
        self.victim = victim
        victim.write("a-b.csv", "A,time_ms\n1,1\n")
        flags = {"parameters": {"P": [2, 1], "F": {"flag": ["-a", "-b"]}}, "run": ["sh", "run.sh", "{P}", "{flags}"]}
        victim.write("command.json", COMMAND | flags)
        self.url = victim.serve()
        for size in (1, 2):
            victim.run("tune", "command.json", "--size", f"n={size}")
        victim.run("push", "--server", self.url)
        self.sound = victim.store.read_bytes()

    def attempt(self, command: str) -> tuple[int, str]:
        done = self.victim.attempt(*command.replace("URL", self.url).split(), "--store", self.victim.store)
        return done.returncode, done.stderr

    def edit(self, start: int, content: bytes) -> None:
        self.victim.store.write_bytes(self.sound[:start] + content + self.sound[start + len(content) :])

    def wipe_table(self, name: str) -> None:
        """With its indexes, which answer some queries alone."""
        pages = self.victim.query(f"SELECT rootpage FROM sqlite_schema WHERE tbl_name = '{name}' AND rootpage > 0")
        content = bytearray(self.sound)
        for (page,) in pages:
            content[(page - 1) * PAGE : page * PAGE] = bytes(PAGE)
        self.victim.store.write_bytes(content)


@pytest.fixture(scope="module")
def shared_owner(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Owner]:
    with Victim(tmp_path_factory.mktemp("owner")) as victim:
        yield Owner(victim)


@pytest.fixture
def owner(shared_owner: Owner) -> Iterator[Owner]:
    yield shared_owner
    store = shared_owner.victim.store
    store.parent.chmod(0o755)
    for file in store.parent.glob("store.db*"):
        file.unlink()
    store.write_bytes(shared_owner.sound)


@pytest.mark.parametrize("part", ["file", "folder"])
def test_a_read_only_store_is_read_but_not_written(owner: Owner, part: str) -> None:
    store = owner.victim.store
    (store if part == "file" else store.parent).chmod(0o555)
    for command in READERS:
        status, error = owner.attempt(command)
        assert status == 0, (command, error)
    for command in WRITERS:
        status, error = owner.attempt(command)
        assert status == 2 and f"{store}: " in error and "read-only" in error, (command, error)
    assert store.read_bytes() == owner.sound
    assert not store.with_name("store.db-wal").exists()


UNUSABLE: dict[str, tuple[Callable[[Owner], object], str]] = {
    "newer": (lambda owner: owner.victim.query("PRAGMA user_version = 99"), "a newer Paretune"),
    "foreign": (lambda owner: owner.victim.query("PRAGMA application_id = 7"), "not a Paretune store"),
    "text": (lambda owner: owner.victim.store.write_text("A,time\n" * 99), "not a database"),
    "header lost": (lambda owner: owner.edit(0, bytes(100)), "not a database"),
    "schema lost": (lambda owner: owner.edit(100, bytes(PAGE - 100)), "malformed"),
    "cut short": (lambda owner: owner.victim.store.write_bytes(owner.sound[: len(owner.sound) // 2]), "malformed"),
}


@pytest.mark.parametrize("kind", UNUSABLE)
def test_an_unusable_store_is_refused_untouched(owner: Owner, kind: str) -> None:
    spoil, cause = UNUSABLE[kind]
    spoil(owner)
    before = owner.victim.store.read_bytes()
    for command in READERS + WRITERS:
        status, error = owner.attempt(command)
        assert status == 2 and f"{owner.victim.store}: " in error and cause in error, (command, error)
        assert owner.victim.store.read_bytes() == before


INNER_DAMAGE: dict[str, Callable[[Owner], object]] = {
    "results lost": lambda owner: owner.wipe_table("results"),
    "contexts lost": lambda owner: owner.wipe_table("contexts"),
    "table dropped": lambda owner: owner.victim.query("DROP TABLE results"),
    "not JSON": lambda owner: owner.victim.query("UPDATE results SET metrics = '{\"time'"),
    "other JSON": lambda owner: owner.victim.query("UPDATE results SET config = '[[1]]'"),
    "no time": lambda owner: owner.victim.query("UPDATE results SET metrics = replace(metrics, 'time', 'tame')"),
    "unknown status": lambda owner: owner.victim.query("UPDATE results SET status = 'oj'"),
    "no platform": lambda owner: owner.victim.query("UPDATE contexts SET platform = '{}'"),
}


@pytest.mark.parametrize("kind", INNER_DAMAGE)
def test_damage_inside_is_named_by_whatever_meets_it(owner: Owner, kind: str) -> None:
    INNER_DAMAGE[kind](owner)
    damaged = owner.victim.store.read_bytes()
    for command in [*READERS, *WRITERS[:-3]]:
        owner.victim.store.write_bytes(damaged)
        status, error = owner.attempt(command)
        assert status == 0 or (status in (1, 2) and f"{owner.victim.store}: " in error), (command, error)
    owner.victim.store.write_bytes(damaged)
    assert "restore the store" in owner.attempt("best command.json")[1]


def test_flipped_bits_crash_nothing(owner: Owner) -> None:
    chance = random.Random(1)
    used = [at for at, byte in enumerate(owner.sound) if byte]
    for _ in range(100):
        at = chance.choice(used)
        owner.edit(at, bytes([owner.sound[at] ^ 1 << chance.randrange(8)]))
        command = chance.choice(READERS)
        status, error = owner.attempt(command)
        assert status == 0 or (status in (1, 2) and str(owner.victim.store) in error), (at, command, error)
