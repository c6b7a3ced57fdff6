"""Plans one stack of a project: loads its config, and then runs its program offline."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lakezone.analysis.rules.project_rules import POLICY_FOLDER
from lakezone.config.secrets import MissingSecret, parse_secrets
from lakezone.config.stack_file import SUBSCRIPTION_KEY, StackSettings, read_stack
from lakezone.core.yaml_tree import Node
from lakezone.loading import LoadedConfig, load
from lakezone.model.manual_steps import missing_secrets
from lakezone.plan.places import Places
from lakezone.plan.records import Plan, PlanProgress


@dataclass(frozen=True)
class PlannedStack:
    plan: Plan
    config: LoadedConfig  # only for pointing at lines. Answers come from the plan
    missing_secrets: list[MissingSecret]
    has_project_rules: bool = False

    @property
    def document(self) -> Node:
        return self.config.document

    def to_json(self) -> dict[str, Any]:
        overrides = [vars(override) for override in self.config.overrides]
        recorded = {"overrides": overrides, "in_force": self.config.in_force, "settings": self.config.settings()}
        places = Places(self.document, self.plan.sources).to_json()
        return self.plan.to_json() | recorded | {"places": places, "has_project_rules": self.has_project_rules}


def has_project_rules(project: Path) -> bool:
    """Whether the project has files with rules of its own. It does not load them."""
    folders = os.walk(project / POLICY_FOLDER / "rules", followlinks=True)
    return any(name.endswith(".py") for _, _, names in folders for name in names)


def load_project(project: Path, stack: str, config_dir: Path | None = None) -> LoadedConfig:
    """Loads a stack's config without running its program, or raises ConfigError."""
    settings = read_stack(project, stack)
    return _load(project, stack, settings, config_folder(settings, config_dir))


def _load(project: Path, stack: str, settings: StackSettings, config_dir: Path) -> LoadedConfig:
    return load(project / config_dir, stack, settings.plain(SUBSCRIPTION_KEY), project)


def config_folder(settings: StackSettings, given: Path | None) -> Path:
    return given or Path(settings.plain("lakezone:configDir") or "config")


def plan_project(
    project: Path, stack: str, config_dir: Path | None = None, progress: PlanProgress = lambda _: None
) -> PlannedStack:
    """Plans a stack, or raises ConfigError or ProgramError. A relative `config_dir` starts at the project."""
    settings = read_stack(project, stack)
    config_dir = config_folder(settings, config_dir)
    loaded = _load(project, stack, settings, config_dir)

    # Imported only now, so that a bad config is reported without waiting for Pulumi and the Azure SDKs to load.
    from lakezone.plan.run import run_program

    lake_accounts = {account.name for zone in loaded.estate.zones for account in zone.accounts}
    plan = run_program(project, settings, config_dir, lake_accounts, progress)
    secrets = parse_secrets(settings.values.get(f"{settings.project}:secrets"))
    return PlannedStack(plan, loaded, missing_secrets(loaded.estate, secrets), has_project_rules(project))
