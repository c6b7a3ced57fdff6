"""Sums up the findings by the controls of a compliance framework."""

import re
from collections import Counter, defaultdict
from typing import Any

from lakezone.analysis.rules.control_titles import control_title
from lakezone.analysis.rules.controls import FRAMEWORKS, controls
from lakezone.analysis.rules.rule import Rule

from .check_report import CheckReport
from .output import count

EVIDENCE_ONLY = (
    "This is evidence about planned resources, not a certification. A control asks for more than these rules "
    "test, and controls that no rule supports are not listed."
)


def control_rows(report: CheckReport, framework: str) -> list[dict[str, Any]]:
    """Returns a row for each control that a rule supports, with its title, status, open findings and rules."""
    rules_by_control: defaultdict[str, list[Rule]] = defaultdict(list)
    for rule in report.rules:
        for control in controls(rule, framework):
            rules_by_control[control].append(rule)
    open_by_rule = Counter(finding.rule.id for finding in report.open)
    excused_rules = {finding.rule.id for finding in report.excused}

    rows = []
    for control in sorted(rules_by_control, key=_natural_order):
        rules = rules_by_control[control]
        open_count = sum(open_by_rule[rule.id] for rule in rules)
        if open_count:
            status = "findings"
        elif any(rule.id in excused_rules for rule in rules):
            status = "excused"
        elif any(_has_something_to_test(rule, report) for rule in rules):
            status = "no findings"
        else:
            status = "nothing to test"
        row = {"control": control, "title": control_title(framework, control), "status": status}
        rows.append(row | {"findings": open_count, "rules": [rule.id for rule in rules]})
    return rows


def unmapped_findings(report: CheckReport, framework: str) -> list[dict[str, Any]]:
    """Returns the open findings whose rule supports none of the framework's controls, so that no row counts them."""
    return [
        {"rule": finding.rule.id, "scope": finding.scope, "message": finding.message}
        for finding in report.open
        if not controls(finding.rule, framework)
    ]


def control_table(report: CheckReport, framework: str) -> list[str]:
    """Returns the lines for a terminal: the table of controls, and then the findings.

    The findings that map to no control come first in the table, so that it never reads as all clear while one is open.
    """
    rows = [("Control", "Result", "About", "Rules")]
    if unmapped := unmapped_findings(report, framework):
        rule_ids = ", ".join(dict.fromkeys(finding["rule"] for finding in unmapped))
        rows.append(("(none)", count(len(unmapped), "finding"), "Open, and under no control below", rule_ids))
    for row in control_rows(report, framework):
        result = count(row["findings"], "finding") if row["findings"] else row["status"]
        rows.append((row["control"], result, row["title"] or "", ", ".join(row["rules"])))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return [FRAMEWORKS[framework], "", *table, "", EVIDENCE_ONLY, "", *report.text()]


def _has_something_to_test(rule: Rule, report: CheckReport) -> bool:
    """Whether the plan has a resource of the rule's kinds. A rule that names no kind applies to every plan."""
    kinds = list(rule.kinds)
    return not kinds or bool(report.graph.of(*kinds))


def _natural_order(control: str) -> str:
    """Pads the numbers in a control's id, so that SC-8 sorts before SC-12."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(6), control)
