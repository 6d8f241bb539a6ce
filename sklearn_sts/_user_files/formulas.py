"""Which CSV cells a spreadsheet would run, as opposed to show."""

import re

# Spaces, line breaks and quotes in front do not stop every spreadsheet from seeing a formula.
_IGNORED_IN_FRONT = ' \t\r\n"'
SUSPECT_STARTS = frozenset("=+-@" + _IGNORED_IN_FRONT)
_CALCULATION = re.compile(
    r"""
      [^\W\d]\d{0,9}\(                      # A function call: @SUM(A1)
    | [-+@*/&^]\s{0,9}[^\W\d][\w.]*\s+\(    # The same, with a space: +SUM (A1)
    | ![\w$'] | '\#                         # Another sheet, file or program: +cmd|'/c calc'!A0
    | ^[-+@\s]+\$?[A-Z]{1,3}\$?\d+\b        # A cell's address: +A1
    | ^[-+][\d.]+\s*[+*^&]\s*\d             # Arithmetic, but not the dashes of a phone number
    """,
    re.VERBOSE,
)


def could_run(cell: str) -> bool:
    """Tell a formula from a phone number, "-5%", "@name" or a bullet point."""
    text = cell.lstrip(_IGNORED_IN_FRONT)
    if text.startswith("="):
        return len(text) > 1
    return text.startswith(("+", "-", "@")) and (
        bool(_CALCULATION.search(text)) or ("|" in text and "!" in text)
    )
