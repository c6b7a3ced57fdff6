"""What every source shares whose files Data Factory copies into raw: its keys, its checks and its pipelines.

A source of this kind subclasses `CopiedSource`, and supplies a connector.
"""

from .config import CopiedSourceConfig, host_url, minutes_or_never
from .model import row_look_back
from .source import CopiedSource

__all__ = ["CopiedSource", "CopiedSourceConfig", "host_url", "minutes_or_never", "row_look_back"]
