"""What push, pull and retract do to the stores."""

import json
import random
import shutil

import pytest
import sharing_data as data
from mocks import Mock
from people import rows
from sharing_wire import Key


def test_results_arrive_whole_and_only_once(server, author, reader):
    author.measure(30)
    assert author.sync("push", server, "--nickname", "Zoë")["pushed"] == 30
    assert reader.sync("pull", server)["pulled"] == 30
    assert rows(reader.store, "SELECT * FROM results") == rows(author.store, "SELECT * FROM results")
    listed = reader.json("results", "blur")
    assert {(one["origin"], one["nickname"]) for one in listed} == {("pulled", "Zoë")}

    author.measure(2)
    report = author.sync("push", server)
    assert (report["pushed"], report["known"]) == (2, 0)
    assert reader.sync("pull", server)["pulled"] == 2
    assert author.sync("push", server, "--again")["known"] == 32
    assert reader.sync("pull", server, "--again")["pulled"] == author.sync("pull", server)["pulled"] == 0
    assert reader.sync("push", server)["pushed"] == 0
    assert server.ids() == reader.ids() == author.ids("local")


def test_a_sync_can_be_limited_to_a_program(server, author, reader):
    blur, sort = author.measure(3, "blur"), author.measure(4, "sort")
    author.sync("push", server, "sort")
    assert server.ids() == sorted(sort)
    assert '"sort"' in author.complaint("push", server, "srot", status=2)
    author.sync("push", server)
    reader.sync("pull", server, "blur")
    assert reader.ids() == sorted(blur)
    assert reader.sync("pull", server)["pulled"] == 4


def test_an_upload_whose_reply_is_lost_is_stored_once(server, author):
    def lose_the_first_receipt(request):
        answer = request.passed_to(server)
        return answer if [one.endpoint for one in relay.seen] != ["server", "uploads"] else None

    ids = author.measure(20)
    with Mock(lose_the_first_receipt) as relay:
        author.sync("push", relay)
    assert [one.endpoint for one in relay.seen] == ["server", "uploads", "uploads"]
    assert relay.seen[1].headers["Content-Encoding"] == "gzip"
    assert server.ids() == sorted(ids)


def test_retracted_results_stay_gone_but_for_the_owner(server, author, reader, new_user):
    blur, sort = author.measure(5, "blur"), author.measure(5, "sort")
    author.sync("push", server, "--nickname", "someone")
    reader.sync("pull", server)
    assert author.sync("retract", server, blur[0][:8]) == {"retracted": 1}
    assert author.sync("retract", server, "sort") == {"retracted": 5}
    assert reader.sync("pull", server)["removed"] == 6
    author.sync("push", server, "--again")
    latecomer = new_user()
    latecomer.sync("pull", server)
    assert server.ids() == reader.ids() == latecomer.ids() == sorted(blur[1:])

    assert author.sync("retract", server, "--all") == {"retracted": 4}
    reader.sync("pull", server)
    assert server.ids() == reader.ids() == rows(reader.store, "SELECT * FROM contributors") == []
    assert author.ids("local") == sorted(blur + sort)
    server.close()
    for text in (b"someone", b"Example GPU"):
        assert text not in server.store.read_bytes()


def test_nobody_withdraws_or_takes_over_the_results_of_another(server, author, reader):
    ids = author.measure(5)
    owner = author.sync("push", server)["contributor"]
    reader.sync("pull", server)
    reader.sync("push", server)
    assert "you did not measure" in reader.complaint("retract", server, ids[0], status=2)

    thief = Key("thief")
    batch = server.ask("changes").json["changes"][0]["batch"]
    for path, message in (
        ("retractions", thief.retraction(server.id, ids)),
        ("uploads", {"batches": [thief.batch(batch["context"], batch["results"])]}),
    ):
        receipt = server.ask(path, message).json
        assert (receipt["changed"], receipt["foreign"]) == (0, 5)
    reader.sync("pull", server)
    assert server.ids() == reader.ids() == sorted(ids)
    assert rows(server.store, "SELECT source FROM contexts") == [(owner,)]


def test_the_key_alone_can_retract_on_another_machine(server, author, reader):
    author.measure(5)
    author.sync("push", server)
    assert "no key" in reader.complaint("retract", server, "--all", status=2)
    shutil.copy(author.key_file, reader.key_file)
    assert reader.sync("retract", server, "--all") == {"retracted": 5}
    author.sync("push", server, "--again")
    assert server.ids() == []


@pytest.mark.parametrize("has_grown_since", [False, True])
def test_a_restored_server_gets_back_what_it_lost(server, author, reader, new_user, has_grown_since):
    early = author.measure(5)
    author.sync("push", server)
    server.administer("--backup", "backup.db")
    late = author.measure(5)
    author.sync("push", server)
    author.sync("retract", server, early[0])
    reader.sync("pull", server)
    server.restore(server.folder / "backup.db")
    assert server.ids() == sorted(early)

    newcomer, others = new_user(), []
    for _ in range(4 if has_grown_since else 0):
        others += newcomer.measure(1)
        newcomer.sync("push", server)
    assert "restored from a backup" in author.complaint("push", server, status=0)
    assert "restored from a backup" in reader.complaint("pull", server, status=0)
    assert server.ids() == reader.ids() == sorted(early[1:] + late + others)
    assert author.complaint("push", server, status=0) == ""


