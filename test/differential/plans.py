"""The ways to run one query, none of which may change its rows."""

from typing import NamedTuple

DEFAULT_CHUNK = 256 * 1024


class Mismatch(Exception):
    """A wrong answer."""


class Plan(NamedTuple):
    kernel: str
    chunk_size: int
    workers: int = 0
    leader: bool = True

    def settings(self):
        return (
            f"SET simd_fdw.kernel = {self.kernel}; SET simd_fdw.chunk_size = {self.chunk_size};"
            f"SET max_parallel_workers_per_gather = {self.workers};"
            f"SET parallel_leader_participation = {self.leader};"
        )


def find_key(node, key):
    """The values of a key anywhere in a JSON plan."""
    if key in node:
        yield node[key]
    for child in node.get("Plans", ()):
        yield from find_key(child, key)


def first_difference(got, wanted):
    """Says where two outcomes part."""
    if got.rows is None or wanted.rows is None:
        sides = [
            f"{len(o.rows)} rows {o.rows[:3]!r:.300}"
            if o.rows is not None
            else f"{o.sqlstate} {o.message!r:.200} {o.context!r:.300}"
            for o in (got, wanted)
        ]
        return f"got    {sides[0]}\nwanted {sides[1]}"
    pairs = zip([*got.rows, "the end"], [*wanted.rows, "the end"], strict=False)
    index, (ours, theirs) = next((i, p) for i, p in enumerate(pairs) if p[0] != p[1])
    return f"row {index + 1}\ngot    {ours!r:.400}\nwanted {theirs!r:.400}"


def require_same(got, wanted, what, ordered=True):
    """Raises Mismatch unless the rows, or the SQLSTATEs, agree."""
    if not ordered and got.rows is not None and wanted.rows is not None:
        got, wanted = (o._replace(rows=sorted(o.rows, key=repr)) for o in (got, wanted))
    if (got.rows, got.sqlstate) != (wanted.rows, wanted.sqlstate):
        raise Mismatch(f"{what}\n{first_difference(got, wanted)}")


class Runner:
    """Runs queries on the server under test, and counts what they came to exercise."""

    def __init__(self, server, seen):
        self.server = server
        self.kernels = server.kernels()
        self.path = None  # of one of the files that the queries read
        self.seen = seen
        server.run(
            "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;"
            "SET min_parallel_table_scan_size = 0; SET statement_timeout = '120s'"
        )

    def plans(self, rng, size, parallel_chance=0.5):
        """Every kernel, with tiny and default chunks in turn; then perhaps a parallel plan."""
        sizes = [DEFAULT_CHUNK, rng.randint(64, 200), 64, rng.randint(200, 40000)]
        kernels = rng.sample(self.kernels, len(self.kernels))
        plans = [Plan(kernels[i % len(kernels)], sizes[i]) for i in range(max(2, len(kernels)))]
        if size > 200 and rng.random() < parallel_chance:
            chunk = rng.choice((64, 64, rng.randint(65, 130), rng.randint(64, max(64, size // 3))))
            chunk = max(chunk, size // 500)
            plans.append(Plan(kernels[0], chunk, rng.randint(1, 3), rng.random() < 0.3))
        return plans

    def prepare_parallel(self, plan, query):
        """Plans the query while a large file stands in, since a small one would get no workers."""
        aside = self.path.rename(self.path.with_suffix(".aside"))
        self.path.write_bytes(b"1234567\n" * 10000)
        settings = plan._replace(leader=True).settings()
        self.server.attempt(f"{settings} DEALLOCATE ALL; PREPARE q AS {query}; EXPLAIN EXECUTE q")
        aside.rename(self.path)

    def attempt(self, plan, query):
        """The Outcome of a query under a plan."""
        if plan.workers:
            self.prepare_parallel(plan, query)
        outcome = self.server.attempt(plan.settings() + ("EXECUTE q" if plan.workers else query))
        self.seen["errors" if outcome.rows is None else "results"] += 1
        return outcome

    def check_workers(self, plan):
        """Runs the last parallel plan again: workers must read, if the leader leaves it to them."""
        explain = "EXPLAIN (ANALYZE, VERBOSE, TIMING off, FORMAT json) EXECUTE q"
        top = self.server.run(plan.settings() + explain)[0][0][0]["Plan"]
        by_workers = sum(find_key(top, "Worker Chunks"))
        launched = sum(find_key(top, "Workers Launched"))
        if any(find_key(top, "Parallel Aware")) and launched and not plan.leader and not by_workers:
            raise Mismatch(f"{plan}: no worker read a chunk")
        self.seen["scans cut among workers"] += by_workers > 3
        self.seen["scans with 2 or 3 workers"] += by_workers > 3 and launched > 1
