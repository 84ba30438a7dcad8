/*
 * insert.h
 *		Batched INSERT ... SELECT from a simd_fdw table.
 *
 * The server inserts one row at a time, which costs several times as much as reading it from a
 * file. COPY is faster because it fills whole pages and logs each once. The insert files give an
 * INSERT the same advantage: they take the rows of any plan that reads one of our tables, and store
 * them with table_multi_insert. Rows, errors and the order of triggers stay those of a plain
 * INSERT.
 *
 *	plan.c     puts a Custom Scan node below the statement's ModifyTable
 *	rules.c    decides whether anything could notice that rows arrive late
 *	insert.c   is that node
 *	target.c   checks, indexes and queues triggers, with the server's functions
 *	batch.c    writes the rows in the order of an INSERT
 *	rows.c     holds them meanwhile, and hands them to the heap
 *	toast.c    spares the heap from compressing values in vain
 *	tuple.c    forms heap tuples
 *	origin.c   finds the file and line of a row, for error messages
 *
 * The server has no interface for taking over part of an INSERT. So this code relies on how five of
 * its parts work inside, and is planned only on major versions where SF_SERVER_IS_TESTED holds:
 *
 *	- ModifyTable sets up its result relations and tuple routing before it asks for a row, and
 *	  minds neither a child that returns none nor rows that the child adds to es_processed.
 *	- The steps of ExecInsert for a plain row are the ones that target.c repeats.
 *	- heap_multi_insert asks a slot for nothing but its heap tuple.
 *	- Its toaster treats the storage EXTERNAL like a compression that has failed.
 *	- A heap tuple has the layout that tuple.h writes.
 */
#ifndef SF_INSERT_INSERT_H
#define SF_INSERT_INSERT_H

#include "nodes/extensible.h"

#define SF_INSERT_NODE_NAME "simd_fdw batch insert"

extern const CustomScanMethods sf_insert_scan_methods;

extern void sf_insert_node_init(void);

#endif
