/*
 * ledger.c
 *		Reads and writes the ledger, in SQL and with the caller's rights.
 *
 * Each statement takes a new snapshot, so it sees what the previous holder of the lock committed.
 * Names in the statements are qualified, so that search_path cannot change their meaning.
 *
 * A ledger keeps the entries of deleted files, and may have far more of them than of others. So no
 * call reads all of it, and entries are handed on one at a time.
 *
 * Two columns have a second use. Once a file is missing, size is minus the time at which that was
 * noticed. And after its hashes, fingerprint has a byte for has_grown, and then the members. That
 * is because no call can do without these, and only the owner of a ledger of release 1.1 can add a
 * column to it. Until the owner's next call has, headers and errors are not kept.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "port/pg_bswap.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "common/compat.h"
#include "load/ledger.h"

/*
 * The key is not from a sequence. With wal_level minimal, one that is first used in the transaction
 * that creates it can hand out its numbers again after a crash.
 */
static const SfSideColumn ledger_columns[] = {
	{"id", "pg_catalog.uuid PRIMARY KEY DEFAULT pg_catalog.gen_random_uuid()", false},
	{"filename", "pg_catalog.text NOT NULL", false},
	{"state", "pg_catalog.text NOT NULL", false},
	{"loaded_bytes", "bigint NOT NULL", false},
	{"next_line", "bigint NOT NULL", false},
	{"rows_loaded", "bigint NOT NULL", false},
	{"rows_rejected", "bigint NOT NULL", false},
	{"first_loaded", "timestamp with time zone NOT NULL", false},
	{"last_loaded", "timestamp with time zone NOT NULL", false},
	{"first_filename", "pg_catalog.text NOT NULL", false},
	{"pattern", "pg_catalog.text NOT NULL", false},
	{"size", "bigint NOT NULL", false},
	{"mtime_ns", "bigint NOT NULL", false},
	{"ctime_ns", "bigint NOT NULL", false},
	{"inode", "bigint NOT NULL", false},
	{"fingerprint", "pg_catalog.bytea NOT NULL", false},
	{"header", "pg_catalog.text[]", true},
	{"error", "pg_catalog.text", true},
	{"failed_setup", "bigint", true},
};

static const char *const ledger_indexes[] = {"USING hash (filename)", "(size)", NULL};

static const SfSideTableKind ledger_kind = {.option = "ledger",
											.suffix = "_loads",
											.columns = ledger_columns,
											.ncolumns = lengthof(ledger_columns),
											.indexes = ledger_indexes};

static const char *const state_names[] = {"loaded",   "waiting", "changed",
										  "replaced", "copy",    "failed"};

#define NHASHES 4
#define HASHES_SIZE (NHASHES * sizeof(uint64))

/* The columns that are both read and written. They are the first parameters of a write. */
#define ENTRY_COLUMNS                                                                              \
	"filename, state, loaded_bytes, next_line, size, mtime_ns, ctime_ns, inode, fingerprint, "     \
	"pattern"
#define ENTRY_TYPES                                                                                \
	TEXTOID, TEXTOID, INT8OID, INT8OID, INT8OID, INT8OID, INT8OID, INT8OID, BYTEAOID, TEXTOID
#define ENTRY_PARAMETERS "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10"

#define SELECT_SQL                                                                                 \
	"SELECT " ENTRY_COLUMNS ", id, first_filename, rows_loaded, rows_rejected, "                   \
	"last_loaded OPERATOR(pg_catalog.>) first_loaded, %s FROM ONLY %s WHERE %s"
#define IS_PRESENT "size OPERATOR(pg_catalog.>=) 0"
#define IS_OF_PATTERN "pattern OPERATOR(pg_catalog.=) $1"
#define MISSING_SQL                                                                                \
	"UPDATE ONLY %s SET size = $3 WHERE " IS_PRESENT " AND " IS_OF_PATTERN " AND "                 \
	"(state OPERATOR(pg_catalog.=) 'replaced' OR filename OPERATOR(pg_catalog.<>) ALL ($2))"
