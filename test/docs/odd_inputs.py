"""Tries each row of the tables in odd-inputs.md on a small file, with the option that it names."""

import gzip
import re

from pages import code_spans, reference_page

PARTS = "id int, item text"
NUT = "(1,nut)"

# By the start of a row's first cell: the columns, the file, and its rows under the row's option,
# or None if no option helps.
CASES = {
    "LF and CRLF": (PARTS, "1,nut\r\n1,nut\n", NUT * 2),
    "Blank lines": (PARTS, "\n1,nut\n\n1,nut", NUT * 2),
    "A header:": (PARTS, "id,item\n1,nut\n", NUT),
    "A title or": (PARTS, "Parts\nsep=;\nid;item\n1;nut\n", NUT),
    "A title and": (PARTS, "Parts\nof today\n1,nut\n", NUT),
    "A row of units": (PARTS, "id,item\n--,----\n1,nut\n", NUT),
    "The header again": (PARTS, "id,item\n1,nut\nid,item\n1,nut\n", NUT * 2),
    "`# note`": (PARTS, "# note\n1,nut\n", NUT),
    "`,,,`": (PARTS, "1,nut\n,\n", NUT),
    "`End of report`": (PARTS, "1,nut\n\n(3 rows affected)\nEnd of report\n", NUT),
    "`Total,1250`": (PARTS, "1,nut\nTotal,1250\n", NUT),
    "A last line": (PARTS, "1,nut\n2", NUT),
    "`Item;ID`": (PARTS, "Item;ID\nnut;1\n", NUT),
    "`Unit Price`": ("unit_price int", "Unit Price\n1\n", "(1)"),
    "`Price (EUR)`": ("price int", "Price (EUR)\n1\n", "(1)"),
    "`qty` in old": ("qty int", "Quantity\n1\n", "(1)"),
    "One name too few": (PARTS, "id,item\nfirst,1,nut\n", NUT),
    "A field that": (PARTS, "id,metal,item\n1,zinc,nut\n", NUT),
    "A column that": (PARTS, "id\n1\n", "(1,)"),
    "None of the names": ("id int OPTIONS (optional 'true')", "Number\n1\n", "(1)"),
    "An empty file": (PARTS, "", ""),
    "`1;nut`": (PARTS, "1;nut\n", NUT),
    "`1||nut`": (PARTS, "1||nut\n", NUT),
    "`1,nut,`": (PARTS, "1,nut,\n", NUT),
    "`1`,": (PARTS, "1\n", "(1,)"),
    "`1,nut,zinc`": (PARTS, "1,nut,zinc\n", NUT),
    "`1, nut`": (PARTS, "1, nut\n", NUT),
    '`1,3" nail`': (PARTS, '1,3" nail\n2,4" nail\n', '(1,3" nail)(2,4" nail)'),
    '`1,"a 3" nail"`': (PARTS, '1,"a 3" nail"\n', '(1,a 3" nail)'),
    '`1, "nut, zinc"`': (PARTS, '1, "nut, zinc"\n', "(1,nut, zinc)"),
    '`1,"3\\" nail"`': (PARTS, '1,"3\\" nail"\n', '(1,3" nail)'),
    "`1,nut\\, zinc": (f"{PARTS}, qty int", "1,nut\\, zinc,\\N\n", "(1,nut, zinc,)"),
    '`1,="000123"`': (PARTS, '1,="000123"\n', "(1,000123)"),
    "`1,'nut, zinc'`": (PARTS, "1,'nut, zinc'\n", "(1,nut, zinc)"),
    '`1,"nut`': (PARTS, '1,"nut\n', '(1,"nut)'),
    "`NA`": ("n int", "NA\nn/a\n-\n", "()()()"),
    "`NULL`": (PARTS, "NULL,NULL\n", "(,)"),
    '`""`': ("n int", '""\n', "()"),
    "`2,50`": ("n numeric", '"2,50"\n', "(2.50)"),
    "`1.234,50`": ("n numeric", '"1.234,50"\n', "(1234.50)"),
    "`1,234.50`": ("n numeric", '"1,234.50"\n', "(1234.50)"),
    "`$2.50`": ("n numeric", "$2.50\n-$1.80\n7 EUR\n", "(2.50)(-1.80)(7)"),
    "`12.5%`": ("n numeric", "12.5%\n", "(12.5)"),
    "`(7.25)`": ("n numeric", "(7.25)\n", "(-7.25)"),
    "`7.25-`": ("n numeric", "7.25-\n", "(-7.25)"),
    "`ja`": ("b bool", "ja\nnein\n", "(True)(False)"),
    "`25/04/2021`": ("d date", "25/04/2021\n", "(2021-04-25)"),
    "`25.04.2021 17:30`": ("t timestamp", "25.04.2021 17:30\n", "(2021-04-25 17:30:00)"),
    "A `timestamptz`": ("t timestamptz", "2024-03-05 11:15\n", "(2024-03-05 10:15:00+00:00)"),
    "`2024-03-05 21:34": ("t timestamptz", "2024-03-05 21:34 CET\n", "(2024-03-05 20:34:00+00:00)"),
    "`05/Mar": ("t timestamptz", "05/Mar/2024:10:15:02 +0100\n", "(2024-03-05 09:15:02+00:00)"),
    "`Tue,": ("t timestamptz", '"Tue, 05 Mar 2024 10:15:02 GMT"\n', "(2024-03-05 10:15:02+00:00)"),
    "`JAN-2001`": ("d date", "JAN-2001\n", "(2001-01-01)"),
    "`1709633702`": ("t timestamptz", "1709633702\n", "(2024-03-05 10:15:02+00:00)"),
    "`12.0`": ("n int", "12.0\n", None),
    "A date as": ("d date", "44289\n", None),
    "A few bad values": (PARTS, "one,nut\n", "(,nut)"),
    "UTF-8 or UTF-16": (PARTS, "1,nut\n".encode("utf-16"), NUT),
    "UTF-16 with no": (PARTS, "1,nut\n".encode("utf-16-le"), NUT),
    "UTF-32": (PARTS, "1,nut\n".encode("utf-32"), None),
    "Windows-1252": (PARTS, "1,café\n".encode("cp1252"), "(1,café)"),
    "A few invalid": (PARTS, b"1,n\0u\xff\n", "(1,nu\ufffd)"),
    "gzip": (PARTS, gzip.compress(b"1,nut\n"), NUT),
    "A `.gz`": (PARTS, "", None),
    ".xlsx": (PARTS, b"PAR1\x15\0\x15\x10PAR1", None),
}

