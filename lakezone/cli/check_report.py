"""Runs the rules on a plan, and writes their findings as text or JSON."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from lakezone.analysis.existing import unseen_in_existing
from lakezone.analysis.rules.catalog import all_rules
from lakezone.analysis.rules.controls import controls_by_framework
from lakezone.analysis.rules.evaluate import Finding, evaluate
from lakezone.analysis.rules.rule import Rule
from lakezone.analysis.safe_harbor import judge_copies
from lakezone.core.facts import OwnerFacts
from lakezone.core.problems import Place

from .output import count
from .plan_choice import AnyPlan
from .privacy_view import judgement_lines


class CheckReport:
    """What the rules find in one plan on one day. A finding is open unless an exception excuses it."""

    def __init__(self, planned: AnyPlan, project_rules: Sequence[Rule], today: date) -> None:
        self._planned = planned
        self.stack = planned.plan.stack
        self.graph = planned.plan.graph
        self.warnings = planned.plan.warnings
        self.unseen = unseen_in_existing(self.graph)
        self.rules = all_rules(project_rules)
        self.findings = evaluate(self.graph, today, project_rules)
        self.copies = judge_copies(self.graph)
        self.open = [finding for finding in self.findings if not finding.excused_by]
        self.excused = [finding for finding in self.findings if finding.excused_by]

    def text(self) -> list[str]:
        """Returns the lines for a terminal: open and excused findings, general copies, warnings and a summary."""
        lines = []
        for finding in self.open:
            lines += [
                f"{self.place_of(finding)}: [{finding.rule.id}] {finding.scope}: {finding.message}",
                f"  why: {finding.rule.reason}",
                f"  fix: {finding.rule.fix}",
            ]
        for finding in self.findings:
            if exception := finding.excused_by:
                subject = f"[{finding.rule.id}] {finding.scope}"
                lines.append(f"excused until {exception.expires}: {subject}: {exception.reason}")
        lines += judgement_lines(self.copies)
        lines += [f"warning: {warning}" for warning in self.warnings]
        lines += [f"note: The rules can't see {phrase}." for phrase in self.unseen]
        if lines:
            lines.append("")
        summary = f"Stack {self.stack}: {len(self.rules)} rules, {count(len(self.open), 'finding')}"
        if self.excused:
            summary += f", {len(self.excused)} excused"
        return [*lines, summary]

    def json(self) -> dict[str, Any]:
        return {
            "stack": self.stack,
            "findings": [self._finding_json(finding) for finding in self.open],
            "excused": [self._finding_json(finding) for finding in self.excused],
            "copies": [judgement.to_json() for judgement in self.copies],
            "warnings": self.warnings,
            "unseen": self.unseen,
            "rules": [_rule_json(rule) for rule in self.rules],
        }

    def place_of(self, finding: Finding) -> Place:
        """Returns the file and line to show for a finding.

        That is the setting behind it, or else the user's own line of code, or else the config of its owner or zone.
        """
        document = self._planned.document
        if finding.setting:
            return document.nearest(finding.setting).place
        if place := self._planned.plan.sources.get(finding.urn):
            return place
        resource = self.graph.by_urn[finding.urn]
        if resource.kind == OwnerFacts.KIND:
            return document.nearest(self.graph.facts(resource, OwnerFacts).config_path).place
        if owner := self.graph.owner_of(resource):
            return document.nearest(owner.config_path).place
        zone = self.graph.zone_of(resource)
        return document.nearest(("zones", zone) if zone else ()).place

    def _finding_json(self, finding: Finding) -> dict[str, Any]:
        place = self.place_of(finding)
        entry: dict[str, Any] = {
            "rule": finding.rule.id,
            "scope": finding.scope,
            "urn": finding.urn,
            "message": finding.message,
            "fix": finding.rule.fix,
            "file": place.file,
            "line": place.line,
        }
        if finding.excused_by:
            entry["exception"] = finding.excused_by.model_dump()
        return entry


def _rule_json(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "checks": rule.checks,
        "reason": rule.reason,
        "fix": rule.fix,
        "controls": controls_by_framework(rule),
    }
