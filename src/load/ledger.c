/*
 * ledger.c
 *		Reads and writes the ledger, in SQL and with the caller's rights.
 *
 * Each statement takes a new snapshot, so it sees what the previous holder of the lock committed.
 * Names in the statements are qualified, so that search_path cannot change their meaning.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "port/pg_bswap.h"
#include "miscadmin.h"
#include "utils/builtins.h"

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
};

static const SfSideTableKind ledger_kind = {.option = "ledger",
											.suffix = "_loads",
											.columns = ledger_columns,
											.ncolumns = lengthof(ledger_columns),
											.index = "USING hash (filename)"};

static const char *const state_names[] = {"loaded", "waiting", "changed", "replaced"};

/* The columns that are both read and written. They are the first parameters of a write. */
#define ENTRY_COLUMNS                                                                              \
	"filename, state, loaded_bytes, next_line, size, mtime_ns, ctime_ns, inode, fingerprint, "     \
	"pattern"
#define ENTRY_TYPES                                                                                \
	TEXTOID, TEXTOID, INT8OID, INT8OID, INT8OID, INT8OID, INT8OID, INT8OID, BYTEAOID, TEXTOID
#define ENTRY_PARAMETERS "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10"

#define SELECT_SQL "SELECT " ENTRY_COLUMNS ", id, first_filename FROM ONLY %s"
#define FIND_SQL                                                                                   \
	SELECT_SQL                                                                                     \
	" WHERE filename OPERATOR(pg_catalog.=) $1 AND state OPERATOR(pg_catalog.<>) 'replaced'"
#define INSERT_SQL                                                                                 \
	"INSERT INTO %s (" ENTRY_COLUMNS                                                               \
	", rows_loaded, rows_rejected, first_filename, first_loaded, last_loaded) "                    \
	"VALUES (" ENTRY_PARAMETERS ", $11, $12, $1, pg_catalog.now(), pg_catalog.now())"
#define UPDATE_SQL                                                                                 \
	"UPDATE ONLY %s SET (" ENTRY_COLUMNS ") = (" ENTRY_PARAMETERS "), "                            \
	"rows_loaded = rows_loaded OPERATOR(pg_catalog.+) $11, "                                       \
	"rows_rejected = rows_rejected OPERATOR(pg_catalog.+) $12, "                                   \
	"last_loaded = CASE WHEN loaded_bytes OPERATOR(pg_catalog.=) $3 THEN last_loaded ELSE "        \
	"pg_catalog.now() END "                                                                        \
	"WHERE id OPERATOR(pg_catalog.=) $13"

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
	NCOLUMNS
};

/* Finds or creates the ledger of a call. */
SfLedger *
sf_ledger_open(const SfLoad *load)
{
	SfLedger *ledger = palloc0(sizeof(SfLedger));

	ledger->table = sf_open_side_table(load->target, &ledger_kind, load->options.ledger);
	ledger->pattern = load->pattern;
	return ledger;
}

