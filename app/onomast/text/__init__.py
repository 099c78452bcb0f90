"""Offset maps, preparation and chunking."""
