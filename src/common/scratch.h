/*
 * scratch.h
 *		A padded work area that is used again for each batch.
 */
#ifndef SF_COMMON_SCRATCH_H
#define SF_COMMON_SCRATCH_H

typedef struct SfScratch
{
	MemoryContext context;
	char *data;
	Size size;
} SfScratch;

/* An empty work area that will live in the current memory context. */
#define SF_NEW_SCRATCH ((SfScratch){.context = CurrentMemoryContext})

extern char *sf_scratch_reserve(SfScratch *scratch, Size size);

#endif
