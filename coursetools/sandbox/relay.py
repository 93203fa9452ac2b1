"""Start students' processes inside the container, on the requests of a `ContainerLauncher`.

Usage: python -m coursetools.sandbox.relay SCRATCH

This is the container's first process. Students' processes are forked from a copy of it that is made
before any student's bytes pass through here. The container stands in for Landlock; seccomp and the
limits are as outside.
"""

import ctypes
import os
import pickle
import select
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

import psutil

from coursetools.errors import CourseError
from coursetools.limits import Limits
from coursetools.sandbox.channel import Channel, Closed, pipe_files, take_standard_streams
from coursetools.sandbox.codec import encode
from coursetools.sandbox.launcher import ForkingLauncher
from coursetools.sandbox.process import Process, Usage
from coursetools.sandbox.scratch import Scratch
from coursetools.sandbox.warm import warm_up
from coursetools.sandbox.watchdog import TICK_SECONDS

_PR_SET_DUMPABLE = 4
# An honest process reads each message before it is sent another.
MOST_UNREAD = 4


class Pumps:
    """Carries bytes between the grader and one student's process.

    Each direction has a thread, so that a process that will not read or write can still be ended.
    """

    def __init__(self, process: Process, child: Channel, grader: Channel) -> None:
        self.process, self.child, self.grader = process, child, grader
        self._unread: SimpleQueue[bytes | None] = SimpleQueue()
        self._threads = [threading.Thread(target=t, daemon=True) for t in (self._down, self._up)]
        for thread in self._threads:
            thread.start()

    def feed(self, data: bytes) -> None:
        if self._unread.qsize() < MOST_UNREAD:
            self._unread.put(data)

    def finish(self) -> None:
        """Call this once the process has ended."""
        self._unread.put(None)
        for thread in self._threads:
            thread.join()
        self.child.close()

    def _down(self) -> None:
        with suppress(OSError):
            for data in iter(self._unread.get, None):
                self.child.writer.write(data)
                self.child.writer.flush()

    def _up(self) -> None:
        source, usage, has_ended = self.child.reader.fileno(), Usage(), False
        while not has_ended:
            # Twice a tick, so that each tick of the watchdog has news.
            is_ready = bool(select.select([source], [], [], TICK_SECONDS / 2)[0])
            data = os.read(source, 2**16) if is_ready else b""
            has_ended = is_ready and not data
            with suppress(psutil.Error):
                usage = self.process.usage()
            self.grader.send("output", data, has_ended, list(usage), self.process.excess())


def serve(grader: Channel, scratch: Path) -> None:
    # Students' processes have the same user. This closes our memory and pipes in /proc to them.
    if ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0):
        raise OSError("the relay cannot protect its memory")
    warm_up()
    limits = Limits(**grader.receive()[0])
    launcher = ForkingLauncher(Scratch(scratch, limits), restrict_files=lambda: None)
    grader.send("reply", launcher.unconfined)
    while True:
        match grader.receive():
            case ["preload", preload]:
                try:
                    launcher.preload(preload)
                    grader.send("reply", "")
                except CourseError as shortage:
                    grader.send("reply", str(shortage))
            case ["start", files]:
                process, child = launcher.start(files)
                grader.send("reply", None)
                pumps = Pumps(process, child, grader)
            case ["input", data]:
                pumps.feed(data)
            case ["interrupt"]:
                process.interrupt()
            case ["kill"]:
                process.kill()
            case ["stop"]:
                code = launcher.stop()
                pumps.finish()
                grader.send("reply", code)


if __name__ == "__main__":
    _grader = Channel(*pipe_files(*take_standard_streams()), encode, pickle.loads)
    with suppress(Closed):
        serve(_grader, Path(sys.argv[1]))
    os._exit(0)
