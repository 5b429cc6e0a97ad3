"""Clients and the server die at random points of a sync."""

import random
import signal
import subprocess
import time

from people import rows

ACKNOWLEDGED = """SELECT id FROM pushed JOIN results USING (context)
                  WHERE results.sequence <= pushed.sequence AND id NOT IN (SELECT id FROM retracted)"""


def test_a_hundred_kills_lose_and_double_nothing(server, new_user):
    draws = random.Random(5)
    users = [new_user() for _ in range(4)]
    for user in users:
        user.measure(40)
        start = time.perf_counter()
        user.sync("push", server)
    # The span of the delays follows how long a sync takes here, so that about one in six ends unharmed.
    span = time.perf_counter() - start
    survivors = {}
    kills = {"client": 0, "server": 0}
    while sum(kills.values()) < 100:
        user = draws.choice(users)
        if user in survivors:
            survivors.pop(user).communicate()
        words = draws.choices([["push"], ["pull"], ["retract", draws.choice(user.ids("local"))]], [5, 4, 1])[0]
        if words == ["push"]:
            user.measure(100)
        client = user.start(*words, "--server", server.url)
        try:
            client.communicate(timeout=span * draws.uniform(0.2, 1))
            assert client.returncode == 0
            span *= 0.85
            continue
        except subprocess.TimeoutExpired:
            span *= 1.03
        victim = draws.choice(list(kills))
        kills[victim] += 1
        if victim == "client":
            client.kill()
            client.communicate()
        else:
            server.close(signal.SIGKILL)
            server.open()
            survivors[user] = client
        acknowledged = {one for (one,) in rows(user.store, ACKNOWLEDGED)}
        stored = set(server.ids())
        assert acknowledged - stored <= {one for (one,) in rows(user.store, "SELECT id FROM retracted")}

    for client in survivors.values():
        client.communicate()
    for command in ("push", "pull"):
        for user in users:
            assert user.complaint(command, server, status=0) == ""
    retracted = {one for user in users for (one,) in rows(user.store, "SELECT id FROM retracted")}
    expected = {one for user in users for one in user.ids("local")} - retracted
    assert min(kills.values()) > 30 and retracted
    assert server.ids() == sorted(expected)
    for user in [*users, server]:
        assert user.ids() == sorted(expected - set(user.ids("local")))
        assert rows(user.store, "PRAGMA integrity_check") == [("ok",)]
