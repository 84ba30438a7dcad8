/*
 * moves.h
 *		Writes to the ledger where its entries' files have gone, before any of them is loaded.
 */
#ifndef SF_LOAD_MOVES_H
#define SF_LOAD_MOVES_H

#include "load/listed_file.h"

extern bool sf_any_moved(const SfMatch *match);
extern void sf_record_moves(const SfLoad *load, const SfMatch *match);
extern void sf_record_replaced(const SfLoad *load, SfLedgerEntry *entry);
extern void sf_await_next_tick(const SfMatch *match);

#endif
