"""Random values of many types, as the text that their input functions take."""

import json
import struct
import uuid

PUNCTUATION = "\"\"\\\\,,;|'\t\n\r  \b\f\v\x01\x1f.N=+-@{}#%/_"
ODD_TEXTS = ("", "\\.", "\\N", "N", "NULL", "0", " ", "t", "P*M\x18", "BZh91AY&SY", "PK\x03\x04")

# Characters that each encoding has. In SJIS and BIG5, some end in the byte of \ or |.
REPERTOIRES = {
    "UTF8": "é€表\ufeff😀",
    "LATIN1": "éÿþï»¿",
    "SJIS": "表ポソｱ",
    "BIG5": "功許會",
    "GB18030": "é表😀",
    "EUC_JP": "表ｱ",
    "SQL_ASCII": "é",
}


def text(rng, letters):
    if rng.random() < 0.2:
        return rng.choice(ODD_TEXTS)
    pool = rng.sample(PUNCTUATION + letters * 3, rng.randint(0, 4)) + ["a"] * rng.choice((1, 4, 40))
    length = rng.choice((rng.randint(1, 17), rng.randint(1, 17), rng.randint(15, 70)))
    if rng.random() < 0.01:
        length = rng.randint(3000, 40000)  # compressed, or stored out of line
    return "".join(rng.choices(pool, k=length))


def integer(rng, bits):
    most = 2 ** (bits - 1)
    near_power = 10 ** rng.randint(0, 18) - rng.randint(0, 1)
    size = rng.choice((near_power, rng.getrandbits(rng.randint(1, bits)), most))
    return str(max(-most, min(most - 1, size * rng.choice((1, -1)))))


def numeric(rng):
    def digits():
        count = rng.choice((0, 1, 2, 3, 4, 5, 8, 9, 20, 63, 64, 256, 257))
        return "".join(rng.choices(rng.choice(("0", "0001", "0123456789")), k=count))

    if rng.random() < 0.05:
        return rng.choice(("NaN", "Infinity", "-Infinity"))
    return f"{rng.choice('+-')}0{digits()}.{digits()}"


def floating(rng, code):
    if rng.random() < 0.3:
        return rng.choice(("0", "-0", "NaN", "inf", "-inf", "1e15", "1e-5", "0.1", "123456"))
    return repr(struct.unpack(code, rng.randbytes(struct.calcsize(code)))[0])


def date(rng):
    year = rng.choice((rng.randint(1, 9999), rng.randint(1880, 2050), rng.randint(1880, 2050)))
    return f"{year:04}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"


def moment(rng, with_time):
    if rng.random() < 0.15:
        return rng.choice(
            ("infinity", "-infinity", "0044-03-15 BC", "0001-01-01", "0001-01-02", "9999-12-31")
            + ("10000-01-01", "2000-02-29", "2024-03-31 00:59:59.999999Z", "2024-03-31 01:00Z")
        )
    fraction = str(rng.randrange(10**6)).zfill(6)[: rng.randint(1, 6)] if rng.random() < 0.6 else 0
    clock = f" {rng.randrange(24)}:{rng.randrange(60)}:{rng.randrange(60)}.{fraction}Z"
    return date(rng) + clock * with_time


def quoted(value):
    """An element of an array or of a composite."""
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


TYPES = {
    "int2": lambda rng, _: integer(rng, 16),
    "int4": lambda rng, _: integer(rng, 32),
    "int8": lambda rng, _: integer(rng, 64),
    "numeric": lambda rng, _: numeric(rng),
    "float4": lambda rng, _: floating(rng, "f"),
    "float8": lambda rng, _: floating(rng, "d"),
    "bool": lambda rng, _: rng.choice("tf"),
    "date": lambda rng, _: moment(rng, False),
    "timestamp": lambda rng, _: moment(rng, True),
    "timestamptz": lambda rng, _: moment(rng, True),
    "uuid": lambda rng, _: str(uuid.UUID(bytes=rng.randbytes(16))),
    "text": text,
    "varchar": text,
    "char(3)": lambda rng, letters: text(rng, letters)[:3],
    "amount": lambda rng, _: numeric(rng),
    "bytea": lambda rng, _: "\\x" + rng.randbytes(rng.randrange(9)).hex(),
    "interval": lambda rng, _: f"{rng.randint(-9, 9):+} days {rng.randint(-99999, 99999):+} s",
    "jsonb": lambda rng, letters: json.dumps(
        rng.choice(({"k": [text(rng, letters), None]}, text(rng, letters), 1.5, True, []))
    ),
    "text[]": lambda rng, letters: rng.choice(("", "", "[0:1]="))
    + f"{{{quoted(text(rng, letters))},NULL}}",
    "float8[]": lambda rng, _: f"{{{{{floating(rng, 'd')}}},{{{floating(rng, 'd')}}}}}",
    "pair": lambda rng, letters: f"({moment(rng, False)},{quoted(text(rng, letters))})",
}
SCHEMA = "CREATE DOMAIN amount AS numeric; CREATE TYPE pair AS (day date, note text)"

# Types whose text is short enough for a folder's name.
KEY_TYPES = ("int8", "bool", "date", "timestamptz", "char(3)", "interval", "float8")
