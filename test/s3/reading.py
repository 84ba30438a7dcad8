"""Queries, inference, the index and loads, in any S3."""

import re
from concurrent.futures import ThreadPoolExecutor

from lake import COLUMNS, LARGE, LARGE_COUNT, PARALLEL, first_times, rows, same, total

PARTITIONED = f"""{COLUMNS}, year int OPTIONS (metadata 'partition'),
    month int OPTIONS (metadata 'partition')"""


def names(lake, pattern):
    lake.table(pattern, allow_no_files="true")
    found = lake.run("SELECT * FROM simd_fdw_files('t')")
    return [row[0].removeprefix("s3://lake/in/") for row in found]


def test_a_large_object_with_and_without_reading_ahead(lake):
    lake.large_table()
    counts = []
    for setting in ("on", "off"):
        lake.run(f"SET simd_fdw.enable_read_ahead = {setting}")
        statement = lake.plan_ahead()
        lake.proxy.start_over()
        same(lake.run(statement)[0], total(LARGE_COUNT))
        spans = [re.findall(r"\d+", headers["Range"]) for _, headers in lake.reads()]
        same(sum(int(last) + 1 - int(first) for first, last in spans), len(LARGE) + 1)
        assert all("If-Match" in headers for _, headers in lake.reads()[1:])
        counts.append(lake.proxy.nconnections)
    same(counts[1], 0)


def test_workers_share_an_object(lake):
    lake.large_table()
    lake.run(
        f"{PARALLEL}; SET simd_fdw.chunk_size = '8kB'; SET parallel_leader_participation = off"
    )
    same(lake.total(), total(LARGE_COUNT))
    plan = lake.explain("SELECT sum(id) FROM t")
    assert "Workers Launched" in plan and int(re.search(r"Chunks: (\d+)", plan)[1]) > 5, plan


def test_more_than_a_page_of_small_objects(lake):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: lake.put(f"many/{i:04}.csv.gz", rows(2 * i, 2)), range(1003)))
    same(len(names(lake, "many/*.gz")), 1003)
    same(len(lake.listings()), 2)
    lake.table("many/00*.gz")
    assert "Files Read Ahead: 99" in lake.explain("SELECT sum(id) FROM t")
    statement = lake.plan_ahead()
    lake.proxy.start_over()
    same(lake.run(statement)[0], total(200))
    same(len(lake.reads()), 100)
    assert lake.proxy.nconnections < 70
    lake.run(PARALLEL)
    same(lake.total(), total(200))
    same(len(lake.run("SELECT * FROM t LIMIT 3")), 3)
    lake.run("SET simd_fdw.enable_read_ahead = off")
    assert "Ahead" not in lake.explain("SELECT sum(id) FROM t")


