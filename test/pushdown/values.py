"""Random columns and valid values for them, with the odd ones that fast paths decline."""

import uuid
from dataclasses import dataclass

DAYS = ["2011-12-29", "2011-12-30", "2011-12-31", "2024-03-10", "2024-11-03", "1999-12-31"]
PIECES = ["a", "b", "ab", "é", " ", "%", "_", "\\", ",", '"', "abcdefg", "x" * 30]

# For each type: its family, and values that are rare, extreme or oddly spelled.
TYPES = {
    "smallint": ("integer", ["32767", "-32768", " 7 ", "+3"]),
    "integer": ("integer", ["2147483647", "-2147483648", "0000000000000000000000012"]),
    "bigint": ("integer", ["9223372036854775807", "-9223372036854775808", "4611686018427387904"]),
    "numeric(15,2)": ("numeric", ["NaN", "1e3", "1.005", "-0.00", "9999999999999.99"]),
    "numeric(30,8)": ("numeric", ["NaN", "9999999999.99999999", "123456789012345678901.5"]),
    "numeric": (
        "numeric",
        ["NaN", "Infinity", "-Infinity", "1e-3", "999999999999999999", "0." + "0" * 20 + "1"]
        + ["1.0", "1.000", "0.000000000000000001", "-0.0"],
    ),
    "real": ("float", ["NaN", "Infinity", "-Infinity", "-0", "0", "3e38", "1e-30"]),
    "float8": ("float", ["NaN", "Infinity", "-inf", "-0", "0", "1.7e308", "1e-300"]),
    "boolean": ("bool", ["YES", " of", "tr"]),
    "date": ("time", ["infinity", "-infinity", "Jan 5 2020", "0044-03-15 BC", "300000-01-01"]),
    "timestamp": ("time", ["infinity", "-infinity", "epoch", "2024-03-10"]),
    "timestamptz": ("time", ["infinity", "-infinity", "epoch", "2024-03-10 07:00+00"]),
    "uuid": ("uuid", ["{a0eebc99-9c0b4ef8-bb6d6bb9-bd380a11}"]),
    "text": ("text", ["", "\n"]),
    "varchar(9)": ("text", ["", "abcdefghi   ", "é" * 9]),
    "char(3)": ("text", ["", "a     ", "ééé"]),
}


@dataclass
class Column:
    name: str
    type: str
    family: str
    pool: list[str]
    odd_share: float
    null_share: float

    def value(self, rng):
        """A value as the file has it, or None."""
        if rng.random() < self.null_share:
            return None
        return rng.choice(TYPES[self.type][1] if rng.random() < self.odd_share else self.pool)


def plain_value(rng, type_name):
    """An everyday value of a type."""
    family = TYPES[type_name][0]
    if family == "integer":
        limit = rng.choice([3, 100, {"smallint": 170, "integer": 40000}.get(type_name, 9 * 10**18)])
        return str(rng.randint(-limit, limit))
    if family in ("numeric", "float"):
        limit = rng.choice([2, 100, 10**7])
        return f"{rng.uniform(-limit, limit):.{rng.choice([0, 1, *[2] * 10])}f}"
    if family == "time":
        clock = f" {rng.randint(0, 3):02}:{rng.choice(['00', '30'])}:00"
        return rng.choice(DAYS) + ("" if type_name == "date" else clock)
    if family == "text":
        width = {"varchar(9)": 9, "char(3)": 3}.get(type_name)
        return "".join(rng.choices(PIECES, k=rng.randint(1, 4)))[:width]
    return rng.choice("tf") if family == "bool" else str(uuid.UUID(int=rng.getrandbits(128)))


def make_columns(rng):
    """One column of each type, in any order."""
    return [
        Column(
            name=f"c{number}",
            type=name,
            family=TYPES[name][0],
            pool=[plain_value(rng, name) for _ in range(rng.choice([2, 6, 40, 3000]))],
            odd_share=rng.choice([0, 0, 0.002, 0.2]),
            null_share=rng.choice([0, 0, 0.01, 0.4]),
        )
        for number, name in enumerate(rng.sample(sorted(TYPES), len(TYPES)))
    ]


def make_field(value):
    if value is None:
        return ""
    if value == "" or any(character in value for character in ',"\n'):
        return '"' + value.replace('"', '""') + '"'
    return value


def make_csv(rng, columns, nrows):
    return "".join(
        ",".join(make_field(column.value(rng)) for column in columns) + "\n" for _ in range(nrows)
    )
