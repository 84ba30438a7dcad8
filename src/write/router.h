/*
 * router.h
 *		Takes each row of a statement to the file of its table and partition folder.
 */
#ifndef SF_WRITE_ROUTER_H
#define SF_WRITE_ROUTER_H

#include "nodes/execnodes.h"

#include "write/target.h"

typedef struct SfRouter SfRouter;

extern SfRouter *sf_router_of(EState *statement);
extern void sf_router_add_row(SfRouter *router, SfTarget *target, TupleTableSlot *slot);
extern void sf_router_finish(SfRouter *router);

#endif
