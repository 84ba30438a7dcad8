"""The web analytics suite: a month of page views in 100 columns, of which a query reads a few."""

from collections.abc import Iterator

from harness.comparison import Bench, Comparison
from harness.datasets import Dataset, Pairs, Store, columns
from harness.suite import ANALYTICS_TARGETS, DECLARED, Query, Source, Suite, run_suite


def series(type_name: str, stem: str, count: int) -> Pairs:
    return tuple((f"{stem}_{number}", type_name) for number in range(1, count + 1))


HITS = Dataset(
    "hits",
    "hits",
    450_000,
    (("hit_id", "bigint"), ("hit_time", "timestamp"), ("hit_date", "date"))
    + (("site_id", "integer"), ("user_id", "bigint"))
    + columns("integer", "client_ip region_id")
    + columns("smallint", "os screen_width screen_height")
    + columns("text", "phone_model title url referer search_phrase")
    + columns("bigint", "url_hash")
    + columns("smallint", "search_engine ad_network traffic_source is_refresh is_link is_download")
    + columns("integer", "seconds_on_page session_id")
    + series("smallint", "flag", 28)
    + series("smallint", "code", 24)
    + series("integer", "timing", 12)
    + series("text", "tag", 12),
)
TARGETS = ANALYTICS_TARGETS | {"Table": (2, 0.7)}
HOST = r"'^https?://(?:www\.)?([^/]+)/.*$'"
ONE_SITE = "site_id = 62 AND hit_date >= '2024-07-01' AND hit_date <= '2024-07-21'"
SUMS = ", ".join(f"sum(screen_width + {number}) AS s{number}" for number in range(60))
TIMINGS = ", ".join(f"sum(timing_{n}) AS t{n}, sum(code_{n}) AS c{n}" for n in range(1, 13))

