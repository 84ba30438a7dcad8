/*
 * file_order.c
 *		Under key, tells which of two files is the later.
 *
 * Files are in the order of the names that their rows carry, which are those under which they were
 * first loaded. In a rotated series that will not do, since each generation has had the live name.
 * There the highest number comes first, dates follow in their order, and the live file is last.
 *
 * Only names under the pattern's fixed folder are compared. Rows and entries with other names come
 * from another feed or from the folder's old place, and count as earlier than any file.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "common/server_options.h"
#include "load/listed_file.h"
#include "load/load_statement.h"

typedef struct SfFileOrder
{
	const SfMatch *match;
	const char *folder;
	SfNameMap *live_names; /* of the series that are known to be rotated */
	List *files;           /* all that are listed, in their order */

	/* The latest files that had given records before this call, or NULL. */
	const SfLoadFile *latest_listed;
	const char *latest_gone; /* its order_name */
	MemoryContext context;
} SfFileOrder;

/* Returns the entry whose records a file's name stands for, or NULL. */
static const SfLedgerEntry *
history_of(const SfLoadFile *file)
{
	const SfLedgerEntry *entry = file->has_changed ? file->named : file->entry;

	return entry != NULL && entry->has_records ? entry : NULL;
}

/* Returns the live name of the rotated series that a name belongs to, or NULL. */
static const char *
series_of(const SfFileOrder *order, const SfSeriesName *name)
{
	ListCell *cell;

	foreach (cell, name->live)
		if (sf_name_map_get(order->live_names, lfirst(cell)) != NIL)
			return lfirst(cell);
	return sf_name_map_get(order->live_names, name->plain) != NIL ? name->plain : NULL;
}

/*
 * Deliveries have numbers too. A series is rotated if it has a live file, or a file has moved on.
 */
static void
find_series(SfFileOrder *order)
{
	SfNameMap *listed = sf_name_map_create(list_length(order->files));
	ListCell *cell;
	ListCell *live;

	foreach (cell, order->files)
	{
		SfLoadFile *file = lfirst(cell);

		file->series = sf_parse_series_name(file->name);
		sf_name_map_add(listed, file->series.plain, file);
	}
	foreach (cell, order->files)
	{
		SfLoadFile *file = lfirst(cell);
		const char *first = file->entry != NULL ? sf_plain_name(file->entry->first_filename) : "";
		List *first_live = file->entry != NULL && strcmp(first, file->series.plain) != 0 &&
								   file->series.generation >= 0
							   ? sf_parse_series_name(first).live
							   : NIL;

		foreach (live, file->series.live)
			if (sf_name_map_get(listed, lfirst(live)) != NIL || strcmp(first, lfirst(live)) == 0 ||
				(first_live != NIL && strcmp(linitial(first_live), lfirst(live)) == 0))
				sf_name_map_add(order->live_names, lfirst(live), file);
	}
}

/* Returns the name by which a file that is in no rotated series is ordered. */
static const char *
name_in_rows(const SfFileOrder *order, const SfLedgerEntry *entry, const char *name)
{
	if (entry != NULL && strncmp(entry->first_filename, order->folder, strlen(order->folder)) == 0)
		return entry->first_filename;
	return name;
}

static int
compare_files(const ListCell *a, const ListCell *b)
{
	const SfLoadFile *x = lfirst(a);
	const SfLoadFile *y = lfirst(b);
	int order = strcmp(x->order_name, y->order_name);

	if (order == 0 && x->is_generation && y->is_generation)
		order = y->series.generation - x->series.generation;
	if (order == 0 && x->is_generation && y->is_generation)
		order = (strcmp(x->series.plain, x->order_name) == 0) -
				(strcmp(y->series.plain, y->order_name) == 0);

	/* Of two files that were first loaded under one name, the later still has it. */
	if (order == 0 && !x->is_generation)
		order = (strcmp(x->name, x->order_name) == 0) - (strcmp(y->name, y->order_name) == 0);
	return order != 0 ? order : strcmp(x->name, y->name);
}

