/*
 * private.h
 *		What the planner hands to a Foreign Scan.
 */
#ifndef SF_FDW_PRIVATE_H
#define SF_FDW_PRIVATE_H

/*
 * The members of its fdw_private. Its fdw_exprs are the conditions on whole files, its
 * fdw_recheck_quals the pushed ones, and its qual those that are left to the executor.
 */
enum SfScanPrivate
{
	SF_PRIVATE_RETURNED,       /* an integer List: the indexes of the columns that the plan reads */
	SF_PRIVATE_FILE_QUALS,     /* an Integer: how many fdw_exprs come before the tentative ones */
	SF_PRIVATE_OFFERS_BATCHES, /* a Boolean: the settings let the node above read batches */
	SF_PRIVATE_PUSHES_OUTPUT,  /* a Boolean: they let the scan compute its target list */
	SF_PRIVATE_NOT_PUSHED      /* a String for EXPLAIN, perhaps empty */
};

#define sf_scan_private(plan, member) list_nth(((const ForeignScan *) (plan))->fdw_private, member)

#endif