# Every ORDER BY is total, so that all contenders keep the same rows under LIMIT.
PLAIN_QUERIES = {
    "count": "SELECT count(*) FROM hits",
    "ad-clicks": "SELECT count(*) FROM hits WHERE ad_network <> 0",
    "totals": """SELECT sum(seconds_on_page) AS seconds, count(*) AS n, avg(screen_width) AS width,
        min(hit_date) AS first_day, max(hit_date) AS last_day FROM hits""",
    "users": "SELECT count(DISTINCT user_id) FROM hits",
    "phrases": "SELECT count(DISTINCT search_phrase) FROM hits",
    "by-network": """SELECT ad_network, count(*) AS n FROM hits WHERE ad_network <> 0
        GROUP BY ad_network ORDER BY n DESC, ad_network""",
    "region-users": """SELECT region_id, count(DISTINCT user_id) AS users FROM hits
        GROUP BY region_id ORDER BY users DESC, region_id LIMIT 10""",
    "region-report": """SELECT region_id, sum(ad_network) AS ads, count(*) AS n,
        avg(screen_width) AS width, count(DISTINCT user_id) AS users FROM hits
        GROUP BY region_id ORDER BY n DESC, region_id LIMIT 10""",
    "phone-users": """SELECT os, phone_model, count(DISTINCT user_id) AS users FROM hits
        WHERE phone_model <> '' GROUP BY os, phone_model
        ORDER BY users DESC, os, phone_model LIMIT 10""",
    "top-phrases": """SELECT search_phrase, count(*) AS n FROM hits WHERE search_phrase <> ''
        GROUP BY search_phrase ORDER BY n DESC, search_phrase LIMIT 10""",
    "phrase-users": """SELECT search_phrase, count(DISTINCT user_id) AS users FROM hits
        WHERE search_phrase <> '' GROUP BY search_phrase
        ORDER BY users DESC, search_phrase LIMIT 10""",
    "top-users": """SELECT user_id, count(*) AS n FROM hits GROUP BY user_id
        ORDER BY n DESC, user_id LIMIT 10""",
    "user-minutes": """SELECT user_id, extract(minute FROM hit_time) AS m, search_phrase,
        count(*) AS n FROM hits GROUP BY 1, 2, 3 ORDER BY n DESC, 1, 2, 3 LIMIT 10""",
    "one-session": "SELECT hit_id, url FROM hits WHERE session_id BETWEEN 500000000 AND 500020000",
    "url-like": "SELECT count(*) FROM hits WHERE url LIKE '%search%'",
    "title-like": """SELECT search_phrase, min(url) AS url1, min(title) AS title1, count(*) AS n,
        count(DISTINCT user_id) AS users FROM hits
        WHERE title LIKE '%Search%' AND url NOT LIKE '%.search%' AND search_phrase <> ''
        GROUP BY search_phrase ORDER BY n DESC, search_phrase LIMIT 10""",
    "first-rows": "SELECT * FROM hits WHERE url LIKE '%search%' ORDER BY hit_time, hit_id LIMIT 10",
    "first-phrases": """SELECT search_phrase FROM hits WHERE search_phrase <> ''
        ORDER BY hit_time, search_phrase LIMIT 10""",
    "url-lengths": """SELECT site_id, avg(length(url)) AS chars, count(*) AS n FROM hits
        WHERE url <> '' GROUP BY site_id HAVING count(*) > 5
        ORDER BY chars DESC, site_id LIMIT 25""",
    "title-lengths": """SELECT os, avg(length(title)) AS mean, max(length(title)) AS longest
        FROM hits GROUP BY os ORDER BY os""",
    "sixty-sums": f"SELECT {SUMS} FROM hits",
    "many-columns": f"SELECT traffic_source, {TIMINGS} FROM hits GROUP BY 1 ORDER BY 1",
    "unique-groups": """SELECT hit_id, client_ip, count(*) AS n, sum(is_refresh) AS refreshes,
        avg(screen_width) AS width FROM hits GROUP BY hit_id, client_ip
        ORDER BY n DESC, hit_id LIMIT 10""",
    "top-urls": "SELECT url, count(*) AS n FROM hits GROUP BY url ORDER BY n DESC, url LIMIT 10",
    "subnets": """SELECT client_ip - client_ip % 256 AS subnet, count(*) AS n FROM hits
        GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10""",
    "site-titles": f"""SELECT title, count(*) AS n FROM hits WHERE {ONE_SITE} AND is_refresh = 0
        AND title <> '' GROUP BY title ORDER BY n DESC, title LIMIT 10""",
    "site-sources": f"""SELECT traffic_source, search_engine,
        CASE WHEN search_engine = 0 AND ad_network = 0 THEN referer ELSE '' END AS origin, url,
        count(*) AS n FROM hits WHERE {ONE_SITE} AND is_refresh = 0 GROUP BY 1, 2, 3, 4
        ORDER BY n DESC, 1, 2, 3, 4 LIMIT 10 OFFSET 100""",
}
BY_HOST = rf"""SELECT regexp_replace(referer, {HOST}, '\1') AS host, avg(length(referer)) AS chars,
    count(*) AS n FROM hits WHERE referer <> '' GROUP BY 1 ORDER BY n DESC, 1 LIMIT 25"""
QUERIES = [
    *(Query(name, sql) for name, sql in PLAIN_QUERIES.items()),
    Query(
        "referer-hosts",
        BY_HOST,
        polars=f"""hits.filter(pl.col('referer') != '')
        .group_by(host=pl.col('referer').str.replace(r{HOST}, '$1'))
        .agg(chars=pl.col('referer').str.len_chars().mean(), n=pl.len())
        .sort('n', 'host', descending=[True, False]).head(25)""",
    ),
    Query(
        "site-minutes",
        f"""SELECT date_trunc('minute', hit_time) AS m, count(*) AS n FROM hits WHERE {ONE_SITE}
        GROUP BY 1 ORDER BY 1 LIMIT 10 OFFSET 100""",
        polars="""hits.filter(pl.col('hit_date').is_between(pl.date(2024, 7, 1),
        pl.date(2024, 7, 21)), site_id=62).group_by(pl.col('hit_time').dt.truncate('1m')).len()
        .sort('hit_time').slice(100, 10)""",
    ),
]


def web_suite(store: Store) -> Suite:
    hits = Source("hits", store.path(HITS), HITS.columns, header=False)
    return Suite("web", {DECLARED: "Web analytics"}, [hits], QUERIES, TARGETS)


def comparisons(bench: Bench) -> Iterator[list[Comparison]]:
    if any(bench.wants(query.name) for query in QUERIES):
        yield from run_suite(bench, web_suite(bench.store))