#define INSERT_SQL                                                                                 \
	"INSERT INTO %s (" ENTRY_COLUMNS                                                               \
	", rows_loaded, rows_rejected, first_filename, first_loaded, last_loaded%s) "                  \
	"VALUES (" ENTRY_PARAMETERS ", $11, $12, $1, pg_catalog.now(), pg_catalog.now()%s)"
#define UPDATE_SQL                                                                                 \
	"UPDATE ONLY %s SET (" ENTRY_COLUMNS ") = (" ENTRY_PARAMETERS "), "                            \
	"rows_loaded = rows_loaded OPERATOR(pg_catalog.+) $11, "                                       \
	"rows_rejected = rows_rejected OPERATOR(pg_catalog.+) $12, "                                   \
	"last_loaded = CASE WHEN loaded_bytes OPERATOR(pg_catalog.=) $3 THEN last_loaded ELSE "        \
	"pg_catalog.now() END%s "                                                                      \
	"WHERE id OPERATOR(pg_catalog.=) $13"

/* What those statements gain for a ledger that is complete. */
#define MORE_SELECTED "header IS NOT NULL, coalesce(error, ''), coalesce(failed_setup, 0)"
#define NONE_SELECTED "false, ''::pg_catalog.text, 0::bigint"
#define MORE_COLUMNS ", error, failed_setup, header"
#define MORE_PARAMETERS ", $14, $15, $16"
#define MORE_UPDATED                                                                               \
	", error = $14, failed_setup = $15, header = CASE WHEN $16 IS NULL THEN header ELSE "          \
	"pg_catalog.array_cat(header, ARRAY(SELECT n FROM pg_catalog.unnest($16) n "                   \
	"WHERE pg_catalog.array_position(header, n) IS NULL)) END"

#define NAMES_SQL                                                                                  \
	"SELECT %s pg_catalog.unnest(header) FROM (SELECT %s header FROM ONLY %s "                     \
	"WHERE header IS NOT NULL AND (" IS_OF_PATTERN                                                 \
	" OR filename OPERATOR(pg_catalog.=) ANY ($2)) "                                               \
	"%s) headers"

/* The columns of SELECT_SQL. */
enum
{
	FILENAME,
	STATE,
	LOADED_BYTES,
	NEXT_LINE,
	SIZE,
	MTIME,
	CTIME,
	INODE,
	FINGERPRINT,
	PATTERN,
	ID,
	FIRST_FILENAME,
	ROWS_LOADED,
	ROWS_REJECTED,
	LOADED_TWICE,
	HAS_NAMES,
	ERROR_TEXT,
	FAILED_SETUP,
	NCOLUMNS
};

/* Receives the rows of SELECT_SQL. */
typedef struct Visit
{
	DestReceiver receiver;
	const SfLedger *ledger;
	SfEntryVisitor visitor;
	void *argument;
	MemoryContext row_context;
} Visit;

/* Finds or creates the ledger of a call. Only a call that is alone completes an old one. */
SfLedger *
sf_ledger_open(const SfLoad *load, bool is_alone)
{
	SfLedger *ledger = palloc0(sizeof(SfLedger));

	ledger->table = sf_open_side_table(load, &ledger_kind, load->options.ledger);
	ledger->is_read_only = load->options.dry_run;
	ledger->is_complete =
		ledger->table.is_new ||
		sf_complete_side_table(&ledger->table, &ledger_kind, is_alone && !ledger->is_read_only);
	ledger->pattern = load->pattern;
	ledger->header_lines = load->header_lines;
	ledger->members = load->source_options->archive_members;
	if (ledger->members == NULL)
		ledger->members = "*";
	return ledger;
}

SfLedgerEntry *
sf_copy_entry(const SfLedgerEntry *entry)
{
	SfLedgerEntry *copy = palloc(sizeof(SfLedgerEntry));

	*copy = *entry;
	copy->filename = pstrdup(entry->filename);
	copy->first_filename = pstrdup(entry->first_filename);
	copy->error = entry->error != NULL ? pstrdup(entry->error) : NULL;
	copy->members = entry->members != NULL ? pstrdup(entry->members) : NULL;
	return copy;
}

