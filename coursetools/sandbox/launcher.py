"""Start the process for a submission: forked and confined on Linux, afresh elsewhere.

`container.ContainerLauncher` is the third kind.
"""

import gc
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from typing import NoReturn, Protocol

import psutil

from coursetools.errors import CourseError
from coursetools.sandbox import child
from coursetools.sandbox.channel import Channel, pipe_files, silence
from coursetools.sandbox.codec import plain_channel
from coursetools.sandbox.preload import Preload
from coursetools.sandbox.process import LocalProcess, Process
from coursetools.sandbox.scratch import Scratch
from coursetools.sandbox.shell import make_shell


class Launcher(Protocol):
    """Starts and stops the processes that run student code, one process at a time."""

    # Why its processes are not confined; empty if they are.
    unconfined: str

    def preload(self, preload: Preload) -> None:
        """Prepare for an assignment once, if later processes can share that."""

    def start(self, files: Mapping[str, bytes]) -> tuple[Process, Channel]:
        """Start a process whose folder holds only these files, and return it and its channel."""

    def stop(self) -> int:
        """End that process. Returns its exit code, negative for a signal."""


class FreshLauncher:
    """Starts a new, unconfined Python for each run, on systems other than Linux."""

    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.unconfined = "it is not Linux"

    def preload(self, preload: Preload) -> None:
        """Do nothing, since each process starts afresh."""

    def start(self, files: Mapping[str, bytes]) -> tuple[Process, Channel]:
        self.scratch.reset(files)
        command = [sys.executable, "-P", "-m", child.__name__, str(self.scratch.path)]
        self._started = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._started.stdin and self._started.stdout
        # In a Windows virtual environment, what we started only starts the real Python.
        self._process = LocalProcess(int(self._started.stdout.readline()), self.scratch)
        return self._process, plain_channel(self._started.stdout, self._started.stdin)

    def stop(self) -> int:
        with suppress(psutil.Error):
            self._process.kill()
        return self._started.wait()


class ForkingLauncher:
    """Forks a confined process for each run, on Linux.

    Each is forked from a copy of this process as it was when the launcher was made. So make the
    launcher before any test or submission is loaded.
    """

    def __init__(self, scratch: Scratch, restrict_files: Callable[[], None]) -> None:
        self.scratch = scratch
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        if os.fork() == 0:
            try:
                _close_all_but(theirs.fileno())
                _serve(theirs, scratch, restrict_files)
            finally:
                os._exit(0)
        theirs.close()
        self.unconfined = self._reply().removeprefix("ready")

    def preload(self, preload: Preload) -> None:
        with closing(self._connect(b"preload")) as channel:
            channel.send(*preload)
        if shortage := self._reply().removeprefix("ready"):
            raise CourseError(shortage)

    def start(self, files: Mapping[str, bytes]) -> tuple[Process, Channel]:
        self.scratch.reset(files)
        channel = self._connect(b"start")
        return LocalProcess(int(self._reply()), self.scratch), channel

    def stop(self) -> int:
        self._socket.send(b"stop")
        return int(self._reply())

    def _connect(self, request: bytes) -> Channel:
        """Send a request along with the far ends of a new channel, and return that channel."""
        (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
        socket.send_fds(self._socket, [request], [their_input, their_output])
        os.close(their_input)
        os.close(their_output)
        return plain_channel(*pipe_files(our_input, our_output))

    def _reply(self) -> str:
        if not (reply := self._socket.recv(4096)):
            raise RuntimeError("the process that starts submissions has ended")
        return reply.decode()


def _serve(grader: socket.socket, scratch: Scratch, restrict_files: Callable[[], None]) -> None:
    from coursetools.sandbox import confine

    shell, limits, loaded_bytes = make_shell(), scratch.limits, 0
    # Landlock will close /proc.
    sizes = os.open(confine.MEMORY_SIZES, os.O_RDONLY)
    restrict_calls, unconfined = None, ""
    try:
        restrict_calls = confine.system_call_filter()
        if os.fork() == 0:
            try:
                restrict_calls()
                os._exit(0)
            finally:
                os._exit(1)
        if os.wait()[1]:
            restrict_calls = None
            raise RuntimeError("the system refuses a seccomp filter")
        restrict_files()
    except Exception as error:
        unconfined = str(error) or type(error).__name__
    silence(0, 1, 2)
    # Collection would touch every object, and so copy all shared memory into each child.
    gc.freeze()
    grader.send(f"ready{unconfined}".encode())

    def become_child(ends: list[int]) -> NoReturn:
        try:
            grader.close()
            os.close(sizes)
            confine.limit_resources(limits, loaded_bytes)
            if restrict_calls:
                restrict_calls()
            child.serve(shell, (ends[0], ends[1]), str(scratch.path))
        finally:
            os._exit(1)

    while True:
        request, ends, *_ = socket.recv_fds(grader, 16, 2)
        if not request:
            return
        if request == b"preload":
            with closing(plain_channel(*pipe_files(*ends))) as channel:
                Preload(*channel.receive()).apply(shell)
            gc.freeze()
            loaded_bytes = confine.address_space(os.pread(sizes, 100, 0))
            grader.send(f"ready{confine.memory_shortage(limits, loaded_bytes)}".encode())
            continue
        pid = os.fork()
        if pid == 0:
            become_child(ends)
        try:
            for end in ends:
                os.close(end)
            grader.send(str(pid).encode())
            grader.recv(16)
        finally:
            os.kill(pid, signal.SIGKILL)
        grader.send(str(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])).encode())


def _close_all_but(kept: int) -> None:
    """Point inherited descriptors at nothing; closing them would free numbers still in use."""
    inherited = {int(name) for name in os.listdir("/proc/self/fd")} - {0, 1, 2, kept}
    silence(*(number for number in inherited if os.path.exists(f"/proc/self/fd/{number}")))
