/*
 * drift.c
 *		on_new_field: finds the fields that are new in a file, and that no column takes.
 *
 * A table may leave fields out on purpose, so a field is only new if no earlier file had it. The
 * ledger keeps each file's names, and the baseline is all of those. It is only read when a file has
 * a field that no column takes.
 */
#include "postgres.h"

#include <xxhash.h>

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "common/option_values.h"
#include "common/printable.h"
#include "format/field_names.h"
#include "format/words.h"
#include "load/attempt.h"
#include "load/load_file.h"
#include "load/new_columns.h"

/* Keys that are data, such as a name for each user, have no end. */
#define MAX_NAMES 100000

/* A header that lacks more required columns than this is no renamed one. */
#define MAX_RENAMED 8

typedef struct SfDrift
{
	List *listed; /* the names of the files */
	bool is_json;
	bool has_baseline;    /* if not, no field is new */
	bool starts_from_one; /* the next file is the baseline, and not all of this call's */
	SfNameMap *known;     /* see is_known; NULL until it is needed */
	MemoryContext context;
} SfDrift;

/* The names in one file. */
typedef struct Fields
{
	SfOptions options;
	const SfFilePart *part;
	MemoryContext context;
	int refused_column; /* a required one that the header lacks, or -1 */

	List *names;        /* each once */
	SfNameMap *by_name; /* the same, each with itself if no column takes it, and else with NULL */
	List *untaken;
	Bitmapset *found_columns;
} Fields;

/* Raises an error if on_new_field asks for what the source or the user cannot do. */
void
sf_check_drift_options(const SfLoad *load)
{
	const SfOptions *source = load->source_options;
	Relation tables[] = {load->source, load->target};

	if (load->options.on_new_field != SF_NEW_FIELD_ADD)
		return;
	if (!sf_names_its_fields(source) ||
		(source->format != SF_FORMAT_JSON && source->header != SF_HEADER_NAMES))
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("on_new_field 'add' requires a source with header 'names' or format 'json'")));
	for (size_t i = 0; i < lengthof(tables); i++)
		if (!sf_owns_relation(RelationGetRelid(tables[i]), GetUserId()))
			ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
							errmsg("must be owner of \"%s\" to use on_new_field 'add'",
								   RelationGetRelationName(tables[i]))));
}

/* Returns the state for a call that has files to load, or NULL if it does not look at names. */
SfDrift *
sf_drift_begin(const SfLoad *load, const SfMatch *match)
{
	SfOnNewField action = load->options.on_new_field;
	bool is_json = load->source_options->format == SF_FORMAT_JSON;
	SfDrift *drift;

	/* Its owner's real call would have completed an old ledger. */
	bool keeps_names =
		load->ledger->is_complete ||
		(load->options.dry_run && sf_owns_relation(load->ledger->table.relid, GetUserId()));

	if (!sf_names_its_fields(load->source_options) || !keeps_names ||
		(is_json && (action == SF_NEW_FIELD_DEFAULT || action == SF_NEW_FIELD_IGNORE)))
		return NULL;
	drift = palloc0(sizeof(SfDrift));
	drift->context = CurrentMemoryContext;
	drift->is_json = is_json;
	drift->listed = sf_listed_names(match);
	drift->has_baseline =
		sf_ledger_field_names(load->ledger, drift->listed, SF_NAMES_OF_ANY) != NIL;
	drift->starts_from_one =
		!drift->has_baseline &&
		(action == SF_NEW_FIELD_ADD || sf_ledger_counts_rows(load->ledger, load->pattern));
	return drift;
}

/* An SfFieldVisitor for Fields. */
static void
note_field(void *argument, const char *name, int column)
{
	Fields *fields = argument;
	MemoryContext outer = MemoryContextSwitchTo(fields->context);

	if (column >= 0)
		fields->found_columns = bms_add_member(fields->found_columns, column);
	if (sf_name_map_get(fields->by_name, name) == NIL)
	{
		if (list_length(fields->names) == MAX_NAMES)
			ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
							errmsg("file has more than %d names of fields", MAX_NAMES)));
		fields->names = lappend(fields->names, pstrdup(name));
		sf_name_map_add(fields->by_name, llast(fields->names),
						column < 0 ? llast(fields->names) : NULL);
		if (column < 0)
			fields->untaken = lappend(fields->untaken, llast(fields->names));
	}
	MemoryContextSwitchTo(outer);
}

/* An SfFaultHandler for Fields. */
static void
note_fault(void *argument, const SfFault *fault)
{
	if (fault->kind == SF_FAULT_HEADER)
		((Fields *) argument)->refused_column = fault->column;
	sf_pass_over_fault(NULL, fault);
}

