"""Random columns and valid values for them, with the odd ones that fast paths decline."""

import uuid
from dataclasses import dataclass
from typing import NamedTuple

# Days on which the clocks change in a zone of tables.py, and the ends of months and years.
DAYS = ["2011-12-29", "2011-12-30", "2011-12-31", "2024-03-10", "2024-11-03", "1999-12-31"]
DAYS += ["2024-03-31", "2024-10-27", "2017-10-15", "2018-02-18", "2024-04-07", "2024-10-06"]
DAYS += ["2024-02-29", "2023-01-31", "2021-01-03", "2000-01-01", "1969-12-31", "1883-11-18"]
ASCII_PIECES = ["a", "b", "ab", "A", "aB", "i", "I", "Z", "7", " ", "%", "_", "\\", ",", '"', "@"]
ASCII_PIECES += ["abcdefg", "x" * 30]
OTHER_PIECES = ["é", "É", "e\u0301", "ß", "İ", "ı", "Σ", "ς", "\u212a", "東", "🙂"]
ODD_MOMENTS = ["infinity", "-infinity", "epoch", "0044-03-15 12:00:00.5 BC", "0001-12-31 23:59 BC"]
ODD_MOMENTS += ["0001-01-01", "10000-01-01", "2024-03-10 07:00+00", "1999-12-31 23:59:59.999999"]
LAST_MOMENTS = ["294276-12-30 23:59:59", "4714-11-26 00:00 BC"]
ODD_FLOATS = ["NaN", "Infinity", "-inf", "-0", "0", "0.5", "-2.5", "16777217"]
WIDTHS = {"varchar(9)": 9, "char(3)": 3}


class Type(NamedTuple):
    """A kind holds the types that an expression may mix freely."""

    kind: str
    odd: list[str]  # Values that are rare or oddly spelled.
    limits: tuple[str, ...] = ()  # Values on which most arithmetic overflows.


TYPES = {
    "smallint": Type("int", [" 7 ", "+3", "0", "-1"], ("32767", "-32768")),
    "integer": Type("int", ["0000000000000000000000012", "0", "-1"], ("2147483647", "-2147483648")),
    "bigint": Type(
        "int",
        ["0", "-1", "4294967296"],
        ("9223372036854775807", "-9223372036854775808", "4611686018427387904", "9007199254740993"),
    ),
    "score": Type("int", ["0", " 1"]),
    "numeric(15,2)": Type("numeric", ["NaN", "1e3", "1.005", "-0.00"], ("9999999999999.99",)),
    "numeric(30,8)": Type("numeric", ["NaN", "9999999999.99999999"], ("123456789012345678901.5",)),
    "numeric": Type(
        "numeric",
        ["NaN", "Infinity", "-Infinity", "1e-3", "1.0", "1.000", "-0.0", "2.5", "-0.5", "10000"],
        ("999999999999999999", "0." + "0" * 20 + "1", "0.000000000000000001", "9" * 38)
        + ("9223372036854775807", "-92233720368547758.08"),
    ),
    "real": Type("float", ODD_FLOATS, ("3e38", "1e-30", "2147483648")),
    "float8": Type("float", ODD_FLOATS, ("1.7e308", "1e-300", "9223372036854775808")),
    "boolean": Type("bool", ["YES", " of", "tr"]),
    "date": Type(
        "date",
        ["infinity", "-infinity", "Jan 5 2020", "0044-03-15 BC", "0001-12-31 BC", "0001-01-01"],
        ("300000-01-01", "5874897-12-31", "4714-11-24 BC"),
    ),
    "timestamp": Type("timestamp", ODD_MOMENTS, tuple(LAST_MOMENTS)),
    "timestamptz": Type("timestamptz", ODD_MOMENTS, tuple(LAST_MOMENTS)),
    "interval": Type("interval", ["0", "24 hours", "1 day", "30 days", "1 mon", "-1 day +1 us"]),
    "uuid": Type("uuid", ["{a0eebc99-9c0b4ef8-bb6d6bb9-bd380a11}"]),
    "text": Type("text", ["", "\n", " a ", "aé" * 200]),
    "varchar(9)": Type("text", ["", "abcdefghi   ", "é" * 9]),
    "label": Type("text", [""]),
    "char(3)": Type("char", ["", "a     ", "ééé"]),
    "caseless": Type("caseless", ["", "AB", "ab"]),
    "inet": Type("inet", ["::1", "10.0.0.0/8"]),
    "jsonb": Type("jsonb", ["null", "1.0", "1.00", "[]"]),
    "mood": Type("mood", ["sad"]),
}


