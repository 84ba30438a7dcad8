/*
 * extract.c
 *		One column's fields from a batch of csv or text.
 *
 * Each option is a pass of its own over the column, so that it costs nothing when it is not set.
 */
#include "postgres.h"

#include "core/parse_digits.h"
#include "format/delimited.h"

/* A marker, ready to be compared without a branch. */
typedef struct Marker
{
	const char *text;
	uint32 len;
	uint64 head; /* its first eight bytes */
	uint64 mask;
} Marker;

static Marker
make_marker(const char *text)
{
	Marker marker = {.text = text, .len = (uint32) strlen(text)};

	memcpy(&marker.head, text, Min(marker.len, sizeof(uint64)));
	memset(&marker.mask, 0xff, Min(marker.len, sizeof(uint64)));
	return marker;
}

SF_INLINE bool
is_marker(const Marker *marker, const char *text, uint32 len)
{
	uint64 head;
	bool same;

	memcpy(&head, text, sizeof(head));
	same = (len == marker->len) & ((head & marker->mask) == marker->head);
	if (unlikely(marker->len > sizeof(head)) && same)
		return memcmp(text, marker->text, len) == 0;
	return same;
}

/*
 * Finds the fields, and returns whether any is coded. With empty_is_null it also decides which are
 * NULL; else none is.
 */
SF_INLINE bool
locate(const SfReader *reader, uint32 field, SfSelection selection, SfFields fields,
	   bool empty_is_null)
{
	const char *data = reader->window.data;
	const uint32 *ends = reader->window.split.seps + field;
	const uint32 *first = reader->batch.first;
	const uint64 *bitmap = reader->window.split.coded;
	uint64 coded = 0;
	uint32 gap = field == 0 ? 1 : reader->dialect.delimiter_len;

	for (int i = 0; i < selection.count; i++)
	{
		size_t row = selection.rows[i];
		const uint32 *seps = ends + first[row];
		uint32 start = seps[-1] + gap;
		uint32 end = seps[0];

		coded |= bitmap[end / 64] >> (end % 64);
		fields.text[row] = data + start;
		fields.len[row] = end - start;
		fields.state[row] = empty_is_null && start == end ? SF_NULL : 0;
	}
	return coded & 1;
}

/* Makes a span of the window a row's field. */
static inline void
set_field(const SfReader *reader, SfFields fields, SfRow row, SfSpan span)
{
	fields.text[row] = reader->window.data + span.start;
	fields.len[row] = span.end - span.start;
}

/* The reverse. */
static inline SfSpan
span_of(const SfReader *reader, SfFields fields, SfRow row)
{
	uint32 start = (uint32) (fields.text[row] - reader->window.data);

	return (SfSpan){start, start + fields.len[row]};
}

/* Shortens the fields by their line end's CRs. */
static void
strip_line_ends(const SfReader *reader, SfSelection selection, SfFields fields)
{
	for (int i = 0; i < selection.count; i++)
	{
		SfSpan span = span_of(reader, fields, selection.rows[i]);

		if (reader->window.data[span.end] == '\n')
			span.end = sf_strip_line_end(reader, span);
		set_field(reader, fields, selection.rows[i], span);
	}
}

/* A bit for each of the 16 bytes at p that is not padding. */
SF_INLINE uint32
filled_bytes(const char *p)
{
	simde__m128i bytes = sf_load_vector(p);

	return 0xFFFF ^ (uint32) simde_mm_movemask_epi8(
						simde_mm_or_si128(simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(' ')),
										  simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8('\t'))));
}

/* Shortens the fields by their padding. Its length cannot be predicted, so it takes no branch. */
static void
trim(const SfReader *reader, SfSelection selection, SfFields fields)
{
	bool backslashes = reader->dialect.backslashes;

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];
		const char *text = fields.text[row];
		uint32 len = fields.len[row];
		uint32 head = filled_bytes(text);
		uint32 tail = filled_bytes(text + len - 16);
		uint32 before;
		uint32 after;

		if (unlikely(head == 0 || tail == 0 || backslashes))
		{
			set_field(reader, fields, row, sf_trim(reader, span_of(reader, fields, row)));
			continue;
		}
		before = Min((uint32) __builtin_ctz(head), len);
		after = Min((uint32) __builtin_clz(tail << 16), len - before);
		fields.text[row] = text + before;
		fields.len[row] = len - before - after;
	}
}

