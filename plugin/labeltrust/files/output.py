"""Writing files: all or nothing, and with users' text kept as text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from labeltrust.errors import LabeltrustError
from labeltrust.files.table import as_text

FORMULA_START = r"\s*[=+\-@]|[\t\r]"
_RISKY = f"^({FORMULA_START})"
# A spreadsheet runs nothing in a signed number or a row of signs, and both are common labels.
_HARMLESS = r"^([+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?|[+\-/]+|[=@])$"


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write `frame`, with its index if that has names, as .csv or .jsonl in UTF-8.

    In CSV, a cell that a spreadsheet would run as a formula gets a leading apostrophe, and lists and dicts become JSON.
    """
    write = {".csv": _write_csv, ".jsonl": _write_jsonl}.get(Path(path).suffix.lower())
    if write is None:
        raise LabeltrustError(f"Cannot tell which format to write to {path}. End its name with .csv or .jsonl.")
    with _replacing(Path(path)) as file:
        write(frame.reset_index() if any(frame.index.names) else frame, file)


def write_text(text: str, path: str | Path) -> None:
    """Write `text` in UTF-8."""
    with _replacing(Path(path)) as file:
        file.write(text.encode(errors="replace"))


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` only once it is complete."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            if target.is_file():
                draft.chmod(target.stat().st_mode)
            yield file
        draft.replace(target)
    except OSError as error:
        raise LabeltrustError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error
    finally:
        if draft.exists():
            draft.unlink()


def _write_jsonl(frame: pd.DataFrame, file: BinaryIO) -> None:
    if len(frame):
        lines = frame.to_json(orient="records", lines=True, force_ascii=False, date_format="iso", double_precision=15)
        file.write(lines.encode())


def _write_csv(frame: pd.DataFrame, file: BinaryIO) -> None:
    _write_rows([_cells(pd.Series([str(name)])) for name in frame.columns], file)
    _write_rows([_cells(column) for _, column in frame.items()], file)


def _write_rows(columns: list[pa.Array], file: BinaryIO) -> None:
    """Write with Arrow, which is several times as fast as pandas, but quotes either all text or none."""
    texts = [column for column in columns if pa.types.is_large_string(column.type)]
    quote = any(_any_matches(column, r'[",;\t\r\n]') for column in texts)
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if quote else "none")
    pyarrow.csv.write_csv(pa.table(columns, names=[""] * len(columns)), file, options)


def _cells(column: pd.Series) -> pa.Array:
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        return pa.array(column)
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(as_text, na_action="ignore").astype("string")
    text = pa.array(column).cast(pa.large_string())
    if not _any_matches(text, _RISKY):
        return text
    formula = pc.and_not(pc.match_substring_regex(text, _RISKY), pc.match_substring_regex(text, _HARMLESS))
    return pc.if_else(formula, pc.utf8_replace_slice(text, 0, 0, "'"), text)


def _any_matches(text: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(pc.unique(text), pattern)).as_py())
