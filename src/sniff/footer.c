/*
 * footer.c
 *		Finding notes and totals below the last row.
 *
 * The options that come of it describe a footer by its content, since the next file's may be longer
 * or missing. A last row is dropped only on evidence; one that is merely suspect draws a notice.
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"

#include "common/option_values.h"
#include "common/printable.h"
#include "format/words.h"
#include "sniff/names.h"
#include "sniff/sample.h"

#define MOST_FOOTER_LINES 50

/* A label is cut to this many bytes. */
#define LONGEST_LABEL 24

typedef enum Verdict
{
	DATA,
	SUSPECT,
	FILLER, /* a part of a footer only below its start */
	NOTE,
	TOTALS
} Verdict;

/* The last lines of a file, split one by one, and what the table above them is like. */
typedef struct Tail
{
	List *rows;
	bool is_whole_file;
	const SfHeading *heading;
} Tail;

/* Returns the value of a number in any spelling. A last mark with three digits after it groups. */
static double
rough_value(const char *text)
{
	double value = 0;
	int places = -1;

	for (const char *p = text; *p != '\0'; p++)
		if (isdigit((unsigned char) *p))
		{
			value = value * 10 + (*p - '0');
			places += places >= 0;
		}
		else if (*p == '.' || *p == ',')
			places = 0;
	if (places > 0 && places != 3)
		value /= pow(10, places);
	return strpbrk(text, "-(") != NULL ? -value : value;
}

/* Returns whether some number of a row is the sum of at least so many above it. */
static bool
has_sum(const Tail *tail, int index, int fewest)
{
	const SfSampleRow *row = sf_row_at(tail->rows, index);

	for (int field = 0; field < sf_row_width(row) && tail->is_whole_file; field++)
	{
		double sum = 0;
		int count = 0;

		for (int i = tail->heading->first + tail->heading->nrows;
			 i < index && sf_row_field(row, field)->kind == SF_FIELD_NUMBER; i++)
		{
			const SfSampleRow *above = sf_row_at(tail->rows, i);

			if (field >= sf_row_width(above) || sf_row_field(above, field)->kind != SF_FIELD_NUMBER)
				continue;
			sum += rough_value(sf_row_field(above, field)->text);
			count++;
		}
		if (count >= fewest && sum != 0 &&
			fabs(sum - rough_value(sf_row_field(row, field)->text)) < 0.005)
			return true;
	}
	return false;
}

/* Returns whether a field is filled in every row of the table's width above an index. */
static bool
is_always_filled(const Tail *tail, int index, int field)
{
	for (int i = 1; i < index; i++)
	{
		const SfSampleRow *row = sf_row_at(tail->rows, i);

		if (sf_row_width(row) >= tail->heading->width && row->filled > 0 &&
			sf_row_field(row, field)->kind == SF_FIELD_EMPTY)
			return false;
	}
	return true;
}

/* Returns a row's first field that is not empty. It must have one. */
static const SfSampleField *
first_filled(const SfSampleRow *row)
{
	int i = 0;

	while (sf_row_field(row, i)->kind == SF_FIELD_EMPTY)
		i++;
	return sf_row_field(row, i);
}

/* Judges a row with numbers. Totals have a word for a sum, or only gaps, in place of the key. */
static Verdict
judge_totals(const Tail *tail, int index)
{
	const SfSampleRow *row = sf_row_at(tail->rows, index);
	const SfSampleField *label = first_filled(row);
	bool says_total = false;

	if (sf_count_fields(row, SF_FIELD_NUMBER) == row->filled && label != sf_row_field(row, 0) &&
		is_always_filled(tail, index, 0))
		return has_sum(tail, index, 2) ? TOTALS : SUSPECT;
	for (int i = 0; i < sf_row_width(row); i++)
		says_total |= sf_says_total(sf_row_field(row, i)->text, false);

	/* No list has every label, so a sum of three or more rows is suspect under any. */
	if (!says_total)
		return label->kind == SF_FIELD_TEXT && has_sum(tail, index, 3) ? SUSPECT : DATA;
	if (sf_count_fields(row, SF_FIELD_TEXT) > 1 || !sf_says_total(label->text, false))
		return SUSPECT;
	if (tail->heading->kinds[0] != SF_FIELD_TEXT || has_sum(tail, index, 2) ||
		(sf_says_total(label->text, true) && row->filled < tail->heading->width))
		return TOTALS;
	return SUSPECT;
}

/* Returns whether text starts as the closing lines of reports do, or is a heading with a colon. */
static bool
reads_like_note(const char *text)
{
	static const char *const starts[] = {"end of ",  "generated ", "printed ", "exported ",
										 "created ", "copyright",  "note ",    "confidential",
										 "report ",  "*",          "\xc2\xa9"};

	for (size_t i = 0; i < lengthof(starts); i++)
		if (pg_strncasecmp(text, starts[i], strlen(starts[i])) == 0)
			return true;
	return strstr(text, ": ") != NULL || text[strlen(text) - 1] == ':';
}

