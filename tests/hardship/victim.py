"""An ordinary user of the real binary, with a home, a temporary folder and two small programs that never fail."""

import json
import os
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

BINARY = Path(os.environ["PARETUNE"]).resolve()
COUNT = 8
SWEEP = ["--strategy", "exhaustive"]
KERNEL = {
    "source": "k.cl",
    "sizes": {"n": 64},
    "parameters": {"P": [1, 2, 3]},
    "buffers": {"y": {"type": "float", "count": "n", "output": True}},
    "steps": [{"kernel": "k", "global": ["n"], "local": [2], "args": ["y"]}],
}
# The times that it reports have no noise, so that confirming them is quick.
COMMAND = {
    "sizes": {"n": 1},
    "parameters": {"P": f"range(1, {COUNT + 1})"},
    "run": ["sh", "run.sh", "{P}"],
    "reports": ["time"],
}
SCRIPT = 'echo checksum 42; echo "{\\"time\\": $1e-3}"\n'


class Victim(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder / "project"
        self.store = folder / "data/paretune/store.db"
        self.temporary = folder / "tmp"
        self.cache = folder / "cache"
        for made in [self.folder, self.store.parent, self.temporary, self.cache]:
            made.mkdir(parents=True)
        places = {"XDG_DATA_HOME": folder / "data", "XDG_CACHE_HOME": self.cache, "TMPDIR": self.temporary}
        self.environment = os.environ | {name: str(place) for name, place in places.items()}
        # Without its capabilities, root is refused whatever a file's owner would be.
        self.prefix = ["setpriv", "--bounding-set=-all"] if os.getuid() == 0 else []
        self.write("k.cl", "kernel void k(global float* y) { y[get_global_id(0)] = P > 0; }")
        self.write("kernel.json", KERNEL)
        self.write("run.sh", SCRIPT)
        self.write("command.json", COMMAND)

    def write(self, name: str, content: object) -> Path:
        """Anything but text and bytes is written as JSON."""
        file = self.folder / name
        file.parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        return file

    def start(self, *words: object, program: str = "paretune") -> subprocess.Popen[str]:
        command = [*self.prefix, BINARY.with_name(program), *map(str, words)]
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, cwd=self.folder, env=self.environment, stdout=pipe, stderr=pipe, text=True, errors="replace"
        )
        self.callback(process.kill)
        return process

    def attempt(self, *words: object, program: str = "paretune") -> subprocess.CompletedProcess[str]:
        process = self.start(*words, program=program)
        out, err = process.communicate(timeout=600)
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def run(self, *words: object, status: int = 0, program: str = "paretune") -> subprocess.CompletedProcess[str]:
        done = self.attempt(*words, program=program)
        assert done.returncode == status, done
        return done

    def json(self, *words: object) -> Any:
        return json.loads(self.run(*words, "--json").stdout)

    def serve(self) -> str:
        """The address of a new server on loopback."""
        server = self.start("serve", "--store", "server.db", "--listen", "127.0.0.1:0", "--json")
        assert server.stdout
        return str(json.loads(server.stdout.readline())["url"])

    @contextmanager
    def under(self, *prefix: str) -> Iterator[None]:
        """Runs commands through a program such as prlimit."""
        former, self.prefix = self.prefix, [*prefix, *self.prefix]
        try:
            yield
        finally:
            self.prefix = former

    def query(self, sql: str) -> list[Any]:
        with closing(sqlite3.connect(self.store, timeout=60)) as database, database:
            return database.execute(sql).fetchall()
