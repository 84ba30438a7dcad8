/*
 * header_fields.c
 *		The fields of a header, and finding a column's among them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "format/header_fields.h"
#include "format/markers.h"
#include "format/words.h"

/* No header that is mapped or compared has more fields. */
#define MAX_NAMES (1024 * 1024)

/* How nearly a name in a header must be the wanted one. */
typedef enum Likeness
{
	SAME_BYTES,
	SAME_LETTERS, /* ASCII case and outer spaces do not count */
	SAME_WORDS    /* nor do spaces, _ and - within */
} Likeness;

/* Decodes one field of a header. If that needs room, it takes it from *out. */
static SfLabel
read_name(const SfReader *reader, const SfRecord *record, uint32 field, char **out)
{
	SfSpan span = sf_field_span(reader, record, field);
	bool has_formulas = reader->options->formula_text;
	SfLabel name = {.is_coded = sf_field_is_coded(reader, record, field)};
	uint8 state = 0;
	SfRow row = 0;

	if (reader->dialect.padded)
		span = sf_trim(reader, span);
	name.is_null = sf_span_is(reader, span, reader->options->null_marker);
	name.text = reader->window->data + span.start;
	name.len = span.end - span.start;
	if (name.is_coded)
	{
		bool sign =
			has_formulas && reader->dialect.quote == '"' && sf_is_formula_text(name.text, name.len);

		name.len = sf_decode_plain(&reader->dialect, name.text + sign, name.len - sign, *out);
		name.text = *out;
		*out += name.len;
	}
	if (has_formulas)
		sf_unwrap_formulas((SfSelection){&row, 1}, (SfFields){&name.text, &name.len, &state});
	return name;
}

/* Fills a header's hash table. A wide table may try a hundred lines as its header. */
static void
index_names(SfHeader *header)
{
	memset(header->buckets, -1, header->nbuckets * sizeof(int));
	for (uint32 i = 0; i < header->count; i++)
	{
		SfLabel *name = &header->names[i];
		int *bucket;

		name->hash = sf_hash_words(name->text, name->len);
		bucket = &header->buckets[name->hash & (header->nbuckets - 1)];
		name->next = *bucket;
		*bucket = (int) i;
	}
}

/* Decodes the window's one record into the reader's work area. */
SfHeader
sf_read_names(SfReader *reader)
{
	SfHeader header = {.record = sf_record_at(reader, 0)};
	uint32 nfields = Min(header.record.nfields, MAX_NAMES);
	size_t names_size = (nfields + 1) * sizeof(SfLabel);
	char *out;

	header.nbuckets = pg_nextpower2_32(nfields * 2);
	out = sf_scratch_reserve(&reader->work,
							 names_size + header.nbuckets * sizeof(int) + header.record.eol);
	header.names = (SfLabel *) out + 1;
	header.buckets = (int *) (out + names_size);
	out = (char *) (header.buckets + header.nbuckets);
	for (; header.count < nfields; header.count++)
		header.names[header.count] = read_name(reader, &header.record, header.count, &out);

	if (reader->options->trailing_delimiter && header.count > 1 &&
		header.names[header.count - 1].len == 0)
		header.count--;
	if (reader->options->row_names && header.names[0].len > 0)
	{
		*--header.names = (SfLabel){.text = ""};
		header.count++;
	}

	/* As in rows, an empty line has no field if none is expected. */
	if (reader->nfields == 0 && header.record.span.start == header.record.span.end)
		header.count = 0;
	index_names(&header);
	return header;
}

/* A name without the spaces around it. */
static SfLabel
without_spaces(SfLabel name)
{
	for (; name.len > 0 && sf_is_pad(name.text[0]); name.len--)
		name.text++;
	while (name.len > 0 && sf_is_pad(name.text[name.len - 1]))
		name.len--;
	return name;
}

/* Is a name the wanted one, if ASCII case and outer spaces do not count? */
static bool
resembles(SfLabel name, const char *wanted)
{
	SfLabel other = without_spaces((SfLabel){.text = wanted, .len = (uint32) strlen(wanted)});

	name = without_spaces(name);
	if (name.len != other.len)
		return false;
	for (uint32 i = 0; i < name.len; i++)
		if (pg_ascii_tolower(name.text[i]) != pg_ascii_tolower(other.text[i]))
			return false;
	return true;
}

/* Is a name the wanted one? */
static bool
is_like(SfLabel name, const char *wanted, Likeness likeness)
{
	if (likeness == SAME_BYTES)
		return sf_spells(name.text, name.len, wanted);
	if (likeness == SAME_LETTERS)
		return resembles(name, wanted);
	return sf_has_same_words(name.text, name.len, wanted);
}

