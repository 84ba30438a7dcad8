/*
 * logfmt.h
 *		Logs whose entries are keys and values.
 */
#ifndef SF_FORMAT_LOGFMT_H
#define SF_FORMAT_LOGFMT_H

#include "format/reader.h"

extern void sf_begin_logfmt(SfReader *reader);
extern void sf_extract_logfmt(SfReader *reader, int column, SfSelection selection, SfFields fields,
							  SfScratch *decoded);

#endif
