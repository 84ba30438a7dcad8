"""The analyst suite: the everyday file, and the questions that come after GROUP BY.

A query with a large result is summed up by an outer one, so that printing it is not what is timed.
"""

from collections.abc import Iterator

from harness.comparison import Bench, Comparison, SuiteTargets
from harness.suite import DECLARED, Query, Suite, run_suite

from topics.everyday import everyday_sources

TARGETS: SuiteTargets = {"Table": (5, 1), "DuckDB": (4, 1)}


def query(name: str, sql: str, duckdb: str | None = None) -> Query:
    return Query(name, sql, duckdb, clickhouse="", polars="")


WINDOWS = [
    query(
        "top-three",
        """SELECT category, order_id, amount FROM (SELECT category, order_id, amount,
        rank() OVER (PARTITION BY category ORDER BY amount DESC NULLS LAST) AS place
        FROM orders) ranked WHERE place <= 3""",
    ),
    query(
        "latest-by-number",
        """SELECT status, count(*) FROM (SELECT status, row_number() OVER
        (PARTITION BY customer_id ORDER BY ordered_at DESC, order_id DESC) AS n FROM orders) o
        WHERE n = 1 GROUP BY status""",
    ),
    query(
        "latest-distinct-on",
        """SELECT status, count(*) FROM (SELECT DISTINCT ON (customer_id) status FROM orders
        ORDER BY customer_id, ordered_at DESC, order_id DESC) o GROUP BY status""",
    ),
    query(
        "running-total",
        """SELECT country, max(total), avg(total) FROM (SELECT country,
        sum(amount) OVER (PARTITION BY country ORDER BY ordered_at) AS total FROM orders) o
        GROUP BY country""",
    ),
    query(
        "customer-running-total",
        """SELECT count(*) FROM (SELECT sum(amount) OVER (PARTITION BY customer_id
        ORDER BY ordered_at, order_id) AS spent FROM orders) o WHERE spent > 1000""",
    ),
    query(
        "moving-average",
        """SELECT store_id, max(mean) FROM (SELECT store_id, avg(weight_kg) OVER
        (PARTITION BY store_id ORDER BY ordered_at, order_id
        ROWS BETWEEN 6 PRECEDING AND CURRENT ROW) AS mean FROM orders) o GROUP BY store_id""",
    ),
    query(
        "last-hour",
        """SELECT channel, max(busy) FROM (SELECT channel, count(*) OVER (PARTITION BY channel
        ORDER BY ordered_at RANGE BETWEEN INTERVAL '1 hour' PRECEDING AND CURRENT ROW) AS busy
        FROM orders) o GROUP BY channel""",
    ),
    query(
        "share-of-customer",
        """SELECT count(*) FROM (SELECT amount, sum(amount) OVER (PARTITION BY customer_id) AS total
        FROM orders) o WHERE amount > total / 2""",
    ),
    query(
        "above-average",
        """SELECT category, count(*) FROM (SELECT category, amount,
        avg(amount) OVER (PARTITION BY category) AS mean FROM orders) o
        WHERE amount > 3 * mean GROUP BY category""",
    ),
    query(
        "share-by-month",
        """SELECT date_trunc('month', ordered_at) AS month, country,
        sum(amount) / sum(sum(amount)) OVER (PARTITION BY date_trunc('month', ordered_at))
        FROM orders GROUP BY 1, 2""",
        """SELECT month, country, revenue / sum(revenue) OVER (PARTITION BY month) FROM
        (SELECT date_trunc('month', ordered_at) AS month, country, sum(amount) AS revenue
        FROM orders GROUP BY 1, 2)""",
    ),
    query(
        "gaps",
        """SELECT count(*) FILTER (WHERE ordered_at - before < INTERVAL '1 day'), count(before)
        FROM (SELECT ordered_at, lag(ordered_at) OVER (PARTITION BY customer_id
        ORDER BY ordered_at) AS before FROM orders) o""",
    ),
    query(
        "sessions",
        """WITH starts AS (SELECT customer_id, ordered_at, CASE WHEN ordered_at - lag(ordered_at)
        OVER (PARTITION BY customer_id ORDER BY ordered_at) <= INTERVAL '30 minutes'
        THEN 0 ELSE 1 END AS is_new FROM orders),
        numbered AS (SELECT customer_id, sum(is_new) OVER (PARTITION BY customer_id
        ORDER BY ordered_at) AS visit FROM starts)
        SELECT count(*), max(n) FROM (SELECT count(*) AS n FROM numbered
        GROUP BY customer_id, visit) s""",
    ),
    query(
        "deciles",
        """SELECT decile, min(amount), max(amount) FROM (SELECT amount,
        ntile(10) OVER (ORDER BY amount) AS decile FROM orders WHERE amount IS NOT NULL) o
        GROUP BY decile""",
    ),
    query(
        "first-channel",
        """SELECT first, channel, count(*), max(place) FROM (SELECT channel,
        first_value(channel) OVER (PARTITION BY email ORDER BY ordered_at, order_id) AS first,
        dense_rank() OVER (PARTITION BY store_id ORDER BY quantity) AS place FROM orders) o
        GROUP BY 1, 2""",
    ),
]
GROUPS = [
    query(
        "rollup",
        """SELECT country, category, channel, grouping(country, category, channel), count(*),
        sum(amount) FROM orders GROUP BY ROLLUP (country, category, channel)""",
    ),
    query(
        "cube",
        """SELECT status, channel, is_gift, avg(amount), max(weight_kg) FROM orders
        GROUP BY CUBE (status, channel, is_gift)""",
    ),
    query(
        "paths",
        """SELECT path, count(*) FROM (SELECT string_agg(channel, '>' ORDER BY ordered_at, order_id)
        AS path FROM orders GROUP BY customer_id) o GROUP BY path ORDER BY 2 DESC, 1 LIMIT 20""",
    ),
    query(
        "baskets",
        """SELECT cardinality(kinds), count(*) FROM (SELECT array_agg(DISTINCT category) AS kinds
        FROM orders GROUP BY customer_id) o GROUP BY 1""",
        """SELECT len(kinds), count(*) FROM (SELECT array_agg(DISTINCT category) AS kinds
        FROM orders GROUP BY customer_id) o GROUP BY 1""",
    ),
    query(
        "mode",
        """SELECT category, mode() WITHIN GROUP (ORDER BY country), count(*) FROM orders
        GROUP BY category""",
    ),
    query(
        "correlation",
        """SELECT country, covar_samp(amount, quantity), corr(amount, quantity),
        regr_slope(amount, quantity) FROM orders GROUP BY country""",
    ),
]
TEXTS = [
    query(
        "regexp-filter",
        """SELECT count(*) FROM orders WHERE email ~ '^(anna|ben)[.][0-9]+@(mail|post)[.].*'
        AND note ~* '.*(refund|urgent).*'""",
        """SELECT count(*) FROM orders WHERE email ~ '^(anna|ben)[.][0-9]+@(mail|post)[.].*'
        AND regexp_matches(note, 'refund|urgent', 'i')""",
    ),
    query(
        "regexp-key",
        r"""SELECT regexp_replace(email, '^[^@]+@([^.]+)\..*$', '\1'), count(*) FROM orders
        GROUP BY 1""",
    ),
    query(
        "model-numbers",
        """SELECT substring(product FROM '[0-9]+$')::int / 10 * 10, sum(quantity) FROM orders
        GROUP BY 1""",
        """SELECT regexp_extract(product, '[0-9]+$')::int // 10 * 10, sum(quantity) FROM orders
        GROUP BY 1""",
    ),
    query(
        "labels",
        """SELECT concat(country, '-', replace(status, 'ed', ''), '-',
        lpad(quantity::text, 3, '0')), count(*) FROM orders GROUP BY 1""",
    ),
    query("hashed-sample", "SELECT count(*), sum(amount) FROM orders WHERE md5(email) < '1'"),
    query(
        "weekdays",
        "SELECT to_char(ordered_at, 'Dy HH24'), count(*) FROM orders GROUP BY 1",
        "SELECT strftime(ordered_at, '%a %H'), count(*) FROM orders GROUP BY 1",
    ),
]
SORTS = [
    query(
        "deep-page",
        """SELECT order_id, amount, email FROM orders
        ORDER BY amount DESC NULLS LAST, order_id, email LIMIT 50 OFFSET 200000""",
    ),
    query(
        "whole-sort",
        """SELECT count(*), max(product) FROM (SELECT product FROM orders
        ORDER BY email, ordered_at, product OFFSET 1000) o""",
    ),
    query("newest", "SELECT * FROM orders ORDER BY ordered_at DESC, order_id DESC LIMIT 1000"),
]
JOINS = [
    query(
        "except",
        """SELECT count(*) FROM (SELECT customer_id FROM orders WHERE channel = 'web'
        EXCEPT SELECT customer_id FROM orders WHERE channel = 'app') o""",
    ),
    query(
        "intersect",
        """SELECT count(*) FROM (SELECT email FROM orders WHERE ordered_at < '2024-07-01'
        INTERSECT SELECT email FROM orders WHERE ordered_at >= '2024-07-01') o""",
    ),
    query(
        "not-in",
        """SELECT count(*), sum(amount) FROM orders WHERE customer_id NOT IN
        (SELECT customer_id FROM orders WHERE status = 'returned')""",
    ),
    query(
        "cte-twice",
        """WITH months AS (SELECT customer_id, extract(month FROM ordered_at)::int AS month,
        sum(amount) AS spent FROM orders GROUP BY 1, 2)
        SELECT a.month, count(*), sum(b.spent - a.spent) FROM months a
        JOIN months b ON b.customer_id = a.customer_id AND b.month = a.month + 1 GROUP BY 1""",
    ),
    query(
        "price-bands",
        """SELECT s.region, count(*) FROM orders o JOIN stores s
        ON o.amount >= s.store_id * 3 AND o.amount < s.store_id * 3 + 3 GROUP BY s.region""",
    ),
]
QUERIES = WINDOWS + GROUPS + TEXTS + SORTS + JOINS


def comparisons(bench: Bench) -> Iterator[list[Comparison]]:
    if any(bench.wants(each.name) for each in QUERIES):
        sources = everyday_sources(bench.store)
        yield from run_suite(
            bench, Suite("analyst", {DECLARED: "Analyst"}, sources, QUERIES, TARGETS)
        )
