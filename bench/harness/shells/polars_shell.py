"""A shell for Polars, as sessions.py expects one. It prints csv, and exits on an error.

It runs what stands before each ".print 'TEXT'" line. That is a query in SQL, or a Python
expression that gives a frame, or Python statements. Frames that the statements assign are the
tables of SQL, and the variable `engine` chooses the engine.
"""

import re
import sys
import warnings
from typing import Any

import polars as pl  # type: ignore[import-not-found]

names: dict[str, Any] = {"pl": pl, "engine": "auto"}


def evaluate(text: str) -> Any:
    if re.match(r"(SELECT|WITH)\b", text):
        tables = {name: frame for name, frame in names.items() if isinstance(frame, pl.LazyFrame)}
        return pl.SQLContext(tables).execute(text)
    try:
        expression = compile(f"({text})", "query", "eval")
    except SyntaxError:
        return exec(text, names)
    return eval(expression, names)


def answer(text: str) -> str:
    frame = evaluate(text.strip().removesuffix(";"))
    if frame is None:
        return ""
    return str(frame.lazy().collect(engine=names["engine"]).write_csv(include_header=False))


def main() -> None:
    warnings.simplefilter("ignore")  # They would be taken for rows.
    text = ""
    for line in sys.stdin:
        if end := re.fullmatch(r"\.print '(.*)'\n", line):
            print(answer(text) + end[1], flush=True)
            text = ""
        else:
            text += line


if __name__ == "__main__":
    try:
        main()
    except pl.exceptions.PolarsError as error:
        sys.exit(str(error))
