"""COPY with simd_fdw's options, as a client sees it."""

import gzip
import re

from twins import Mismatch, connect
from wire import COPY_DONE, copy_data, message

FILE = "Name;Price\r\n" + "é語😀;1.234,50\r\n" * 40
FAIL = message(b"f", b"no more\0")
ROWS = copy_data(b"a\t1\n" * 50000)
AUTO = "COPY t FROM STDIN (FORMAT auto)"
CREATE = "COPY made FROM STDIN (FORMAT auto, CREATE_TABLE)"
TRIM = "COPY t FROM STDIN (trim)"
MOST_GROWTH_KB = 10 * 1024


def bytewise(data):
    return copy_data(*(bytes([byte]) for byte in data)) + COPY_DONE


# A statement, what is sent, and a part of the error or of the tag.
STREAMS = {
    "UTF-16, a byte at a time": (AUTO, bytewise(FILE.encode("utf-16")), "COPY 40"),
    "gzip, a byte at a time": (TRIM, bytewise(gzip.compress(b"a\t1\n" * 9)), "COPY 9"),
    "gzip that is cut short": (CREATE, bytewise(gzip.compress(FILE.encode())[:-9]), "gzip"),
    "CopyFail": (TRIM, ROWS + FAIL, "no more"),
    "CopyFail while it is spooled": (CREATE, ROWS + FAIL, "no more"),
    "CopyFail after the end marker": (TRIM, copy_data(b"\\.\n") + ROWS + FAIL, "no more"),
    "a bad row before many": (TRIM, copy_data(b"a\tb\n") + ROWS * 3 + COPY_DONE, "invalid input"),
    "no data for a new table": (CREATE, COPY_DONE, "no whole record"),
}


def expect(condition, explanation):
    if not condition:
        raise Mismatch(str(explanation))


def session():
    client = connect(client_min_messages="warning", **{"simd_fdw.chunk_size": "1MB"})
    client.run("CREATE EXTENSION IF NOT EXISTS simd_fdw")
    client.run("CREATE TEMP TABLE t (name text, price numeric)")
    return client


def run_stream(sql, stream, expected):
    """The COPY is announced as binary. It leaves the session in step, with all or nothing."""
    client = session()
    messages = client.exchange(sql, stream)
    expect(messages[0][0] == "G" and messages[0][1][0] == 1, messages[0])
    expect(expected in str(messages[-2]), messages[-2])
    count = expected.removeprefix("COPY ") if messages[-2][0] == "C" else "0"
    found = client.run("SELECT concat(count(*), to_regclass('made')) FROM t")
    expect(found == count, found)
    client.close()


def run_batches():
    """The plan has the batch insert, unless a default could see that rows come late."""
    client = session()
    client.run("""
        CREATE FUNCTION pg_temp.so_far() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM t';
        ALTER TABLE t ALTER price SET DEFAULT pg_temp.so_far();
        CREATE TEMP TABLE plain (name text);
        SET client_min_messages = log; SET debug_print_plan = on; SET debug_pretty_print = off""")
    for table, batched in (("plain", True), ("t", False)):
        messages = client.exchange(f"COPY {table} (name) FROM STDIN (trim)", bytewise(b"a\nb\nc\n"))
        plans = "".join(body.get("D", "") for kind, body in messages if kind == "N")
        expect(bool(re.search(r"batch\W+insert", plans)) == batched, plans)
    expect(client.run("SELECT sum(price) FROM t") == "3", "a default missed earlier rows")
    client.close()


def peak_kb(pid):
    with open(f"/proc/{pid}/status") as status:
        return int(re.search(r"VmHWM:\s*(\d+)", status.read())[1])


def run_long_stream():
    """Memory does not grow with the stream. No row is kept, so that no buffers count."""
    client = session()
    pid = client.run("SELECT pg_backend_pid()")
    piece = copy_data((b"n" * 250 + b",1.5\n") * 4096)
    for sql in (AUTO, "COPY t FROM STDIN (FORMAT csv, trim)"):
        peaks = []
        for megabytes in (2, 22):
            messages = client.exchange(f"{sql} WHERE price < 0", piece * megabytes + COPY_DONE)
            expect(messages[-2] == ("C", b"COPY 0\0"), messages[-2])
            peaks.append(peak_kb(pid))
        expect(peaks[1] - peaks[0] < MOST_GROWTH_KB, peaks)
    client.close()