/* Returns whether a line of one field is unlike those above, and so no record that is cut short. */
static bool
is_unlike_keys(const Tail *tail, int index)
{
	const char *text = sf_row_field(sf_row_at(tail->rows, index), 0)->text;
	bool is_name = true; /* each word has a capital */
	int most = 0;

	for (const char *p = text; (p = strchr(p, ' ')) != NULL; p++)
		is_name &= isupper((unsigned char) p[1]) != 0;
	for (int i = 0; i < index; i++)
		if (sf_row_width(sf_row_at(tail->rows, i)) > 1)
			most = Max(most, sf_count_words(sf_row_field(sf_row_at(tail->rows, i), 0)->text));
	return strchr("(<[-`=*", text[0]) != NULL || (sf_count_words(text) > most + 1 && !is_name);
}

/* Judges a line. A note fills only the first field, or is narrower than the table and set apart. */
static Verdict
judge_row(const Tail *tail, int index)
{
	const SfHeading *heading = tail->heading;
	const SfSampleRow *row = sf_row_at(tail->rows, index);
	const SfSampleField *first = sf_row_field(row, 0);
	bool apart = row->apart;
	bool narrow = sf_row_width(row) < heading->width;
	Verdict verdict;

	if (heading->width == 1 || row->refused || sf_is_multiline(row))
		return DATA;
	if (row->filled == 0)
		return FILLER;
	if (sf_is_rule(row))
		return NOTE;
	if (row->filled == 1 && first->kind == SF_FIELD_TEXT)
	{
		bool stands_out = narrow || is_always_filled(tail, index, 1);

		if (heading->kinds[0] != SF_FIELD_TEXT || reads_like_note(first->text) ||
			(apart && stands_out && sf_row_width(row) != 2) ||
			(sf_row_width(row) == 1 && is_unlike_keys(tail, index)))
			return NOTE;
		return narrow ? FILLER : stands_out ? SUSPECT : DATA;
	}
	verdict = sf_count_fields(row, SF_FIELD_NUMBER) > 0 ? judge_totals(tail, index) : DATA;

	/* A note that is not in quotes is split at any delimiter that it holds. */
	if (verdict == DATA && first->kind == SF_FIELD_TEXT && reads_like_note(first->text) &&
		(heading->kinds[0] != SF_FIELD_TEXT || (apart && sf_row_width(row) != heading->width)))
		return NOTE;
	if (verdict == TOTALS || !narrow)
		return verdict;
	return first->kind == SF_FIELD_TEXT && (apart || first->text[strlen(first->text) - 1] == ':')
			   ? NOTE
			   : FILLER;
}

/*
 * Splits the lines below the last one with an odd number of quotes, since the sample may start
 * inside quotes and that one may end a record that began above it.
 */
static Tail
split_tail(const SfSample *sample, SfOptions options, const SfHeading *heading)
{
	SfSample rest = *sample;
	bool odd = false;

	for (char *p = sample->text, *line = p; *p != '\0'; p++)
	{
		odd ^= *p == options.quote[0];
		if (*p != sample->eol)
			continue;
		rest.text = odd || strncmp(line, "\\.", 2) == 0 ? p + 1 : rest.text;
		line = p + 1;
		odd = false;
	}
	rest.len -= rest.text - sample->text;
	options.skip_footer = 0;
	return (Tail){sf_sample_rows(&rest, &options, PG_INT32_MAX),
				  sample->line == 1 && rest.text == sample->text, heading};
}

/* Returns a label that matches a line of a footer, whatever its numbers and all after a colon. */
static char *
label_of(const SfSampleRow *row)
{
	const SfSampleField *field = first_filled(row);
	const char *p = field->text + strspn(field->text, " ");
	const char *end = p + pg_mbcliplen(p, (int) strlen(p), LONGEST_LABEL);
	StringInfo label = makeStringInfo();

	if (field->kind == SF_FIELD_NUMBER)
		return "";
	for (; p < end && (label->len == 0 || p[-1] != ':'); p++)
		if (!isdigit((unsigned char) *p))
			appendStringInfoChar(label, *p);
		else if (!isdigit((unsigned char) p[1]) || p + 1 == end)
			appendStringInfoChar(label, '*');
	if (*p != '\0')
		appendStringInfoChar(label, '*');
	return label->data;
}

/* Adds a label to a list that may have it. */
static List *
with_label(List *labels, const char *label)
{
	return sf_is_taken(label, labels) ? labels : lappend(labels, pstrdup(label));
}

/*
 * Finds the footer in a file's last lines. A line that needs a refuted label is no part of it. With
 * has_failed, a scan could not read the first of them, which is then evidence enough for a row that
 * is otherwise only suspect.
 */
