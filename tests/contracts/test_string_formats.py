import ipaddress
import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lakezone.contracts.string_formats import STRING_FORMATS


def agrees(name, parse, text):
    try:
        is_valid = parse(text) is not None
    except ValueError:
        is_valid = False
    return bool(re.fullmatch(STRING_FORMATS[name], text)) == is_valid


def test_a_date_is_one_of_the_calendar():
    days = (f"{y}-{m:02}-{d:02}" for y in (1900, 2000, 2023, 2024, 2100) for m in range(14) for d in range(33))

    assert all(agrees("date", date.fromisoformat, day) for day in days)


@given(st.lists(st.sampled_from(["", "0", "a1", "ffff", "ffff", "1.2.3.4", "12345"]), max_size=10).map(":".join))
def test_ipv6_agrees_with_python(text):
    assert agrees("ipv6", ipaddress.IPv6Address, text)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("date-time", ["2027-01-02T10:00:00Z", "2027-01-02 10:00:00.1234567+02:00"], ["2027-02-30T10:00:00Z", "2027"]),
        ("duration", ["P1DT2H", "PT0.5S", "P2W"], ["P", "PT", "P1H", "1D"]),
        ("byte", ["aGk=", "aGVs"], ["aGk", "a b="]),
        ("ipv6", ["::", "1:2:3:4:5:6:7:8", "::ffff:1.2.3.4"], ["1::2::3", "1:2:3"]),
    ],
)
def test_a_format_is_enforced_and_its_text_is_kept(workdir, name, good, bad):
    contract = workdir.contract(f"name: a, logicalType: string, logicalTypeOptions: {{format: {name}}}")

    outcome = workdir.process("a\n" + "\n".join(good + bad) + "\n", contract)

    assert outcome.accepted == [(text,) for text in good]
    assert outcome.record["reasons"] == {f"a: is no {name}": len(bad)}
