"""What the network and the service can do wrong."""

import threading
import time

from buckets import free_ports
from lake import LARGE_COUNT, first_times, rows, s3_error, same, total
from proxy import Exchange
from writing import writable


def is_completion(exchange):
    return exchange.command == "POST" and "uploadId" in exchange.path


def sockets(lake):
    links = [str(fd.readlink()) for fd in lake.process_file("fd").iterdir()]
    return {link for link in links if link.startswith("socket:")}


def test_passing_faults_are_tried_again(lake):
    lake.put("small.csv", rows(0, 10))
    lake.table("smal*.csv")
    statement = lake.plan_ahead()
    faults = [Exchange.reset, lambda exchange: exchange.forward(most=20), Exchange.stall]
    faults += [s3_error(429, "SlowDown"), s3_error(500, "InternalError"), s3_error(503, "SlowDown")]
    for fault in faults:
        for applies in (lambda e: "?" in e.path, lambda e: "?" not in e.path):
            lake.run(f"SET simd_fdw.http_timeout = {200 if fault is Exchange.stall else 30000}")
            lake.proxy.start_over(first_times(1, fault, applies))
            same(lake.run(statement)[0], total(10))
            assert len(lake.proxy.seen) >= 3


def test_idle_connections_that_have_died_unseen_use_up_no_retries(lake):
    for i in range(40):
        lake.put(f"idle/{i}.csv", rows(i, 1))
    lake.table("idle/*.csv")
    statement = lake.plan_ahead()
    old = set()

    def gather(exchange):
        old.add(exchange)
        time.sleep(0.1)
        exchange.forward()

    lake.proxy.start_over(gather)
    same(lake.run(statement)[0], total(40))
    assert len(old) > 10, len(old)
    lake.run("SET simd_fdw.http_retries = 1")
    lake.proxy.start_over(lambda e: e.reset() if e in old else e.forward())
    same(lake.run(statement)[0], total(40))


def test_a_short_body_goes_on_where_it_stopped(lake):
    lake.put("short.csv", rows(0, 10))
    lake.table("shor*.csv")
    statement = lake.plan_ahead()
    lake.run("SET simd_fdw.http_retries = 1")
    lake.proxy.start_over(
        first_times(3, lambda e: e.forward(most=100), lambda e: "?" not in e.path)
    )
    same(lake.run(statement)[0], total(10))
    starts = [headers["Range"].split("-")[0] for _, headers in lake.reads()]
    same(starts, ["bytes=0", "bytes=100", "bytes=200", "bytes=300"])


def test_faults_among_many_ranges(lake):
    lake.large_table()
    statement = lake.plan_ahead()
    cut = first_times(5, lambda e: e.forward(most=77777), lambda e: "If-Match" in e.headers)
    lake.proxy.start_over(cut)
    same(lake.run(statement)[0], total(LARGE_COUNT))


def test_retries_have_a_limit(lake):
    lake.large_table()
    statement = lake.plan_ahead()
    lake.run("SET simd_fdw.http_retries = 2")
    lake.proxy.start_over(s3_error(503, "SlowDown"))
    lake.refusal(statement, "58030", "s3://lake/in/large.csv", "503, SlowDown", "3 times")
    same(len(lake.proxy.seen), 3)


def test_other_errors_say_what_to_check(lake):
    lake.table("absent.csv")
    lake.refusal("TABLE t", "58P01", "s3://lake/in/absent.csv", "404, NoSuchKey")
    lake.large_table()
    statement = lake.plan_ahead()
    lake.proxy.start_over(s3_error(403, "RequestTimeTooSkewed"))
    lake.refusal(statement, "42501", "403, RequestTimeTooSkewed", "clock")
    same(len(lake.proxy.seen), 1)
    lake.proxy.start_over(s3_error(301, "PermanentRedirect", x_amz_bucket_region="sa-east-1"))
    lake.refusal(statement, "58030", "301", "region to 'sa-east-1'")
    lake.proxy.start_over()
    lake.run("ALTER SERVER lake OPTIONS (SET region 'us-west-2')")
    lake.refusal("TABLE t", "58030", "AuthorizationHeaderMalformed", "region")
    lake.run("ALTER SERVER lake OPTIONS (SET region 'eu-west-1')")
    lake.mapping("CURRENT_USER", access_key_id="tester", secret_access_key="wrong")
    lake.refusal("TABLE t", "42501", "SignatureDoesNotMatch", "credentials")
    lake.table("*.csv")
    lake.proxy.start_over(lambda exchange: exchange.answer(200, b"<html>Welcome</html>"))
    lake.refusal("TABLE t", "58030", "not a listing", "endpoint")
    lake.run(f"ALTER SERVER lake OPTIONS (SET endpoint 'http://127.0.0.1:{free_ports(1)[0]}')")
    lake.run("SET simd_fdw.http_retries = 0")
    lake.refusal("TABLE t", "58030", "connect", "endpoint")


