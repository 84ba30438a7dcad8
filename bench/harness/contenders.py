"""Runs one trial: declares what it needs, then times it."""

import contextlib
import re
import shlex
import time

from harness import sessions
from harness.datasets import COMPRESSORS, Dataset, Store
from harness.peers import Peers
from harness.queries import LOAD_CHECK, LOAD_TARGETS, column_list, literal, query_text
from harness.sessions import Answer, Session
from harness.workloads import COPY, DUCKDB, FILE_FDW, OURS, TABLE, Trial

SETUP = """CREATE EXTENSION simd_fdw; CREATE EXTENSION file_fdw; CREATE EXTENSION pg_prewarm;
    CREATE SERVER stock_files FOREIGN DATA WRAPPER file_fdw;
    CREATE SCHEMA simd_fdw; CREATE SCHEMA file_fdw; CREATE SCHEMA loaded"""
NO_PUSHDOWN = """LOAD 'simd_fdw'; SELECT set_config(name, 'off', false) FROM pg_settings
    WHERE name LIKE 'simd_fdw.enable_%_pushdown'"""


def table_name(data: Dataset, contender: str) -> str:
    schema = "loaded" if contender == TABLE else contender
    return schema + "." + re.sub(r"\W+", "_", data.name.lower()).strip("_")


def option_list(*options: tuple[str, str]) -> str:
    return ", ".join(f"{name} {literal(value)}" for name, value in options)


def timed(work: list[tuple[Session, str]]) -> tuple[float, Answer]:
    """Runs each statement in its session, all at once; gives milliseconds and the rows."""
    began = time.perf_counter()
    try:
        for session, sql in work:
            session.send(sql)
        answer = [row for session, _ in work for row in session.receive()]
    except sessions.Failure:
        for session, _ in work:
            session.close()  # the others have answers that nobody will read
        raise
    return 1000 * (time.perf_counter() - began), answer