/* Notes a file in an entry as if it were empty, so that the next call looks into it again. */
void
sf_entry_see_unread(SfLedgerEntry *entry, const SfFile *file)
{
	entry->seen = sf_regular_file(NULL, 0, file->mtime, file->ctime, file->identity);
}

/* Returns whether a file has not been touched since its entry was written. */
bool
sf_entry_has_seen(const SfLedgerEntry *entry, const SfFile *file)
{
	return entry->missing_since == 0 && sf_same_version(&entry->seen.version, &file->version);
}

/*
 * Returns whether a writer has added to a file since then. To finish a transfer is not to add, and
 * nor is to mend a file that has failed.
 */
bool
sf_has_grown(const SfLedgerEntry *entry, const SfFile *file)
{
	return entry->is_stored && (entry->state != SF_ENTRY_FAILED || entry->loaded.length > 0) &&
		   file->size > entry->seen.size &&
		   (entry->missing_since == 0 || file->mtime != entry->seen.mtime) &&
		   !sf_is_interrupted(&entry->seen);
}

/* The ledger is an ordinary table, so anyone who may write it can spoil it. */
static void
refuse_ledger(const SfLedger *ledger)
{
	ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("ledger %s has a column or a value that simd_fdw_load did not write",
						   ledger->table.name)));
}

/* Returns whether a text value equals a C string. */
static bool
text_equals(Datum value, const char *string)
{
	const text *own = DatumGetTextPP(value);

	return VARSIZE_ANY_EXHDR(own) == strlen(string) &&
		   memcmp(VARDATA_ANY(own), string, strlen(string)) == 0;
}

static SfEntryState
read_state(const SfLedger *ledger, Datum value)
{
	for (size_t i = 0; i < lengthof(state_names); i++)
		if (text_equals(value, state_names[i]))
			return (SfEntryState) i;
	refuse_ledger(ledger);
	pg_unreachable();
}

/* Hashes are stored in network byte order, so that a dump can move between machines. */
static void
read_fingerprint(const SfLedger *ledger, Datum value, int64 length, SfLedgerEntry *entry)
{
	const bytea *stored = DatumGetByteaPP(value);
	const char *bytes = VARDATA_ANY(stored);
	size_t size = VARSIZE_ANY_EXHDR(stored);
	uint64 words[NHASHES];

	if (size < HASHES_SIZE || length < 0)
		refuse_ledger(ledger);
	memcpy(words, bytes, HASHES_SIZE);
	entry->loaded = (SfFingerprint){length, pg_ntoh64(words[0]), pg_ntoh64(words[1]),
									pg_ntoh64(words[2]), pg_ntoh64(words[3])};
	if (size > HASHES_SIZE)
		entry->has_grown = bytes[HASHES_SIZE] != 0;
	if (size > HASHES_SIZE + 1)
		entry->members = pnstrdup(bytes + HASHES_SIZE + 1, size - HASHES_SIZE - 1);
}

static Datum
fingerprint_datum(const SfLedgerEntry *entry)
{
	const SfFingerprint *print = &entry->loaded;
	uint64 words[NHASHES] = {pg_hton64(print->head), pg_hton64(print->tail),
							 pg_hton64(print->chain), pg_hton64(print->whole)};
	StringInfoData bytes;

	initStringInfo(&bytes);
	appendBinaryStringInfo(&bytes, (char *) words, HASHES_SIZE);
	appendStringInfoChar(&bytes, (char) entry->has_grown);
	if (entry->members != NULL)
		appendStringInfoString(&bytes, entry->members);
	return PointerGetDatum(cstring_to_text_with_len(bytes.data, bytes.len));
}

