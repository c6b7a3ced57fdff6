"""What the readers of CSV and JSON share: opening a file in the contract's encoding."""

from pathlib import Path
from typing import TextIO

from lakezone.contracts.contract import Contract

USUAL_DELIMITERS = ",;\t|"
HOLDS_NUL_BYTES = "it holds NUL bytes, so it is not text, or is UTF-16: declare the encoding"


def codec_name(contract: Contract) -> str:
    """Returns the codec for the contract's encoding. For UTF-8, that is the one that skips a byte order mark."""
    encoding = contract.file_format.encoding
    return "utf-8-sig" if encoding == "utf-8" else encoding


def open_text(file: Path, contract: Contract) -> TextIO:
    """Opens a file in the contract's encoding, with its line endings left as they are."""
    return file.open(encoding=codec_name(contract), newline="")
