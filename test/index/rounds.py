"""A table on a few files that change, and random conditions on it."""

import csv
import datetime
import gzip
import io
import json
import os
import uuid

from harness import literal, options_clause

ROWS = 400
QUERIES = 14
ZONES = ("UTC", "Europe/Berlin", "America/St_Johns", "Pacific/Apia")
START = datetime.datetime(2024, 3, 24)


def moment(n):
    """The clocks change within these times, in two of the zones."""
    return START + datetime.timedelta(minutes=53 * n) - datetime.timedelta(days=15)


# A column's types, of which the first is the usual one; its value for a number; its rare values.
COLUMNS = {
    "id": (("int", "bigint", "numeric", "float8", "text"), str, ("-0", "+7", " 12 ", "2147483647")),
    "price": (("numeric", "numeric(12,1)", "float4"), lambda n: f"{n / 8:g}", ("NaN", "1e3", "-0")),
    "big": (
        ("numeric", "numeric(30,2)"),
        lambda n: f"{9007199254740900 + n}.{n % 2 * 5}",
        ("1" * 27,),
    ),
    "ratio": (("float8", "float4"), lambda n: repr((n - 300) / 7), ("NaN", "-Infinity", "-0")),
    "day": (
        ("date", "timestamp", "timestamptz"),
        lambda n: str(moment(n).date()),
        ("03/04/2024", "infinity", "0001-01-01"),
    ),
    "at": (
        ("timestamptz", "timestamp", "timestamptz(0)"),
        lambda n: str(moment(n)),
        ("2024-03-31 02:30", "2024-03-10 02:30:00.6+05", "04/03/2024 10:00", "-infinity"),
    ),
    "name": (
        ('text COLLATE "C"', "varchar(40)", "char(40)", "text"),
        lambda n: ("k" * 21 if n % 400 > 250 else "k") + f"{n:04}",
        ("", "k0100  ", "é", 'two\n"lines"', "k", "k" * 24, "k\t"),
    ),
    "tag": (("text", "char(5)"), lambda n: f"t{n * 7919 % 601}", ("t1 ", "T")),
    "key": (("uuid", "text"), lambda n: str(uuid.UUID(int=n << 118 & (1 << 128) - 1)), ("f" * 32,)),
    "flag": (("boolean",), lambda n: "tf"[n // 150 % 2], ("yes", "0")),
}
OTHER_TYPES = {"id": ("bigint", "numeric", "float8"), "price": ("numeric",), "ratio": ("float8",)}
OTHER_TYPES |= dict.fromkeys(("day", "at"), ("date", "timestamp", "timestamptz"))
OTHER_TYPES |= dict.fromkeys(("name", "tag"), ("text", "bpchar", "varchar"))


class Round:
    """One table, its files, and the queries on it."""

    def __init__(self, server, folder, rng, number):
        self.server, self.rng = server, rng
        self.folder = folder / f"round{number}"
        self.folder.mkdir()
        self.format = ("csv", "csv", "json", "text")[number % 4]
        self.on_error = ("stop", "ignore", "set_null")[number % 3]
        self.types = {name: types[0] for name, (types, _, _) in COLUMNS.items()}
        self.mismatches = []
        self.skipping = 0
        for part in range(3):
            self.write(part)
        self.create()

    def create(self):
        options = {"filename": self.folder / "*", "format": self.format, "on_error": self.on_error}
        options["log_verbosity"] = "silent"
        if self.format == "csv":
            options["header"] = "true"
        columns = ", ".join(f"{name} {type_name}" for name, type_name in self.types.items())
        self.server.run(f"""RESET ALL; DROP FOREIGN TABLE IF EXISTS t;
            SET timezone = '{self.rng.choice(ZONES)}';
            SET simd_fdw.chunk_size = {self.rng.choice((200, 1500, 6000))};
            SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET jit = off;
            SET min_parallel_table_scan_size = 0;
            CREATE FOREIGN TABLE t ({columns}, line int OPTIONS (metadata 'line_number'))
                SERVER simd_files {options_clause(options)}""")

    def field(self, name, n):
        _, usual, rare = COLUMNS[name]
        chance = self.rng.random()
        if chance < 0.01:
            return None
        if chance < 0.02:
            return self.rng.choice(rare)
        if chance < 0.022 and self.on_error != "stop":
            return "bad"
        if chance > 0.98:
            return usual(self.rng.randrange(3 * ROWS))
        return usual(n + self.rng.randrange(3))

    def records(self, first, count):
        """The text of some records, whose values rise with their numbers."""
        out = io.StringIO()
        for n in range(first, first + count):
            row = [self.field(name, n) for name in COLUMNS]
            if self.format == "json":
                out.write(json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n")
            elif self.format == "csv":
                csv.writer(out, lineterminator="\n").writerow(row)
            else:
                fields = (r"\N" if text is None else text.replace("\t", r"\t") for text in row)
                out.write("\t".join(fields).replace("\n", "\\\n") + "\n")
            if self.on_error == "ignore" and self.rng.random() < 0.003:
                out.write("short\n")
        return out.getvalue()

    def write(self, part, shift=0):
        """Replaces a file by another. The last of the three is compressed."""
        header = ",".join(COLUMNS) + "\n" if self.format == "csv" else ""
        data = (header + self.records(part * ROWS + shift, ROWS)).encode()
        (self.folder / ".new").write_bytes(gzip.compress(data, 1) if part == 2 else data)
        (self.folder / ".new").rename(self.folder / str(part))

    def append(self):
        with (self.folder / "0").open("a") as file:
            file.write(self.records(self.rng.randrange(3 * ROWS), 40))

    def replace(self):
        self.write(self.rng.randrange(3), shift=self.rng.randrange(ROWS))

    def rewrite(self):
        """Changes values in place, and leaves the size and the modification time as they were."""
        path = self.folder / "1"
        before = path.stat()
        with path.open("r+b") as file:
            data = file.read().replace(b"k05", b"k01").replace(b"2024-03-2", b"2024-03-1")
            file.seek(0)
            file.write(data)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def retype(self):
        for name in self.rng.sample(list(COLUMNS), 4):
            self.types[name] = self.rng.choice(COLUMNS[name][0])
            self.server.run(f"ALTER FOREIGN TABLE t ALTER {name} TYPE {self.types[name]}")

    def reconfigure(self):
        options = ["timezone 'Asia/Tokyo'", "null_values '{t1,k0100,7}'"]
        if self.format != "json":
            options += ["skip_footer '3'", "trim 'true'"]
        self.server.run(f"ALTER FOREIGN TABLE t OPTIONS ({self.rng.choice(options)})")

    def reset_session(self):
        self.server.run(f"SET timezone = '{self.rng.choice(ZONES)}'; SET datestyle = 'ISO, DMY'")

    def operand(self, name):
        _, usual, rare = COLUMNS[name]
        chance = self.rng.random()
        text = self.rng.choice(rare) if chance < 0.1 else usual(self.rng.randrange(3 * ROWS))
        own = self.types[name].split()[0].split("(")[0].replace("varchar", "text")
        type_name = "bpchar" if own == "char" else own
        if self.rng.random() < 0.3 and (own != "text" or name in ("name", "tag")):
            type_name = self.rng.choice(OTHER_TYPES.get(name, (type_name,)))
        value = f"{'NULL' if chance > 0.98 else literal(text)}::{type_name}"
        return f"(SELECT {value})" if self.rng.random() < 0.1 else value

    def condition(self, depth=0):
        rng = self.rng
        name = rng.choice(list(COLUMNS))
        shape = rng.randrange(11 if depth < 2 else 8)
        if shape >= 8:
            joint = " OR " if shape == 8 else " AND "
            return "(" + joint.join(self.condition(depth + 1) for _ in range(2)) + ")"
        operator = rng.choice(("<", "<=", "=", "=", ">=", ">", "<>"))
        if shape == 0:
            return f"{name} IN ({', '.join(self.operand(name) for _ in range(3))})"
        if shape == 1:
            prefix = COLUMNS["name"][1](rng.randrange(3 * ROWS))[: -rng.randint(1, 3)]
            others = ("flag", "NOT flag", f"name LIKE '{prefix}%'", f"line {operator} 77")
            return rng.choice((f"{name} IS NULL", f"{name} IS NOT NULL", *others))
        if shape == 2:
            return f"at::date {operator} {self.operand('day')}"
        if shape == 4:
            return f"{name} BETWEEN {self.operand(name)} AND {self.operand(name)}"
        if shape == 3:
            return f"{self.operand(name)} {operator} {name}"
        return f"{name} {operator} {self.operand(name)}"

    def compare(self, query):
        workers = int(self.rng.random() < 0.08) * 2
        wanted = self.server.attempt(
            f"SET simd_fdw.enable_index = off; SET max_parallel_workers_per_gather = 0; {query}"
        )
        self.server.run(
            f"SET simd_fdw.enable_index = on; SET max_parallel_workers_per_gather = {workers}"
        )
        if wanted.sqlstate is not None:
            return
        got = self.server.attempt(query)
        if got.rows != wanted.rows:
            self.mismatches.append(f"{query}\n{self.types}\n{got} instead of {wanted}")
        if workers == 0 and self.rng.random() < 0.3:
            plan = self.server.run(f"EXPLAIN ANALYZE {query}")
            self.skipping += any("Blocks Skipped" in row and ": 0" not in row for (row,) in plan)

    def ask(self):
        self.compare("SELECT count(*) FROM t")
        self.compare("SELECT count(*) FROM t WHERE name < 'k0200' AND day < '2024-03-20'")
        for _ in range(QUERIES):
            self.compare(f"SELECT count(*), sum(line), count(tag) FROM t WHERE {self.condition()}")

    def index(self):
        lookup = self.rng.sample(list(COLUMNS), self.rng.randrange(6))
        self.server.run(f"SELECT simd_fdw_index('t', '{{{','.join(lookup)}}}')")

    def run(self):
        changes = [self.append, self.replace, self.rewrite]
        changes += [self.retype, self.reconfigure, self.reset_session]
        self.rng.shuffle(changes)
        for change in changes:
            self.index()
            self.ask()
            change()
            self.ask()