/* Makes an entry of a row of SELECT_SQL. */
static SfLedgerEntry
read_entry(const SfLedger *ledger, const Datum *values)
{
	int64 size = DatumGetInt64(values[SIZE]);
	SfLedgerEntry entry = {.id = *DatumGetUUIDP(values[ID]),
						   .is_stored = true,
						   .filename = TextDatumGetCString(values[FILENAME]),
						   .first_filename = TextDatumGetCString(values[FIRST_FILENAME]),
						   .has_names = DatumGetBool(values[HAS_NAMES]),
						   .failed_setup = DatumGetUInt64(values[FAILED_SETUP]),
						   .state = read_state(ledger, values[STATE]),
						   .next_line = DatumGetInt64(values[NEXT_LINE]),
						   .missing_since = size < 0 ? -size : 0,
						   .same_pattern = text_equals(values[PATTERN], ledger->pattern)};

	/* Release 1.1 stored only the hashes, and this is the best sign that it left. */
	entry.has_grown = DatumGetBool(values[LOADED_TWICE]);
	read_fingerprint(ledger, values[FINGERPRINT], DatumGetInt64(values[LOADED_BYTES]), &entry);
	entry.seen = sf_regular_file(NULL, size >= 0 ? size : entry.loaded.length,
								 DatumGetInt64(values[MTIME]), DatumGetInt64(values[CTIME]),
								 (SfIdentity){.number = DatumGetUInt64(values[INODE])});

	/* A statement may have filtered out all the records. */
	entry.has_records =
		entry.state != SF_ENTRY_COPY && entry.loaded.length > 0 &&
		(DatumGetInt64(values[ROWS_LOADED]) > 0 || DatumGetInt64(values[ROWS_REJECTED]) > 0 ||
		 entry.next_line == 0 || entry.next_line - 1 > ledger->header_lines);
	entry.was_rotated = strcmp(entry.first_filename, entry.filename) != 0;
	if (!text_equals(values[ERROR_TEXT], ""))
		entry.error = TextDatumGetCString(values[ERROR_TEXT]);
	entry.is_foreign = entry.members != NULL && strcmp(entry.members, ledger->members) != 0;
	return entry;
}

/* DestReceiver's rStartup. */
static void
begin_visit(DestReceiver *receiver, int operation, TupleDesc descriptor)
{
	static const Oid types[NCOLUMNS] = {ENTRY_TYPES, UUIDOID, TEXTOID, INT8OID, INT8OID,
										BOOLOID,     BOOLOID, TEXTOID, INT8OID};

	for (int i = 0; i < NCOLUMNS; i++)
		if (SPI_gettypeid(descriptor, i + 1) != types[i])
			refuse_ledger(((Visit *) receiver)->ledger);
}

/* DestReceiver's receiveSlot. */
static bool
visit_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	const Visit *visit = (Visit *) receiver;
	MemoryContext outer = MemoryContextSwitchTo(visit->row_context);
	SfLedgerEntry entry;

	slot_getallattrs(slot);
	if (memchr(slot->tts_isnull, true, NCOLUMNS) != NULL)
		refuse_ledger(visit->ledger);
	entry = read_entry(visit->ledger, slot->tts_values);
	visit->visitor(visit->argument, &entry);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(visit->row_context);
	return true;
}

/*
 * Hands a visitor the entries that meet a condition. The plan is made for the one parameter's
 * value, and is not parallel: workers would cost more than a ledger takes to read.
 */
static void
visit_entries(const SfLedger *ledger, const char *condition, Oid type, Datum value,
			  SfEntryVisitor visitor, void *argument)
{
	MemoryContext outer = CurrentMemoryContext;
	Visit visit = {*None_Receiver, ledger, visitor, argument,
				   AllocSetContextCreate(outer, "simd_fdw entry", ALLOCSET_DEFAULT_SIZES)};
	SPIExecuteOptions options = {.params = makeParamList(1), .dest = &visit.receiver};
	SPIPlanPtr plan;

	if (!OidIsValid(ledger->table.relid))
		return;
	visit.receiver.rStartup = begin_visit;
	visit.receiver.receiveSlot = visit_row;
	plan = SPI_prepare(psprintf(SELECT_SQL, ledger->is_complete ? MORE_SELECTED : NONE_SELECTED,
								ledger->table.name, condition),
					   1, &type);
	options.params->params[0] =
		(ParamExternData){.value = value, .pflags = PARAM_FLAG_CONST, .ptype = type};
	if (plan == NULL || SPI_execute_plan_extended(plan, &options) < 0)
		elog(ERROR, "could not read ledger %s", ledger->table.name);
	SPI_freeplan(plan);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(visit.row_context);
}

