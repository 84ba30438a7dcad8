/*
 * block_builder.c
 *		From the vectors of some batches to a cached block.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type_d.h"
#include "common/int.h"
#include "utils/lsyscache.h"

#include "cache/block.h"
#include "cache/string_set.h"
#include "index/summary.h"

/* Floats are held as scaled integers if those have no more decimals, and are exact as doubles. */
#define MAX_FLOAT_SCALE 8
#define MAX_SCALED_FLOAT 1e15

struct SfBlockBuilder
{
	const SfType *type;
	int nrows;
	int capacity;
	uint8 states;
	uint8 *state;
	int64 *values; /* for a row with text, the number of its entry */
	uint8 *scales; /* of numerics, like the next */
	uint8 *displays;
	SfStringSet strings;
};

/* Returns a builder that serves one block after another. It lives in the current memory context. */
SfBlockBuilder *
sf_block_builder_create(Oid type)
{
	SfBlockBuilder *builder = palloc(sizeof(SfBlockBuilder));

	*builder = (SfBlockBuilder){.type = sf_type_of(getBaseType(type)),
								.capacity = SF_MAX_BATCH_ROWS,
								.state = palloc(SF_MAX_BATCH_ROWS),
								.values = palloc(SF_MAX_BATCH_ROWS * sizeof(int64)),
								.scales = palloc(SF_MAX_BATCH_ROWS),
								.displays = palloc(SF_MAX_BATCH_ROWS)};
	sf_string_set_init(&builder->strings);
	return builder;
}

void
sf_block_builder_begin(SfBlockBuilder *builder)
{
	builder->nrows = builder->states = 0;
	sf_string_set_clear(&builder->strings);
}

static void
grow(SfBlockBuilder *builder)
{
	builder->capacity *= 2;
	builder->state = repalloc(builder->state, builder->capacity);
	builder->values = repalloc(builder->values, builder->capacity * sizeof(int64));
	builder->scales = repalloc(builder->scales, builder->capacity);
	builder->displays = repalloc(builder->displays, builder->capacity);
}

/* Does a row with this state have an entry? */
static inline bool
has_text(const SfBlockBuilder *builder, uint8 state)
{
	return state == SF_PENDING || (state == 0 && builder->type->kind == SF_KIND_STRING);
}

/* Adds the numerics of adjacent rows. One that needs more than 64 bits is left to the server. */
static void
add_numerics(SfBlockBuilder *builder, const SfVector *vector, int start, int count)
{
	int at = builder->nrows;

	if (!vector->is_wide)
	{
		memset(builder->scales + at, vector->scale, count);
		if (vector->displays_vary)
			memcpy(builder->displays + at, vector->displays + start, count);
		else
			memset(builder->displays + at, vector->scale, count);
		return;
	}
	for (int row = start; row < start + count; row++, at++)
	{
		builder->values[at] = (int64) vector->wide[row];
		builder->scales[at] = builder->displays[at] = vector->displays[row];
		if (builder->state[at] == 0 &&
			(vector->displays[row] > SF_NARROW_DIGITS || !sf_fits_narrow(vector->wide[row])))
			builder->states |= builder->state[at] = SF_PENDING;
	}
}

/* Makes the entries of those of some adjacent rows that have text. */
static void
add_text(SfBlockBuilder *builder, const SfFields *fields, int start, int count)
{
	SfFields shifted = {fields->text + start, fields->len + start, NULL};
	SfRow rows[SF_MAX_BATCH_ROWS];
	int nrows = 0;

	for (int i = 0; i < count; i++)
	{
		rows[nrows] = (SfRow) i;
		nrows += has_text(builder, builder->state[builder->nrows + i]);
	}
	sf_string_set_add(&builder->strings, &shifted, (SfSelection){rows, nrows},
					  builder->values + builder->nrows);
}

/*
 * Adds some adjacent rows of a vector that only the fast converter has filled, from these fields.
 * Returns about how much memory the block takes by now.
 */
