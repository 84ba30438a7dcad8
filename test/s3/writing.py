"""Exports and INSERT, in any S3."""

import gzip

from harness import Server
from lake import COLUMNS, same, total

WIDE = "SELECT i, repeat('x', 1000) FROM generate_series(0, 9999) i"


def writable(lake, folder):
    columns = f"{COLUMNS}, day int OPTIONS (metadata 'partition')"
    lake.table(f"{folder}/**/*.csv", columns, write_to=f"{folder}/part-*.csv")
    return "INSERT INTO t SELECT i, 'x', i % 3 FROM generate_series(0, 29) i"


def test_an_export_in_parts(lake):
    lake.run(lake.export(WIDE, "out/wide +%.csv"))
    same(sum(method == "PUT" for method, _, _ in lake.proxy.seen), 2)
    assert all("=content-type;host;" in h["Authorization"] for _, _, h in lake.proxy.seen)
    expected = "".join(f"{i},{'x' * 1000}\n" for i in range(10000)).encode()
    assert lake.service.get("in/out/wide +%.csv") == expected
    for value in (1, 2):
        lake.run(lake.export(f"SELECT {value}", "out.csv.gz"))
        same(gzip.decompress(lake.service.get("in/out.csv.gz")), b"%d\n" % value)
    lake.run(lake.export("SELECT 1 WHERE false", "out/empty.csv"))
    same((lake.service.get("in/out/empty.csv"), lake.service.uploads()), (b"", []))


def test_an_export_that_fails_leaves_what_was_there(lake):
    lake.put("kept.csv", b"old\n")
    lake.refusal(lake.export(f"{WIDE} WHERE 1 / (9999 - i) >= 0", "kept.csv"), "22012")
    assert any(method == "DELETE" for method, _, _ in lake.proxy.seen)
    same((lake.service.get("in/kept.csv"), lake.service.uploads()), (b"old\n", []))


def test_rows_appear_at_commit(lake):
    insert = writable(lake, "committed")
    lake.run(f"BEGIN; {insert}")
    same((lake.service.keys("in/committed/"), len(lake.service.uploads())), ([], 3))
    same(Server().run("SELECT count(*) FROM s.t"), [(0,)])
    lake.run(f"SAVEPOINT a; {insert}; ROLLBACK TO a")
    lake.refusal("SELECT * FROM t", "0A000", "before the transaction that wrote it has committed")
    lake.run("ROLLBACK TO a; COMMIT")
    same((lake.total(), lake.total("t WHERE day = 1")), (total(30), (10, 145)))
    same(lake.service.uploads(), [])


def test_a_rollback_aborts_the_uploads(lake):
    lake.run(f"BEGIN; {writable(lake, 'dropped')}; ROLLBACK")
    same((lake.service.keys("in/dropped/"), lake.service.uploads()), ([], []))
