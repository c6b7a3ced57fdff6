"""Runs a library in a process of its own, with limits on its memory and time.

Given a damaged or hostile file, the libraries for Excel, ORC and Avro can abort, loop or ask for any amount of memory.
In the job's own process, that would stop every delivery. Here it costs one file.
"""

import atexit
import errno
import importlib
import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from lakezone.processing.errors import ProcessingError, UnreadableFileError

from .limits import MIB

MAX_MEMORY_BYTES = 2048 * MIB
BASE_SECONDS, SECONDS_PER_MIB = 600, 10  # of processor time: many times what a sound file takes
_QUICK_SECONDS = 1.5  # a process that was done this soon holds little memory, so it is kept for the next file
_KILLED = -9  # by the system, when the machine runs out of memory


class _Worker:
    """A process that takes calls on its standard input."""

    def __init__(self) -> None:
        self._messages = TemporaryFile()  # noqa: SIM115  # a library's own messages may quote a row
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._messages,
            # Arrow's usual allocator reserves far more memory than it uses, and the limit would count that.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "ARROW_DEFAULT_MEMORY_POOL": "system"},
        )

    def call(self, *request: object) -> Any:
        """Returns the function's result, or an exception that says why there is none."""
        with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        code = self._process.wait()
        self._messages.seek(0)
        messages = self._messages.read().decode(errors="replace")
        if code == _KILLED or code >= 0:
            return ProcessingError(
                "The process that reads a file was stopped. It may have run out of memory.", messages
            )
        if code == -signal.SIGXCPU:
            return TimeoutError()
        return MemoryError() if "memory allocation" in messages else ValueError()

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._messages.close()


_idle_workers: list[_Worker] = []  # starting one takes longer than reading a small file
atexit.register(lambda: [worker.stop() for worker in _idle_workers])


def call_separately(format_name: str, function: str, file: Path, *arguments: object) -> Any:
    """Calls `function(file, *arguments)` in another process, and returns its result.

    The function is named as `module.function` within this package, so that only that process imports its library.
    """
    seconds = BASE_SECONDS + SECONDS_PER_MIB * file.stat().st_size // MIB
    try:
        worker = _idle_workers.pop()
    except IndexError:
        worker = _Worker()
    start, is_reusable = time.monotonic(), False
    try:
        outcome = worker.call(function, (file.absolute(), *arguments), MAX_MEMORY_BYTES, seconds)
        is_sound = isinstance(outcome, UnreadableFileError) or not isinstance(outcome, Exception)
        is_reusable = is_sound and time.monotonic() - start < _QUICK_SECONDS
    finally:
        if is_reusable:
            _idle_workers.append(worker)
        else:
            worker.stop()

    if isinstance(outcome, TimeoutError):
        raise UnreadableFileError(f"reading it as {format_name} passes the time limit of {seconds:,} seconds")
    if isinstance(outcome, MemoryError):
        raise UnreadableFileError(
            f"reading it as {format_name} passes the memory limit of {MAX_MEMORY_BYTES // MIB:,} MiB: "
            "it is too large, or damaged"
        )
    if isinstance(outcome, ValueError):
        raise UnreadableFileError(f"the {format_name} file is damaged or cut short")
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _limit_this_process(memory_bytes: int, seconds: int) -> None:
    with suppress(ImportError):  # Windows has no such limits
        import resource

        limits = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_CPU: seconds + round(time.process_time()),
            resource.RLIMIT_DATA: memory_bytes,
        }
        for kind, limit in limits.items():
            with suppress(ValueError):  # a lower one is in force
                resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def _serve_call(function_name: str, arguments: tuple[Any, ...], memory_bytes: int, seconds: int) -> Any:
    module, _, name = function_name.rpartition(".")
    function = getattr(importlib.import_module(f".{module}", __package__), name)
    _limit_this_process(memory_bytes, seconds)
    try:
        return function(*arguments)
    except UnreadableFileError as error:
        return error
    except MemoryError:
        return MemoryError()
    except BaseException as error:  # these libraries have no one class of error, and Rust's panic is no Exception
        is_machines_fault = isinstance(error, OSError) and error.errno not in (None, errno.EINVAL)  # as a full disk
        return error if is_machines_fault else ValueError()


if __name__ == "__main__":
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints gets among the replies
    while sys.stdin.buffer.peek():  # type: ignore[attr-defined]
        pickle.dump(_serve_call(*pickle.load(sys.stdin.buffer)), replies)
        replies.flush()
