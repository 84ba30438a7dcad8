"""Whose credentials count, what shows of them, and where a path can lead."""

import json
import os
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from buckets import KEY, REGION, SECRET
from harness import Server, literal
from lake import LARGE_COUNT, PARALLEL, first_times, rows, s3_error, same, total

MAPPING_NAMES = ("access_key_id", "secret_access_key", "session_token")


def lent_mapping(lake, role, *actions):
    lent = lake.service.lend(*actions)
    values = (lent["AccessKeyId"], lent["SecretAccessKey"], lent["SessionToken"])
    lake.mapping(role, **dict(zip(MAPPING_NAMES, values, strict=True)))


def with_command(lake, command):
    lake.server(
        directory="s3://lake/in", endpoint=lake.proxy.url, region=REGION, credential_command=command
    )
    lake.put("few.csv", rows(0, 3))
    lake.table("few.csv")


def test_without_a_mapping_requests_are_anonymous(lake):
    lake.large_table()
    lake.run("GRANT SELECT ON t TO s3_guest; SET ROLE s3_guest")
    lake.refusal("TABLE t", "42501", "AccessDenied", "anonymous")
    assert not any("Authorization" in headers for _, _, headers in lake.proxy.seen)


def test_a_view_uses_its_owners_mapping(lake):
    lake.table("viewed/*.csv", write_to="viewed/*.csv")
    lake.run("CREATE VIEW v AS TABLE t; GRANT ALL ON v, t TO s3_guest; SET ROLE s3_guest")
    lake.run("INSERT INTO v VALUES (5, 'x')")
    same(lake.total("v"), (1, 5))
    lake.refusal("TABLE t", "42501", "AccessDenied")
    lake.refusal("INSERT INTO t VALUES (6, 'x')", "42501", "AccessDenied")
    lake.run("RESET ROLE; ALTER VIEW v SET (security_invoker); SET ROLE s3_guest")
    lake.refusal("TABLE v", "42501", "AccessDenied")


def test_the_right_to_list_is_not_the_right_to_read(lake):
    def estimate():
        return lake.run("EXPLAIN (FORMAT JSON) SELECT * FROM t WHERE id < 0")[0][0][0]["Plan"]

    lake.large_table()
    lake.table("larg*.csv")
    lake.run("GRANT SELECT ON t TO PUBLIC")
    lent_mapping(lake, "s3_guest", "s3:ListBucket")
    lent_mapping(lake, "s3_analyst", "s3:ListBucket", "s3:GetObject")
    for _ in ("the sample", "the index"):
        informed = estimate()["Plan Rows"]
        lake.run("SET ROLE s3_guest")
        assert informed < 2000 < 10000 < estimate()["Plan Rows"], (informed, estimate())
        lake.refusal("SELECT count(*) FROM t", "42501", "AccessDenied")
        lake.refusal("SELECT * FROM t WHERE id < 0", "42501", "AccessDenied")
        lake.run("RESET ROLE; SELECT simd_fdw_index('t')")
    lake.run("SET ROLE s3_analyst")
    assert "Blocks Read: 0" in lake.explain("SELECT count(*) FROM t")
    same(lake.total(), total(LARGE_COUNT))


def test_a_cached_table_fetches_only_its_listing_for_those_who_have_read_it(lake):
    lake.put("cached/a.csv", rows(0, 30000))
    lake.put("cached/b.csv.gz", rows(30000, 10))
    lake.table("cached/*", cache="true")
    lake.run("GRANT SELECT ON t TO PUBLIC")
    lent_mapping(lake, "s3_guest", "s3:ListBucket")
    for _ in range(2):
        same(lake.total(), total(30010))
    for settings in ("SELECT", PARALLEL):
        lake.proxy.start_over()
        lake.run(settings)
        same((lake.total(), lake.reads()), (total(30010), []))
    in_new_session = Server().run("SELECT count(*) FROM s.t WHERE id >= 10")
    same((in_new_session, lake.reads()), ([(30000,)], []))
    plan = "EXPLAIN (FORMAT JSON) SELECT id FROM t"
    informed = lake.run(f"SET max_parallel_workers_per_gather = 0; {plan}")[0][0][0]["Plan"]
    lake.run("SET ROLE s3_guest")
    assert lake.run(plan)[0][0][0]["Plan"]["Plan Rows"] != informed["Plan Rows"]
    lake.refusal("SELECT count(*), sum(id) FROM t", "42501", "AccessDenied")
    lake.run("RESET ROLE")
    lake.put("cached/b.csv.gz", rows(30000, 5))
    same(lake.total(), total(30005))


