"""Registers, the linking of names to them, and the index of names."""

from onomast.linking.index import Index, IndexEntry, Occurrence, build_index
from onomast.linking.index_writing import write_index
from onomast.linking.linker import Linker
from onomast.linking.reading import read_register
from onomast.linking.register import Entry, Register

__all__ = [
    "Entry",
    "Index",
    "IndexEntry",
    "Linker",
    "Occurrence",
    "Register",
    "build_index",
    "read_register",
    "write_index",
]
