"""Find names in historical documents, and leave the source untouched."""
