"""Every key says what a change to it means, and a key that says nothing is unsafe to change."""

import copy
from dataclasses import fields, replace
from typing import get_origin

import pytest

from lakezone.analysis.diff.compare import compare
from lakezone.analysis.diff.settings.catalog import meaning_of
from lakezone.analysis.diff.settings.meaning import UNCLASSIFIED
from lakezone.config.schema import platform_schema
from lakezone.config.section import keys_of, sections_in
from lakezone.contracts.contract import Contract, FileFormat, Property


def config_keys(section):
    """Yields each key that can change by itself. A section that is always there changes only through its own keys."""
    for key, field in keys_of(section).items():
        inner = sections_in(field.annotation)
        is_list = get_origin(field.annotation) is list
        if not inner or is_list or field.default in (None, {}):
            yield section, key
        for below in () if is_list else inner:
            yield from config_keys(below)


CONTRACT_KEYS = [(kind, field.name) for kind in (Contract, Property, FileFormat) for field in fields(kind)]
KEYS = [*dict.fromkeys(config_keys(platform_schema())), *CONTRACT_KEYS]


def test_every_config_key_and_contract_setting_has_a_meaning():
    silent = [f"{section.__name__}.{key}" for section, key in KEYS if meaning_of(section, key) is UNCLASSIFIED]

    assert len(KEYS) > 150
    assert silent == ["Contract.file_format"]  # which changes only through its own settings


def test_each_unsafe_meaning_says_what_happens_and_what_to_do():
    meanings = [meaning for section, key in KEYS if (meaning := meaning_of(section, key)).unsafe_if]

    assert meanings and all(meaning.harm.endswith(".") and meaning.instead.endswith(".") for meaning in meanings)


@pytest.mark.parametrize(
    ("find", "id_"),
    [
        (lambda settings: settings.config["zones"]["sales"]["network"], "setting:sales:network.later:7"),
        (lambda settings: settings.contracts["sales/crm/orders"], "setting:sales/crm/orders:later:7"),
        (
            lambda settings: settings.contracts["sales/crm/orders"]["properties"][1],
            "setting:sales/crm/orders.email:later:7",
        ),
    ],
)
def test_a_change_to_a_key_with_no_meaning_is_unsafe(example_snapshot, find, id_):
    settings = copy.deepcopy(example_snapshot.settings)
    find(settings)["later"] = 7

    (change,) = compare(example_snapshot, replace(example_snapshot, settings=settings)).unsafe

    assert change.id == id_ and "Nothing says what" in change.what
