"""What `paretune` and its hosts are to a page under test: the real programs, with their long work cut short.

usage: stand_in.py PROGRAM VERB WORD...
"""

import json
import os
import subprocess
import sys

# These take long over each configuration, or over their own datasets.
SLOW_PROGRAMS = {"bodyparts", "kfusion", "kmeans", "network", "pca"}
SMALL_DATASETS = dict.fromkeys(("filter", "histogram", "hog", "limbs"), "small") | {
    "kfusion": "recording",
    "kmeans": "points.npy",
    "pca": "points.npy",
}
SHORTER_TRAINING = {"paretune-bodyparts": ["--depth", "4"], "paretune-network": ["--epochs", "1"]}
SERVER_CHORES = {"--invite", "--contributors", "--ban", "--unban", "--backup", "--help"}


def shortening(verb: str, words: list[str]) -> list[str]:
    """Options to add. Of one that is given twice, the later counts."""
    program = words[0] if words else ""
    if verb == "tune":
        needs_dataset = program in SMALL_DATASETS and "--dataset" not in words
        dataset = ["--dataset", SMALL_DATASETS[program]] if needs_dataset else []
        return ["--budget", "1" if program in SLOW_PROGRAMS else "2", *dataset]
    if verb == "reproduce" and "--data" not in words:
        return [
            "--time",
            "1s",
            *(["--size", "passes=1"] if program == "P1" else ["--budget", "2", "--size", "blocks=4"]),
        ]
    if verb == "learn" and "--active" in words:
        return ["--active", "1", "--budget", "2", *(["--size", "blocks=4"] if program == "hog" else [])]
    return ["--time", "1s", "--program", "histogram"] if verb == "crowd" else []


def serve_briefly(command: list[str]) -> None:
    """On a free port, whatever the page says. The page's other commands talk to a server of the test's."""
    if "--listen" in command:
        del command[command.index("--listen") : command.index("--listen") + 2]
    with subprocess.Popen([*command, "--listen", "127.0.0.1:0"], stdout=subprocess.PIPE, text=True) as server:
        greeting = server.stdout.readline()
        server.terminate()
    sys.exit(0 if "http://127.0.0.1:" in greeting else 1)


def main() -> None:
    name, verb, *words = sys.argv[1:]
    paretune = os.path.join(os.path.dirname(os.environ["PARETUNE"]), name)
    if name in SHORTER_TRAINING:
        option = SHORTER_TRAINING[name]
        os.execv(paretune, [paretune, verb, *words, *(option if verb == "train" and option[0] not in words else [])])
    if verb == "serve" and not SERVER_CHORES & set(words):
        serve_briefly([paretune, verb, *words])
    if "--replay" in words:
        # A page can only show an example of an id.
        results = json.loads(subprocess.check_output([paretune, "results", words[0], "--json"]))
        words[words.index("--replay") + 1] = results[0]["id"][:10]
    os.execv(paretune, [paretune, verb, *words, *shortening(verb, words)])


main()
