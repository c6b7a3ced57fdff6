"""The warning about a sandbox through which sensitive data could leave."""

import pytest

from lakezone.model.sandbox_warnings import sandbox_warnings
from tests.support.project import CHURN, CRM, LAB, PLATFORM

OFFICERS = "privacy-officers"  # they read crm's enriched and churn's curated sensitive folders


def sandbox(data_class="general", **access):
    return {LAB: {"workspace": {data_class: access}}}


def nested(group, member):
    return {PLATFORM: {"principals": {group: {"members": [member]}}}}


ONLY_OFFICERS = sandbox(writers=[OFFICERS], readers=[])
ANALYSTS_READ_CRM = {CRM: {"enriched": {"sensitive": {"readers": [OFFICERS, "analysts"]}}}}
ANALYSTS_READ_CHURN = {CHURN: {"curated": {"sensitive": {"readers": [OFFICERS, "analysts"]}}}}


@pytest.mark.parametrize(
    ("files", "warns"),
    [
        ({}, False),
        (sandbox(writers=[OFFICERS]), True),
        (sandbox(writers=["product:churn"]), True),
        (nested(OFFICERS, "data-scientists"), True),
        (nested("data-scientists", OFFICERS), True),
        (ONLY_OFFICERS, False),
        (sandbox(writers=[OFFICERS, "analysts"], readers=[]), True),
        (sandbox(writers=["analysts"], readers=[OFFICERS]), False),
        (sandbox(writers=[OFFICERS]) | ANALYSTS_READ_CRM, True),
        (sandbox(writers=[OFFICERS]) | ANALYSTS_READ_CRM | ANALYSTS_READ_CHURN, False),
        (sandbox("sensitive", writers=[OFFICERS], readers=["crm-engineers"]), False),
        ({LAB: {"retired": True, "workspace": {"general": {"writers": [OFFICERS]}}}}, False),
    ],
)
def test_a_writer_who_reads_what_a_reader_may_not_is_one_warning(project, files, warns):
    for file, keys in files.items():
        project.set(file, **keys)

    assert len(list(sandbox_warnings(project.estate()))) == warns


def test_the_warning_names_a_way_out_and_the_other_writers(project):
    project.set(LAB, workspace={"general": {"writers": [OFFICERS, "product:churn"]}})

    (warning,) = sandbox_warnings(project.estate())

    assert warning.startswith(
        "privacy-officers can copy from sales:curated/data/churn/sensitive to the sandbox "
        "sales:workspace/data/pricing-lab/general, where analysts can read it"
    )
    assert "also leave this way through product:sales/churn" in warning