Size
sf_block_builder_add(SfBlockBuilder *builder, const SfVector *vector, const SfFields *fields,
					 SfSelection selection)
{
	int start = selection.rows[0];
	int count = selection.count;

	Assert(sf_is_adjacent(selection));
	if (builder->nrows + count > builder->capacity)
		grow(builder);
	memcpy(builder->state + builder->nrows, vector->state + start, count);
	builder->states |= sf_unite_states(vector->state, selection);
	if (vector->kind != SF_KIND_STRING)
		memcpy(builder->values + builder->nrows, vector->values + start, count * sizeof(int64));
	if (vector->kind == SF_KIND_NUMERIC)
		add_numerics(builder, vector, start, count);
	if (vector->kind == SF_KIND_STRING || (builder->states & SF_PENDING))
		add_text(builder, fields, start, count);
	builder->nrows += count;
	return builder->nrows * sizeof(int64) + builder->strings.bytes.len +
		   builder->strings.count * sizeof(SfStringEntry);
}

static SfPacked
pack(StringInfo body, const int64 *values, int count)
{
	return sf_pack_integers(body, values, count, sf_integer_range(values, count));
}

/* Are some bytes, of which there is at least one, all the same? */
static bool
are_uniform(const uint8 *bytes, int count)
{
	return memcmp(bytes, bytes + 1, count - 1) == 0;
}

static SfPacked
pack_bytes(StringInfo body, const uint8 *bytes, int count, int64 *work)
{
	if (are_uniform(bytes, count))
		return (SfPacked){.base = bytes[0]};
	for (int i = 0; i < count; i++)
		work[i] = bytes[i];
	return pack(body, work, count);
}

/* Packs the entries' numbers and lengths, and notes the range of strings. */
static void
pack_entries(const SfBlockBuilder *builder, SfBlockHeader *header, StringInfo body, int64 *work)
{
	const SfStringSet *strings = &builder->strings;
	bool are_values = builder->type->kind == SF_KIND_STRING && header->summary.is_trusted;

	header->nentries = strings->count;
	header->has_codes = strings->count < builder->nrows;
	header->is_dictionary = are_values && strings->is_distinct && strings->count > 0 &&
							strings->count <= builder->nrows / 2;
	if (header->has_codes && strings->count > 0)
	{
		for (int row = 0; row < builder->nrows; row++)
			work[row] = has_text(builder, builder->state[row]) ? builder->values[row] : 0;
		header->codes =
			sf_pack_integers(body, work, builder->nrows, (SfIntegerRange){0, strings->count - 1});
	}
	for (int i = 0; i < strings->count; i++)
	{
		work[i] = strings->entries[i].len;
		if (are_values)
			sf_summarize_string(&header->summary, builder->type->key_class,
								strings->bytes.data + strings->entries[i].start, work[i]);
	}
	header->lens = pack(body, work, strings->count);
}

/* Gives the rows without a value that of another row, so that they widen no range. */
static bool
fill_gaps(SfBlockBuilder *builder)
{
	const uint8 *model = memchr(builder->state, 0, builder->nrows);

	for (int row = 0; model != NULL && builder->states != 0 && row < builder->nrows; row++)
		if (builder->state[row] != 0)
		{
			builder->values[row] = builder->values[model - builder->state];
			if (builder->type->kind != SF_KIND_NUMERIC)
				continue;
			builder->scales[row] = builder->scales[model - builder->state];
			builder->displays[row] = builder->displays[model - builder->state];
		}
	return model != NULL;
}

/* Brings numerics to one scale and returns that, or else each to its display scale. */
static int
align_numerics(SfBlockBuilder *builder, int64 *work)
{
	int scale = 0;
	bool overflows = false;

	if (are_uniform(builder->scales, builder->nrows))
		return builder->scales[0];
	for (int row = 0; row < builder->nrows; row++)
		scale = Max(scale, builder->scales[row]);
	for (int row = 0; row < builder->nrows; row++)
		overflows |= pg_mul_s64_overflow(builder->values[row],
										 sf_narrow_power(scale - builder->scales[row]), &work[row]);
	for (int row = 0; row < builder->nrows; row++)
		builder->values[row] =
			overflows ? builder->values[row] /
							sf_narrow_power(builder->scales[row] - builder->displays[row])
					  : work[row];
	return overflows ? SF_NO_SCALE : scale;
}

