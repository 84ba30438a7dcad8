/*
 * Writes a benchmark file to standard output: generate SHAPE VARIANT ROWS.
 *
 * The same arguments always give the same bytes. Values vary in length, so that no branch
 * predictor learns them.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "generate.h"

#define DAY_1992_01_01 8035
#define DAY_1995_06_17 9298
#define WIDE_LINE 4096

/* How a variant spells its rows; all false is plain csv. */
static struct
{
	bool european; /* 1.234,50 between semicolons */
	bool day_first;
	bool padded;
	bool commented;
	bool stray_quotes;
	bool latin1;
	bool quoted;  /* every third character is a quote */
	bool escaped; /* every third character is a backslash, in text format */
} spelling;

/* Decoration draws from its own stream, so that variants hold the same values. */
uint64_t value_seed = 1;
static uint64_t decoration_seed = 2;

/* True once in so many calls. */
static bool
decorate(unsigned one_in)
{
	return next_random(&decoration_seed) % one_in == 0;
}

/* Ends a field that is not its record's last. */
static void
put_delimiter(void)
{
	while (spelling.padded && decorate(3))
		put(" ");
	put(spelling.european ? ";" : ",");
	while (spelling.padded && decorate(2))
		put(" ");
}

/* Writes an integer field. */
static void
integer_field(int64_t value)
{
	put_digits(value, 1);
	put_delimiter();
}

/* Writes a text field that needs no quotes. */
static void
word_field(const char *word)
{
	put(word);
	put_delimiter();
}

/* Writes a field with two decimals, below a million. */
static void
money_field(int64_t cents)
{
	if (spelling.european && cents >= 100000)
	{
		put_digits(cents / 100000, 1);
		put(".");
		put_digits(cents / 100 % 1000, 3);
	}
	else
		put_digits(cents / 100, 1);
	put(spelling.european ? "," : ".");
	put_digits(cents % 100, 2);
	put_delimiter();
}

/* Writes a date field, given days since 1970. */
static void
date_field(int64_t day)
{
	static char spelled[1 << 14][11];
	time_t moment = day * SECONDS_A_DAY;

	if (!spelled[day][0])
		strftime(spelled[day], sizeof(spelled[day]), spelling.day_first ? "%d/%m/%Y" : "%Y-%m-%d",
				 gmtime(&moment));
	word_field(spelled[day]);
}

/* Writes lineitem's last field, quoted if it has a comma. */
static void
put_comment(void)
{
	static const char *const words[] = {
		"final",   "deposits", "sleep", "carefully", "the",   "ironic", "packages", "above",
		"regular", "accounts", "nag",   "furiously", "bold",  "ideas",  "of",       "requests",
		"even",    "pending",  "wake",  "slyly",     "foxes", "to",     "express",  "theodolites"};
	int count = (int) between(3, 7);
	int comma = between(0, 9) == 0 ? (int) between(1, count - 1) : 0;

	put(comma ? "\"" : "");
	for (int i = 0; i < count; i++)
	{
		if (i > 0)
			put(i == comma ? ", " : " ");
		put(ONE_OF(words));
		if (spelling.stray_quotes && !comma && i == 0 && decorate(10))
			put(" 5\"");
	}
	put(comma ? "\"\n" : "\n");
}

/* Writes a row by TPC-H's rules, but with about one distinct partkey for every two rows. */
static void
put_line_item(int64_t order, int64_t line, int64_t ordered_on, int64_t rows)
{
	static const char *const instructions[] = {"DELIVER IN PERSON", "COLLECT COD", "NONE",
											   "TAKE BACK RETURN"};
	static const char *const modes[] = {"REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"};
	int64_t quantity = between(1, 50);
	int64_t shipped = ordered_on + between(1, 121);
	int64_t received = shipped + between(1, 30);

	integer_field(order);
	integer_field(between(1, rows * 5 / 8 + 1));
	integer_field(between(1, 100000));
	integer_field(line);
	money_field(quantity * 100);
	money_field(quantity * between(90000, 209900));
	money_field(between(0, 10));
	money_field(between(0, 8));
	word_field(received > DAY_1995_06_17 ? "N" : between(0, 1) ? "R" : "A");
	word_field(shipped > DAY_1995_06_17 ? "O" : "F");
	date_field(shipped);
	date_field(ordered_on + between(30, 90));
	date_field(received);
	word_field(ONE_OF(instructions));
	word_field(ONE_OF(modes));
	put_comment();
}

