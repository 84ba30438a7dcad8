/*
 * cte_rows.h
 *		The rows of a CTE, which all of our scans of it share.
 */
#ifndef SF_RESCAN_CTE_ROWS_H
#define SF_RESCAN_CTE_ROWS_H

#include "exec/operator.h"

typedef struct SfCteReader SfCteReader;

/* The input is that of the server's scan, which has no conditions and only picks columns. */
extern SfCteReader *sf_cte_open(CteScanState *scan, SfBatchInput *input);
extern SfColumnBatch *sf_cte_read(SfCteReader *reader, bool reads_all);
extern int sf_cte_column(const SfCteReader *reader, int column);
extern void sf_cte_rewind(SfCteReader *reader);
extern void sf_cte_explain(const SfCteReader *reader, struct ExplainState *state);
extern void sf_cte_close(SfCteReader *reader);

#endif
