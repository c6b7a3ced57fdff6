"""The secret keys of pseudonyms and erasures. In Azure they are in a vault, and a local lake makes its own."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from .errors import ProcessingError

KEY_BYTES = 32
# Takes the URL of a secret, https://<vault>.vault.azure.net/secrets/<name>, and gives the key that it holds.
ReadKey = Callable[[str], bytes]


def no_keys(url: str) -> bytes:
    raise ProcessingError("A secret key is needed, and this run has no way to read one.")


def parse_key(text: str, name: str) -> bytes:
    """Reads a key as it is stored: in hexadecimal."""
    try:
        key = bytes.fromhex(text)
    except ValueError:
        key = b""
    if len(key) != KEY_BYTES:
        raise ProcessingError(f"The key {name} is not {2 * KEY_BYTES} hexadecimal digits. Restore it.")
    return key


def read_local_key(folder: Path, url: str) -> bytes:
    """Returns the key that stands for a secret in a lake on this machine. It makes a random one the first time."""
    file = folder / url.rpartition("/")[2]
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
        with NamedTemporaryFile("w", dir=folder) as new:  # which only this user can read
            new.write(secrets.token_hex(KEY_BYTES))
            new.flush()
            with suppress(FileExistsError):  # another run was first
                file.hardlink_to(new.name)
    return parse_key(file.read_text(errors="replace"), str(file))
