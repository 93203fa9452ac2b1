"""Load the libraries once for many tests: that takes seconds, and most tests a fraction of one.

Tests reach this through `course_kit.grade` and `course_kit.run`.
"""

import atexit
import gc
import json
import multiprocessing
import os
import pkgutil
import runpy
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from worker_kit import fork_workers_from, new_address

import coursetools
from coursetools.files import folder_digest
from coursetools.grading.pool import Pool

# Each keeps the libraries in memory.
MOST_POOLS = 3
# Elsewhere, system libraries do not survive a fork.
CAN_FORK = sys.platform == "linux"
# The packages that commands spend their start on. Not `coursetools.cli`, which looks at the
# terminal as it is imported, nor `helpers`, of which each course has its own.
PRELOADED = ("gradebook", "lms", "marking", "pages", "quality", "similarity")

# The pool that was used last comes last.
_pools = {}


def warm_pool(course, jobs=1):
    """Return a running pool that can grade this course. It is shared: put it in no `with`.

    A worker keeps the `helpers` and the limits that it started with, so courses share a pool only
    if both are equal. The pool has its own copy of `helpers`, which no test edits.
    """
    key = (folder_digest(course.helpers), json.dumps(course.limits.values()), jobs)
    _pools[key] = _pools.pop(key, None) or _start_pool(course.helpers, jobs)
    if len(_pools) > MOST_POOLS:
        _, cleanup = _pools.pop(next(iter(_pools)))
        cleanup.close()
    return _pools[key][0]


def _start_pool(helpers, jobs):
    cleanup = ExitStack()
    copy = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "helpers")
    shutil.copytree(helpers, copy)
    pool = cleanup.enter_context(Pool(copy, jobs, own_code=True))
    atexit.register(cleanup.close)
    return pool, cleanup


def run_forked(command, folder, environment, timeout):
    """Run a Python script as `subprocess.run` would, in a fork that has the libraries loaded.

    The fork is not of the test's process, but of one that has only imported modules. So the script
    sees nothing that a test patched or cached, and leaves nothing behind for the next.
    """
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as output:
        process = _fork_server().Process(
            target=_become,
            args=(
                command,
                folder,
                environment,
                _path_of_a_new_python(),
                output.name,
                new_address(),
            ),
        )
        process.start()
        try:
            process.join(timeout)
            if process.exitcode is None:
                raise subprocess.TimeoutExpired(command, timeout, output.read())
        finally:
            process.kill()
        return subprocess.CompletedProcess(command, process.exitcode, output.read())


@cache
def _fork_server():
    modules = ["pytest", "typer", "rich.progress", "nbgrader.apps", "coursetools.steps"]
    # These are imported on first use.
    modules += ["typer._adapters", "sqlalchemy.dialects.sqlite"]
    for name in PRELOADED:
        folder = Path(coursetools.__path__[0], name)
        found = pkgutil.walk_packages([str(folder)], f"coursetools.{name}.")
        modules += [module.name for module in found]
    server = multiprocessing.get_context("forkserver")
    server.set_forkserver_preload(modules)
    return server


@cache
def _path_of_a_new_python():
    code = "import json, sys; print(json.dumps(sys.path))"
    return json.loads(subprocess.check_output([sys.executable, "-P", "-c", code]))


def _become(command, folder, environment, path, output, worker_server):
    """Turn this fork into the process that a shell would have started for the command."""
    # Collecting garbage would touch, and so copy, all the memory that was inherited.
    gc.freeze()
    with open(output, "a") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    # multiprocessing passes on the test's own sys.path, with every course that it has read.
    sys.path[:] = [os.path.dirname(command[0]), *path]
    sys.argv = command
    fork_workers_from(worker_server)
    runpy.run_path(command[0], run_name="__main__")
