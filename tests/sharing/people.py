"""Users and servers that run the real program, each with a folder of their own."""

import json
import os
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

import sharing_data as data
from sharing_wire import Answer, ask


def rows(store: Path, statement: str, *values: object) -> list[tuple]:
    with closing(sqlite3.connect(store, timeout=60)) as database:
        return database.execute(statement, values).fetchall()


class User:
    def __init__(self, folder: Path, blank_store: bytes = b"") -> None:
        self.folder = folder
        self.store = folder / "data/paretune/store.db"
        self.key_file = self.store.with_name("contributor.key")
        self.environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        self.environment["XDG_DATA_HOME"] = str(folder / "data")
        self.store.parent.mkdir(parents=True)
        self.store.write_bytes(blank_store)

    def start(self, *words: object) -> subprocess.Popen[str]:
        command = [os.environ["PARETUNE"], *map(str, words)]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=pipe, stderr=pipe, text=True)

    def run(self, *words: object, status: int = 0) -> tuple[str, str]:
        with self.start(*words) as process:
            try:
                out, err = process.communicate(timeout=120)
            finally:
                process.kill()
        assert process.returncode == status, out + err
        return out, err

    def json(self, *words: object, status: int = 0) -> Any:
        return json.loads(self.run(*words, "--json", status=status)[0])

    def sync(self, command: str, server: Any, *words: object, status: int = 0) -> Any:
        return self.json(command, "--server", server.url, *words, status=status)

    def complaint(self, command: str, server: Any, *words: object, status: int = 1) -> str:
        return self.run(command, "--server", server.url, *words, status=status)[1]

    def measure(self, count: int, program: str = "blur", **context: object) -> list[str]:
        """Stores so many new results of their own, and returns the ids."""
        results = [data.result({"P": n}, None if n % 10 == 9 else 1e-3) for n in range(count)]
        return data.add_own(self.store, data.context(program, **context), results)

    def ids(self, origin: str = "pulled") -> list[str]:
        query = "SELECT id FROM results JOIN contexts USING (context) WHERE origin = ? ORDER BY id"
        return [one for (one,) in rows(self.store, query, origin)]


class Server(User):
    def __init__(self, folder: Path, *options: object) -> None:
        super().__init__(folder)
        self.options = options
        self.url = "http://127.0.0.1:0"
        self.open()

    @property
    def address(self) -> tuple[str, int]:
        return "127.0.0.1", int(self.url.rpartition(":")[2])

    def open(self) -> None:
        """On the same port as before."""
        listen = self.url.removeprefix("http://")
        self.process = self.start("serve", "--store", self.store, "--listen", listen, "--json", *self.options)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.url = json.loads(line)["url"]

    def close(self, how: int = signal.SIGTERM) -> str:
        """Returns what it complained of."""
        self.process.send_signal(how)
        return self.process.communicate(timeout=60)[1]

    def administer(self, *words: object, status: int = 0) -> Any:
        return self.json("serve", "--store", self.store, *words, status=status)

    def restore(self, backup: Path) -> None:
        self.close()
        self.store.write_bytes(backup.read_bytes())
        self.open()

    def ask(self, path: str, body: object = None, **more: Any) -> Answer:
        return ask(self.url, path, body, **more)

    @property
    def id(self) -> str:
        return self.ask("server").json["server"]

    def everything(self) -> list[str]:
        with closing(sqlite3.connect(self.store)) as database:
            return list(database.iterdump())
