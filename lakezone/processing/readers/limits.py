"""The size limits that more than one reader applies."""

MIB = 1024 * 1024
MAX_UNPACKED_BYTES = 2048 * MIB
MAX_ROW_BYTES = 2 * MIB
ROW_TOO_LONG = f"the row is longer than the limit of {MAX_ROW_BYTES // MIB} MiB"
