"""Judges a column that a general copy keeps as it is.

No list of names can hold every identifier. So a column passes only on evidence in the contract that it is harmless,
and a sign of an identifier outweighs any such evidence.
"""

from lakezone.contracts.contract import JSON_KINDS, TEMPORAL_KINDS
from lakezone.contracts.value_limits import LARGEST_SMALL_NUMBER, LONGEST_CODE
from lakezone.core.privacy_facts import CopiedColumnFacts
from lakezone.processing.drafting.names import (
    PEOPLE_WITH_NUMBERS,
    PRIVATE_FACT,
    SMALL_PLACE,
    has_words,
    is_id,
    is_small_place,
    is_time,
    personal_kind,
)

YEAR = r"\w*year\w*|yrs?|yob|yyyy"
PART_OF_A_YEAR = r"(year|yr)?(month|mth|mo|week|wk|quarter|qtr)|mm|ym|(yy)+mm\w*"
# Names that are too common to label as personal in a draft, and that may be an identifier in a table of people.
_POSSIBLE_IDENTIFIERS = {
    "a person's name": r"names?|initials|alias|employer",
    SMALL_PLACE: r"geo\w*|location|postal|\w*zip\w*",
    "a part of a date": (
        rf"{PART_OF_A_YEAR}|\w*dates?|dt|dod|dos|\w*ymd|epoch|(admit(ted)?|admission|discharged?|death|died)( on)?$"
        r"|(eff|effective|from|thru|through|since|until|start|end)$"
    ),
    "a birth date or an age": rf"\w+birth\w*|\w*dob|old|age(?!n)\w*|({PEOPLE_WITH_NUMBERS})age",
    "a year, which only the treatment `year` keeps from showing an age over 89": YEAR,
    "a personal number": (
        r"(account|acct|policy|claim|record|chart|certificate|licen[cs]e) ?(id|number|num|nbr|no)"
        r"|icn|dcn|token|hash|last ?(4|four)"
    ),
    "a unique code": r"(number|num|nbr|no|sk|ck|pk|fk)$|(enc|encounter|visit|case|rx)(id|number|num|nbr|no)",
    "a vehicle's or a device's number": r"vin|plate|serial|udi|mac",
    "a web address": r"ur[li]|website|link",
    "a biometric or a photograph": r"finger ?print|voice\w*|retina\w*|iris|photo\w*|picture|image|face",
    "free text": r"notes?|comments?|remarks?|memo|narrative",
}

_CATEGORY = (
    r"type|category|class|kind|status|tier|level|flag|indicator|reason|gender|sex|race|ethnicity|language|state|country"
    r"|currency|unit|plan|product|specialty|diagnosis|diag|dx|procedure|proc|icd|cpt|hcpcs|drg|loinc|modifier"
)
# `code` alone after any other word is no evidence, since `HouseholdCode` may name one household.
_NAME_OF_A_CODE = rf"(({_CATEGORY})( ?(code|cd))?|(revenue|rev|pos|service|benefit) ?(code|cd)|^code)( [0-9]+)?$"
_NAME_OF_AN_AMOUNT = (
    r"(amount|amt|price|cost|total|balance|fee|tax|discount|paid|allowed|billed|charges?|copay|coinsurance|deductible"
    r"|premium|quantity|qty|units|rate|percent|pct|score)( (usd|eur|gbp))?$"
)
_LABEL_IT = "or give it `classification: internal` if it identifies nobody"


def why_it_may_identify(column: CopiedColumnFacts) -> str | None:
    """Returns the rest of a sentence that starts with the column's name, or None if the column passes."""
    if sign := _sign_of_an_identifier(column):
        return sign
    if evidence_for(column):
        return None
    if column.is_free_text:
        return (
            f"is free text. In the contract, list its valid values, limit a code to a `maxLength` of {LONGEST_CODE}, "
            f"{_LABEL_IT}"
        )
    if column.value_limit == "codes":
        return (
            "is kept, and its name does not say what its codes stand for, so they may be ids, dates or places. "
            f"In the contract, list a few words as its valid values, {_LABEL_IT}"
        )
    return (
        "is kept, and nothing shows that its numbers are no ids, dates or places. In the contract, give a count a "
        f"`minimum` and a `maximum` of at most {LARGEST_SMALL_NUMBER}, give an amount a name such as `paid_amount` "
        f"and a type such as `decimal(12,2)`, {_LABEL_IT}"
    )


def evidence_for(column: CopiedColumnFacts) -> str | None:
    """Returns what the contract says for the column's being harmless, in a few words, or None."""
    match column.value_limit:
        case "boolean":
            return "true or false"
        case "categories":
            return "one of a few listed values"
        case "small_number":
            return "a small number"
        case "codes" if has_words(_NAME_OF_A_CODE, column.name):
            return "a code"
        case "fraction" if has_words(_NAME_OF_AN_AMOUNT, column.name):
            return "an amount"
    return "classified as not personal" if column.is_labelled_not_personal else None


def _sign_of_an_identifier(column: CopiedColumnFacts) -> str | None:
    if column.personal:
        return "is kept, and the contract marks it as personal"
    if column.source_kind in TEMPORAL_KINDS:
        return f"is a {column.source_kind} that is kept whole"
    if column.source_kind in JSON_KINDS:
        return "is nested, so it may hold anything"
    if column.text_format:
        return f"is kept, and is text in the format `{column.text_format}`"
    if column.is_in_a_key:
        return "is kept, and is unique or part of a key"
    if kind := _identifier_by_name(column.name):
        return f"is kept, and its name suggests {kind}"
    return None


def _identifier_by_name(name: str) -> str | None:
    if (kind := personal_kind(name)) and kind != PRIVATE_FACT:
        return kind
    if is_small_place(name):
        return SMALL_PLACE
    if kind := next((kind for kind, words in _POSSIBLE_IDENTIFIERS.items() if has_words(words, name)), None):
        return kind
    return "a date" if is_time(name) else "a unique code" if is_id(name) else None
