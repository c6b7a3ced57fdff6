"""Drafts a contract from a sample file, for `lakezone contract`. Start at `draft.py`.

The job never imports this package, which needs the libraries that read YAML and JSON Schema.
"""
