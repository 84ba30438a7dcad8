/*
 * kept_rows.c
 *		The rows in a scan's cache: their fields as text, with their file and line.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "rescan/kept_rows.h"
#include "scan/column.h"

/* A field starts with a number: its state if it has no text, or else its length plus this. */
#define FIRST_LENGTH_CODE 8

typedef struct Source
{
	SfOrigin origin; /* without a line */
	int group;
} Source;

/* Numbers are written seven bits to a byte, the lowest first. */
SF_INLINE Size
number_size(uint64 number)
{
	Size size = 1;

	for (; number >= 0x80; number >>= 7)
		size++;
	return size;
}

SF_INLINE char *
put_number(char *out, uint64 number)
{
	for (; number >= 0x80; number >>= 7)
		*out++ = (char) (number | 0x80);
	*out = (char) number;
	return out + 1;
}

SF_INLINE uint64
take_number(const char **next)
{
	uint64 number = 0;

	for (int shift = 0;; shift += 7)
	{
		uint8 byte = (uint8) * (*next)++;

		number |= (uint64) (byte & 0x7F) << shift;
		if (byte < 0x80)
			return number;
	}
}

SF_INLINE uint64
field_code(const SfFields *fields, size_t row)
{
	return fields->state[row] != 0 ? fields->state[row]
								   : (uint64) fields->len[row] + FIRST_LENGTH_CODE;
}

SF_INLINE Size
text_len(uint64 code)
{
	return code < FIRST_LENGTH_CODE ? 0 : code - FIRST_LENGTH_CODE;
}

/* See SfReplay. */
static void
extract_fields(const SfReplay *replay, const SfColumn *column, SfSelection selection)
{
	const SfKeptRows *kept = (const SfKeptRows *) replay;

	SF_EACH_ROW(selection, {
		const char *next = kept->records[row];
		uint64 code;

		take_number(&next);
		take_number(&next);
		code = take_number(&next);
		for (int i = 0; kept->columns[i] != column; i++)
		{
			next += text_len(code);
			code = take_number(&next);
		}
		column->fields.text[row] = next;
		column->fields.len[row] = (uint32) text_len(code);
		column->fields.state[row] = code < FIRST_LENGTH_CODE ? (uint8) code : 0;
	});
}

/* See SfReplay. */
static SfOrigin
origin_of(const SfReplay *replay, SfRow row)
{
	const SfKeptRows *kept = (const SfKeptRows *) replay;
	const char *next = kept->records[row];
	SfOrigin origin = ((const Source *) list_nth(kept->sources, (int) take_number(&next)))->origin;

	origin.line = (int64) take_number(&next);
	return origin;
}

/* Prepares to keep the columns that a scan converts, in the current memory context. */
void
sf_kept_rows_init(SfKeptRows *kept, const SfScan *scan)
{
	*kept = (SfKeptRows){.replay = {.extract = extract_fields, .origin_of = origin_of},
						 .context = CurrentMemoryContext,
						 .columns = palloc(scan->options->ncolumns * sizeof(SfColumn *)),
						 .records = palloc(scan->reader->max_rows * sizeof(char *))};
	for (int i = 0; i < scan->options->ncolumns; i++)
		if (scan->columns[i] != NULL)
			kept->columns[kept->ncolumns++] = scan->columns[i];
}

/* Drops all rows, and deletes their temporary files. */
void
sf_kept_rows_clear(SfKeptRows *kept)
{
	if (kept->store != NULL)
		sf_store_close(kept->store);
	kept->store = NULL;
}

/* Returns the number of the source of the rows that are being read. */
static int
current_source(SfKeptRows *kept, SfScan *scan, int group)
{
	const char *file = sf_queue_name(scan->queue);
	const char *member = scan->reader->input->member;
	Source *last = kept->sources != NIL ? llast(kept->sources) : NULL;

	if (last == NULL || last->origin.file != file ||
		(member != NULL &&
		 (last->origin.member == NULL || strcmp(last->origin.member, member) != 0)))
	{
		last = palloc(sizeof(Source));
		*last = (Source){{file, member != NULL ? pstrdup(member) : NULL, 0}, group};
		kept->sources = lappend(kept->sources, last);
	}
	return list_length(kept->sources) - 1;
}

/* The hash of a row in the store. Those that differ within a group still do. */
SF_INLINE uint32
stored_hash(int group, uint32 hash)
{
	return hash ^ (uint32) group * UINT32_C(0x9E3779B1);
}

/* Adds a row whose fields have been extracted to the store. */
SF_INLINE void
keep_row(SfKeptRows *kept, SfRow row, uint32 hash, int source, int64 line)
{
	Size size = number_size(source) + number_size(line);
	char *out;

	for (int i = 0; i < kept->ncolumns; i++)
	{
		uint64 code = field_code(&kept->columns[i]->fields, row);

		size += number_size(code) + text_len(code);
	}
	out = put_number(put_number(sf_store_add(kept->store, hash, size), source), line);
	for (int i = 0; i < kept->ncolumns; i++)
	{
		const SfFields *fields = &kept->columns[i]->fields;
		uint64 code = field_code(fields, row);

		out = put_number(out, code);
		if (text_len(code) > 0)
			memcpy(out, fields->text[row], text_len(code));
		out += text_len(code);
	}
}

/*
 * Keeps the selected rows of a batch that the scan has read, and loses what it has converted of it.
 */
void
sf_keep_rows(SfKeptRows *kept, SfScan *scan, int group, const uint32 *hashes)
{
	MemoryContext outer = MemoryContextSwitchTo(kept->context);
	int source = current_source(kept, scan, group);

	if (kept->store == NULL)
		kept->store = sf_store_create(get_hash_memory_limit());
	MemoryContextSwitchTo(outer);
	for (int i = 0; i < kept->ncolumns; i++)
		sf_column_extract(scan, kept->columns[i], scan->batch.selection);
	SF_EACH_ROW(scan->batch.selection, keep_row(kept, (SfRow) row, stored_hash(group, hashes[row]),
												source, sf_reader_line(scan->reader, (SfRow) row)));
}

/* Begins a search for a group's rows with a hash. Some row must have been kept. */
void
sf_search_kept_rows(SfKeptRows *kept, int group, uint32 hash)
{
	kept->group = group;
	sf_store_search(kept->store, stored_hash(group, hash));
}

/* Makes the search's next row a row of the current batch. Returns false if there is none. */
bool
sf_fetch_kept_row(SfKeptRows *kept, SfRow row, MemoryContext memory)
{
	for (const char *next; (next = sf_store_next(kept->store, memory)) != NULL;)
	{
		kept->records[row] = next;
		if (((const Source *) list_nth(kept->sources, (int) take_number(&next)))->group ==
			kept->group)
			return true;
	}
	return false;
}
