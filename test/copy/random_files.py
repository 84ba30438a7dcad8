"""The random files of test/differential, into a table and out of it again."""

from copy_cases import delimited_case
from harness import literal
from twins import Mismatch, rows_of
from wire import COPY_DONE, copy_data

DEFAULTS = {"text": "'none'", "int": "7"}


def table_of(case):
    columns = (
        f"{c.name} {c.type}" + (f" DEFAULT {DEFAULTS[c.type]}" if c.has_default else "")
        for c in case.columns
    )
    return f"CREATE TABLE t ({', '.join(columns)})"


def options_of(case, encoding, left_out=()):
    options = {"encoding": encoding} | case.options
    words = [
        f'"{name}" {literal(value)}' for name, value in options.items() if name not in left_out
    ]
    for name in ("force_null", "force_not_null"):
        if name not in left_out and (named := [c.name for c in case.columns if name in c.options]):
            words.append(f"{name} ({', '.join(named)})")
    return ", ".join(words)


def cut(rng, data):
    """Messages of one line each, or of random lengths that cut through anything."""
    if rng.random() < 0.3:
        return data.splitlines(keepends=True)
    most = max(rng.choice((3, 50, 8192, 200000)), len(data) // 500)
    pieces, at = [], 0
    while at < len(data):
        pieces.append(data[at : at + rng.randint(0, most)])
        at += len(pieces[-1])
    return pieces


def run_round(rng, twins, major, kernels, folder, seen):
    case = delimited_case(rng, modern=True)
    while case.encoding.is_utf16:
        case = delimited_case(rng, modern=True)
    too_new = ["default"] * (major < 16) + ["on_error"] * (major < 17)
    data = case.encoding.encode(case.text)
    path = folder / "input"
    path.write_bytes(data)

    setup = f"SET LOCAL simd_fdw.kernel = {rng.choice(kernels)}; {table_of(case)}"
    options = options_of(case, case.encoding.name, too_new)
    stream = copy_data(*cut(rng, data)) + COPY_DONE
    for source in ("STDIN", literal(path)):
        sql = f"COPY t FROM {source} ({options})"
        try:
            messages = twins.run(setup, sql, stream, rows_of("t"))
        except Mismatch as mismatch:
            raise Mismatch(f"{setup}; {sql}\n{data!r:.1000}\n{mismatch}") from None
        seen.update(twins.seen)
    if any(kind == "E" for kind, _ in messages):
        seen["errors"] += 1
        return

    if case.options.get("header") == "match":
        case.options["header"] = "true"
    reading = ("default", "on_error", "force_null", "force_not_null")
    options = options_of(case, rng.choice((case.encoding.name, "UTF8", "LATIN1")), reading)
    options += rng.choice(("", "", ", force_quote *")) * case.csv
    output = folder / "output"
    source = rng.choice(("t", "(TABLE t)"))
    target = rng.choice(("STDOUT", literal(output)))
    twins.run(f"{setup}; {sql}", f"COPY {source} TO {target} ({options})", output=output)
    seen["written"] += twins.seen["runs"]
