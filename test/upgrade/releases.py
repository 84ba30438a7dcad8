"""What a release made and answered, and the databases in which that is recorded and checked.

Each Recording has a folder here. The release was given tables.sql, and the rest is its work:

    dump.sql      what pg_dump wrote
    answers.json  what each statement gave: its sorted rows, or its SQLSTATE
    files.json    the files that tables.sql wrote, with a character for each byte
    index.json    the records of an index, for each major version of the server that made one

/data stands for the folder of the files.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import psycopg2
from harness import Server, scratch_folder
from inputs import FILES, LINKS

HERE = Path(__file__).resolve().parent
DATA = scratch_folder() / "data"
MODIFIED = 1_700_000_000

# Besides these, every table and view of the schema public is read.
STATEMENTS_OF_1_0 = (
    "DO $$ BEGIN EXECUTE (TABLE calls.infer); END $$; SELECT made::text FROM made",
    "TABLE calls.make; SELECT made::text FROM made",
    "CREATE TABLE t (LIKE plain); INSERT INTO t TABLE plain; SELECT t::text FROM t",
    "ANALYZE rides; SELECT reltuples::text FROM pg_class WHERE relname = 'rides'",
    "SET LOCAL parallel_setup_cost = 0; SET LOCAL min_parallel_table_scan_size = 0;"
    " SELECT sum(fare)::text FROM rides",
    'CREATE SCHEMA s; IMPORT FOREIGN SCHEMA "/data" LIMIT TO (parts) FROM SERVER simd_files INTO s;'
    " SELECT parts::text FROM s.parts",
    "SET LOCAL simd_fdw.kernel = generic; SET LOCAL simd_fdw.chunk_size = 64;"
    " SET LOCAL simd_fdw.enable_filter_pushdown = off;"
    " SET LOCAL simd_fdw.enable_batch_insert = off;"
    " SET LOCAL simd_fdw.enable_aggregate_pushdown = off; SELECT fares::text FROM fares",
)
EXPORT = (
    "SELECT simd_fdw_export($$SELECT 1 AS id, '=A1' AS item$$, '/data/export/a.csv', '{}');"
    " SELECT encode(pg_read_binary_file('/data/export/a.csv'), 'escape')"
)
MARKED_EXPORT = EXPORT.replace("{}", '{"format": "csv", "byte_order_mark": true}')
STATEMENTS_OF_1_1 = (
    *STATEMENTS_OF_1_0,
    EXPORT,
    MARKED_EXPORT,
    "SELECT (filename, size)::text FROM simd_fdw_files('renamed')",
    "SELECT record FROM simd_fdw_rejects('ignored', '/data/bad.csv')",
    "INSERT INTO written_names TABLE awkward;"
    " SELECT r::text FROM (TABLE written_names EXCEPT ALL TABLE awkward) r",
    "SELECT count(*)::text FROM written_header",
)


class Recording(NamedTuple):
    name: str
    version: str
    encoding: str  # of the database, and of the client that asked
    scripts: tuple[str, ...]  # the recordings whose tables.sql it ran
    statements: tuple[str, ...]

    def read(self, file: str) -> str:
        return (HERE / self.name / file).read_text()

    def load(self, file: str):
        return json.loads(self.read(file)) if (HERE / self.name / file).exists() else {}

    def save(self, file: str, value) -> None:
        (HERE / self.name / file).write_text(json.dumps(value, indent=1) + "\n")


RECORDINGS = [
    Recording("1.0", "1.0", "UTF8", ("1.0",), STATEMENTS_OF_1_0),
    Recording("1.1", "1.1", "UTF8", ("1.0", "1.1"), STATEMENTS_OF_1_1),
    Recording("1.1-latin1", "1.1", "LATIN1", ("1.1-latin1",), ()),
]


class Refusal(NamedTuple):
    sqlstate: str
    text: str  # the message, the detail and the hint


def lay_out(written: dict[str, str]) -> None:
    """Makes the folder anew, with the inputs and some written files. The server may add more."""
    shutil.rmtree(DATA, ignore_errors=True)
    for name, content in (FILES | {k: v.encode("latin1") for k, v in written.items()}).items():
        (DATA / name).parent.mkdir(parents=True, exist_ok=True)
        (DATA / name).write_bytes(content)
    for name in FILES:
        os.utime(DATA / name, (MODIFIED, MODIFIED))
    for name, target in LINKS.items():
        (DATA / name).symlink_to(target)
    for name in ("out", "export"):
        (DATA / name).mkdir(exist_ok=True)
    for folder, _, _ in os.walk(DATA):
        os.chmod(folder, 0o777)


def written_files() -> dict[str, str]:
    paths = {str(path.relative_to(DATA)): path for path in sorted(DATA.rglob("*"))}
    return {
        name: path.read_bytes().decode("latin1")
        for name, path in paths.items()
        if path.is_file() and name not in FILES and name not in LINKS
    }


def connect(name: str, client_encoding: str) -> Server:
    options = "-c TimeZone=UTC -c DateStyle=ISO,MDY -c lc_monetary=C"
    return Server(dbname=name, client_encoding=client_encoding, options=options)


def new_database(name: str, script: str, encoding: str = "UTF8") -> Server:
    """Makes a database, runs a psql script in it, and connects."""
    subprocess.run(["dropdb", "--if-exists", "--force", name], check=True, capture_output=True)
    subprocess.run(["createdb", "-T", "template0", "-E", encoding, "-l", "C", name], check=True)
    psql = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-d", f"dbname={name} client_encoding=UTF8"]
    content = script.replace("/data", str(DATA)).encode()
    subprocess.run(psql, input=content, check=True, stdout=subprocess.DEVNULL)
    return connect(name, encoding)


def dump_of(name: str) -> str:
    """The database's dump, without comments and without psql's random key."""
    dump = ["pg_dump", "--no-owner", "-E", "UTF8", "-d", name]
    text = subprocess.run(dump, check=True, capture_output=True).stdout.decode()
    text = re.sub(r"^(--.*|\\(un)?restrict .*|)\n", "", text, flags=re.MULTILINE)
    return text.replace(str(DATA), "/data")


def reading(relation: str) -> str:
    return f"SELECT r::text FROM {relation} r"


def answer(server: Server, statement: str) -> list[str] | Refusal:
    """What a statement gives. Whatever it changes is rolled back."""
    try:
        rows = server.run("BEGIN; " + statement.replace("/data", str(DATA)))
    except psycopg2.Error as error:
        if error.pgcode is None:
            raise
        parts = (error.diag.message_primary, error.diag.message_detail, error.diag.message_hint)
        return Refusal(error.pgcode, " ".join(filter(None, parts)))
    finally:
        server.run("ROLLBACK")
    # Whether a row's path is quoted must not depend on the folder's name.
    quoted = f'"{re.escape(str(DATA))}([^ "]*)"'
    return sorted(re.sub(quoted, r"/data\1", row).replace(str(DATA), "/data") for (row,) in rows)
