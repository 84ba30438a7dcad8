/*
 * log_template.h
 *		Finding the layout of an application's log.
 */
#ifndef SF_SNIFF_LOG_TEMPLATE_H
#define SF_SNIFF_LOG_TEMPLATE_H

#include "sniff/formats_common.h"

extern const char *sf_find_log_layout(List *lines);

#endif
