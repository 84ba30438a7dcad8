/*
 * file_order.h
 *		Under key, tells which of two files is the later.
 */
#ifndef SF_LOAD_FILE_ORDER_H
#define SF_LOAD_FILE_ORDER_H

#include "load/listed_file.h"

extern List *sf_order_files(SfLoad *load, const SfMatch *match);
extern void sf_check_file_order(const SfLoad *load, const SfLoadFile *file);
extern void sf_guard_later_rows(const SfLoad *load, const SfLoadFile *file);

#endif
