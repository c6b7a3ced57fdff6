"""The checks on `general_copy`, `suppress` and `erase`."""

import pytest

from tests.support.members import (
    CLAIMS,
    CONSENT,
    COPIED,
    ERASURES,
    OPT_OUTS,
    OUTREACH,
    column,
    datasets_in,
    jobs_of,
    set_members,
    table,
    with_members,
    with_product,
    write_contract,
)
from tests.support.project import DEV

MEMBERS, COPY = "claims/members", "claims/members:general"


@pytest.fixture
def members(project):
    return with_members(project)


def only_problem(project):
    """Returns the one problem, and the line of the config that it points at."""
    (problem,) = project.problems()
    file, line, _ = problem.split(":", 2)
    return problem, (project.config / file).read_text().splitlines()[int(line) - 1].strip()


def copy(**settings):
    return lambda project: set_members(project, general_copy=settings)


def erase(**settings):
    return lambda project: set_members(project, erase=settings)


def opt_outs(**settings):
    return lambda project: project.set(CONSENT, datasets={"opt-outs": settings})


def product(sql, inputs, /, **suppress):
    return lambda project: with_product(project, "extra", sql, inputs, suppress=OPT_OUTS | suppress)


def chained(first_sql, first_input, **suppress):
    def edit(project):
        with_product(project, "first", first_sql, {"a": first_input})
        return product("select 1 as one from b", {"b": "outreach/first"}, **suppress)(project)

    return edit


BOTH = ("select 1 as one from m, e", {"m": MEMBERS, "e": "consent/erasures"})


@pytest.mark.parametrize(
    ("edit", "words", "line"),
    [
        (copy(approved_by=None), "approved_by: is required", "approved_by: null"),
        (copy(columns=dict.fromkeys(COPIED)), "names no column", "columns:"),
        (copy(columns={"plan": "hash"}), "use one of: keep, pseudonym, year, age, zip3", "plan: hash"),
        (copy(columns={"weight": "pseudonym"}), "'weight' is of the type float", "weight: pseudonym"),
        (copy(columns={"plan": "year"}), "year takes a date", "plan: year"),
        (copy(columns={"is_active": "age"}), "age takes an integer age", "is_active: age"),
        (copy(columns={"birth_date": "zip3"}), "zip3 takes text or an integer", "birth_date: zip3"),
        (copy(columns={"_loaded_at": "keep"}), "exact time of a delivery", "_loaded_at: keep"),
        (copy(small_zip_areas=[36]), 'as in "036"', "- 36"),
        (copy(suppress={"kee": "x", "key": None}), "did you mean 'key'?", "kee: x"),
        (copy(suppress={"match": "fuzzy"}), "use one of: exact, loose", "match: fuzzy"),
        (copy(suppress=[OPT_OUTS, {"list": "consent/opt-outs"}]), "key: is required", "- list: consent/opt-outs"),
        (copy(suppress="consent/opt-outs"), "must be a map", "suppress: consent/opt-outs"),
        (copy(suppress={"inputs": "m"}), "is not a known key", "inputs: m"),
        (copy(suppress={"key": "memberid"}), "did you mean 'member_id'?", "key: memberid"),
        (copy(suppress={"key": "visits"}), "'visits' is a number, and 'member_id' of", "key: visits"),
        (copy(suppress={"key": "weight"}), "float, so it is no id", "key: weight"),
        (copy(suppress={"list_key": "paused_from"}), "date, so it is no id", "list_key: paused_from"),
        (copy(suppress={"list_key": "tiket"}), "did you mean 'ticket'?", "list_key: tiket"),
        (copy(suppress={"unless_between": ["paused_from"]}), "two different columns", "unless_between:"),
        (copy(suppress={"unless_between": ["paused_from", "ticket"]}), "of the type integer", "unless_between:"),
        (erase(list="consent/erasure"), "did you mean 'consent/erasures'?", "list: consent/erasure"),
        (erase(list="outreach/calls"), "is a product's", "list: outreach/calls"),
        (erase(list=COPY), "is a general copy", f"list: {COPY}"),
        (erase(list=MEMBERS), "circle: sales/claims/members filters sales/claims/members", f"list: {MEMBERS}"),
        (erase(within="31d"), "to 30d", "within: 31d"),
        (erase(unless_between=["a", "b"]), "is not a known key", "unless_between:"),
        (opt_outs(hold={"rejected_above": "1%"}), "can't be loosened", "rejected_above: 1%"),
        (opt_outs(kind="master", hold={"rejected_files": "allow"}), "can't be loosened", "rejected_files: allow"),
        (product("select 1 as one from m", {"m": MEMBERS}, key="member"), "no input has a column", "key: member"),
        (product(*BOTH), "the sensitive input e has no column 'member_id'", "suppress:"),
        (product(*BOTH, inputs=["m", "e"]), "the input e has no column 'member_id'", "inputs:"),
        (product(*BOTH, inputs=["m", "x"]), "'x' is not an input", "inputs:"),
        (product(*BOTH, inputs=[]), "nobody would be left out", "inputs: []"),
        (product("select plan from c", {"c": COPY}), f"is a pseudonym in sales/{COPY}", "key: member_id"),
        (product("select plan from c", {"c": COPY}, key="zip"), "coarsened by `zip3`", "key: zip"),
        (chained("select upper(member_id) as member_id from a", COPY), "is a pseudonym", "key: member_id"),
        (chained("select visits as member_id from a", MEMBERS), "of the input b is a number", "key: member_id"),
        (chained("pivot a on plan using count(*)", MEMBERS), "can't tell whether the input b", "suppress:"),
        (
            product("select 1 from c", {"c": "consent/erasures:general"}),
            "no general copy",
            "c: consent/erasures:general",
        ),
        (product("select 1 from c", {"c": "outreach/calls:general"}), "no general copy", "c: outreach/calls:general"),
    ],
)
def test_a_mistake_is_one_problem_at_its_own_line(members, edit, words, line):
    problem, pointed_at = only_problem(edit(members))

    assert words in problem
    assert pointed_at == line


