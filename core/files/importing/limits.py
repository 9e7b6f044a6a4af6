"""How much is read, at most."""

from core.errors import Refusal

MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_LINE = 1_000_000  # characters
MAX_BYTES = 4_000_000_000
# A sheet is held in memory whole, empty cells included.
MAX_SHEET_CELLS = 30_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_INFLATION = 200


def within(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise Refusal(f"The data are too large: the limit is {limit:,} {things}.")
