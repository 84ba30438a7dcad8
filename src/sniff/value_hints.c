/*
 * value_hints.c
 *		The option that would let a bad value be read.
 */
#include "postgres.h"

#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "common/option_values.h"
#include "format/words.h"
#include "sniff/hints.h"
#include "sniff/spelling_hints.h"
#include "sniff/value_hints.h"

/* Could this stand for a missing value? A hint may offer words that inference would not assume. */
static bool
is_usual_marker(const char *text)
{
	static const char *const more[] = {
		"ND",      "TBD",     "k.A.",    ":",          "missing",
		"unknown", "#DIV/0!", "#VALUE!", "0000-00-00", "0000-00-00 00:00:00"};

	for (size_t i = 0; i < lengthof(more); i++)
		if (pg_strcasecmp(text, more[i]) == 0)
			return true;
	return sf_is_null_word(text, (uint32) strlen(text));
}

/* Adds a marker to a list that may have it. */
static List *
with_marker(List *markers, char *marker)
{
	for (int i = 0; i < list_length(markers); i++)
		if (strcmp(list_nth(markers, i), marker) == 0)
			return markers;
	return lappend(markers, marker);
}

/* For a value that is empty or a marker. The other markers in sight are named with it. */
static const char *
null_hint(const SfOptions *options, const SfBadValue *bad, bool quoted)
{
	char *text = sf_trimmed(bad->text);
	List *markers = list_copy(bad->options.null_values);
	List *settings = NIL;

	if ((*text != '\0' && !is_usual_marker(text)) || bad->options.force_not_null)
		return NULL;
	if (quoted)
		text = bad->text; /* trim leaves what is inside quotes */
	else if (strcmp(text, bad->text) != 0)
		settings = lappend(settings, "trim 'true'");
	if (strcmp(text, options->null_marker) != 0)
		markers = with_marker(markers, text);
	for (int i = 0; i < list_length(bad->neighbours); i++)
		if (is_usual_marker(list_nth(bad->neighbours, i)) &&
			!sf_is_good_value(bad, &bad->options, list_nth(bad->neighbours, i)))
			markers = with_marker(markers, list_nth(bad->neighbours, i));

	if (list_length(markers) > list_length(bad->options.null_values))
		settings = lappend(settings, sf_setting("null_values", sf_array_literal(markers)));
	if (quoted && !bad->options.force_null)
		settings = lappend(settings, "force_null 'true'");
	return settings ? psprintf("To read it as NULL, set %s.", sf_list_settings(settings)) : NULL;
}

/* For a good value in padding, or in quotes that are not taken as such. */
static const char *
wrapping_hint(const SfOptions *options, const SfBadValue *bad, bool quoted)
{
	char *text = sf_trimmed(bad->text);
	size_t len = strlen(text);
	List *settings = NIL;

	if (!bad->options.trim && !quoted && len < strlen(bad->text) &&
		sf_is_good_value(bad, &bad->options, text))
		return "The value has spaces around it. Set trim 'true'.";
	if (quoted || len < 2 || (text[0] != '"' && text[0] != '\'') || text[len - 1] != text[0] ||
		!sf_is_good_value(bad, &bad->options, pnstrdup(text + 1, len - 2)))
		return NULL;
	if (options->format != SF_FORMAT_CSV)
		settings = lappend(settings, "format 'csv'");
	if (options->format != SF_FORMAT_CSV && !options->delimiter_given)
		settings = lappend(settings, sf_setting("delimiter", options->delimiter));
	if (options->format == SF_FORMAT_CSV || text[0] != '"')
		settings = lappend(settings, sf_setting("quote", pnstrdup(text, 1)));
	return psprintf("The value is in quotes. Set %s.", sf_list_settings(settings));
}

