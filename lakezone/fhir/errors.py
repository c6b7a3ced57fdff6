"""What can be wrong with a view, and with a resource."""

from lakezone.core.problems import KeyPath


class ViewError(Exception):
    """A view is wrong, or uses something that lakezone doesn't support. `path` leads to the key in its JSON."""

    def __init__(self, message: str, fix: str, path: KeyPath = ()) -> None:
        super().__init__(message)
        self.fix = fix
        self.path = path


class UnknownElementError(ViewError):
    """A path names an element that its type does not have."""


class ResourceError(Exception):
    """A view can't be evaluated on one resource. The message holds none of the resource's values."""
