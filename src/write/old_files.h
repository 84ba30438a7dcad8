/*
 * old_files.h
 *		What a column is in the files that were written before it, and the ALTER that says so.
 */
#ifndef SF_WRITE_OLD_FILES_H
#define SF_WRITE_OLD_FILES_H

#include "format/reader.h"

extern char *sf_spell_missing_value(Datum value, Oid type);
extern char *sf_hint_for_added_columns(Oid table, const List *indexes);
extern char *sf_hint_for_old_file(const SfReader *reader, const SfFault *fault,
								  bool may_show_names);

#endif
