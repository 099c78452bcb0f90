"""One spelling for the labels that corpora and models write in many ways."""

_STANDARD = {
    "PER": ("per", "pers", "person", "persname", "personen"),
    "LOC": ("loc", "location", "place", "placename", "gpe", "ort"),
    "ORG": ("org", "organisation", "organization", "orgname"),
}
USUAL_LABELS = tuple(_STANDARD)
_BY_ALIAS = {alias: label for label, aliases in _STANDARD.items() for alias in aliases}


def standard_label(label: str) -> str:
    """`pers`, `pers.ind` and `Person` give PER, and likewise LOC and ORG; any other label is put in capitals."""
    return _BY_ALIAS.get(label.lower().partition(".")[0], label.upper())
