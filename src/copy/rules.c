/*
 * rules.c
 *		Decides whether a COPY must be left to the server.
 *
 * Each check returns the reason, or NULL. A check raises only errors that the server would have
 * raised first as well.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/sysattr.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/namespace.h"
#include "catalog/pg_am.h"
#include "catalog/pg_inherits.h"
#include "commands/copy.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_clause.h"
#include "parser/parse_collate.h"
#include "parser/parse_relation.h"
#include "tcop/tcopprot.h"
#include "utils/inval.h"
#include "utils/portal.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "common/compat.h"
#include "common/settings.h"
#include "copy/destination.h"
#include "copy/statement.h"

/* Partitioned tables that have only heap tables below them, so that a small COPY need not look. */
static Oid heap_trees[64];
static int nheap_trees;

/* The server checks the values of these options for us. */
static const char *const known_options[] = {
	"default",       "delimiter",   "encoding", "escape", "force_not_null",
	"force_null",    "force_quote", "format",   "freeze", "header",
	"log_verbosity", "null",        "on_error", "quote",  NULL};

/* Is an option left out, or one of these two words? */
static bool
is_unset_or(const CopyStmt *stmt, const char *name, const char *one, const char *other)
{
	return sf_copy_option(stmt, name) == NULL || sf_copy_option_is(stmt, name, one) ||
		   sf_copy_option_is(stmt, name, other);
}

static const char *
check_options(const CopyStmt *stmt)
{
	ListCell *cell;

	foreach (cell, stmt->options)
		if (!sf_copy_is_one_of(lfirst_node(DefElem, cell)->defname, known_options))
			return psprintf("it has the option \"%s\"", lfirst_node(DefElem, cell)->defname);
	if (!is_unset_or(stmt, "format", "csv", "text"))
		return "its format is neither csv nor text";
	if (!is_unset_or(stmt, "on_error", "stop", "ignore"))
		return "its on_error is neither stop nor ignore";
	return NULL;
}

static const char *
check_session(const CopyStmt *stmt)
{
	if (!sf_enable_copy)
		return "simd_fdw.enable_copy is off";
	if (!SF_SERVER_IS_TESTED)
		return "simd_fdw has not been tested with this major version";
	if (IsInParallelMode())
		return "it is part of a parallel operation";
	if (stmt->is_from && RecoveryInProgress())
		return "the server is in recovery";
	if (stmt->filename == NULL && whereToSendOutput != DestRemote)
		return "the session has no client";
	if (stmt->filename != NULL && !has_privs_of_role(GetUserId(), sf_copy_role(stmt)))
		return "the user may not name a file or a program";
	return NULL;
}

/* Does force_quote name only columns that are copied? */
static bool
quotes_copied_columns(const CopyStmt *stmt)
{
	const DefElem *option = sf_copy_option(stmt, "force_quote");

	return stmt->attlist == NIL || option == NULL || option->arg == NULL ||
		   !IsA(option->arg, List) || list_difference((List *) option->arg, stmt->attlist) == NIL;
}

/* The writer refuses at once an encoding that the server refuses only when it meets some text. */
static bool
can_convert(const CopyStmt *stmt)
{
	const DefElem *option = sf_copy_option(stmt, "encoding");
	int own = GetDatabaseEncoding();
	int wanted;

	if (option == NULL)
		return true;
	if (option->arg == NULL || !IsA(option->arg, String))
		return false;
	wanted = pg_char_to_encoding(strVal(option->arg));
	return wanted == own || wanted == PG_SQL_ASCII || own == PG_SQL_ASCII ||
		   OidIsValid(FindDefaultConversionProc(own, wanted));
}

/* Analyzes the query, and returns whether it is one statement that returns rows. */
bool
sf_copy_analyze_query(SfCopy *copy)
{
	RawStmt *raw = makeNode(RawStmt);
	List *queries;

	raw->stmt = copyObject(copy->stmt->query);
	raw->stmt_location = copy->planned->stmt_location;
	raw->stmt_len = copy->planned->stmt_len;
	queries = pg_analyze_and_rewrite_fixedparams(raw, copy->pstate->p_sourcetext, NULL, 0, NULL);
	if (list_length(queries) != 1)
		return false;
	copy->query = linitial_node(Query, queries);
	return copy->query->utilityStmt == NULL &&
		   (copy->query->commandType == CMD_SELECT || copy->query->returningList != NIL);
}

static const char *
check_copy_to(SfCopy *copy)
{
	if (!sf_destination_can_open(copy->stmt))
		return "its file cannot be opened";
	if (!can_convert(copy->stmt))
		return "there is no conversion to its encoding";
	if (!quotes_copied_columns(copy->stmt))
		return "force_quote names a column that is not copied";
	if (copy->rel != NULL)
		return copy->rel->rd_rel->relkind != RELKIND_RELATION ? "it reads no plain table" : NULL;
	if (IsA(copy->stmt->query, MergeStmt))
		return "its query is a MERGE";

	/* A fault in the options comes before one in the query. */
	ProcessCopyOptions(copy->pstate, &(CopyFormatOptions){0}, false, copy->stmt->options);
	return sf_copy_analyze_query(copy) ? NULL : "its query is not one statement that returns rows";
}

