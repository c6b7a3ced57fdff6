"""Traces each column that a product's SQL gives to the columns of its inputs. Start at `trace.py`.

sqlglot is slow to load, and only `columns.py` can be imported without it.
"""
