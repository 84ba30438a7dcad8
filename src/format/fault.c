/*
 * fault.c
 *		Describing a bad record.
 */
#include "postgres.h"

#include "format/fault.h"

/* Begins a fault, with no place yet. */
void
sf_set_fault(SfFault *fault, SfFaultKind kind, const char *format, ...)
{
	va_list arguments;

	*fault = (SfFault){.kind = kind, .column = -1, .unmatched = -1};
	va_start(arguments, format);
	vsnprintf(fault->message, sizeof(fault->message), format, arguments);
	va_end(arguments);
}

/* The SQLSTATE that COPY gives for such a fault. */
int
sf_fault_sqlstate(const SfFault *fault)
{
	switch (fault->kind)
	{
		case SF_FAULT_INVALID_BYTES:
			return ERRCODE_CHARACTER_NOT_IN_REPERTOIRE;
		case SF_FAULT_UNTRANSLATABLE:
			return ERRCODE_UNTRANSLATABLE_CHARACTER;
		case SF_FAULT_TOO_LONG:
			return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
		default:
			return sf_fault_is_warning(fault->kind) ? ERRCODE_WARNING
													: ERRCODE_BAD_COPY_FILE_FORMAT;
	}
}
