/*
 * json_path.c
 *		->> and #>> on a jsonb column, read from the file's own text.
 *
 * Making a jsonb takes far longer than finding one member in JSON that has been checked already.
 * What jsonb would spell in its own way, such as an object or a number with an exponent, is left
 * pending. A batch that has no such text gets the server's functions.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "core/json_text.h"
#include "expr/node.h"
#include "expr/string_buffer.h"

/* A longer number may be too long for a numeric. */
#define MAX_NUMBER_LEN 1000

typedef struct Step
{
	SfString key;  /* its text is NULL if the step does not go into objects */
	int subscript; /* -1 if it does not go into arrays */
} Step;

typedef struct Path
{
	Step *steps;
	int nsteps;
	SfExpr on_server;
} Path;

static List *
add_step(List *path, Datum key, bool has_key, int subscript)
{
	path = lappend(path, makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1, key, !has_key, false));
	return lappend(path, makeConst(INT4OID, -1, InvalidOid, sizeof(int32), Int32GetDatum(subscript),
								   false, true));
}

/* Adds the keys of #>, each of which is also a subscript if it reads as a number. */
static List *
add_steps(List *path, ArrayType *array)
{
	Datum *keys;
	bool *nulls;
	int count;

	deconstruct_array(array, TEXTOID, -1, false, TYPALIGN_INT, &keys, &nulls, &count);
	for (int i = 0; i < count; i++)
	{
		const char *key = nulls[i] ? NULL : TextDatumGetCString(keys[i]);
		char *end = NULL;
		long number = key != NULL ? strtol(key, &end, 10) : -1;

		if (number < 0 || number > PG_INT32_MAX)
			return NIL;
		path = add_step(path, keys[i], true, end > key && *end == '\0' ? (int) number : -1);
	}
	return count > 0 ? path : NIL;
}

static List *
path_of_call(Oid function, List *args)
{
	bool has_key = function == F_JSONB_OBJECT_FIELD || function == F_JSONB_OBJECT_FIELD_TEXT;
	bool has_keys = function == F_JSONB_EXTRACT_PATH || function == F_JSONB_EXTRACT_PATH_TEXT;
	const Const *step;
	OpExpr *from;
	List *path = NIL;

	check_stack_depth();
	if (!has_key && !has_keys && function != F_JSONB_ARRAY_ELEMENT &&
		function != F_JSONB_ARRAY_ELEMENT_TEXT)
		return NIL;
	from = linitial(args);
	step = lsecond(args);
	if (IsA(from, Var))
		path = list_make1(from);
	else if (IsA(from, OpExpr))
		path = path_of_call(get_opcode(from->opno), from->args);
	if (path == NIL || !IsA(step, Const) || step->constisnull)
		return NIL;
	if (has_keys)
		return add_steps(path, DatumGetArrayTypeP(step->constvalue));
	if (has_key)
		return add_step(path, step->constvalue, true, -1);
	return DatumGetInt32(step->constvalue) >= 0
			   ? add_step(path, 0, false, DatumGetInt32(step->constvalue))
			   : NIL;
}

/* Returns a call's arguments as SF_FORM_JSON_PATH has them, or NIL if it is not of that form. */
List *
sf_json_path_arguments(Oid function, List *args)
{
	if (function != F_JSONB_OBJECT_FIELD_TEXT && function != F_JSONB_ARRAY_ELEMENT_TEXT &&
		function != F_JSONB_EXTRACT_PATH_TEXT)
		return NIL;
	return path_of_call(function, args);
}

/* See SfJsonEncoder. Conversion to another encoding can fail, so it is the server's. */
static int
encode_character(void *argument, uint32_t code_point, char *out)
{
	return sf_is_utf8() ? pg_utf_mblen(unicode_to_utf8(code_point, (uint8 *) out)) : 0;
}

static const SfJsonEncoder encoder = {.encode = encode_character};

/* Moves to a member or an element, and returns the row's state. Of equal keys the last counts. */
static uint8
take_step(const Step *step, bool has_escapes, SfJsonItem *value)
{
	bool is_object = *value->value == '{';
	const char *end = value->end;
	SfJsonItem item = {.end = value->value};
	uint8 state = SF_NULL;

	/* To -> with a subscript, a scalar is an array of itself. */
	if (!is_object && *value->value != '[')
		return step->key.text == NULL ? SF_PENDING : SF_NULL;
	for (int i = 0; sf_next_json_item(&item, is_object, end); i++)
	{
		if (is_object && has_escapes && memchr(item.key, '\\', item.key_end - item.key) != NULL)
			return SF_PENDING;
		if (is_object ? step->key.text != NULL && item.key_end - item.key == step->key.len + 2 &&
							memcmp(item.key + 1, step->key.text, step->key.len) == 0
					  : i == step->subscript)
		{
			*value = item;
			state = 0;
		}
	}
	return state;
}

