"""Start students' processes in a container, in which `relay` runs.

The container may be in a virtual machine, so nothing crosses but its standard streams. One
container serves all of a worker's submissions.
"""

import io
import os
import pickle
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from coursetools.errors import CourseError
from coursetools.limits import Limits
from coursetools.sandbox.channel import Channel, Closed
from coursetools.sandbox.codec import decode, plain_channel
from coursetools.sandbox.preload import Preload
from coursetools.sandbox.process import Process, Usage


class ContainerLauncher:
    """Starts and stops students' processes in a container, which it runs with `command`.

    `environment` holds the user's variables, which the container engine needs.
    """

    def __init__(self, command: list[str], environment: dict[str, str], limits: Limits) -> None:
        self.unconfined = ""
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._engine = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=environment,
            # The engine cleans up after the worker's folder has gone.
            cwd=os.path.abspath(os.sep),
        )
        assert self._engine.stdin and self._engine.stdout
        self._relay = Channel(self._engine.stdout, self._engine.stdin, pickle.dumps, decode)
        # The watchdog's thread sends too.
        self._sending = threading.Lock()
        if problem := self._ask(limits.values()):
            raise CourseError(f"Student code cannot be confined in the container: {problem}")

    def preload(self, preload: Preload) -> None:
        if shortage := self._ask("preload", preload):
            raise CourseError(shortage)

    def start(self, files: Mapping[str, bytes]) -> tuple[Process, Channel]:
        self._ask("start", dict(files))
        process = _ContainedProcess(self)
        return process, plain_channel(io.BufferedReader(process), io.BufferedWriter(process))

    def stop(self) -> int:
        return self._ask("stop")

    def close(self) -> None:
        self._relay.close()
        self._engine.wait()
        self._errors.close()

    def tell(self, *request: Any) -> None:
        # If the container has gone, the next read says so.
        with self._sending, suppress(Closed):
            self._relay.send(*request)

    def listen(self) -> list[Any]:
        try:
            return self._relay.receive()
        except Closed as error:
            self._errors.seek(0)
            words = self._errors.read()[-2000:].decode(errors="replace").strip()
            raise RuntimeError(f"the container has ended: {words}") from error

    def _ask(self, *request: Any) -> Any:
        self.tell(*request)
        # What a process wrote before it was stopped is of no more use.
        while (message := self.listen())[0] != "reply":
            pass
        return message[1]


class _ContainedProcess(io.RawIOBase):
    """A student's process in the container: a stream to talk to, and a `Process` to watch.

    Reports of its usage arrive along with what the process writes.
    """

    can_interrupt = True

    def __init__(self, container: ContainerLauncher) -> None:
        self._container = container
        self._usage, self._excess = Usage(), ""
        self._reports = self._reports_seen = 0
        self._unread, self._has_ended = b"", False

    def usage(self) -> Usage:
        # An old report says nothing of whether it still sleeps.
        is_new, self._reports_seen = self._reports > self._reports_seen, self._reports
        return self._usage._replace(asleep=is_new and self._usage.asleep)

    def excess(self) -> str:
        return self._excess

    def interrupt(self) -> None:
        self._container.tell("interrupt")

    def kill(self) -> None:
        self._container.tell("kill")

    def readinto(self, buffer: Any) -> int:
        while not (self._unread or self._has_ended):
            _, self._unread, self._has_ended, usage, self._excess = self._container.listen()
            self._usage = Usage(*usage)
            self._reports += 1
        part, self._unread = self._unread[: len(buffer)], self._unread[len(buffer) :]
        buffer[: len(part)] = part
        return len(part)

    def write(self, data: Any) -> int:
        self._container.tell("input", bytes(data))
        return len(data)

    def readable(self) -> bool:
        return True

    writable = readable
