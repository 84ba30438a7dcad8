/*
 * test_parse.c
 *		Every parser against the C library, on seeded values and on damaged copies of them;
 *		and the parser of several fields against those of one.
 */
#include "compare_parsers.h"
#include "parse_oracle.h"

#define ROUNDS 12000
#define BATCH_ROWS 36
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct Subject
{
	const char *name;
	Check check;
	const char *shapes; /* separated by |; see generate */
} Subject;

#define DECIMALS "~*|~*.*|~#.##|~###.##|~.*|~*.|~0.0000*|~0000000*.*|~999.99|~1000.00|~0.0"
#define FLOATS                                                                                     \
	DECIMALS "|~*.*e~#|~#.*E~##|~#.*e~3##|~0.0e~###|7.038531e-26|900719925474099#|1677721#|"       \
			 "1.797693134862315#e308|2.22507385850720##e-308|3.402823#e38|1.175494##e-38|nan|inf"

#define NUMBERS DECIMALS "|~*|~###|~3276#|~214748364#|~450359962737049#|~*,*|~|~."
#define DATES "####-0#-%#|####-1%-3%|##00-02-2#|000#-01-01"
#define TIMESTAMPS                                                                                 \
	"####-0#-1# %#:5#:##|000#-01-01T2#:##:5#|19##-1%-3% 0#:%#:%#|####-0#-1# 1#:%#:%#Z"

static const char *const affixed_shapes[] = {
	"$###|$*|$#,###.##|$##,###,###|$#,###,###,###.#|$*.*|($###.##)|($#,###)|$#.###,##|$##,##|$.#",
	"##p|*p|#.##p|-##.#p|-#,###p|#,###,###.*p|-*.*p|#.p|0,###p",
	"###|*|#,###|*.*|#.###.###,*|###-|#,###.##-|*-|,###|#,####",
	"EUR ###|EUR #,###.#|EUR *|(### EUR)|(#.###,## EUR)|(* EUR)"};

static const Subject subjects[] = {
	{"integers", check_integer,
	 "~*|~*|~3276#|~214748364#|~922337203685477580#|~1844674407370955161#|~0000*|~"},
	{"decimals", check_decimal, DECIMALS},
	{"doubles", check_double, FLOATS},
	{"floats", check_float, FLOATS},
	{"booleans", check_bool, "t|f|true|false|TRUE|False|yes|no|Y|N|1|0|fal|on|"},
	{"uuids", check_uuid, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx|xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"},
	{"timestamps", check_timestamp,
	 "####-0#-%#|####-1%-3%|##00-02-29|19##-02-29|000#-01-01|####-0#-1# %#:5#|"
	 "20##-0#-2#T2#:##:##|####-0#-1# 1#:%#:%#.*|####-0#-1# 0#:5#:5#.######5Z|"
	 "####-0#-1# 0#:5#:5#~%#|####-0#-1# 0#:5#:5#.###~%#:##|####-0#-1# 0#:5#:5#~%#%#"},
	{"templates", check_template, "%#/0#/#### %#:##|#/#/#### #:#| 3%/1%/20## 2#:5# |29/2/##00 0:0"},
	{"separators", check_separators,
	 "~*,*|~#.###,##|~###.###.###|~##" NBSP "###,*|~# ### ###| ~,*e~# |~*.###|~NaN|~Infinity"},
};

static uint64_t seed = 1;

/* A number below limit. */
static uint32_t
draw(size_t limit)
{
	seed = seed * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t) ((seed >> 33) % limit);
}

/* One character of a string. */
static char
draw_from(const char *choices)
{
	return choices[draw(strlen(choices))];
}

/*
 * Writes a value in one of the shapes and returns its length: # is a digit, % one of 0 to 2, * up
 * to 20 digits, x a hex digit, p a percent sign and ~ a sign or none.
 */
static size_t
generate(const char *shapes, char *out)
{
	const char *shape = shapes + draw(strlen(shapes) + 1);
	size_t len = 0;

	while (shape > shapes && shape[-1] != '|')
		shape--;
	for (; *shape != '\0' && *shape != '|'; shape++)
	{
		if (*shape == '*')
			for (uint32_t count = 1 + draw(1 + draw(20)); count > 0; count--)
				out[len++] = draw_from("0123456789");
		else if (*shape == '#' || *shape == '%')
			out[len++] = draw_from(*shape == '#' ? "0123456789" : "012");
		else if (*shape == 'x')
			out[len++] = draw_from("0123456789abcdefABCDEF");
		else if (*shape != '~')
			out[len++] = (char) (*shape == 'p' ? '%' : *shape);
		else if (draw(3) > 0)
			out[len++] = draw_from("+--");
	}
	return len;
}

/* Replaces, inserts or removes a byte, or cuts the value short; returns its new length. */
static size_t
damage(char *text, size_t len)
{
	size_t at = draw(len + 1);
	uint32_t way = draw(4);

	if (way == 0)
		return at;
	if (way == 1 && at < len)
	{
		memmove(text + at, text + at + 1, len - at - 1);
		return len - 1;
	}
	if (way == 2 || at == len)
		memmove(text + at + 1, text + at, len++ - at);
	text[at] = draw(2) ? draw_from("/:09.,-+ eEgG@`") : (char) draw(256);
	return len;
}

/* Runs a check among bytes that could be part of a value. */
static bool
run_in_noise(Check check, const char *text, size_t len)
{
	char filler[FILLER_LEN];

	for (int i = 0; i < FILLER_LEN; i++)
		filler[i] = draw_from("019.,-+: e");
	return run_check(check, text, len, filler);
}