/* Orders are numbered from 1 and have 1 to 7 lines. */
static void
put_lineitem(int64_t rows)
{
	const char *header = "orderkey,partkey,suppkey,linenumber,quantity,extendedprice,discount,tax,"
						 "returnflag,linestatus,shipdate,commitdate,receiptdate,shipinstruct,"
						 "shipmode,comment\n";
	int64_t written = 0;

	for (; *header; header++)
		putchar_unlocked(*header == ',' && spelling.european ? ';' : *header);
	for (int64_t order = 1; written < rows; order++)
	{
		int64_t lines = between(1, 7);
		int64_t ordered_on = DAY_1992_01_01 + between(0, 2405);

		if (spelling.commented && decorate(10))
			put("# the next order, checked with a 12\" ruler\n");
		for (int64_t line = 1; line <= lines && written < rows; line++, written++)
			put_line_item(order, line, ordered_on, rows);
	}
}

/* Writes integers of 1 to max_digits digits, each length as likely as another. */
static void
put_integers(int64_t rows, int columns, int max_digits, int negative_column)
{
	for (int64_t field = 0; field < rows * columns; field++)
	{
		int64_t low = 1;

		for (int64_t digits = between(1, max_digits); digits > 1; digits--)
			low *= 10;
		if (field % columns == negative_column)
			put("-");
		put_digits(between(low, low * 10 > INT32_MAX ? INT32_MAX : low * 10 - 1), 1);
		put(field % columns == columns - 1 ? "\n" : ",");
	}
}

/* Writes an event's text: often not ASCII, sometimes with quotes or a line break. */
static void
put_message(void)
{
	static const char *const ascii[] = {"user", "signed", "in",   "from",    "a",   "payment",
										"was",  "sent",   "to",   "retried", "new", "device",
										"cart", "opened", "page", "timeout"};
	static const char *const utf8[] = {"Zürich", "café", "São Paulo", "Москва", "東京", "🙂"};
	static const char *const latin1[] = {"Z\374rich", "caf\351", "S\343o Paulo", "Malm\366"};
	int64_t kind = between(0, 19);
	bool quoted = kind < 2;

	put(quoted ? "\"" : "");
	for (int64_t words = between(2, 12); words > 0; words--)
	{
		if (between(0, 7) > 0)
			put(ONE_OF(ascii));
		else
			put(spelling.latin1 ? ONE_OF(latin1) : ONE_OF(utf8));
		if (words == 2 && quoted)
			put(kind == 0 ? " \"\"ok\"\", " : "\n");
		else if (words > 1)
			put(" ");
	}
	put(quoted ? "\"\n" : "\n");
}

/* Writes a version 4 UUID field. */
static void
uuid_field(void)
{
	for (const char *c = "xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx,"; *c; c++)
		putchar_unlocked(*c == 'x' ? "0123456789abcdef"[between(0, 15)] : *c);
}

/* Writes a timestamptz, a uuid, a bool, three floats and a text for each row. */
static void
put_events(int64_t rows)
{
	static const char *const offsets[] = {"+00,", "+00,", "+02,", "-05,", "+05:30,"};
	time_t moment = 1700000000;
	char spelled[32];

	for (int64_t row = 0; row < rows; row++)
	{
		moment += between(0, 40);
		strftime(spelled, sizeof(spelled), "%Y-%m-%d %H:%M:%S.", gmtime(&moment));
		put(spelled);
		put_digits(between(0, 999), 3);
		if (between(0, 1))
			put_digits(between(0, 999), 3);
		put(ONE_OF(offsets));
		uuid_field();
		word_field(between(0, 1) ? "true" : "false");
		money_field(between(0, 20000));
		money_field(between(0, 2000));
		put("0.");
		integer_field(between(10000000000000000, 99999999999999999));
		put_message();
	}
}