/* Visits the entries of the source's pattern whose files are not known to be missing. */
void
sf_ledger_visit_present(SfLedger *ledger, SfEntryVisitor visitor, void *argument)
{
	visit_entries(ledger, IS_PRESENT " AND " IS_OF_PATTERN, TEXTOID,
				  CStringGetTextDatum(ledger->pattern), visitor, argument);
}

/* Visits the entries that have one of some names now. */
void
sf_ledger_visit_named(SfLedger *ledger, List *names, SfEntryVisitor visitor, void *argument)
{
	visit_entries(ledger,
				  "filename OPERATOR(pg_catalog.=) ANY ($1) AND state OPERATOR(pg_catalog.<>) "
				  "'replaced'",
				  TEXTARRAYOID, sf_text_array(names), visitor, argument);
}

/* Visits the entries whose files were not known to be missing before a time. */
void
sf_ledger_visit_recent(SfLedger *ledger, int64 since, SfEntryVisitor visitor, void *argument)
{
	visit_entries(ledger, IS_PRESENT " OR size OPERATOR(pg_catalog.<=) $1", INT8OID,
				  Int64GetDatum(-Max(since, 0)), visitor, argument);
}

/* Visits the entries of the files that are or were somewhere under a folder. */
void
sf_ledger_visit_under(SfLedger *ledger, const char *folder, SfEntryVisitor visitor, void *argument)
{
	visit_entries(ledger, "pg_catalog.starts_with(filename, $1)", TEXTOID,
				  CStringGetTextDatum(folder), visitor, argument);
}

/* Visits the entries whose first or latest name is one of some. */
void
sf_ledger_visit_holders(SfLedger *ledger, List *names, SfEntryVisitor visitor, void *argument)
{
	visit_entries(ledger,
				  "filename OPERATOR(pg_catalog.=) ANY ($1) OR "
				  "first_filename OPERATOR(pg_catalog.=) ANY ($1)",
				  TEXTARRAYOID, sf_text_array(names), visitor, argument);
}

/*
 * Returns names of fields from the entries of the source's pattern or of some listed files. Those
 * of one entry are in their order.
 */
List *
sf_ledger_field_names(SfLedger *ledger, List *listed, SfWhichNames which)
{
	static const char *const endings[] = {"LIMIT 1",
										  "ORDER BY last_loaded DESC, filename DESC LIMIT 1", ""};
	const char *distinct = which == SF_NAMES_OF_ALL ? "DISTINCT" : "";
	Oid types[] = {TEXTOID, TEXTARRAYOID};
	Datum values[] = {CStringGetTextDatum(ledger->pattern), sf_text_array(listed)};
	List *names = NIL;

	if (!OidIsValid(ledger->table.relid) || !ledger->is_complete)
		return NIL;
	sf_run_sql_with(psprintf(NAMES_SQL, distinct, distinct, ledger->table.name, endings[which]),
					lengthof(values), types, values);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		names = lappend(names, SPI_getvalue(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, 1));
		if (llast(names) == NULL)
			refuse_ledger(ledger);
	}
	SPI_freetuptable(SPI_tuptable);
	return names;
}

/* Returns whether any row has been loaded through a pattern, or through any if that is NULL. */
bool
sf_ledger_counts_rows(SfLedger *ledger, const char *pattern)
{
	if (!OidIsValid(ledger->table.relid))
		return false;
	sf_run_sql_with(
		psprintf("SELECT FROM ONLY %s WHERE rows_loaded OPERATOR(pg_catalog.>) 0 AND %s LIMIT 1",
				 ledger->table.name, pattern != NULL ? IS_OF_PATTERN : "true"),
		1, &(Oid){TEXTOID}, &(Datum){CStringGetTextDatum(pattern != NULL ? pattern : "")});
	return SPI_processed > 0;
}