/* An SfEntryVisitor that finds the latest file that is gone. Rotation deletes only the earliest. */
static void
note_gone(void *argument, const SfLedgerEntry *entry)
{
	SfFileOrder *order = argument;
	const char *name = name_in_rows(order, entry, entry->filename);
	SfSeriesName series;

	if (!entry->has_records || sf_name_map_get(order->match->by_name, entry->filename) != NIL ||
		(order->latest_gone != NULL && strcmp(name, order->latest_gone) <= 0))
		return;
	series = sf_parse_series_name(entry->filename);
	if (series_of(order, &series) == NULL)
		order->latest_gone = MemoryContextStrdup(order->context, name);
}

/* Returns all listed files, from the earliest. */
List *
sf_order_files(SfLoad *load, const SfMatch *match)
{
	SfFileOrder *order = load->order = palloc0(sizeof(SfFileOrder));
	const char *slash = memrchr(load->pattern, '/', strcspn(load->pattern, SF_WILDCARDS "{\\"));
	ListCell *cell;

	order->match = match;
	order->context = CurrentMemoryContext;
	order->folder = pnstrdup(load->pattern, slash != NULL ? slash - load->pattern + 1 : 0);
	order->live_names = sf_name_map_create(0);
	order->files = list_copy(match->files);
	find_series(order);
	foreach (cell, order->files)
	{
		SfLoadFile *file = lfirst(cell);
		const char *live = series_of(order, &file->series);

		file->is_generation = live != NULL;
		file->order_name = live != NULL ? live : name_in_rows(order, history_of(file), file->name);
	}
	list_sort(order->files, compare_files);
	foreach (cell, order->files)
	{
		SfLoadFile *file = lfirst(cell);

		file->order_index = foreach_current_index(cell);
		if (history_of(file) != NULL)
			order->latest_listed = file;
	}
	sf_ledger_visit_under(load->ledger, order->folder, note_gone, order);
	return order->files;
}

/* Returns the name of a later file that has been loaded, or NULL. */
static const char *
later_file(const SfFileOrder *order, const SfLoadFile *file)
{
	if (order->latest_listed != NULL && order->latest_listed->order_index > file->order_index)
		return order->latest_listed->name;
	if (order->latest_gone != NULL && strcmp(order->latest_gone, file->order_name) > 0)
		return order->latest_gone;
	return NULL;
}

/* Raises an error if a file could overwrite rows of a later one, and they cannot be told apart. */
void
sf_check_file_order(const SfLoad *load, const SfLoadFile *file)
{
	const char *later = later_file(load->order, file);

	if (later != NULL && load->statement->filename_column < 0)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("file \"%s\" is older than one that has been loaded", file->name),
			 errdetail("Its records could overwrite those of \"%s\".", later),
			 errhint("Give the source a column with the option metadata 'filename', and \"%s\" a "
					 "column of the same name. Each row then tells which file it is from.",
					 RelationGetRelationName(load->target))));
}

/* Returns the names that the rows of the listed files after one may carry. */
static List *
names_after(const SfFileOrder *order, const SfLoadFile *file)
{
	List *names = NIL;

	for (int i = file->order_index + 1;
		 order->latest_listed != NULL && i <= order->latest_listed->order_index; i++)
	{
		const SfLoadFile *later = list_nth(order->files, i);
		const SfLedgerEntry *entry = history_of(later);

		if (entry != NULL)
			names = lappend(lappend(names, unconstify(char *, later->name)),
							unconstify(char *, entry->first_filename));
	}
	return names;
}

/* Tells the upsert which rows a file must leave alone; see SF_UPSERT_PARAMETER_TYPES. */
void
sf_guard_later_rows(const SfLoad *load, const SfLoadFile *file)
{
	ParamExternData *parameters = load->statement->parameters->params;
	List *names = file->is_generation ? names_after(load->order, file) : NIL;

	parameters[0].value = sf_text_array(names);
	parameters[0].isnull = false;
	parameters[1].value = CStringGetTextDatum(load->order->folder);
	parameters[1].isnull = false;
	parameters[2].value = CStringGetTextDatum(file->order_name);
	parameters[2].isnull = file->is_generation;
}
