"""What each test starts with: a session, a proxy, and a foreign server "lake" behind that."""

import gzip
from pathlib import Path

import psycopg2
from buckets import KEY, REGION, SECRET
from harness import Server, literal, options_clause
from proxy import Exchange, Proxy

PARALLEL = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 2"""
COLUMNS = "id int, note text"


def rows(first, count):
    """Records of CSV, some with a line break in quotes."""
    notes = ["plain " * 10, '"two\n7,lines"']
    return "".join(f"{i},{notes[i % 50 == 0]}\n" for i in range(first, first + count)).encode()


def total(count):
    """What Lake.total gives for rows(0, count)."""
    return (count, count * (count - 1) // 2)


LARGE_COUNT = 100_000
LARGE = rows(0, LARGE_COUNT)


def same(found, expected):
    assert found == expected, f"{found!r} is not {expected!r}"


def first_times(count, fault, applies=lambda exchange: True):
    """A rule for a proxy: so many requests of some kind meet a fault."""
    left = iter(range(count))

    def rule(exchange):
        is_hit = applies(exchange) and next(left, None) is not None
        (fault if is_hit else Exchange.forward)(exchange)

    return rule


def s3_error(status, code, **headers):
    """A rule that answers as S3 does. Its message has what must never be shown."""
    body = f"<Error><Code>{code}</Code><Message>{SECRET}</Message></Error>".encode()
    return lambda exchange: exchange.answer(status, body, **headers)


class Lake:
    def __init__(self, folder, service=None):
        self.folder, self.service = folder, service
        self.proxy = Proxy(service.port if service else 0)
        self.session = None
        self.stored = set()
        if service:
            service.wait()

    def start_over(self):
        if self.session:
            self.session.connection.close()
        self.session = Server()
        self.run = self.session.run
        self.proxy.start_over()
        self.run("""SET client_min_messages = warning; SET max_parallel_workers_per_gather = 0;
            DROP SCHEMA IF EXISTS s CASCADE; CREATE SCHEMA s; SET search_path = s, public;
            GRANT ALL ON SCHEMA s TO PUBLIC; DROP SERVER IF EXISTS lake CASCADE""")
        for role in ("s3_analyst", "s3_guest"):
            self.session.attempt(f"CREATE ROLE {role}")
        if self.service:
            self.server(directory="s3://lake/in", endpoint=self.proxy.url, region=REGION)
            self.mapping("CURRENT_USER", access_key_id=KEY, secret_access_key=SECRET)

    def server(self, **options):
        self.run(f"""DROP SERVER IF EXISTS lake CASCADE;
            CREATE SERVER lake FOREIGN DATA WRAPPER simd_fdw {options_clause(options)}""")

    def mapping(self, role, **options):
        self.run(f"""DROP USER MAPPING IF EXISTS FOR {role} SERVER lake;
            CREATE USER MAPPING FOR {role} SERVER lake {options_clause(options)}""")

    def put(self, path, body):
        self.service.put(f"in/{path}", gzip.compress(body) if path.endswith(".gz") else body)

    def table(self, path, columns=COLUMNS, name="t", **options):
        """Declares a table on the server, or for a URL on the default one."""
        server, option = ("simd_files", "filename") if "://" in path else ("lake", "path")
        options = options_clause({option: path, "format": "csv", **options})
        self.run(f"""DROP FOREIGN TABLE IF EXISTS {name} CASCADE;
            CREATE FOREIGN TABLE {name} ({columns}) SERVER {server} {options}""")

    def large_table(self):
        if "large" not in self.stored:
            self.put("large.csv", LARGE)
        self.stored.add("large")
        self.table("large.csv")

    def total(self, source="t"):
        return self.run(f"SELECT count(*), sum(id) FROM {source}")[0]

    def plan_ahead(self):
        """Returns a statement for the total of t whose requests are only those of its execution."""
        self.run("DEALLOCATE ALL; PREPARE total AS SELECT count(*), sum(id) FROM t")
        self.run("EXPLAIN (COSTS OFF) EXECUTE total")
        return "EXECUTE total"

    def explain(self, query):
        return "\n".join(line for (line,) in self.run(f"EXPLAIN (ANALYZE, VERBOSE) {query}"))

    def refusal(self, sql, sqlstate, *words):
        """Checks that a statement fails so, and returns all that the error says."""
        try:
            self.run(sql)
        except psycopg2.Error as error:
            assert error.pgcode == sqlstate, f"{error.pgcode} {error.pgerror}"
            assert all(word in error.pgerror for word in words), error.pgerror
            assert SECRET not in error.pgerror, error.pgerror
            return error.pgerror
        raise AssertionError(f"no error from {sql}")

    def export(self, query, path):
        return f"""SELECT simd_fdw_export({literal(query)}, {literal(path)},
            '{{"server": "lake", "header": false}}')"""

    def reads(self):
        """The path and the headers of each request for an object's bytes."""
        return [
            (path, h) for method, path, h in self.proxy.seen if method == "GET" and "?" not in path
        ]

    def listings(self):
        return [path for _, path, _ in self.proxy.seen if "list-type=2" in path]

    def process_file(self, name):
        return Path(f"/proc/{self.session.connection.get_backend_pid()}/{name}")
