/*
 * records.h
 *		Moving from one window of whole records to the next.
 */
#ifndef SF_FORMAT_RECORDS_H
#define SF_FORMAT_RECORDS_H

#include "format/reader.h"

extern bool sf_try_regular_window(SfReader *reader, size_t len);
extern bool sf_next_window(SfReader *reader, bool one_record);

#endif
