/*
 * hints.c
 *		The option that would let a bad record be read.
 */
#include "postgres.h"

#include "format/hints.h"

/* A hint for a fault, or NULL. */
const char *
sf_fault_hint(const SfReader *reader, const SfFault *fault)
{
	bool csv = reader->options->format == SF_FORMAT_CSV;

	switch (fault->kind)
	{
		case SF_FAULT_STRAY_QUOTE_WARNING:
			return "If such quotes are data, set stray_quotes 'literal'. If they do open quoting, "
				   "set stray_quotes 'copy'.";
		case SF_FAULT_CSV_MARKER_WARNING:
			return "This server's COPY would stop there. To drop the line, set comment '\\.'.";
		case SF_FAULT_HEADER_ORDER_WARNING:
			return "Columns are taken by position. To take them by name, set header 'names'.";
		case SF_FAULT_MISSING_DATA:
			return "To fill short records with NULL, set null_padding 'true'.";
		case SF_FAULT_EXTRA_DATA:
			return "To cut long records, set ignore_extra_fields 'true'.";
		case SF_FAULT_INVALID_BYTES:
		case SF_FAULT_UNTRANSLATABLE:
			return "Set encoding to the file's, or set invalid_bytes 'replace'.";
		case SF_FAULT_BARE_CR:
			return csv ? "Quote a field that holds a carriage return."
					   : "Write a carriage return as \\r.";
		case SF_FAULT_BARE_LF:
			return csv ? "Quote a field that holds a newline." : "Write a newline as \\n.";
		case SF_FAULT_UNTERMINATED_QUOTE:
		case SF_FAULT_STRAY_QUOTE:
			return "If quotes within fields are data, set stray_quotes 'literal'.";
		case SF_FAULT_TOO_LONG:
			return "A quote may have been left open. If records are that long, raise "
				   "max_record_size.";
		default:
			return NULL;
	}
}
