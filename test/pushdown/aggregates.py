"""Random aggregates, and the queries that group by expressions.

Equal values can look different, as 1.0 and 1.00 do, and a plan may show any of them. So such keys
and extremes are shown in a normal form, unless the query is run in the order of the file.
"""

from expressions import Value

NORMAL_FORMS = {
    "numeric": ("trim_scale({})", "numeric"),
    "float": ("({} + 0::float8)", "float"),
    "interval": ("({} > interval '1 day')", "bool"),
    "char": ("rtrim(concat({}))", "text"),
}
SHOWN_AS_THEY_ARE = ("int", "bool", "date", "timestamp", "timestamptz", "text", "uuid", "inet")
SHOWN_AS_THEY_ARE += ("mood",)
ORDERED_KINDS = ("int", "numeric", "float", "date", "timestamp", "timestamptz", "text", "char")
SPREADS = ["stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp"]
REGRESSIONS = ["corr", "covar_pop", "covar_samp", "regr_slope", "regr_r2", "regr_sxy", "regr_avgx"]
COLLECTORS = ["array_agg", "json_agg", "jsonb_agg"]


def normal_form(value):
    """The value as it can be compared between plans, or None."""
    has_scale = value.column and value.column.type.startswith("numeric(")
    if value.kind in SHOWN_AS_THEY_ARE or has_scale:
        return value
    form, kind = NORMAL_FORMS.get(value.kind, (None, None))
    return form and Value(form.format(value.sql), kind)


def aliased(targets):
    """A cast of a column would take the column's name, and hide it from ORDER BY."""
    return ", ".join(f"{sql} AS x{number}" for number, sql in enumerate(targets))


