"""The forms of expressions, by the kind of their value.

{kind} stands for any expression of that kind, and {kind.a} for the same one at each place.
{word} stands for one of WORDS[word]. After a form come the letters of the errors that it can raise
itself; a form without any never fails, whatever its operands are.
"""

ERRORS = {
    "o": "22003",  # numeric_value_out_of_range
    "z": "22012",  # division_by_zero
    "d": "22008",  # datetime_field_overflow
    "n": "0A000",  # feature_not_supported
    "p": "22023",  # invalid_parameter_value
    "s": "22011",  # substring_error
    "e": "22025",  # invalid_escape_sequence
    "c": "23514",  # check_violation
    "r": "P0001",  # raise_exception
    "t": "22P02",  # invalid_text_representation
}


def quoted(words):
    return [f"'{word}'" for word in words.split("|")]


DATE_FIELDS = "year month day quarter week dow isodow doy isoyear decade century millennium epoch"
WORDS = {
    "compare": ["=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"],
    "add": ["+", "-", "*"],
    "plus": ["+", "-"],
    "not": ["", "", "NOT "],
    "like": ["LIKE", "LIKE", "ILIKE", "ILIKE", "NOT LIKE", "NOT ILIKE"],
    "truth": ["TRUE", "FALSE", "UNKNOWN"],
    "count": ["0", "1", "1", "2", "3", "5", "40", "2147483647"],
    "place": ["-2", "-1", "0", "1", "1", "2", "3", "9"],
    "field_number": ["1", "1", "2", "3", "-1", "-2"],
    "divisor": ["2", "3", "7", "10", "100", "-4", "2::smallint", "1000::bigint"],
    "factor": ["0.5", "1.19", "100", "0.001", "-3.0", "7", "1.000"],
    "integer": ["smallint", "integer", "integer", "bigint", "bigint"],
    "decimal": ["numeric(12,2)", "numeric(18,0)", "numeric(38,10)", "numeric(9,-2)"],
    "rounding": ["abs", "round", "floor", "ceil", "ceiling", "trunc", "sign", "-"],
    "extreme": ["greatest", "least"],
    "date_field": [*DATE_FIELDS.split(), "julian"],
    "field": f"{DATE_FIELDS} hour hour minute second milliseconds microseconds".split(),
    "zone_field": ["timezone", "timezone_hour", "timezone_minute"],
    "interval_field": "epoch epoch year month day hour minute second".split(),
    "unit": quoted(
        "microseconds|milliseconds|second|minute|hour|hour|day|day|week|month|MONTH|quarter|year"
        "|decade|century|millennium"
    ),
    "stride": quoted("15 minutes|1 hour|1 day|7 days|90 seconds|1 day 1 hour|7 microseconds"),
    "origin": quoted("2001-01-01|2024-03-10 02:30|1970-01-01 00:00:00.5|2100-01-01"),
    "span": quoted("1 day|24 hours|1 month|-1 month|1 year|90 minutes|3 days|1 mon -1 day 1 hour"),
    "zone": quoted("UTC|Europe/Berlin|America/New_York|America/Sao_Paulo|Asia/Kathmandu|EST|+03"),
    "needle": quoted("a|b|ab|,|@| |é|I|xx||\\|abcdefg"),
    "regex": quoted("^a|b$|[A-Z]|a.*b|\\d+|(ab)+|é|^(.)(.*?)b|[^a]+|\\s*|(\\w)\\1|(a)?(b+)"),
    "regex_test": ["~", "~*", "!~", "!~*"],
    "regex_flags": quoted("i|n|c|"),
    "similar": quoted("a%|%[a-c]+_|(ab)*%"),
    "number_format": quoted("999|FM990.00|99,999.9|0000|FM9.99|S999"),
    "moment_format": quoted("YYYY-MM|YYYY-MM-DD HH24|Dy|IYYY-IW|HH24:MI TZ|FMDay DD Mon|SS.US"),
    "casing": ["lower", "upper", "lower", "upper", "initcap"],
    "measure": ["length", "char_length", "octet_length"],
}

# Forms for a value of any kind, which is written as {it}.
ANY_KIND = """
    CASE WHEN {bool} THEN {it} ELSE {it} END
    CASE WHEN {bool} THEN {it} WHEN {bool} THEN {it} END
    CASE {int} WHEN {place} THEN {it} WHEN {int} THEN {it} ELSE {it} END
    CASE {text} WHEN {needle} THEN {it} ELSE {it} END
    coalesce({it}, {it})
    coalesce({it}, {it}, {it})
    nullif({it}, {it})
    {extreme}({it}, {it})
    {extreme}({it}, {it}, {it})
"""

