"""Statements that meet each feature of COPY and of tables, and who must run them."""

from typing import NamedTuple

from harness import literal
from twins import Mismatch, rows_of
from wire import COPY_DONE, copy_data

FUNCTIONS = """
CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE stored bigint;
BEGIN
    IF TG_LEVEL = 'STATEMENT' OR NEW.a % 97 = 0 THEN
        EXECUTE 'SELECT count(*) FROM t' INTO stored;
        RAISE NOTICE '% % % %: % stored', TG_TABLE_NAME, TG_WHEN, TG_LEVEL, NEW, stored;
    END IF;
    RETURN CASE WHEN TG_LEVEL = 'ROW' AND NEW.a % 10 = 3 THEN NULL ELSE NEW END;
END $$;
CREATE FUNCTION move_on() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN NEW.a := NEW.a + (NEW.a / 500); RETURN NEW; END $$;
CREATE FUNCTION travel() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN PERFORM set_config('TimeZone', 'UTC+' || NEW.a / 400, true); RETURN NEW; END $$;
CREATE FUNCTION restyle() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('DateStyle', (ARRAY['DMY', 'MDY'])[NEW.a % 2 + 1], true);
    RETURN NEW;
END $$;
CREATE FUNCTION copy_within() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.a % 900 = 0 THEN COPY u FROM PROGRAM 'seq 300'; END IF;
    RETURN NEW;
END $$;
CREATE FUNCTION stored() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN RETURN (SELECT count(*) FROM t); END $$;
CREATE FUNCTION progress() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_stat_clear_snapshot();
    RETURN (SELECT to_jsonb(p) - 'relid' || jsonb_build_object('of', relid::regclass)
            FROM pg_stat_progress_copy p WHERE pid = pg_backend_pid());
END $$;
CREATE FUNCTION tell_progress() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE NOTICE '%', progress(); RETURN NULL; END $$;
CREATE FUNCTION loud(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
    IF n % 250 = 0 THEN RAISE NOTICE '%', progress(); END IF;
    RETURN n;
END $$;
CREATE EXTENSION postgres_fdw;
CREATE SERVER nowhere FOREIGN DATA WRAPPER postgres_fdw;
"""

PLAIN = "CREATE TABLE t (a int, b text)"
KEYED = "CREATE TABLE t (a int PRIMARY KEY, b text)"
USER = "CREATE ROLE copier"
FILLED = f"{PLAIN}; INSERT INTO t SELECT n, 'row ' || n FROM generate_series(1, 1000) n"
PROGRESS = "CREATE TRIGGER p AFTER INSERT ON t EXECUTE FUNCTION tell_progress()"


def numbered(count=2500, width=0, **changes):
    """Records for (a, b), in which line n is replaced by the argument at_n."""
    lines = (changes.get(f"at_{n}", f"{n}\trow {n}{'x' * width}") for n in range(1, count + 1))
    return "".join(line + "\n" for line in lines).encode()


def trigger(when, function="tell", table="t", level="ROW"):
    return (
        f"CREATE TRIGGER {when}_{level}_{function} {when} INSERT ON {table} "
        f"FOR EACH {level} EXECUTE FUNCTION {function}()"
    )


def partitioned(count, columns="a int PRIMARY KEY, b text"):
    """The first partition has its columns in another order."""
    bounds = [f"FOR VALUES WITH (MODULUS {count}, REMAINDER {n})" for n in range(count)]
    return "; ".join(
        [
            f"CREATE TABLE t ({columns}) PARTITION BY HASH (a)",
            "CREATE TABLE t0 (b text, a int NOT NULL)",
            f"ALTER TABLE t ATTACH PARTITION t0 {bounds[0]}",
            *(f"CREATE TABLE t{n} PARTITION OF t {bounds[n]}" for n in range(1, count)),
        ]
    )


RANGES = """CREATE TABLE t (a int, b text) PARTITION BY RANGE (a);
    CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (1000);
    CREATE TABLE t2 PARTITION OF t FOR VALUES FROM (1000) TO (2000)"""


class Case(NamedTuple):
    """In sql, {input} and {output} stand for files. A COPY FROM STDIN is also tried on {input}."""

    name: str
    setup: str
    sql: str = "COPY t FROM STDIN"
    data: bytes = numbered()
    sqlstate: str | None = None
    ours: bool | None = True  # None if the error comes before anybody runs the statement
    since: int = 15
    until: int = 99


