import sys

import pytest

from lakezone.processing.errors import ProcessingError, UnreadableFileError
from lakezone.processing.readers import separate_process
from lakezone.processing.readers.separate_process import call_separately

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="only Linux has all the limits")]


class Running:
    """An argument that runs a statement in the process that unpickles it, as a library's fault would."""

    def __init__(self, statement):
        self.statement = statement

    def __reduce__(self):
        return exec, (self.statement,)


@pytest.mark.parametrize(
    ("signal", "error", "cause"),
    [
        ("SIGSEGV", UnreadableFileError, "damaged"),
        ("SIGXCPU", UnreadableFileError, "time limit"),
        ("SIGKILL", ProcessingError, "out of memory"),
    ],
)
def test_only_a_crash_or_a_limit_is_blamed_on_the_file(workdir, signal, error, cause):
    file = workdir.write("a", "%PDF")
    call_separately("PDF", "file_kinds.binary_kind", file)  # which turns core dumps off in the process that is kept

    with pytest.raises(error, match=cause):
        call_separately(
            "PDF", "file_kinds.binary_kind", file, Running(f"import signal as s; s.raise_signal(s.{signal})")
        )

    assert "PDF" in call_separately("PDF", "file_kinds.binary_kind", file).name
    assert len(separate_process._idle_workers) == 1


def test_a_fault_of_the_machine_is_not_blamed_on_the_file(workdir):
    with pytest.raises(IsADirectoryError):
        call_separately("PDF", "file_kinds.binary_kind", workdir.path)
