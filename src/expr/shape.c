/*
 * shape.c
 *		How the top of an expression is evaluated.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "expr/leaves.h"
#include "expr/shape.h"

static bool
reads_row(Node *expression)
{
	return sf_leaves_of(expression).reads_row;
}

/*
 * Is an expression made of literals and the statement's parameters alone, so that it cannot fail?
 */
bool
sf_is_literal(const Expr *expression)
{
	ListCell *cell;

	if (IsA(expression, Param))
		return ((const Param *) expression)->paramkind == PARAM_EXTERN;
	if (IsA(expression, RelabelType))
		return sf_is_literal(((const RelabelType *) expression)->arg);
	if (!IsA(expression, ArrayExpr) || ((const ArrayExpr *) expression)->multidims)
		return IsA(expression, Const);
	foreach (cell, ((const ArrayExpr *) expression)->elements)
		if (!sf_is_literal(lfirst(cell)))
			return false;
	return true;
}

static SfShape
make_shape(SfForm form, List *args)
{
	return (SfShape){.form = form, .args = args};
}

/* The shape of an expression that only the executor can compute. */
SfShape
sf_server_shape(Expr *expression)
{
	List *columns = pull_var_clause((Node *) expression, PVC_INCLUDE_PLACEHOLDERS);

	return make_shape(SF_FORM_SERVER_EXPRESSION, list_concat_unique(NIL, columns));
}

/* Returns a function's line in the tables of kernels, or NULL. */
static const SfFunctionKernel *
find_kernel(Oid function)
{
	static const SfFunctionKernel *const tables[] = {
		sf_comparison_kernels, sf_arithmetic_kernels, sf_math_kernels, sf_numeric_kernels,
		sf_time_kernels,       sf_calendar_kernels,   sf_text_kernels, sf_like_kernels};

	for (size_t i = 0; i < lengthof(tables); i++)
		for (const SfFunctionKernel *kernel = tables[i]; kernel->run != NULL; kernel++)
			if (kernel->function == function)
				return kernel;
	return NULL;
}

/* Returns a function's kernel, if it has one that suits this call. */
static const SfFunctionKernel *
kernel_for_call(Oid function, Oid collation, List *args)
{
	const SfFunctionKernel *kernel = find_kernel(function);

	if (kernel == NULL ||
		((kernel->traits & SF_CONSTANT_FIRST) && reads_row(linitial(args))) ||
		((kernel->traits & SF_CONSTANT_SECOND) && reads_row(lsecond(args))))
		return NULL;
	if ((kernel->traits & SF_COLLATED) &&
		(!OidIsValid(collation) || !get_collation_isdeterministic(collation)))
		return NULL;
	if ((kernel->traits & SF_CHARACTERS) && GetDatabaseEncoding() != PG_UTF8 &&
		pg_database_encoding_max_length() > 1)
		return NULL;
	return kernel;
}

static Expr *
make_cast(Oid function, Oid type, Expr *argument)
{
	return (Expr *) makeFuncExpr(function, type, list_make1(argument), InvalidOid, InvalidOid,
								 COERCE_EXPLICIT_CAST);
}

/* Is this a template for to_char that shows nothing of the time of day? */
static bool
shows_only_date(const Const *format)
{
	static const char *const patterns[] = {"YYYY", "IYYY", "YY", "MM",  "Month", "MONTH",
										   "Mon",  "MON",  "DD", "Day", "DAY",   "Dy",
										   "DY",   "IW",   "ID", "WW",  "Q",     "FM"};

	if (!IsA(format, Const) || format->constisnull)
		return false;
	for (const char *next = TextDatumGetCString(format->constvalue); *next != '\0';)
	{
		size_t len = strspn(next, " -/_,:");

		for (size_t i = 0; i < lengthof(patterns) && len == 0; i++)
			if (strncmp(next, patterns[i], strlen(patterns[i])) == 0)
				len = strlen(patterns[i]);
		if (len == 0)
			return false;
		next += len;
	}
	return true;
}

/* The shape of a function call. */
static SfShape
call_shape(Oid function, Oid collation, List *args)
{
	const SfFunctionKernel *kernel = kernel_for_call(function, collation, args);

	/* Timestamps seldom repeat, but their days do, and then the results can be remembered. */
	if ((function == F_TO_CHAR_TIMESTAMP_TEXT || function == F_TO_CHAR_TIMESTAMPTZ_TEXT) &&
		shows_only_date(lsecond(args)))
	{
		Oid to_date = function == F_TO_CHAR_TIMESTAMP_TEXT ? F_DATE_TIMESTAMP : F_DATE_TIMESTAMPTZ;
		Expr *day = make_cast(to_date, DATEOID, linitial(args));

		function = F_TO_CHAR_TIMESTAMP_TEXT;
		args = list_make2(make_cast(F_TIMESTAMP_DATE, TIMESTAMPOID, day), lsecond(args));
	}
	return (SfShape){kernel != NULL ? SF_FORM_KERNEL : SF_FORM_SERVER_FUNCTION, args, function,
					 collation, kernel};
}

/* The shape of an operator's call. The planner does not always fill in its function. */
static SfShape
operator_shape(const OpExpr *call)
{
	return call_shape(OidIsValid(call->opfuncid) ? call->opfuncid : get_opcode(call->opno),
					  call->inputcollid, call->args);
}

static SfShape
distinct_shape(DistinctExpr *test)
{
	SfShape shape = operator_shape(test);

	if (shape.form != SF_FORM_KERNEL)
		return sf_server_shape((Expr *) test);
	shape.form = SF_FORM_IS_DISTINCT;
	return shape;
}