/* Is a name one of some C strings? */
static bool
is_among(SfLabel name, const List *names, Likeness likeness)
{
	ListCell *cell;

	foreach (cell, names)
		if (is_like(name, lfirst(cell), likeness))
			return true;
	return false;
}

/* The same, as loosely as a header is ever read. */
bool
sf_is_among_names(SfLabel name, const List *names)
{
	return is_among(name, names, SAME_WORDS) || is_among(name, names, SAME_LETTERS);
}

/* Is a name one of a column's, byte for byte? */
bool
sf_names_column(SfLabel name, const SfColumnOptions *column)
{
	return is_among(name, column->header_names, SAME_BYTES);
}

/* The field of a name, SF_NOT_FOUND or SF_FOUND_TWICE. With a reader, only free fields count. */
static int
find_name(const SfHeader *header, const char *wanted, Likeness likeness, const SfReader *reader)
{
	uint32 hash = sf_hash_words(wanted, strlen(wanted));
	int found = SF_NOT_FOUND;

	CHECK_FOR_INTERRUPTS();
	for (int i = header->buckets[hash & (header->nbuckets - 1)]; i >= 0 && found != SF_FOUND_TWICE;
		 i = header->names[i].next)
		if (header->names[i].hash == hash && is_like(header->names[i], wanted, likeness) &&
			(reader == NULL || sf_column_of_field(reader, i) < 0))
			found = found == SF_NOT_FOUND ? i : SF_FOUND_TWICE;
	return found;
}

/*
 * The field of a column, SF_NOT_FOUND or SF_FOUND_TWICE. The first of its names to be found wins.
 */
int
sf_find_column(const SfHeader *header, const SfColumnOptions *column)
{
	int found = SF_NOT_FOUND;

	for (int i = 0; i < list_length(column->header_names) && found == SF_NOT_FOUND; i++)
	{
		const char *wanted = list_nth(column->header_names, i);

		/* A name that is spelled exactly also resembles, so most misses take one search. */
		found = find_name(header, wanted, SAME_LETTERS, NULL);
		if (found == SF_FOUND_TWICE && find_name(header, wanted, SAME_BYTES, NULL) >= 0)
			found = find_name(header, wanted, SAME_BYTES, NULL);
	}
	return found;
}

/* The same so that unit_price finds Unit Price. With a reader, only free fields count. */
int
sf_find_column_by_words(const SfReader *reader, const SfHeader *header,
						const SfColumnOptions *column)
{
	int found = SF_NOT_FOUND;

	for (int i = 0; i < list_length(column->header_names) && found == SF_NOT_FOUND; i++)
		found = find_name(header, list_nth(column->header_names, i), SAME_WORDS, reader);
	return found;
}

/*
 * The first field with a column's name, unless the one that it takes has it too; or SF_NOT_FOUND.
 */
int
sf_find_misplaced_column(const SfHeader *header, const SfColumnOptions *column, uint32 own)
{
	if (own < header->count && is_among(header->names[own], column->header_names, SAME_WORDS))
		return SF_NOT_FOUND;
	if (sf_find_column_by_words(NULL, header, column) == SF_NOT_FOUND)
		return SF_NOT_FOUND;
	for (uint32 field = 0;; field++)
		if (is_among(header->names[field], column->header_names, SAME_WORDS))
			return (int) field;
}

/* Notes a name that no column takes in a fault, if a column could have had it. */
void
sf_set_spare_name(SfFault *fault, SfLabel name)
{
	if (name.len < sizeof(fault->spare_name) && pg_verifymbstr(name.text, (int) name.len, true))
		snprintf(fault->spare_name, sizeof(fault->spare_name), "%.*s", (int) name.len, name.text);
}

/* Raises the error of a header. */
void
sf_refuse_header(SfReader *reader, const SfRecord *record, SfFault *fault)
{
	fault->in_header = true;
	sf_report_record(reader, record, fault);
}

/* Checks the window's one record as a header. Under on_error 'ignore' it may hold invalid bytes. */
SfVerdict
sf_inspect_header(SfReader *reader)
{
	SfRecord record = sf_record_at(reader, 0);
	SfFault fault;
	SfVerdict verdict;

	while ((verdict = sf_inspect_bytes(reader, &record, &fault)) == SF_RECORD_FAULTY)
	{
		if (sf_fault_is_skippable(fault.kind) && reader->options->on_error == SF_ON_ERROR_IGNORE)
			return SF_RECORD_GOOD;
		fault.column = -1;
		sf_refuse_header(reader, &record, &fault);
	}
	if (verdict == SF_RECORD_ENDS_DATA)
		sf_check_after_marker(reader, &record);
	reader->finished = verdict == SF_RECORD_ENDS_DATA;
	return verdict == SF_RECORD_GOOD && sf_is_blank_record(reader, &record) ? SF_RECORD_DROPPED
																			: verdict;
}
