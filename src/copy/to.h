/*
 * to.h
 *		COPY TO.
 */
#ifndef SF_COPY_TO_H
#define SF_COPY_TO_H

#include "copy/statement.h"
#include "write/compress.h"
#include "write/export_options.h"

extern uint64 sf_copy_to(const SfCopy *copy);
extern uint64 sf_copy_write(const SfCopy *copy, const SfExportOptions *options,
							const SfCompressor *compressor);

#endif
