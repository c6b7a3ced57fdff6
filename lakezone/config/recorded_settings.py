"""Writes down every setting of a config, so that `diff` can compare two plans key by key."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from lakezone.contracts.contract import Contract
from lakezone.contracts.odcs.reader import read_contract
from lakezone.core.layers import OWNER_SECTIONS
from lakezone.core.problems import ConfigError, KeyPath
from lakezone.core.yaml_tree import Node

from .attachments import Attachments, read_attachments
from .loader import ConfigReading, read_config
from .overlay import for_environment
from .platform import PlatformConfig
from .principal_checks import member_lists, qualified
from .validation import validate


class RecordedSettings(BaseModel):
    """The `settings` of a plan's JSON. Each config has every key, with its default if no file sets it."""

    model_config = ConfigDict(defer_build=True)

    config: dict[str, Any]
    contracts: dict[str, dict[str, Any]] = {}  # by zone/owner/dataset
    # What the config would be without the environment's file, if it has one.
    without_environment: dict[str, Any] | None = None
    environment_file: str | None = None
    environment_lines: dict[str, int] = {}  # the line of each value in that file, by its dotted key

    def owners(self) -> Iterator[tuple[str, str, str, dict[str, Any]]]:
        """Yields the zone, the section, the name and the settings of each owner."""
        for zone_name, zone in self.config["zones"].items():
            for section in OWNER_SECTIONS.values():
                for name, owner in zone[section].items():
                    yield zone_name, section, name, owner

    def place_of_override(self, path: KeyPath) -> str:
        """Returns where the environment sets a key. A key that it removes has only the file."""
        line = self.environment_lines.get(".".join(map(str, path)))
        return f"{self.environment_file}:{line}" if line else str(self.environment_file)


def value_at(config: Any, path: KeyPath) -> Any:
    """Returns the value of a key in a recorded config. Raises KeyError if it, or a section above it, is not there."""
    for key in path:
        config = (config or {})[key]
    return config


def record_settings(root: Path, reading: ConfigReading, attachments: Attachments) -> dict[str, Any]:
    """Returns the settings of the config in the folder `root`, as JSON."""
    contracts = dict(_contracts_of_retired_owners(root, reading.platform)) | attachments.contracts
    settings = RecordedSettings(
        config=_as_json(reading.platform),
        contracts={"/".join(map(str, key)): contract.to_json() for key, contract in sorted(contracts.items())},
    )
    if file := reading.environment_file:
        without_environment = for_environment(reading.base, Node({}, reading.base.place), [])
        settings.without_environment = _as_json(validate(without_environment).platform)
        settings.environment_file = file
        settings.environment_lines = dict(_lines_in(file, reading.document, ()))
    return dict(settings)


def read_settings(root: Path, stack: str) -> dict[str, Any]:
    """Returns the settings of a config that an earlier lakezone has planned, even if this one would refuse it."""
    reading = read_config(root, stack)
    return record_settings(root, reading, read_attachments(root, reading))


def _as_json(platform: PlatformConfig) -> dict[str, Any]:
    """Returns a config as JSON, in which an owner's identity always has its zone, as in `product:sales/churn`."""
    config = platform.model_dump(mode="json", by_alias=True, serialize_as_any=True)
    for path, zone, names in member_lists(platform):
        value_at(config, path[:-1])[path[-1]] = sorted({qualified(name, zone) for name in names})
    return config


def _lines_in(file: str, node: Node, path: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    if node.place.file == file and path:
        yield ".".join(path), node.place.line
    for key, child in node.entries.items():
        yield from _lines_in(file, child, (*path, key))


def _contracts_of_retired_owners(root: Path, platform: PlatformConfig) -> Iterator[tuple[KeyPath, Contract]]:
    """Yields those that can still be read. Nothing deploys them, but they apply again if the owner comes back."""
    for zone_name, zone in platform.zones.items():
        for owner_name, owner in zone.integrations.items():
            for name, dataset in owner.datasets.items() if owner.retired else ():
                file = root / "zones" / zone_name / "contracts" / (dataset.contract or "")
                try:
                    if file.is_file():
                        contract = read_contract(
                            file, root, object_name=dataset.object, dataset=name, allow_unenforced=True
                        )
                        yield (zone_name, owner_name, name), contract
                except ConfigError:
                    continue
