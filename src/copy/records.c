/*
 * records.c
 *		The whole records in the server's input buffer, a batch at a time.
 *
 * The server has converted and verified those bytes. Unlike a foreign table's reader, this judges
 * nothing: a record is plain only if there is no doubt of how the server would split it.
 */
#include "postgres.h"

#include "common/compat.h"
#include "common/settings.h"
#include "copy/records.h"
#include "format/markers.h"

/* Copies one of the server's buffers to a place where the kernels may read past its ends. */
static char *
pad_buffer(const char *buffer, int len, int capacity)
{
	char *padded = (char *) palloc0(SF_PADDING + capacity + 1 + SF_PADDING) + SF_PADDING;

	return memcpy(padded, buffer, len);
}

/* Returns NULL if the options or the line ends rule the kernels out. A line must have been read. */
SfCopyRecords *
sf_records_create(CopyFromState cstate)
{
	const CopyFormatOptions *options = &cstate->opts;
	SfDialect dialect = {.delimiter = {options->delim[0]},
						 .delimiter_len = 1,
						 .eol = '\n',
						 .backslashes = !sf_copy_is_csv(options),
						 .quoting = sf_copy_is_csv(options),
						 .stray_quotes = SF_STRAY_COPY};
	const Size nwords = INPUT_BUF_SIZE / 64;
	SfCopyRecords *self;

	if (dialect.quoting)
	{
		dialect.quote = options->quote[0];
		dialect.escape = options->escape[0];
		if (strpbrk(options->quote, "\r\n") != NULL || strpbrk(options->escape, "\r\n") != NULL)
			return NULL;
	}
	if (cstate->attnumlist == NIL || cstate->eol_type == EOL_CR)
		return NULL;

	self = palloc0(sizeof(SfCopyRecords));
	self->cstate = cstate;
	self->dialect = dialect;
	self->kernel = sf_kernel_for_dialect(sf_chosen_kernel(), &dialect);
	self->nfields = list_length(cstate->attnumlist);
	self->eol_len = cstate->eol_type == EOL_CRNL ? 2 : 1;
	self->split.coded = palloc(nwords * sizeof(uint64));
	self->split.odd = palloc(nwords * sizeof(uint64));
	self->split.foreign = palloc(nwords * sizeof(uint64));

	/* The first record, like the others, starts one past the separator before it. */
	self->split.seps = palloc((1 + INPUT_BUF_SIZE + SF_SEPS_SLACK) * sizeof(uint32));
	*self->split.seps++ = PG_UINT32_MAX;

	/* The server frees its buffers only with their memory context. */
	if (cstate->input_buf == cstate->raw_buf)
		cstate->input_buf = cstate->raw_buf =
			pad_buffer(cstate->raw_buf, cstate->raw_buf_len, RAW_BUF_SIZE);
	else
		cstate->input_buf = pad_buffer(cstate->input_buf, cstate->input_buf_len, INPUT_BUF_SIZE);
	return self;
}

static uint32
count_bytes(const char *data, uint32 start, uint32 end, char byte)
{
	uint32 count = 0;

	for (const char *p = data + start; (p = memchr(p, byte, data + end - p)) != NULL; p++)
		count++;
	return count;
}

static bool
is_regular(const SfCopyRecords *self)
{
	const SfSplit *split = &self->split;

	if (split->nseps != split->nrecords * self->nfields)
		return false;
	for (uint32 i = self->nfields - 1; self->nfields > 1 && i < split->nseps; i += self->nfields)
		if (self->data[split->seps[i]] != '\n')
			return false;
	return true;
}

/* Splits the whole lines that the server has not used, and returns whether a record ends there. */
static bool
split_window(SfCopyRecords *self)
{
	const char *data = self->cstate->input_buf + self->cstate->input_buf_index;
	const char *last = memrchr(data, '\n', INPUT_BUF_BYTES(self->cstate));
	SfSplit *split = &self->split;

	if (last == NULL)
		return false;
	self->data = data;
	self->next_sep = 0;
	self->kernel->split(&self->dialect, data, (uint32) (last - data) + 1, split);
	self->is_regular = is_regular(self);

	/* In csv the server counts a quoted LF as a line, or in a file of CRLFs a quoted CR. */
	self->has_inner_lines =
		self->dialect.quoting && (self->eol_len > 1 || split->nlines != split->nrecords);
	return split->nseps > 0;
}

/* Does a record end as the first line did, with no CR or backslash that could change that? */
static inline bool
has_plain_line_end(const SfCopyRecords *self, uint32 start, uint32 eol)
{
	const char *data = self->data;
	bool has_cr = eol > start && data[eol - 1] == '\r';

	if (self->eol_len == 1)
		return !has_cr;
	return has_cr && (eol - 1 == start || (data[eol - 2] != '\r' && data[eol - 2] != '\\'));
}

