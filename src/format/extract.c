/*
 * extract.c
 *		One column's fields from a batch of csv or text.
 *
 * Each option is a pass of its own over the column, so that it costs nothing when it is not set.
 */
#include "postgres.h"

#include "core/parse_digits.h"
#include "format/extract.h"
#include "format/markers.h"
#include "format/window.h"

/* The separators before and after the fields that end at seps[0] and at seps[stride]. */
SF_INLINE simde__m128i
load_two_fields(const uint32 *seps, size_t stride)
{
	return simde_mm_unpacklo_epi32(simde_mm_loadl_epi64((const void *) (seps - 1)),
								   simde_mm_loadl_epi64((const void *) (seps - 1 + stride)));
}

/*
 * Does what locate does, but for looking at codes, for count adjacent rows of a regular window. The
 * ends of their fields are then nfields apart, and four can be handled at once.
 */
SF_INLINE void
locate_by_stride(const SfReader *reader, const uint32 *seps, uint32 gap, size_t row, size_t count,
				 SfFields fields, bool empty_is_null)
{
	size_t stride = reader->nfields;
	simde__m128i data = simde_mm_set1_epi64x((int64) (uintptr_t) reader->window->data);
	simde__m128i zero = simde_mm_setzero_si128();

	for (size_t end = row + count; row < end; row += 4, seps += 4 * stride)
	{
		simde__m128i low = load_two_fields(seps, stride);
		simde__m128i high = load_two_fields(seps + 2 * stride, stride);
		simde__m128i starts = simde_mm_add_epi32(simde_mm_unpacklo_epi64(low, high),
												 simde_mm_set1_epi32((int32) gap));
		simde__m128i lens = simde_mm_sub_epi32(simde_mm_unpackhi_epi64(low, high), starts);
		simde__m128i empty = simde_mm_packs_epi32(simde_mm_cmpeq_epi32(lens, zero), zero);
		uint32 states = (uint32) simde_mm_cvtsi128_si32(simde_mm_packs_epi16(empty, zero)) &
						(uint32) SF_BYTES(empty_is_null ? SF_NULL : 0);

		simde_mm_storeu_si128((void *) (fields.text + row),
							  simde_mm_add_epi64(data, simde_mm_unpacklo_epi32(starts, zero)));
		simde_mm_storeu_si128((void *) (fields.text + row + 2),
							  simde_mm_add_epi64(data, simde_mm_unpackhi_epi32(starts, zero)));
		simde_mm_storeu_si128((void *) (fields.len + row), lens);
		memcpy(fields.state + row, &states, sizeof(states));
	}
}

/* Is any coded of the count fields that end at seps[0], seps[nfields] and so on? */
static bool
any_coded_by_stride(const SfReader *reader, const uint32 *seps, size_t count)
{
	const uint64 *bitmap = reader->window->split.coded;
	uint64 coded = 0;

	if (!reader->window->split.any_coded)
		return false;
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++, seps += reader->nfields)
		coded |= bitmap[*seps / 64] >> (*seps % 64);
	return coded & 1;
}

/*
 * Finds the fields, and returns whether any is coded. With empty_is_null it also decides which are
 * NULL; else none is.
 */
SF_INLINE bool
locate(SfReader *reader, uint32 field, SfSelection selection, SfFields fields, bool empty_is_null)
{
	const char *data = reader->window->data;
	const uint32 *ends = reader->window->split.seps + field;
	const uint32 *first = sf_delimited(reader)->first;
	const uint64 *bitmap = reader->window->split.coded;
	uint64 coded = 0;
	uint32 gap = field == 0 ? 1 : reader->dialect.delimiter_len;
	int nstrided = 0;

	if (SF_PARSERS_USABLE && reader->window->regular && sf_is_adjacent(selection))
	{
		const uint32 *seps = ends + first[selection.rows[0]];

		nstrided = selection.count / 4 * 4;
		locate_by_stride(reader, seps, gap, selection.rows[0], nstrided, fields, empty_is_null);
		coded = any_coded_by_stride(reader, seps, nstrided);
		reader->counts.strided += nstrided;
	}
	for (int i = nstrided; i < selection.count; i++)
	{
		/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): select_present has set it */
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
	fields.text[row] = reader->window->data + span.start;
	fields.len[row] = span.end - span.start;
}

/* The reverse. */
static inline SfSpan
span_of(const SfReader *reader, SfFields fields, SfRow row)
{
	uint32 start = (uint32) (fields.text[row] - reader->window->data);

	return (SfSpan){start, start + fields.len[row]};
}

