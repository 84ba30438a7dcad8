/*
 * binary.c
 *		The routine table of COPY's binary format.
 *
 * A row's number serves as its line.
 */
#include "postgres.h"

#include "port/pg_bswap.h"

#include "format/lines.h"

#define SIGNATURE "PGCOPY\n\377\r\n"
#define HEADER_SIZE (sizeof(SIGNATURE) + 2 * sizeof(int32))
#define NULL_LENGTH (-1)
#define TRAILER (-1)

/* The rows of the batch, which stand at the start of the unused bytes. */
typedef struct BinaryBatch
{
	size_t len;
	uint32 *starts; /* the offset of each field's length word, row after row */
	SfScratch room; /* holds those */
} BinaryBatch;

/* What the start of the unused bytes turns out to be. */
typedef enum Found
{
	FOUND_ROW,
	FOUND_TRAILER,
	FOUND_PART, /* of a row */
	FOUND_FAULT
} Found;

static int32
int32_at(const char *p)
{
	uint32 value;

	memcpy(&value, p, sizeof(value));
	return (int32) pg_ntoh32(value);
}

static int16
int16_at(const char *p)
{
	return (int16) ((unsigned char) p[0] << 8 | (unsigned char) p[1]);
}

/* Raises an error about the next row, or about the header. */
static void
refuse(SfReader *reader, const char *message)
{
	SfFault fault;

	sf_set_fault(&fault, SF_FAULT_BINARY_FORMAT, "%s", message);
	fault.line = reader->line;
	sf_reader_report(reader, &fault);
}

/* Reads until there are len unused bytes, and returns false if the file ends first. */
static bool
have(SfReader *reader, size_t len)
{
	while (sf_input_len(reader->input) < len)
		if (sf_input_fill(reader->input, reader->chunk_size) == 0)
			return false;
	return true;
}

/* See SfFormat. */
static void
begin_binary(SfReader *reader)
{
	SfInput *input = reader->input;
	int64 left;

	if (reader->state == NULL)
		reader->state = MemoryContextAllocZero(reader->work.context, sizeof(BinaryBatch));
	((BinaryBatch *) reader->state)->room.context = reader->work.context;
	((BinaryBatch *) reader->state)->len = 0;
	reader->sequential = true;
	if (!have(reader, sizeof(SIGNATURE)) ||
		memcmp(sf_input_next(input), SIGNATURE, sizeof(SIGNATURE)) != 0)
		refuse(reader, "COPY file signature not recognized");
	if (!have(reader, HEADER_SIZE))
		refuse(reader, "COPY file header is cut short");
	if ((uint32) int32_at(sf_input_next(input) + sizeof(SIGNATURE)) >> 16 != 0)
		refuse(reader, "unrecognized critical flags in COPY file header");

	left = int32_at(sf_input_next(input) + HEADER_SIZE - sizeof(int32));
	input->start += HEADER_SIZE;
	while (left != 0)
	{
		size_t len;

		if (left < 0 || !have(reader, 1))
			refuse(reader, "COPY file header has a wrong length");
		len = Min(sf_input_len(input), (size_t) left);
		input->start += len;
		left -= (int64) len;
	}
	if (sf_reader_may_lack_last_field(reader) && have(reader, sizeof(int16)) &&
		int16_at(sf_input_next(input)) >= 0)
		sf_reader_fit_fields(reader, int16_at(sf_input_next(input)));
}

/* Measures the row at *offset and notes its fields. For a part, *offset is the least it needs. */
static Found
measure_row(const SfReader *reader, size_t *offset, uint32 *starts, const char **problem)
{
	const char *data = sf_input_next(reader->input);
	size_t len = sf_input_len(reader->input);
	int count;

	if ((*offset += sizeof(int16)) > len)
		return FOUND_PART;
	count = int16_at(data + *offset - sizeof(int16));
	if (count == TRAILER)
		return FOUND_TRAILER;
	*problem = "row has the wrong number of fields";
	if (count != (int) reader->nfields)
		return FOUND_FAULT;

	*problem = "invalid field size";
	for (int i = 0; i < count; i++)
	{
		int32 size;

		starts[i] = (uint32) *offset;
		if ((*offset += sizeof(int32)) > len)
			return FOUND_PART;
		if ((size = int32_at(data + starts[i])) < NULL_LENGTH)
			return FOUND_FAULT;
		*offset += Max(size, 0);
	}
	return *offset > len ? FOUND_PART : FOUND_ROW;
}

