"""meta/openapi.json says what the server does."""

import json
import re
from pathlib import Path
from urllib.parse import urlencode

import sharing_data as data
from jsonschema import Draft202012Validator
from sharing_wire import Key

ROOT = Path(__file__).parents[2]
API = json.loads((ROOT / "meta/openapi.json").read_text())


def resolved(part):
    return API["components"][part["$ref"].split("/")[2]][part["$ref"].split("/")[3]] if "$ref" in part else part


def closed(schema):
    """Later versions may add members, but this one must describe all that it sends."""
    if isinstance(schema, list):
        return [closed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    strict = {"additionalProperties": False} if "properties" in schema else {}
    return strict | {name: closed(part) for name, part in schema.items()}


def check(value, described):
    schema = resolved(described)["content"]["application/json"]["schema"]
    Draft202012Validator(closed(schema | {"components": API["components"]})).validate(value)


def test_it_has_every_path_and_parameter_of_the_sources():
    sources = "".join(file.read_text() for part in ("server", "web") for file in (ROOT / "repo" / part).glob("*pp"))
    assert set(re.findall(r'"(/api/v1/[\w.]+)"', sources)) == set(API["paths"])
    operations = [operation for path in API["paths"].values() for operation in path.values()]
    described = {resolved(one)["name"] for operation in operations for one in operation["parameters"]}
    assert set(re.findall(r'(?:value_of\(parameters|parameter\(request), "(\w+)"', sources)) == described


def test_every_operation_takes_and_gives_what_it_says(server):
    key, banned, context = Key("uploader"), Key("banned"), data.context()
    results = data.trial([({"P": 0, "F": 0.5, "B": True}, 2), ({"P": -200, "S": "é"}, 1)])
    batch = key.batch(context, [*results, data.result({"P": 2}, None), data.result({"P": 3}, 1)])
    server.administer("--ban", banned.contributor)
    bodies = {
        "uploads": {"batches": [batch]},
        "retractions": key.retraction(server.id, [batch["results"][3]["id"]]),
        "profiles": {"profile": key.profile(server.id, "name", 1), "invitation": ""},
    }
    values = {"program": "blur", "contributor": key.contributor, "id": batch["results"][0]["id"]}
    for path, methods in API["paths"].items():
        ((method, operation),) = methods.items()
        body = bodies.get(path.removeprefix("/api/v1/"))
        assert (method == "post") == bool(body)
        if body:
            check(body, operation["requestBody"])
        needed = [one["name"] for one in map(resolved, operation["parameters"]) if one.get("required")]
        answer = server.ask(f"{path}?{urlencode({name: values[name] for name in needed})}", body)
        assert answer.status == 200, path
        (kind,) = operation["responses"]["200"]["content"]
        assert answer.headers.get_content_type() == kind
        if kind == "application/json":
            check(answer.json, operation["responses"]["200"])
        refusals = [server.ask(path, method="DELETE"), *([server.ask(path)] if needed else [])]
        for refusal in refusals:
            assert 400 <= refusal.status < 500, path
            check(refusal.json, operation["responses"]["default"])
    assert [next(iter(change)) for change in server.ask("changes").json["changes"]] == [
        "ban",
        "batch",
        "retraction",
        "profile",
    ]
    assert server.ask("openapi.json").json == API
    assert server.ask("/api/v2/programs").status == 404
