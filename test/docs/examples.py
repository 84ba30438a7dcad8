"""Runs the examples of a page, in one psql session and in a database of their own.

/data stands for a fresh copy of data/, and setup/PAGE.sql, if there is one, runs first. A sql block
must succeed without a warning. A text block right after an example is what it prints, where "..."
stands for any text. Every other block needs a mark, an HTML comment on the line above it:

    <!-- error -->              The sql block must fail.
    <!-- run -->                The sh or crontab block is run. Others may install software.
    <!-- file /data/NAME -->    The block is what that file holds at this point of the page.
    <!-- tested by PATH -->     That program of the project runs the example.
    <!-- not run: REASON -->    Nothing can run the example.
"""

import gzip
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass

from pages import TOP

HERE = TOP / "test" / "docs"
DATABASE = "docs_page"
END = "-- end of example"

# These pages create the extension themselves, or need none.
WITHOUT_EXTENSION = ("README", "installing", "laptop", "restore")

# The sh blocks of these pages install software or take minutes, and are left out with no mark.
WITHOUT_SHELL = ("installing", "performance")

# The language and the mark of each kind of block that is run.
RUNNABLE = (("sql", ""), ("sql", "error"), ("sh", "run"), ("crontab", "run"))

# An absolute path that is not in /data, or a step to the folder above.
OUTSIDE = re.compile(r"""(?:^|[\s'"=<>])/(?!data\b|dev/null\b)\w|\.\./""")

# A URL that is not on loopback, or a bucket whose endpoint is not.
REMOTE = re.compile(r"https?://(?!127\.0\.0\.1:)|s3://(?![^;]*endpoint 'http://127\.0\.0\.1:)")


@dataclass
class Example:
    """Something to run, and what the page says of its outcome."""

    place: str
    language: str
    code: str
    fails: bool = False
    output: str | None = None


def lay_out_data(folder):
    """Copies the sample files. Those named *.pack become *.gz, so that git holds only text."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(HERE / "data", folder)
    for plain in folder.rglob("*.pack"):
        plain.with_suffix(".gz").write_bytes(gzip.compress(plain.read_bytes()))
        plain.unlink()

    # Examples write here, as the server's user.
    (folder / "out").mkdir()
    (folder / "out").chmod(0o777)


def may_be_left_out(page, block):
    """Is there a known reason not to run a block?"""
    if block.language == "sh" and page.path.stem in WITHOUT_SHELL:
        return True
    return block.mark.startswith("not run: ")


def find_examples(page):
    """A page's examples, and a complaint for each block that nothing would check."""
    examples, problems = [], []
    awaits_output = False
    for block in page.blocks():
        place = f"line {block.line}"
        runs = (block.language, block.mark) in RUNNABLE
        if runs and (OUTSIDE.search(block.text) or REMOTE.search(block.text)):
            problems.append(f"{place}: the example is not run, as it names a place outside /data")
            runs = False
        elif runs:
            examples.append(Example(place, block.language, block.text, block.mark == "error"))
        elif block.mark.startswith("file "):
            show = f"cat {block.mark.removeprefix('file ')}\n"
            examples.append(Example(place, "sh", show, output=block.text))
        elif block.mark.startswith("tested by "):
            if not (TOP / block.mark.removeprefix("tested by ")).is_file():
                problems.append(f"{place}: no such file: {block.mark}")
        elif awaits_output and block.follows_block and (block.language, block.mark) == ("text", ""):
            examples[-1].output = block.text
        elif not may_be_left_out(page, block):
            problems.append(f"{place}: the block is neither run nor marked")
        awaits_output = runs
    return examples, problems


def setup_of(page):
    """What must be there before a page's first example."""
    path = HERE / "setup" / f"{page.path.stem}.sql"
    sql = "" if page.path.stem in WITHOUT_EXTENSION else "CREATE EXTENSION simd_fdw;\n"
    return Example("the setup", "sql", sql + (path.read_text() if path.exists() else ""))


def psql_input(example, data):
    """An example as psql takes it, with the real folder for /data."""
    code = re.sub(r"(?<![\w/])/data\b", str(data), example.code)
    if example.language == "sql":
        return code
    if example.language == "crontab":
        code = code.split(maxsplit=5)[5]
    script = data.parent / f"{example.place}.sh"
    script.write_text(re.sub(r"(?<=-d )shop|(?<=db )shop", DATABASE, code))
    home = shlex.quote(str(data.parent))
    return f"\\! HOME={home} bash -e {shlex.quote(str(script))} </dev/null || echo ERROR: status $?"


def run_examples(examples, data):
    """What each example prints, with /data for the real folder."""
    printed = subprocess.run(
        ["psql", "-Xq"],
        input="".join(f"{psql_input(example, data)}\n\\echo '{END}'\n" for example in examples),
        env={**os.environ, "PGDATABASE": DATABASE, "PGCLIENTENCODING": "UTF8"},
        cwd=data.parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    ).stdout
    return printed.replace(str(data), "/data").split(END + "\n")[:-1]


def words(text):
    """Output without what a page may leave out, and without the widths of its columns."""
    text = re.sub(r"^\ufeff|^ *QUERY PLAN *\n-+$|^\(\d+ rows?\)$", "", text, flags=re.MULTILINE)
    return " ".join(re.sub(r"[-+]{3,}", "-", text).split())


def is_as_shown(example, printed):
    """Did an example do what the page says?"""
    if bool(re.search(r"ERROR:|psql: error|invalid command", printed)) != example.fails:
        return False
    if example.output is None:
        return "WARNING:" not in printed
    pattern = ".*".join(re.escape(part.strip()) for part in words(example.output).split("..."))
    return re.fullmatch(pattern, words(printed)) is not None


def roles(server):
    """The names of the cluster's roles, which outlive a page's database."""
    return {name for (name,) in server.run("SELECT rolname FROM pg_roles")}


def check_examples(page, server, data, tap):
    """One result for a page that has any blocks."""
    examples, problems = find_examples(page)
    name = f"{len(examples)} examples of {page.name}"
    if examples:
        examples.insert(0, setup_of(page))
        server.run(f"CREATE DATABASE {DATABASE}")
        old_roles = roles(server)
        outputs = run_examples(examples, data)
        for database in (DATABASE, f"{DATABASE}_copy"):
            server.run(f"DROP DATABASE IF EXISTS {database} WITH (FORCE)")
        for role in roles(server) & set(re.findall(r"CREATE ROLE (\w+)", page.text)) - old_roles:
            server.run(f"DROP ROLE {role}")

        if len(outputs) != len(examples):
            problems.append("psql ended early")
        for example, printed in zip(examples, outputs, strict=False):
            if not is_as_shown(example, printed):
                problems.append(f"{example.place}:\n{example.code}gives\n{printed}")
    if examples or problems:
        tap.check(not problems, name, "\n".join(problems))
