"""Checks that the changelog's query finds just the tables that each new default concerns."""

from harness import Server, options_clause
from pages import TOP, Page

DATABASE = "docs_changelog"

# No new default concerns a table with these options. A case adds others, or drops one with None.
SETTLED = {"filename": "/in/a.csv", "format": "csv", "stray_quotes": "copy", "encoding": "UTF8"}
NAMES = {
    "header": "names",
    "skip_empty_rows": "false",
    "trim": "false",
    "footer_labels": "{}",
}
TEXT = {"format": None, "stray_quotes": None}
PLAIN = "id int, item text"
OPTIONAL = "id int OPTIONS (optional 'true')"

# The columns, the options, and the changes that concern such a table.
CASES = [
    (PLAIN, {}, ""),
    ("", {}, ""),
    (PLAIN, {"stray_quotes": None}, "quotes"),
    (PLAIN, {"stray_quotes": None, "quote": ""}, ""),
    (PLAIN, {"encoding": None}, "encoding"),
    (PLAIN, {**TEXT, "format": "json", "encoding": None}, ""),
    (PLAIN, {"header": "ON"}, "header order, repeated header"),
    (PLAIN, {"header": "match"}, "repeated header"),
    (PLAIN, {"header": "1"}, ""),
    (PLAIN, {"header": "false"}, ""),
    (PLAIN, {"header": "names"}, "empty rows, repeated header, spaces, totals"),
    (PLAIN, NAMES, "repeated header"),
    (PLAIN, {**NAMES, "repeated_header": "keep"}, ""),
    (PLAIN, {"footer_labels": "Room *"}, "labels"),
    (f"{OPTIONAL}, item text", NAMES, "repeated header"),
    (f"{OPTIONAL}, f text OPTIONS (metadata 'filename')", NAMES, "all optional, repeated header"),
    (f"{OPTIONAL} NOT NULL, item text", NAMES, "not null, repeated header"),
    ("id int OPTIONS (optional 'false') NOT NULL", NAMES, "repeated header"),
    ("price money", {}, ""),
    ("price money", {"decimal_separator": ","}, "money"),
    ("price amount OPTIONS (currency 'EUR')", {}, "money"),
    ("price money, rate numeric OPTIONS (percent 'number')", {}, ""),
    ("price money", {**TEXT, "format": "json"}, "money"),
    (PLAIN, TEXT, "end marker"),
    (PLAIN, {**TEXT, "comment": "\\."}, ""),
    (PLAIN, {**TEXT, "filename": None, "program": "cat /in/*.gz"}, ""),
    (PLAIN, {"filename": "/in/*.csv"}, "double links, outward links"),
    (PLAIN, {"filename": "/in/*.csv", "follow_links": "true"}, "double links"),
    (PLAIN, {"filename": None, "path": "*.csv"}, "double links"),
    (PLAIN, {"filename": None, "path": "*.csv", "write_to": "*.csv", **NAMES}, "double links"),
    (PLAIN, {"filename": "/in/a.csv.gz"}, "empty archive"),
    (PLAIN, {"filename": "/in/a.log*"}, "double links, empty archive, outward links"),
    (PLAIN, {**TEXT, "format": "log", "log_format": "$id $item"}, "log time"),
    (PLAIN, {**TEXT, "format": "log", "log_format": "common"}, ""),
]

SETUP = """
DROP EXTENSION simd_fdw;
CREATE EXTENSION simd_fdw VERSION '1.1';
CREATE SERVER folder FOREIGN DATA WRAPPER simd_fdw OPTIONS (directory '/in');
CREATE DOMAIN amount AS money;
CREATE EXTENSION file_fdw;
CREATE SERVER others FOREIGN DATA WRAPPER file_fdw;
CREATE FOREIGN TABLE not_ours (id int) SERVER others OPTIONS (filename '/in/a.csv', format 'csv')"""


def declare_cases(server):
    """Returns what the query must say of the tables."""
    expected = {}
    for number, (columns, given, changes) in enumerate(CASES):
        options = {name: value for name, value in (SETTLED | given).items() if value is not None}
        home = "folder" if "path" in options else "simd_files"
        clause = options_clause(options)
        server.run(f"CREATE FOREIGN TABLE case_{number} ({columns}) SERVER {home} {clause}")
        if changes:
            expected[f"case_{number}"] = changes
    return expected


def check_changelog(server, tap):
    """The query runs under the catalog of 1.1, and again after the update."""
    page = Page(TOP / "CHANGELOG.md")
    (query,) = (block.text for block in page.blocks())
    server.run(f"CREATE DATABASE {DATABASE}")
    old = Server(dbname=DATABASE)
    old.run(SETUP)
    expected = declare_cases(old)
    for moment in ("before", "after"):
        differences = sorted(set(old.run(query)) ^ set(expected.items()))
        tap.check(not differences, f"the changelog's query {moment} the update", str(differences))
        old.run("ALTER EXTENSION simd_fdw UPDATE")
    old.connection.close()
    server.run(f"DROP DATABASE {DATABASE} WITH (FORCE)")

    listed = {row.cells[0] for row in page.rows() if row.table == "Change"}
    found = {change for changes in expected.values() for change in changes.split(", ")}
    tap.check(listed == found, "it finds every change to tables", str(listed ^ found))
