"""Judges a general copy against the identifiers that HIPAA's Safe Harbor method removes: 45 CFR 164.514(b)(2).

It sees only what a contract says of each column. Where that leaves a doubt, the copy does not meet the list.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from lakezone.contracts.contract import JSON_KINDS, TEMPORAL_KINDS
from lakezone.core.facts import OwnerFacts
from lakezone.core.privacy_facts import CopiedColumnFacts, GeneralCopyFacts
from lakezone.plan.graph import Graph
from lakezone.processing.drafting.names import PRIVATE_FACT, in_words, is_id, is_time, personal_kind

Verdict = Literal["safe_harbor", "pseudonymised", "neither"]

CLAIMS: dict[Verdict, str] = {
    "safe_harbor": "meets Safe Harbor's list",
    "pseudonymised": "is only pseudonymised",
    "neither": "neither meets Safe Harbor's list nor is only pseudonymised",
}
BASIS = (
    "This rests on the contract's labels, types and column names: no value was read. Safe Harbor also requires that "
    "you know of no way to identify a person from what is left."
)

_YEAR = r"\w*year\w*|yrs?|yob|yyyy"
_PART_OF_A_YEAR = r"(year|yr)?(month|mo|week|wk|quarter|qtr)|mm|(yy)+mm\w*"
_WHOSE = "patient|pat|pt|member|mbr|bene|person"
# The identifiers on the list that `personal_kind` doesn't look for, by the words of a column's name.
_MORE_IDENTIFIERS = {
    "a person's name": r"names?|initials|alias|employer",
    "a place smaller than a state": (
        r"city|town|county|precinct|district|tract|geo\w*|location|postal|\w*zip\w*|fips"
        r"|village|municipality|borough|parish|neighbou?rhood|census|msa|cbsa"
    ),
    "a part of a date": (
        rf"{_PART_OF_A_YEAR}|\w*dates?|dod|dos|\w*ymd|epoch|(admit(ted)?|admission|discharged?|death|died)( on)?$"
    ),
    "a birth date or an age": rf"yob|\w+birth\w*|\w*dob|old|age(?!n)\w*|({_WHOSE})age",
    "a year, which only the treatment `year` keeps from showing an age over 89": _YEAR,
    "a personal number": (
        r"(account|acct|policy|subscriber|beneficiary|member|claim|record|chart|certificate|licen[cs]e)"
        r" ?(id|number|num|nbr|no)|mbi|hicn|token|hash"
    ),
    "a unique code": rf"(number|num|nbr|no)$|({_WHOSE}|enc|encounter|visit|case)(id|num|nbr|no)",
    "a vehicle's or a device's number": r"vin|plate|serial|imei|udi|mac",
    "a web address": r"ur[li]|website|link",
    "a biometric or a photograph": r"biometric\w*|finger ?print|voice\w*|retina\w*|iris|photo\w*|picture|image|face",
}
# What a column's name must say for a treatment that would leave a part of any other number or text in the copy.
_EXPECTED_NAMES = {
    "zip3": ("a ZIP code", r"\w*zip\w*|postal\w*|post ?code"),
    "year": ("a year", _YEAR),
    "age": ("an age", "age"),
}


@dataclass(frozen=True)
class CopyJudgement:
    """What can be said of one general copy, and why."""

    id: str
    copy: GeneralCopyFacts
    verdict: Verdict
    reasons: list[str]

    @property
    def claim(self) -> str:
        return CLAIMS[self.verdict]

    def to_json(self) -> dict[str, Any]:
        return {
            "copy": self.id,
            "approved_by": self.copy.approved_by,
            "verdict": self.verdict,
            "claim": self.claim,
            "reasons": self.reasons,
            "basis": BASIS,
        }


def judge_copies(graph: Graph) -> list[CopyJudgement]:
    owners = (owner for _, owner in graph.all_facts(OwnerFacts))
    judged = (judge(owner.copy_id(dataset), copy) for owner in owners for dataset, copy in owner.general_copies)
    return sorted(judged, key=lambda judgement: judgement.id)


def judge(copy_id: str, copy: GeneralCopyFacts) -> CopyJudgement:
    """Judges every listed column, even one that is withheld today, since an exception would let it in."""
    identifiers = [f"{column.name} {reason}" for column in copy.columns if (reason := _why_it_may_identify(column))]
    identifiers += _why_an_age_over_89_may_show(copy)
    pseudonyms = [
        f"{column.name} is a keyed hash, and Safe Harbor allows no code that is made from a person's data"
        for column in copy.columns
        if column.treatment == "pseudonym"
    ]
    if identifiers or pseudonyms:
        return CopyJudgement(copy_id, copy, "neither" if identifiers else "pseudonymised", identifiers + pseudonyms)
    return CopyJudgement(copy_id, copy, "safe_harbor", list(_why_it_meets_the_list(copy)))


def _why_it_may_identify(column: CopiedColumnFacts) -> str | None:
    if column.source_kind is None:
        return "is not in the contract, so nothing is known of it"
    if column.treatment == "keep":
        return _why_a_kept_column_may_identify(column)
    if column.treatment in _EXPECTED_NAMES and column.source_kind not in TEMPORAL_KINDS:
        what, words = _EXPECTED_NAMES[column.treatment]
        if not _name_has(words, column.name):
            return f"is treated as {what}, and its name does not say that it is one"
        if column.treatment == "year" and _name_has(_PART_OF_A_YEAR, column.name):
            return "is treated as a year, and its name suggests a part of a date, as in 2601 for January 2026"
    return None


def _why_an_age_over_89_may_show(copy: GeneralCopyFacts) -> Iterator[str]:
    """An age that is stored as a number is of some past day. With that day's year, it gives the year of birth.

    So 88 at an admission in 2020 shows someone of over 89 today, although neither value passes its own limit.
    """
    ages = [column for column in copy.columns if column.treatment == "age"]
    years = [column for column in copy.columns if column.treatment == "year"]
    years += [column for column in ages if column.source_kind in TEMPORAL_KINDS]  # the years since a date
    for age in ages:
        if years and age.source_kind not in (None, *TEMPORAL_KINDS):
            yield (
                f"{age.name} is a stored age, and with {years[0].name} it may show that someone is over 89 by now: "
                "make the age from a birth date"
            )


def _why_a_kept_column_may_identify(column: CopiedColumnFacts) -> str | None:
    if column.personal:
        return "is kept, and the contract marks it as personal"
    if column.source_kind in TEMPORAL_KINDS:
        return f"is a {column.source_kind} that is kept whole"
    if column.source_kind in JSON_KINDS:
        return "is nested, so it may hold anything"
    if column.is_in_a_key:
        return "is kept, and is unique or part of a key"
    if kind := _identifier_by_name(column.name):
        return f"is kept, and its name suggests {kind}"
    if column.is_free_text:
        return "is free text: the contract neither lists its values nor limits it to 8 characters"
    return None


def _identifier_by_name(name: str) -> str | None:
    if (kind := personal_kind(name)) and kind != PRIVATE_FACT:
        return kind
    if kind := next((kind for kind, words in _MORE_IDENTIFIERS.items() if _name_has(words, name)), None):
        return kind
    return "a date" if is_time(name) else "a unique code" if is_id(name) else None


def _name_has(words: str, name: str) -> bool:
    return bool(re.search(rf"\b({words})\b", " ".join(in_words(name))))


def _why_it_meets_the_list(copy: GeneralCopyFacts) -> Iterator[str]:
    phrases = {
        "year": "cut to the year",
        "age": "given as an age, with 90 and over as one",
        "zip3": "cut to three digits, or to 000 for a small area on HHS's list, which is old",
        "keep": "kept, with no sign of an identifier",
    }
    for treatment, phrase in phrases.items():
        if names := [column.name for column in copy.columns if column.treatment == treatment]:
            yield f"{', '.join(names)}: {phrase}"
