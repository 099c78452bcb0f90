from onomast_eval.inference.table import Column, Table


def table_of(columns):
    """From a dict of lists or arrays, or a data frame."""
    cells = {key: Column(["" if value is None else str(value) for value in values]) for key, values in columns.items()}
    return Table("the table", cells, lambda row: f"row {row + 1}")
