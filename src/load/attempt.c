/*
 * attempt.c
 *		Work that may fail without failing the transaction.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "load/attempt.h"

/*
 * Does some work in a subtransaction and in a memory context. Returns NULL, or the error for which
 * it was rolled back. The caller must raise any that it does not expect, a cancel above all.
 */
static ErrorData *
attempt_in(MemoryContext work_context, void (*work)(void *argument), void *argument)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(work_context);
	PG_TRY();
	{
		work(argument);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;
	return error;
}

/* The same in the current memory context. */
ErrorData *
sf_attempt(void (*work)(void *argument), void *argument)
{
	return attempt_in(CurrentMemoryContext, work, argument);
}

/* The same in one that is then deleted, which closes the files that the work has opened. */
ErrorData *
sf_attempt_apart(void (*work)(void *argument), void *argument)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw attempt", ALLOCSET_DEFAULT_SIZES);
	ErrorData *error = attempt_in(context, work, argument);

	MemoryContextDelete(context);
	return error;
}

/*
 * The same in one that is reset first, and that keeps the error. It raises those that are not the
 * fault of a row, such as a cancel or a full disk. An upsert cannot take two rows with keys that
 * are equal but spelled differently, as 1.0 and 1.00 are.
 */
ErrorData *
sf_attempt_rows(MemoryContext scratch, void (*work)(void *argument), void *argument)
{
	MemoryContext outer = MemoryContextSwitchTo(scratch);
	ErrorData *error;

	CHECK_FOR_INTERRUPTS();
	MemoryContextReset(scratch);
	error = sf_attempt(work, argument);
	MemoryContextSwitchTo(outer);
	if (error != NULL && error->sqlerrcode != ERRCODE_CARDINALITY_VIOLATION &&
		ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION &&
		ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION)
		ReThrowError(error);
	return error;
}
