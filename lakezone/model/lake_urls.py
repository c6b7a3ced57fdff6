"""The URL by which a job reaches a folder of the lake."""

from lakezone.core.layers import LAYER_ACCOUNT, Layer
from lakezone.core.naming import Names


def folder_url(names: Names, layer: Layer, folder: str, container: str | None = None) -> str:
    """`names` are the zone's. `container` is for an owner that has its own in this layer."""
    account = names.storage_account(LAYER_ACCOUNT[layer])
    return f"abfss://{container or layer}@{account}.dfs.core.windows.net/{folder}"