def test_shards_divide_the_objects(lake):
    for i in range(12):
        lake.put(f"shared/{i}.csv", rows(5 * i, 5))
    totals = []
    for shard in ("1", "2"):
        lake.table("shared/*.csv", shard=shard, shard_count="2")
        statement = lake.plan_ahead()
        lake.proxy.start_over()
        totals.append(lake.run(statement)[0])
        same(len(lake.reads()), totals[-1][0] // 5)
    assert all(count > 0 for count, _ in totals)
    same(tuple(map(sum, zip(*totals, strict=True))), total(60))


def test_odd_keys_markers_and_empty_objects(lake):
    odd = ["a b", "a+b", "a%20b", "a&b=c", "Grüße 東京 🙂", "a?b#c", "a'<b>\"", "x[1]", "~(1)!"]
    for i, name in enumerate(odd):
        lake.put(f"odd +%/{name}.csv", rows(i, 1))
    for name in ("", "sub/", "empty.csv", "_SUCCESS"):
        lake.put(f"odd +%/{name}", b"")
    same(names(lake, "odd +%/**"), sorted(f"odd +%/{name}.csv" for name in [*odd, "empty"]))
    same(lake.total(), total(len(odd)))
    for i, name in enumerate(odd):
        lake.table(f"odd +%/{name}.csv")
        same(lake.total(), (1, i))
    lake.table("odd +%/empty.csv")
    same(lake.total(), (0, None))


def test_patterns_match_what_they_do_on_disk(lake):
    paths = ["a.csv", "b.tsv", ".c.csv", "d/a.csv", "d/e/a.csv", "d/_f/a.csv", "dd/b.csv"]
    folder = lake.folder / f"local{lake.service.port}"
    for path in paths:
        lake.put(f"tree/{path}", b"1,x\n")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text("1,x\n")
    patterns = "* .* */* ** **/a.csv d/** d?/*.csv {a,d/a,a}.csv [a-b].?sv **/_f/* d/*/a.csv x/*"
    for pattern in patterns.split():
        lake.run(f"""DROP FOREIGN TABLE IF EXISTS local; CREATE FOREIGN TABLE local ()
            SERVER simd_files OPTIONS (filename '{folder}/{pattern}')""")
        local = lake.run("SELECT * FROM simd_fdw_files('local')")
        expected = [row[0].replace(str(folder), "tree") for row in local]
        same((pattern, names(lake, f"tree/{pattern}")), (pattern, expected))


def test_conditions_cut_the_listing_short(lake):
    for i in range(6):
        lake.put(f"hive/year={2020 + i // 2}/month={1 + i % 2}/x/p.csv", rows(i, 1))
    for pattern in ("hive/year=*/month=*/x/*.csv", "hive/*/month=*/x/*", "hive/**"):
        lake.table(pattern, PARTITIONED)
        lake.proxy.start_over()
        same(lake.total("t WHERE year = 2021 AND month > 1"), (1, 3))
        assert not re.search("2020|2022|month(%3D|=)1", str([p for _, p, _ in lake.proxy.seen]))
        same(lake.total("t WHERE year = 1999"), (0, None))
        same(lake.total("t WHERE month IS NOT NULL AND (year = 2020 OR month = 2)"), (4, 9))
        same(lake.total("t WHERE year = (SELECT 2022)"), (2, 9))


def test_the_inner_of_two_values_counts(lake):
    lake.put("twice/year=2020/again/year=2021/a.csv", rows(0, 3))
    spelled = "year=2020/again/year=*/* year=*/*/year=*/** */again/year=2021/* */again/y[e]ar=*/*"
    for (
        pattern
    ) in f"{spelled} ** **/*.csv */*/*/* year=*/** year=2020/*/y*/* */again/*=*/*".split():
        lake.table(f"twice/{pattern}", PARTITIONED)
        same((lake.total("t WHERE year = 2021"), pattern), (total(3), pattern))
        same(lake.total("t WHERE year = 2020"), (0, None))


def test_an_object_that_is_replaced_is_an_error(lake):
    for ignores_condition in (False, True):

        def replace(exchange, ignores_condition=ignores_condition):
            lake.put("moving.csv", LARGE[:900_000].replace(b"plain", b"other") + LARGE[900_000:])
            if ignores_condition:
                del exchange.headers["If-Match"]
            exchange.forward()

        lake.proxy.start_over()
        lake.put("moving.csv", LARGE)
        lake.table("moving.csv")
        lake.run("SET simd_fdw.enable_read_ahead = off")
        statement = lake.plan_ahead()
        lake.proxy.start_over(first_times(1, replace, lambda e: "=0-" not in e.headers["Range"]))
        lake.refusal(statement, "58030", 's3://lake/in/moving.csv" was replaced')


def test_a_table_that_is_ruled_out_is_not_listed(lake):
    lake.put("unread/a.csv", LARGE[:1000])
    lake.table("unread/*.csv")
    lake.run(PARALLEL)
    lake.proxy.start_over()
    same(lake.run("SELECT * FROM t WHERE 1 = 0"), [])
    same(lake.proxy.seen, [])


def test_the_index_fetches_only_its_blocks(lake):
    lake.large_table()
    lake.run("SELECT simd_fdw_index('t'); SET simd_fdw.enable_sampling = off")
    lake.run("EXPLAIN SELECT * FROM t")
    lake.proxy.start_over()
    same(lake.total("t WHERE id IN (60000, 90000)"), (2, 150000))
    spans = [re.findall(r"\d+", headers["Range"]) for _, headers in lake.reads()]
    assert sum(int(last) - int(first) for first, last in spans) < len(LARGE) / 4, spans
    same(lake.total("t WHERE id >= 10"), (LARGE_COUNT - 10, total(LARGE_COUNT)[1] - 45))
    lake.table("larg*.csv")
    lake.run("SELECT simd_fdw_index('t'); EXPLAIN SELECT * FROM t")
    lake.proxy.start_over()
    same(lake.run("SELECT count(*) FROM t"), [(LARGE_COUNT,)])
    same(lake.reads(), [])


def test_inference_and_import(lake):
    lake.put("shop/orders.csv.gz", b"id,price\n1,2.5\n2,4\n")
    lake.put("shop/sales/year=2024/a.csv", b"id,city\n3,Oslo\n4,Lima\n")
    lake.run("""SELECT simd_fdw_create('one', 'shop/sales/year=*/*.csv', '{"server": "lake"}')""")
    same(lake.run("SELECT id, city, year FROM one"), [(3, "Oslo", 2024), (4, "Lima", 2024)])
    lake.run("IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO s; ANALYZE orders")
    same((lake.total("orders"), lake.total("sales")), ((2, 3), (2, 7)))


def test_a_load_takes_each_object_once(lake):
    lake.table("inbox/*")
    lake.run(f"CREATE TABLE target ({COLUMNS})")
    for count in (1, 2, 3):
        lake.put(f"inbox/{count}.csv{'.gz' * (count == 2)}", rows(10 * count - 10, 10).rstrip())
        lake.run("SELECT simd_fdw_load('t', 'target')")
        same(lake.total("target"), total(10 * count))
    lake.proxy.start_over()
    lake.run("SELECT simd_fdw_load('t', 'target')")
    same(lake.reads(), [])
    lake.put("inbox/1.csv", rows(0, 10).rstrip())
    lake.run("SELECT simd_fdw_load('t', 'target')")
    same(lake.total("target"), total(30))
