"""The access route of an inbox."""

from collections.abc import Iterator
from functools import cached_property

from lakezone.analysis.access.folders import ManagedFolder
from lakezone.analysis.access.roles import Operation
from lakezone.analysis.access.routes import AccessRoute, FolderLink
from lakezone.analysis.extension import Analysis
from lakezone.core.facts import IngestionFacts
from lakezone.core.problems import KeyPath

from .rules import RULES


class ThroughInbox(AccessRoute):
    """Whoever writes to an inbox has the files moved to the raw folder of the same class.

    A paused inbox counts too: its files are moved once it runs again.
    """

    id, title, phrase = "inbox", "Inbox", "through its inbox"

    def linked_folders(self, operation: Operation, folder: ManagedFolder) -> Iterator[FolderLink]:
        if operation == "write" and folder.layer == "raw" and (inbox := self._inboxes.get((folder.zone, folder.path))):
            yield FolderLink(inbox, f"a pipeline moves files here from {inbox.label}")

    def granting_key(self, operation: Operation, folder: ManagedFolder) -> KeyPath | None:
        if folder.owner and folder.data_class and any(self.linked_folders(operation, folder)):
            return (*folder.owner.config_path, "inbox", folder.data_class, "writers")
        return None

    @cached_property
    def _inboxes(self) -> dict[tuple[str, str], ManagedFolder]:
        """The inbox folders that a pipeline empties, by zone and path. A retired owner's has no pipeline."""
        graph = self.access.graph
        owners = (graph.owner_of(resource) for resource, facts in graph.all_facts(IngestionFacts) if facts.inbox)
        emptied = {(owner.zone, owner.owner) for owner in owners if owner}
        return {
            (folder.zone, folder.path): folder
            for folder in self.access.data_folders.values()
            if folder.layer == "inbox" and (folder.zone, folder.owner_name) in emptied
        }


ANALYSIS = Analysis(rules=RULES, access_routes=(ThroughInbox,))
