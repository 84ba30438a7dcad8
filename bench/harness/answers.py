"""Tells whether two answers agree, although each engine prints and rounds in its own way."""

import math
import re

from harness.sessions import Answer

BOOLEANS = {"true": "t", "false": "f"}
MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(?:\.0+)?(?:\+00(?::?00)?)?")
NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?")


def canonical(value: str) -> str:
    """Some engines truncate a timestamp to a date, so midnight is written as one."""
    if moment := MOMENT.fullmatch(value):
        return f"{moment[1]} {moment[2]}".removesuffix(" 00:00:00")
    return BOOLEANS.get(value, value)


def same_value(one: str, other: str, same_engine: bool) -> bool:
    """Floats may be added in any order, and peers use floats for numerics. Integers are exact."""
    if not (NUMBER.fullmatch(one) and NUMBER.fullmatch(other) and "." in one + other):
        return one == other
    if math.isclose(float(one), float(other), rel_tol=1e-11 if same_engine else 1e-9):
        return True
    # ClickHouse cuts a quotient of decimals off at the dividend's scale.
    short, long = sorted((one, other), key=len)
    return not same_engine and len(short.partition(".")[2]) >= 3 and long.startswith(short)


def in_order(answer: Answer) -> Answer:
    def key(row: list[str]) -> list[str]:
        return [f"{float(value):.15g}" if NUMBER.fullmatch(value) else value for value in row]

    # A row of one NULL is an empty line, which has no field.
    return sorted(([canonical(value) for value in row or [""]] for row in answer), key=key)


def first_difference(answer: Answer, expected: Answer, same_engine: bool) -> str | None:
    if len(answer) != len(expected):
        return f"{len(answer)} rows instead of {len(expected)}"
    for row, other in zip(in_order(answer), in_order(expected), strict=True):
        values = zip(row, other, strict=False)
        if len(row) != len(other) or not all(same_value(a, b, same_engine) for a, b in values):
            return f"{row} instead of {other}"
    return None
