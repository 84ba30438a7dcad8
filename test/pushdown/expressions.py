"""Random expressions of a given kind, by the forms of grammar.py."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import grammar
from harness import literal
from values import TYPES, Column

KIND_WEIGHTS = {"int": 8, "numeric": 8, "text": 8, "float": 4, "timestamptz": 4, "timestamp": 3}
KIND_WEIGHTS |= {"date": 3, "bool": 3, "interval": 1, "char": 1, "caseless": 1, "uuid": 0.5}
KIND_WEIGHTS |= {"inet": 0.3, "jsonb": 0.3, "mood": 0.5}
FORMS = {kind: grammar.parse(lines) for kind, lines in grammar.FORMS.items()}
ANY_KIND = grammar.parse(grammar.ANY_KIND)
PATTERN_PIECES = ["%"] * 6 + ["_", "_", "a", "b", "ab", "A", "i", "I", "k", "é", "É", "ß", "σ"]
PATTERN_PIECES += ["\\%", "\\\\", "\\_", "\\a", "abcdefga", "xx"]


@dataclass
class Query:
    text: str = ""
    arguments: list[tuple[str, str]] = field(default_factory=list)  # Types and values.
    errors: set[str] = field(default_factory=set)  # The SQLSTATEs that it could raise.
    needs_file_order: bool = False  # Float sums do, and LIMIT without ORDER BY.
    is_sorted: bool = False  # Its rows come in one order only.
    unlimited: str | None = None  # The text without LIMIT, if a plan may compute all its groups.
    must_push: bool = False
    is_plain: bool = False  # It has bare columns and the simplest conditions only.


class Value(NamedTuple):
    """An expression that others are built of."""

    sql: str
    kind: str
    column: Column | None = None


class Expressions:
    """Builds on a list of values, and notes in the query its parameters and possible errors."""

    def __init__(self, rng, tables, query, collation, values, may_fail=True):
        self.rng = rng
        self.tables = tables
        self.query = query
        self.collation = collation  # Two different explicit collations would conflict.
        self.values = values
        self.may_fail = may_fail

    def over(self, values, may_fail=True):
        return Expressions(self.rng, self.tables, self.query, self.collation, values, may_fail)

    def kind(self, *among):
        kinds = among or list(KIND_WEIGHTS)
        return self.rng.choices(kinds, [KIND_WEIGHTS[kind] for kind in kinds])[0]

    def value(self, *kinds, depth=None):
        """An expression of one of the kinds. It is often a bare column."""
        kind = self.kind(*kinds)
        if depth is None:
            depth = 0 if self.query.is_plain else self.rng.choice([0, 0, 1, 1, 1, 1, 2, 2, 3])
        return self.leaf(kind) if depth == 0 else Value(self.make(kind, depth), kind)

    def condition(self):
        if self.query.is_plain:
            return self.column_test()
        parts = [self.make("bool", self.rng.choice([1, 1, 2, 2, 3]))]
        while self.rng.random() < 0.25:
            parts.append(self.make("bool", self.rng.choice([1, 2])))
        return " AND ".join(parts)

    def make(self, kind, depth):
        if depth <= 0:
            return self.constant(kind) if self.rng.random() < 0.2 else self.leaf(kind).sql
        if kind == "bool" and self.rng.random() < 0.25:
            return self.column_test()
        forms = [form for form in FORMS.get(kind, []) if self.may_fail or not form[1]]
        form, errors = self.rng.choice(forms if forms and self.rng.random() < 0.85 else ANY_KIND)
        self.query.errors |= errors
        return f"({self.fill(form, kind, depth)})"

    def fill(self, form, kind, depth):
        other = self.kind()
        kinds = {"it": kind, "any": other, "same": other}
        named = {}

        def operand(match):
            word, name = match[1], match[2]
            if word in grammar.WORDS:
                word = self.rng.choice(grammar.WORDS[word])
                return f"({word})" if re.match(r"-\d", word) else word
            if word == "collation":
                return f'"{self.collation}"'
            if word == "pattern":
                return self.pattern()
            if name is None or match[0] not in named:
                named[match[0]] = self.make(kinds.get(word, word), self.rng.randrange(depth))
            return named[match[0]]

        return re.sub(r"\{(\w+)(?:\.(\w))?\}", operand, form)

    def leaf(self, kind):
        values = [value for value in self.values if value.kind == kind]
        return self.rng.choice(values) if values else Value(self.constant(kind), kind)

    def column(self, kind):
        return self.rng.choice([column for column in self.tables.columns if column.kind == kind])

    def literal(self, column):
        """A value that the column is likely to have, and its type."""
        type_name = "text" if column.kind == "caseless" else column.type
        draw = self.rng.random()
        text = self.rng.choice(TYPES[column.type].odd if draw < 0.15 else column.pool)
        if draw < 0.03:
            text = self.rng.choice([None, *TYPES[column.type].limits])
        return f"{'NULL' if text is None else literal(text)}::{type_name}", type_name

    def disguise(self, sql, type_name):
        """The literal itself, a parameter or a subquery."""
        draw = self.rng.random()
        if draw < 0.12:
            self.query.arguments.append((type_name, sql))
            return f"${len(self.query.arguments)}"
        return f"(SELECT {sql})" if draw < 0.18 else sql

    def constant(self, kind):
        sql = self.disguise(*self.literal(self.column(kind)))
        return f"({sql} COLLATE caseless)" if kind == "caseless" else sql

    def pattern(self):
        text = "".join(self.rng.choices(PATTERN_PIECES, k=self.rng.randint(0, 3)))
        text = self.rng.choice(["{}", "{}%", "%{}", "%{}%", "%{}%"]).format(text)
        return self.disguise(literal(text), "text")

    def column_test(self):
        """Compares a column with values that it has, or with those of a related type."""
        value = self.leaf(self.kind())
        source = value.column if value.column and self.rng.random() < 0.7 else None
        source = source or self.column(value.kind)
        if self.rng.random() < 0.65:
            sides = self.rng.sample([value.sql, self.disguise(*self.literal(source))], 2)
            return f"({sides[0]} {self.rng.choice(grammar.WORDS['compare'])} {sides[1]})"
        items = ", ".join(self.literal(source)[0] for _ in range(self.rng.choice([0, 1, 2, 3, 12])))
        test = self.rng.choice(["= ANY", "= ANY", "<> ALL", "<> ALL", "< ANY"])
        return f"({value.sql} {test} (ARRAY[{items}]::{self.literal(source)[1]}[]))"