/* How many fields the damaged row at the start of the unused bytes has before its damage. */
static uint32
count_whole_fields(const SfReader *reader)
{
	const char *data = sf_input_next(reader->input);
	size_t len = sf_input_len(reader->input);
	size_t offset = sizeof(int16);
	uint32 count = 0;

	if (int16_at(data) != (int) reader->nfields)
		return 0;
	for (; count < reader->nfields && offset + sizeof(int32) <= len; count++)
	{
		int32 size = int32_at(data + offset);

		((BinaryBatch *) reader->state)->starts[count] = (uint32) offset;
		offset += sizeof(int32) + Max(size, 0);
		if (size < NULL_LENGTH || offset > len)
			break;
	}
	return count;
}

/* Raises the error of a damaged row. As in COPY, a bad value ahead of the damage comes first. */
static void
refuse_row(SfReader *reader, const char *message)
{
	uint32 nfields = count_whole_fields(reader);
	SfFault fault;

	if (nfields == 0 || reader->options->on_error != SF_ON_ERROR_STOP)
	{
		sf_set_fault(&fault, SF_FAULT_BINARY_FORMAT, "%s", message);
		fault.line = reader->line;
		fault.nfields = Max(int16_at(sf_input_next(reader->input)), 0);
		sf_reader_report(reader, &fault);
	}
	reader->nrows = 1;
	sf_set_fault(&fault, SF_FAULT_MISSING_DATA, "%s", message);
	fault.line = reader->line;
	fault.nfields = nfields;
	sf_reader_report(reader, &fault);

	/* A handler may take that for a record to skip, but nobody knows where the next starts. */
	refuse(reader, message);
}

/* Deals with what comes in place of a batch's first row. Like COPY, it does without a trailer. */
static void
handle_other(SfReader *reader, Found found, size_t needed, const char *problem)
{
	size_t most = reader->options->max_record_size;

	if (found == FOUND_FAULT)
		refuse_row(reader, problem);
	else if (found == FOUND_TRAILER && have(reader, needed + 1))
		refuse(reader, "data after the end marker");
	else if (found == FOUND_TRAILER || !have(reader, sizeof(int16)))
		reader->finished = true;
	else if (!have(reader, Min(needed, most + 1)))
		refuse_row(reader, "unexpected EOF in COPY data");
	else if (needed > most)
		sf_refuse_long_record(reader);
}

/* See SfFormat. */
static bool
next_binary(SfReader *reader)
{
	BinaryBatch *batch = reader->state;

	batch->starts = (uint32 *) sf_scratch_reserve(&batch->room, sizeof(uint32) * reader->nfields *
																	reader->max_rows);
	reader->input->start += batch->len;
	reader->line += reader->nrows;
	batch->len = reader->nrows = 0;

	while (!reader->finished && reader->nrows < reader->max_rows)
	{
		size_t offset = batch->len;
		const char *problem = NULL;
		Found found = measure_row(
			reader, &offset, batch->starts + (size_t) reader->nrows * reader->nfields, &problem);

		if (found == FOUND_ROW && offset - batch->len <= (size_t) reader->options->max_record_size)
		{
			reader->nrows++;
			batch->len = offset;
		}
		else if (reader->nrows > 0)
			break;
		else
			handle_other(reader, found, offset, problem);
	}
	return reader->nrows > 0;
}

/* See SfFormat. */
static void
extract_binary(SfReader *reader, int column, SfSelection selection, const SfFields *fields,
			   SfScratch *decoded)
{
	int field = reader->field_of[column];
	const uint32 *starts = ((BinaryBatch *) reader->state)->starts + Max(field, 0);
	const char *data = sf_input_next(reader->input);
	size_t stride = reader->nfields;

	if (field < 0)
	{
		for (int i = 0; i < selection.count; i++)
		{
			fields->text[selection.rows[i]] = data;
			fields->len[selection.rows[i]] = 0;
			fields->state[selection.rows[i]] = SF_NULL;
		}
		return;
	}
	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];
		const char *word = data + starts[row * stride];
		int32 len = int32_at(word);

		fields->text[row] = word + sizeof(int32);
		fields->len[row] = Max(len, 0);
		fields->state[row] = len == NULL_LENGTH ? SF_NULL : 0;
	}
}

/* See SfFormat. */
static int64
number_of_row(SfReader *reader, SfRow row)
{
	return reader->line + row;
}

const SfFormat sf_format_binary = {.binary_fields = true,
								   .begin = begin_binary,
								   .next = next_binary,
								   .extract = extract_binary,
								   .line_of = number_of_row};
