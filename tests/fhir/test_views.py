"""How a view's selections make rows."""

import pytest

from lakezone.fhir.errors import ResourceError, ViewError

from .exports import columns, compiled, definition

PERSON = {"id": "p", "name": [{"family": "A", "given": ["x", "y"]}, {"family": "B"}], "telecom": [{"value": "1"}]}
ID = columns(id="id")


def test_selections_multiply_and_each_has_its_own_row_index():
    given = {"forEachOrNull": "given", **columns(given="$this", inner="%rowIndex")}
    names = {"forEach": "name", "select": [given, columns(outer="%rowIndex")]}

    rows = compiled(definition(ID, names)).rows(PERSON)

    assert rows == [["p", "x", 0, 0], ["p", "y", 1, 0], ["p", None, 0, 1]]


def test_a_for_each_that_finds_nothing_leaves_no_row():
    assert compiled(definition(ID, {"forEach": "address", **columns(city="city")})).rows(PERSON) == []


def test_a_union_has_the_rows_of_each_part():
    parts = [{"forEach": "name", **columns(text="family")}, {"forEach": "telecom", **columns(text="value")}]

    assert compiled(definition({"unionAll": parts})).rows(PERSON) == [["A"], ["B"], ["1"]]


def test_repeat_goes_depth_first_through_each_of_its_paths():
    items = [{"linkId": "1", "answer": [{"item": [{"linkId": "1a"}]}], "item": [{"linkId": "1.1"}]}, {"linkId": "2"}]
    view = definition({"repeat": ["item", "answer.item"], **columns(link="linkId")}, resource="QuestionnaireResponse")

    assert compiled(view).rows({"item": items}) == [["1"], ["1.1"], ["1a"], ["2"]]


def test_a_constant_keeps_its_type():
    view = compiled(definition(ID, where=["birthDate >= %since"], constant=[{"name": "since", "valueDate": "1980"}]))

    assert [view.rows({"id": "p", "birthDate": day}) for day in ("1979-12-31", "1981-01")] == [[], [["p"]]]


def test_a_view_goes_by_its_release_of_fhir():
    view = definition(columns(decision="decision"), resource="Consent")

    assert compiled(view | {"fhirVersion": ["5.0.0"]}).rows({"decision": "deny"}) == [["deny"]]
    with pytest.raises(ViewError, match="no element of Consent"):
        compiled(view)


@pytest.mark.parametrize(
    ("selection", "cause"),
    [(columns(family="name.family"), "family: has several values"), ({"repeat": ["$this"], **ID}, "to an end")],
)
def test_a_resource_fails(selection, cause):
    with pytest.raises(ResourceError, match=cause):
        compiled(definition(selection)).rows(PERSON)


@pytest.mark.parametrize(
    ("view", "cause"),
    [
        ([], "should be an object"),
        ({"select": [ID]}, "lacks the key 'resource'"),
        (definition(ID, resource="patient"), "which FHIR does not define"),
        (definition({"foreach": "name", **ID}), "the key 'foreach'"),
        (definition(ID, modifierExtension=[]), "the key 'modifierExtension'"),
        (definition({"forEach": "name", "forEachOrNull": "name", **ID}), "has both"),
        (definition({"repeat": ["nmae"], **ID}), "'nmae'"),
        (definition(ID, ID), "two columns named 'id'"),
        (definition({}), "has no column"),
        (definition({"unionAll": [ID, columns(other="id")]}), "other columns"),
        (definition(ID, where=["name.family"]), "is no condition"),
        (definition(ID, constant=[{"name": "n", "valueInteger": "1"}]), "is no integer"),
        (definition(ID, fhirVersion=["1.0.2"]), "fhirVersion '1.0.2'"),
    ],
)
def test_a_view_is_refused(view, cause):
    with pytest.raises(ViewError, match=cause):
        compiled(view)
