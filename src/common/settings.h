/*
 * settings.h
 *		The simd_fdw.* settings.
 */
#ifndef SF_COMMON_SETTINGS_H
#define SF_COMMON_SETTINGS_H

#include "core/split.h"

extern int sf_chunk_size;
extern int sf_cache_size; /* in kB */
extern bool sf_enable_filter_pushdown;
extern bool sf_enable_aggregate_pushdown;
extern bool sf_enable_projection_pushdown;
extern bool sf_enable_sort_pushdown;
extern bool sf_enable_limit_pushdown;
extern bool sf_enable_join_pushdown;
extern bool sf_enable_range_joins;
extern bool sf_enable_cte_pushdown;
extern bool sf_enable_window_pushdown;
extern bool sf_enable_json_shapes;
extern bool sf_enable_log_shortcuts;
extern bool sf_enable_rescan_cache;
extern bool sf_enable_batch_insert;
extern bool sf_enable_copy;
extern bool sf_enable_fast_printing;
extern bool sf_enable_index;
extern bool sf_enable_cache;
extern bool sf_enable_code_maps;
extern bool sf_enable_sampling;
extern bool sf_enable_read_ahead;
extern int sf_http_timeout;
extern int sf_http_retries;
extern bool sf_enable_regex;

extern void sf_define_settings(void);
extern const SfKernel *sf_chosen_kernel(void);

#endif
