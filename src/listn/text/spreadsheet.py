"""Text in a CSV, which a spreadsheet must never take for a formula."""

import re

FORMULA = r"^([=+\-@\t\r])"


def as_text(cell: str) -> str:
    return re.sub(FORMULA, r"'\1", cell)


def as_typed(cell: str) -> str:
    """The reverse."""
    return cell[1:] if cell.startswith("'") and re.match(FORMULA, cell[1:]) else cell
