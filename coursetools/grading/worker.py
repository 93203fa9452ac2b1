"""The warm process: it imports the libraries once, then becomes one worker for each core.

Usage: python -m coursetools.grading.worker FOLDER [READ_END,WRITE_END ...]
With no pipes it is a single worker on its standard streams, for systems that do not fork.
"""

import errno
import os
import pickle
import shutil
import sys
import tempfile
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from coursetools.errors import CourseError
from coursetools.limits import MB, Limits
from coursetools.sandbox.channel import Channel, Closed, pipe_files, take_standard_streams
from coursetools.sandbox.warm import warm_up

# Room for a figure or a stand-in that a student calls with absurd sizes to fail in.
WORKER_MEMORY = 1000 * MB
DISK_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)


def work(channel: Channel, folder: Path, helpers: Path, *, forks: bool) -> None:
    from coursetools.grading.grade import Grader
    from coursetools.sandbox.container import ContainerLauncher
    from coursetools.sandbox.figure_cache import FigureCache
    from coursetools.sandbox.launcher import ForkingLauncher, FreshLauncher, Launcher
    from coursetools.sandbox.scratch import Scratch
    from coursetools.sandbox.session import Sandbox
    from coursetools.sandbox.watchdog import Watchdog

    _, config, grader_pid = channel.receive()
    limits, command = Limits(**config.limits), psutil.Process(grader_pid)
    scratch = Scratch(Path(tempfile.mkdtemp(dir=folder)), limits)
    launcher: Launcher = FreshLauncher(scratch)
    if forks:
        from coursetools.sandbox import confine

        readable = [helpers, *map(Path, limits.readable)]
        restrict_files = partial(confine.restrict_files, scratch.path, readable, config.secrets)
        launcher = ForkingLauncher(scratch, restrict_files)
    unconfined = launcher.unconfined

    def end_with_command() -> None:
        with suppress(psutil.NoSuchProcess):
            if command.status() != psutil.STATUS_ZOMBIE:
                return
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                process.kill()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    watchdog = Watchdog(limits, end_with_command)

    def sandbox_with(launcher: Launcher) -> Sandbox:
        if forks:
            confine.limit_growth(WORKER_MEMORY + 4 * int(limits.submission_mb * MB))
        return Sandbox(launcher, watchdog, FigureCache(folder / "figures"), limits)

    sandbox = sandbox_with(launcher)
    channel.send(unconfined)

    try:
        while True:
            match channel.receive():
                case ["confine", *_]:
                    channel.send(unconfined)
                case ["contain", container_command, environment]:
                    if isinstance(launcher, ContainerLauncher):
                        launcher.close()
                    if forks:
                        # The engine would inherit it.
                        confine.limit_growth(None)
                    launcher = ContainerLauncher(container_command, environment, limits)
                    sandbox = sandbox_with(launcher)
                    channel.send("")
                case ["load", assignment]:
                    grader = Grader(sandbox, assignment, folder)
                    channel.send(grader.faults)
                case ["grade", files, briefing, detailed]:
                    channel.send(grader.grade(files, briefing, detailed=detailed))
    except Closed:
        scratch.reset({})
        end_with_command()


def serve(ends: tuple[int, int], folder: Path, helpers: Path | Exception, *, forks: bool) -> None:
    channel = Channel(*pipe_files(*ends), pickle.dumps, pickle.loads)
    with suppress(Closed):
        try:
            if isinstance(helpers, Exception):
                channel.receive()
                raise CourseError(f"helpers cannot be imported: {helpers!r}")
            work(channel, folder, helpers, forks=forks)
        except Closed:
            raise
        except Exception as error:
            # Only what would meet every submission ends the run.
            ends_run = isinstance(error, CourseError) or getattr(error, "errno", 0) in DISK_TROUBLE
            channel.send(error if ends_run else RuntimeError(traceback.format_exc(limit=-3)))


def main(folder: Path, pipes: list[tuple[int, int]]) -> None:
    own_ends = None if pipes else take_standard_streams()
    if sys.platform == "linux":
        # A message then wakes its reader without taking the core from the writer.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    try:
        helpers: Path | Exception = warm_up("coursetools.grading.grade")
    except Exception as error:
        helpers = error
    if own_ends:
        serve(own_ends, folder, helpers, forks=False)
    for ends in pipes:
        # The last worker is this process itself.
        if ends == pipes[-1] or os.fork() == 0:
            for other in pipes[pipes.index(ends) + 1 :]:
                for end in other:
                    os.close(end)
            serve(ends, folder, helpers, forks=True)
            break
        for end in ends:
            os.close(end)
    os._exit(0)


if __name__ == "__main__":
    _pairs = [argument.partition(",") for argument in sys.argv[2:]]
    main(Path(sys.argv[1]), [(int(read), int(write)) for read, _, write in _pairs])
