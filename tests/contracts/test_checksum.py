"""A contract's checksum is in users' records, where a new one makes the job process a delivery again."""

from pathlib import Path

from lakezone.contracts.contract import Contract, FileFormat, Property
from lakezone.contracts.odcs.reader import read_contract
from tests.processing.helpers import ORDERS

EVERY_FIELD_SET = Contract(
    id="every-field",
    version="2",
    properties=(
        Property(
            name="prix é",
            source="Prix",
            kind="decimal",
            precision=12,
            scale=2,
            required=True,
            bounds=((">=", "0.00"),),
            multiple_of="0.05",
            min_length=1,
            max_length=9,
            patterns=("^a",),
            format="uuid",
            has_offset=False,
            timezone="Europe/Paris",
            valid_values=("a",),
            reference_values=(),
            forbidden_values=("n/a",),
            tags=("pii",),
        ),
    ),
    keys=(("prix é",),),
    personal=("prix é",),
    tags=("sales",),
    file_format=FileFormat("cp1252", ";", ",", ("NULL",), ignore_extra_columns=True),
    reference_files=(Path("countries.csv"),),
)


def test_a_contract_file_keeps_its_checksum():
    assert read_contract(ORDERS).checksum() == "8756eaa353a96bdfef57aef93fc2152a9ed13f93c6a5a9c347ac5d72be872204"


def test_a_date_that_is_now_read_as_a_timestamp_keeps_its_checksum(workdir):
    declared = "name: a, logicalType: date, logicalTypeOptions: {minimum: '2020-01-01'}, enum: [{value: '2021-02-03'}]"

    contract = workdir.contract(f"{declared}, physicalType: timestamp")

    assert contract.properties[0].kind == "timestamp"
    assert contract.checksum() == workdir.contract(declared).checksum()


def test_a_nested_rule_counts_in_the_checksum(workdir):
    with_items = "name: a, logicalType: array, items: {{logicalType: string, required: {}}}"

    assert len({workdir.contract(with_items.format(word)).checksum() for word in ("true", "false")}) == 2


def test_a_contract_with_every_field_set_keeps_its_checksum():
    assert EVERY_FIELD_SET.checksum() == "ff671a058a28832b4cd88ac20cf0579160ae61298eb4dd14747f53c81879eaef"
