"""A full disk is named as the cause, blames no configuration and destroys nothing."""

import subprocess
from pathlib import Path

import pytest
from victim import COMMAND, COUNT, SCRIPT, SWEEP, Victim


class Disk:
    """A small file system over `folder`, which only the victim's commands see."""

    def __init__(self, victim: Victim, folder: Path) -> None:
        script = 'mount -t tmpfs -o size=32m small "$0" && echo mounted && exec cat'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(folder)]
        holder = victim.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        if not holder.stdout or not holder.stdout.readline():
            pytest.skip("this system lets no user mount a tmpfs")
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        victim.prefix = [*enter, "env", f"--chdir={victim.folder}"]
        self.seen_from_here = Path(f"/proc/{holder.pid}/root{folder}")
        self.ballast = self.seen_from_here / "ballast"

    def leave(self, room: int) -> None:
        self.ballast.unlink(missing_ok=True)
        with pytest.raises(OSError), self.ballast.open("wb", buffering=0) as file:
            while True:
                size = file.write(bytes(1 << 20)) and file.tell()
        with self.ballast.open("r+b") as file:
            file.truncate(max(0, size - room))


def results(victim: Victim, program: str) -> dict[str, str]:
    done = victim.attempt("results", program, "--json")
    assert "error" not in done.stderr, done
    return {row["id"]: row["status"] for row in victim.json("results", program)} if done.returncode == 0 else {}


def assert_blames_the_disk(done: subprocess.CompletedProcess[str], place: Path) -> None:
    assert done.returncode in (1, 2), done
    assert "disk is full" in done.stderr or "No space left on device" in done.stderr
    assert str(place) in done.stderr


def assert_recovers(victim: Victim, program: str, count: int) -> None:
    verdict = victim.json("tune", program, *SWEEP)
    assert verdict["measured"] + verdict["reused"] == count
    assert list(results(victim, program).values()) == ["ok"] * count


def test_the_stores_disk_fills_at_any_point_of_a_campaign(victim: Victim) -> None:
    disk = Disk(victim, victim.store.parent)
    stops = 0
    for room in range(0, 8 << 20, 44 << 10):
        disk.leave(room)
        done = victim.attempt("tune", "command.json", *SWEEP)
        if done.returncode == 0:
            break
        assert_blames_the_disk(done, victim.store.parent)
        stops += 1
    assert stops > 2
    disk.ballast.unlink()
    assert_recovers(victim, "command.json", COUNT)


def test_a_store_on_a_full_disk_can_be_read_and_keeps_all(victim: Victim) -> None:
    disk = Disk(victim, victim.store.parent)
    victim.run("tune", "command.json", "--budget", 5)
    before = results(victim, "command.json")
    table = victim.write("a-b.csv", "A,time_ms\n" + "".join(f"{n},1\n" for n in range(5000)))
    for room in [0, 200 << 10]:
        disk.leave(room)
        assert_blames_the_disk(victim.attempt("import", table), victim.store)
        assert results(victim, "command.json") == before
    disk.ballast.unlink()
    assert victim.json("import", table)["added"] == 5000


@pytest.mark.parametrize("room", [0, 8 << 10, 40 << 10, 100 << 10])
def test_a_kernel_is_not_blamed_for_the_temporary_folder(victim: Victim, room: int) -> None:
    """PoCL's cache lies there."""
    disk = Disk(victim, victim.temporary)
    disk.leave(room)
    assert_blames_the_disk(victim.attempt("tune", "kernel.json", *SWEEP), victim.temporary)
    assert set(results(victim, "kernel.json").values()) <= {"ok"}