/* Fills in Fields. */
static void
visit_fields(void *argument)
{
	Fields *fields = argument;
	SfReader *reader = sf_reader_create(&fields->options, note_fault, fields);

	reader->tracks_end = true;
	reader->hole = fields->part->hole;
	reader->start = fields->part->start;
	sf_visit_field_names(reader, fields->part->file->path, note_field, fields);
}

/*
 * Reads the names of a part's fields. A required column that is missing may have been renamed, so
 * the header is then sought without it. Any fault is left to the real scan to report.
 */
static Fields
read_fields(const SfLoad *load, const SfFilePart *part)
{
	SfOptions options = *load->source_options;
	size_t size = options.ncolumns * sizeof(SfColumnOptions);

	options.skip_after_header = 0;
	options.columns = memcpy(palloc(size), options.columns, size);
	for (int nlacking = 0;; nlacking++)
	{
		Fields fields = {options, part, CurrentMemoryContext, -1,
						 .by_name = sf_name_map_create(options.ncolumns)};
		ErrorData *error = sf_attempt_apart(visit_fields, &fields);

		if (error != NULL && ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION)
			ReThrowError(error);
		if (error == NULL)
			return fields;
		if (fields.refused_column < 0 || nlacking == MAX_RENAMED)
			return (Fields){0};
		options.columns[fields.refused_column].optional = true;
		options.columns[fields.refused_column].not_null = false;
	}
}

/* Returns what the ledger keeps of a JSON key that the user may not see. */
static char *
disguise(const char *name)
{
	return psprintf("#%016llx", (unsigned long long) XXH3_64bits(name, strlen(name)));
}

static char *
words_key(const char *name)
{
	return psprintf("%x", sf_hash_words(name, strlen(name)));
}

/* Returns whether a name is in the baseline. As for columns, Unit Price is unit_price. */
static bool
is_known(const SfDrift *drift, const char *name)
{
	ListCell *cell;

	foreach (cell, sf_name_map_get(drift->known, words_key(name)))
		if (strcmp(name, lfirst(cell)) == 0 ||
			(!drift->is_json && sf_has_same_words(name, strlen(name), lfirst(cell))))
			return true;
	return false;
}

static void
add_to_baseline(SfDrift *drift, List *names)
{
	ListCell *cell;

	foreach (cell, names)
		if (!is_known(drift, lfirst(cell)))
		{
			MemoryContext outer = MemoryContextSwitchTo(drift->context);

			sf_name_map_add(drift->known, words_key(lfirst(cell)), pstrdup(lfirst(cell)));
			MemoryContextSwitchTo(outer);
		}
}

/* Returns those of some names that are not in the baseline. */
static List *
new_names(const SfLoad *load, List *names)
{
	SfDrift *drift = load->drift;
	List *unknown = NIL;
	ListCell *cell;

	if (names != NIL && drift->known == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(drift->context);

		drift->known = sf_name_map_create(0);
		MemoryContextSwitchTo(outer);
		add_to_baseline(drift, sf_ledger_field_names(load->ledger, drift->listed, SF_NAMES_OF_ALL));
	}
	foreach (cell, names)
		if (!is_known(drift, lfirst(cell)) &&
			!(drift->is_json && is_known(drift, disguise(lfirst(cell)))))
			unknown = lappend(unknown, lfirst(cell));
	return unknown;
}

/* Returns the position of the first of a column's names in a header, or -1. */
static int
position_in(List *header, const SfColumnOptions *column)
{
	ListCell *name;
	ListCell *wanted;

	foreach (name, header)
		foreach (wanted, column->header_names)
			if (sf_has_same_words(lfirst(name), strlen(lfirst(name)), lfirst(wanted)))
				return foreach_current_index(name);
	return -1;
}

/*
 * Returns a column that the file before this one had and this one lacks, or NULL; and in *label the
 * new name that is nearest to its place.
 */
static const SfColumnOptions *
find_renamed(const SfLoad *load, const Fields *fields, List *labels, const char **label)
{
	const SfColumnOptions *renamed = NULL;
	List *before = NIL;
	int least = PG_INT32_MAX;

	for (int i = 0; i < load->source_options->ncolumns; i++)
	{
		const SfColumnOptions *column = &load->source_options->columns[i];
		int position;

		CHECK_FOR_INTERRUPTS();
		if (column->source != SF_SOURCE_FIELD || column->json_path != NULL ||
			bms_is_member(i, fields->found_columns))
			continue;
		if (before == NIL)
			before = sf_ledger_field_names(load->ledger, load->drift->listed, SF_NAMES_OF_LATEST);
		position = position_in(before, column);

		/* The labels are some of the names, and in their order. */
		for (int place = 0, next = 0; position >= 0 && next < list_length(labels); place++)
		{
			if (list_nth(fields->names, place) != list_nth(labels, next))
				continue;
			if (abs(place - position) < least)
			{
				least = abs(place - position);
				renamed = column;
				*label = list_nth(labels, next);
			}
			next++;
		}
	}
	return renamed;
}