CASES = [
    Case("a key", KEYED),
    Case("wide rows", KEYED, data=numbered(60, 5000)),
    Case("rows wider than a buffer", KEYED, data=numbered(3, 70000) + b"4\t\n5\t\n6\t\n"),
    Case("padding", "CREATE TABLE t (a int, b char(2000))"),
    Case("a duplicate", KEYED, data=numbered(at_1500="7\tx"), sqlstate="23505"),
    # Which of two faults is met first depends on when the waiting rows are inserted.
    Case("a bad row 1000", KEYED, data=numbered(at_9="7\tx", at_1000="x\tx"), sqlstate="22P02"),
    Case("a bad row 1001", KEYED, data=numbered(at_9="7\tx", at_1001="x\tx"), sqlstate="23505"),
    Case("a bad long row", KEYED, data=numbered(99, 991, at_66="x\tx"), sqlstate="22P02"),
    *(
        Case(f"a bad long row {n}", KEYED, data=numbered(99, 991, at_2="1\t", **{f"at_{n}": "x"}),
             sqlstate=sqlstate)
        for n, sqlstate in ((67, "22P02"), (68, "23505"))
    ),
    Case("not null", "CREATE TABLE t (a int, b text NOT NULL)",
         data=numbered(at_700="700\t\\N"), sqlstate="23502"),
    Case("a check", "CREATE TABLE t (a int CHECK (a < 50), b text)",
         data=numbered(60, 300), sqlstate="23514"),
    Case("a volatile check", "CREATE TABLE t (a int CHECK (stored() < 1500), b text)",
         sqlstate="23514"),
    Case("an exclusion", "CREATE TABLE t (a int, b text, EXCLUDE (a WITH =))",
         data=numbered(at_2400="1\t"), sqlstate="23P01"),
    Case("a deferred key", "CREATE TABLE t (a int UNIQUE DEFERRABLE, b text)",
         data=numbered(at_20="1\t"), sqlstate="23505"),
    Case("a foreign key", "CREATE TABLE u (a int UNIQUE); INSERT INTO u VALUES (1), (2);"
         "CREATE TABLE t (a int REFERENCES u (a), b text)", sqlstate="23503"),
    Case("a row too big", "CREATE TABLE t (a int, b text); ALTER TABLE t ALTER b SET STORAGE PLAIN",
         data=numbered(at_30="1\t" + "x" * 9000), sqlstate="54000"),
    Case("domains", "CREATE DOMAIN d AS int CHECK (loud(VALUE) > 0); CREATE TABLE t (a d, b name)",
         "COPY t FROM {input}", since=16),
    Case("a domain's NULL", "CREATE DOMAIN d AS text NOT NULL; CREATE TABLE t (a int, b d)",
         data=numbered(at_55="55\t\\N"), sqlstate="23502"),
    Case("defaults", """CREATE TABLE t (s serial, b text, gone int, a int, d text DEFAULT 'x',
         i int GENERATED ALWAYS AS IDENTITY, g int GENERATED ALWAYS AS (a * 2) STORED, n int);
         ALTER TABLE t DROP gone""", "COPY t (a, b) FROM STDIN"),
    Case("a virtual column", "CREATE TABLE t (a int, v int GENERATED ALWAYS AS (nullif(a, 77)) "
         "NOT NULL, b text)", sqlstate="23502", since=18),
    Case("a volatile default", f"{KEYED}; ALTER TABLE t ADD c bigint DEFAULT stored()",
         "COPY t (a, b) FROM STDIN", numbered(300)),
    Case("a duplicate at once", f"{KEYED}; ALTER TABLE t ADD c float DEFAULT random()",
         "COPY t (a, b) FROM STDIN", numbered(at_40="7\tx"), "23505"),
    Case("the default marker", "CREATE TABLE t (a serial, b text)",
         "COPY t FROM STDIN (DEFAULT 'D')", numbered(at_40="D\tx", at_99="D\tx"), since=16),
    Case("rules", f"{PLAIN}; CREATE RULE r AS ON INSERT TO t DO INSTEAD NOTHING"),
    Case("after triggers", f"{KEYED}; {trigger('AFTER')}; {trigger('AFTER', level='STATEMENT')};"
         + trigger("BEFORE", level="STATEMENT")),
    Case("a before trigger", f"{KEYED}; {trigger('BEFORE')}; {trigger('AFTER')}"),
    Case("a trigger that changes the time zone", "CREATE TABLE t (a int, b timestamptz);"
         + trigger("BEFORE", "travel"), data=b"".join(b"%d\t2024-01-02 03:04:05\n" % n
                                                      for n in range(1000))),
    Case("a trigger that changes DateStyle", "CREATE TABLE t (a int, b date);"
         + trigger("BEFORE", "restyle"),
         data=b"".join(b"%d\t01/02/2024\n" % n for n in range(999))),
    Case("backslashes within characters", f"{PLAIN}; SET client_encoding = SJIS",
         "COPY t FROM STDIN (DELIMITER '|')", "1|表ソポ\\|\n".encode("sjis") * 9000),
    Case("a COPY within a COPY", f"{PLAIN}; CREATE TABLE u (a int); "
         + trigger("BEFORE", "copy_within")),
    Case("a transition table", f"{PLAIN}; CREATE TRIGGER r AFTER INSERT ON t "
         "REFERENCING NEW TABLE n EXECUTE FUNCTION tell()", ours=False),
    Case("partitions", f"{partitioned(3)}; {trigger('AFTER')}"),
    Case("many partitions", f"{partitioned(40)}; {trigger('AFTER')}"),
    Case("duplicates in partitions", partitioned(5),
         data=numbered(at_50="4\t", at_60="3\t", at_70="2\t", at_80="1\t"), sqlstate="23505"),
    Case("a partition's trigger", f"{partitioned(3)}; {trigger('BEFORE', table='t0')};"
         + trigger("AFTER")),
    Case("a trigger that moves a row", f"{RANGES}; {trigger('BEFORE', 'move_on')}",
         sqlstate="0A000"),
    Case("no partition", RANGES, sqlstate="23514"),
    Case("a partition by itself", RANGES, "COPY t1 FROM STDIN", sqlstate="23514"),
    Case("a partition of another access method", f"{RANGES}; CREATE ACCESS METHOD pile TYPE TABLE "
         "HANDLER heap_tableam_handler; CREATE TABLE t3 PARTITION OF t DEFAULT USING pile",
         ours=False),
    Case("a foreign partition", f"{RANGES}; CREATE FOREIGN TABLE t3 PARTITION OF t "
         "FOR VALUES FROM (2000) TO (3000) SERVER nowhere", sqlstate="42704", ours=False),
    Case("a view", "CREATE VIEW t AS SELECT 1 a", sqlstate="42809", ours=False),
    Case("no table", "", sqlstate="42P01", ours=None),
    Case("no column", PLAIN, "COPY t (a, c) FROM STDIN", sqlstate="42703"),
    Case("where", f"{KEYED}; {PROGRESS}", "COPY t FROM STDIN WHERE a % 3 = 0 AND b > 'row 2'"),
    Case("a volatile where", KEYED, "COPY t FROM STDIN WHERE stored() < 40", numbered(99)),
    Case("an error in where", KEYED, "COPY t FROM STDIN WHERE 1 / (a - 80) < 9", sqlstate="22012"),
    Case("a bad where", KEYED, "COPY t FROM STDIN WHERE a", sqlstate="42804", ours=None),
    Case("the whole row in where", KEYED, "COPY t FROM STDIN WHERE t IS NOT NULL", ours=False),
    Case("freeze", KEYED, "COPY t FROM STDIN (FREEZE)"),
    Case("freeze too late", f"{KEYED}; SAVEPOINT s", "COPY t FROM STDIN (FREEZE)",
         sqlstate="55000", ours=False),
    Case("freeze beside a cursor", f"{KEYED}; DECLARE c CURSOR FOR SELECT",
         "COPY t FROM STDIN (FREEZE)", sqlstate="25000", ours=False),
    Case("on_error", f"{KEYED}; {PROGRESS}", "COPY t FROM STDIN (ON_ERROR ignore, LOG_VERBOSITY "
         "verbose)", numbered(at_5="x\ty", at_6="x", at_900=" 900\t", at_901="1.5\t"), since=17),
    Case("mostly skipped rows", PLAIN, "COPY t FROM STDIN (ON_ERROR ignore)",
         numbered(20000, **{f"at_{n}": "x\t" for n in range(99, 1000)}), since=17),
    Case("a fault after a skipped row", PLAIN, "COPY t FROM STDIN (ON_ERROR ignore)",
         numbered(at_5="x\ty", at_9="1\t2\t3"), "22P04", since=17),
    Case("silence", PLAIN, "COPY t FROM STDIN (ON_ERROR ignore, LOG_VERBOSITY silent)",
         numbered(at_5="x\ty"), since=18),
    Case("reject_limit", PLAIN, "COPY t FROM STDIN (ON_ERROR ignore, REJECT_LIMIT 1)",
         numbered(at_5="x\t", at_6="x\t"), "22P02", ours=False, since=18),
    Case("an end marker", PLAIN, data=numbered(at_700="\\.", at_701="\0")),
    Case("a bad option", PLAIN, "COPY t FROM STDIN (DELIMITER 'ab')", sqlstate="0A000"),
    Case("binary", PLAIN, "COPY t FROM STDIN (FORMAT binary)", sqlstate="22P04", ours=False),
    Case("no file", PLAIN, "COPY t FROM {output}", sqlstate="58P01"),
    Case("a program", f"{PLAIN}; {PROGRESS}", "COPY t (a) FROM PROGRAM 'seq 20000'"),
    Case("a program that fails", PLAIN, "COPY t (a) FROM PROGRAM 'seq 99; exit 3'",
         sqlstate="38000"),
    Case("a program that goes on after the marker", PLAIN,
         r"COPY t (a) FROM PROGRAM 'seq 99; echo \\.; yes'"),
    Case("read-only", f"{PLAIN}; SET TRANSACTION READ ONLY", sqlstate="25006", ours=False),
    Case("a temporary table", "CREATE TEMP TABLE t (a int, b text); SET TRANSACTION READ ONLY"),
]  # fmt: skip