# What this row says depends on the locales that are installed.
NOT_TRIED = "In a `money` column"


def read(server, path, columns, options):
    """The rows of a file, spelled as in CASES, or "error"."""
    server.run(f"""
        DROP FOREIGN TABLE IF EXISTS odd;
        CREATE FOREIGN TABLE odd ({columns}) SERVER simd_files
          OPTIONS ({", ".join([f"filename '{path}'", "format 'csv'", *options])})""")
    rows = server.attempt("SELECT * FROM odd").rows
    if rows is None:
        return "error"
    return "".join(f"({','.join('' if v is None else str(v) for v in row)})" for row in rows)


def with_option(columns, option):
    """A list of columns, with one more option on the last."""
    if columns.endswith("')"):
        return f"{columns[:-1]}, {option})"
    return f"{columns} OPTIONS ({option})"


def try_row(server, path, row):
    """What is untrue in a row, or None."""
    description, without, option = row.cells
    if description.startswith(NOT_TRIED):
        return None
    cases = [case for start, case in CASES.items() if description.startswith(start)]
    if len(cases) != 1:
        return f"has {len(cases)} cases"
    columns, content, expected = cases[0]
    if description.startswith("A `.gz`"):
        path = path.with_suffix(".gz")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())

    base = ["header 'names'"] if row.section == "Headers" else []
    plain = read(server, path, columns, base)
    if without.startswith("error") and plain != "error":
        return f"gives {plain} with no option"
    if without.startswith(("read", "no rows")) != (plain == expected):
        return f"gives {plain} with no option"

    if expected is None:
        return None

    # Where a cell offers several options, the first is tried.
    named = [span for span in code_spans(option) if re.match(r"\w+ '", span)][:1]
    if "on the column" in option:
        found = read(server, path, with_option(columns, named[0]), base)
    else:
        found = read(server, path, columns, base + named)
    return None if found == expected else f"gives {found} with {named}"


def check_odd_inputs(server, data, tap):
    """One result for all rows."""
    server.run("SET DateStyle = 'ISO, MDY'; SET TimeZone = 'UTC'")
    rows = [row for row in reference_page("odd-inputs").rows() if row.table == "Input"]
    verdicts = [(row.cells[0], try_row(server, data / "odd.csv", row)) for row in rows]
    problems = [f"{description} {verdict}" for description, verdict in verdicts if verdict]
    tap.check(rows and not problems, f"{len(rows)} odd inputs", "\n".join(problems))