WRITERS = {
    "quietly, and tidies up": 'head -c 200000 /dev/zero >"$FILE" 2>&- || { rm "$FILE"; exit 1; }; cksum <"$FILE"',
    "without noticing": 'head -c 200000 /dev/zero >"$FILE" 2>&-; cksum <"$FILE"',
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("place", ["temporary", "cache"])
def test_a_command_is_not_blamed_for_a_disk_that_fills(victim: Victim, place: str, writer: str) -> None:
    folder = getattr(victim, place)
    Disk(victim, folder)
    fill = f'[ "$1" = 4 ] && [ "$FILL" ] && rm -f "$FILE" && cat /dev/zero >{folder}/ballast 2>&-\n'
    victim.write("run.sh", f"FILE={folder}/own\n{fill}{WRITERS[writer]}\n{SCRIPT}")
    victim.environment["FILL"] = "yes"
    assert_blames_the_disk(victim.attempt("tune", "command.json", *SWEEP), folder)
    assert set(results(victim, "command.json").values()) == {"ok"}
    victim.environment["FILL"] = ""
    subprocess.run([*victim.prefix, "rm", folder / "ballast"], check=True)
    assert_recovers(victim, "command.json", COUNT)


def test_a_build_that_needs_more_than_there_is_is_not_blamed(victim: Victim) -> None:
    Disk(victim, victim.temporary)
    victim.write(
        "build.sh", '[ "$1" != 3 ] || cat /dev/zero >"$2" || { rm "$2"; echo error: >&2; exit 1; }; echo >"$2"'
    )
    victim.write("command.json", COMMAND | {"build": ["sh", "build.sh", "{P}", "{exe}"]})
    assert "No space left on device" in victim.run("tune", "command.json", *SWEEP, status=1).stderr
    assert set(results(victim, "command.json").values()) == {"ok"}


def test_an_opencl_program_is_not_blamed_for_its_drivers_cache(victim: Victim) -> None:
    disk = Disk(victim, victim.cache)
    disk.leave(0)
    assert_blames_the_disk(victim.attempt("tune", "pca", "--budget", 2), victim.cache)
    assert results(victim, "pca") == {}


def test_a_limit_on_the_size_of_files_is_a_full_disk(victim: Victim) -> None:
    victim.write("run.sh", '[ "$1" != 3 ] || head -c 2000000 /dev/zero >"$TMPDIR/own" || exit\n' + SCRIPT)
    with victim.under("prlimit", "--fsize=1000000"):
        assert_blames_the_disk(victim.attempt("tune", "command.json", *SWEEP), victim.temporary)
    assert_recovers(victim, "command.json", COUNT)


def test_an_older_output_outlives_a_failure_to_replace_it(victim: Victim) -> None:
    victim.run("tune", "command.json", "--budget", 3)
    table = victim.write("t.csv", "n,cpu_ms,gpu_ms\n" + "".join(f"{n},{n},9\n" for n in range(1, 20)))
    folder = victim.folder / "out"
    folder.mkdir()
    disk = Disk(victim, folder)
    commands = {
        "report.html": ["report", "command.json"],
        "results.csv": ["export", "command.json"],
        "bundle.zip": ["export", "command.json"],
        "selector.h": ["export", table],
        "selector.html": ["learn", table],
    }
    for name in commands:
        (disk.seen_from_here / name).write_text("older")
    disk.leave(0)
    for name, words in commands.items():
        assert_blames_the_disk(victim.attempt(*words, "-o", folder / name), folder / name)
        assert (disk.seen_from_here / name).read_text() == "older"
    assert_blames_the_disk(victim.attempt("init", "k.cl", "-o", folder / "k.json"), folder)
    assert {file.name for file in disk.seen_from_here.iterdir()} == {"ballast", *commands}


@pytest.mark.parametrize(
    "words", [["list"], ["check", "command.json", "--list"], ["export", "t.csv", "--format", "csv"]]
)
def test_output_that_cannot_be_printed_is_a_failure(victim: Victim, words: list[str]) -> None:
    victim.write("command.json", COMMAND | {"parameters": {"P": "range(100000)"}})
    victim.write("t.csv", "A,time_ms\n" + "".join(f"{n},1\n" for n in range(500)))
    with victim.under("sh", "-c", 'exec "$@" >/dev/full', "sh"):
        assert "No space left on device" in victim.run(*words, status=1).stderr