def test_one_server_cannot_remove_what_another_vouches_for(new_server, author, reader):
    first, second = new_server(), new_server()
    ids = author.measure(3)
    for server in (first, second):
        key = author.sync("push", server)["contributor"]
        reader.sync("pull", server)
    first.administer("--ban", key)
    for user in (reader, author):
        assert user.sync("pull", first)["removed"] == 0
    assert reader.ids() == author.ids("local") == sorted(ids)
    author.sync("retract", second, "--all")
    assert reader.sync("pull", second)["removed"] == 3


def leaders(server, **query):
    boards = server.ask("leaderboard?program=blur&" + "&".join(f"{k}={v}" for k, v in query.items())).json["boards"]
    return [(board["contributors"], board["solutions"][0]["config"]["P"]) for board in boards]


def share_trials(server, user, *trials, **context):
    for times in trials:
        data.add_own(user.store, data.context(**context), data.trial(({"P": p}, time) for p, time in times.items()))
    user.sync("push", server)


def test_sizes_are_ranked_apart(server, author):
    share_trials(server, author, {0: 9, 1: 1, 2: 5}, sizes={"N": 256})
    share_trials(server, author, {0: 90, 1: 50, 2: 10}, sizes={"N": 1024})
    editions = server.ask("program?program=blur").json["editions"]
    assert {one["sizes"]["N"]: leaders(server, input=one["input"]) for one in editions} == {
        256: [(1, 1)],
        1024: [(1, 2)],
    }


def test_one_machine_with_a_thousand_odd_rows_does_not_move_the_ranking(server, new_user):
    for speed in range(1, 6):
        share_trials(server, new_user(), {0: 3 * speed, 1: speed, 2: 2 * speed})
    odd = [data.trial([({"P": 0}, 1), ({"P": 1}, 50), ({"P": 2}, 1e-3), ({"P": 10 + n}, 1e-6)]) for n in range(250)]
    assert server.ask("uploads", {"batches": [Key("odd").batch(data.context(), sum(odd, []))]}).json["changed"] == 1000
    assert leaders(server) == [(6, 1)]


def test_one_device_under_two_names_has_one_board_for_each_driver(server, new_user):
    for name, driver in (("pthread-X", "PoCL 3"), ("cpu-X", "PoCL 3"), ("cpu-X", "PoCL 5")):
        platform = data.context(device="X")["platform"] | {"reported_name": name, "driver": driver}
        share_trials(server, new_user(), {0: 2, 1: 1}, platform=platform)
    assert sorted(leaders(server)) == [(1, 1), (2, 1)]
    assert server.ask("program?program=blur").json["devices"] == ["X"]


def test_a_program_that_gains_a_parameter_is_another_version(server, author, reader):
    def write(user, **parameters):
        program = {"name": "echo", "parameters": parameters, "run": ["true", *(f"{{{name}}}" for name in parameters)]}
        (user.folder / "program.json").write_text(json.dumps(program))

    for parameters in ({"A": [1]}, {"A": [1], "B": [2]}):
        write(author, **parameters)
        author.run("run", ".")
    author.sync("push", server)
    assert server.ask("programs").json["programs"][0]["versions"] == 2
    reader.sync("pull", server)
    write(reader, A=[1])
    assert [one["config"] for one in reader.json("results", ".")] == [{"A": 1}]
    assert reader.json("tune", ".")["reused"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_stores_converge_after_any_history(server, new_user, seed):
    draws = random.Random(seed)
    users = [new_user() for _ in range(3)]
    retracted, backups = set(), []
    for user in users:
        user.measure(2)
        user.sync("push", server)
    for step in range(40):
        user, program = draws.choice(users), draws.choice(["blur", "sort"])
        match draws.choices(["measure", "push", "pull", "retract", "back up", "restore"], [4, 4, 4, 2, 1, 1])[0]:
            case "measure":
                user.measure(draws.randint(1, 4), program)
            case "push":
                user.sync("push", server, *draws.choice([[], ["blur"], ["--again"]]))
            case "pull":
                user.sync("pull", server, *draws.choice([[], [program], ["--again"]]))
            case "retract":
                one = draws.choice(user.ids("local"))
                user.sync("retract", server, one)
                retracted.add(one)
            case "back up":
                backups.append(server.folder / server.administer("--backup", f"{step}.db")["backup"])
            case "restore" if backups:
                server.restore(draws.choice(backups))
    for command in ("push", "pull"):
        for user in users:
            user.sync(command, server)
    expected = {one for user in users for one in user.ids("local")} - retracted
    assert server.ids() == sorted(expected)
    for user in users:
        assert user.ids() == sorted(expected - set(user.ids("local")))
