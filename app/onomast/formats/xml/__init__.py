"""What the XML formats share: safe parsing that keeps positions, and writing by insertion alone."""