/* Describes the record whose first field ends at seps[*next], and advances that. */
static inline SfCopyRecord
take_record(const SfCopyRecords *self, uint32 *next)
{
	const SfSplit *split = &self->split;
	const char *data = self->data;
	const uint32 *ends = split->seps + *next;
	SfCopyRecord record = {.first = *next, .start = ends[-1] + 1, .nlines = 1};
	uint32 nfields = self->is_regular ? self->nfields : 1;
	uint32 eol;

	while (!self->is_regular && data[ends[nfields - 1]] != '\n')
		nfields++;
	*next += nfields;
	eol = ends[nfields - 1];
	record.end = eol + 1 - self->eol_len;
	record.is_plain = nfields == self->nfields && memcmp(data + record.start, "\\.", 2) != 0 &&
					  has_plain_line_end(self, record.start, eol) &&
					  !(split->any_odd && sf_next_bit(split->odd, record.start, eol + 1) <= eol);
	if (self->has_inner_lines && record.is_plain)
		record.nlines +=
			count_bytes(data, record.start, record.end, self->eol_len == 1 ? '\n' : '\r');
	return record;
}

/* Moves on to the next batch. Returns false if the buffer holds no further whole record. */
bool
sf_records_next_batch(SfCopyRecords *self)
{
	int most = sf_records_max_batch(self->cstate);
	int count = 0;
	int nplain = 0;
	uint32 next;

	if (self->next_sep == self->split.nseps && !split_window(self))
		return false;
	for (next = self->next_sep; count < most && next < self->split.nseps; count++)
	{
		SfCopyRecord record = take_record(self, &next);

		self->batch[count] = record;
		self->plain[nplain] = (SfRow) count;
		nplain += record.is_plain;
	}
	self->next_sep = next;
	self->batch[count].start = self->split.seps[next - 1] + 1;
	self->count = count;
	self->nplain = nplain;
	return true;
}

/* Finds a field of each plain record. */
static void
locate(const SfCopyRecords *self, uint32 field, SfFields fields, bool empty_is_null)
{
	const char *data = self->data;
	const uint32 *ends = self->split.seps + field;
	uint32 cut = field + 1 == self->nfields ? self->eol_len - 1 : 0;

	for (int i = 0, count = self->nplain; i < count; i++)
	{
		size_t row = self->plain[i];
		const uint32 *seps = ends + self->batch[row].first;
		uint32 start = seps[-1] + 1;
		uint32 len = seps[0] - cut - start;

		fields.text[row] = data + start;
		fields.len[row] = len;
		fields.state[row] = empty_is_null && len == 0 ? SF_NULL : 0;
	}
}

/* Removes the quotes or backslashes from the values that have any, and returns their rows. */
static SfSelection
decode(const SfCopyRecords *self, uint32 field, const SfFields *fields, SfScratch *decoded,
	   SfRow *rows)
{
	const uint32 *ends = self->split.seps + field;
	SfSelection coded = {rows, 0};
	Size size = 0;

	for (int i = 0; i < self->nplain; i++)
	{
		SfRow row = self->plain[i];

		if (sf_bit(self->split.coded, ends[self->batch[row].first]) && fields->state[row] == 0)
		{
			rows[coded.count++] = row;
			size += fields->len[row];
		}
	}
	if (coded.count > 0)
		self->kernel->decode(&self->dialect, fields, coded, sf_scratch_reserve(decoded, size));
	return coded;
}

/* Fills in a field of the plain records, as sf_reader_extract does. */
void
sf_records_extract(const SfCopyRecords *self, int field, const SfFields *fields, SfScratch *decoded)
{
	const CopyFormatOptions *options = &self->cstate->opts;
	int column = list_nth_int(self->cstate->attnumlist, field) - 1;
	bool has_nulls = !options->force_notnull_flags[column];
	SfSelection plain = {self->plain, self->nplain};
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection coded;

	locate(self, field, *fields, has_nulls && options->null_print_len == 0);
	if (has_nulls && options->null_print_len > 0)
		sf_mark_fields(options->null_print, SF_NULL, plain, *fields);
	if (sf_copy_default_marker(options) != NULL)
		sf_mark_fields(sf_copy_default_marker(options), SF_DEFAULT | SF_PENDING, plain, *fields);
	if (!self->split.any_coded)
		return;
	coded = decode(self, field, fields, decoded, rows);
	if (options->force_null_flags[column])
		sf_mark_fields(options->null_print, SF_NULL, coded, *fields);
}
