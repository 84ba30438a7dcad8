/*
 * in_server.c
 *		Fuzzes the sniffer, which needs a server: inference, and the hints for a scan's errors.
 *
 * scripts/fuzz links this into the extension, and calls fuzz_sniffer in a single-user server. Each
 * input is a file. A table is inferred from it and must then be readable, and tables that do not
 * fit it are read for their hints. An internal error counts as a crash. A last byte that is less
 * than the number of option sets is not part of the file, but chooses one.
 */
#include "postgres.h"

#include <sanitizer/asan_interface.h>
#include <signal.h>

#include "access/xact.h"
#include "executor/spi.h"
#include "fmgr.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#define INPUT "input"

extern int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*test)(const uint8_t *, size_t));

static const char *const option_sets[] = {"{}",
										  "{\"flatten\": true}",
										  "{\"format\": \"csv\"}",
										  "{\"format\": \"text\"}",
										  "{\"format\": \"json\"}",
										  "{\"format\": \"log\"}",
										  "{\"format\": \"fixed\"}",
										  "{\"header\": false}",
										  "{\"encoding\": \"LATIN1\", \"skip\": 1}"};

/* The columns and options of the tables that are read for hints. */
static const char *const misfits[][2] = {
	{"a int, b date, c numeric", "format 'csv'"},
	{"a text, b numeric", "format 'csv', header 'true'"},
	{"id int, name timestamp", "format 'csv', header 'names', delimiter ';'"},
	{"a boolean, b text", "format 'text'"},
	{"id int, a date", "format 'json'"},
	{"status int", "format 'log'"},
	{"a int OPTIONS (width '4'), b date OPTIONS (width '11')", "format 'fixed'"}};

/*
 * A memory context carves small pieces from large blocks, in which ASan sees no overrun and no use
 * after a reset. So the linker sends the extension's requests here, where each is made so large
 * that it gets a block of its own, and all but the bytes that were asked for are poisoned. What the
 * server allocates itself, such as a List or a StringInfo, has no such guard.
 */
#define OWN_BLOCK (ALLOCSET_SEPARATE_THRESHOLD + 16)
#define CHUNK_HEADER 8

#define WRAPPER(type, name, parameters)                                                            \
	extern type __real_##name parameters;                                                          \
	extern type __wrap_##name parameters;                                                          \
	type __wrap_##name parameters

static void *
guard(char *p, Size size)
{
	ASAN_POISON_MEMORY_REGION(p - CHUNK_HEADER, CHUNK_HEADER);
	ASAN_POISON_MEMORY_REGION(p + size, OWN_BLOCK);
	return p;
}

WRAPPER(void *, MemoryContextAllocHuge, (MemoryContext context, Size size))
{
	return guard(__real_MemoryContextAllocHuge(context, size + OWN_BLOCK), size);
}

WRAPPER(void *, MemoryContextAlloc, (MemoryContext context, Size size))
{
	return guard(__real_MemoryContextAlloc(context, size + OWN_BLOCK), size);
}

WRAPPER(void *, MemoryContextAllocZero, (MemoryContext context, Size size))
{
	return memset(__wrap_MemoryContextAlloc(context, size), 0, size);
}

WRAPPER(void *, palloc, (Size size))
{
	return __wrap_MemoryContextAlloc(CurrentMemoryContext, size);
}

WRAPPER(void *, palloc0, (Size size))
{
	return __wrap_MemoryContextAllocZero(CurrentMemoryContext, size);
}

WRAPPER(void *, repalloc, (void *p, Size size))
{
	return guard(__real_repalloc(p, size + OWN_BLOCK), size);
}

WRAPPER(void *, repalloc_huge, (void *p, Size size))
{
	return guard(__real_repalloc_huge(p, size + OWN_BLOCK), size);
}

WRAPPER(char *, pnstrdup, (const char *text, Size size))
{
	size_t len = strnlen(text, size);

	return memcpy(__wrap_palloc0(len + 1), text, len);
}

WRAPPER(char *, pstrdup, (const char *text))
{
	return __wrap_pnstrdup(text, strlen(text));
}

/* Runs a statement, and then one that must not fail, or NULL. Both are rolled back. */
static void
attempt(const char *statement, const char *sequel)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	volatile bool may_fail = true;

	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		SPI_connect();
		SPI_execute(statement, false, 0);
		may_fail = false;
		if (sequel != NULL)
			SPI_execute(sequel, false, 0);
		SPI_finish();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		if (!may_fail || geterrcode() == ERRCODE_INTERNAL_ERROR)
		{
			fprintf(stderr, "ERROR: %s: %s\n", may_fail ? statement : sequel,
					CopyErrorData()->message);
			abort();
		}
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;
}

static int
test_one_input(const uint8_t *data, size_t size)
{
	bool has_options = size > 0 && data[size - 1] < lengthof(option_sets);
	FILE *file = fopen(INPUT, "w");

	if (file == NULL || fwrite(data, 1, size - has_options, file) != size - has_options ||
		fclose(file) != 0)
		abort();
	attempt(psprintf("SELECT simd_fdw_create('inferred', '" INPUT "', '%s')",
					 option_sets[has_options ? data[size - 1] : 0]),
			"SELECT count(inferred::text) FROM inferred");
	attempt(psprintf("TABLE misfit_%zu", size % lengthof(misfits)), NULL);
	MemoryContextReset(CurrentMemoryContext);
	return 0;
}

PG_FUNCTION_INFO_V1(fuzz_sniffer);

/* Takes libFuzzer's command line, and ends the process as libFuzzer does. */
Datum
fuzz_sniffer(PG_FUNCTION_ARGS)
{
	Datum *arguments;
	char **argv;
	int argc;

	SPI_connect();
	for (size_t i = 0; i < lengthof(misfits); i++)
		SPI_execute(psprintf("CREATE FOREIGN TABLE misfit_%zu (%s) SERVER simd_files "
							 "OPTIONS (filename '" INPUT "', %s)",
							 i, misfits[i][0], misfits[i][1]),
					false, 0);
	SPI_finish();

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(0), TEXTOID, -1, false, TYPALIGN_INT, &arguments, NULL,
					  &argc);
	argv = palloc0(sizeof(char *) * (argc + 1));
	for (int i = 0; i < argc; i++)
		argv[i] = TextDatumGetCString(arguments[i]);

	/* libFuzzer takes over only the signals that have no handler. */
	signal(SIGALRM, SIG_DFL);
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "fuzzed input", ALLOCSET_DEFAULT_SIZES));
	exit(LLVMFuzzerRunDriver(&argc, &argv, test_one_input));
}
