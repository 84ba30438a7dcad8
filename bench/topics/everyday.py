"""The everyday suite: a year of orders, and queries as analysts type them."""

from collections.abc import Iterator

from harness.comparison import Bench, Comparison, SuiteTargets
from harness.datasets import Dataset, Store, columns
from harness.suite import DECLARED, INFERRED, Query, Source, Suite, run_suite

ORDERS = Dataset(
    "orders",
    "orders",
    1_450_000,
    columns("bigint", "order_id")
    + columns("integer", "customer_id store_id")
    + (("ordered_at", "timestamp"), ("paid_at", "timestamptz"), ("shipped_at", "timestamp"))
    + columns("text", "status channel country category")
    + columns("integer", "quantity")
    + columns("numeric(15,2)", "amount discount")
    + (("weight_kg", "float8"), ("is_gift", "boolean"))
    + columns("text", "email product note"),
)
STORES = Dataset(
    "stores",
    "stores",
    1,
    columns("integer", "store_id")
    + columns("text", "store_name region")
    + columns("numeric(15,2)", "tax_rate"),
)
JOIN = Query(
    "join-lookup",
    """SELECT s.region, count(*) AS orders, sum(o.amount) AS revenue
    FROM orders o JOIN stores s ON s.store_id = o.store_id GROUP BY s.region ORDER BY s.region""",
)
QUERIES = [
    Query(
        "by-month",
        """SELECT date_trunc('month', ordered_at) AS month, count(*) AS orders,
        sum(amount) AS revenue FROM orders GROUP BY 1 ORDER BY 1""",
        polars="""orders.group_by(pl.col('ordered_at').dt.truncate('1mo'))
        .agg(pl.len(), pl.col('amount').sum()).sort('ordered_at')""",
    ),
    Query(
        "by-day",
        """SELECT ordered_at::date AS day, sum(amount) AS revenue, avg(amount) AS basket FROM orders
        WHERE ordered_at >= '2024-10-01' AND status <> 'cancelled' GROUP BY 1 ORDER BY 1""",
    ),
    Query(
        "by-hour",
        """SELECT extract(hour FROM ordered_at) AS hour, channel, count(*) AS orders
        FROM orders GROUP BY 1, 2 ORDER BY 1, 2""",
    ),
    Query(
        "by-local-day",
        """SELECT (paid_at AT TIME ZONE 'Europe/Berlin')::date AS day, sum(amount) AS revenue
        FROM orders WHERE country = 'DE' GROUP BY 1 ORDER BY 1""",
        clickhouse="""SELECT toDate(paid_at, 'Europe/Berlin') AS day, sum(amount) AS revenue
        FROM orders WHERE country = 'DE' GROUP BY 1 ORDER BY 1""",
        polars="""orders.filter(country='DE')
        .group_by(pl.col('paid_at').dt.convert_time_zone('Europe/Berlin').dt.date())
        .agg(pl.col('amount').sum()).sort('paid_at')""",
    ),
    Query(
        "month-label",
        """SELECT to_char(ordered_at, 'YYYY-MM') AS month, category, sum(quantity) AS units
        FROM orders GROUP BY 1, 2 ORDER BY 1, 2""",
        **dict.fromkeys(
            ("duckdb", "polars"),
            """SELECT strftime(ordered_at, '%Y-%m') AS month, category, sum(quantity) AS units
            FROM orders GROUP BY 1, 2 ORDER BY 1, 2""",
        ),
        clickhouse="""SELECT formatDateTime(ordered_at, '%Y-%m') AS month, category,
        sum(quantity) AS units FROM orders GROUP BY 1, 2 ORDER BY 1, 2""",
    ),
    Query(
        "histogram",
        """SELECT floor(amount / 50) * 50 AS bucket, count(*) AS orders FROM orders
        WHERE amount IS NOT NULL GROUP BY 1 ORDER BY 1""",
    ),
    Query(
        "size-classes",
        """SELECT CASE WHEN amount < 20 THEN 'small' WHEN amount < 200 THEN 'medium'
        WHEN amount >= 200 THEN 'large' ELSE 'unknown' END AS size, count(*) AS orders,
        avg(quantity) AS units FROM orders GROUP BY 1 ORDER BY 1""",
    ),
    Query(
        "conditional-sums",
        """SELECT country, sum(CASE WHEN status = 'returned' THEN amount ELSE 0 END) AS returned,
        sum(CASE WHEN status IN ('delivered', 'shipped') THEN amount ELSE 0 END) AS kept
        FROM orders GROUP BY country ORDER BY country""",
    ),
    Query(
        "filters",
        """SELECT category, count(*) FILTER (WHERE channel = 'web') AS web,
        count(*) FILTER (WHERE channel = 'app') AS app, sum(amount) FILTER (WHERE is_gift) AS gifts
        FROM orders GROUP BY category ORDER BY category""",
    ),
    Query(
        "net-revenue",
        """SELECT channel, sum(amount - coalesce(discount, 0)) AS net, count(discount) AS discounted
        FROM orders WHERE status NOT IN ('cancelled', 'returned') GROUP BY channel ORDER BY 1""",
    ),
    Query(
        "return-rate",
        """SELECT category, 100.0 * sum(CASE WHEN status = 'returned' THEN 1 ELSE 0 END) / count(*)
        AS percent FROM orders GROUP BY category ORDER BY category""",
    ),
    Query(
        "unit-price",
        """SELECT category, avg(amount / nullif(quantity, 0)) AS price FROM orders
        GROUP BY category ORDER BY category""",
        clickhouse="""SELECT category, avg(toFloat64(amount) / nullif(quantity, 0)) AS price
        FROM orders GROUP BY category ORDER BY category""",
    ),
    Query(
        "float-statistics",
        """SELECT country, avg(weight_kg) AS mean, stddev_samp(weight_kg) AS spread,
        max(weight_kg) AS heaviest FROM orders GROUP BY country ORDER BY country""",
    ),
    Query(
        "two-columns",
        "SELECT count(*) AS orders, sum(discount) AS given FROM orders WHERE discount * 4 > amount",
    ),
    Query(
        "late-shipments",
        """SELECT country, count(*) AS late FROM orders
        WHERE shipped_at > ordered_at + interval '3 days' GROUP BY country ORDER BY country""",
    ),
    Query(
        "hours-to-ship",
        """SELECT channel, avg(extract(epoch FROM shipped_at - ordered_at)) / 3600 AS hours
        FROM orders WHERE shipped_at IS NOT NULL GROUP BY channel ORDER BY channel""",
        clickhouse="""SELECT channel, avg(shipped_at - ordered_at) / 3600 AS hours
        FROM orders WHERE shipped_at IS NOT NULL GROUP BY channel ORDER BY channel""",
        polars="""orders.drop_nulls('shipped_at').group_by('channel').agg(
        (pl.col('shipped_at') - pl.col('ordered_at')).dt.total_seconds().mean() / 3600)
        .sort('channel')""",
    ),
    Query(
        "search",
        """SELECT count(*) AS orders, sum(amount) AS revenue FROM orders
        WHERE product ILIKE '%wireless%' OR note ILIKE '%refund%'""",
    ),
    Query(
        "one-customer",
        """SELECT order_id, ordered_at, product, amount FROM orders
        WHERE lower(email) LIKE '%.1234@%' ORDER BY ordered_at, order_id""",
    ),
    Query(
        "by-domain",
        """SELECT split_part(email, '@', 2) AS domain, count(*) AS orders FROM orders
        GROUP BY 1 ORDER BY 2 DESC, 1""",
        clickhouse="""SELECT splitByChar('@', email)[2] AS domain, count(*) AS orders FROM orders
        GROUP BY 1 ORDER BY 2 DESC, 1""",
    ),
    Query(
        "by-prefix",
        """SELECT upper(left(product, 3)) AS prefix, sum(quantity) AS units FROM orders
        GROUP BY 1 ORDER BY 1""",
    ),
    Query(
        "distinct-overall",
        """SELECT count(DISTINCT customer_id) AS customers, count(DISTINCT product) AS products
        FROM orders""",
    ),
    Query(
        "distinct-by-group",
        """SELECT country, count(DISTINCT email) AS addresses FROM orders
        GROUP BY country ORDER BY country""",
    ),
    Query(
        "weekly-customers",
        """SELECT date_trunc('week', ordered_at) AS week, count(DISTINCT customer_id) AS customers
        FROM orders GROUP BY 1 ORDER BY 1""",
        polars="""orders.group_by(pl.col('ordered_at').dt.truncate('1w'))
        .agg(pl.col('customer_id').n_unique()).sort('ordered_at')""",
    ),
    Query("combinations", "SELECT DISTINCT country, channel, status FROM orders ORDER BY 1, 2, 3"),
    Query(
        "top-products",
        """SELECT product, sum(amount) AS revenue FROM orders WHERE amount IS NOT NULL
        GROUP BY product ORDER BY revenue DESC, product LIMIT 10""",
    ),
    Query(
        "top-addresses",
        """SELECT lower(email) AS address, count(*) AS orders, max(ordered_at) AS latest FROM orders
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10""",
    ),
    Query("top-rows", "SELECT * FROM orders ORDER BY amount DESC NULLS LAST, order_id LIMIT 20"),
    Query(
        "duplicates",
        """SELECT order_id, count(*) AS copies FROM orders GROUP BY order_id HAVING count(*) > 1
        ORDER BY order_id""",
    ),
    Query(
        "median",
        """SELECT channel, percentile_cont(0.5) WITHIN GROUP (ORDER BY weight_kg) AS median
        FROM orders GROUP BY channel ORDER BY channel""",
        clickhouse="""SELECT channel, quantileExactInclusive(0.5)(weight_kg) AS median
        FROM orders GROUP BY channel ORDER BY channel""",
        polars="""SELECT channel, median(weight_kg) AS median
        FROM orders GROUP BY channel ORDER BY channel""",
    ),
    JOIN,
]


