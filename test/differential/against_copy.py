"""Compares us with file_fdw, which reads by COPY.

Where we promise to differ, the comparison is not given up: file_fdw gets the file without its
byte order mark or compression, and if it refuses that, with uniform line ends and no blank lines.
"""

import re
from dataclasses import replace

from copy_cases import binary_case, delimited_case
from files import UTF8, announce_encoding, maybe_compress
from harness import Outcome, options_clause
from plans import Mismatch, require_same

BAD_FORMAT = "22P04"


def declare(server, name, columns, options):
    """Makes the table t. Returns the statement and its Outcome."""
    definitions = ", ".join(
        f"{c.name} {c.type} {options_clause(c.options)}" + " DEFAULT '42'" * c.has_default
        for c in columns
    )
    statement = f"CREATE FOREIGN TABLE t ({definitions}) SERVER {name} {options_clause(options)}"
    return statement, server.attempt(f"DROP FOREIGN TABLE IF EXISTS t; {statement}")


def hidden_pattern(case):
    """Matches a stretch in which line breaks are data. An open quote runs to the end."""
    if not case.csv:
        return r"\\."
    quote, escape = re.escape(case.quote), re.escape(case.escape)
    pair = "" if quote == escape else f"{escape}[{quote}{escape}]|"
    return f"{quote}(?:{pair}[^{quote}])*+(?:{quote}|(?P<open>\\Z))"


def split_records(case):
    """The file's line end, its ended records, and what is left."""
    hidden = hidden_pattern(case)
    breaks = (m[0] for m in re.finditer(f"{hidden}|(?P<end>\r*\n|\r)", case.text, re.S) if m["end"])
    eol = "\r" if next(breaks, "\n") == "\r" else "\n"
    end = "\r" if eol == "\r" else "\r*\n"
    records, start = [], 0
    for match in re.finditer(f"{hidden}|(?P<end>{end})", case.text, re.S):
        if match["end"]:
            records.append(case.text[start : match.start()])
            start = match.end()
    return eol, records, case.text[start:]


def is_blank(case, record):
    """Is it one of the lines that we skip?"""
    count = len(case.columns)
    return count >= 2 and not record.strip(" ") and record.count(case.delimiter) + 1 != count


def evened_out(case):
    """The text with one kind of line end and no blank lines."""
    eol, records, rest = split_records(case)
    kept = "".join(record + eol for record in records if not is_blank(case, record))
    if not case.csv and re.fullmatch(r" *\\", rest) and is_blank(case, rest[:-1]):
        return eol, kept
    return eol, kept + ("" if is_blank(case, rest) else rest)


def header_is_open(case):
    """Does the file end within its header's quotes? COPY then says nothing, and has no rows."""
    _, records, rest = split_records(case)
    return (
        case.csv
        and "header" in case.options
        and all(is_blank(case, record) for record in records)
        and any(m["open"] is not None for m in re.finditer(hidden_pattern(case), rest, re.S))
    )


def header_is_blank(case):
    """Is the first line blank? We drop blank lines before we look for the header."""
    _, records, rest = split_records(case)
    return "header" in case.options and is_blank(case, [*records, rest][0])


def goes_on_after_marker(case):
    """Is there data after the end-of-copy marker? COPY says nothing of that."""
    _, records, rest = split_records(case)
    if case.csv or "\\." not in records:
        return False
    after = [*records[records.index("\\.") + 1 :], rest]
    return any(not re.fullmatch(" *[\r\n]*", record) for record in after)


def has_stray_quote(case):
    """Is any quote not at one of its field's ends, or left open?"""
    delimiter, quote, escape = map(re.escape, (case.delimiter, case.quote, case.escape))
    inner = f"{escape}[{quote}{escape}]|[^{quote}]"
    field = f"(?:{quote}(?:{inner})*+{quote}|[^{quote}{delimiter}\r\n]*+)"
    return not re.fullmatch(f"(?:{field}(?:[{delimiter}\n]|\r++\n))*+{field}", case.text, re.S)


def as_copy_reads(rng, case):
    """The options that doc/file_fdw.md gives for file_fdw's reading, where the file needs them."""
    options = dict(case.options)
    if case.csv and (case.quote == "\n" or has_stray_quote(case) or rng.random() < 0.2):
        options["stray_quotes"] = rng.choice(("copy", "warn"))
    if options.get("header") == "true" and case.damaged:
        options["header"] = "1"
    return options


