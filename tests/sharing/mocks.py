"""A server or proxy on loopback that answers as a test tells it to."""

import json
import ssl
import subprocess
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from sharing_wire import ask


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes | None

    @property
    def endpoint(self) -> str:
        return urlsplit(self.target).path.rpartition("/")[2]

    def passed_to(self, server) -> tuple[int, bytes]:
        target = urlsplit(self.target)
        encoding = {name: value for name, value in self.headers.items() if name == "Content-Encoding"}
        answer = ask(server.url, f"{target.path}?{target.query}", self.body, encoding)
        return answer.status, answer.body


class Mock(ThreadingHTTPServer):
    """`answer` returns a status, a body and perhaps headers, or None to drop the connection."""

    def __init__(self, answer: Callable[[Request], tuple | None], tls: tuple[Path, Path] | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = answer
        self.seen: list[Request] = []
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def respond(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])) if self.command == "POST" else None
        request = Request(self.command, self.path, dict(self.headers), body)
        self.server.seen.append(request)
        if answer := self.server.answer(request):
            status, content, headers = (*answer, {})[:3]
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_CONNECT = respond

    def log_message(self, *_: object) -> None:
        pass


def certificate(folder: Path, name: str) -> tuple[Path, Path]:
    """A self-signed one for a name such as IP:127.0.0.1, and its key."""
    files = folder / f"{name}.pem".replace(":", "-"), folder / f"{name}.key".replace(":", "-")
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-days", "2", "-subj", "/CN=test"]
    command += ["-addext", f"subjectAltName={name}", "-out", files[0], "-keyout", files[1]]
    subprocess.run(command, check=True, capture_output=True)
    return files