def test_planning_never_fails_and_gives_up(lake):
    lake.large_table()
    lake.run("EXPLAIN SELECT * FROM t WHERE id < 5")
    assert len(lake.proxy.seen) <= 10, lake.proxy.seen
    for fault in (s3_error(500, "InternalError"), s3_error(403, "AccessDenied"), Exchange.stall):
        lake.proxy.start_over(fault)
        lake.run("SET simd_fdw.http_timeout = '1h'; EXPLAIN SELECT * FROM t a, t b WHERE a.id < 5")
    same(len(lake.proxy.seen), 1)


def test_a_cancel_ends_any_wait_and_every_socket(lake):
    lake.large_table()
    before = sockets(lake)
    statement = lake.plan_ahead()
    lake.run("SET simd_fdw.http_timeout = '1h'; SET simd_fdw.http_retries = 100")
    lake.run(statement)
    assert sockets(lake) > before
    lake.proxy.start_over(first_times(1, Exchange.stall, lambda e: "=0-" not in e.headers["Range"]))
    cancel = lake.session.connection.cancel
    threading.Thread(target=lambda: lake.proxy.has_stalled.wait() and cancel(), daemon=True).start()
    lake.refusal(statement, "57014")
    same(sockets(lake), before)
    lake.proxy.start_over(s3_error(503, "SlowDown", Retry_After=3600))
    lake.refusal(f"SET LOCAL statement_timeout = 100; {statement}", "57014")
    lake.proxy.start_over()
    lake.run("""DO $$ BEGIN PERFORM 1 / (id - 20000) FROM t;
        EXCEPTION WHEN division_by_zero THEN END $$""")
    same(sockets(lake), before)


def test_a_cursor_outlives_the_errors_of_others(lake):
    lake.large_table()
    lake.run("BEGIN; DECLARE c CURSOR FOR SELECT id FROM t; SAVEPOINT a; MOVE 10000 IN c")
    lake.run("ROLLBACK TO a")
    same(sum(id for (id,) in lake.run("FETCH ALL FROM c")), sum(range(10000, LARGE_COUNT)))


def test_faults_of_an_upload(lake):
    inside_200 = s3_error(200, "InternalError")
    for fault in (inside_200, Exchange.reset):
        lake.proxy.start_over(first_times(1, fault, is_completion))
        lake.run(lake.export("SELECT 1", "again.csv"))
        same(sum("uploadId" in path for _, path, _ in lake.proxy.seen), 3)
    lake.proxy.start_over(first_times(1, s3_error(503, "SlowDown"), lambda e: e.command == "PUT"))
    lake.run(lake.export("SELECT 2", "again.csv"))
    lake.proxy.start_over(first_times(1, s3_error(200, "InvalidPart"), is_completion))
    lake.refusal(lake.export("SELECT 3", "again.csv"), "58030", "200, InvalidPart")
    same((lake.service.get("in/again.csv"), lake.service.uploads()), (b"2\n", []))


def test_aborts_are_sent_together_and_tried_again(lake):
    all_three = threading.Barrier(3, timeout=5)

    def refuse_together(exchange):
        all_three.wait()
        s3_error(503, "SlowDown")(exchange)

    insert = writable(lake, "aborted")
    lake.proxy.start_over(first_times(3, refuse_together, lambda e: e.command == "DELETE"))
    lake.run(f"BEGIN; {insert}; SAVEPOINT a; {insert}; ROLLBACK TO a; COMMIT")
    same((all_three.broken, lake.service.uploads(), lake.total()), (False, [], total(30)))


def test_a_completion_whose_answer_is_lost(lake):
    def lose(exchange):
        exchange.ask_upstream().read()
        exchange.reset()

    insert = writable(lake, "lost")
    lake.proxy.start_over(first_times(1, lose, is_completion))
    lake.run(insert)
    same(lake.total(), total(30))


def test_a_commit_that_fails_takes_its_objects_back(lake):
    insert = writable(lake, "half")
    refuse = s3_error(403, "AccessDenied")
    lake.proxy.start_over(first_times(1, refuse, lambda e: is_completion(e) and "%3D2/" in e.path))
    lake.refusal(insert, "42501")
    same((lake.service.keys("in/half/"), lake.service.uploads()), ([], []))
