"""A second client of the server's API, written from meta/openapi.json alone. The sharing tests use it too."""

import ctypes
import functools
import hashlib
import http.client
import json
import struct
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]
SODIUM = ctypes.CDLL("libsodium.so.23")


def counted(count: int, short: int, most_short: int, tag: int, width: int) -> bytes:
    """MessagePack's shortest heading for a count: within one byte, or after a tag that rises with the width."""
    if count <= most_short:
        return bytes([short | count])
    while count >> 8 * width:
        tag, width = tag + 1, 2 * width
    return bytes([tag]) + count.to_bytes(width, "big")


@functools.lru_cache(maxsize=1000, typed=True)
def pack_scalar(value: bool | int | float | str) -> bytes:
    if isinstance(value, str):
        return counted(len(value.encode()), 0xA0, 31, 0xD9, 1) + value.encode()
    if isinstance(value, bool):
        return b"\xc3" if value else b"\xc2"
    if isinstance(value, float):
        is_short = abs(value) < 3e38 and struct.unpack("f", struct.pack("f", value))[0] == value
        return struct.pack(">Bf", 0xCA, value) if is_short else struct.pack(">Bd", 0xCB, value)
    if value >= 0:
        return counted(value, 0, 127, 0xCC, 1)
    doublings = sum(value < -(1 << bits) for bits in (7, 15, 31))
    return bytes([0xD0 + doublings] if value < -32 else []) + value.to_bytes(1 << doublings, "big", signed=True)


def pack(value: Any) -> bytes:
    """Bytes are taken as packed already."""
    if isinstance(value, bytes):
        return value
    if isinstance(value, dict):
        members = [pack_scalar(key) + pack(value[key]) for key in sorted(value)]
        return counted(len(value), 0x80, 15, 0xDE, 2) + b"".join(members)
    if isinstance(value, list):
        return counted(len(value), 0x90, 15, 0xDC, 2) + b"".join(map(pack, value))
    return pack_scalar(value)


def result_id(context: Json, result: Json) -> str:
    record = {name: value for name, value in (context | result).items() if name not in ("dataset", "id")}
    return hashlib.blake2b(pack(record), digest_size=16).hexdigest()


class Key:
    def __init__(self, name: object) -> None:
        """The same name gives the same key."""
        self.seed = hashlib.sha256(str(name).encode()).digest()
        public, self.secret = ctypes.create_string_buffer(32), ctypes.create_string_buffer(64)
        SODIUM.crypto_sign_seed_keypair(public, self.secret, self.seed)
        self.contributor = public.raw.hex()

    def signed(self, kind: str, message: Json, *lines: object) -> Json:
        text = "\n".join(map(str, [f"paretune {kind} 1", self.contributor, *lines])).encode()
        signature = ctypes.create_string_buffer(64)
        SODIUM.crypto_sign_detached(signature, None, text, ctypes.c_ulonglong(len(text)), self.secret)
        return message | {"contributor": self.contributor, "signature": signature.raw.hex()}

    def batch(self, context: Json, results: list[Json]) -> Json:
        """Results that lack an id are given theirs."""
        results = [one if "id" in one else one | {"id": result_id(context, one)} for one in results]
        ids = "".join(sorted(one["id"] for one in results))
        return self.signed("batch", {"context": context, "omitted": [], "results": results}, context["dataset"], ids)

    def retraction(self, server: str, ids: list[str]) -> Json:
        return self.signed("retraction", {"server": server, "ids": ids}, server, "".join(ids))

    def profile(self, server: str, nickname: str, revision: int) -> Json:
        profile = {"server": server, "nickname": nickname, "revision": revision}
        return self.signed("profile", profile, server, revision, nickname)


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


def ask(url: str, path: str, body: Any = None, headers: dict[str, str] | None = None, method: str = "") -> Answer:
    """A GET, or a POST if there is a body. A path without a leading slash lies under /api/v1/."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
    try:
        connection.request(
            method or ("GET" if body is None else "POST"),
            path if path.startswith("/") else f"/api/v1/{path}",
            json.dumps(body).encode() if isinstance(body, dict) else body,
            {"Content-Type": "application/json", **(headers or {})},
        )
        answer = connection.getresponse()
        return Answer(answer.status, answer.headers, answer.read())
    finally:
        connection.close()
