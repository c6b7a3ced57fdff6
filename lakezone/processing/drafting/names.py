"""Says what a column's name suggests about its values."""

import re

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])")

_PEOPLE = (
    "first|last|middle|given|family|full|maiden|nick|sur|user|customer|client|patient|member|employee|person|contact"
    "|student|owner|holder|author|driver|manager|display|legal|guest|buyer|recipient|sender|cust|emp|[fl]"
)
PRIVATE_FACT = "a private fact"  # the one kind that does not say who someone is
_PERSONAL = {
    "a person's name": rf"({_PEOPLE}) ?names?|^(name|customer|patient|employee|person|contact|user)$|forename|login",
    "a way to reach someone": r"\w*e ?mail\w*|mail|\w*phone\w*|mobile|tel|fax|msisdn",
    "an address": r"address\w*|addr|street|post(al)? ?code|zip( ?code)?|lat(itude)?|lon(gitude)?|lng|ip|ipv[46]",
    "a birth date or an age": r"birth\w*|dob|born|age",
    "a personal number": (
        r"ssn|social security|nino|nhs|mrn|passport|(national|tax|patient|member|device) ?(id|number|no)|tin"
        r"|licen[cs]e (number|no|plate)|iban|(bank account|account|card) ?(number|num|no)|(credit|debit) ?card|pan|cvv"
    ),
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
    return next((kind for kind, words in _PERSONAL.items() if _has(words, name)), None)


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