/* Writes a line of one value. A special character takes two bytes; 0 means none. */
static void
put_value(int characters, char special)
{
	put(special == '"' ? "\"" : "");
	for (int i = 0; i < characters; i++)
	{
		if (special && i % 3 == 1)
			put(special == '"' ? "\"\"" : "\\\\");
		else
			putchar_unlocked((int) between('a', 'z'));
	}
	put(special == '"' ? "\"\n" : "\n");
}

/* Writes lines of one column: about WIDE_LINE bytes, or 2 or 3 characters. */
static void
put_values(int64_t rows, bool wide, char special)
{
	int widest = special ? WIDE_LINE * 3 / 4 : WIDE_LINE;

	for (int64_t row = 0; row < rows; row++)
		put_value((int) (wide ? between(widest - 32, widest + 28) : between(2, 3)), special);
}

/* Changes shape every few hundred lines. */
static void
put_shifting(int64_t rows)
{
	for (int64_t shape = 0; rows > 0; shape = (shape + between(1, 3)) % 4)
	{
		int64_t lines = between(100, 500);

		put_values(lines < rows ? lines : rows, shape & 1, shape & 2 ? '"' : 0);
		rows -= lines;
	}
}

/* Sets the spelling; false if there is no such variant. */
static bool
choose_variant(const char *name)
{
	spelling.european = strcmp(name, "european") == 0;
	spelling.day_first = strcmp(name, "day-first") == 0;
	spelling.padded = strcmp(name, "padded") == 0;
	spelling.commented = strcmp(name, "commented") == 0;
	spelling.stray_quotes = strcmp(name, "stray-quotes") == 0;
	spelling.latin1 = strcmp(name, "latin1") == 0;
	spelling.quoted = strcmp(name, "quoted") == 0;
	spelling.escaped = strcmp(name, "escaped") == 0;
	return strcmp(name, "plain") == 0 || memchr(&spelling, true, sizeof(spelling)) != NULL;
}

/* Writes the file; false if there is no such shape. */
static bool
put_shape(const char *shape, int64_t rows)
{
	char special = spelling.quoted ? '"' : spelling.escaped ? '\\' : 0;

	if (strcmp(shape, "lineitem") == 0)
		put_lineitem(rows);
	else if (strcmp(shape, "ints") == 0)
		put_integers(rows, 10, 10, 4);
	else if (strcmp(shape, "many-columns") == 0)
		put_integers(rows, 300, 4, -1);
	else if (strcmp(shape, "events") == 0)
		put_events(rows);
	else if (strcmp(shape, "wide") == 0 || strcmp(shape, "narrow") == 0)
		put_values(rows, strcmp(shape, "wide") == 0, special);
	else if (strcmp(shape, "shifting") == 0)
		put_shifting(rows);
	else if (strcmp(shape, "orders") == 0)
		put_orders(rows);
	else if (strcmp(shape, "stores") == 0)
		put_stores();
	else if (strcmp(shape, "hits") == 0)
		put_hits(rows);
	else
		return put_star(shape, rows);
	return true;
}

/* Fails on a full disk, so that a short file is never cached. */
int
main(int argc, char **argv)
{
	static char buffer[1 << 20];

	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	if (argc != 4 || !choose_variant(argv[2]) || !put_shape(argv[1], strtoll(argv[3], NULL, 10)))
	{
		fputs("usage: generate SHAPE VARIANT ROWS\n", stderr);
		return 2;
	}
	if (fflush(stdout) != 0 || ferror(stdout))
	{
		perror("generate");
		return 1;
	}
	return 0;
}
