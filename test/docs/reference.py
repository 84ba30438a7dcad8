"""Checks that the manual's tables list what the product has, no more and no less.

The server is asked where it can tell. Table options and EXPLAIN's lines are read from the source.
"""

import re

import psycopg2
from pages import TOP, code_spans, reference_page

# The sections of options.md whose options are not the table's alone, by the macros of the table.
SCOPES = {"Values": "BOTH", "Columns": "COLUMN"}


def source(pattern):
    """The text of all files in src/ that match."""
    return "\n".join(path.read_text(encoding="utf-8") for path in (TOP / "src").glob(pattern))


def rows_of(page, table):
    """The rows of a page's tables that have this first heading."""
    return [row for row in reference_page(page).rows() if row.table == table]


def names_in(page, table):
    """The names in the first column of those tables."""
    return [name for row in rows_of(page, table) for name in code_spans(row.cells[0])]


def compare(tap, what, listed, real):
    """One result: the manual lists each real item once, and nothing else."""
    problems = [f"not in the manual: {item}" for item in real if item not in listed]
    problems += [f"not in the product: {item}" for item in listed if item not in real]
    problems += [f"listed twice: {item}" for item in listed if listed.count(item) > 1]
    tap.check(real and not problems, f"the manual lists the {what}", "\n".join(problems))


def check_table_options(tap):
    """Each option is in the section of its scope, and each word that it takes is named."""
    entries = re.findall(r'\{"(\w+)", (TABLE|COLUMN|BOTH)\(([^}]*)\}', source("common/*.c"))
    listed = [
        (name, SCOPES.get(row.section, "TABLE"))
        for row in rows_of("options", "Option")
        for name in code_spans(row.cells[0])
    ]
    compare(tap, "options of tables and columns", listed, [entry[:2] for entry in entries])

    words = {name: re.findall(r'"(\w+)"', rest.partition("WORDS")[2]) for name, _, rest in entries}
    words["format"] = re.findall(r'SF_FORMAT\(\w+, "(\w+)"', source("common/format_list.h"))
    named = {
        name: code_spans(" ".join(row.cells)) + names_in("options", f"`{name}`")
        for row in rows_of("options", "Option")
        for name in code_spans(row.cells[0])
    }
    missing = [f"{n} '{w}'" for n in words for w in words[n] if w not in named.get(n, ())]
    tap.check(not missing, "the manual names the values of options", "\n".join(missing))


def options_in_hint(server, call):
    """The options that a function names when it is given an unknown one."""
    try:
        server.run(call)
    except psycopg2.Error as error:
        return re.split(", | and ", error.diag.message_hint.partition(" takes ")[2].rstrip("."))
    return []


def check_function_options(server, tap):
    """The options of a function are on the page of its topic."""
    unknown = """'{"unknown": 1}'"""
    load = options_in_hint(server, f"SELECT simd_fdw_load('pg_am', 'pg_am', {unknown})")
    compare(tap, "options of a load", names_in("loading", "Option"), load)
    export = options_in_hint(server, f"SELECT simd_fdw_export('SELECT', '/', {unknown})")
    compare(tap, "options of an export", names_in("writing", "Option"), export)

    # Inference also looks at some of the table's options.
    read = re.findall(r'(?:strcmp\(name|sf_option_in\([^,()]+), "(\w+)"\)', source("infer/*.c"))
    read += re.findall(r'\{"(\w+)", (?:UNREAD\()?INFERENCE', source("common/option_table.c"))
    own = set(read) - set(names_in("options", "Option"))
    compare(tap, "options of inference", names_in("inference", "Option"), own)


def check_functions(server, tap):
    """Functions that only the server calls are left out."""
    real = server.run(r"""
        SELECT format('%s(%s)', proname, regexp_replace(
                 pg_get_function_arguments(oid), ', OUT .*|::[\w\[\]]+', '', 'g'))
        FROM pg_proc WHERE proname LIKE 'simd\_fdw\_%' AND proname <> 'simd_fdw_validator'
          AND prorettype NOT IN ('fdw_handler'::regtype, 'event_trigger'::regtype)""")
    compare(tap, "functions", names_in("functions", "Function"), [row[0] for row in real])


def check_settings(server, tap):
    """A setting's default is compared too."""
    server.run("LOAD 'simd_fdw'")
    real = server.run(
        "SELECT name, current_setting(name) FROM pg_settings WHERE name LIKE 'simd_fdw.%'"
    )
    listed = [tuple(code_spans(" ".join(row.cells[:2]))) for row in rows_of("settings", "Setting")]
    compare(tap, "settings", listed, real)


def check_explain(tap):
    """A label is a string in the first argument of a function with "explain" in its name."""
    text = source("*/*.[ch]")
    arguments = re.findall(r"\b\w*[Ee]xplain\w*\(([^,;()]*),", text)
    labels = {label for first in arguments for label in re.findall(r'"([A-Z][^"]*)"', first)}
    compare(tap, "lines of EXPLAIN", names_in("explain", "Line"), labels)
    nodes = set(re.findall(r'(?:CustomName =|NODE_NAME|\.name =) "(simd_fdw [^"]+)"', text))
    compare(tap, "plan nodes", names_in("explain", "Node"), nodes)


def check_reference(server, tap):
    """All of the above."""
    check_table_options(tap)
    check_function_options(server, tap)
    check_functions(server, tap)
    check_settings(server, tap)
    check_explain(tap)
