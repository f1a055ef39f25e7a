"""Starts OGRE 14.6 once and forks it for each path on the command line, so that a crash spoils no other."""

import json
import os
import signal
import sys
import tempfile
from pathlib import Path

# The process is forked, so neither the software renderer nor numpy may have threads.
os.environ.update(LP_NUM_THREADS="0", MESA_SHADER_CACHE_DISABLE="true", OPENBLAS_NUM_THREADS="1")

import Ogre
from live import start

SECONDS_EACH = 300


class Complaints(Ogre.LogListener):
    """Writes each line at once, so that a crash loses none."""

    def __init__(self, file):
        super().__init__()
        self.file = file

    def messageLogged(self, message, level, *_):
        if level >= Ogre.LML_WARNING:
            self.add("errors" if level == Ogre.LML_CRITICAL else "warnings", message)

    def add(self, kind, message):
        print(json.dumps([kind, message]), file=self.file, flush=True)

    def attempt(self, action, *arguments):
        try:
            action(*arguments)
        except RuntimeError as error:
            self.add("errors", f"Exception: {error}")


def judge_in_a_fork(judge, root, manager, place):
    with tempfile.TemporaryFile("w+") as file:
        complaints = Complaints(file)
        child = os.fork()
        if child == 0:
            signal.alarm(SECONDS_EACH)
            Ogre.LogManager.getSingleton().getDefaultLog().addListener(complaints)
            complaints.attempt(judge, root, manager, place, complaints)
            os._exit(0)
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            complaints.add("errors", f"Crash: exit status {status}")
        file.seek(0)
        found = {"errors": [], "warnings": [], "undefined": []}
        for kind, message in map(json.loads, file):
            found[kind].append(message)
        return found


def judge_each(judge):
    root, manager = start(os.devnull)
    print(json.dumps([judge_in_a_fork(judge, root, manager, Path(place)) for place in sys.argv[1:]]), flush=True)
    os._exit(0)  # the bindings crash when Python tears them down in its own order
