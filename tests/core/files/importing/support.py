from pathlib import Path

import numpy as np

from core.files.importing import ReadOptions, read_table

FIXTURES = Path(__file__).parent / "fixtures"


def read(text, **options):
    return read_table(text, ReadOptions(**options))


def values(column):
    """As a list, with None for NaN."""
    return [None if np.isnan(value) else value for value in column.values.array.tolist()]


def xy(table):
    return values(table.columns[table.x]), values(table.columns[table.y])


def titles(table):
    return [column.title for column in table.columns]


def excluded(table):
    """Each excluded row, from 0, with its reason."""
    return {row: reason for rows, reason in table.exclusions for row in rows.tolist()}


def said(table):
    return " ".join(note.text for note in table.notes)


def rows(header, row, count=24):
    return "\n".join([header, *(row(i) for i in range(count))])
