"""Spreadsheets: xlsx, and the xls and ods that the same library reads."""

import io
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from labeltrust.errors import LabeltrustError
from labeltrust.files.containers.header import header_row, under_header
from labeltrust.files.table import Table, as_text


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(content: bytes, path: Path) -> list[Table]:
    """Return a table for each visible sheet."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=path.suffix.lower() != ".ods")
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
    except CalamineError as error:
        raise LabeltrustError(
            f"{path} cannot be opened as a workbook ({error}). Unpack it if it is an archive, "
            "or save it again as xlsx with no password."
        ) from error
    if len(sheets) == 1:
        return [Table(str(path), path.stem, _cells(sheets[0]))]
    return [Table(f"{path} [{sheet.name}]", sheet.name, _cells(sheet)) for sheet in sheets]


def _cells(sheet: CalamineSheet) -> pd.DataFrame:
    rows = [[as_text(value).strip() for value in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:  # a task's id, merged down over the rows of its votes
            row[left : left + 1] = rows[top][left : left + 1]
    grid = pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1), dtype=str)
    return under_header(grid, header_row(grid)) if rows else grid
