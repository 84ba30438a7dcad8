/*
 * parser.c
 *		The input of COPY FROM to rows.
 *
 * The server opens the input, reads it, converts its encoding and verifies it. This takes the plain
 * records out of the server's buffer, and advances the server's position and line number past them.
 * NextCopyFrom reads all the others: the header, the first few, the one that the buffer ends in,
 * and any that is odd. So the server decides when to wait for input and where the data ends, and
 * words every error.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "column/converter.h"
#include "common/compat.h"
#include "common/settings.h"
#include "copy/client.h"
#include "copy/parser.h"
#include "copy/records.h"

/* Setting up pays only for so many bytes of input: 8 kB by default. */
#define SMALL_INPUT (sf_chunk_size / 32)

/* If the server had to read most of a batch, it gets so many times as many records to itself. */
#define BACK_OFF 15

/* More than an error's context shows of a record, and less than line_buf has room for. */
#define SHOWN_BYTES 256

/* A column that takes a field, with its values for the batch. */
typedef struct Column
{
	Datum *values;
	SfFields fields;
	int index; /* in the table */
	SfConverter *converter;
	SfScratch decoded;
} Column;

struct SfCopyParser
{
	CopyFromState cstate;
	ExprContext *row_context; /* holds the values that the server makes for a row */
	int natts;
	bool is_set_up;
	int longest_message;
	uint64 nrows;
	uint64 nrows_by_server;

	SfCopyRecords *records; /* NULL while the server reads all of them */
	Column *columns;
	int ncolumns;
	int count; /* of the batch's records, or 0 once it is of no more use */
	int next;
	int ndeclined;   /* of those records, how many the server has read */
	int nbacked_off; /* so many more are not even split */
	bool any_pending;
	const pg_tz *zone;           /* in which the batch was converted */
	const SfCopyRecord *current; /* the latest row's record, unless the server has read that */
};

/* Returns a parser that lives in the executor's memory, which must be current. */
SfCopyParser *
sf_parser_create(CopyFromState cstate, EState *estate)
{
	SfCopyParser *self = palloc0(sizeof(SfCopyParser));

	self->cstate = cstate;
	self->row_context = CreateExprContext(estate);
	self->natts = RelationGetNumberOfAttributes(cstate->rel);
	return self;
}

static Column
make_column(Form_pg_attribute attribute, Size nrows)
{
	const SfValueOptions defaults = {0};

	return (Column){.values = palloc0(nrows * sizeof(Datum)),
					.fields = {.text = palloc(nrows * sizeof(char *)),
							   .len = palloc(nrows * sizeof(uint32)),
							   .state = palloc(nrows)},
					.index = attribute->attnum - 1,
					.converter = sf_converter_create(attribute->atttypid, attribute->atttypmod,
													 &defaults, false),
					.decoded = SF_NEW_SCRATCH};
}

static void
set_up(SfCopyParser *self)
{
	CopyFromState cstate = self->cstate;
	MemoryContext outer = MemoryContextSwitchTo(cstate->copycontext);
	Size nrows = sf_records_max_batch(cstate);
	bool all_fast = true;
	ListCell *cell;

	self->is_set_up = true;
	self->columns = palloc(list_length(cstate->attnumlist) * sizeof(Column));
	foreach (cell, cstate->attnumlist)
	{
		Column *column = &self->columns[self->ncolumns++];

		*column =
			make_column(TupleDescAttr(RelationGetDescr(cstate->rel), lfirst_int(cell) - 1), nrows);
		all_fast &= sf_converter_is_fast(column->converter);
	}

	/* Otherwise the server would read each record again, to see whether it must be skipped. */
	if (all_fast || !sf_copy_skips_rows(cstate))
		self->records = sf_records_create(cstate);
	MemoryContextSwitchTo(outer);
}

