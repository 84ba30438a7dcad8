/*
 * shape.c
 *		How the top of an expression is evaluated.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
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

/* Does a call have what a kernel's traits ask for? */
static bool
has_traits(int traits, Oid collation, List *args)
{
	if (((traits & SF_CONSTANT_FIRST) && reads_row(linitial(args))) ||
		((traits & SF_CONSTANT_SECOND) && reads_row(lsecond(args))))
		return false;
	if ((traits & SF_COLLATED) &&
		(!OidIsValid(collation) || !get_collation_isdeterministic(collation)))
		return false;
	return !(traits & SF_CHARACTERS) || GetDatabaseEncoding() == PG_UTF8 ||
		   pg_database_encoding_max_length() == 1;
}

/* Returns a function's kernel, if one suits this call. use is 0, SF_CASTS or SF_SUBSCRIPTED. */
static const SfFunctionKernel *
find_kernel(Oid function, int use, Oid collation, List *args)
{
	const SfKernelTable tables[] = {{.kernels = sf_comparison_kernels},
									{.kernels = sf_arithmetic_kernels},
									{.kernels = sf_math_kernels},
									{.kernels = sf_numeric_kernels},
									{.kernels = sf_time_kernels},
									{.kernels = sf_calendar_kernels},
									{.kernels = sf_text_kernels},
									{.kernels = sf_like_kernels},
									{.kernels = sf_rewrite_kernels},
									{.kernels = sf_cast_kernels},
									sf_regex_kernels,
									sf_date_template_kernels,
									sf_number_template_kernels};

	for (const SfKernelTable *table = tables; table < tables + lengthof(tables); table++)
		for (const SfFunctionKernel *kernel = table->kernels; kernel->run != NULL; kernel++)
			if (kernel->function == function &&
				(kernel->traits & (SF_CASTS | SF_SUBSCRIPTED)) == use &&
				has_traits(kernel->traits, collation, args) &&
				(table->suits == NULL || table->suits(kernel, args, collation)))
				return kernel;
	return NULL;
}

/* The shape of a function call. */
static SfShape
call_shape(Oid function, Oid collation, List *args)
{
	const SfFunctionKernel *kernel = find_kernel(function, 0, collation, args);
	List *path = sf_json_path_arguments(function, args);

	if (path != NIL)
		return make_shape(SF_FORM_JSON_PATH, path);
	return (SfShape){kernel != NULL ? SF_FORM_KERNEL : SF_FORM_SERVER_FUNCTION, args, function,
					 collation, kernel};
}

/* The shape of an expression that is not a plain call, but may have a kernel that takes args. */
static SfShape
indirect_shape(Expr *expression, Oid function, int use, Oid collation, List *args)
{
	const SfFunctionKernel *kernel = find_kernel(function, use, collation, args);

	if (kernel == NULL)
		return sf_server_shape(expression);
	return (SfShape){SF_FORM_KERNEL, args, function, collation, kernel};
}

static bool
is_text_type(Oid type)
{
	type = getBaseType(type);
	return type == TEXTOID || type == VARCHAROID || type == BPCHAROID;
}

/* Returns an expression for the text that an argument's output function gives. */
static Expr *
as_text(Expr *argument)
{
	const Const *literal = (const Const *) argument;
	CoerceViaIO *cast;

	if (is_text_type(exprType((Node *) argument)))
		return argument;
	if (IsA(literal, Const) && literal->constisnull)
		return (Expr *) makeNullConst(TEXTOID, -1, DEFAULT_COLLATION_OID);
	if (IsA(literal, Const) && literal->consttype == UNKNOWNOID)
		return (Expr *) makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1,
								  CStringGetTextDatum(DatumGetCString(literal->constvalue)), false,
								  false);
	cast = makeNode(CoerceViaIO);
	cast->arg = argument;
	cast->resulttype = TEXTOID;
	return (Expr *) cast;
}

static SfShape
function_shape(FuncExpr *call)
{
	SfShape shape = call_shape(call->funcid, call->inputcollid, call->args);

	if (shape.kernel == NULL || !(shape.kernel->traits & SF_PRINTS_ARGUMENTS))
		return shape;
	if (call->funcvariadic)
		return sf_server_shape((Expr *) call);
	shape.args = NIL;
	for (int i = 0; i < list_length(call->args); i++)
		shape.args = lappend(shape.args, as_text(list_nth(call->args, i)));
	return shape;
}

/* The shape of a cast by way of text. If one of the types is text, one function does it all. */
static SfShape
cast_shape(CoerceViaIO *cast)
{
	Oid function = InvalidOid;
	Oid parameter;
	bool is_varlena;

	if (is_text_type(cast->resulttype))
		getTypeOutputInfo(exprType((Node *) cast->arg), &function, &is_varlena);
	else if (is_text_type(exprType((Node *) cast->arg)))
		getTypeInputInfo(cast->resulttype, &function, &parameter);
	return indirect_shape((Expr *) cast, function, SF_CASTS, InvalidOid, list_make1(cast->arg));
}

/* The shape of one element of an array. A kernel may find it without making the array. */
static SfShape
subscript_shape(SubscriptingRef *element)
{
	const FuncExpr *call = (const FuncExpr *) element->refexpr;

	if (!IsA(call, FuncExpr) || list_length(element->refupperindexpr) != 1 ||
		element->reflowerindexpr != NIL || element->refassgnexpr != NULL ||
		!IsA(linitial(element->refupperindexpr), Const))
		return sf_server_shape((Expr *) element);
	return indirect_shape((Expr *) element, call->funcid, SF_SUBSCRIPTED, call->inputcollid,
						  list_concat_copy(call->args, element->refupperindexpr));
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

/* How a vector holds an expression's values. */
SfKind
sf_kind_of(const Expr *expression)
{
	return sf_type_of(getBaseType(exprType((const Node *) expression)))->kind;
}

/* The shape of a cast that changes no value. It may still change how a vector holds it. */
static SfShape
relabel_shape(RelabelType *cast)
{
	SfKind kind = sf_kind_of(cast->arg);

	if (getBaseType(cast->resulttype) == getBaseType(exprType((Node *) cast->arg)) ||
		(kind == sf_kind_of((Expr *) cast) && (kind == SF_KIND_STRING || kind == SF_KIND_DATUM)))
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
			return function_shape((FuncExpr *) expression);
		case T_CoerceViaIO:
			return cast_shape((CoerceViaIO *) expression);
		case T_SubscriptingRef:
			return subscript_shape((SubscriptingRef *) expression);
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
			if (sf_kind_of(expression) > SF_KIND_NUMERIC)
				return sf_server_shape(expression);
			return make_shape(SF_FORM_GREATEST, ((MinMaxExpr *) expression)->args);
		default:
			return sf_server_shape(expression);
	}
}
