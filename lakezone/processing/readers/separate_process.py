"""Runs a library in a process of its own, with limits on its memory and time.

Given a damaged or hostile file, the libraries for Excel, ORC and Avro can abort, loop or ask for any amount of memory.
In the job's own process, that would stop every delivery. Here it costs one file.
"""

import errno
import importlib
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from lakezone.processing.errors import ProcessingError, UnreadableFileError

from .limits import MIB

MAX_MEMORY_BYTES = 2048 * MIB
BASE_SECONDS, SECONDS_PER_MIB = 600, 10  # of processor time: many times what a sound file takes
_KILLED = -9  # by the system, when the machine runs out of memory


def call_separately(format_name: str, function: str, file: Path, *arguments: object) -> Any:
    """Calls `function(file, *arguments)` in a new process, and returns its result.

    The function is named as `module.function` within this package, so that only the new process imports its library.
    """
    seconds = BASE_SECONDS + SECONDS_PER_MIB * file.stat().st_size // MIB
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((function, (file, *arguments), MAX_MEMORY_BYTES, seconds)),
        capture_output=True,  # a library's own messages may quote a row
        # Arrow's usual allocator reserves far more memory than it uses, and the limit would count that.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "ARROW_DEFAULT_MEMORY_POOL": "system"},
        check=False,
    )
    if done.returncode == _KILLED or done.returncode > 0:
        raise ProcessingError(f"The reader of {format_name} files was stopped.", done.stderr.decode(errors="replace"))
    if done.returncode == 0:
        outcome = pickle.loads(done.stdout)
    elif done.returncode == -signal.SIGXCPU:
        outcome = UnreadableFileError(f"reading it as {format_name} passes the time limit of {seconds:,} seconds")
    else:
        outcome = MemoryError() if b"memory allocation" in done.stderr else ValueError()

    if isinstance(outcome, MemoryError):
        raise UnreadableFileError(
            f"reading it as {format_name} passes the memory limit of {MAX_MEMORY_BYTES // MIB:,} MiB: "
            "it is too large, or damaged"
        )
    if isinstance(outcome, UnreadableFileError | OSError):
        raise outcome
    if isinstance(outcome, Exception):
        raise UnreadableFileError(f"the {format_name} file is damaged or cut short")
    return outcome


def _limit_this_process(memory_bytes: int, seconds: int) -> None:
    with suppress(ImportError):  # Windows has no such limits
        import resource

        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds, resource.RLIMIT_DATA: memory_bytes}
        for kind, limit in limits.items():
            with suppress(ValueError):  # a lower one is in force
                resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def _serve_one_call() -> None:
    function_name, arguments, memory_bytes, seconds = pickle.load(sys.stdin.buffer)
    module, _, name = function_name.rpartition(".")
    function = getattr(importlib.import_module(f".{module}", __package__), name)
    _limit_this_process(memory_bytes, seconds)
    try:
        outcome = function(*arguments)
    except UnreadableFileError as error:
        outcome = error
    except MemoryError:
        outcome = MemoryError()
    except BaseException as error:  # these libraries have no one class of error, and Rust's panic is no Exception
        is_machines_fault = isinstance(error, OSError) and error.errno not in (None, errno.EINVAL)  # as a full disk
        outcome = error if is_machines_fault else ValueError()
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _serve_one_call()