def test_a_command_is_run_again_before_its_credentials_expire(lake):
    output, runs = lake.folder / "credentials.json", lake.folder / "runs"
    runs.write_text("")
    runs.chmod(0o666)

    def issue(seconds):
        moment = datetime.now(UTC) + timedelta(seconds=seconds)
        lent = lake.service.lend("s3:*")
        output.write_text(json.dumps({"Version": 1, **lent, "Expiration": moment.isoformat()}))
        return lent["SessionToken"]

    with_command(lake, f"echo >>{runs}; cat {output}")
    lake.run("EXPLAIN TABLE t")
    same((runs.read_text(), lake.proxy.seen), ("", []))
    issue(1.5)
    same(lake.total(), total(3))
    token = issue(3600)
    time.sleep(0.8)
    for _ in range(2):
        same(lake.total(), total(3))
    same((runs.read_text(), lake.proxy.seen[-1][2]["x-amz-security-token"]), ("\n\n", token))
    statement = lake.plan_ahead()
    lake.proxy.start_over(first_times(1, s3_error(400, "ExpiredToken")))
    same((lake.run(statement)[0], runs.read_text()), (total(3), "\n\n\n"))


def test_no_secret_is_shown(lake):
    lake.large_table()
    assert SECRET not in lake.explain("SELECT id FROM t LIMIT 1")
    assert SECRET not in str(lake.proxy.seen)
    lake.run("GRANT USAGE ON FOREIGN SERVER lake TO s3_guest; SET ROLE s3_guest")
    same(lake.run("SELECT umoptions FROM pg_user_mappings"), [(None,)])
    lake.run("RESET ROLE; SET log_min_error_statement = panic")
    own = (
        f"ALTER USER MAPPING FOR CURRENT_USER SERVER lake OPTIONS (session_token E'{SECRET}\\r\\n')"
    )
    lake.refusal(own, "22023", "session_token")
    bad_time = json.dumps({"AccessKeyId": KEY, "SecretAccessKey": SECRET, "Expiration": SECRET})
    for command in (f"echo {SECRET}; false", f"echo '{{{SECRET}'", f"echo '{bad_time}'", "yes"):
        with_command(lake, command)
        lake.refusal("TABLE t", "38000", "credential_command failed")
    assert SECRET not in (Path(os.environ["PGHOST"]) / "log").read_text(errors="replace")


def test_a_path_cannot_leave_the_prefix(lake):
    lake.service.put("outside.csv", b"1,x\n")
    lake.service.put("inner.csv", b"1,x\n")
    lake.run("GRANT USAGE ON FOREIGN SERVER lake TO s3_analyst")
    lake.mapping("s3_analyst", access_key_id=KEY, secret_access_key=SECRET)
    lake.run("SET ROLE s3_analyst")
    ways = "../outside.csv x/../../outside.csv /outside.csv .//outside.csv {..,x}/* ..\\x"
    for path in ways.split():
        lake.table(path)
        lake.refusal("TABLE t", "42501", "leads outside")
        create = f"""SELECT simd_fdw_create('u', {literal(path)}, '{{"server": "lake"}}')"""
        lake.refusal(create, "42501", "leads outside")
    for path in ("%2e%2e/outside.csv", "..%2Foutside.csv", "?prefix=", "ner.csv", ".*/outside.csv"):
        lake.table(path)
        lake.refusal("TABLE t", "58P01")
    lake.refusal('IMPORT FOREIGN SCHEMA ".." FROM SERVER lake INTO s', "42501")
    assert all(p.startswith("/lake/in/") or "prefix=in%2F" in p for _, p, _ in lake.proxy.seen)
    lake.refusal(lake.export("SELECT 1", "x.csv"), "42501", "pg_write_server_files")
    lake.run("RESET ROLE")
    lake.refusal(lake.export("SELECT 1", "../x.csv"), "42501", "leads outside")
    lake.refusal(lake.export("SELECT 1", "s3://lake/in/x.csv"), "22023", "cannot be a URL")
    lake.run("ALTER FOREIGN TABLE t OPTIONS (SET path 's3://lake/in/x.csv')")
    lake.refusal("TABLE t", "22023", "cannot be a URL")


def test_a_redirect_is_not_followed(lake):
    lake.large_table()
    lake.proxy.start_over(lambda e: e.answer(307, Location=f"{lake.proxy.url}/elsewhere"))
    lake.refusal("TABLE t", "58030", "307", "only for a URL in filename")
    assert "elsewhere" not in str(lake.proxy.seen)


def test_who_may_change_where_a_server_leads(lake):
    lake.table("w/*.csv", write_to="w/*.csv")
    lake.run("""GRANT USAGE ON FOREIGN DATA WRAPPER simd_fdw TO s3_analyst;
        ALTER SERVER lake OWNER TO s3_analyst""")
    as_owner = "SET LOCAL ROLE s3_analyst; ALTER SERVER lake OPTIONS"
    move = f"{as_owner} (SET endpoint 'http://127.0.0.1:1')"
    reader = "GRANT pg_read_server_files TO s3_analyst"
    lake.refusal(move, "42501", "pg_read_server_files")
    lake.refusal(f"{reader}; {move}", "42501", "pg_write_server_files")
    lake.refusal(f"{reader}; {as_owner} (credential_command 'true')", "42501", "pg_execute")
