import json
import shutil
import struct
import zipfile
from pathlib import Path

import pytest
from conftest import SCALE, SCALE_SOURCE, User


@pytest.fixture(scope="module")
def bundle(author: User) -> Path:
    author.run("export", "scale.json", "-o", "paper.zip")
    return author.folder / "paper.zip"


def files_under(folder: Path) -> set[str]:
    return {str(file.relative_to(folder)) for file in folder.rglob("*") if "data" not in file.parts}


def test_someone_else_queries_and_replays_it(bundle: Path, author: User, user: User) -> None:
    with zipfile.ZipFile(bundle) as archive:
        assert all(str(author.folder).encode() not in archive.read(name) for name in archive.namelist())
        assert json.loads(archive.read("bundle.json"))["platforms"][0]["driver"]
    assert user.json("import", bundle)["added"] >= 4
    assert user.json("import", bundle)["added"] == 0
    assert {name.split("/")[0] for name in files_under(user.folder)} == {"paper"}

    theirs = author.json("best", "scale.json")
    for program in ("paper", "scale"):
        ours = user.json("best", program)
        assert (ours["best"]["id"], ours["speedup"]) == (theirs["best"]["id"], theirs["speedup"])
    assert {result["origin"] for result in user.json("results", "paper")} == {"imported"}
    (replayed,) = user.json("run", "paper", "--replay", theirs["best"]["id"][:10])
    assert (replayed["status"], replayed["origin"]) == ("ok", "local")
    assert replayed["fingerprint"] == replayed["replayed"]["fingerprint"]


def test_a_dataset_goes_along_or_only_its_hash(user: User, tmp_path: Path) -> None:
    user.write("scale.cl", SCALE_SOURCE)
    user.write("lib/factor.h", "#define FACTOR 3\n")
    buffers = {"x": {"type": "float", "fill": "dataset"}, "y": {"type": "float", "count": "n", "output": True}}
    user.write("scale.json", SCALE | {"sizes": {"n": "count"}, "buffers": buffers})
    dataset = ["--dataset", user.write("données.bin", struct.pack("64f", *range(64)))]
    (result,) = user.json("run", "scale.json", *dataset)
    user.run("export", "scale.json", *dataset, "-o", "whole.zip")
    user.run("export", "scale.json", *dataset, "--hashes-only", "-o", "light.zip")

    reader = User(tmp_path / "reader")
    reader.run("import", user.folder / "whole.zip", user.folder / "light.zip")
    assert "données.bin" in reader.refusal("run", "light", "--replay", result["id"])
    assert result["dataset_hash"] in (reader.folder / "light/bundle.json").read_text()
    assert reader.json("run", "whole", "--replay", result["id"])[0]["dataset_hash"] == result["dataset_hash"]


def test_a_command_is_bundled_without_secrets_and_not_run(user: User, tmp_path: Path) -> None:
    user.write("job/run.sh", f'#!/bin/sh\ncat .env >/dev/null\necho 1 >> "{tmp_path}/ran"\n').chmod(0o755)
    user.write("job/.env", "secret")
    user.write("job/program.json", {"parameters": {"N": [1]}, "run": ["./run.sh", "{N}"]})
    (result,) = user.json("run", "job")
    assert ".env" in user.run("export", "job", "-o", "job.zip").stderr
    (tmp_path / "ran").unlink()

    reader = User(tmp_path / "reader")
    reader.run("import", user.folder / "job.zip", "--into", "there")
    assert len(reader.json("results", "there")) == 1
    assert not (tmp_path / "ran").exists()
    assert files_under(reader.folder / "there/program") == {"job", "job/program.json", "job/run.sh"}
    assert reader.json("run", "there", "--replay", result["id"])[0]["status"] == "ok"


def test_an_absolute_path_is_refused(user: User) -> None:
    header = user.write("lib/factor.h", "#define FACTOR 3\n")
    user.write("scale.cl", SCALE_SOURCE.replace("lib/factor.h", str(header)))
    user.write("scale.json", SCALE)
    user.run("import", user.write("scale.csv", "WASTE,ITEMS,MATH,time_ms\n0,1,-cl-mad-enable,1\n"))
    assert "absolute path" in user.refusal("export", "scale.json", "-o", "scale.zip")


@pytest.mark.parametrize(
    "name",
    [
        "../out",
        "program/../../out",
        "ABSOLUTE",
        ".git/config",
        "LINK",
        "results.json",
        "program/scale",
        "program/" + "n" * 300,
    ],
)
def test_a_bad_bundle_leaves_no_trace(name: str, bundle: Path, user: User) -> None:
    with zipfile.ZipFile(bundle) as good, zipfile.ZipFile(user.folder / "bad.zip", "w") as bad:
        for kept in set(good.namelist()) - {name}:
            bad.writestr(kept, good.read(kept))
        entry = zipfile.ZipInfo({"ABSOLUTE": str(user.folder / "out"), "LINK": "program/link"}.get(name, name))
        entry.external_attr = (0o120777 if name == "LINK" else 0o100644) << 16
        bad.writestr(entry, "..")
    user.refusal("import", "bad.zip")
    assert files_under(user.folder) == {"bad.zip"}
    user.refusal("results", "scale")


def test_unpacking_replaces_nothing(bundle: Path, user: User) -> None:
    mine = user.write("paper/README.md", "mine")
    assert "in the way" in user.refusal("import", bundle)
    assert (mine.read_text(), files_under(mine.parent)) == ("mine", {"README.md"})


def test_a_file_past_the_limit_is_not_unpacked(bundle: Path, user: User) -> None:
    big = user.write("big.zip", bundle.read_bytes())
    with zipfile.ZipFile(big, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("datasets/zeros.bin", bytes((256 << 20) + 1))
    assert "256 MiB" in user.refusal("import", "big.zip")
    assert files_under(user.folder) == {"big.zip"}


def test_a_folder_that_was_zipped_again_is_explained(bundle: Path, user: User) -> None:
    user.run("import", user.write("...zip", bundle.read_bytes()))
    shutil.make_archive(str(user.folder / "again"), "zip", user.folder, "...zip-unpacked")
    assert "zipped again" in user.refusal("import", "again.zip")
    assert "best ...zip-unpacked" in user.run("import", "...zip-unpacked").stdout


@pytest.mark.parametrize("compiler", [["sh", "-c", "touch ran"], "./gcc"])
def test_a_query_starts_no_program_of_the_bundle(compiler: object, bundle: Path, user: User) -> None:
    user.run("import", bundle)
    user.write("paper/program/scale/gcc", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    parameters = {"FLAGS": {"catalogue": "cc", "compiler": compiler}}
    user.write(
        "paper/program/scale/scale.json", {"parameters": parameters, "build": ["cc", "{flags}"], "run": ["true"]}
    )
    assert "would start" in user.refusal("best", "paper")
    assert not list(user.folder.rglob("ran"))
    assert user.json("best", "scale")["best"]
