"""Random queries on the tables of tables.py: rows, groups, joins and correlated subqueries.

Where the plan decides on which rows a condition is tested, as in a join, the condition is one that
cannot fail. What is computed of the joined rows may fail.
"""

from aggregates import Aggregates, aliased, direction, limit, normal_form
from expressions import Expressions, Query, Value
from sorts import Sorts
from windows import Windows

LARGE = ["t"] * 8 + ["parted", "united"]
SMALL = ["s", "s", "sh", "sh", "sh"]
SET_KINDS = ["int", "int", "numeric", "float", "date", "bool", "uuid", "timestamptz"]

# Kinds that can be a join's keys together with another kind.
RELATED_KINDS = {"int": "numeric", "numeric": "int", "float": "int", "date": "timestamp"}
RELATED_KINDS |= {"timestamp": "date", "text": "char", "char": "text"}


class Queries:
    def __init__(self, rng, tables):
        self.rng = rng
        self.tables = tables
        self.query = None
        self.expressions = None

    def make(self):
        self.query = Query(is_plain=self.rng.random() < 0.25)
        collation = self.rng.choice(self.tables.collations)
        self.expressions = Expressions(self.rng, self.tables, self.query, collation, [])
        makers = {self.rows: 18, self.first_rows: 3, self.best_rows: 8, self.groups: 32}
        makers |= {self.distinct: 5, self.simple_filter: 1, self.set_operation: 6}
        makers |= {self.join: 17, self.semi_join: 8, self.correlated: 5, self.large_join: 3}
        makers |= Sorts(self).makers() | Windows(self).makers()
        makers |= {self.range_join: 7, self.cte: 7}
        self.query.text = self.rng.choices(list(makers), list(makers.values()))[0]()
        return self.query

    def scope(self, *aliases, may_fail=True):
        """Expressions of the columns of the tables with these aliases."""
        prefixes = [f"{alias}." for alias in aliases] or [""]
        values = [Value(p + c.name, c.kind, c) for p in prefixes for c in self.tables.columns]
        values += [Value(f"{prefix}id", "int") for prefix in prefixes]
        return self.expressions.over(values, may_fail)

    def where(self, scope, share, word="WHERE"):
        return f" {word} {scope.condition()}" if self.rng.random() < share else ""

    def source(self, share):
        return self.rng.choice(LARGE) + self.where(self.scope(), share)

    def targets(self, scope):
        return aliased(scope.value().sql for _ in range(self.rng.randint(1, 3)))

    def rows(self):
        return f"SELECT id, {self.targets(self.scope())} FROM {self.source(0.7)}"

    def simple_filter(self):
        self.query.must_push = True
        first, second = (self.scope().leaf(kind) for kind in ("date", "text"))
        return f"SELECT * FROM t WHERE {first.sql} IS NULL AND length({second.sql}) % 3 > 0"

    def first_rows(self):
        """The rows after the limit must raise no error."""
        self.query.needs_file_order = self.query.is_sorted = True
        return self.rows() + limit(self.rng)

    def best_rows(self):
        scope = self.scope()
        targets = "*" if self.rng.random() < 0.2 else f"id, {self.targets(scope)}"
        keys = [scope.value().sql + direction(self.rng) for _ in range(self.rng.randint(1, 3))]
        text = f"SELECT {targets} FROM {self.source(0.4)} ORDER BY {', '.join(keys)}"
        if self.rng.random() < 0.1:
            return f"{text} FETCH FIRST 5 ROWS WITH TIES"
        self.query.is_sorted = True
        return f"{text}, id{direction(self.rng)}{limit(self.rng)}"

    def groups(self):
        self.query.needs_file_order = self.rng.random() < 0.3
        return Aggregates(self.scope()).select(self.source(0.45))

    def distinct(self):
        keys = [self.scope().value() for _ in range(self.rng.randint(1, 3))]
        text = f"SELECT DISTINCT {aliased(key.sql for key in keys)} FROM {self.source(0.4)}"
        named = [key._replace(sql=f"x{number}") for number, key in enumerate(keys)]
        shown = [normal_form(key) for key in named]
        if self.rng.random() < 0.3:
            text += " ORDER BY " + ", ".join(key.sql + direction(self.rng) for key in named)
            self.query.unlimited, self.query.is_sorted = text, shown == named
            text += limit(self.rng)
        if shown == named:
            return text
        return f"SELECT {', '.join(key.sql for key in shown if key) or 1} FROM ({text}) AS d"

    def set_operation(self):
        """The columns cannot fail, as a plan may skip a query."""
        scope = self.scope(may_fail=False)
        kinds = [self.rng.choice(SET_KINDS) for _ in range(self.rng.randint(1, 3))]
        text = ""
        for number in range(self.rng.choice([2, 2, 2, 3, 4])):
            if number > 0:
                operation = self.rng.choice(["UNION", "INTERSECT", "EXCEPT"])
                text = f"({text}) {operation}{self.rng.choice(['', ' ALL'])} "
            targets = aliased(scope.value(kind).sql for kind in kinds)
            text += (
                f"SELECT {targets} FROM {self.rng.choice(LARGE + SMALL)}{self.where(scope, 0.5)}"
            )
        shown = [normal_form(Value(f"x{number}", kind)).sql for number, kind in enumerate(kinds)]
        return f"SELECT {', '.join(shown)} FROM ({text}) AS s"

    def key_pair(self, left, right):
        """Two sides of an equality: one column, two of a kind, of two kinds, or expressions."""
        one, other = (self.scope(alias, may_fail=False) for alias in (left, right))
        key, draw = one.leaf(one.kind()), self.rng.random()
        if draw < 0.5:
            return key.sql, right + key.sql.removeprefix(left)
        if draw < 0.7:
            return key.sql, other.leaf(key.kind).sql
        if draw < 0.8:
            return key.sql, other.leaf(RELATED_KINDS.get(key.kind, key.kind)).sql
        if draw < 0.85:
            collation = self.rng.choice([f'"{one.collation}"', "caseless"])
            return f"({one.leaf('text').sql} COLLATE {collation})", other.leaf("text").sql
        return one.value(key.kind).sql, other.value(key.kind).sql

    def join_condition(self, left, right):
        pairs = [self.key_pair(left, right) for _ in range(self.rng.choice([1, 1, 1, 1, 2]))]
        text = " AND ".join(" = ".join(self.rng.sample(pair, 2)) for pair in pairs)
        sides = self.rng.choice([[left], [right], [left, right], [left, right]])
        return text + self.where(self.scope(*sides, may_fail=False), 0.3, "AND")

    def small_table(self):
        """It is sometimes a subquery, and sometimes has no rows."""
        table = self.rng.choice(SMALL)
        if self.rng.random() < 0.8:
            return table
        condition = self.rng.choice(["id < 0", None]) or self.scope(may_fail=False).condition()
        return f"(SELECT * FROM {table} WHERE {condition}{self.rng.choice(['', ' OFFSET 0'])})"

    def of_joined_rows(self, source, aliases):
        scope = self.scope(*aliases)
        if self.rng.random() < 0.65:
            return Aggregates(scope).select(source)
        ids = ", ".join(f"{alias}.id" for alias in aliases)
        text = f"SELECT {ids}, {self.targets(scope)} FROM {source}"
        if self.rng.random() < 0.7:
            return text
        self.query.unlimited, self.query.is_sorted = text, True
        key = self.scope(*aliases, may_fail=False).value().sql
        return f"{text} ORDER BY {key}{direction(self.rng)}, {ids}{limit(self.rng)}"

    def join(self):
        aliases = ["a", "b"]
        kind = self.rng.choice(["JOIN"] * 5 + ["LEFT JOIN"] * 4 + ["RIGHT JOIN"])
        source = f"{self.rng.choice(LARGE)} a {kind} {self.small_table()} b"
        source += f" ON {self.join_condition('a', 'b')}"
        if self.rng.random() < 0.25:
            key = self.scope(self.rng.choice(aliases)).leaf("int").sql
            source += f" {self.rng.choice(['JOIN', 'LEFT JOIN'])} {self.small_table()} c"
            source += f" ON c.id = {key} % 10"
            aliases.append("c")
        source += self.where(self.scope(*aliases, may_fail=False), 0.3)
        return self.of_joined_rows(source, aliases)

    def large_join(self):
        """Both sides outgrow a small work_mem."""
        key = self.rng.choice(["a.id", "a.id / 2", "a.id + 100", "a.c_integer", "a.c_numeric"])
        source = f"t a {self.rng.choice(['JOIN', 'LEFT JOIN'])} {self.rng.choice(['t', 'th'])} b"
        extra = self.where(self.scope("a", "b", may_fail=False), 0.3, "AND")
        return self.of_joined_rows(f"{source} ON b.id = {key}{extra}", ["a", "b"])

    def range_condition(self):
        """One or two inequalities, perhaps beside an equality."""
        pairs = [self.key_pair("a", "b")]
        pairs += self.rng.choice([[], pairs, [self.key_pair("a", "b")]])
        signs = [" < ", " <= ", " > ", " >= "]
        parts = [self.rng.choice(signs).join(self.rng.sample(pair, 2)) for pair in pairs]
        parts += self.rng.choice([[], ["a.id % 2 = b.id % 2"], ["a.id BETWEEN b.id AND b.id + 3"]])
        return " AND ".join(self.rng.sample(parts, len(parts)))

    def range_join(self):
        outer, condition = self.rng.choice(LARGE), self.range_condition()
        inner = f"(SELECT * FROM {self.rng.choice(['t', 'th'])} WHERE id % 40 = 1)"
        if self.rng.random() < 0.3:
            test = (
                f"{self.rng.choice(['', 'NOT '])}EXISTS (SELECT FROM {inner} b WHERE {condition})"
            )
            return f"SELECT a.id FROM {outer} a WHERE {test}"
        kind = self.rng.choice(["JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN"])
        source = f"{outer} a {kind} {inner} b ON {condition}"
        return f"SELECT b.id, count(*), sum(a.id) FROM {source} GROUP BY 1"

    def cte(self):
        """Another kind of query, in which a CTE or a subquery stands in for some of the tables."""
        condition = self.where(self.scope(may_fail=False), 0.3)
        rows = f"SELECT * FROM {self.rng.choice(LARGE)}{condition}"
        body = self.rng.choice(
            [f"MATERIALIZED ({rows})"] * 3 + [f"NOT MATERIALIZED ({rows} OFFSET 0)"]
        )
        makers = [self.join, self.large_join, self.semi_join, self.correlated, self.correlated]
        return f"WITH t AS {body}, th AS (TABLE t) {self.rng.choice(makers)()}"

    def semi_join(self):
        tables = [self.rng.choice(LARGE), self.small_table()]
        outer, inner = tables if self.rng.random() < 0.7 else reversed(tables)
        negation = self.rng.choice(["", "NOT "])
        if self.rng.random() < 0.6:
            test = f"{negation}EXISTS (SELECT FROM {inner} b WHERE {self.join_condition('a', 'b')})"
        else:
            left, right = self.key_pair("a", "b")
            condition = self.where(self.scope("b", may_fail=False), 0.4)
            test = f"{left} {negation}IN (SELECT {right} FROM {inner} b{condition})"
            if "COLLATE" in right:  # Outside of the subquery it no longer overrules a column's.
                self.query.errors.add("42P22")
        test += self.where(self.scope("a", may_fail=False), 0.3, self.rng.choice(["AND", "OR"]))
        return self.of_joined_rows(f"{outer} a WHERE {test}", ["a"])

    def correlated(self):
        """The large table is scanned again for each row of a small one."""
        outer = self.rng.choice(SMALL)
        inner = f"{self.rng.choice(LARGE)} b WHERE {self.join_condition('a', 'b')}"
        draw = self.rng.random()
        if draw < 0.4:
            # An aggregate of constants alone stays in the subquery, as one of b's columns does.
            aggregate = Aggregates(self.scope("b")).aggregate().sql
            return f"SELECT a.id, (SELECT {aggregate} FROM {inner}) FROM {outer} a"
        if draw < 0.55:
            least = f"SELECT min({self.scope('b').leaf('int').sql}) FROM {inner}"
            return f"SELECT a.id FROM {outer} a WHERE {self.scope('a').leaf('int').sql} > ({least})"
        if draw < 0.75:
            key = self.scope("b", may_fail=False).value().sql
            subquery = f"SELECT count(*), max(b.id) FROM {inner} GROUP BY {key}"
        else:
            order = self.rng.choice([" ORDER BY b.id DESC LIMIT 2", " OFFSET 0"])
            subquery = f"SELECT b.id, {self.targets(self.scope('a', 'b'))} FROM {inner}{order}"
        kind = self.rng.choice(["JOIN", "LEFT JOIN"])
        return f"SELECT a.id, l.* FROM {outer} a {kind} LATERAL ({subquery}) AS l ON true"
