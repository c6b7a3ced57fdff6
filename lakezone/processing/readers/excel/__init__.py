"""Reads Excel workbooks with calamine.

Start at `workbook_rows`. It runs `export` in a separate process, which writes the sheet as CSV for DuckDB.
"""
