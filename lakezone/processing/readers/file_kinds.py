"""Tells a binary file's format from its content."""

import mmap
import re
from dataclasses import dataclass
from pathlib import Path

from .zip_directory import zip_entry_names

PARQUET_MAGIC = b"PAR1"


@dataclass(frozen=True)
class FileKind:
    """A format, in the words that a message uses for a file of it."""

    name: str
    advice: str = "send its rows as CSV or Parquet"  # if it is not read


PARQUET = FileKind("Parquet")
AVRO = FileKind("Avro")
ORC = FileKind("ORC")
XLSX, XLSB, XLS = FileKind("xlsx"), FileKind("xlsb"), FileKind("xls")
ENCRYPTED_OFFICE = FileKind("an Office file that is encrypted", "save it with no password or sensitivity label")

_SAVE_AS_XLSX = "save it as xlsx or CSV"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # the container of Office 97, and of any encrypted Office file
_BY_FIRST_BYTES = {
    PARQUET_MAGIC: PARQUET,
    rb"Obj\x01": AVRO,
    rb"PARE.*\0": FileKind("encrypted Parquet", "send it unencrypted"),
    rb"%PDF": FileKind("a PDF document"),
    rb"\{\\rtf1": FileKind("an RTF document"),
    rb"SQLite format 3\0": FileKind("an SQLite database"),
    rb".{8}DUCK.\0\0\0": FileKind("a DuckDB database"),
    rb"\0\x01\0\0Standard (Jet|ACE) DB": FileKind("an Access database"),
    rb"ARROW1\0\0|FEA1\0|\xff\xff\xff\xff..\0\0\x10\0\0\0": FileKind("an Arrow or Feather file"),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB": FileKind("a SAS file"),
    rb"\$FL[23]@\(#\)": FileKind("an SPSS file"),
    rb"<stata_dta>": FileKind("a Stata file"),
    rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]": FileKind("an R data file"),
    rb"\x89HDF\r\n|CDF[\x01\x02\x05]": FileKind("an HDF5 or NetCDF file"),
    rb"\x93NUMPY|\x80[\x04\x05]\x95": FileKind("a NumPy or pickle file"),
    rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": FileKind("an image"),
    rb"\x09[\0\x02\x04][\x04\x06]\0..\x10\0": FileKind("a worksheet of Excel 4 or older", _SAVE_AS_XLSX),
    rb"-----BEGIN PGP MESSAGE": FileKind("encrypted with PGP", "send it unencrypted"),
    rb"\x04\x22\x4d\x18": FileKind("packed with LZ4", "use gzip or Zstandard"),
    rb"\xff\x06\0\0sNaPpY": FileKind("packed with Snappy", "use gzip or Zstandard"),
    rb"\x1f\x9d": FileKind("packed with Unix compress", "use gzip or Zstandard"),
    rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)[\s>]": FileKind("an HTML page", _SAVE_AS_XLSX),
    rb"(?i)(\xef\xbb\xbf)?MIME-Version: 1": FileKind("a web archive or an email", _SAVE_AS_XLSX),
    rb"(\xef\xbb\xbf)?\s*<.*urn:schemas-microsoft-com:office:spreadsheet": FileKind(
        "an XML spreadsheet of Excel 2003", _SAVE_AS_XLSX
    ),
}
_BY_ZIP_ENTRY = {
    "xl/workbook.xml": XLSX,
    "xl/workbook.bin": XLSB,
    "word/document.xml": FileKind("a Word document"),
    "ppt/presentation.xml": FileKind("a PowerPoint presentation"),
    "[content_types].xml": FileKind("an Office document"),
    "meta-inf/manifest.xml": FileKind("an OpenDocument file", _SAVE_AS_XLSX),
    "index/document.iwa": FileKind("a Numbers or Pages document", _SAVE_AS_XLSX),
}
_BY_COMPOUND_STREAM = {
    "EncryptedPackage": ENCRYPTED_OFFICE,
    "WordDocument": FileKind("a Word document"),
    "Workbook": XLS,
    "WORKBOOK": XLS,
    "Book": XLS,
}


def binary_kind(file: Path) -> FileKind | None:
    """Returns the file's format, or None for a file that may be CSV, JSON, XML or an archive."""
    with file.open("rb") as stream:
        head = stream.read(1024)
    if head.startswith(b"PK\3\4"):
        names = {name.lower().replace("\\", "/") for name in zip_entry_names(file) or ()}
        return next((kind for name, kind in _BY_ZIP_ENTRY.items() if name in names), None)
    if head.startswith(_COMPOUND_FILE):
        return _compound_file_kind(file)
    if head.startswith(b"ORC") and re.search(rb"[\0-\x08]", head):  # since a CSV file may start with ORCID
        return ORC
    return next((kind for magic, kind in _BY_FIRST_BYTES.items() if re.match(magic, head, re.DOTALL)), None)


def _compound_file_kind(file: Path) -> FileKind:
    """Looks for the entry of a known stream, which starts at a multiple of 128 bytes with its name in UTF-16."""
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for name, kind in _BY_COMPOUND_STREAM.items():
            position = 0
            while (position := content.find(f"{name}\0".encode("utf-16-le"), position + 1)) > 0:
                if position % 128 == 0:
                    return kind
    return FileKind("an Office 97 file with no workbook in it, or one that is cut short")
