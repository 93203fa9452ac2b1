"""Start a `Pool`'s workers as forks of a server that has loaded their libraries already.

A worker gets the variables and pipes that the pool asks for, and imports the course's
`helpers` itself. To test how a worker really starts, use `course_kit.run(..., cold=True)`.
"""

import atexit
import gc
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

from coursetools.grading import pool
from coursetools.sandbox.warm import LIBRARIES

MOST_PIPES = 64


def fork_workers_from(address):
    """Make this process's pools ask the server at `address`, which is started on first use."""
    pool.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": partial(_start, address)})


@cache
def new_address():
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    return os.path.join(folder.name, "workers")


def _start(address, command, **options):
    if not options["pass_fds"]:
        return subprocess.Popen(command, **options)
    if not os.path.exists(address):
        _start_server(address, options["env"])
    return _ForkedWorker(address, options)


def _start_server(address, environment):
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(address)
        listener.listen()
        subprocess.run(
            [sys.executable, "-P", __file__, str(listener.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env={name: value for name, value in environment.items() if name != "PYTHONPATH"},
            cwd=os.sep,
            check=True,
        )


class _ForkedWorker:
    """What a pool needs of a `subprocess.Popen`."""

    def __init__(self, address, options):
        self._server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._server.connect(address)
        request = [options["env"], options["cwd"]]
        socket.send_fds(self._server, [json.dumps(request).encode()], options["pass_fds"])
        self.pid = int(self._server.recv(32))

    def wait(self):
        """Wait until the worker has ended, which closes its end of the connection."""
        with self._server:
            self._server.recv(1)


def _serve(listener):
    """Fork a worker for each request, until the tests have ended and removed the address."""
    gc.disable()
    for name in (*LIBRARIES, "coursetools.grading.grade"):
        importlib.import_module(name)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener.settimeout(1)
    while os.path.exists(listener.getsockname()):
        try:
            connection, _ = listener.accept()
        except TimeoutError:
            continue
        with connection:
            if os.fork() == 0:
                listener.close()
                _become_worker(connection)


def _become_worker(connection):
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.setsid()
        request, ends, *_ = socket.recv_fds(connection, 2**16, MOST_PIPES)
        connection.send(str(os.getpid()).encode())
        environment, folder = json.loads(request)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        sys.path.insert(0, environment["PYTHONPATH"])
        # The pipes have other numbers in this process.
        pipes = list(zip(ends[::2], ends[1::2], strict=True))
        importlib.import_module("coursetools.grading.worker").main(Path(folder), pipes)
    finally:
        os._exit(1)


# The server outlives the command that first needed it.
if __name__ == "__main__" and os.fork() == 0:
    os.setsid()
    _serve(socket.socket(fileno=int(sys.argv[1])))