/* NULLIF(a, b) is CASE WHEN a = b THEN NULL ELSE a END. */
static SfShape
nullif_shape(NullIfExpr *call)
{
	Expr *equal = make_opclause(call->opno, BOOLOID, false, linitial(call->args),
								lsecond(call->args), InvalidOid, call->inputcollid);

	set_opfuncid((OpExpr *) equal);
	return make_shape(SF_FORM_CASE,
					  list_make3(equal, makeNullConst(call->opresulttype, -1, call->opcollid),
								 linitial(call->args)));
}

/* The shape of = ANY and <> ALL, which IN and NOT IN become. */
static SfShape
list_shape(ScalarArrayOpExpr *list)
{
	SfShape shape = call_shape(get_opcode(list->opno), list->inputcollid, list->args);

	if (shape.form != SF_FORM_KERNEL || !(shape.kernel->traits & SF_COMPARES_KEYS) ||
		(shape.kernel->variant & SF_ANY_ORDER) != (list->useOr ? SF_EQUAL : SF_UNEQUAL) ||
		reads_row(lsecond(list->args)))
		return sf_server_shape((Expr *) list);
	shape.form = SF_FORM_IN_LIST;
	return shape;
}

/*
 * Puts the operand of a simple CASE in the place that stands for it in a condition. That is at the
 * end of a chain of first arguments. Returns NULL if the planner has rearranged the condition.
 */
static Expr *
with_operand(Expr *condition, Expr *operand)
{
	Expr *copy = copyObject(condition);
	Expr **place = &copy;

	while (!IsA(*place, CaseTestExpr))
	{
		if (IsA(*place, RelabelType))
			place = &((RelabelType *) *place)->arg;
		else if (IsA(*place, OpExpr) && place == &copy &&
				 ((OpExpr *) copy)->opno < FirstGenbkiObjectId)
			place = (Expr **) &linitial(((OpExpr *) *place)->args);
		else if (IsA(*place, FuncExpr) && list_length(((FuncExpr *) *place)->args) == 1)
			place = (Expr **) &linitial(((FuncExpr *) *place)->args);
		else
			return NULL;
	}
	*place = operand;
	return copy;
}

static SfShape
case_shape(CaseExpr *choice)
{
	List *args = NIL;
	ListCell *cell;

	foreach (cell, choice->args)
	{
		CaseWhen *arm = lfirst_node(CaseWhen, cell);
		Expr *condition = choice->arg != NULL ? with_operand(arm->expr, choice->arg) : arm->expr;

		if (condition == NULL)
			return sf_server_shape((Expr *) choice);
		args = lappend(lappend(args, condition), arm->result);
	}
	return make_shape(SF_FORM_CASE, lappend(args, choice->defresult));
}

static SfKind
kind_of_expression(const Expr *expression)
{
	return sf_type_of(getBaseType(exprType((const Node *) expression)))->kind;
}

/* The shape of a cast that changes no value. It may still change how a vector holds it. */
static SfShape
relabel_shape(RelabelType *cast)
{
	SfKind kind = kind_of_expression(cast->arg);

	if (getBaseType(cast->resulttype) == getBaseType(exprType((Node *) cast->arg)) ||
		(kind == kind_of_expression((Expr *) cast) &&
		 (kind == SF_KIND_STRING || kind == SF_KIND_DATUM)))
		return make_shape(SF_FORM_RELABEL, list_make1(cast->arg));
	return sf_server_shape((Expr *) cast);
}

/* Takes the top of an expression apart. The expression has passed sf_can_evaluate. */
SfShape
sf_shape_of(Expr *expression)
{
	if (!reads_row((Node *) expression))
		return make_shape(SF_FORM_CONSTANT, NIL);
	switch (nodeTag(expression))
	{
		case T_Var:
		case T_PlaceHolderVar:
			return make_shape(SF_FORM_COLUMN, NIL);
		case T_RelabelType:
			return relabel_shape((RelabelType *) expression);
		case T_FuncExpr:
			return call_shape(((FuncExpr *) expression)->funcid,
							  ((FuncExpr *) expression)->inputcollid,
							  ((FuncExpr *) expression)->args);
		case T_OpExpr:
			return operator_shape((OpExpr *) expression);
		case T_DistinctExpr:
			return distinct_shape((DistinctExpr *) expression);
		case T_NullIfExpr:
			return nullif_shape((NullIfExpr *) expression);
		case T_ScalarArrayOpExpr:
			return list_shape((ScalarArrayOpExpr *) expression);
		case T_BoolExpr:
			return make_shape(is_notclause(expression) ? SF_FORM_TEST : SF_FORM_AND_OR,
							  ((BoolExpr *) expression)->args);
		case T_BooleanTest:
			return make_shape(SF_FORM_TEST, list_make1(((BooleanTest *) expression)->arg));
		case T_NullTest:
			if (((NullTest *) expression)->argisrow)
				return sf_server_shape(expression);
			return make_shape(SF_FORM_TEST, list_make1(((NullTest *) expression)->arg));
		case T_CaseExpr:
			return case_shape((CaseExpr *) expression);
		case T_CoalesceExpr:
			return make_shape(SF_FORM_COALESCE, ((CoalesceExpr *) expression)->args);
		case T_MinMaxExpr:
			if (kind_of_expression(expression) > SF_KIND_NUMERIC)
				return sf_server_shape(expression);
			return make_shape(SF_FORM_GREATEST, ((MinMaxExpr *) expression)->args);
		default:
			return sf_server_shape(expression);
	}
}
