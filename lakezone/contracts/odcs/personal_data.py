"""Recognises the labels by which contracts usually mark personal data."""

import re
from collections.abc import Iterator

from lakezone.core.yaml_tree import Node

from .nodes import items, optional_text, text

_PERSONAL_WORDS = (
    "s?pii|spi|e?phi|npi|pci|gdpr|hipaa|ccpa|cpra|ferpa|personal(ly)?|sensitive|restricted|secret"
    "|special categor(y|ies)"
    "|personal(data|info|information)|(protected|patient) health|health (data|info|information|records?)"
    "|(medical|patient|cardholder|card holder|biometric|genetic) (data|info|information|records?)"
    "|(individually )?identifiable|(direct|indirect|quasi) identifiers?|identifying"
)
_PERSONAL = re.compile(rf"\b({_PERSONAL_WORDS})\b")
# As in non-PII, `contains no personally identifiable information` and pii:false.
_NEGATED = re.compile(rf"\b(no|non|not|without) (contains? )?(({_PERSONAL_WORDS}) ?)+\b|.* (false|no|none)$")
_NOT_PERSONAL = re.compile(r"public|internal|general|(no|non|not) ?(pii|phi|personal|sensitive)")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")  # as in isPIIField too
_YES = ("true", "yes", "y", "on", "1")
_NO = re.compile(r"|false|off|0|null|n|n ?a|public|(no|non|not|none)\b.*")
# A name with only these beside its label says what kind of personal data it is, as `piiType: email` does.
_PLAIN_WORDS = re.compile(r"\b(is|has|contains|data|information|type|kind|category|class|level|flag|field|column)s?\b")
# The names under which a label is the value, as in `sensitivity: pii`.
_LABEL_NAMES = re.compile(
    r"\b(sensitivity|class(es|ifications?)?|categor(y|ies)|privacy|confidentiality|protection|security|compliance"
    r"|regulations?|governance|labels?|tags?|type|level)\b"
)
_PROSE_NAMES = re.compile(r"\b(description|comments?|notes?|remarks?|examples?|purpose|usage)\b")


def is_labelled_personal(node: Node) -> bool:
    """Says whether the node's classification, a tag, or a custom property marks it as personal data."""
    labels = [optional_text(node, "classification") or "", *map(text, items(node, "tags"))]
    return any(map(_means_personal, labels)) or any(_marks_personal(*entry) for entry in _custom_values(node))


def is_labelled_not_personal(node: Node) -> bool:
    """Says whether the node's own classification is one that personal data never has. `confidential` is not."""
    return bool(_NOT_PERSONAL.fullmatch(_words(optional_text(node, "classification") or "")))


def names_listed_as_personal(node: Node) -> set[str]:
    """Returns the values of custom properties such as `piiColumns: [email]`, which may name an object's properties."""
    values = (value for name, value in _custom_values(node) if _marks_personal(name, value))
    return {name.strip() for value in values for name in value.split(",")}


def _custom_values(node: Node) -> Iterator[tuple[str, str]]:
    for entry in items(node, "customProperties"):
        yield from _single_values(text(entry.section("property")), entry.section("value"))


def _single_values(name: str, value: Node) -> Iterator[tuple[str, str]]:
    """Yields each single value in lists and maps of any depth, with the name that it is under."""
    if isinstance(value.value, str):
        yield name, value.value
    for item in value.value if isinstance(value.value, list) else ():
        yield from _single_values(name, item)
    for key, item in value.entries.items():
        yield from _single_values(key, item)
        yield from _single_values(f"{name} {key}", item)


def _marks_personal(name: str, value: str) -> bool:
    name_words, value_words = _words(name), _words(value)
    if value_words in _YES:
        return _means_personal(name)
    if _NO.fullmatch(value_words) or _PROSE_NAMES.search(name_words):
        return False
    is_under_label_name = bool(_LABEL_NAMES.search(name_words)) and _means_personal(value)
    return is_under_label_name or _is_only_a_label(name_words) or _is_only_a_label(value_words)


def _is_only_a_label(words: str) -> bool:
    return _means_personal(words) and not _PLAIN_WORDS.sub("", _PERSONAL.sub("", words)).strip()


def _means_personal(label: str) -> bool:
    return bool(_PERSONAL.search(_NEGATED.sub("", _words(label))))


def _words(label: str) -> str:
    return _WORD_BREAK.sub(" ", label).lower().strip()