for verb, stream, right in (("FROM", "STDIN", "INSERT"), ("TO", "STDOUT", "SELECT")):
    partly = f"{FILLED}; {USER}; GRANT {right} (a) ON t TO copier; SET ROLE copier"
    guarded = f"""{FILLED}; {USER}; GRANT ALL ON t TO copier;
        ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (a < 9);
        SET ROLE copier"""
    CASES += [
        Case(f"{verb}: a column's privilege", partly, f"COPY t (a) {verb} {stream} ", b"1\n2\n3\n"),
        Case(f"{verb}: no privilege", partly, f"COPY t {verb} {stream} (QUOTE 'ab')",
             sqlstate="42501"),
        *(
            Case(f"{verb}: no right to {source}", partly, f"COPY t (a) {verb} {source}",
                 sqlstate="42501", ours=False)
            for source in ("{output}", "PROGRAM 'true'")
        ),
        Case(f"{verb}: row security", guarded, f"COPY t {verb} {stream} ", ours=False,
             sqlstate="0A000" if verb == "FROM" else None),
    ]  # fmt: skip

TYPES = """(SELECT n::int2 a, n * 1e9::int8, n / 7.0, n / 7::float4, n / 7::float8, n > 5,
    date '2024-01-01' + n, timestamptz '2024-03-01 UTC' + n * interval '25 h', n * interval '1 h',
    md5(n::text)::uuid, ARRAY['a b', '"'], sha224(''), n::char(4), repeat(e'é\\t"\\\\,', n * 9)
    FROM generate_series(-3, 60) n)"""
