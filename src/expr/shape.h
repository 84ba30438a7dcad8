/*
 * shape.h
 *		How the top of an expression is evaluated. The planner and the compiler both ask here.
 *
 * This is the one place that names the kinds of node and the tables of kernels. Everything else
 * walks shapes.
 */
#ifndef SF_EXPR_SHAPE_H
#define SF_EXPR_SHAPE_H

#include "nodes/primnodes.h"

#include "expr/kernel.h"

typedef enum SfForm
{
	SF_FORM_COLUMN,
	SF_FORM_CONSTANT, /* has one value throughout a pass over the input */
	SF_FORM_RELABEL,
	SF_FORM_KERNEL,
	SF_FORM_IS_DISTINCT,
	SF_FORM_IN_LIST,
	SF_FORM_GREATEST, /* or LEAST */
	SF_FORM_TEST,     /* NOT, IS NULL, IS TRUE and their kin */

	/* The arguments are a column and, for each step, a key or NULL and a subscript or -1. */
	SF_FORM_JSON_PATH,

	/* These evaluate all but their first argument for only some rows. */
	SF_FORM_AND_OR,
	SF_FORM_CASE, /* the arguments are each condition and its result, and then the ELSE */
	SF_FORM_COALESCE,

	SF_FORM_SERVER_FUNCTION,
	SF_FORM_SERVER_EXPRESSION /* the arguments are its columns */
} SfForm;

typedef struct SfShape
{
	SfForm form;
	List *args;
	Oid function; /* that is called, if any */
	Oid collation;
	const SfFunctionKernel *kernel;
} SfShape;

#define sf_form_is_conditional(form) ((form) >= SF_FORM_AND_OR && (form) <= SF_FORM_COALESCE)
#define sf_form_is_native(form) ((form) < SF_FORM_SERVER_FUNCTION)

extern SfShape sf_shape_of(Expr *expression);
extern SfShape sf_server_shape(Expr *expression);
extern SfKind sf_kind_of(const Expr *expression);
extern bool sf_is_literal(const Expr *expression);

/* json_path.c */
extern List *sf_json_path_arguments(Oid function, List *args);

#endif