/* Returns whether a file has not been touched since its entry was written. */
bool
sf_entry_has_seen(const SfLedgerEntry *entry, const SfFile *file)
{
	return entry->seen.inode == file->inode && entry->seen.size == file->size &&
		   entry->seen.mtime == file->mtime && entry->seen.ctime == file->ctime;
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

/* A fingerprint is stored in network byte order, so that a dump can move between machines. */
static SfFingerprint
read_fingerprint(const SfLedger *ledger, Datum value, int64 length)
{
	const bytea *bytes = DatumGetByteaPP(value);
	uint64 words[4];

	if (VARSIZE_ANY_EXHDR(bytes) != sizeof(words) || length < 0)
		refuse_ledger(ledger);
	memcpy(words, VARDATA_ANY(bytes), sizeof(words));
	return (SfFingerprint){length, pg_ntoh64(words[0]), pg_ntoh64(words[1]), pg_ntoh64(words[2]),
						   pg_ntoh64(words[3])};
}

static Datum
fingerprint_datum(const SfFingerprint *print)
{
	uint64 words[] = {pg_hton64(print->head), pg_hton64(print->tail), pg_hton64(print->chain),
					  pg_hton64(print->whole)};

	return PointerGetDatum(cstring_to_text_with_len((char *) words, sizeof(words)));
}

/* Makes an entry of a row of SELECT_SQL. */
static SfLedgerEntry *
read_entry(const SfLedger *ledger, HeapTuple tuple, TupleDesc descriptor)
{
	SfLedgerEntry *entry = palloc0(sizeof(SfLedgerEntry));
	Datum values[NCOLUMNS];
	bool nulls[NCOLUMNS];

	heap_deform_tuple(tuple, descriptor, values, nulls);
	if (memchr(nulls, true, sizeof(nulls)) != NULL)
		refuse_ledger(ledger);
	entry->id = *DatumGetUUIDP(values[ID]);
	entry->is_stored = true;
	entry->filename = TextDatumGetCString(values[FILENAME]);
	entry->state = read_state(ledger, values[STATE]);
	entry->loaded =
		read_fingerprint(ledger, values[FINGERPRINT], DatumGetInt64(values[LOADED_BYTES]));
	entry->next_line = DatumGetInt64(values[NEXT_LINE]);
	entry->seen = (SfFile){.size = DatumGetInt64(values[SIZE]),
						   .mtime = DatumGetInt64(values[MTIME]),
						   .ctime = DatumGetInt64(values[CTIME]),
						   .inode = DatumGetUInt64(values[INODE])};
	entry->was_rotated = !text_equals(values[FIRST_FILENAME], entry->filename);
	entry->same_pattern = text_equals(values[PATTERN], ledger->pattern);
	return entry;
}

/* Turns the result of SELECT_SQL into a list of entries, and frees it. */
static List *
take_entries(const SfLedger *ledger)
{
	static const Oid types[] = {ENTRY_TYPES, UUIDOID, TEXTOID};
	List *entries = NIL;

	for (int i = 0; i < NCOLUMNS; i++)
		if (SPI_gettypeid(SPI_tuptable->tupdesc, i + 1) != types[i])
			refuse_ledger(ledger);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		CHECK_FOR_INTERRUPTS();
		entries =
			lappend(entries, read_entry(ledger, SPI_tuptable->vals[i], SPI_tuptable->tupdesc));
	}
	SPI_freetuptable(SPI_tuptable);
	return entries;
}

/* Runs one of the statements, and keeps its plan for the rest of the call. */
static void
run(SPIPlanPtr *plan, const char *sql, int nvalues, Datum *values)
{
	Oid types[] = {ENTRY_TYPES, INT8OID, INT8OID, UUIDOID};
	MemoryContext outer = CurrentMemoryContext;

	if (*plan == NULL)
		*plan = SPI_prepare(sql, nvalues, types);
	if (*plan == NULL || SPI_execute_plan(*plan, values, NULL, false, 0) < 0)
		elog(ERROR, "could not run \"%s\"", sql);
	MemoryContextSwitchTo(outer);
}

/* Returns all entries. */
List *
sf_ledger_entries(SfLedger *ledger)
{
	sf_run_sql(psprintf(SELECT_SQL, ledger->table.name));
	return take_entries(ledger);
}

/* Returns the entry that has a name now, or NULL. */
SfLedgerEntry *
sf_ledger_find(SfLedger *ledger, const char *filename)
{
	Datum name = CStringGetTextDatum(filename);
	List *entries;

	run(&ledger->find_plan, psprintf(FIND_SQL, ledger->table.name), 1, &name);
	entries = take_entries(ledger);
	return entries != NIL ? linitial(entries) : NULL;
}

/* Inserts or updates an entry, and adds to its counts of rows. */
void
sf_ledger_store(SfLedger *ledger, const SfLedgerEntry *entry, int64 nloaded, int64 nrejected)
{
	Datum values[] = {CStringGetTextDatum(entry->filename),
					  CStringGetTextDatum(state_names[entry->state]),
					  Int64GetDatum(entry->loaded.length),
					  Int64GetDatum(entry->next_line),
					  Int64GetDatum(entry->seen.size),
					  Int64GetDatum(entry->seen.mtime),
					  Int64GetDatum(entry->seen.ctime),
					  UInt64GetDatum(entry->seen.inode),
					  fingerprint_datum(&entry->loaded),
					  CStringGetTextDatum(ledger->pattern),
					  Int64GetDatum(nloaded),
					  Int64GetDatum(nrejected),
					  UUIDPGetDatum(&entry->id)};

	if (!entry->is_stored)
		run(&ledger->insert_plan, psprintf(INSERT_SQL, ledger->table.name), lengthof(values),
			values);
	else
		run(&ledger->update_plan, psprintf(UPDATE_SQL, ledger->table.name), lengthof(values),
			values);
	if (SPI_processed != 1)
		ereport(ERROR,
				(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				 errmsg("could not write the entry for \"%s\" to ledger %s", entry->filename,
						ledger->table.name),
				 errdetail("It was deleted during the load, or a trigger or rule refused it.")));
}
