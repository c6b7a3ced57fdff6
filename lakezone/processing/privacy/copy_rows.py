"""Writes a general copy's rows. Each file has those of one of the original's, and is made again when that is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from lakezone.processing.database import identifier, query_integer
from lakezone.processing.tables.columns import names_sql
from lakezone.processing.tables.data_files import add_file, replace_files
from lakezone.processing.tables.delta_log import DataFile
from lakezone.processing.tables.privacy_state import MaskedFile
from lakezone.processing.tables.rows import TableRows, write_parquet
from lakezone.processing.tables.table import LakeTable

from .masks import Mask

# Takes some of the original's rows, and gives them without the suppressed people, and whether an id is in doubt.
Suppress = Callable[[TableRows], tuple[TableRows, bool]]


@dataclass(frozen=True)
class CopyRows:
    copy: LakeTable
    original: LakeTable
    masks: Sequence[Mask]
    suppress: Suppress

    def bring_up_to_date(self, have_lists_changed: bool) -> None:
        """Masks each file of the original that is new, or in which other people are suppressed now."""
        copy, made_from = self.copy, self.copy.state.made_from
        masked = {name: file for name, file in made_from.files.items() if name in self.original.files}
        to_check = [file for file in self.original.files.values() if have_lists_changed or file.name not in masked]
        rows, has_doubts = self.suppress(self.original.rows(to_check))
        made_from.has_doubts = has_doubts or (made_from.has_doubts and len(to_check) < len(self.original.files))
        for file in to_check:
            in_file = replace(rows, files=(file,))
            suppressed = self._suppressed_in(in_file)
            if file.name not in masked or masked[file.name].suppressed != suppressed:
                written = self._write(in_file)
                masked[file.name] = MaskedFile(name=written and written.name, suppressed=suppressed)
        made_from.files = masked
        copy.files = {file.name: copy.files[file.name] for file in masked.values() if file.name}

    def _suppressed_in(self, rows: TableRows) -> str:
        files, sums = self.copy.sql, []
        for left_out in rows.left_out:
            values = replace(rows, left_out=()).stored_sql(files, [left_out.column])
            total = f"bit_xor(DISTINCT md5_number({identifier(left_out.column.name)}::VARCHAR))"
            query = f"SELECT {total} FROM ({values}) WHERE {left_out.condition_sql(files)}"
            sums += [(left_out.column.name, part) for (part,) in files.database.execute(query).fetchall() if part]
        return self.original.state.digest(sums)

    def _write(self, rows: TableRows) -> DataFile | None:
        out = self.copy.sql.new_file()
        count = write_parquet(self.copy.sql.database, self._in_own_order(self._masked_sql(rows, self.masks)), out)
        written = add_file(self.copy, out, count)
        out.unlink()
        return written

    def _masked_sql(self, rows: TableRows, masks: Sequence[Mask]) -> str:
        """The slow masks are worked out once for each value, unless no value repeats."""
        files, values, joins = self.copy.sql, [], []
        for number, mask in enumerate(masks):
            value, original = mask.sql, identifier(mask.original.name)
            if mask.treatment in ("pseudonym", "zip3") and (mask.original.name,) != self.original.state.rule.key:
                distinct = f"SELECT DISTINCT * FROM ({replace(rows, left_out=()).stored_sql(files, [mask.original])})"
                value, before = f"_lakezone_after_{number}", f"_lakezone_before_{number}"
                lookup = f"SELECT {original} AS {before}, {mask.sql} AS {value} FROM ({distinct})"
                files.database.execute(f"CREATE OR REPLACE TABLE lookup_{number} AS {lookup}")
                joins.append(f"LEFT JOIN lookup_{number} ON {original} = {before}")
            values.append(f"{value} AS {identifier(mask.column.name)}")
        originals = rows.stored_sql(files, [mask.original for mask in masks])
        return f"SELECT {', '.join(values)} FROM ({originals}) {' '.join(joins)}"

    def _in_own_order(self, rows: str) -> str:
        """The original's order is often that of its ids or its dates, and would give them away."""
        return f"FROM ({rows}) ORDER BY random()"

    def only_remove(self, identity: Sequence[Mask]) -> None:
        """Keeps each row that the copy would still have, going by the columns in `identity`. It changes none."""
        copy, database = self.copy, self.copy.sql.database
        old_files, columns = list(copy.files.values()), tuple(mask.column for mask in self.masks)
        rows, copy.state.made_from.has_doubts = self.suppress(self.original.rows())
        same = names_sql(mask.column for mask in identity)
        now = self._masked_sql(rows, identity)
        allowed = f"SELECT row({same}) AS _lakezone_id, count(*) AS _lakezone_count FROM ({now}) GROUP BY ALL"
        old = f"SELECT *, row({same}) AS _lakezone_id FROM ({copy.rows().stored_sql(copy.sql, columns)})"
        kept = (
            f"SELECT {names_sql(columns)} FROM ({old}) AS old JOIN ({allowed}) AS allowed "
            "ON old._lakezone_id IS NOT DISTINCT FROM allowed._lakezone_id "
            "QUALIFY row_number() OVER (PARTITION BY old._lakezone_id) <= _lakezone_count"
        )
        count = query_integer(database, f"CREATE OR REPLACE TABLE kept AS {kept}")
        if count < copy.row_count or columns != copy.state.columns:
            copy.state.columns = columns
            replace_files(copy, old_files, self._in_own_order("FROM kept"), sum(file.size for file in old_files))
