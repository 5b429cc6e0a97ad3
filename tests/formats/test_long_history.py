"""`best` reads only an excerpt of a long history, and must say what all of it would."""

import random
from collections import Counter


def test_best_agrees_with_the_whole_list(user):
    draws = random.Random(1)

    def table(count):
        lines = ["A,B,time,status,power"]
        for place in draws.sample(range(6000), count):
            status = draws.choices(["ok", "wrong", "crashed", "timeout"], [12, 1, 1, 1])[0]
            time, power = (draws.uniform(1, 9), draws.uniform(1, 9)) if status == "ok" else ("", "")
            lines.append(f"{place // 100},{place % 100},{time},{status},{power}")
        return "\n".join(lines)

    for count in (5500, 2000):
        user.run("import", user.write("long.csv", table(count)), "--program", "long")
        listed = user.json("results", "long")
        assert 5500 <= len(listed) <= 6000
        working = [one["metrics"] | {"id": one["id"]} for one in listed if one["status"] == "ok"]
        failures = Counter(one["status"] for one in listed if one["status"] != "ok")
        for options, winner in (
            ([], min(working, key=lambda one: one["time"])),
            (["--maximize", "power"], max(working, key=lambda one: one["power"])),
            (["--require", "time > 5"], min((one for one in working if one["time"] > 5), key=lambda one: one["time"])),
        ):
            verdict = user.json("best", "long", *options)
            assert (verdict["best"]["id"], verdict["failures"]) == (winner["id"], failures)
