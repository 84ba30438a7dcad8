"""Random windows and DISTINCT ON: alone, filtered by rank, nested, above groups, and rescanned.

A window whose order ends with the id fixes the place of each row, and may have any function. In
the others rows tie, so they have only those that give all peers the same result.
"""

from aggregates import ORDERED_KINDS, SPREADS, aliased, direction, normal_form
from expressions import Value
from sorts import Sorts

RANKS = ["rank()", "dense_rank()", "percent_rank()", "cume_dist()"]
COUNTS = [0, 1, 1, 2, 6, 17, 40, 1100]
INTERVALS = [f"interval '{size}'" for size in ("0", "90 min", "1 day", "20 days 1 us", "1 mon")]
OFFSETS = {"int": ["0", "1", "30", "32767"], "numeric": ["0", "0.5", "100"]}
OFFSETS |= {"float": ["0", "2.5", "'Infinity'"], "date": INTERVALS}
OFFSETS |= {"timestamp": INTERVALS, "timestamptz": INTERVALS}
BOUNDS = ["UNBOUNDED PRECEDING", "{} PRECEDING", "CURRENT ROW", "{} FOLLOWING"]
BOUNDS += ["UNBOUNDED FOLLOWING"]
OVERFLOWS = {"22003", "22008"}


class Windows:
    def __init__(self, queries):
        self.queries = queries
        self.query = queries.query
        self.rng = queries.rng

    def makers(self):
        """Each kind of query with its weight."""
        makers = {self.plain: 10, self.best: 4, self.distinct_on: 2}
        return makers | {self.nested: 2, self.grouped: 1, self.rescanned: 1}

    def source(self):
        """The server takes a time that grows with the square of a frame, so some rows must do."""
        return f"{self.rng.choice(['t', 't', 'parted', 'united'])} WHERE id < 1200"

    def partition(self):
        scope = self.queries.scope(may_fail=False)
        choices = ["part", "id % 7", "id / 3", scope.leaf(scope.kind()).sql, scope.value().sql]
        keys = self.rng.sample(choices, self.rng.choice([0, 1, 1, 1, 2]))
        return f"PARTITION BY {', '.join(keys)} " if keys else ""

    def order(self):
        return Sorts(self.queries).keys(self.queries.scope(may_fail=False))

    def frame(self, unit, offsets):
        start = self.rng.choice([n for n in range(4) if offsets or n % 2 == 0])
        end = self.rng.choice([n for n in range(max(start, 1), 5) if offsets or n % 2 == 0])
        start, end = (BOUNDS[n].format(self.rng.choice(offsets or [0])) for n in (start, end))
        exclusion = " EXCLUDE TIES" if self.rng.random() < 0.03 else ""
        return f" {unit} BETWEEN {start} AND {end}{exclusion}"

    def window(self):
        """Gives a definition, and whether it fixes the place of each row."""
        draw = self.rng.random()
        if draw < 0.5:
            frame = self.frame("ROWS", COUNTS) if draw < 0.35 else ""
            return f"{self.partition()}ORDER BY {self.order()}, id{frame}", True
        if draw < 0.7:
            self.query.errors |= OVERFLOWS
            key = self.queries.scope().leaf(self.rng.choice(list(OFFSETS)))
            frame = self.frame("RANGE", OFFSETS[key.kind])
            return f"{self.partition()}ORDER BY {key.sql}{direction(self.rng)}{frame}", False
        if draw < 0.85:
            return f"{self.partition()}ORDER BY {self.order()}{self.frame('RANGE', [])}", False
        return self.partition(), False

    def aggregate(self, scope, is_fixed):
        """Gives the call and the kind of its result, if that needs a normal form."""
        draw, kind = self.rng.random(), None
        if draw < 0.2:
            call = f"count({self.rng.choice(['*', scope.value().sql])})"
        elif draw < 0.7:
            self.query.errors |= OVERFLOWS
            name = self.rng.choice(["sum", "sum", "avg", self.rng.choice(SPREADS)])
            call = f"{name}({scope.value('int', 'numeric', *['float'] * is_fixed).sql})"
        elif draw < 0.95:
            value = scope.value(*ORDERED_KINDS)
            call, kind = f"{self.rng.choice(['min', 'max'])}({value.sql})", value.kind
        else:
            call = f"bool_or({scope.condition()})"
        if self.rng.random() < 0.2:
            call += f" FILTER (WHERE {scope.condition()})"
        return call, None if is_fixed else kind

    def positional(self, scope):
        value, count = scope.value(), self.rng.choice(COUNTS)
        neighbor = f"{self.rng.choice(['lag', 'lead'])}({value.sql}"
        calls = ["row_number()", f"ntile({count + 1})", f"{neighbor})", f"{neighbor}, {count})"]
        calls += [f"{neighbor}, {count - 2}, {value.sql})", f"nth_value({value.sql}, {count + 1})"]
        return self.rng.choice([*calls, f"first_value({value.sql})", f"last_value({value.sql})"])

    def calls(self, definition, is_fixed, may_fail=True):
        scope, calls = self.queries.scope(may_fail=may_fail), []
        for _ in range(self.rng.randint(1, 3)):
            draw, kind = self.rng.random(), None
            if draw < 0.15:
                call = self.rng.choice(RANKS)
            elif draw < 0.5 and is_fixed:
                call = self.positional(scope)
            else:
                call, kind = self.aggregate(scope, is_fixed)
            call += f" OVER ({definition})"
            calls.append(normal_form(Value(call, kind)).sql if kind else call)
        return calls

    def targets(self, may_fail=True):
        windows = [self.window() for _ in range(self.rng.choice([1, 1, 2, 3]))]
        return aliased(call for window in windows for call in self.calls(*window, may_fail))

    def plain(self):
        self.query.is_sorted = self.rng.random() < 0.3
        order = f" ORDER BY {self.order()}, id" if self.query.is_sorted else ""
        return f"SELECT id, {self.targets()} FROM {self.source()}{order}"

    def best(self):
        rank = self.rng.choice(["row_number()", "rank()", "dense_rank()", "count(*)"])
        is_fixed = rank == "row_number()" or self.rng.random() < 0.2
        definition = f"{self.partition()}ORDER BY {self.order()}{', id' * is_fixed}"
        calls = [f"{rank} OVER ({definition})"]
        if self.rng.random() < 0.4:
            calls += self.calls(*self.rng.choice([(definition, is_fixed), self.window()]), False)
        count = self.rng.choice([0, 1, 1, 2, 3, 50, "(SELECT 2)"])
        condition = self.rng.choice(["x0 <= {}", "x0 < {}", "x0 = {}", "{} >= x0"]).format(count)
        ranked = f"SELECT id, {aliased(calls)} FROM {self.source()}"
        return f"SELECT * FROM ({ranked}) AS ranked WHERE {condition}"

    def distinct_on(self):
        self.query.is_sorted = True
        scope = self.queries.scope(may_fail=False)
        keys = self.rng.sample(["part", "id % 7", scope.leaf(scope.kind()).sql], 2)
        keys = keys[: self.rng.randint(1, 2)]
        order = ", ".join([*(key + direction(self.rng) for key in keys), self.order(), "id"])
        source = self.queries.source(0.3)
        return f"SELECT DISTINCT ON ({', '.join(keys)}) * FROM {source} ORDER BY {order}"

    def nested(self):
        inner = f"SELECT *, rank() OVER ({self.partition()}ORDER BY {self.order()}) AS place"
        inner = f"({inner} FROM {self.source()}) AS ranked WHERE place % 3 > 0"
        return f"SELECT id, {self.targets(may_fail=False)} FROM {inner}"

    def grouped(self):
        total = f"sum({self.queries.scope().leaf('numeric').sql})"
        frame = self.frame("ROWS", COUNTS)
        calls = [f"sum({total}) OVER (PARTITION BY part)", "rank() OVER (ORDER BY count(*))"]
        calls += [f"avg({total}) OVER (ORDER BY part, id / 5{frame})"]
        return f"SELECT part, id / 5, {aliased(calls)} FROM {self.source()} GROUP BY 1, 2"

    def rescanned(self):
        rows = f"SELECT id, {self.targets(may_fail=False)}, lag(id + n) OVER (ORDER BY id)"
        rows += f" FROM {self.source()} AND id % 9 < n"
        return f"SELECT * FROM (VALUES (3), (0), (1)) AS counts (n), LATERAL ({rows}) AS w"
