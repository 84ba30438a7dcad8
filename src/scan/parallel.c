/*
 * parallel.c
 *		A scan's part in a parallel one.
 */
#include "postgres.h"

#include "scan/scan.h"
#include "scan/state.h"

/* For the leader, whose scan has been started. */
Size
sf_scan_shared_size(const SfScan *scan)
{
	return sf_shared_size(scan->queue->files);
}

/* Likewise. */
void
sf_scan_share(SfScan *scan, void *memory)
{
	sf_shared_init(memory, scan->queue->files, scan->queue->counters);
	sf_queue_share(scan->queue, memory);
	sf_progress_update(&scan->progress, scan->queue);
}

void
sf_scan_restart_shared(void *memory)
{
	sf_shared_restart(memory);
}

/* For a worker, in place of sf_scan_start. */
void
sf_scan_help(SfScan *scan, void *memory)
{
	scan->is_helping = true;
	sf_queue_share(scan->queue, memory);
}

/* For any process, before the memory goes. */
void
sf_scan_unshare(SfScan *scan)
{
	sf_scan_update_counters(scan);
	sf_queue_unshare(scan->queue);
}
