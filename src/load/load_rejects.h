/*
 * load_rejects.h
 *		The table of the records that a load has set aside.
 */
#ifndef SF_LOAD_LOAD_REJECTS_H
#define SF_LOAD_LOAD_REJECTS_H

#include "utils/queryenvironment.h"

#include "load/load.h"
#include "load/load_target.h"
#include "scan/scan.h"

#define SF_MAX_FIRST_REJECT 256

typedef struct SfRejects
{
	SfSideTable table;
	const SfLoadOptions *options;
	int64 count;                          /* that reject_limit applies to */
	const char *filename;                 /* of the file that is being loaded */
	char first[SF_MAX_FIRST_REJECT + 32]; /* the line and message of its first reject */

	/* That file's rejects wait in a tuplestore, which SQL can read under a name. */
	EphemeralNamedRelationData pending;
} SfRejects;

extern SfRejects *sf_rejects_open(const SfLoad *load);
extern void sf_rejects_begin_file(SfRejects *rejects, const char *filename);
extern void sf_rejects_add(SfRejects *rejects, const SfReject *reject, const char *detail);
extern int64 sf_rejects_end_file(SfRejects *rejects);

#endif
