/*
 * load_file.h
 *		Loads what is new in one file, and brings its entry up to date.
 */
#ifndef SF_LOAD_LOAD_FILE_H
#define SF_LOAD_LOAD_FILE_H

#include "load/listed_file.h"

typedef struct SfLoadOutcome
{
	const char *status; /* NULL if there is nothing to report */
	bool is_waiting;
	bool has_advanced; /* more of the file is loaded than before */
	int64 nloaded;
	int64 nrejected;
	List *lacking_columns; /* of SfNewColumn; the file was not loaded, since it needs them */
} SfLoadOutcome;

extern void sf_refuse_changed_files(const SfLoad *load, List *files);
extern bool sf_is_up_to_date(const SfLoadFile *file);
extern SfLoadOutcome sf_load_file(SfLoad *load, SfLoadFile *file);

#endif