class Oracle:
    """What file_fdw says of a case."""

    def __init__(self, server, folder):
        self.server = server
        self.path = folder / "oracle"
        self.modern = server.major >= 18
        server.run(
            "CREATE EXTENSION IF NOT EXISTS file_fdw; DROP SCHEMA IF EXISTS oracle CASCADE;"
            "CREATE SCHEMA oracle; SET search_path = oracle;"
            "CREATE SERVER IF NOT EXISTS oracle_files FOREIGN DATA WRAPPER file_fdw;"
            "SET max_parallel_workers_per_gather = 0"
        )

    def read(self, case, text, query, **more):
        """Runs a query on this text in place of the case's."""
        options = {**case.options, **more, "filename": self.path}
        if options["format"] == "binary":
            self.path.write_bytes(case.binary)
        else:
            encoding = UTF8 if case.encoding.is_utf16 else case.encoding
            self.path.write_bytes(encoding.encode(text))
            options["encoding"] = encoding.name

        # For count(*), and in binary, file_fdw converts what is not needed. That must not fail.
        lax = "bytea" if options["format"] == "binary" else "text"
        columns = [
            c if f"{c.name}::" in query or "on_error" in options else replace(c, type=lax)
            for c in case.columns
        ]
        _, declared = declare(self.server, "oracle_files", columns, options)
        return declared if declared.sqlstate else self.server.attempt(query)

    def sees_more_backslashes(self, case):
        """A database that converts nothing takes the second byte of some characters for one."""
        if self.server.connection.encoding == "UTF8":
            return False
        return case.encoding.encode(case.text).count(b"\\") != case.text.count("\\")

    def expect(self, case, query):
        """The Outcome that we promise; None in the few corners where file_fdw cannot tell."""
        outcome = self.read(case, case.text, query)
        if case.options["format"] == "binary":
            return outcome
        if case.quote == "\n":  # split_records cannot tell whether a listed difference applies
            return outcome if outcome.rows is not None else None
        if outcome.rows is None or header_is_blank(case):
            eol, text = evened_out(case)
            if text != case.text and self.sees_more_backslashes(case):
                return None
            if "header" in case.options and split_records(replace(case, text=text))[0] != eol:
                return None
            if text != case.text and "header" in case.options:
                outcome = self.read(case, text, query)
            elif text != case.text:
                outcome = self.read(case, f"h{eol}{text}", query, header="true")
        if outcome.rows is not None and goes_on_after_marker(case):
            return Outcome(None, BAD_FORMAT, "the file goes on after the marker")
        if outcome.rows is not None and header_is_open(case):
            return Outcome(None, BAD_FORMAT, "a quote in the header is never closed")
        return outcome


def errors_may_differ(case):
    """Of two faults, may COPY name the other? It looks one byte past some CRs."""
    return re.search("\r[\0\udc80-\udcff]", case.text) is not None


def is_comparable(case, oracle, wanted):
    """False if file_fdw cannot tell what we promise."""
    if wanted is None or (not oracle.modern and "\\." in case.text):
        return False

    # We also skip records of the wrong shape; known_rows.py covers that.
    return not ("on_error" in case.options and wanted.sqlstate in (BAD_FORMAT, "22021", "22P05"))


def queries_of(rng, case):
    """All columns, count(*), and some of the columns."""
    names = [f"{column.name}::text" for column in case.columns]
    queries = [f"SELECT {', '.join(names)} FROM t", "SELECT count(*) FROM t"]
    if len(names) > 1 and "on_error" not in case.options and rng.random() < 0.4:
        some = rng.sample(names, rng.randint(1, len(names) - 1))
        queries.append(f"SELECT {', '.join(some)} FROM t")
    return queries


def compare(rng, runner, case, size, query, wanted):
    """Runs one query under several plans."""
    for plan in runner.plans(rng, size):
        got = runner.attempt(plan, query)

        # A parallel plan may raise any of the file's errors.
        if got.sqlstate and wanted.sqlstate and (plan.workers or errors_may_differ(case)):
            if got.sqlstate[:2] == wanted.sqlstate[:2]:
                continue

        # COPY refuses a binary field of over 1 GB for its size; we find that the file lacks it.
        if case.binary and (got.sqlstate, wanted.sqlstate) == (BAD_FORMAT, "54000"):
            continue
        require_same(got, wanted, f"{plan}: {query:.200}", ordered=not plan.workers)
        if plan.workers and got.rows is not None and rng.random() < 0.6:
            runner.check_workers(plan)


def run_round(rng, runner, oracle, folder):
    """Makes one case, and raises Mismatch if we read it wrongly."""
    case = binary_case(rng) if rng.random() < 0.08 else delimited_case(rng, oracle.modern)
    options = {**as_copy_reads(rng, case), "filename": folder / "ours"}
    data = case.binary
    if options["format"] != "binary":
        bom = announce_encoding(rng, case.encoding, options)
        data = bom + case.encoding.encode(case.text)
        if not bom and runner.server.connection.encoding != "UTF8":
            options["encoding"] = case.encoding.name
    elif runner.server.connection.encoding != "UTF8":
        options["encoding"] = runner.server.connection.encoding  # in which file_fdw reads binary
    options["filename"].write_bytes(maybe_compress(rng, data))
    statement, declared = declare(runner.server, "simd_files", case.columns, options)
    runner.path = options["filename"]
    runner.seen["files larger than a window"] += len(data) > 65536

    for query in queries_of(rng, case):
        wanted = oracle.expect(case, query)
        try:
            if declared.sqlstate:
                require_same(declared, wanted, "the options")
            elif is_comparable(case, oracle, wanted):
                compare(rng, runner, case, len(data), query, wanted)
        except Mismatch as mismatch:
            shown = case.binary or case.text
            raise Mismatch(
                f"{statement:.600}\n{len(data)} bytes: {shown!r:.500}\n{mismatch}"
            ) from None
