"""Says what a column's name suggests about its values."""

import re
from collections.abc import Iterable

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])")
_BEFORE_A_NUMBER = re.compile(r"(?<=[a-z])(?=[0-9])")

_PEOPLE = (
    "first|last|middle|given|family|full|maiden|nick|sur|user|customer|client|patient|member|employee|person|contact"
    "|student|owner|holder|author|driver|manager|display|legal|guest|buyer|recipient|sender|cust|emp|[fl]"
)
PEOPLE_WITH_NUMBERS = "patient|pat|pt|member|mbr|subscriber|sbsb|beneficiary|bene|insured|enrollee|person"
_SMALL_PLACES = (
    "city|town|county|precinct|district|tract|fips|zcta|village|municipality|borough|parish|neighbou?rhood|census|msa"
    "|cbsa"
)
SMALL_PLACE = "a place smaller than a state"
_BIRTH, _PERSONAL_NUMBER = "a birth date or an age", "a personal number"
PRIVATE_FACT = "a private fact"  # the one kind that does not say who someone is
# The plain signs of personal data. A draft labels them, and `check` lets no general copy that keeps one pass.
_PERSONAL = {
    "a person's name": rf"({_PEOPLE}) ?names?|^(name|customer|patient|employee|person|contact|user)$|forename|login",
    "a way to reach someone": r"\w*e ?mail\w*|mail|\w*phone\w*|mobile|tel|fax|msisdn",
    "an address": r"address\w*|addr|street|post(al)? ?code|zip( ?code)?|lat(itude)?|lon(gitude)?|lng|ip|ipv[46]",
    SMALL_PLACE: rf"({PEOPLE_WITH_NUMBERS}|customer|employee|home|residence) ?({_SMALL_PLACES})",
    _BIRTH: r"birth\w*|brth|dob|yob|born|age",
    "a date of death": r"date of death|death ?(date|dt)|deceased ?(date|dt)",
    _PERSONAL_NUMBER: (
        r"ssn|social security|nino|nhs|mrn|mbi|hicn|empi|passport|tin|imei"
        rf"|(national|tax|device|medicare|medicaid|medical record|{PEOPLE_WITH_NUMBERS}) ?(id|number|num|nbr|no)"
        r"|licen[cs]e (number|no|plate)|iban|(bank account|account|card) ?(number|num|no)|(credit|debit) ?card|pan|cvv"
    ),
    "a biometric": r"biometric\w*",
    PRIVATE_FACT: r"gender|sex|race|ethnic\w*|religion|nationality|marital|diagnos[ie]s|salary|income|password",
}
_CODE = (
    r"\w*phone\w*|mobile|tel|fax|msisdn|zip|zipcode|postal|postcode|code|ssn|nhs|mrn|passport|iban|pan|sku|ean|upc|gtin"
    r"|isbn|barcode|version|ip|(account|card) ?(number|num|no)"
)
_MEASURE = r"amount|amt|price|cost|total|balance|rate|fee|tax|revenue|salary|discount|weight|percent|pct|value|score"
_TIME = r"date|day|dt|time|timestamp|ts|at|dob|created|updated|modified"
_USUAL = rf"id|key|name|type|status|title|description|category|city|country|region|state|comments?|notes?|{_TIME}"
_CHANGE = r"modif(y|ied|ication)?|updated?|changed?|edit(ed)?|upd|updt|chg|mod|mtime"
_OF_ANY_ROW = r"row|record|rec|sys|system|db|last|latest|date|time|stamp|dt|dtm|tm|ts|at|on|when|utc|gmt|local"


def personal_kind(name: str) -> str | None:
    """Returns the kind of personal data that a name suggests, in words, or None."""
    return next((kind for kind, words in _PERSONAL.items() if has_words(words, name)), None)


def is_small_place(name: str) -> bool:
    """Says whether a name suggests a place that is personal data when it is someone's, as a county is."""
    return has_words(_SMALL_PLACES, name)


def are_about_people(names: Iterable[str]) -> bool:
    """Says whether the rows that have these columns are people's. A table of cities may have a `name` too."""
    own_names = "(first|last|given|family|sur) ?name"
    return any(personal_kind(name) in (_BIRTH, _PERSONAL_NUMBER) or has_words(own_names, name) for name in names)


def has_words(words: str, name: str) -> bool:
    """Says whether a name has whole words that match a pattern. A number after a word, as in `SSN4`, hides nothing."""
    spaced = " ".join(in_words(name))
    return _has(words, spaced) or _has(words, _BEFORE_A_NUMBER.sub(" ", spaced))


def is_code(name: str) -> bool:
    """Says whether a column of digits is no quantity, so that a later value may have a leading zero or a letter."""
    return _has(_CODE, name)


def is_measure(name: str) -> bool:
    """Says whether a column of whole numbers is likely to get fractions."""
    return _has(_MEASURE, name) and not is_id(name)


def is_time(name: str) -> bool:
    return _has(_TIME, name)


def is_id(name: str) -> bool:
    return _has("(id|key|uuid|guid)$", name)


def is_time_of_a_change(name: str) -> bool:
    """Says whether a time is that of a change to anything: a row, or just one of its values."""
    first_letters = r"(last|sys|row|date)?(modif|updat|chang|edit|upd|mod(stamp|time|date))"
    return _has(rf"{first_letters}\w*|{_CHANGE}|\w+(modified|updated|changed)\w*", name)


def is_time_of_row_change(name: str, table: str) -> bool:
    """Says whether a name speaks of a change to the whole row, as `UpdatedAt` does and `PriceUpdatedAt` does not."""
    own = "".join(in_words(table))
    spellings = (own, own.removesuffix("s"), own.removesuffix("es"), re.sub("ies$", "y", own))
    prefix = "|".join(map(re.escape, spellings))
    pattern = rf"({_OF_ANY_ROW})*({prefix})?({_OF_ANY_ROW})*({_CHANGE})({_OF_ANY_ROW})*"
    return bool(re.fullmatch(pattern, "".join(in_words(name))))


def in_words(name: str) -> list[str]:
    """Returns the words of a name in lower case, so `ClaimLine` and `CLAIM_LINE` give the same."""
    return _WORD_BREAK.sub(" ", name).lower().split()


def is_usual_column_name(name: str) -> bool:
    return _has(_USUAL, name) or is_code(name) or is_measure(name) or bool(personal_kind(name))


def _has(words: str, name: str) -> bool:
    return bool(re.search(rf"\b({words})\b", _WORD_BREAK.sub(" ", name).lower().strip()))
