"""From a path or an open file to its content. Nothing here reaches a network."""

from __future__ import annotations

import bz2
import gzip
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeAlias

from ..formulae.errors import DataError, listing

FileSource: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]

_WORKBOOKS = (".xlsx", ".xls", ".xlsm", ".xlsb", ".ods")


def is_workbook(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in _WORKBOOKS


def name_of(source: FileSource) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the file"


def _open_zipped(path: Path, mode: str) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search("^__MACOSX|/$", name)]
        if len(names) != 1:
            raise DataError(
                f"{path} holds {listing(names) or 'nothing'}, and not one file.",
                "Unpack it, and read the file that you want.",
            )
        return archive.open(names[0])


_OPENERS: dict[str, Callable[[Path, str], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zipped,
}
_UNREADABLE = (OSError, EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def read_content(source: FileSource) -> bytes | str:
    if isinstance(source, str) and re.match(r"\w{2,}://", source):
        raise DataError(
            f"{source} is a web address, and rstyle downloads nothing.",
            "Save the file, and give its path.",
        )
    if isinstance(source, str) and ("\n" in source or "\0" in source):
        raise DataError(
            "That is text, and not the name of a file.", "To read it, wrap it in io.StringIO()."
        )
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        raise DataError(f"path must be a file's name or an open file: got {type(source).__name__}.")
    content: bytes | str
    try:
        if isinstance(source, str | os.PathLike):
            path = Path(source).expanduser()
            with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
                content = file.read()
        else:
            content = source.read()
    except UnicodeDecodeError:
        raise DataError(
            "The file was opened with the wrong encoding.", 'Give its path, or open it with "rb".'
        ) from None
    except _UNREADABLE as error:
        reason = getattr(error, "strerror", None)
        raise DataError(
            f"Cannot read {name_of(source)}: {reason or error}.",
            "Check the name and the folder." if reason else "Check that it opens elsewhere.",
        ) from error
    return content


def read_text(source: FileSource) -> str:
    """The text of a file, with its lines ended by line feeds."""
    from bs4 import UnicodeDammit

    if is_workbook(source):
        raise DataError(f"{name_of(source)} is a workbook, not a text file.", "Use read_excel().")
    content = read_content(source) or ""  # the decoder logs a false complaint about no bytes
    # Text that is decoded already passes through, though the annotation allows only bytes.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])  # type: ignore[arg-type]
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise DataError(
            f"What is in {name_of(source)} is not text.", 'Save the table as "CSV UTF-8".'
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