/* Relcache callback. A change to any relation may be one to a partition. */
static void
forget_heap_trees(Datum argument, Oid relid)
{
	nheap_trees = 0;
}

/* Is a partition stored in the heap, or not at all, as one that has just been dropped? */
static bool
is_heap_partition(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	bool is_heap;

	if (!HeapTupleIsValid(tuple))
		return true;
	is_heap = ((Form_pg_class) GETSTRUCT(tuple))->relam == HEAP_TABLE_AM_OID ||
			  ((Form_pg_class) GETSTRUCT(tuple))->relkind == RELKIND_PARTITIONED_TABLE;
	ReleaseSysCache(tuple);
	return is_heap;
}

/*
 * Are all of a table's partitions so? COPY locks only those that rows reach, so the answer can
 * become wrong. from.c then inserts such a partition's rows one by one.
 */
static bool
is_heap_tree(Oid root)
{
	static bool is_watching = false;
	ListCell *cell;

	for (int i = 0; i < nheap_trees; i++)
		if (heap_trees[i] == root)
			return true;
	if (!is_watching)
		CacheRegisterRelcacheCallback(forget_heap_trees, (Datum) 0);
	is_watching = true;

	foreach (cell, find_all_inheritors(root, NoLock, NULL))
		if (!is_heap_partition(lfirst_oid(cell)))
			return false;
	nheap_trees %= lengthof(heap_trees);
	heap_trees[nheap_trees++] = root;
	return true;
}

/* Do all rows of a table go to the heap? */
static bool
is_heap(Relation rel)
{
	if (rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		return is_heap_tree(RelationGetRelid(rel));
	return rel->rd_rel->relkind == RELKIND_RELATION && rel->rd_tableam == GetHeapamTableAmRoutine();
}

/* Can no other statement have seen the table's storage, so that its rows may be frozen? */
static bool
may_freeze(Relation rel)
{
	InvalidateCatalogSnapshot();
	return rel->rd_rel->relkind == RELKIND_RELATION && ThereAreNoPriorRegisteredSnapshots() &&
		   ThereAreNoReadyPortals() &&
		   (rel->rd_createSubid == GetCurrentSubTransactionId() ||
			sf_new_storage_subid(rel) == GetCurrentSubTransactionId());
}

/* Analyzes the condition, and returns whether it uses only columns that the input can fill. */
bool
sf_copy_analyze_where(SfCopy *copy)
{
	TupleDesc descriptor = RelationGetDescr(copy->rel);
	Bitmapset *columns = NULL;
	Node *where;

	addNSItemToQuery(copy->pstate, copy->entry, false, true, true);
	where = transformWhereClause(copy->pstate, copyObject(copy->stmt->whereClause),
								 EXPR_KIND_COPY_WHERE, "WHERE");
	assign_expr_collations(copy->pstate, where);
	pull_varattnos(where, 1, &columns);
	for (int member = -1; (member = bms_next_member(columns, member)) >= 0;)
	{
		int number = member + FirstLowInvalidHeapAttributeNumber;

		if (number <= 0 || TupleDescAttr(descriptor, number - 1)->attgenerated)
			return false;
	}
	where = eval_const_expressions(NULL, where);
	copy->where = (Node *) make_ands_implicit(canonicalize_qual((Expr *) where, false));
	return true;
}

static const char *
check_copy_from(SfCopy *copy)
{
	Relation rel = copy->rel;

	if (XactReadOnly && !rel->rd_islocaltemp)
		return "the transaction is read-only";
	if (!is_heap(rel))
		return "its rows may go elsewhere than to heap tables";
	if (rel->trigdesc != NULL && rel->trigdesc->trig_insert_new_table)
		return "a trigger has a transition table";
	if (!is_unset_or(copy->stmt, "freeze", "false", "off") && !may_freeze(rel))
		return "its rows cannot be frozen";
	if (copy->stmt->whereClause != NULL && !sf_copy_analyze_where(copy))
		return "its condition uses a generated column, a system column or the whole row";
	return NULL;
}

/*
 * Returns why the server must run a statement. Otherwise it returns NULL, and has analyzed the
 * query or the condition. Either way the table may be open.
 */
const char *
sf_copy_obstacle(SfCopy *copy)
{
	const CopyStmt *stmt = copy->stmt;
	const char *reason = check_session(stmt);

	if (reason != NULL || (reason = check_options(stmt)) != NULL)
		return reason;
	if (stmt->relation != NULL)
	{
		sf_copy_open_table(copy);
		if (check_enable_rls(RelationGetRelid(copy->rel), InvalidOid, true) == RLS_ENABLED)
			return "row security applies";
	}
	return stmt->is_from ? check_copy_from(copy) : check_copy_to(copy);
}
