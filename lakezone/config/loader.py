"""Reads a config folder for one stack, and gathers every problem in it."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lakezone import registry
from lakezone.core.layers import OWNER_SECTIONS
from lakezone.core.problems import ConfigError, Fault, KeyPath, Problem, quoted
from lakezone.core.yaml_file import read_yaml
from lakezone.core.yaml_tree import Node

from .conflict_checks import combination_faults
from .consumer_checks import consumer_faults
from .ending_grants import grant_faults
from .environments import stray_file_problems, without_unknown_names
from .existing_checks import existing_faults
from .folder import read_folder
from .overlay import for_environment
from .placeholders import Placeholder, find_placeholders
from .platform import PlatformConfig
from .principal_checks import reference_faults
from .product_checks import product_faults
from .pseudonym_key_checks import pseudonym_key_faults
from .shared_sources import shared_source_warnings
from .sibling_checks import sibling_faults
from .source_checks import source_faults
from .validation import validate


@dataclass
class ConfigReading:
    """A config and its problems so far. Trust `platform` only after `raise_problems` has passed."""

    platform: PlatformConfig
    document: Node  # with the defaults and the environment applied
    problems: list[Problem]
    base: Node  # as the files have it, before either is applied
    environment_file: str | None
    environment: Node | None = None  # as that file has it
    invalid_paths: list[KeyPath] = field(default_factory=list)  # keys that are missing, invalid or unreadable
    skipped_owners: set[str] = field(default_factory=set)  # owners whose files are misplaced or badly named
    sibling_warnings: Callable[[], Iterable[str]] = tuple  # reads the other stacks' sources, so it is left until needed

    def add(self, faults: Iterable[Fault]) -> None:
        """Adds each fault as a problem with a file and a line, unless it only follows from one already reported."""
        for fault in faults:
            if not self._names_skipped_owner(fault) and not self._involves_invalid_path(fault):
                self.problems.append(self._locate(fault))

    def raise_problems(self) -> None:
        if self.problems:
            raise ConfigError(*self.problems)

    def placeholders(self) -> list[Placeholder]:
        """Returns the example values that are still in the config, apart from those in keys that a service ignores."""
        document = self.document
        for service in registry.shared_services():
            if config := service.config_in(self.platform):
                in_use = document.section(service.key).without(*service.unused_keys(config))
                document = document.replacing(service.key, in_use)
        return sorted(set(find_placeholders(document)))

    def _names_skipped_owner(self, fault: Fault) -> bool:
        if not fault.item or ":" not in fault.item:
            return False
        owner = re.split("[:/]", fault.item)[-1]
        return owner.lower() in self.skipped_owners

    def _involves_invalid_path(self, fault: Fault) -> bool:
        paths = (fault.path, *fault.related)
        return any(path[: len(invalid)] == invalid for path in paths for invalid in self.invalid_paths)

    def _locate(self, fault: Fault) -> Problem:
        """Turns a fault into a problem, by finding where its key and the related keys are written."""
        node = self.document.nearest(fault.path)
        if isinstance(node.value, list):
            node = next((item for item in node.value if item.value == fault.item), node)
        related_nodes = (self.document.find(*path) for path in fault.related)
        places = (related.place for related in related_nodes if related and isinstance(related.value, str))
        other_lines = dict.fromkeys(str(place) for place in places if place != node.place)
        see_also = f" (see {', '.join(other_lines)})" if other_lines else ""
        return Problem(node.place, f"{self._label_of(fault.path, node)}: {fault.message}{see_also}", fault.fix)

    def _label_of(self, path: KeyPath, node: Node) -> str:
        """Names a key that datasets get from their integration's `defaults` as that, so it is reported once."""
        if len(path) > 6 and path[4] == "datasets":
            defaults = (root.find(*path[:4], "defaults") for root in (self.base, self.environment) if root)
            keys = path[6:]
            for written in filter(None, defaults):
                if written.child(keys[0]) and written.nearest(keys) is node:
                    return _label((*path[:4], "defaults", *keys))
        return _label(path)


def read_config(root: Path, stack: str, stacks: Collection[str] = ()) -> ConfigReading:
    """Reads the config of one stack, and runs every check on it. `stacks` names all of the project's stacks.

    The problems are returned in the reading. They are raised here only if the folder, platform.yaml or the
    environment's file can't be read.
    """
    folder = read_folder(root)
    problems = [*folder.problems, *stray_file_problems(folder, stack, stacks)]
    is_readable = () not in folder.unreadable  # platform.yaml is mounted at the empty path
    environment = Node({}, folder.base.place)
    if file := folder.environments.get(stack):
        try:
            environment = without_unknown_names(folder.base, read_yaml(file, problems), problems)
        except ConfigError as error:
            problems += error.problems
            is_readable = False

    document = for_environment(folder.base, environment, problems)
    validated = validate(document)
    reading = ConfigReading(
        validated.platform, document, problems, folder.base, str(file) if file else None, environment
    )
    reading.add(validated.wrong)
    if not is_readable:  # any other problem might be solved by the file that couldn't be read
        reading.raise_problems()
    reading.invalid_paths += folder.unreadable
    reading.add(validated.missing)
    reading.invalid_paths += validated.invalid_paths
    # An owner's path has four keys: zones, the zone, the section and the owner.
    invalid_owners = {str(fault.path[-1]).lower() for fault in validated.wrong if len(fault.path) == 4}
    reading.skipped_owners = folder.misplaced | invalid_owners

    if not document.section("zones").entries:
        reading.add([Fault(("zones",), "there is no landing zone", "add zones/<name>/zone.yaml")])
    reading.add(reference_faults(reading.platform))
    reading.add(grant_faults(reading.platform, document))
    reading.add(consumer_faults(reading.platform))
    reading.add(combination_faults(reading.platform))
    reading.add(existing_faults(reading.platform))
    reading.add(source_faults(reading.platform))
    reading.add(product_faults(reading.platform))
    reading.add(pseudonym_key_faults(reading.platform))
    for service in registry.services():
        reading.add(service.check(reading.platform))
    reading.add(sibling_faults(reading.platform, folder, stack, stacks))
    reading.sibling_warnings = partial(shared_source_warnings, reading.platform, folder, stack, stacks)
    return reading


def _label(path: KeyPath) -> str:
    """Returns a key's dotted name as its own file writes it, without the zone or the owner.

    That way a bad default is reported once, and not once for each zone.
    """
    keys = [key if key.isprintable() else quoted(key) for key in path if isinstance(key, str)]
    if keys[0] == "zones" and len(keys) > 2:
        in_owner_file = keys[2] in OWNER_SECTIONS.values() and len(keys) > 4
        keys = keys[4:] if in_owner_file else keys[2:]
    return ".".join(keys)
