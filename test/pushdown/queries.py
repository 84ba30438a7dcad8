"""Random queries on a table, which is written as @."""

from dataclasses import dataclass, field

from values import TYPES, plain_value

COMPARISONS = ["=", "<>", "<", "<=", ">", ">="]
NUMBERS = ("integer", "numeric", "float")
TRUTHS = ["TRUE", "FALSE", "UNKNOWN"]


@dataclass
class Query:
    text: str = ""
    arguments: list[str] = field(default_factory=list)
    must_push: bool = False
    depends_on_order: bool = False  # float sums do, and which of two equal values is shown


def quote(text):
    return "NULL" if text is None else "'" + text + "'"


def is_ambiguous(column):
    """Can two of its values be equal and yet look different?"""
    return column.family == "float" or column.type == "numeric"


class Queries:
    def __init__(self, rng, columns):
        self.rng = rng
        self.columns = columns
        self.query = Query()

    def column(self, *families):
        return self.rng.choice([c for c in self.columns if not families or c.family in families])

    def operand_type(self, column):
        """A type that the column can be compared with."""
        families = {"integer": NUMBERS[:2], "numeric": NUMBERS[:2]}.get(column.family)
        if column.family == "text" or self.rng.random() < 0.5:
            return column.type
        return self.column(*(families or [column.family])).type

    def literal(self, column, type_name):
        draw = self.rng.random()
        if draw < 0.04:
            return f"NULL::{type_name}"
        if draw < 0.25:
            return f"{quote(self.rng.choice(TYPES[type_name][1]))}::{type_name}"
        if type_name == column.type:
            return f"{quote(self.rng.choice(column.pool))}::{type_name}"
        return f"{quote(plain_value(self.rng, type_name))}::{type_name}"

    def disguise(self, literal, type_name):
        """The literal itself, a parameter or a subquery."""
        draw = self.rng.random()
        if draw < 0.15:
            self.query.arguments.append(literal)
            return f"${len(self.query.arguments)}::{type_name}"
        return f"(SELECT {literal})" if draw < 0.25 else literal

    def operand(self, column):
        type_name = self.operand_type(column)
        return self.disguise(self.literal(column, type_name), type_name)

    def comparison(self):
        column = self.column()
        signs = COMPARISONS[:2] if column.family == "text" else COMPARISONS
        sides = self.rng.sample([column.name, self.operand(column)], 2)
        return f" {self.rng.choice(signs)} ".join(sides)

    def between(self):
        column = self.column(*NUMBERS, "time", "uuid")
        return f"{column.name} BETWEEN {self.operand(column)} AND {self.operand(column)}"

    def in_list(self):
        column = self.column()
        type_name = self.operand_type(column)
        items = [self.literal(column, type_name) for _ in range(self.rng.choice([0, 1, 2, 3, 12]))]
        test = self.rng.choice(["= ANY", "<> ALL"])
        return f"{column.name} {test} (ARRAY[{', '.join(items)}]::{type_name}[])"

    def like(self):
        column = self.column("text")
        pieces = ["%", "%", "%", "a", "b", "ab", "é", "\\%", "\\\\", "_", "abcdefga", "xx"]
        pattern = "".join(self.rng.choices(pieces, k=self.rng.randint(0, 4)))
        return f"{column.name} LIKE {self.disguise(quote(pattern), 'text')}"

    def truth(self):
        name = self.column("bool").name
        return self.rng.choice([name, f"{name} IS {self.rng.choice(TRUTHS)}"])

    def null_test(self):
        return f"{self.column().name} IS NULL"

    def unpushable(self):
        return f"length({self.column().name}::text) % 3 > 0"

    def condition(self, depth=2):
        if depth > 0 and self.rng.random() < 0.4:
            parts = [self.condition(depth - 1) for _ in range(self.rng.randint(2, 3))]
            return "(" + self.rng.choice([" AND ", " OR "]).join(parts) + ")"
        makers = [self.comparison, self.between, self.in_list, self.like, self.truth]
        makers += [self.null_test, self.unpushable]
        test = self.rng.choices(makers, [10, 2, 5, 4, 1, 2, 1])[0]()
        return f"NOT ({test})" if self.rng.random() < 0.25 else test

    def arithmetic(self, families, depth):
        if depth == 0:
            column = self.column(*families)
            self.query.depends_on_order |= is_ambiguous(column)
            return column.name
        other = self.rng.choice(["1", "0.5", "100000", "2::smallint", "0.000", None, None, None])
        sides = [self.arithmetic(families, depth - 1)]
        sides.append(other or self.arithmetic(families, self.rng.randrange(depth)))
        return "(" + f" {self.rng.choice('+-*')} ".join(self.rng.sample(sides, 2)) + ")"

    def aggregate(self, grouped):
        name = self.rng.choice(["count", "sum", "sum", "avg", "min", "max"])
        if name == "count":
            return f"count({self.rng.choice(['*', self.column().name])})"
        if name in ("min", "max") and self.rng.random() < 0.4:
            return f"{name}({self.column('time', 'text').name})"
        if self.rng.random() < 0.02:
            name = self.column("integer").name
            return self.rng.choice([f"sum(DISTINCT {name})", f"count(*) FILTER (WHERE {name} > 0)"])
        exact = name == "avg" or (name == "sum" and grouped) or self.rng.random() < 0.6
        with_floats = [NUMBERS[2:], NUMBERS[::2], NUMBERS[1:]]
        families = NUMBERS[:2] if exact else self.rng.choice(with_floats)
        return f"{name}({self.arithmetic(families, self.rng.choice([0, 0, 0, 1, 1, 2]))})"

    def where(self, share):
        return f" WHERE {self.condition()}" if self.rng.random() < share else ""

    def select_rows(self):
        names = ", ".join(column.name for column in self.rng.sample(self.columns, 3))
        if self.rng.random() < 0.1:
            self.query.must_push = True
            return f"SELECT {names} FROM @ WHERE {self.null_test()} AND {self.unpushable()}"
        return f"SELECT {names} FROM @{self.where(1)}"

    def select_groups(self):
        keys = self.rng.sample(self.columns, self.rng.choice([0, 0, 1, 1, 2, 3]))
        self.query.depends_on_order |= any(is_ambiguous(key) for key in keys)

        # A sort may show any of a group's equal keys.
        targets = [
            f"{key.name}::float8 + 0" if is_ambiguous(key) else key.name
            for key in keys
            if self.rng.random() < 0.8
        ]
        targets += [self.aggregate(bool(keys)) for _ in range(self.rng.randint(1, 4))]
        text = f"SELECT {', '.join(targets)} FROM @{self.where(0.5)}"
        if keys:
            text += " GROUP BY " + ", ".join(key.name for key in keys)
        if self.rng.random() < 0.2:
            text += f" HAVING count({self.column().name}) > {self.rng.choice([0, 1, 30])}"
        return text

    def select_rescanned(self):
        column = self.column()
        rows = ", ".join(f"({self.literal(column, column.type)})" for _ in range(4))
        inner = f"SELECT count(*) FROM @ WHERE {column.name} = v"
        if self.rng.random() < 0.5:
            inner = f"SELECT sum(n * n) FROM ({inner} GROUP BY {self.column().name}) AS g (n)"
        return f"SELECT v, ({inner}) FROM (VALUES {rows}) AS outer_rows (v)"

    def make(self):
        self.query = Query()
        makers = [self.select_rows, self.select_groups, self.select_rescanned]
        self.query.text = self.rng.choices(makers, [8, 11, 1])[0]()
        return self.query