/* Shortens the fields by their line end's CRs. */
static void
strip_line_ends(const SfReader *reader, SfSelection selection, SfFields fields)
{
	for (int i = 0; i < selection.count; i++)
	{
		SfSpan span = span_of(reader, fields, selection.rows[i]);

		if (reader->window->data[span.end] == '\n')
			span.end = sf_strip_line_end(reader, span);
		set_field(reader, fields, selection.rows[i], span);
	}
}

/* Shortens the fields by their padding. A space that a backslash escapes is not padding. */
static void
trim(const SfReader *reader, SfSelection selection, SfFields fields)
{
	if (!sf_has_backslashes(&reader->dialect))
	{
		sf_trim_fields(selection, fields);
		return;
	}
	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		set_field(reader, fields, row, sf_trim(reader, span_of(reader, fields, row)));
	}
}

/*
 * Unwraps the fields like ="000123" that are short and need no decoding, as nearly all are, and
 * returns the other rows.
 */
static SfSelection
unwrap_short_formulas(SfSelection selection, SfFields fields, SfRow *others)
{
	int count = 0;

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];
		const char *text = fields.text[row];
		uint32 len = fields.len[row];
		simde__m128i bytes = sf_load_vector(text);
		uint32 codes = (uint32) simde_mm_movemask_epi8(
			simde_mm_or_si128(simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8('"')),
							  simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8('\\'))));

		if (len - 4 <= 12 && (codes & ~(~0U << len)) == (2 | 1U << (len - 1)) &&
			sf_is_formula_text(text, len))
		{
			fields.text[row] = text + 2;
			fields.len[row] = len - 3;
		}
		else
			others[count++] = row;
	}
	return (SfSelection){others, count};
}

/* Drops the = of each coded field like ="000123", so that decoding finds an ordinary quoted one. */
static void
drop_formula_signs(SfSelection coded, SfFields fields)
{
	for (int i = 0; i < coded.count; i++)
	{
		SfRow row = coded.rows[i];
		bool is_formula = sf_is_formula_text(fields.text[row], fields.len[row]);

		fields.text[row] += is_formula;
		fields.len[row] -= is_formula;
	}
}

/* Selects the values that hold quotes or backslashes, and adds up their size. */
static SfSelection
select_coded(const SfReader *reader, uint32 field, SfSelection selection, SfFields fields,
			 SfRow *rows, size_t *size)
{
	const uint64 *bitmap = reader->window->split.coded;
	const uint32 *ends = reader->window->split.seps + field;
	int count = 0;

	for (int i = 0; i < selection.count; i++)
	{
		rows[count] = selection.rows[i];
		count += sf_bit(bitmap, ends[sf_delimited(reader)->first[selection.rows[i]]]);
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
	if (reader->options->formula_text && reader->dialect.quote == '"')
		drop_formula_signs(coded, *fields);
	reader->lines->kernel->decode(&reader->dialect, fields, coded,
								  sf_scratch_reserve(decoded, size));
	if (options->force_null)
	{
		sf_mark_fields(reader->options->null_marker, SF_NULL, coded, *fields);
		sf_mark_null_values(options, coded, *fields);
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

		fields.text[row] = reader->window->data;
		fields.len[row] = 0;
		fields.state[row] = SF_NULL;
		rows[count] = row;
		count += field >= 0 && (uint32) field < sf_delimited(reader)->nfields[row];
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
	bool ragged = sf_delimited(reader)->ragged;
	bool trims = sf_trims_column(reader, column);
	bool has_cr = reader->window->split.any_cr && (ragged || field + 1 == (int) reader->nfields);
	SfRow present[SF_MAX_BATCH_ROWS];
	SfRow others[SF_MAX_BATCH_ROWS];
	bool coded;

	if (field < 0 || ragged)
		selection = select_present(reader, field, selection, *fields, present);
	if (selection.count == 0)
		return;

	if (table->null_marker[0] == '\0' && !has_cr && !trims && !options->force_not_null)
		coded = locate(reader, field, selection, *fields, true);
	else
	{
		coded = locate(reader, field, selection, *fields, false);
		if (has_cr)
			strip_line_ends(reader, selection, *fields);
		if (trims)
			trim(reader, selection, *fields);
		if (!options->force_not_null)
			sf_mark_fields(table->null_marker, SF_NULL, selection, *fields);
	}
	if (table->default_marker != NULL)
		sf_mark_fields(table->default_marker, SF_DEFAULT | SF_PENDING, selection, *fields);
	if (!options->force_not_null)
		sf_mark_null_values(options, selection, *fields);
	if (table->formula_text && !options->force_null && reader->dialect.escape == '"')
		selection = unwrap_short_formulas(selection, *fields, others);
	if (coded)
		decode(reader, options, field, selection, fields, decoded);
	if (table->formula_text)
		sf_unwrap_formulas(selection, *fields);
}