static SfSampleFooter
find_footer(const Tail *tail, List *refuted, bool has_failed)
{
	int top = Max(list_length(tail->rows) - MOST_FOOTER_LINES, 0);
	SfSampleFooter footer = {0};

	for (int i = list_length(tail->rows) - 1; i >= top; i--)
	{
		const SfSampleRow *row = sf_row_at(tail->rows, i);
		Verdict verdict = judge_row(tail, i);

		/* Under footer_notes a blank line starts a footer, and any narrow line may follow. */
		bool needs_label = verdict != NOTE || sf_row_width(row) >= tail->heading->width ||
						   (!row->below_blank && (i == 0 || judge_row(tail, i - 1) < FILLER));

		if (verdict > FILLER && needs_label && sf_is_taken(label_of(row), refuted))
			verdict = verdict == TOTALS ? SUSPECT : DATA;
		if (verdict == DATA || (verdict == SUSPECT && !has_failed))
		{
			footer.below_total = row->filled > 0 && sf_says_total(first_filled(row)->text, true);
			footer.suspect = verdict == SUSPECT ? row : NULL;
			return footer;
		}
		if (verdict == FILLER)
			continue;
		footer.first = row;
		if (needs_label)
			footer.labels = with_label(footer.labels, label_of(row));
	}

	/* A footer needs a table above it. */
	return has_failed || (top == 0 && !tail->is_whole_file) ? footer : (SfSampleFooter){0};
}

/* Finds the footer in a file's last lines, the first of which a scan could not read. */
SfSampleFooter
sf_sample_footer(const SfSample *sample, const SfOptions *options, const SfHeading *heading)
{
	Tail tail = split_tail(sample, *options, heading);

	return find_footer(&tail, NIL, true);
}

/* Returns a line as a message shows it, with its file if there are several. */
static char *
quote_line(const SfGuess *guess, const SfSampleRow *row)
{
	return psprintf("\"%s\"%s", sf_excerpt(row->start, row->len),
					guess->nfiles > 1 ? psprintf(" in %s", sf_name_file(guess)) : "");
}

/* Returns the records above the footer in a file's last lines. */
List *
sf_records_above_footer(const SfGuess *guess, const SfSample *sample, const SfOptions *options)
{
	Tail tail = split_tail(sample, *options, guess->heading);
	SfSampleFooter footer = find_footer(&tail, guess->record_labels, false);
	List *records = NIL;

	for (int i = tail.is_whole_file ? tail.heading->first + tail.heading->nrows : 0;
		 i < list_length(tail.rows) && sf_row_at(tail.rows, i) != footer.first; i++)
		if (sf_row_at(tail.rows, i)->filled > 0 && judge_row(&tail, i) <= SUSPECT)
			records = lappend(records, sf_row_at(tail.rows, i));
	return records;
}

/* Adds the footer of a walk's file to the others. The first of each finding draws a notice. */
static void
add_footer(const SfFileWalk *walk, const SfOptions *options, SfSampleFooter *all)
{
	SfGuess *guess = walk->guess;
	MemoryContext outer = MemoryContextSwitchTo(walk->scratch);
	SfSample sample = sf_sample_tail(guess, walk->input);
	Tail tail = split_tail(&sample, *options, guess->heading);
	SfSampleFooter footer = find_footer(&tail, guess->record_labels, false);

	MemoryContextSwitchTo(outer);
	if (sample.has_control_z)
		sf_guess_option(guess, "ignore_control_z", "true");
	if (footer.first != NULL && sf_guess_option(guess, "footer_notes", "true"))
		sf_add_notice(guess,
					  psprintf("the lines from %s on are taken for a footer",
							   quote_line(guess, footer.first)),
					  "To read to the end, set footer_notes 'false'.");
	for (int i = 0; i < list_length(footer.labels); i++)
		all->labels = with_label(all->labels, list_nth(footer.labels, i));
	all->below_total |= footer.below_total;
	if (footer.suspect == NULL || all->suspect_label != NULL)
		return;
	all->suspect_label = sf_array_literal(list_make1(label_of(footer.suspect)));
	sf_add_notice(
		guess,
		psprintf("the last row is kept, but may hold totals or a note: %s",
				 quote_line(guess, footer.suspect)),
		psprintf("To leave it out, set %s.", sf_write_option("footer_labels", all->suspect_label)));
}

/* Sets footer_notes and footer_labels so that they cover the footers of all files. */
void
sf_guess_footer(SfGuess *guess)
{
	static const char *const usual[] = {"Total", "Grand total"};
	const SfOptions *options = sf_options_parse(guess->options);
	SfSampleFooter all = {0};

	if (sf_is_given(guess, "skip_footer") || sf_is_given(guess, "footer_labels") ||
		(sf_is_given(guess, "footer_notes") && !options->footer_notes))
		return;
	for (SfFileWalk walk = sf_begin_walk(guess, true); sf_walk_on(&walk);)
		add_footer(&walk, options, &all);

	/* A report that has a footer may have totals in it another time. */
	for (size_t i = 0; i < lengthof(usual); i++)
		if (sf_option_in(guess->options, "footer_notes") != NULL && all.suspect_label == NULL &&
			!sf_is_taken(usual[i], guess->record_labels))
			all.labels = with_label(all.labels, usual[i]);

	/* Without that option, a scan may refuse such a row. */
	if (all.labels != NIL ||
		(all.below_total && sf_reads_sheets(options) && guess->heading->width > 1))
		sf_guess_option(guess, "footer_labels", sf_array_literal(all.labels));
}
