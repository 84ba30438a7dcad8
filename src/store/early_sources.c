/*
 * early_sources.c
 *		The remote files that a scan has opened before their turn, so that they are on their way.
 *
 * A small object takes far longer to arrive than to read. Files are known by their numbers in the
 * scan's list, and take their turns in the order in which they were opened.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "common/settings.h"
#include "store/early_sources.h"

#define MAX_EARLY 64

/* Of each file up to a megabyte is asked for, and of all together this much. */
#define MB ((int64) 1024 * 1024)
#define MAX_EARLY_BYTES (16 * MB)

/* A process of a parallel scan keeps these to itself, so they must be small, and few of all. */
#define LARGEST_KEPT (8 * MB)
#define SHARE_KEPT 8

typedef struct Early
{
	int file;
	SfSource *source; /* NULL for a stream, which is opened in its turn */
	MemoryContext context;
} Early;

struct SfEarlySources
{
	const SfRoot *root;
	List *files;
	int64 largest;
	MemoryContext context;
	Early ring[MAX_EARLY];
	int first;
	int count;
	int64 bytes;
	Early current; /* the one whose turn it is, until it is taken */
};

/*
 * Returns an empty set for a list of SfFile, or NULL if their store gains nothing by it. The other
 * functions take that as a set which stays empty.
 */
SfEarlySources *
sf_early_create(const SfRoot *root, List *files)
{
	SfEarlySources *early;
	ListCell *cell;

	if (list_length(files) < 2 || !sf_enable_read_ahead ||
		sf_store_of(root, ((SfFile *) linitial(files))->path)->open_listed == NULL)
		return NULL;
	early = palloc(sizeof(SfEarlySources));
	*early = (SfEarlySources){.root = root, .files = files, .context = CurrentMemoryContext};
	foreach (cell, files)
		early->largest = Max(early->largest, ((SfFile *) lfirst(cell))->size);
	return early;
}

bool
sf_early_has_room(const SfEarlySources *early, bool is_shared)
{
	return early != NULL && early->count < MAX_EARLY && early->bytes < MAX_EARLY_BYTES &&
		   (!is_shared || (early->largest <= LARGEST_KEPT &&
						   early->count < list_length(early->files) / SHARE_KEPT));
}

static int64
bytes_of(const SfEarlySources *early, int file)
{
	return Min(((SfFile *) list_nth(early->files, file))->size, MB);
}

void
sf_early_open(SfEarlySources *early, int file)
{
	const SfFile *listed = list_nth(early->files, file);
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(early->context, "simd_fdw early source", ALLOCSET_SMALL_SIZES));
	Early opened = {.file = file, .context = CurrentMemoryContext};

	if (listed->type == SF_FILE_REGULAR)
	{
		opened.source =
			sf_store_of(early->root, listed->path)->open_listed(early->root, listed, true);
		opened.source->store->ask_early(opened.source);
	}
	early->ring[(early->first + early->count++) % MAX_EARLY] = opened;
	early->bytes += bytes_of(early, file);
	MemoryContextSwitchTo(outer);
}

/* Gives the next file its turn, and returns its number; or -1. One that was not taken is closed. */
int
sf_early_next(SfEarlySources *early)
{
	if (early == NULL)
		return -1;
	if (early->current.context != NULL)
		MemoryContextDelete(early->current.context);
	early->current = (Early){0};
	if (early->count == 0)
		return -1;
	early->current = early->ring[early->first];
	early->first = (early->first + 1) % MAX_EARLY;
	early->count--;
	early->bytes -= bytes_of(early, early->current.file);
	return early->current.file;
}

/* Hands a file's source to the current memory context, if it is that one's turn. Else NULL. */
SfSource *
sf_early_take(SfEarlySources *early, int file)
{
	SfSource *source = early != NULL && early->current.file == file ? early->current.source : NULL;

	if (source != NULL)
	{
		MemoryContextSetParent(early->current.context, CurrentMemoryContext);
		early->current = (Early){0};
	}
	return source;
}

/* Closes them all. */
void
sf_early_forget(SfEarlySources *early)
{
	while (sf_early_next(early) >= 0)
		continue;
}
