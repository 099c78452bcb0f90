"""A name with the words around it."""

from onomast.document import Entity
from onomast.linking.spelling import tidy


def context_of(text: str, entity: Entity, width: int) -> tuple[str, str, str]:
    """Up to `width` characters on each side, cut at spaces and put on one line."""
    start, end = max(entity.start - width, 0), entity.end + width
    before, after = text[start : entity.start], text[entity.end : end]
    lead = " " if before[-1:].isspace() else ""
    trail = " " if after[:1].isspace() else ""
    before, after = tidy(before), tidy(after)
    if start > 0:
        before = f"… {before.partition(' ')[2] or before}"
    if end < len(text):
        after = f"{after.rpartition(' ')[0] or after} …"
    return before and before + lead, tidy(entity.text), after and trail + after
