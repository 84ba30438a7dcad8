/*
 * fault.h
 *		What can be wrong with a record, apart from its values.
 */
#ifndef SF_FORMAT_FAULT_H
#define SF_FORMAT_FAULT_H

typedef enum SfFaultKind
{
	/* Warnings. The record is read. */
	SF_FAULT_STRAY_QUOTE_WARNING,
	SF_FAULT_CSV_MARKER_WARNING,
	SF_FAULT_OPEN_QUOTE_WARNING,
	SF_FAULT_FOOTER_WARNING,

	/* The record is bad, but it is certain where the next one starts. */
	SF_FAULT_MISSING_DATA,
	SF_FAULT_EXTRA_DATA,
	SF_FAULT_NO_TRAILING_DELIMITER,
	SF_FAULT_INVALID_BYTES,
	SF_FAULT_UNTRANSLATABLE,
	SF_FAULT_TOTALS,    /* it is the last, and seems to sum up the others */
	SF_FAULT_MALFORMED, /* it does not follow the grammar of a format that is not delimited */

	/* No option lets a scan go on. */
	SF_FAULT_BARE_CR,
	SF_FAULT_BARE_LF,
	SF_FAULT_MISPLACED_MARKER,
	SF_FAULT_DATA_AFTER_MARKER,
	SF_FAULT_LABELLED_ROWS, /* footer_labels would drop them */
	SF_FAULT_UNTERMINATED_QUOTE,
	SF_FAULT_STRAY_QUOTE,
	SF_FAULT_TOO_LONG,
	SF_FAULT_UNEXPECTED_DEFAULT,
	SF_FAULT_HEADER,
	SF_FAULT_BINARY_FORMAT,
	SF_FAULT_FILE_STRUCTURE /* what should come between records does not */
} SfFaultKind;

#define sf_fault_is_warning(kind) ((kind) < SF_FAULT_MISSING_DATA)
#define sf_fault_is_skippable(kind) ((kind) >= SF_FAULT_MISSING_DATA && (kind) < SF_FAULT_BARE_CR)

typedef struct SfFault
{
	SfFaultKind kind;
	int64 line;
	int column;         /* an index into SfOptions.columns, or -1 */
	const char *record; /* in the reader's buffer, a copy without a transcoder's NULs, or NULL */
	size_t record_len;
	uint32 nfields;               /* in the record, if that is the fault */
	int unmatched;                /* a column whose name the header lacks, or -1 */
	char spare_name[NAMEDATALEN]; /* a name that it has instead, or empty */
	bool in_header;               /* so it is never skipped */
	char message[256];            /* tells nothing of what the file holds */
	char telling[512];            /* a better one that does, or empty */
	const char *hint;             /* the cure if it is certain, or NULL; tells nothing either */
} SfFault;

/* Can a reader go on after a fault? */
static inline bool
sf_fault_can_be_passed(const SfFault *fault)
{
	return sf_fault_is_warning(fault->kind) ||
		   (sf_fault_is_skippable(fault->kind) && !fault->in_header);
}

extern void sf_set_fault(SfFault *fault, SfFaultKind kind, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
extern int sf_fault_sqlstate(const SfFault *fault);

#endif