class Contenders:
    """All contenders, on the cluster that the environment names."""

    def __init__(self, store: Store, kernel: str, peers: Peers) -> None:
        self.store = store
        self.kernel = kernel
        self.connections = [sessions.psql(), sessions.psql()]
        self.postgres = self.connections[0]
        self.peers = peers
        self.declared: set[str] = set()
        self.postgres.run(SETUP)

    def close(self) -> None:
        for session in self.connections:
            session.close()

    def await_server(self) -> None:
        """After a crash every connection is dead, and the server takes a while to recover."""
        for session in self.connections:
            session.close()
        for _ in range(600):
            with contextlib.suppress(sessions.Failure):
                self.postgres.run("SELECT")
                return
            time.sleep(0.2)

    def run(self, trial: Trial, want_answer: bool) -> tuple[float, Answer]:
        """A load's answer takes a further scan, so it is fetched only when wanted."""
        if trial.contender == DUCKDB:
            return self._run_duckdb(trial)
        if trial.query in LOAD_TARGETS:
            return self._run_load(trial, want_answer)
        sql = self.statement(trial)
        self.postgres.run(self.settings(trial))
        return timed([(self.postgres, sql)])

    def peak_memory_mb(self, trial: Trial) -> float:
        """How far a new backend's resident memory rises during the query."""
        sql = self.statement(trial)
        status = r"SELECT substring(pg_read_file('/proc/self/status') FROM '{}:\s*(\d+)')"
        self.postgres.close()
        before = self.postgres.run(f"{self.settings(trial)}; {status.format('VmRSS')}")
        self.postgres.run(sql)
        peak = self.postgres.run(status.format("VmHWM"))
        return (int(peak[0][0]) - int(before[0][0])) / 1024

    def serial_ms(self, trial: Trial) -> tuple[float, float]:
        """What no number of workers shortens: the scan's own part, and the server's.

        The first is EXPLAIN's Serial Time. The second is planning, and starting a worker.
        """
        self.postgres.run(self.settings(trial))
        plan = str(self.postgres.run(f"EXPLAIN (ANALYZE, VERBOSE) {self.statement(trial)}"))
        own, planning = (
            re.search(rf"{key} Time: ([\d.]+)", plan) for key in ("Serial", "Planning")
        )
        if not own or not planning:
            raise sessions.Failure("the plan is not parallel")
        self.postgres.run(
            """SELECT set_config(name, 'on', false) FROM pg_settings
            WHERE name IN ('debug_parallel_query', 'force_parallel_mode')"""
        )
        return float(own[1]), float(planning[1]) + timed([(self.postgres, "SELECT 1")])[0]

    def settings(self, trial: Trial) -> str:
        settings = ["RESET ALL", f"SET max_parallel_workers_per_gather = {trial.processes - 1}"]
        if trial.contender == OURS:
            settings.append(f"SET simd_fdw.kernel = {literal(self.kernel)}")
        # Our own aggregate would take this query's values as batches, and the executor none.
        if trial.contender == OURS and trial.query == "rows":
            settings.append("SET simd_fdw.enable_aggregate_pushdown = off")
        if not trial.pushdown:
            settings.append(NO_PUSHDOWN)
        return "; ".join(settings)

    def statement(self, trial: Trial) -> str:
        """The SQL of a query on PostgreSQL, with its table declared."""
        data = trial.data
        table = table_name(data, trial.contender)
        self.declare(table, data, trial.contender, self.store.pattern(data))
        if trial.query == "infer":
            return f"SELECT simd_fdw_infer('t', {literal(self.store.pattern(data))})"
        return query_text(trial.query, data, table, self.store.rows(data))

    def load_statements(self, trial: Trial) -> list[str]:
        """One statement for each file."""
        statements = []
        for number, file in enumerate(self.store.files(trial.data)):
            if trial.contender == COPY:
                options = option_list(*trial.data.options)
                statements.append(f"COPY target FROM {literal(file)} ({options})")
            else:
                table = table_name(trial.data, OURS) + (f"_{number}" if number else "")
                self.declare(table, trial.data, OURS, str(file))
                statements.append(f"INSERT INTO target SELECT * FROM {table}")
        return statements

    def declare(self, table: str, data: Dataset, contender: str, path: str) -> None:
        if table not in self.declared:
            self.postgres.run(self._ddl(table, data, contender, path))
            self.declared.add(table)

    def _ddl(self, table: str, data: Dataset, contender: str, path: str) -> str:
        if contender == TABLE:
            return f"""BEGIN; CREATE TABLE {table} ({column_list(data)});
                COPY {table} FROM {literal(path)} (freeze, {option_list(*data.options)}); COMMIT;
                VACUUM ANALYZE {table}; SELECT pg_prewarm('{table}'); CHECKPOINT"""
        source = ("filename", path)
        if contender == FILE_FDW and data.compression:
            source = ("program", shlex.join([COMPRESSORS[data.compression], "-dc", path]))
        server = "simd_files" if contender == OURS else "stock_files"
        return f"""CREATE FOREIGN TABLE {table} ({column_list(data)})
            SERVER {server} OPTIONS ({option_list(source, *data.options)})"""

    def _run_load(self, trial: Trial, want_answer: bool) -> tuple[float, Answer]:
        work = list(zip(self.connections, self.load_statements(trial), strict=False))
        create = LOAD_TARGETS[trial.query].format(columns=column_list(trial.data))
        self.postgres.run(f"DROP TABLE IF EXISTS target; {create}; CHECKPOINT")
        for session, _ in work:
            session.run(self.settings(trial))
        ms, _ = timed(work)
        answer = self.postgres.run(f"RESET ALL; {LOAD_CHECK}") if want_answer else []
        self.postgres.run("DROP TABLE target")
        return ms, answer

    def _run_duckdb(self, trial: Trial) -> tuple[float, Answer]:
        data = trial.data
        schema = ", ".join(f"{name}: {literal(type_name)}" for name, type_name in data.columns)
        is_csv = data.option("format") == "csv"
        arguments = [
            literal(self.store.pattern(data)),
            f"auto_detect = false, columns = {{{schema}}}",
            f"header = {data.option('header') or 'false'}",
            """delim = ',', quote = '"', escape = '"'""" if is_csv else r"delim = '\t', quote = ''",
            "encoding = " + ("'latin-1'" if data.option("encoding") == "LATIN1" else "'utf-8'"),
        ]
        table = f"read_csv({', '.join(arguments)})"
        sql = query_text(trial.query, data, table, self.store.rows(data))
        duckdb = self.peers.session(DUCKDB, trial.processes)
        return timed([(duckdb, sql.replace("octet_length(", "strlen("))])