/* Converts the next batch, if the server's buffer has one. */
static pg_noinline bool
convert_batch(SfCopyParser *self)
{
	CopyFromState cstate = self->cstate;
	SfCopyRecords *records;

	self->current = NULL;
	if (self->ndeclined > self->count / 2 && self->count > BACK_OFF)
	{
		self->nbacked_off = BACK_OFF * self->count;
		sf_records_forget(self->records);
	}
	self->next = self->count = self->ndeclined = 0;
	if (self->nbacked_off > 0)
	{
		self->nbacked_off--;
		return false;
	}
	if (!self->is_set_up && cstate->eol_type != EOL_UNKNOWN &&
		cstate->bytes_processed >= (uint64) SMALL_INPUT)
		set_up(self);
	if ((records = self->records) == NULL || !sf_records_next_batch(records))
		return false;

	self->count = records->count;
	self->zone = session_timezone;
	self->any_pending = sf_copy_default_marker(&cstate->opts) != NULL;
	for (int i = 0; i < self->ncolumns && records->nplain > 0; i++)
	{
		Column *column = &self->columns[i];

		sf_records_extract(records, i, &column->fields, &column->decoded);
		self->any_pending |=
			sf_convert_fields(column->converter, &column->fields,
							  (SfSelection){records->plain, records->nplain}, column->values);
	}
	return true;
}

/* Must the server read a plain record after all, because it may be skipped or has a default? */
static bool
needs_server(const SfCopyParser *self, int row)
{
	uint8 unwanted = sf_copy_skips_rows(self->cstate) ? SF_PENDING : SF_DEFAULT;

	if (unwanted == SF_DEFAULT && sf_copy_default_marker(&self->cstate->opts) == NULL)
		return false;
	for (int i = 0; i < self->ncolumns; i++)
		if (self->columns[i].fields.state[row] & unwanted)
			return true;
	return false;
}

/* Has the type's input function convert a field, under the context that the server gives it. */
static Datum
convert_pending(const SfCopyParser *self, const Column *column, int row)
{
	CopyFromState cstate = self->cstate;
	Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(cstate->rel), column->index);
	char *text = NULL;
	Datum value;

	if (!(column->fields.state[row] & SF_NULL))
	{
		text = palloc(column->fields.len[row] + 1);
		memcpy(text, column->fields.text[row], column->fields.len[row]);
		text[column->fields.len[row]] = '\0';
	}
	cstate->cur_attname = NameStr(attribute->attname);
	cstate->cur_attval = text;
	value = InputFunctionCall(&cstate->in_functions[column->index], text,
							  cstate->typioparams[column->index], attribute->atttypmod);
	cstate->cur_attname = cstate->cur_attval = NULL;
	return value;
}

/* Adds to a row what only the server's functions can make: pending values, and then defaults. */
static pg_noinline void
complete_row(SfCopyParser *self, int row, Datum *values, bool *nulls)
{
	CopyFromState cstate = self->cstate;
	MemoryContext outer = MemoryContextSwitchTo(self->row_context->ecxt_per_tuple_memory);

	ResetExprContext(self->row_context);
	for (int i = 0; self->any_pending && i < self->ncolumns; i++)
		if (self->columns[i].fields.state[row] & SF_PENDING)
			values[self->columns[i].index] = convert_pending(self, &self->columns[i], row);
	for (int i = 0; i < cstate->num_defaults; i++)
		values[cstate->defmap[i]] =
			ExecEvalExpr(sf_copy_default(cstate, i), self->row_context, &nulls[cstate->defmap[i]]);
	MemoryContextSwitchTo(outer);
}

/* Makes a row of a plain record, and leaves the server's state as if it had read that. */
static inline void
take_row(SfCopyParser *self, int row, Datum *values, bool *nulls)
{
	CopyFromState cstate = self->cstate;
	const SfCopyRecord *record = &self->records->batch[row];
	const Column *last = self->columns + self->ncolumns;

	self->current = record;
	cstate->input_buf_index += (int) (record[1].start - record->start);
	cstate->cur_lineno += record->nlines;
	cstate->cur_attname = cstate->cur_attval = NULL;

	if (self->ncolumns < self->natts)
		memset(nulls, true, self->natts);
	for (const Column *column = self->columns; column < last; column++)
	{
		int index = column->index;

		values[index] = column->values[row];
		nulls[index] = column->fields.state[row] & SF_NULL;
	}
	if (self->any_pending || cstate->num_defaults > 0)
		complete_row(self, row, values, nulls);
}

