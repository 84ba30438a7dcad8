/*
 * format_list.h
 *		The formats, a line for each.
 *
 * Like the server's own lists (kwlist.h, rmgrlist.h), this has no include guard: whoever includes
 * it defines SF_FORMAT to pick what it needs. The first format is the default.
 */

/* The symbol, the value of the option format, its routine table, and the default of null. */
SF_FORMAT(SF_FORMAT_TEXT, "text", sf_format_delimited, "\\N")
SF_FORMAT(SF_FORMAT_CSV, "csv", sf_format_delimited, "")
SF_FORMAT(SF_FORMAT_BINARY, "binary", sf_format_binary, "\\N")
SF_FORMAT(SF_FORMAT_JSON, "json", sf_format_json, "")
SF_FORMAT(SF_FORMAT_LOG, "log", sf_format_log, "-")
SF_FORMAT(SF_FORMAT_FIXED, "fixed", sf_format_fixed, "")
