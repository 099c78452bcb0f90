"""A person's corrections to the names in a document: the verdicts, where they are kept, and the file with them."""
