/*
 * scratch.c
 *		A padded work area that is used again for each batch.
 */
#include "postgres.h"

#include "common/scratch.h"
#include "core/fields.h"

/* An area larger than this, made for one long value, is given back when it is no longer needed. */
#define KEEP_SIZE ((Size) 1024 * 1024)

/* Returns size MAXALIGNed bytes with SF_PADDING on both sides. What it held before is lost. */
char *
sf_scratch_reserve(SfScratch *scratch, Size size)
{
	char *area;

	if (scratch->data != NULL)
	{
		if (size <= scratch->size && (scratch->size <= KEEP_SIZE || size > scratch->size / 4))
			return scratch->data;
		pfree(scratch->data - SF_PADDING);
		scratch->data = NULL;
	}

	scratch->size = size + Min(size / 2, KEEP_SIZE / 4);
	area = MemoryContextAllocHuge(scratch->context, SF_PADDING + scratch->size + SF_PADDING);
	memset(area, 0, SF_PADDING + Min(scratch->size, KEEP_SIZE));
	memset(area + SF_PADDING + size, 0, scratch->size - size + SF_PADDING);
	scratch->data = area + SF_PADDING;
	return scratch->data;
}