/* Notes the time in the pattern's entries that have none of the listed names any more. */
void
sf_ledger_note_missing(SfLedger *ledger, List *listed, int64 now)
{
	Oid types[] = {TEXTOID, TEXTARRAYOID, INT8OID};
	Datum values[] = {CStringGetTextDatum(ledger->pattern), sf_text_array(listed),
					  Int64GetDatum(-now)};

	if (!ledger->is_read_only)
		sf_run_sql_with(psprintf(MISSING_SQL, ledger->table.name), lengthof(values), types, values);
}

/* Makes an entry forget its rows, and the name that they were loaded under. */
void
sf_ledger_start_over(SfLedger *ledger, const SfLedgerEntry *entry)
{
	if (!ledger->is_read_only)
		sf_run_sql_with(psprintf("UPDATE ONLY %s SET rows_loaded = 0, rows_rejected = 0, "
								 "first_filename = filename, last_loaded = pg_catalog.now()%s "
								 "WHERE id OPERATOR(pg_catalog.=) $1",
								 ledger->table.name, ledger->is_complete ? ", header = NULL" : ""),
						1, &(Oid){UUIDOID}, &(Datum){UUIDPGetDatum(&entry->id)});
}

/* Runs one of the statements, and keeps its plan for the rest of the call. */
static void
run(SPIPlanPtr *plan, const char *sql, Datum *values, const char *nulls)
{
	Oid types[] = {ENTRY_TYPES, INT8OID, INT8OID, UUIDOID, TEXTOID, INT8OID, TEXTARRAYOID};
	MemoryContext outer = CurrentMemoryContext;

	if (*plan == NULL)
		*plan = SPI_prepare(sql, lengthof(types), types);
	if (*plan == NULL || SPI_execute_plan(*plan, values, nulls, false, 0) < 0)
		elog(ERROR, "could not run \"%s\"", sql);
	MemoryContextSwitchTo(outer);
}

/* Inserts or updates an entry, and adds to its counts of rows. */
void
sf_ledger_store(SfLedger *ledger, const SfLedgerEntry *entry, int64 nloaded, int64 nrejected)
{
	Datum values[] = {
		CStringGetTextDatum(entry->filename),
		CStringGetTextDatum(state_names[entry->state]),
		Int64GetDatum(entry->loaded.length),
		Int64GetDatum(entry->next_line),
		Int64GetDatum(entry->missing_since != 0 ? -entry->missing_since : entry->seen.size),
		Int64GetDatum(entry->seen.mtime),
		Int64GetDatum(entry->seen.ctime),
		UInt64GetDatum(entry->seen.identity.number),
		fingerprint_datum(entry),
		CStringGetTextDatum(ledger->pattern),
		Int64GetDatum(nloaded),
		Int64GetDatum(nrejected),
		UUIDPGetDatum(&entry->id),
		CStringGetTextDatum(entry->error != NULL ? entry->error : ""),
		UInt64GetDatum(entry->failed_setup),
		sf_text_array(entry->new_names)};
	char nulls[lengthof(values)];
	bool all = ledger->is_complete;

	if (ledger->is_read_only)
		return;
	memset(nulls, ' ', sizeof(nulls));
	if (entry->error == NULL)
		nulls[lengthof(values) - 3] = nulls[lengthof(values) - 2] = 'n';
	if (entry->new_names == NIL)
		nulls[lengthof(values) - 1] = 'n';
	if (!entry->is_stored)
		run(&ledger->insert_plan,
			psprintf(INSERT_SQL, ledger->table.name, all ? MORE_COLUMNS : "",
					 all ? MORE_PARAMETERS : ""),
			values, nulls);
	else
		run(&ledger->update_plan, psprintf(UPDATE_SQL, ledger->table.name, all ? MORE_UPDATED : ""),
			values, nulls);
	if (SPI_processed != 1)
		ereport(ERROR,
				(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				 errmsg("could not write the entry for \"%s\" to ledger %s", entry->filename,
						ledger->table.name),
				 errdetail("It was deleted during the load, or a trigger or rule refused it.")));
}
