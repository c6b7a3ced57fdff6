"""Maps each rule to the compliance controls that it gives evidence for.

azure_policies.csv is an extract from Azure/azure-policy at commit f4a50bacae07ddb096943c597669bcae494a6e29
(MIT licence, copyright Microsoft Corporation): built-in policies, and the controls that Microsoft maps to them.
"""

import csv
import re
from functools import cache
from importlib.resources import files

from .rule import Rule

FRAMEWORKS = {
    "hitrust": "HIPAA/HITRUST (HITRUST requirement ids)",
    "hitrust-v11": "HITRUST CSF v11.3 (control references)",
    "fedramp-high": "FedRAMP High (revision 4)",
    "nist-800-53": "NIST SP 800-53 (revision 5)",
    "soc2": "SOC 2",
    "iso27001": "ISO 27001 (2013)",
    "mcsb": "Microsoft cloud security benchmark",
}
_ALIASES = {
    "hipaa": "hitrust",
    "hipaahitrust": "hitrust",
    "hitrusthipaa": "hitrust",
    "hitrustcsf": "hitrust-v11",
    "fedramp": "fedramp-high",
    "nist": "nist-800-53",
    "nist80053r5": "nist-800-53",
    "iso": "iso27001",
}


def framework_named(text: str) -> str | None:
    """Returns the id of the framework that a user means, ignoring case and punctuation, or None if there is none."""
    ids_by_name = {_letters_and_digits(framework): framework for framework in FRAMEWORKS} | _ALIASES
    return ids_by_name.get(_letters_and_digits(text))


def _letters_and_digits(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


@cache
def azure_policies() -> dict[str, dict[str, str]]:
    """Returns the rows of azure_policies.csv, by the first eight characters of each policy's id."""
    text = files(__package__ or "").joinpath("azure_policies.csv").read_text(encoding="utf-8")
    return {row["policy_id"][:8]: row for row in csv.DictReader(text.splitlines())}


def controls(rule: Rule, framework: str) -> list[str]:
    """Returns the rule's controls in one framework: those that Microsoft maps to its policies, and its own."""
    mapped = (control for policy in rule.azure_policies for control in azure_policies()[policy][framework].split())
    return sorted({*mapped, *rule.own_controls.get(framework, ())})


def controls_by_framework(rule: Rule) -> dict[str, list[str]]:
    return {framework: controls(rule, framework) for framework in FRAMEWORKS}