/* Is a number printed as it is written? It is unless it has an exponent or is a negative zero. */
static bool
is_plain_number(const char *text, const char *end)
{
	bool is_negative_zero = *text == '-';

	for (const char *next = text; next < end; next++)
	{
		if (*next > '9')
			return false;
		is_negative_zero &= *next <= '0';
	}
	return !is_negative_zero && end - text <= MAX_NUMBER_LEN;
}

/* Sets a row to the text of a value. */
static void
set_text(SfCall *call, size_t row, const SfJsonItem *item, bool has_escapes, SfStringBuffer *buffer)
{
	const char *text = item->value;
	uint32 len = (uint32) (item->end - text);
	char *end = NULL;

	if (*text == 'n')
		sf_vector_set_state(call->result, row, SF_NULL);
	else if (*text == '"' && !has_escapes)
		sf_set_string(call, row, (SfString){text + 1, len - 2});
	else if (*text == 't' || *text == 'f' || (*text != '"' && is_plain_number(text, item->end)))
		sf_set_string(call, row, (SfString){text, len});
	else
	{
		if (*text == '"' && sf_reserve_bytes(buffer, len))
			end = sf_json_unescape(&encoder, text + 1, item->end - 1, buffer->next);
		sf_finish_printing(buffer, end, call, row);
	}
}

static void
follow_path(const Path *path, const SfFields *fields, SfVector *result, SfSelection selection)
{
	SfCall call = {.result = result};
	SfStringBuffer buffer = {0};

	sf_vector_clear_states(result);
	SF_EACH_ROW(selection, {
		SfJsonItem item = {.value = fields->text[row]};
		uint8 state = fields->state[row] == SF_NULL ? SF_NULL : SF_PENDING;
		bool has_escapes = false;

		CHECK_FOR_INTERRUPTS();
		if (fields->state[row] == 0)
		{
			item.end = item.value + fields->len[row];
			has_escapes = memchr(item.value, '\\', fields->len[row]) != NULL;
			if (!has_escapes ||
				sf_json_check_escapes(&encoder, item.value, item.end) == SF_JSON_ESCAPES_GOOD)
				state = 0;
		}
		for (int i = 0; i < path->nsteps && state == 0; i++)
			state = take_step(&path->steps[i], has_escapes, &item);
		if (state == 0)
			set_text(&call, row, &item, has_escapes, &buffer);
		else
			sf_vector_set_state(result, row, state);
	});
}

/* The routine. Its first argument is the column, which it does not have converted. */
static const SfVector *
evaluate_json_path(SfExpr *node, SfColumnBatch *batch, SfSelection selection)
{
	Path *path = node->state;
	int column = castNode(Var, node->args[0]->expression)->varattno - 1;
	const char *text[SF_MAX_BATCH_ROWS];
	uint32 len[SF_MAX_BATCH_ROWS];
	uint8 state[SF_MAX_BATCH_ROWS];
	SfFields fields = {text, len, state};

	if (batch->routines->json_text == NULL ||
		!batch->routines->json_text(batch, column, selection, &fields))
		return path->on_server.routine(&path->on_server, batch, selection);
	follow_path(path, &fields, node->result, selection);
	return node->result;
}

/* Sets up the node of a shape of SF_FORM_JSON_PATH. */
void
sf_set_up_json_path(SfExpr *node)
{
	Path *path = palloc(sizeof(Path));

	path->nsteps = node->nargs / 2;
	path->steps = palloc(path->nsteps * sizeof(Step));
	for (int i = 0; i < path->nsteps; i++)
	{
		const SfVector *key = node->args[2 * i + 1]->result;
		const SfVector *subscript = node->args[2 * i + 2]->result;

		path->steps[i].key = key->states == 0 ? sf_string_at(key, 0) : (SfString){0};
		path->steps[i].subscript = (int) subscript->values[0];
	}
	path->on_server = *node;
	path->on_server.nargs = 1;
	sf_set_up_server_call(&path->on_server, &(SfShape){.form = SF_FORM_SERVER_EXPRESSION});
	node->routine = evaluate_json_path;
	node->state = path;
}
