/*
 * vectorized.c
 *		Gives a batch's fields to the kernel's parser of several at once, while that pays.
 */
#include "postgres.h"

#include "column/internal.h"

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
