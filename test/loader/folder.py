"""A folder that is loaded into a table, and the check that each record arrives exactly once."""

import gzip
import json
import os
import shutil
import zipfile
import zlib
from collections import Counter

from harness import literal, options_clause


def content_of(path):
    """A file's bytes after decompression; none if that breaks off."""
    data = path.read_bytes()
    if data.startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            return b"".join(archive.read(name) for name in archive.namelist())
    try:
        return gzip.decompress(data) if data.startswith(b"\x1f") else data
    except (EOFError, OSError, zlib.error):
        return b""


def backdate(path):
    """Makes a file look as if its writer had paused for longer than settle_time."""
    status = path.stat()
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns - 600 * 10**9))


def restore(path):
    """Gives all files of a folder new inodes and times, as a restore from a backup does."""
    copy = path.with_name(path.name + ".restored")
    shutil.copytree(path, copy, copy_function=shutil.copy, symlinks=True)
    shutil.rmtree(path)
    copy.rename(path)


class Folder:
    """The files in path hold lines of an id and a note, and go from source to target."""

    def __init__(self, server, path, header):
        self.server, self.path = server, path
        self.header = b"id,note\n" if header else b""
        self.wanted = set()
        self.history = []
        self.problem = None
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir()
        options = {"filename": path / "**", "format": "csv"}
        options["header"] = "names" if header else "false"
        server.run(f"""DROP FOREIGN TABLE IF EXISTS source;
            DROP TABLE IF EXISTS target, target_loads;
            CREATE TABLE target (id int, note text);
            CREATE FOREIGN TABLE source (id int, note text)
                SERVER simd_files {options_clause(options)}""")

    def call(self, **options):
        """Calls the loader, and returns its rows. The first failure becomes the problem."""
        outcome = self.server.attempt(
            "SELECT regexp_replace(filename, '.*/', ''), status, rows_loaded"
            f" FROM simd_fdw_load('source', 'target', {literal(json.dumps(options))})"
        )
        self.history.append(f"load {options or ''}: {outcome.rows}")
        if outcome.sqlstate is not None:
            self.fail(outcome.message)
        return outcome.rows

    def load(self, **options):
        """After a call, the target must have each whole line that was there at any call, once."""
        self.call(**options)
        for path in self.path.rglob("*"):
            if path.is_file():
                lines = content_of(path).lstrip(b"\0").decode().split("\n")[:-1]
                self.wanted.update(line for line in lines if line != "id,note")
        self.compare()

    def loaded(self):
        rows = self.server.run("SELECT concat(id, ',', note) FROM target")
        return Counter(row for (row,) in rows)

    def compare(self):
        got, wanted = self.loaded(), Counter(self.wanted)
        if got != wanted:
            self.fail(f"lost {sorted(wanted - got)[:5]}, too many {sorted(got - wanted)[:5]}")

    def fail(self, what):
        if self.problem is None:
            names = sorted(str(path.relative_to(self.path)) for path in self.path.rglob("*"))
            self.problem = "\n".join([*self.history[-25:], f"files: {names}", what])
