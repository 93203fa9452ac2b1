"""Confine student code on Linux: with Landlock for files, and seccomp for everything else."""

import errno
import fcntl
import os
import resource
import socket
import sys
import sysconfig
import termios
from collections.abc import Callable, Iterator
from pathlib import Path

import studentkit
from coursetools.limits import MB, Limits

OPEN_FILES = 256
MEMORY_SIZES = Path("/proc/self/statm")
_CLONE_THREAD = 0x10000
_SOCKET_TYPE = 0xF
# Advice from here up injects hardware faults, and root may give it.
_MADV_HWPOISON = 100

# Nothing here opens a socket, starts or signals a process, or changes a file's owner or mode.
_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    fstat stat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate
    fsync fdatasync brk mmap mprotect mremap munmap futex set_robust_list rseq sched_yield
    sched_getaffinity rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause
    poll ppoll select pselect6 nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday
    time times getrusage getrandom uname sysinfo getpid getppid gettid getuid geteuid getgid
    getegid exit exit_group epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 getsockname
    sendto recvfrom alarm setitimer getitimer flock umask msync statfs fstatfs
"""
# Landlock would let these change any file of the user's. shutil and SQLite need them to succeed.
_IGNORED = """
    chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes utimensat futimesat
"""
# shutil takes only this error to mean that a file has no attributes to copy.
_UNSUPPORTED = "listxattr llistxattr flistxattr"
_FILE_COMMANDS = "F_GETFD F_SETFD F_GETFL F_SETFL F_DUPFD_CLOEXEC F_GETLK F_SETLK F_SETLKW"
_SYSTEM_PATHS = (
    "/lib64",
    "/usr/lib64",
    f"/lib/{sysconfig.get_config_var('MULTIARCH')}",
    f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/os-release",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/dev/urandom",
    # Where libraries count the processors and the memory.
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup/cpu.max",
    "/sys/fs/cgroup/cpu/cpu.cfs_quota_us",
    "/sys/fs/cgroup/cpu/cpu.cfs_period_us",
)


def restrict_files(scratch: Path, readable: list[Path], secrets: list[Path]) -> None:
    """Let this process and its children only read libraries and `readable`, and use `scratch`."""
    from py_landlock import AccessFs, Landlock

    libraries: list[str] = [
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        # Not the rest of sys.path, which in a checkout holds the solutions.
        *(path for path in sys.path if path.endswith("-packages")),
        *(os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)),
    ]
    roots = {Path(path).resolve() for path in (*libraries, *_SYSTEM_PATHS) if os.path.exists(path)}
    # An installed copy of this package holds the solutions.
    copies = [root / "coursetools" for root in roots] + [Path(__file__).parents[1]]
    copies += [copy for root in roots for copy in root.glob("python*/*-packages/coursetools")]
    hidden = [path.resolve() for path in (*secrets, *copies, scratch.parent) if path.exists()]

    # Some RHEL 9 kernels claim scopes that they lack, and seccomp denies all that scopes would.
    rules = Landlock(strict=False).allow_all_scope()
    roots |= {path.resolve() for path in (*readable, Path(studentkit.__file__).parent)}
    files = {path for root in roots for path in _all_but(root, hidden)}
    rules.add_path_rule(*files, access=AccessFs.READ_FILE)
    rules.add_path_rule(*filter(Path.is_dir, roots), access=AccessFs.READ_DIR)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(scratch).apply()


def _all_but(path: Path, hidden: list[Path]) -> Iterator[Path]:
    """Yield paths that together cover `path`, without the hidden ones.

    Landlock can only allow, so a folder with a secret in it is allowed entry by entry.
    """
    if path in hidden:
        return
    # Compared as text, since `Path.parents` is slow for each entry of site-packages.
    if not any(str(secret).startswith(os.path.join(path, "")) for secret in hidden):
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _all_but(entry, hidden)


def system_call_filter() -> Callable[[], None]:
    """Return a function that limits its own process to the system calls of honest work."""
    import pyseccomp
    from pyseccomp import ALLOW, EQ, ERRNO, LT, MASKED_EQ, Arg

    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    actions = {_ALLOWED: ALLOW, _IGNORED: ERRNO(0), _UNSUPPORTED: ERRNO(errno.ENOTSUP)}
    for names, action in actions.items():
        for name in names.split():
            if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(action, name)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    # Threads, but no processes. The C library falls back from clone3, whose flags are unreadable.
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    # asyncio wakes itself through a pair of stream sockets, which can reach only each other.
    pair = Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, _SOCKET_TYPE, socket.SOCK_STREAM)
    rules.add_rule(ALLOW, "socketpair", *pair)
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    rules.add_rule(ALLOW, "madvise", Arg(2, LT, _MADV_HWPOISON))
    for command in _FILE_COMMANDS.split():
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, command)))
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    return rules.load


def address_space(sizes: bytes) -> int:
    """Return the size of a process's address space in bytes, from the content of MEMORY_SIZES."""
    return int(sizes.split()[0]) * resource.getpagesize()


def limit_growth(more_bytes: int | None) -> None:
    """Hold this trusted process to so much more memory. None lifts that limit again."""
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    most = hard if more_bytes is None else address_space(MEMORY_SIZES.read_bytes()) + more_bytes
    resource.setrlimit(resource.RLIMIT_AS, (_at_most(hard, most), hard))


def memory_shortage(limits: Limits, loaded_bytes: int) -> str:
    """Say why student code could not have its memory here, or return an empty string if it can."""
    allowed, needed = (
        resource.getrlimit(resource.RLIMIT_AS)[1],
        loaded_bytes + limits.memory_mb * MB,
    )
    if allowed == resource.RLIM_INFINITY or allowed >= needed:
        return ""
    return (
        f"This machine allows a process {allowed // MB} MB (`ulimit -v`), and grading needs "
        f"{needed // MB}: the libraries and c.Limits.memory_mb. Nothing was run. Raise the "
        "machine's limit, or lower ours."
    )


def limit_resources(limits: Limits, loaded_bytes: int) -> None:
    _lower(resource.RLIMIT_AS, loaded_bytes + limits.memory_mb * MB)
    _lower(resource.RLIMIT_FSIZE, int(limits.file_mb * MB))
    _lower(resource.RLIMIT_NOFILE, OPEN_FILES)
    _lower(resource.RLIMIT_CORE, 0)


def _lower(kind: int, value: int) -> None:
    value = _at_most(resource.getrlimit(kind)[1], value)
    resource.setrlimit(kind, (value, value))


def _at_most(hard: int, value: int) -> int:
    return value if hard == resource.RLIM_INFINITY else min(value, hard)
