"""The view that makes a list for `suppress` of Consent resources."""

from datetime import UTC, datetime

import pytest

from lakezone.contracts.odcs.reader import read_contract
from lakezone.fhir.view_file import read_view
from lakezone.processing.spec import ResourceView
from tests.support.project import ROOT

from .exports import Exports

VIEW = ROOT / "examples/company/config/zones/clinical/contracts/consent.view.json"
CONTRACT = VIEW.with_name("consent.odcs.yaml")
ALWAYS = [(None, None)]
YEAR = {"start": "2026", "end": "2026"}


def consent(status="active", kind="permit", more=None, **provision):
    resource = {"resourceType": "Consent", "id": "c", "status": status, "patient": {"reference": "Patient/p"}}
    return resource | {"provision": {"type": kind, **provision}} | (more or {})


@pytest.fixture
def opt_outs(tmp_path):
    view = ResourceView(read_view(VIEW).text, "consent_id")
    return Exports(tmp_path, read_contract(CONTRACT), view=view, list_keys=("patient_id",))


@pytest.mark.parametrize(
    ("resource", "windows"),
    [
        (consent(), []),
        (consent(period=YEAR), [("2026-01-01T00:00:00Z", "2026-12-31T23:59:59.999999Z")]),
        (consent(period={"end": "2026-03-01T10:00:00+02:00"}), [(None, "2026-03-01T10:00:00+02:00")]),
        (consent(period={}), ALWAYS),
        (consent(kind="deny", period=YEAR), ALWAYS),
        (consent(kind=None), ALWAYS),
        (consent(more={"provision": None}), ALWAYS),
        (consent(provision=[{"type": "permit"}]), ALWAYS),
        (consent(provision=[{"type": "deny"}], period=YEAR), ALWAYS),
        (consent(more={"modifierExtension": [{"url": "x"}]}), ALWAYS),
        (consent(more={"policyRule": {"coding": [{"code": "OPTOUT"}]}}), ALWAYS),
        *((consent(status, period=YEAR), ALWAYS) for status in ("inactive", "rejected", "proposed", "draft", None)),
        *((consent(status, "deny"), ALWAYS) for status in ("proposed", "draft", "unheard-of")),
        *((consent(status, "deny"), []) for status in ("inactive", "rejected", "entered-in-error")),
        (consent("entered-in-error"), []),
    ],
)
def test_who_is_on_the_list_and_when_not(resource, windows):
    assert read_view(VIEW).view.rows(resource) == [["c", "p", *window] for window in windows]


def test_a_person_leaves_the_list_when_a_denial_becomes_a_permit(opt_outs):
    assert opt_outs.export(1, consent(kind="deny")).rows("patient_id") == [("p",)]

    ((until,),) = opt_outs.export(2, consent(period={"end": "2026-03-01"})).rows("permitted_until")
    assert until.replace(tzinfo=UTC) == datetime(2026, 3, 1, 23, 59, 59, 999999, UTC)

    assert opt_outs.export(3, consent()).rows() == []


def test_a_consent_that_azure_exports_as_deleted_leaves_the_list_and_does_not_hold_it(opt_outs):
    state = {"url": "http://azurehealthcareapis.com/data-extensions/deleted-state", "valueString": "soft-deleted"}
    deleted = {"resourceType": "Consent", "id": "c", "meta": {"versionId": "2", "extension": [state]}}
    assert opt_outs.export(1, consent(kind="deny")).rows("patient_id") == [("p",)]

    after = opt_outs.export(2, deleted)

    assert not after.held and after.rows() == []


@pytest.mark.parametrize("patient", [None, {"identifier": {"value": "1"}}, {"reference": "Group/g"}])
def test_a_denial_that_names_no_patient_holds_the_list(opt_outs, patient):
    assert opt_outs.export(1, consent(), consent(), consent(kind="deny", more={"patient": patient})).held


def test_the_manual_has_both_files_whole():
    page = (ROOT / "docs/fhir.md").read_text()

    assert VIEW.read_text() in page and CONTRACT.read_text() in page