def everyday_sources(store: Store) -> list[Source]:
    nullable = ("shipped_at", "amount", "discount", "note")
    return [
        Source("orders", store.path(ORDERS), ORDERS.columns, nullable=nullable),
        Source("stores", store.path(STORES), STORES.columns, lookup=True),
    ]


def everyday_suite(store: Store) -> Suite:
    manners = {DECLARED: "Everyday", INFERRED: "Everyday, inferred types"}
    return Suite("everyday", manners, everyday_sources(store), QUERIES)


def join_row(in_suite: Comparison) -> Comparison:
    """The join has a target of its own beside the loaded table."""
    entries = [entry for entry in in_suite.entries if entry.heading in ("simd_fdw", "Table")]
    title = "A large file joined to a small table, grouped"
    targets: SuiteTargets = {"Table": (3, None)}
    return Comparison(title, JOIN.name, *entries, limit_s=in_suite.limit_s, suite=targets)


def comparisons(bench: Bench) -> Iterator[list[Comparison]]:
    if not any(bench.wants(query.name) for query in QUERIES):
        return
    for heat in run_suite(bench, everyday_suite(bench.store)):
        is_join = heat[0].name == JOIN.name and 1 in bench.processes
        yield [*heat, join_row(heat[0])] if is_join else heat
