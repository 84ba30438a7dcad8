"""Random sorts: whole, in pages, with ties, below other steps, and run again and again."""

from aggregates import direction

COUNTS = [1, 2, 7, 100, 700, 1023, 1024, 1025, 2000]


class Sorts:
    def __init__(self, queries):
        self.queries = queries
        self.query = queries.query
        self.rng = queries.rng

    def makers(self):
        """Each kind of query with its weight."""
        return {self.whole: 6, self.ties: 2, self.nested: 3, self.rescanned: 1}

    def keys(self, scope):
        """They are mostly columns, whose values tie, and sometimes text in another collation."""
        keys = []
        for _ in range(self.rng.randint(1, 4)):
            draw = self.rng.random()
            if draw < 0.2:
                collation = self.rng.choice(
                    [*(f'"{c}"' for c in scope.tables.collations), "caseless"]
                )
                key = f"({scope.leaf('text').sql} COLLATE {collation})"
            else:
                key = (scope.value() if draw < 0.4 else scope.leaf(scope.kind())).sql
            keys.append(key + direction(self.rng))
        return ", ".join(keys)

    def count(self, word, share):
        if self.rng.random() >= share:
            return ""
        count = self.rng.choice(COUNTS)
        return f" {word} {self.rng.choice([count, count, f'(SELECT {count})'])}"

    def page(self):
        return self.count("LIMIT", 0.4) + self.count("OFFSET", 0.4)

    def sorted_rows(self, targets):
        keys = self.keys(self.queries.scope(may_fail=False))
        return f"SELECT {targets} FROM {self.queries.source(0.2)} ORDER BY {keys}"

    def whole(self):
        self.query.is_sorted = True
        return f"{self.sorted_rows(self.rng.choice(['*', 'id']))}, id{self.page()}"

    def ties(self):
        return f"{self.sorted_rows('id')} FETCH FIRST {self.rng.choice(COUNTS)} ROWS WITH TIES"

    def nested(self):
        """A page of one sort goes to an aggregate, or to another sort."""
        inner = f"({self.sorted_rows('*')}, id DESC{self.page()}) AS page"
        if self.rng.random() < 0.4:
            return f"SELECT part, count(*), sum(id) FROM {inner} GROUP BY part"
        self.query.is_sorted = True
        keys = self.keys(self.queries.scope(may_fail=False))
        return f"SELECT id FROM {inner} ORDER BY {keys}, id{self.page()}"

    def rescanned(self):
        """The sort's counts depend on the outer row, or only the step above it does."""
        inner = f"{self.sorted_rows('id')}, id"
        if self.rng.random() < 0.5:
            inner += " LIMIT n OFFSET n / 2"
        else:
            inner = f"SELECT id + n FROM ({inner} OFFSET 3) AS page LIMIT n"
        return f"SELECT n, ARRAY({inner}) FROM (VALUES (3), (1500), (0), (40)) AS counts (n)"
