/*
 * replace.c
 *		on_change 'replace': deletes the rows that a changed file had given.
 *
 * They are known by their filename column. Under key, those that the file still has are left to the
 * upsert, so that they keep their other columns and whatever refers to them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "load/load_file.h"

/* The search for other files that have held an entry's names. */
typedef struct Holders
{
	const SfLedgerEntry *own;
	bool any_other;
} Holders;

/* Raises an error if on_change is 'replace', and the target's rows do not tell their files. */
void
sf_check_replace_options(const SfLoad *load)
{
	if (load->options.on_change == SF_ON_CHANGE_REPLACE && load->statement->filename_column < 0)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("on_change 'replace' requires a column of \"%s\" with each row's filename",
						RelationGetRelationName(load->target)),
				 errhint("Give the source a column with the option metadata 'filename', and the "
						 "target a column of the same name.")));
}

/* An SfEntryVisitor for Holders. */
static void
note_holder(void *argument, const SfLedgerEntry *entry)
{
	Holders *holders = argument;

	holders->any_other |=
		entry->has_records && memcmp(&entry->id, &holders->own->id, sizeof(pg_uuid_t)) != 0;
}

/* Raises an error unless all rows with one of a file's names are its own. */
static void
check_sole_holder(const SfLoad *load, const SfLoadFile *file, const SfLedgerEntry *entry)
{
	Holders holders = {.own = entry};

	sf_ledger_visit_holders(
		load->ledger,
		list_make2(unconstify(char *, file->name), unconstify(char *, entry->first_filename)),
		note_holder, &holders);
	if (holders.any_other)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("cannot replace the rows of file \"%s\"", file->name),
						errdetail("Several files have been loaded under its name, and their rows "
								  "cannot be told apart."),
						errhint("Delete the rows yourself, and set on_change to 'reload'.")));
}

/* Appends the condition that no record of the source has the key of the target's row t. */
static void
append_is_withdrawn(StringInfo sql, const SfLoad *load)
{
	appendStringInfo(sql, " AND NOT EXISTS (SELECT FROM ONLY %s s WHERE true",
					 sf_qualified_name(load->source));
	for (int i = -1; (i = bms_next_member(load->statement->key, i)) >= 0;)
	{
		const char *name = load->source_options->columns[i].name;
		Form_pg_attribute column = TupleDescAttr(
			RelationGetDescr(load->target), get_attnum(RelationGetRelid(load->target), name) - 1);
		int32 typmod = column->atttypmod;
		Oid type = getBaseTypeAndTypmod(column->atttypid, &typmod);
		char *of_row;
		char *of_record;

		/* A record whose key does not fit is rejected. A cast would fail on it, or cut it short. */
		if (type == INT2OID || type == INT4OID)
			type = INT8OID;
		if (type == VARCHAROID || type == BPCHAROID)
			typmod = -1;
		of_row =
			psprintf("t.%s::%s", quote_identifier(name), format_type_with_typemod(type, typmod));
		of_record =
			psprintf("s.%s::%s", quote_identifier(name), format_type_with_typemod(type, typmod));

		/* NULLs are equal within arrays, and unlike IS NOT DISTINCT FROM that can be hashed. */
		appendStringInfoString(sql, " AND ");
		if (load->statement->nulls_are_equal && !column->attnotnull)
			appendStringInfo(sql, "ARRAY[%s] OPERATOR(pg_catalog.=) ARRAY[%s]", of_row, of_record);
		else
			generate_operator_clause(sql, of_row, type,
									 lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr, of_record,
									 type);
	}
	appendStringInfoChar(sql, ')');
}

/* Deletes what a changed file had given. part is its new content, or NULL if it has none. */
void
sf_delete_rows_of(SfLoad *load, const SfLoadFile *file, const SfFilePart *part)
{
	const SfLedgerEntry *entry = file->has_changed ? file->named : file->entry;
	StringInfo sql = makeStringInfo();
	List *queries;

	check_sole_holder(load, file, entry);
	if (load->options.dry_run)
		return;
	appendStringInfo(
		sql,
		"DELETE FROM %s t WHERE t.%s::pg_catalog.text OPERATOR(pg_catalog.=) ANY (ARRAY[%s, %s])",
		sf_qualified_name(load->target),
		quote_identifier(load->source_options->columns[load->statement->filename_column].name),
		quote_literal_cstr(file->name), quote_literal_cstr(entry->first_filename));
	if (part == NULL || load->options.key == NIL)
	{
		sf_run_sql(sql->data);
		return;
	}

	append_is_withdrawn(sql, load);
	queries = pg_analyze_and_rewrite_fixedparams(linitial(pg_parse_query(sql->data)), sql->data,
												 NULL, 0, NULL);
	if (list_length(queries) != 1)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot replace rows by key in a table that has rules for DELETE")));
	sf_statement_run_quietly(
		load, &(SfLoadStatement){.sql = sql->data, .query = linitial_node(Query, queries)}, *part);
}