/* For a word in the first row, above good values. */
static const char *
label_hint(const SfHintSample *sample, const SfBadValue *bad)
{
	const SfOptions *options = sample->reader->options;

	if (!sample->at_start || options->header != SF_HEADER_SKIP || bad->neighbours == NIL ||
		!(isalpha((unsigned char) bad->text[0]) || IS_HIGHBIT_SET(bad->text[0])) ||
		!sf_is_good_value(bad, &bad->options, linitial(bad->neighbours)))
		return NULL;
	if (options->header_count == 0)
		return "If this line is a header, set header 'true'.";
	return psprintf("If this line is part of the header, set header '%lld'.",
					(long long) options->header_count + 1);
}

/* A column's values in the lines after the bad one, less those that are NULL. */
static List *
neighbours_in(const SfHintSample *sample, int column)
{
	const SfReader *reader = sample->reader;
	uint32 field = (uint32) reader->field_of[column];
	uint32 count = sf_sample_fields(sample, 0, &reader->dialect).count;
	List *values = NIL;

	for (int i = 1; i < sample->nlines && field < count; i++)
	{
		SfSampleFields fields = sf_sample_fields(sample, i, &reader->dialect);
		char *value = fields.count == count ? sf_trimmed(fields.values[field]) : "";

		if (*value != '\0' && pg_verifymbstr(value, (int) strlen(value), true) &&
			!(fields.coded[field] && reader->dialect.backslashes))
			values = lappend(values, value);
	}
	return values;
}

/* Was the bad value in quotes? */
static bool
is_quoted(const SfHintSample *sample, int column)
{
	SfSampleFields fields = sf_sample_fields(sample, 0, &sample->reader->dialect);
	uint32 field = (uint32) sample->reader->field_of[column];

	return sample->reader->dialect.quoting && field < fields.count && fields.coded[field];
}

/* The hints that tell of nothing but the column's own values. */
static const char *
column_hint(const SfOptions *options, SfBadValue bad, bool quoted)
{
	const char *hint = null_hint(options, &bad, quoted);
	List *all = bad.neighbours;

	if (hint == NULL)
		hint = wrapping_hint(options, &bad, quoted);
	bad.neighbours = NIL;
	for (int i = 0; i < list_length(all); i++)
		if (!is_usual_marker(list_nth(all, i)))
			bad.neighbours = lappend(bad.neighbours, list_nth(all, i));
	return hint != NULL ? hint : sf_spelling_hint(&bad);
}

/* A hint for a field that the user may see, or NULL. The scan cannot go on afterwards. */
const char *
sf_value_hint(const SfRefusedValue *place, bool may_show_record)
{
	SfReader *reader = place->reader;
	int column = place->column;
	Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(place->relation), column);
	SfBadValue bad = {.typmod = attribute->atttypmod,
					  .options = reader->options->columns[column].value};
	size_t len;
	const char *record = sf_reader_record(reader, (SfRow) place->row, &len);
	SfHintSample *sample =
		reader->format->delimited
			? sf_take_sample(reader, record, len, sf_reader_line(reader, place->row))
			: NULL;
	const char *hint;

	if (sample == NULL)
		return NULL;
	bad.type = getBaseTypeAndTypmod(attribute->atttypid, &bad.typmod);
	bad.text = pnstrdup(place->text, place->len);
	bad.neighbours = neighbours_in(sample, column);
	if (!may_show_record)
		return column_hint(reader->options, bad, is_quoted(sample, column));

	/* In a record that is split wrongly, the value's own spelling is beside the point. */
	hint = sf_unread_header_hint(sample);
	if (hint == NULL && sf_sample_is_ragged(sample))
		hint = sf_layout_hint(sample);
	if (hint == NULL)
		hint = column_hint(reader->options, bad, is_quoted(sample, column));
	if (hint == NULL)
		hint = sf_layout_hint(sample);
	if (hint == NULL)
		hint = sf_delimiter_hint(sample, bad.text);
	return hint != NULL ? hint : label_hint(sample, &bad);
}
