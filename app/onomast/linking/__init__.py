"""Registers, the linking of names to them, and the index of names."""

from onomast.linking.linker import Linker
from onomast.linking.reading import read_register
from onomast.linking.register import Entry, Register

__all__ = ["Entry", "Linker", "Register", "read_register"]
