"""Pieces of SQL that many topics write."""

from harness.datasets import Dataset

LOAD_CHECK = "SELECT count(*), sum(hashtext(target::text)) FROM target"


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def column_list(data: Dataset) -> str:
    return ", ".join(f"{name} {type_name}" for name, type_name in data.columns)


def option_list(*options: tuple[str, str]) -> str:
    return ", ".join(f"{name} {literal(value)}" for name, value in options)