FAILING = "(SELECT loud(a), 1 / (a - 900) FROM t)"

CASES += [
    Case("out: columns", FILLED, "COPY t (b, a) TO STDOUT (FORMAT csv, HEADER, FORCE_QUOTE (a))"),
    Case("out: a column that is not copied", FILLED,
         "COPY t (b) TO STDOUT (FORMAT csv, FORCE_QUOTE (a))", sqlstate="42P10", ours=False),
    Case("out: only the parent",
         f"{FILLED}; CREATE TABLE c () INHERITS (t); INSERT INTO c VALUES (0);"
         "ALTER TABLE t ADD g int GENERATED ALWAYS AS (a) STORED, DROP b, ADD n int DEFAULT 4",
         "COPY t TO {output}"),
    Case("out: types", "SET TimeZone = 'Europe/Berlin'", f"COPY {TYPES} TO STDOUT"),
    Case("out: other styles", "SET DateStyle = German; SET extra_float_digits = 0",
         f"COPY {TYPES} TO STDOUT (FORMAT csv, DELIMITER '.')"),
    Case("out: styles that change", "", "COPY (SELECT *, set_config('DateStyle', "
         "(ARRAY['ISO', 'German'])[abs(a) % 2 + 1], true) FROM " + TYPES + " t) TO STDOUT"),
    Case("out: backslashes within characters", "SET client_encoding = SJIS",
         "COPY (SELECT U&'\\8868\\30DD|\\\\') TO STDOUT (DELIMITER '|')"),
    Case("out: the client's encoding", "SET client_encoding = LATIN1", f"COPY {TYPES} TO STDOUT"),
    Case("out: no conversion", "",
         "COPY (SELECT) TO STDOUT (FORMAT csv, ENCODING 'MULE_INTERNAL')",
         ours=False, until=18),
    Case("out: notices and an error among the rows", FILLED, f"COPY {FAILING} TO STDOUT (HEADER)",
         sqlstate="22012"),
    Case("out: the rows before an error", FILLED, f"COPY {FAILING} TO {{output}}",
         sqlstate="22012"),
    Case("out: returning", f"{FILLED}; {trigger('AFTER')}",
         "COPY (INSERT INTO t TABLE t RETURNING b) TO STDOUT"),
    Case("out: workers",
         f"{FILLED}; SET min_parallel_table_scan_size = 0; SET parallel_setup_cost = 0;"
         "SET parallel_tuple_cost = 0", "COPY (TABLE t ORDER BY a) TO STDOUT"),
    Case("out: nothing returned", FILLED, "COPY (DELETE FROM t) TO STDOUT",
         sqlstate="0A000", ours=False),
    Case("out: select into", "", "COPY (SELECT 1 INTO t) TO STDOUT", sqlstate="0A000", ours=False),
    Case("out: a bad query", "", "COPY (SELECT x) TO STDOUT", sqlstate="42703", ours=None),
    Case("out: partitions", RANGES, "COPY t TO STDOUT", sqlstate="42809", ours=False, until=18),
    Case("out: partitions", RANGES, "COPY t TO STDOUT", ours=False, since=19),
    Case("out: a relative path", FILLED, "COPY t TO 'x'", sqlstate="42602", ours=False),
    Case("out: a folder", FILLED, "COPY t TO '/'", sqlstate="42809", ours=False),
    Case("out: a full disk", FILLED, "COPY t TO '/dev/full'", sqlstate="53100"),
    Case("out: a full disk at the end", PLAIN, "COPY t TO '/dev/full' (HEADER)", sqlstate="53100"),
    Case("out: a program", FILLED, "COPY t TO PROGRAM 'cat >'{output}''"),
    Case("out: a program that fails", "",
         "COPY (SELECT generate_series(1, 99999)) TO PROGRAM 'exit 3'", sqlstate="38000"),
    Case("out: a program that stops reading", "",
         "COPY (SELECT generate_series(1, 99999)) TO PROGRAM 'true'", sqlstate="XX000"),
]  # fmt: skip


def run_case(twins, case, folder):
    files = {"input": folder / "input", "output": folder / "output"}
    files["input"].write_bytes(case.data)
    statements = {case.sql}
    if "copier" not in case.setup:
        statements.add(case.sql.replace("STDIN", "{input}"))
    for sql in sorted(statements):
        for name, path in files.items():
            sql = sql.replace(f"{{{name}}}", literal(path))
        stream = copy_data(case.data) + COPY_DONE
        look = f"RESET ROLE; {rows_of('t')}"
        messages = twins.run(case.setup, sql, stream, look, files["output"])
        answer = messages[: [kind for kind, _ in messages].index("Z")]
        sqlstate = next((body["C"] for kind, body in answer if kind == "E"), None)
        seen = twins.seen
        if sqlstate != case.sqlstate:
            raise Mismatch(f"{sql}\nboth gave {sqlstate}: {answer[-1]}")
        if case.ours != (True if seen["runs"] else False if seen["leaves"] else None):
            raise Mismatch(f"{sql}\nthe wrong one ran it: {seen}")
        if case.ours and sqlstate is None and sql.startswith("COPY t") and " FROM " in sql:
            if not seen["split"]:
                raise Mismatch(f"{sql}\nno record took the fast path")
