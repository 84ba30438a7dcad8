"""What the test/*/run programs share: a connection, a folder for files, and TAP output."""

import os
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import psycopg2

KERNELS = ("generic", "avx2", "avx512", "neon")


class Outcome(NamedTuple):
    """A query's rows, or else its error."""

    rows: list | None
    sqlstate: str | None = None
    message: str = ""
    context: str = ""
    notices: tuple = ()


class Server:
    """A session in autocommit mode; by default on the server that PGHOST and its kin name."""

    def __init__(self, dsn="", extension="simd_fdw", **parameters):
        self.connection = psycopg2.connect(dsn, **{"client_encoding": "UTF8", **parameters})
        self.connection.autocommit = True
        self.cursor = self.connection.cursor()
        self.major = self.connection.server_version // 10000
        self.run(f"CREATE EXTENSION IF NOT EXISTS {extension}")

    def run(self, sql):
        """The rows of the last statement, if it has any."""
        self.cursor.execute(sql)
        return self.cursor.fetchall() if self.cursor.description is not None else None

    def attempt(self, sql):
        """An Outcome. Only a lost connection raises."""
        self.connection.notices.clear()
        try:
            return Outcome(self.run(sql), notices=tuple(self.connection.notices))
        except psycopg2.Error as error:
            if self.connection.closed or error.pgcode is None:
                raise
            return Outcome(None, error.pgcode, error.diag.message_primary, error.diag.context or "")

    def kernels(self):
        """The kernels that the server's CPU can run."""
        self.run("LOAD 'simd_fdw'")
        found = [k for k in KERNELS if not self.attempt(f"SET simd_fdw.kernel = {k}").sqlstate]
        self.run("RESET simd_fdw.kernel")
        return found


def literal(value):
    """An SQL string constant."""
    return "'" + str(value).replace("'", "''") + "'"


def identifier(name):
    """An SQL name."""
    return '"' + name.replace('"', '""') + '"'


def options_clause(options):
    """OPTIONS (...) for a dict, or nothing for an empty one."""
    pairs = ", ".join(f"{identifier(name)} {literal(value)}" for name, value in options.items())
    return f"OPTIONS ({pairs})" if pairs else ""


def scratch_folder():
    """SF_TEST_DIR, or else a new folder; the server can read what is written there."""
    os.umask(0o022)
    if "SF_TEST_DIR" in os.environ:
        return Path(os.environ["SF_TEST_DIR"])
    folder = Path(tempfile.mkdtemp(prefix="simd_fdw_"))
    folder.chmod(0o755)
    return folder


class Tap:
    """Prints test results."""

    def __init__(self):
        self.count = 0
        self.failed = 0

    def check(self, good, name, explanation=""):
        """One result; the explanation is printed if it is a failure."""
        self.count += 1
        self.failed += not good
        print(f"{'ok' if good else 'not ok'} {self.count} - {name}", flush=True)
        if not good:
            self.note(explanation)
        return good

    def note(self, text):
        """A comment."""
        for line in text.splitlines():
            print(f"# {line}", flush=True)

    def finish(self):
        """Prints the plan, and exits."""
        print(f"1..{self.count}")
        sys.exit(1 if self.failed else 0)
