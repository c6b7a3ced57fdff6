"""Reads CSV and TSV. Start at `reader.py`."""

from .reader import read_delimited

__all__ = ["read_delimited"]