/* Writes floats as integers of a scale. Returns false if that would change a bit of any. */
static bool
scale_floats(const SfBlockBuilder *builder, int scale, int64 *scaled)
{
	double power = (double) sf_narrow_power(scale);

	for (int row = 0; row < builder->nrows; row++)
	{
		double real;

		memcpy(&real, &builder->values[row], sizeof(real));
		if (!(fabs(real * power) < MAX_SCALED_FLOAT))
			return false;
		scaled[row] = (int64) (real * power + copysign(0.5, real));
		real = sf_float_of_scaled(scaled[row], power, builder->type->id == SF_TYPE_FLOAT4);
		if (memcmp((char *) &real, &builder->values[row], sizeof(real)) != 0)
			return false;
	}
	return true;
}

static void
pack_floats(SfBlockBuilder *builder, SfBlockHeader *header, StringInfo body, int64 *work)
{
	uint64 least = PG_UINT64_MAX;
	uint64 greatest = 0;

	for (int row = 0; row < builder->nrows; row++)
	{
		double real;

		memcpy(&real, &builder->values[row], sizeof(real));
		least = Min(least, sf_word_of_float(real));
		greatest = Max(greatest, sf_word_of_float(real));
	}
	sf_summarize_range(&header->summary, least, greatest);

	while (header->scale != SF_NO_SCALE && !scale_floats(builder, header->scale, work))
		header->scale = header->scale < MAX_FLOAT_SCALE ? header->scale + 1 : SF_NO_SCALE;
	header->values =
		pack(body, header->scale != SF_NO_SCALE ? work : builder->values, builder->nrows);
}

/* Packs words or numerics. */
static void
pack_numbers(SfBlockBuilder *builder, SfBlockHeader *header, StringInfo body, int64 *work)
{
	SfIntegerRange range;

	if (builder->type->kind == SF_KIND_NUMERIC)
	{
		header->scale = align_numerics(builder, work);
		header->displays = pack_bytes(body, builder->displays, builder->nrows, work);
	}
	range = sf_integer_range(builder->values, builder->nrows);
	header->values = sf_pack_integers(body, builder->values, builder->nrows, range);

	if (builder->type->kind == SF_KIND_WORD)
		sf_summarize_range(&header->summary, sf_word_of_integer(range.least),
						   sf_word_of_integer(range.greatest));
	else if (header->scale != SF_NO_SCALE)
		sf_summarize_range(&header->summary, sf_word_of_scaled(range.least, header->scale),
						   sf_word_of_scaled(range.greatest, header->scale));
	else
		header->summary.is_trusted = false;
}

/* Writes the block's body, and returns its header. The summary tells only whether any is NULL. */
SfBlockHeader
sf_block_builder_finish(SfBlockBuilder *builder, StringInfo body)
{
	SfBlockHeader header = {.nrows = builder->nrows,
							.states = builder->states,
							.summary = {.nnulls = (builder->states & SF_NULL) != 0,
										.is_trusted = (builder->states & SF_PENDING) == 0}};
	int64 *work;

	resetStringInfo(body);
	if (builder->nrows == 0)
		return header;
	work = palloc(builder->nrows * sizeof(int64));
	header.state = pack_bytes(body, builder->state, builder->nrows, work);
	pack_entries(builder, &header, body, work);
	if (builder->type->kind != SF_KIND_STRING && fill_gaps(builder))
		(builder->type->kind == SF_KIND_FLOAT ? pack_floats : pack_numbers)(builder, &header, body,
																			work);
	pfree(work);

	header.text_offset = body->len;
	appendBinaryStringInfo(body, builder->strings.bytes.data, builder->strings.bytes.len);
	return header;
}