@pytest.mark.parametrize("name", ["full_name", "_delivery", "_loaded_at"])
def test_sql_sees_only_the_listed_columns_of_a_copy(members, name):
    with_product(members, "extra", f"select {name} from c", {"c": COPY})

    assert name in only_problem(members)[0]


def test_a_copy_needs_a_sensitive_dataset_and_both_keys_need_a_contract(members):
    settings = {"general_copy": {"approved_by": "a@example.com", "columns": {"plan": "keep"}}, "erase": ERASURES}
    members.set(CLAIMS, datasets={"open": table("members") | {"class": "general"} | settings})
    members.set(CLAIMS, datasets={"files": {"class": "sensitive"} | settings})

    assert sorted(problem.split(": ", 1)[1][:65] for problem in members.problems()) == [
        "datasets.files.erase: does not apply: a dataset without a contrac",
        "datasets.files.general_copy: does not apply: a dataset without a ",
        "datasets.open.general_copy: does not apply: the dataset's own tab",
    ]


@pytest.mark.parametrize(
    ("settings", "words", "uses"),
    [({"retired": True}, "retired integration", 3), ({"datasets": {"erasures": {"contract": None}}}, "no contract", 1)],
)
def test_a_list_needs_a_live_table(members, settings, words, uses):
    assert [words in problem for problem in members.set(CONSENT, **settings).problems()] == [True] * uses


def test_a_list_with_no_obvious_column_needs_a_list_key(members):
    write_contract(members, "erasures", [column("a", primaryKey=True), column("b", primaryKey=True)])
    assert "erase.list_key: is required" in only_problem(members)[0]

    write_contract(members, "erasures", [column("request", primaryKey=True), column("Member_ID")])
    assert datasets_in(jobs_of(members)["claims"])["members"].erase.people.list_key == "Member_ID"


def test_an_integer_and_a_decimal_are_keys_of_one_type(members):
    write_contract(members, "erasures", [column("person", "number", physicalType="decimal(10,0)", primaryKey=True)])

    assert set_members(members, erase={"key": "visits"}).problems() == []


def test_lists_in_a_longer_circle_are_refused(members):
    members.set(CONSENT, datasets={"erasures": {"erase": {"list": MEMBERS, "key": "person"}}})

    assert "go round in a circle" in only_problem(members)[0]


def test_no_one_can_be_erased_from_a_list(members):
    assert "opt-outs.erase: can't be set on a list" in only_problem(opt_outs(erase=ERASURES)(members))[0]


def in_dev(project, **settings):
    return project.set(DEV, zones={"sales": {"integrations": {"claims": {"datasets": {"members": settings}}}}})


def test_an_environment_takes_a_column_away_changes_one_and_adds_one(members):
    in_dev(members, general_copy={"columns": {"visits": "keep", "zip": None, "birth_date": "age"}}, erase=None)

    dev, prod = (datasets_in(jobs_of(members, stack)["claims"])["members"] for stack in ("dev", "prod"))

    assert dev.general_copy.columns == (
        ("member_id", "pseudonym"),
        ("birth_date", "age"),
        ("plan", "keep"),
        ("visits", "keep"),
    )
    assert prod.general_copy.columns == tuple(COPIED.items())
    assert dev.erase is None and prod.erase


def test_defaults_give_each_dataset_its_approver_and_its_erasure_and_null_takes_a_column_back(members):
    members.replace(CLAIMS, "      approved_by: privacy@example.com\n", "")
    defaults = {"general_copy": {"approved_by": "a@example.com", "columns": {"visits": "keep"}}, "erase": ERASURES}
    former = table("members", general_copy={"columns": {"plan": "keep", "visits": None}})
    members.set(CLAIMS, defaults=defaults, datasets={"former": former})
    in_dev(members, general_copy={"columns": {"visits": None}})

    datasets = datasets_in(jobs_of(members)["claims"])

    assert datasets["former"].general_copy.columns == (("plan", "keep"),)
    assert datasets["members"].general_copy.columns == tuple(COPIED.items())
    assert datasets["former"].erase.people == datasets["members"].erase.people


def test_zip_areas_keep_their_leading_zero_without_quotes(members):
    members.replace(CLAIMS, "      suppress:", "      small_zip_areas: [059, 012]\n      suppress:")

    assert datasets_in(jobs_of(members)["claims"])["members"].general_copy.small_zip_areas == ("012", "059")


def test_a_product_that_can_not_be_traced_is_filtered_once_it_is_named(members):
    chained("pivot a on plan using count(*)", MEMBERS, inputs="b")(members)
    members.set(OUTREACH, datasets={"calls": {"suppress": {"key": "MEMBER_ID"}}})

    datasets = datasets_in(jobs_of(members)["outreach"])

    assert [datasets[name].inputs[0].suppress[0].key for name in ("extra", "calls")] == ["member_id", "member_id"]