FORMS = {
    "bool": """
        {any.a} {compare} {same}
        {any.a} {compare} {same}
        {any.a} {compare} {same}
        {any.a} {not}BETWEEN {same} AND {same}
        {any.a} {not}IN ({same}, {same}, {same})
        {any} IS {not}NULL
        {int} {compare} {numeric}
        {int} {compare} {float}
        {numeric} {compare} {float} ! o
        {date} {compare} {timestamp}
        {date} {compare} {timestamptz}
        {timestamp} {compare} {timestamptz}
        {char} {compare} {text}
        {bool} AND {bool}
        {bool} AND {bool} AND {bool}
        {bool} OR {bool}
        {bool} OR {bool} OR {bool}
        NOT {bool}
        {bool} IS {not}{truth}
        ({int}, {text}) < ({int}, {text})
        {text} {like} {pattern}
        {text} {like} {pattern}
        {text} {like} {pattern}
        {char} {like} {pattern}
        {text} {like} {text} ! e
        {text} {like} ANY (ARRAY[{pattern}, {pattern}])
        {text} {like} '%!%_' ESCAPE '!'
        {caseless} {like} {pattern} ! n
        starts_with({text}, {needle})
        starts_with({text}, {text})
        {text} {regex_test} {regex}
        {text} {regex_test} {regex}
        {char} {regex_test} {regex}
        regexp_like({text}, {regex}, {regex_flags})
        {text} {not}SIMILAR TO {similar}
        regexp_match({text}, {regex}) IS NULL
        {inet} <<= '10.1.0.0/16'
        {jsonb} @> '{"s": "a"}'
        isfinite({timestamp})
        {int.a} > 0 AND {int} / {int.a} > 1 ! oz
        {int.a} = 0 OR {int} % {int.a} = 0 ! z
        {int} % {divisor} = 0
    """,
    "int": """
        {int} {add} {int} ! o
        {int} {add} {int} ! o
        {int}::bigint {add} {divisor} ! o
        {int} / {int} ! oz
        {int} % {int} ! z
        {int} / {divisor}
        {int} % {divisor}
        mod({int}, nullif({int}, 0))
        {int} / nullif({int}, 0) ! o
        CASE WHEN {int.a} > 0 THEN {int} / {int.a} END
        CASE WHEN {int.a} = 0 THEN 0 ELSE {int} % {int.a} END
        CASE WHEN {int.a} BETWEEN -150 AND 150 THEN {int.a}::smallint * {int.a}::smallint END ! o
        coalesce({int}, 1 / (1 + {int} % 2)) ! z
        - {int} ! o
        abs({int}) ! o
        {int} & {int}
        {int}::{integer} ! o
        {int}::bigint
        {numeric}::{integer} ! on
        {float}::{integer} ! o
        {int}::score ! oc
        {bool}::integer
        {date} - {date} ! d
        {measure}({text})
        {measure}({text})
        {measure}({char})
        position({needle} IN {text})
        strpos({text}, {text})
        ascii({text})
        masklen({inet})
        ({jsonb} ->> 'n')::integer
        {int}::text::{integer} ! o
        left({text}, 1)::integer ! t
        scale({numeric})
        digits({int})
        fussy({int}) ! r
        CASE WHEN {int.a} % 50 <> 7 THEN fussy({int.a}) END
        restless({int})
    """,
    "numeric": """
        {numeric} {add} {numeric}
        {numeric} {add} {numeric}
        {numeric} {add} {int}
        {numeric} {add} {factor}
        {int} * {factor}::numeric
        {numeric} / {numeric} ! z
        {numeric} % {numeric} ! z
        {numeric} / {factor}
        {numeric} % {factor}
        {numeric} / nullif({int}, 0)
        CASE WHEN {numeric.a} <> 0 THEN {numeric} / {numeric.a} END
        CASE WHEN {bool} THEN {numeric} ELSE 0 END
        coalesce({numeric}, 0)
        floor({numeric} / {divisor}) * {divisor}
        {rounding}({numeric})
        {rounding}({numeric})
        round({numeric}, {place})
        trunc({numeric}, {place})
        {int}::numeric
        {float}::numeric
        {numeric}::{decimal} ! o
        {int}::{decimal} ! o
        {float}::{decimal} ! o
        extract({date_field} FROM {date})
        extract({field} FROM {timestamp})
        extract({field} FROM {timestamptz}) ! d
        extract({field} FROM {timestamptz}) ! d
        extract({zone_field} FROM {timestamptz}) ! d
        extract({interval_field} FROM {interval})
        extract(epoch FROM {timestamp} - {timestamp}) ! d
        {numeric}::text::numeric
        halved({numeric})
    """,
    "float": """
        {float} {add} {float} ! o
        {float} {add} {float} ! o
        {float} {add} {int} ! o
        {float} {add} {numeric} ! o
        {float} / {float} ! oz
        {float} / {divisor} ! o
        CASE WHEN {float.a} <> 0 THEN {float} / {float.a} END ! o
        CASE WHEN {float.a} >= 0 THEN sqrt({float.a}) END
        CASE WHEN {float.a} > 0 THEN ln({float.a}) END
        CASE WHEN {float.a} > 0 THEN log({float.a}) END
        CASE WHEN abs({float.a}) < 700 THEN exp({float.a}) END
        CASE WHEN abs({float.a}) BETWEEN 1e-9 AND 1e9 THEN power({float.a}, 3) END
        sign({float})
        {rounding}({float})
        {rounding}({float})
        {int}::float8
        {int}::real
        {numeric}::float8 ! o
        {numeric}::real ! o
        {float}::real ! o
        {float}::float8
        {numeric}::text::float8 ! o
        date_part('{date_field}', {date}) ! d
        date_part('{field}', {timestamp})
        date_part('{field}', {timestamptz}) ! d
        date_part('{interval_field}', {interval})
    """,
    "date": """
        {date} {plus} {place} ! d
        {date} {plus} ({int} % 1000)::integer ! d
        {timestamp}::date
        {date}::text::date
        {timestamptz}::date ! d
    """,
    "timestamp": """
        date_trunc({unit}, {timestamp}) ! d
        date_trunc({unit}, {timestamp}) ! d
        date_bin({stride}, {timestamp}, timestamp {origin}) ! d
        date_bin({interval}, {timestamp}, {timestamp}) ! dn
        {timestamp} {plus} interval {span} ! d
        {timestamp} {plus} {interval} ! d
        {date} {plus} interval {span} ! d
        {date}::timestamp ! d
        {timestamptz}::timestamp ! d
        {timestamp}::timestamp(0)
        {timestamp}::text::timestamp
        {timestamptz} AT TIME ZONE {zone} ! d
    """,
    "timestamptz": """
        date_trunc({unit}, {timestamptz}) ! d
        date_trunc({unit}, {timestamptz}) ! d
        date_trunc({unit}, {timestamptz}, {zone}) ! d
        date_trunc({unit}, {date}) ! d
        date_bin({stride}, {timestamptz}, timestamptz {origin}) ! d
        {timestamptz} {plus} interval {span} ! d
        {timestamptz} {plus} interval {span} ! d
        {timestamptz} {plus} {interval} ! d
        {date}::timestamptz ! d
        {timestamp}::text::timestamptz ! d
        {timestamp}::timestamptz ! d
        {timestamp} AT TIME ZONE {zone} ! d
    """,
    "interval": """
        {timestamp} - {timestamp} ! d
        {timestamptz} - {timestamptz} ! d
        {interval} {plus} {interval} ! d
        {int} % 1000 * interval {span}
        age({timestamp}, {timestamp}) ! d
    """,
    "text": """
        {casing}({text})
        {casing}({text})
        {casing}({text} COLLATE {collation})
        {text} COLLATE {collation}
        {caseless} COLLATE {collation}
        substring({text} FROM {place})
        substring({text} FROM {place} FOR {count})
        substr({text}, ({int} % 5)::integer, ({int} % 5)::integer) ! s
        left({text}, {place})
        right({text}, {place})
        left({text}, ({int} % 7)::integer)
        split_part({text}, {needle}, {field_number})
        split_part({text}, {needle}, ({int} % 3)::integer) ! p
        {text} || {text}
        {text} || {needle} || {int}
        concat({text}, {numeric})
        concat({any}, '-', {any}) COLLATE {collation} ! d
        concat_ws({text}, {text}, {int}, {char})
        translate({text}, 'abé', {needle})
        translate({text}, {text}, {text})
        lpad({text}, ({int} % 9)::integer)
        rpad({text}, {place}, {text})
        reverse({text})
        replace({text}, {text}, {text})
        btrim({text})
        replace({text}, {needle}, {needle})
        {text}::varchar(2)
        {text}::label
        {char}::text
        {int}::text
        {numeric}::text
        {float}::text
        {timestamptz}::text ! d
        {timestamp}::text
        {date}::text
        {bool}::text
        {mood}::text
        {uuid}::text
        md5({text})
        regexp_replace({text}, {regex}, '<\\&>')
        regexp_replace({text}, {regex}, {text}, 'g')
        (regexp_match({text}, {regex}, {regex_flags}))[{field_number}]
        substring({text} FROM {regex}::text)
        to_char({int}::bigint, {number_format})
        to_char({numeric}, {number_format})
        to_char({float}, {number_format})
        to_char({timestamp}, {moment_format})
        to_char({timestamptz}, {moment_format}) ! d
        host({inet})
        {jsonb} ->> 's'
        shown({numeric})
        shown({float})
        shown({interval})
    """,
    "char": "{text}::char(2)",
    "caseless": """
        {text} COLLATE caseless
        {casing}({caseless})
    """,
    "jsonb": """
        {jsonb} -> 'n'
        to_jsonb({numeric})
    """,
}


def parse(lines):
    """Gives each form with its SQLSTATEs."""
    parts = [line.strip().partition(" ! ") for line in lines.strip().splitlines()]
    return [(form, {ERRORS[letter] for letter in letters}) for form, _, letters in parts]