/* A parser that took next to nothing, or nearly everything, would not have been tested. */
static bool
test_subject(const Subject *subject)
{
	char text[MAX_LEN];
	int taken = 0;

	for (int round = 0; round < ROUNDS; round++)
	{
		size_t len = generate(subject->shapes, text);

		taken += run_in_noise(subject->check, text, len);
		len = damage(text, len);
		taken += run_in_noise(subject->check, text, len);
	}
	return taken > ROUNDS / 5 && taken < ROUNDS * 9 / 5;
}

/* Every day from the year 1 to 9999 has the number after its predecessor's. */
static bool
test_calendar(void)
{
	int32_t expected = -730119;
	int32_t days;

	for (uint32_t year = 0; year <= 9999; year++)
		for (uint32_t month = 0; month <= 13; month++)
			for (uint32_t day = 0; day <= 32; day++)
				if (sf_make_date(year, month, day, &days) && days != expected++)
					return false;
	return expected == 2921940;
}

/* A batch of fields, each in its own padding. */
typedef struct Batch
{
	char areas[BATCH_ROWS][MAX_LEN + 2 * SF_PADDING];
	const char *text[BATCH_ROWS];
	uint32_t len[BATCH_ROWS];
	uint8_t state[BATCH_ROWS];
	SfRow rows[BATCH_ROWS];
	SfSelection selection;
} Batch;

/*
 * Fills a batch with values of some shapes, which as in a scan hold no NUL. One with gaps has NULLs
 * and unselected rows.
 */
static void
fill_batch(Batch *batch, const char *shapes, bool with_gaps)
{
	batch->selection = (SfSelection){batch->rows, 0};
	for (int row = 0, first = (int) draw(4); row < BATCH_ROWS; row++)
	{
		char *text = batch->areas[row] + SF_PADDING;
		size_t len = generate(shapes, text);

		if (draw(3) == 0)
			len = damage(text, len);
		len = strnlen(text, len);
		for (int i = 1; i <= 16; i++)
		{
			text[-i] = draw_from("019.,-+: T");
			text[len + i - 1] = draw_from("019.,-+: T");
		}
		batch->state[row] = with_gaps && draw(4) == 0 ? SF_NULL : 0;
		batch->text[row] = batch->state[row] == 0 ? text : NULL;
		batch->len[row] = (uint32_t) len;
		if (row >= first && (!with_gaps || draw(4) != 0))
			batch->rows[batch->selection.count++] = (SfRow) row;
	}
}

/* Does a kernel agree with the parsers of single fields, and take a fair share of the values? */
static bool
test_several_fields(const SfKernel *kernel, SfParseKind kind, const char *shapes, bool affixed)
{
	static Batch batch;
	const int rounds = ROUNDS / 8;
	int taken = 0;

	for (int round = 0; round < rounds; round++)
	{
		SfNumberStyle style = style_from_bits(kind, draw(8));
		int count;

		fill_batch(&batch, shapes, round % 2 == 0);
		count = compare_parsers(kernel, job_from_bits(kind, draw(1 << 14)), affixed ? &style : NULL,
								&(SfFields){batch.text, batch.len, batch.state}, BATCH_ROWS,
								batch.selection);
		if (count < 0)
			return false;
		taken += count;
	}
	return taken > rounds * BATCH_ROWS / (affixed ? 50 : 10);
}

/* Does a kernel take every day from the year 1 to 9999 but the leap days, and nothing else? */
static bool
test_several_dates(const SfKernel *kernel)
{
	static Batch batch;
	int taken = 0;

	for (int year = 0; year <= 9999; year++)
		for (int month = 0; month <= 13; month++)
		{
			int count;

			for (int day = 0; day < BATCH_ROWS; day++)
			{
				char *text = batch.areas[day] + SF_PADDING;

				batch.text[day] = text;
				batch.len[day] = (uint32_t) sprintf(text, "%04d-%02d-%02d", year, month, day);
				batch.rows[day] = (SfRow) day;
			}
			count = compare_parsers(kernel, (SfParseJob){.kind = SF_PARSE_DATES}, NULL,
									&(SfFields){batch.text, batch.len, batch.state}, BATCH_ROWS,
									(SfSelection){batch.rows, BATCH_ROWS});
			if (count < 0)
				return false;
			taken += count;
		}
	return taken == 9999 * 365;
}

/* Prints a TAP line for each parser. */
int
main(void)
{
	static const char *const kinds[NKINDS] = {"integers", "decimals", "decimals of one scale",
											  "doubles",  "dates",    "timestamps"};
	const SfKernel *kernel = sf_find_kernel("auto");

	for (size_t i = 0; i < COUNT(subjects); i++)
		printf("%s - parsing %s\n", test_subject(&subjects[i]) ? "ok" : "not ok", subjects[i].name);
	printf("%s - the calendar\n", test_calendar() ? "ok" : "not ok");
	if (kernel->parse == NULL)
		return 0;
	for (SfParseKind kind = 0; kind < NKINDS; kind++)
	{
		const char *shapes = kind == SF_PARSE_DATES        ? DATES
							 : kind == SF_PARSE_TIMESTAMPS ? TIMESTAMPS
														   : NUMBERS;
		bool passes = test_several_fields(kernel, kind, shapes, false);

		for (size_t i = 0; i < COUNT(affixed_shapes) && kind <= SF_PARSE_DOUBLES; i++)
			passes &= test_several_fields(kernel, kind, affixed_shapes[i], true);
		printf("%s - parsing several %s at once\n", passes ? "ok" : "not ok", kinds[kind]);
	}
	printf("%s - the calendar, several days at once\n",
		   test_several_dates(kernel) ? "ok" : "not ok");
	return 0;
}