def direction(rng):
    return rng.choice(["", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST"])


def limit(rng):
    offset = rng.choice(["", "", "", " OFFSET 2", " OFFSET 50"])
    return f" LIMIT {rng.choice([0, 1, 3, 10, 10, 10, 100, 2000, '(SELECT 5)'])}{offset}"


class Aggregates:
    """Aggregates of the values that `rows` builds on."""

    def __init__(self, rows):
        self.rows = rows
        self.rng = rows.rng
        self.query = rows.query

    def call(self, name, argument, kind, within=""):
        is_filtered = self.rng.random() < 0.2 and not self.query.is_plain
        condition = f" FILTER (WHERE {self.rows.condition()})" if is_filtered else ""
        return Value(f"{name}({argument}){within}{condition}", kind)

    def count(self):
        return self.call("count", self.rng.choice(["*", None]) or self.rows.value().sql, "int")

    def exact_sum(self):
        name = self.rng.choice(["sum"] * 6 + ["avg"] * 3 + [self.rng.choice(SPREADS)] * 2)
        value = self.call(name, self.rows.value("int", "numeric").sql, "numeric")
        # A sum of small integers is a bigint, so only one with this cast is built on.
        return Value(f"{value.sql}::numeric", "numeric") if self.rng.random() < 0.5 else value

    def extreme(self):
        argument = self.rows.value(*ORDERED_KINDS)
        value = self.call(self.rng.choice(["min", "max"]), argument.sql, argument.kind)
        if self.query.needs_file_order:
            return value
        return normal_form(value._replace(column=argument.column))._replace(column=None)

    def logical(self):
        name = self.rng.choice(["bool_and", "bool_or", "every"])
        return self.call(name, self.rows.value("bool").sql, "bool")

    def float_sum(self):
        self.query.errors.add("22003")
        name = self.rng.choice(["sum", "sum", "avg", "avg", self.rng.choice(SPREADS)])
        return self.call(name, self.rows.value("float").sql, "float")

    def exact_float_sum(self):
        """Small integers add up to the same float in any order."""
        argument = f"({self.rows.value('int').sql} % 1000)::float8"
        return self.call(self.rng.choice(["sum", "avg"]), argument, "float")

    def joined_texts(self):
        return self.call("string_agg", f"left({self.rows.value('text').sql}, 3), ','", "text")

    def distinct(self):
        if self.rng.random() < 0.75:
            return self.call("count", f"DISTINCT {self.rows.value().sql}", "int")
        name = self.rng.choice(["sum", "avg", "max"])
        value = self.call(name, f"DISTINCT {self.rows.value('int').sql}", "numeric")
        return Value(f"{value.sql}::numeric", "numeric")

    def percentile(self):
        fraction = self.rng.choice(["0", "0.1", "0.25", "0.5", "0.5", "0.999", "1"])
        order = self.rng.choice(["", "", "", "", " NULLS FIRST", " DESC"])
        if self.rng.random() < 0.5:
            name, value = "percentile_cont", self.rows.value("int", "float")
            value = Value(f"({value.sql})::float8", "float")
        else:
            name, value = "percentile_disc", self.rows.value("int", "float", "date", "timestamptz")
        within = f" WITHIN GROUP (ORDER BY {value.sql}{order})"
        return normal_form(self.call(name, fraction, value.kind, within))

    def shown_value(self):
        return normal_form(self.rows.value(*ORDERED_KINDS))

    def other(self):
        """One that only combines values, or that a user has defined."""
        name, kind = self.rng.choice([("total", "numeric"), ("bit_or", "int")])
        return self.call(name, self.rows.value("int").sql, kind)

    def collected(self):
        """Rows that are equal in the call's order have the same argument, to the byte."""
        value = self.shown_value()
        text = f'concat({value.sql}) COLLATE "C"'
        name, arguments = self.rng.choice(
            [("string_agg", f"{text}, ','")] + [(name, text) for name in COLLECTORS]
        )
        order = text + direction(self.rng)
        if self.rng.random() < 0.4:
            arguments = f"DISTINCT {arguments}"
        else:
            order = f"{self.rows.value().sql}{direction(self.rng)}, {order}"
        call = self.call(name, f"{arguments} ORDER BY {order}", "")
        return Value(f"hashtext({call.sql}::text)", "int")

    def distinct_count(self):
        """The length does not tell which of equal values were kept."""
        call = self.call("array_agg", f"DISTINCT {self.rows.value().sql}", "")
        return Value(f"cardinality({call.sql})", "int")

    def ordered_set(self):
        value = self.rows.value("int", "numeric", "float", "date", "timestamptz")
        name, fraction = self.rng.choice([("mode", "")] * 2 + [("percentile_disc", "0.4")])
        within = f" WITHIN GROUP (ORDER BY {value.sql}{direction(self.rng)})"
        return normal_form(self.call(name, fraction, value.kind, within))

    def regression(self):
        self.query.errors.add("22003")
        arguments = ", ".join(f"({self.rows.value('int', 'float').sql})::float8" for _ in "yx")
        return self.call(self.rng.choice(REGRESSIONS), arguments, "float")

    def aggregate(self):
        makers = {self.count: 5, self.exact_sum: 8, self.extreme: 5}
        if self.query.needs_file_order:
            # DISTINCT and ORDER BY within an aggregate would make the server sort the rows.
            makers |= {self.float_sum: 14, self.joined_texts: 1, self.logical: 1}
            makers |= {self.regression: 4}
        elif not self.query.is_plain:
            makers |= {self.distinct: 5, self.logical: 2, self.other: 1, self.exact_float_sum: 1}
            makers |= {self.percentile: 2, self.collected: 4, self.distinct_count: 1}
            makers |= {self.ordered_set: 2}
        return self.rng.choices(list(makers), list(makers.values()))[0]()

    def select(self, source):
        """A query of groups, given its FROM and WHERE clauses."""
        rng = self.rng
        keys = [self.rows.value() for _ in range(rng.choice([0, 0, 0, 1, 1, 1, 1, 2, 2, 3]))]
        aggregates = [self.aggregate() for _ in range(rng.choice([1, 1, 2, 2, 3, 5]))]
        shown = [form for key in keys if (form := normal_form(key)) and rng.random() < 0.85]
        operands = [v for v in aggregates if v.kind != "numeric" or v.sql.endswith("::numeric")]
        groups = self.rows.over(operands)
        targets = [value.sql for value in shown + aggregates]
        if operands and rng.random() < 0.2:
            targets.append(groups.value(rng.choice(operands).kind, depth=1).sql)
        text = f"SELECT {aliased(targets)} FROM {source}"
        if keys and not self.query.needs_file_order and rng.random() < 0.25:
            listed = ", ".join(key.sql for key in keys)
            mask = f"grouping({listed})"
            text = f"SELECT {aliased([*targets, mask])} FROM {source} GROUP BY {self.sets(keys)}"
            keys.append(Value(mask, "int"))
        elif keys:
            text += f" GROUP BY {', '.join(key.sql for key in keys)}"
        if rng.random() < 0.2:
            text += f" HAVING {self.having(groups)}"
        return self.best_groups(text, keys, aggregates) if keys and rng.random() < 0.3 else text

    def sets(self, keys):
        """Some set has every key, and none comes twice."""
        first, *rest = (key.sql for key in keys)
        listed = ", ".join([first, *rest])
        forms = [f"ROLLUP ({listed})", f"CUBE ({listed})", f"GROUPING SETS ({listed})"]
        forms += [f"{first}, ROLLUP ({', '.join(rest)})"] if rest else []
        return "DISTINCT " + self.rng.choice(forms)

    def having(self, groups):
        if groups.values and self.rng.random() < 0.5:
            value = self.rng.choice(groups.values)
            return f"{value.sql} {self.rng.choice(['<', '>='])} {groups.make(value.kind, 1)}"
        return f"count({self.rows.value().sql}) > {self.rng.choice([0, 1, 1, 30])}"

    def best_groups(self, text, keys, aggregates):
        """The keys come last, and make the order total."""
        # An order that starts with the keys invites a plan that sorts the rows.
        least = int(self.query.needs_file_order)
        first = self.rng.sample(aggregates, self.rng.randint(least, min(2, len(aggregates))))
        text += " ORDER BY " + ", ".join(value.sql + direction(self.rng) for value in first + keys)
        self.query.is_sorted = True
        self.query.unlimited = text
        return text + limit(self.rng)