/* Gives a state to those fields that have none yet and are a marker. */
static void
mark(const char *text, uint8 state, SfSelection selection, SfFields fields)
{
	Marker marker = make_marker(text);

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];
		bool found =
			(fields.state[row] == 0) & is_marker(&marker, fields.text[row], fields.len[row]);

		fields.state[row] |= found ? state : 0;
	}
}

/* Makes NULL the fields that are one of the column's null_values. */
static void
mark_null_values(const SfValueOptions *options, SfSelection selection, SfFields fields)
{
	ListCell *cell;

	foreach (cell, options->null_values)
		mark(lfirst(cell), SF_NULL, selection, fields);
}

/* Selects the values that hold quotes or backslashes, and adds up their size. */
static SfSelection
select_coded(const SfReader *reader, uint32 field, SfSelection selection, SfFields fields,
			 SfRow *rows, size_t *size)
{
	const uint64 *bitmap = reader->window.split.coded;
	const uint32 *ends = reader->window.split.seps + field;
	int count = 0;

	for (int i = 0; i < selection.count; i++)
	{
		rows[count] = selection.rows[i];
		count += sf_bit(bitmap, ends[reader->batch.first[selection.rows[i]]]);
	}
	selection.count = 0;
	*size = 0;
	for (int i = 0; i < count; i++)
		/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): a bit is 0 or 1 */
		if (fields.state[rows[i]] == 0)
		{
			*size += fields.len[rows[i]];
			rows[selection.count++] = rows[i];
		}
	return (SfSelection){rows, selection.count};
}

/* Decodes the coded fields. Quoting a marker makes it a string, except under force_null. */
static void
decode(const SfReader *reader, const SfValueOptions *options, uint32 field, SfSelection selection,
	   const SfFields *fields, SfScratch *decoded)
{
	SfRow rows[SF_MAX_BATCH_ROWS];
	size_t size;
	SfSelection coded = select_coded(reader, field, selection, *fields, rows, &size);

	if (coded.count == 0)
		return;
	reader->kernel->decode(&reader->dialect, fields, coded, sf_scratch_reserve(decoded, size));
	if (options->force_null)
	{
		mark(reader->options->null_marker, SF_NULL, coded, *fields);
		mark_null_values(options, coded, *fields);
	}
}

/* Makes NULL the fields that rows do not have, and returns the other rows. */
static SfSelection
select_present(const SfReader *reader, int field, SfSelection selection, SfFields fields,
			   SfRow *rows)
{
	int count = 0;

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		fields.text[row] = reader->window.data;
		fields.len[row] = 0;
		fields.state[row] = SF_NULL;
		rows[count] = row;
		count += field >= 0 && (uint32) field < reader->batch.nfields[row];
	}
	return (SfSelection){rows, count};
}

/* See sf_reader_extract. */
void
sf_extract_delimited(SfReader *reader, int column, SfSelection selection, const SfFields *fields,
					 SfScratch *decoded)
{
	const SfOptions *table = reader->options;
	const SfValueOptions *options = &table->columns[column].value;
	int field = reader->field_of[column];
	bool ragged = reader->batch.ragged;
	bool has_cr = reader->window.split.any_cr && (ragged || field + 1 == (int) reader->nfields);
	SfRow present[SF_MAX_BATCH_ROWS];
	bool coded;

	if (field < 0 || ragged)
		selection = select_present(reader, field, selection, *fields, present);
	if (selection.count == 0)
		return;

	if (table->null_marker[0] == '\0' && !has_cr && !options->trim && !options->force_not_null)
		coded = locate(reader, field, selection, *fields, true);
	else
	{
		coded = locate(reader, field, selection, *fields, false);
		if (has_cr)
			strip_line_ends(reader, selection, *fields);
		if (options->trim)
			trim(reader, selection, *fields);
		if (!options->force_not_null)
			mark(table->null_marker, SF_NULL, selection, *fields);
	}
	if (table->default_marker != NULL)
		mark(table->default_marker, SF_DEFAULT | SF_PENDING, selection, *fields);
	if (!options->force_not_null)
		mark_null_values(options, selection, *fields);
	if (coded)
		decode(reader, options, field, selection, fields, decoded);
}