/* Reports that a column seems to have a new name, with the statement that reads both. */
static void
report_rename(const SfLoad *load, int level, const SfColumnOptions *column, const char *label)
{
	List *names = list_copy_tail(column->header_names, list_length(column->header_names) > 1);

	ereport(
		level,
		(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		 errmsg("field \"%s\" is new, and column \"%s\" has no field any more",
				sf_excerpt(label, strlen(label)), column->name),
		 errdetail("It has likely been renamed."),
		 errhint("To read both names: ALTER FOREIGN TABLE %s ALTER %s OPTIONS (%s header_name %s). "
				 "If they are two things, add a column for the new field, or set on_new_field to "
				 "'ignore'.",
				 sf_qualified_name(load->source), quote_identifier(column->name),
				 sf_option_is_given(column->given, "header_name") ? "SET" : "ADD",
				 quote_literal_cstr(sf_array_literal(lappend(names, unconstify(char *, label)))))));
}

/* Raises the error of on_new_field 'error'. */
static void
refuse_fields(List *labels, bool may_show)
{
	const char *first = linitial(labels);

	ereport(ERROR,
			(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			 may_show ? errmsg("field \"%s\" is new, and no column takes it",
							   sf_excerpt(first, strlen(first)))
					  : errmsg("a field is new, and no column takes it"),
			 may_show && list_length(labels) > 1
				 ? errdetail("The new fields are %s.",
							 sf_excerpt(sf_array_literal(labels), strlen(sf_array_literal(labels))))
				 : 0,
			 errhint("Add an optional column for it to the source and a column to the target, or "
					 "set on_new_field to 'add' to have that done, or to 'ignore' to leave the "
					 "field out.")));
}

/* Follows on_new_field for some new names. Returns the columns that must be added. */
static List *
judge_new_fields(SfLoad *load, const Fields *fields, List *labels, bool may_show)
{
	const SfDrift *drift = load->drift;
	SfOnNewField action = drift->has_baseline ? load->options.on_new_field : SF_NEW_FIELD_IGNORE;
	const char *label = NULL;
	const SfColumnOptions *renamed = NULL;

	/* Keys come and go, so one that is missing must not keep another from being added. */
	if (may_show && !(drift->is_json && action != SF_NEW_FIELD_ERROR))
		renamed = find_renamed(load, fields, labels, &label);
	if (renamed != NULL)
		report_rename(load, action == SF_NEW_FIELD_IGNORE ? WARNING : ERROR, renamed, label);
	if (action == SF_NEW_FIELD_IGNORE)
		return NIL;
	if (action != SF_NEW_FIELD_ADD)
		refuse_fields(labels, may_show);
	return sf_plan_columns(load, fields->part->file, labels);
}

/*
 * Checks the names in a part whose file is pinned, and gives them to its entry. Returns the
 * SfNewColumns that must be added before it is loaded.
 */
List *
sf_check_fields(SfLoad *load, const SfFilePart *part, SfLedgerEntry *entry)
{
	SfDrift *drift = load->drift;

	/* A header is shown to all who may read the table, but keys are parts of records. */
	bool may_show =
		!drift->is_json || sf_owns_relation(RelationGetRelid(load->source), GetUserId());
	bool was_accepted = !drift->is_json && entry->has_records;
	List *columns = NIL;
	List *labels;
	Fields fields;
	ListCell *cell;

	if (was_accepted && entry->has_names)
		return NIL;
	fields = read_fields(load, part);
	labels = new_names(load, fields.untaken);
	if (labels != NIL && !was_accepted)
		columns = judge_new_fields(load, &fields, labels, may_show);
	if (columns != NIL && !load->options.dry_run)
		return columns;

	foreach (cell, may_show ? NIL : fields.names)
		if (linitial(sf_name_map_get(fields.by_name, lfirst(cell))) != NULL)
			lfirst(cell) = disguise(lfirst(cell));
	entry->new_names = fields.names;
	return NIL;
}

/* Makes the names of a file that has been loaded a part of the baseline. */
void
sf_accept_fields(SfLoad *load, SfLedgerEntry *entry)
{
	SfDrift *drift = load->drift;

	if (drift->known != NULL)
		add_to_baseline(drift, entry->new_names);
	drift->has_baseline |= drift->starts_from_one;
	entry->new_names = NIL;
}
