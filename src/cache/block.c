/*
 * block.c
 *		From a cached block to the vector of a batch. Row r of that is row first + r of the block.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"

#include "cache/block.h"
#include "column/batch.h"

/* Finds the entries of a block whose header and body have just been read. */
void
sf_block_prepare(SfCachedBlock *block)
{
	const SfBlockHeader *header = &block->header;
	int count = header->nentries;
	const char *next = block->body.data + header->text_offset;
	const char **text = (const char **) sf_scratch_reserve(
		&block->arrays, (count + 1) * (sizeof(char *) + sizeof(uint32)));
	uint32 *len = (uint32 *) (text + count + 1);

	for (int i = 0; i < count; i += SF_MAX_BATCH_ROWS)
		sf_unpack_32(&header->lens, block->body.data, i,
					 sf_all_rows(Min(count - i, SF_MAX_BATCH_ROWS)), len + i);

	/* A row without text has the code 0, even where there is no entry. */
	len[count] = 0;
	for (int i = 0; i <= count; next += len[i++])
		text[i] = next;
	block->entry_text = text;
	block->entry_len = len;
	block->dictionary = (SfDictionary){sf_new_batch_number(), count, block->codes};
}

/* Gives each selected row its entry. */
static void
load_text(SfCachedBlock *block, int first, SfSelection selection, const SfFields *fields)
{
	const char *const *entry_text = block->entry_text;
	const uint32 *entry_len = block->entry_len;
	const uint32 *codes = block->codes;
	const char **text = fields->text;
	uint32 *len = fields->len;

	if (!block->header.has_codes)
	{
		SF_EACH_ROW(selection, text[row] = entry_text[first + row];
					len[row] = entry_len[first + row]);
		return;
	}
	sf_unpack_32(&block->header.codes, block->body.data, first, selection, block->codes);
	SF_EACH_ROW(selection, text[row] = entry_text[codes[row]]; len[row] = entry_len[codes[row]]);
}

/* Gives back the fields of a block in which no row has a value. */
void
sf_block_fields(SfCachedBlock *block, int first, SfSelection selection, const SfFields *fields)
{
	load_text(block, first, selection, fields);
	sf_unpack_8(&block->header.state, block->body.data, first, selection, fields->state);
	SF_EACH_ROW(selection, if (fields->state[row] == SF_PENDING) fields->state[row] = 0);
}

/* Gives their scales to numerics that have been unpacked. */
static void
scale_numerics(const SfCachedBlock *block, int first, SfSelection selection, SfVector *vector)
{
	const SfBlockHeader *header = &block->header;

	vector->is_wide = false;
	vector->scale = header->scale;
	vector->displays_vary =
		header->displays.bits > 0 || (int) header->displays.base != header->scale;
	if (vector->displays_vary)
		sf_unpack_8(&header->displays, block->body.data, first, selection, vector->displays);
	if (header->scale == SF_NO_SCALE)
		sf_vector_align_scales(vector, selection);
}

/* Turns scaled integers that have been unpacked into floats. */
static void
scale_floats(int scale, SfSelection selection, SfVector *vector)
{
	double power = (double) sf_narrow_power(scale);
	bool is_single = vector->type == FLOAT4OID;
	int64 *values = vector->values;

	SF_EACH_ROW(selection, {
		double real = sf_float_of_scaled(values[row], power, is_single);

		memcpy(&values[row], &real, sizeof(real));
	});
}

/* Fills a vector for the selected rows, and the fields for those of them that are pending. */
void
sf_block_vector(SfCachedBlock *block, int first, SfSelection selection, SfVector *vector,
				const SfFields *fields)
{
	const SfBlockHeader *header = &block->header;

	if (header->states == 0)
		memset(vector->state, 0, vector->capacity);
	else
		sf_unpack_8(&header->state, block->body.data, first, selection, vector->state);
	vector->states = header->states != 0 ? sf_unite_states(vector->state, selection) : 0;
	vector->dictionary = header->is_dictionary ? &block->dictionary : NULL;

	if (vector->kind == SF_KIND_STRING || (vector->states & SF_PENDING))
		load_text(block, first, selection, fields);
	if (vector->kind == SF_KIND_STRING || vector->kind == SF_KIND_DATUM)
		return;
	sf_unpack_64(&header->values, block->body.data, first, selection, vector->values);
	if (vector->kind == SF_KIND_NUMERIC)
		scale_numerics(block, first, selection, vector);
	else if (vector->kind == SF_KIND_FLOAT && header->scale != SF_NO_SCALE)
		scale_floats(header->scale, selection, vector);
}
