"""The reports suite: queries of many steps on a star schema, every table of which is a file."""

from collections.abc import Iterator

from harness.comparison import Bench, Comparison, SuiteTargets
from harness.datasets import Dataset, columns
from harness.suite import DECLARED, Source, Suite, run_suite

from topics.analyst import query

TARGETS: SuiteTargets = {"Table": (4, 1), "DuckDB": (9, 1)}
SALES = columns("integer", "day_id item_id customer_id branch_id ticket quantity") + columns(
    "numeric(15,2)", "price paid cost"
)
DAY = (("day_id", "integer"), ("day", "date"), *columns("integer", "year quarter month week"))
ITEM = (("item_id", "integer"), *columns("text", "department class brand"))
CUSTOMER = (("customer_id", "integer"), *columns("text", "name state"), ("birth_year", "integer"))
FILES = [
    Dataset("shop", "shop-sales", 2_000_000, SALES),
    Dataset("web", "web-sales", 1_000_000, SALES),
    Dataset("days", "days", 1, DAY),
    Dataset("items", "items", 1, ITEM),
    Dataset("customers", "customers", 100_000, CUSTOMER),
]
BOTH = "(SELECT 'shop' AS channel, * FROM shop UNION ALL SELECT 'web', * FROM web)"

QUERIES = [
    query(
        "moved-online",
        f"""WITH yearly AS (SELECT customer_id, name, year, channel, sum(paid) AS total
        FROM {BOTH} s JOIN days USING (day_id) JOIN customers USING (customer_id)
        GROUP BY 1, 2, 3, 4)
        SELECT s2.customer_id, s2.name FROM yearly s1, yearly s2, yearly w1, yearly w2
        WHERE s2.customer_id = s1.customer_id AND w1.customer_id = s1.customer_id
        AND w2.customer_id = s1.customer_id AND s1.channel = 'shop' AND s2.channel = 'shop'
        AND w1.channel = 'web' AND w2.channel = 'web' AND s1.year = 2022 AND w1.year = 2022
        AND s2.year = 2023 AND w2.year = 2023 AND w2.total * s1.total > 4 * s2.total * w1.total
        ORDER BY 1 LIMIT 100""",
    ),
    query(
        "three-quarters",
        f"""WITH q AS (SELECT state, channel, year, quarter, sum(paid) AS total
        FROM {BOTH} s JOIN days USING (day_id) JOIN customers USING (customer_id)
        GROUP BY 1, 2, 3, 4)
        SELECT a.state, b.total - a.total, c.total - b.total, e.total - d.total, f.total - e.total
        FROM q a JOIN q b USING (state, year, channel) JOIN q c USING (state, year, channel)
        JOIN q d USING (state, year) JOIN q e USING (state, year) JOIN q f USING (state, year)
        WHERE year = 2023 AND a.channel = 'shop' AND d.channel = 'web' AND e.channel = 'web'
        AND f.channel = 'web' AND a.quarter = 1 AND b.quarter = 2 AND c.quarter = 3
        AND d.quarter = 1 AND e.quarter = 2 AND f.quarter = 3""",
    ),
    query(
        "above-branch-average",
        """WITH spent AS (SELECT customer_id, branch_id, sum(paid) AS total
        FROM shop JOIN days USING (day_id) WHERE year = 2022 GROUP BY 1, 2)
        SELECT name, total FROM spent a JOIN customers USING (customer_id)
        WHERE total > (SELECT 3 * avg(total) FROM spent b WHERE b.branch_id = a.branch_id)
        ORDER BY total DESC, name LIMIT 100""",
    ),
    query(
        "above-state-average",
        """WITH spent AS (SELECT customer_id, state, sum(paid) AS total
        FROM web JOIN customers USING (customer_id) GROUP BY 1, 2)
        SELECT state, count(*) FROM spent a
        WHERE total > 1.5 * (SELECT avg(total) FROM spent b WHERE b.state = a.state) GROUP BY 1""",
    ),
    query(
        "ranked-rollup",
        """SELECT department, class, total, rank() OVER (PARTITION BY level,
        CASE WHEN level = 0 THEN department END ORDER BY total DESC)
        FROM (SELECT department, class, grouping(department, class) AS level,
        sum(paid - cost) AS total FROM shop JOIN items USING (item_id) JOIN days USING (day_id)
        WHERE year = 2023 GROUP BY ROLLUP (department, class)) r""",
    ),
    query(
        "best-of-rollup",
        """SELECT * FROM (SELECT *, rank() OVER (PARTITION BY department ORDER BY total DESC) AS n
        FROM (SELECT department, class, brand, quarter, branch_id, sum(price * quantity) AS total
        FROM shop JOIN items USING (item_id) JOIN days USING (day_id) WHERE year = 2024
        GROUP BY ROLLUP (department, class, brand, quarter, branch_id)) r) ranked WHERE n <= 20""",
    ),
    query(
        "channels-rollup",
        f"""SELECT channel, branch_id, sum(paid), sum(paid - cost) FROM {BOTH} s
        JOIN days USING (day_id) WHERE day BETWEEN '2023-03-01' AND '2023-08-31'
        GROUP BY ROLLUP (channel, branch_id)""",
    ),
    query(
        "week-on-year",
        f"""WITH weekly AS (SELECT week, department, sum(paid) AS total FROM {BOTH} s
        JOIN days USING (day_id) JOIN items USING (item_id) GROUP BY 1, 2)
        SELECT a.department, count(*), max(b.total - a.total) FROM weekly a
        JOIN weekly b ON b.department = a.department AND b.week = a.week + 52 GROUP BY 1""",
    ),
    query(
        "odd-months",
        """WITH monthly AS (SELECT brand, branch_id, year, month, sum(paid) AS total,
        avg(sum(paid)) OVER (PARTITION BY brand, branch_id, year) AS mean,
        rank() OVER (PARTITION BY brand, branch_id ORDER BY year, month) AS n
        FROM shop JOIN items USING (item_id) JOIN days USING (day_id)
        WHERE year IN (2022, 2023) GROUP BY 1, 2, 3, 4)
        SELECT m.brand, m.branch_id, m.month, m.total, a.total, b.total FROM monthly m
        JOIN monthly a ON a.brand = m.brand AND a.branch_id = m.branch_id AND a.n = m.n - 1
        JOIN monthly b ON b.brand = m.brand AND b.branch_id = m.branch_id AND b.n = m.n + 1
        WHERE m.year = 2023 AND m.total > 3 * m.mean ORDER BY m.total DESC, 1, 2 LIMIT 100""",
    ),
    query(
        "both-channels",
        """SELECT count(*) FROM (SELECT name, week FROM shop JOIN customers USING (customer_id)
        JOIN days USING (day_id) WHERE year = 2021 INTERSECT SELECT name, week FROM web
        JOIN customers USING (customer_id) JOIN days USING (day_id) WHERE year = 2021) b""",
    ),
    query(
        "best-customers",
        """WITH frequent AS (SELECT item_id FROM shop GROUP BY item_id HAVING count(*) > 200),
        spent AS (SELECT customer_id, sum(paid) AS total FROM shop GROUP BY 1)
        SELECT state, sum(paid) FROM web JOIN customers USING (customer_id)
        WHERE item_id IN (SELECT item_id FROM frequent) AND customer_id IN (SELECT customer_id
        FROM spent WHERE total > 1.5 * (SELECT avg(total) FROM spent
        WHERE customer_id IS NOT NULL)) GROUP BY 1""",
    ),
    query(
        "one-channel-only",
        """WITH s AS (SELECT customer_id, item_id FROM shop JOIN days USING (day_id)
        WHERE year = 2024 GROUP BY 1, 2), w AS (SELECT customer_id, item_id FROM web
        JOIN days USING (day_id) WHERE year = 2024 GROUP BY 1, 2)
        SELECT count(s.item_id), count(w.item_id), count(*) FROM s
        FULL JOIN w ON w.customer_id = s.customer_id AND w.item_id = s.item_id""",
    ),
]


def comparisons(bench: Bench) -> Iterator[list[Comparison]]:
    if any(bench.wants(each.name) for each in QUERIES):
        sources = [Source(file.name, bench.store.path(file), file.columns) for file in FILES]
        yield from run_suite(
            bench, Suite("reports", {DECLARED: "Reports"}, sources, QUERIES, TARGETS)
        )
