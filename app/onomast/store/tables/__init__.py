"""The tables as they are today: one module for each kind of content, and a revision for each change.

A table with `info={"kind": NAME}` and a column `created` (Unix time) is what `onomast store` shows and deletes under
that name. Its other tables follow it by `ON DELETE CASCADE`.
"""

import importlib
import pkgutil

from sqlalchemy import MetaData

metadata = MetaData()


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return metadata
