"""Deletes a general copy that has left the config. It would follow no later opt-out or erasure."""

from collections.abc import Collection

from lakezone.processing.context import RunContext
from lakezone.processing.storage.folder import StorageFolder, delete_with_empty_folders, read_if_there

# It marks a folder as a general copy's. It is written before the table and deleted after it.
COPY_MARKER = "_lakezone/general-copy.json"


def delete_former_copies(general_url: str, copies: Collection[str], context: RunContext) -> None:
    """Deletes each general copy in an owner's general folder, except those at the URLs in `copies`."""
    general = context.storage.folder(general_url)
    for top in general.entries(recursive=False):
        url = f"{general_url}/{top.name}"
        if not top.is_folder or url in copies:
            continue
        folder = context.storage.folder(url)
        if read_if_there(folder, COPY_MARKER) is not None:
            _delete(folder)
            general.delete(top.name)
            context.log.event("copy_removed", to=folder.url())


def _delete(folder: StorageFolder) -> None:
    """The rows go first and the marker last, so the next run finishes for one that is killed."""
    names = [entry.name for entry in folder.entries() if entry.name != COPY_MARKER]
    delete_with_empty_folders(folder, [*sorted(names, key=lambda name: name.startswith("_")), COPY_MARKER])
