/*
 * entries.h
 *		Logs whose entries may have several lines.
 *
 * In most, a line that starts no entry continues the one before it. An entry is then open until the
 * next one starts, and at the file's end it may yet grow. In a container's log each line tells its
 * stream and whether another part follows, so an entry can be open in each stream.
 *
 * Both follow from single lines, whatever came before them. A window begins and ends where no entry
 * is open, and a chunk owns the lines from its first such place to the first one after its end. The
 * seam tells which streams have an open entry; a log of the first kind has one stream.
 */
#ifndef SF_FORMAT_ENTRIES_H
#define SF_FORMAT_ENTRIES_H

#include "format/line_format.h"

extern size_t sf_measure_entries(SfReader *reader, size_t wanted);
extern bool sf_next_entry_batch(SfReader *reader);
extern uint8 sf_summarize_entries(const SfReader *reader, size_t len, uint8 *streams);
extern void sf_pass_open_entries(SfReader *reader, uint8 open);
extern uint32 sf_first_line_len(const SfReader *reader, const char *text, uint32 len);
extern char *sf_join_entry_lines(const void *argument, const char *text, const char *end,
								 char *out);

#endif
