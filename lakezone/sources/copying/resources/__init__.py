"""The Pulumi code of copied sources."""

from .connector import Connector
from .copies import build_copies
from .listings import children_of, list_if_exists

__all__ = ["Connector", "build_copies", "children_of", "list_if_exists"]
