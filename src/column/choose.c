/*
 * choose.c
 *		Chooses a column's converter, and runs its loop.
 */
#include "postgres.h"

#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "column/internal.h"
#include "common/settings.h"

/* Looks up a type's input or receive function. */
static void
prepare_input(SfInputFunction *input, Oid type, int32 typmod, bool binary)
{
	Oid function;

	if (binary)
		getTypeBinaryInputInfo(type, &function, &input->ioparam);
	else
		getTypeInputInfo(type, &function, &input->ioparam);
	fmgr_info(function, &input->function);
	input->typmod = typmod;
}

/* The fast path, or NULL. There is none with 32-bit Datums, where making one would allocate. */
static SfLoop
choose_loop(const SfConverter *converter)
{
	if (converter->type->parser == NULL || converter->is_domain || converter->binary ||
		!SF_PARSERS_USABLE || !FLOAT8PASSBYVAL)
		return NULL;
	return converter->type->parser(converter);
}

/* Options that do not concern the type are ignored, since a table sets them for all columns. */
SfConverter *
sf_converter_create(Oid type, int32 typmod, const SfValueOptions *options, bool binary)
{
	SfConverter *converter = palloc0(sizeof(SfConverter));
	int32 base_typmod = typmod;
	Oid base_type = getBaseTypeAndTypmod(type, &base_typmod);

	converter->type = sf_type_of(base_type);
	converter->typmod = base_typmod;
	converter->is_domain = base_type != type;
	converter->binary = binary;
	converter->ignores_settings = options->ignores_settings;
	converter->values = SF_NEW_SCRATCH;
	converter->copy = SF_NEW_SCRATCH;
	prepare_input(&converter->input, type, typmod, binary);
	if (!binary)
		sf_apply_value_options(converter, options);
	if (converter->is_domain && converter->zone != NULL)
		prepare_input(&converter->base_input, base_type, base_typmod, false);
	converter->loop = choose_loop(converter);
	converter->parse_fields = sf_chosen_kernel()->parse;
	if (converter->loop != NULL && converter->type->id == SF_TYPE_TIMESTAMPTZ)
		converter->zone_cache = palloc0(sizeof(SfZoneCache));
	return converter;
}

/* Is there a fast path? */
bool
sf_converter_is_fast(const SfConverter *converter)
{
	return converter->loop != NULL;
}

/* See converter.h. */
void
sf_count_shortcuts(SfConverter *converter, SfShortcutCounts *counts)
{
	converter->counts = counts;
}

/* Leaves every value to the slow path, and a domain's NULLs too. */
static bool
decline_all(const SfConverter *converter, uint8 *states, SfSelection selection)
{
	uint8 also = converter->is_domain ? SF_NULL : 0;
	bool declined = false;

	for (int i = 0; i < selection.count; i++)
	{
		uint8 *state = &states[selection.rows[i]];

		if (*state == 0 || *state == also)
		{
			*state |= SF_PENDING;
			declined = true;
		}
	}
	return declined;
}

/* Runs the loop that was chosen for the column, so that no value costs an indirect call. */
bool
sf_convert_fields(SfConverter *converter, const SfFields *fields, SfSelection selection,
				  Datum *values)
{
	if (converter->loop == NULL)
		return decline_all(converter, fields->state, selection);
	if (converter->long_values != NULL)
		MemoryContextReset(converter->long_values);
	return converter->loop(converter, fields, selection, values);
}

/*
 * Has the kernel parse several fields at once, if it can, and returns the rows that are still to
 * be converted, for which it may use the given array. A column whose values mostly have another
 * spelling would pay for two tries, so the next batches of such a column get only the second.
 */
SfSelection
sf_parse_vectorized(SfConverter *converter, SfParseJob job, const SfFields *fields,
					SfSelection selection, SfRow *rows)
{
	const int too_few = 3;
	int nparsed;
	int nleft;

	if (converter->parse_fields == NULL || selection.count <= too_few)
		return selection;
	if (converter->unparsed_batches > 0)
	{
		converter->unparsed_batches--;
		return selection;
	}
	if (converter->number_style != NULL)
		sf_choose_affixes(converter->number_style, fields, selection, &job);
	nparsed = converter->parse_fields(&job, fields, selection, rows, &nleft);
	if (nleft > nparsed + too_few)
		converter->unparsed_batches = SF_BATCHES_WITHOUT_SHORTCUT;
	if (converter->counts != NULL)
		converter->counts->vectorized += nparsed;
	return (SfSelection){rows, nleft};
}