@dataclass
class Column:
    name: str
    type: str
    pool: list[str]
    odd: list[str]
    odd_share: float = 0
    null_share: float = 0

    @property
    def kind(self):
        return TYPES[self.type].kind

    def value(self, rng):
        """A value as the file has it, or None."""
        if rng.random() < self.null_share:
            return None
        return rng.choice(self.odd if rng.random() < self.odd_share else self.pool)


def plain_integer(rng, type_name):
    widest = {"smallint": 170, "bigint": 10**9}.get(type_name, 40000)
    limit = rng.choice([3, 100, widest])
    return str(rng.randint(-limit, limit))


def plain_fraction(rng, _):
    limit = rng.choice([2, 100, 30000])
    return f"{rng.uniform(-limit, limit):.{rng.choice([0, 0, 1, 2, 2, 2, 2, 5])}f}"


def plain_moment(rng, type_name):
    if rng.random() < 0.7:
        day = rng.choice(DAYS)
        clock = f"{rng.choice([0, 0, 1, 2, 3, 23]):02}:{rng.choice(['00', '30'])}:00"
    else:
        day = f"{rng.randint(1890, 2060)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        clock = f"{rng.randrange(24):02}:{rng.randrange(60):02}:{rng.uniform(0, 59):09.6f}"
    offset = rng.choice(["", "+00", "-05", "+05:30"]) if type_name == "timestamptz" else ""
    return day if type_name == "date" else f"{day} {clock}{offset}"


def plain_interval(rng, _):
    units = rng.sample(["years", "mons", "days", "hours", "mins", "secs"], rng.choice([1, 1, 2, 3]))
    return " ".join(f"{rng.choice([1, 1, 2, -1, 13, 24, -45]):+} {unit}" for unit in units)


def plain_text(rng, type_name):
    pieces = ASCII_PIECES + (OTHER_PIECES if rng.random() < 0.3 else [])
    return "".join(rng.choices(pieces, k=rng.randint(1, 4)))[: WIDTHS.get(type_name)]


PLAIN_VALUES = {
    "int": plain_integer,
    **dict.fromkeys(("numeric", "float"), plain_fraction),
    **dict.fromkeys(("date", "timestamp", "timestamptz"), plain_moment),
    **dict.fromkeys(("text", "char", "caseless"), plain_text),
    "interval": plain_interval,
    "bool": lambda rng, _: rng.choice("tf"),
    "uuid": lambda rng, _: str(uuid.UUID(int=rng.getrandbits(128))),
    "inet": lambda rng, _: f"10.{rng.randrange(3)}.0.{rng.randrange(256)}",
    "jsonb": lambda rng, _: f'{{"n": {rng.randrange(9)}, "s": "{rng.choice("abé")}"}}',
    "mood": lambda rng, _: rng.choice(["sad", "ok", "happy"]),
}


def make_column(rng, type_name):
    kind, odd, limits = TYPES[type_name]
    pool = [PLAIN_VALUES[kind](rng, type_name) for _ in range(rng.choice([2, 6, 40, 1500]))]
    if kind in ("text", "caseless") and rng.random() < 0.3:
        pool = [value for value in pool if value.isascii()] or ["Ii"]
    return Column(
        name="c_" + "".join(filter(str.isalnum, type_name)),
        type=type_name,
        pool=pool,
        odd=odd + list(limits if rng.random() < 0.5 else ()),
        odd_share=rng.choice([0, 0, 0.003, 0.2]),
        null_share=rng.choice([0, 0, 0.01, 0.4]),
    )


def make_columns(rng):
    """One column of each type, in any order."""
    return [make_column(rng, name) for name in rng.sample(sorted(TYPES), len(TYPES))]


def make_field(value):
    if value is None:
        return ""
    if value == "" or any(character in value for character in ',"\n'):
        return '"' + value.replace('"', '""') + '"'
    return value


def make_csv(rng, columns, ids, part):
    """Each record starts with its id and with the number of its file."""
    return "".join(
        f"{row},{part}," + ",".join(make_field(column.value(rng)) for column in columns) + "\n"
        for row in ids
    )
