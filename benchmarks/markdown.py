"""Tables that can go into the docs as they are."""

from collections.abc import Sequence


def header(words: Sequence[str], figures: Sequence[str]) -> str:
    """Columns of words come first, and columns of figures are aligned to the right."""
    return row([*words, *figures]) + "\n" + "|---" * len(words) + "|--:" * len(figures) + "|"


def row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
