from tests.processing.helpers import capture_file
from tests.processing.readers.file_rows import read_rows
from tests.processing.readers.sample_files import TWO_STRINGS


def test_each_bad_event_is_a_rejected_row(workdir):
    outcome = workdir.process(
        capture_file(b'{"a": "x"}', b"\xff", None, b"text"), workdir.contract(*TWO_STRINGS), "0.avro"
    )

    assert [row[:2] for row in outcome.rejected] == [(2, "\\xff"), (3, ""), (4, "text")]


def test_a_body_may_hold_several_rows_and_is_rejected_whole_if_one_is_not_json(workdir):
    broken = b'[{"a": 6}, {"a": 7,}, {"a": 8}]'
    file = capture_file(b'[{"a": 1.10}, {"a": 2}]', b'\xef\xbb\xbf{"a": 3}\n{"a": 4}', b'{"a": "}{"}', broken, b"[]")

    read = read_rows(workdir, "0.avro", file, workdir.contract(*TWO_STRINGS))

    assert [row[1] for row in read.rows] == ["1.10", "2", "3", "4", "}{", None, None]
    assert [event for event, _ in read.originals] == [1, 1, 2, 2, 3, 4, 5]
    assert read.faults == ["the event's body is not valid JSON", "the event's body is empty"]
    assert read.originals[5] == (4, broken.decode())


def test_rows_at_applies_to_each_body(workdir):
    file = capture_file(b'{"records": [{"a": 1}, {"a": 2}]}', b'{"a": 3}', b'{"records": [{"a": 4}]}')

    read = read_rows(workdir, "0.avro", file, workdir.contract(*TWO_STRINGS, rowsAt="records"))

    assert [row[1] for row in read.rows] == ["1", "2", None, "4"]
    assert read.faults == ["the body's 'records', which rowsAt names, is missing"]


def test_a_window_with_no_events_gives_no_rows(workdir):
    outcome = workdir.process(capture_file(), workdir.contract(*TWO_STRINGS), "0.avro")

    assert (outcome.accepted, outcome.rejected, outcome.causes) == ([], [], [])