/* What a client sent before a message of its broke off. Its session cannot outlive this COPY. */
static StringInfo last_data;

/* The server's source of data in place of that client. */
static int
read_last_data(void *buffer, int least, int most)
{
	int len = Min(most, last_data->len - last_data->cursor);

	if (len == 0)
		sf_report_lost_client();
	pq_copymsgbytes(last_data, buffer, len);
	return len;
}

/*
 * The server fills its buffer from one message at a time, and many clients send one for each row.
 * So those that have arrived are joined into one.
 */
static void
gather_messages(SfCopyParser *self)
{
	CopyFromState cstate = self->cstate;
	StringInfo message = cstate->fe_msgbuf;

	if (cstate->copy_src != COPY_FRONTEND || cstate->raw_reached_eof ||
		message->cursor < message->len)
		return;
	if (self->longest_message == 0)
		self->longest_message = message->len;
	resetStringInfo(message);
	if (sf_gather_copy_data(message, RAW_BUF_SIZE * 3 / 4, &self->longest_message))
		return;
	last_data = message;
	cstate->copy_src = COPY_CALLBACK;
	cstate->data_source_cb = read_last_data;
}

/* Has the server read the next record. Returns false at the end of the data. */
static pg_noinline bool
read_by_server(SfCopyParser *self, Datum *values, bool *nulls)
{
	CopyFromState cstate = self->cstate;
	uint64 nbytes = cstate->bytes_processed;
	MemoryContext outer = MemoryContextSwitchTo(self->row_context->ecxt_per_tuple_memory);
	bool found;

	self->current = NULL;
	ResetExprContext(self->row_context);
	found = NextCopyFrom(cstate, self->row_context, values, nulls);
	MemoryContextSwitchTo(outer);
	self->nrows_by_server += found;

	/* The batch is of use only if the server has stopped where its next record starts. */
	if (self->count > 0 && (cstate->bytes_processed != nbytes ||
							cstate->input_buf + cstate->input_buf_index !=
								self->records->data + self->records->batch[self->next].start))
	{
		self->next = self->count = 0;
		sf_records_forget(self->records);
	}
	return found;
}

/*
 * Reads a row, as NextCopyFrom does, and tells the length of its record. The values last until the
 * next call.
 */
bool
sf_parser_next(SfCopyParser *self, Datum *values, bool *nulls, int *record_len)
{
	bool found;

	if (self->next < self->count || convert_batch(self))
	{
		int row = self->next++;
		const SfCopyRecord *record = &self->records->batch[row];

		/* A trigger or a check may have changed the time zone since. */
		if (likely(record->is_plain && self->zone == session_timezone) &&
			!(self->any_pending && needs_server(self, row)))
		{
			take_row(self, row, values, nulls);
			*record_len = (int) (record->end - record->start);
			self->nrows++;
			return true;
		}
		self->ndeclined++;
	}
	else if (self->records != NULL)
		gather_messages(self);

	found = read_by_server(self, values, nulls);
	*record_len = self->cstate->line_buf.len;
	self->nrows += found;
	return found;
}

/* Error context: the server's own, once it has been shown the record that it did not read. */
void
sf_parser_error_context(void *parser)
{
	const SfCopyParser *self = parser;
	const SfCopyRecord *record = self->current;

	if (record != NULL)
	{
		resetStringInfo(&self->cstate->line_buf);
		appendBinaryStringInfo(&self->cstate->line_buf, self->records->data + record->start,
							   Min((int) (record->end - record->start), SHOWN_BYTES));
	}
	CopyFromErrorCallback(self->cstate);
}

/* Says how many records took the fast path. */
void
sf_parser_log_counts(const SfCopyParser *self)
{
	elog(DEBUG2, "simd_fdw has split %llu of %llu records",
		 (unsigned long long) (self->nrows - self->nrows_by_server),
		 (unsigned long long) self->nrows);
}
