/*
 * resume.c
 *		Finds where in a file the records begin that are not loaded yet.
 *
 * A loaded part ends after a record, but not always after a line end: a file may have been taken
 * for finished without one, and JSON needs none. The entry's next_line then counts that line as
 * over.
 */
#include "postgres.h"

#include "load/load_file.h"

/* The characters around an offset. Any that the content lacks is 0. */
typedef struct Joint
{
	int width; /* of each, in bytes */
	int before;
	int first;
	int second;
} Joint;

/*
 * Returns how many NUL bytes a text file starts with. A writer that does not append keeps its
 * offset when copytruncate empties its log, and the next write leaves a hole up to there.
 */
int64
sf_find_hole(const SfOptions *options, SfContent *content)
{
	char *bytes = content->buffer;
	int64 offset = 0;
	size_t got;

	if (options->format == SF_FORMAT_BINARY || options->encoding >= SF_UTF16LE || content->is_zip ||
		sf_content_read(content, 0, bytes, 2) < 2 || bytes[0] != '\0' || bytes[1] != '\0')
		return 0;
	if (!content->is_compressed)
		offset = sf_source_hole_size(content->source);
	while ((got = sf_content_read(content, offset, bytes, BLCKSZ)) > 0)
		for (size_t i = 0; i < got; i++, offset++)
			if (bytes[i] != '\0')
				return offset;
	return offset;
}

/* Returns whether content of some length may have records after its entry's loaded part. */
bool
sf_has_more(const SfOptions *options, SfContent *content, int64 length, const SfLedgerEntry *entry)
{
	int64 rest = length - entry->loaded.length;
	char *bytes = content->buffer;

	/* See sf_content_starts_with. */
	if (rest <= 0 || (content->is_zip && entry->next_line == 0 &&
					  entry->loaded.length == content->source->file.size))
		return false;
	if (options->format != SF_FORMAT_JSON || entry->loaded.length == 0 || rest > BLCKSZ)
		return true;

	/* The end of an array is never part of what is loaded, so that the array can gain elements. */
	bytes[sf_content_read(content, entry->loaded.length, bytes, rest)] = '\0';
	return strspn(bytes, "] \t\r\n") < (size_t) rest;
}

static bool
is_line_break(int c)
{
	return c == '\n' || c == '\r';
}

static int
read_character(const unsigned char *bytes, int encoding)
{
	if (encoding == SF_UTF16LE)
		return bytes[1] << 8 | bytes[0];
	return encoding == SF_UTF16BE ? bytes[0] << 8 | bytes[1] : bytes[0];
}

static Joint
read_joint(const SfOptions *options, SfContent *content, int64 offset)
{
	int encoding = options->encoding;
	unsigned char bytes[3 * sizeof(uint16)] = {0};
	size_t width;

	sf_content_read(content, 0, (char *) bytes, 2);
	if (read_character(bytes, SF_UTF16LE) == 0xFEFF)
		encoding = SF_UTF16LE;
	else if (read_character(bytes, SF_UTF16BE) == 0xFEFF)
		encoding = SF_UTF16BE;
	width = encoding >= SF_UTF16LE ? 2 : 1;
	memset(bytes, 0, sizeof(bytes));
	sf_content_read(content, Max(offset - (int64) width, 0), (char *) bytes, 3 * width);
	return (Joint){(int) width, read_character(bytes, encoding),
				   read_character(bytes + width, encoding),
				   read_character(bytes + 2 * width, encoding)};
}

/* Returns the number of LF bytes before an offset. */
static int64
count_lines(SfContent *content, int64 end)
{
	int64 count = 0;
	size_t got = 1;

	for (int64 offset = 0; offset < end && got > 0; offset += (int64) got)
	{
		got = sf_content_read(content, offset, content->buffer, Min(end - offset, BLCKSZ));
		for (size_t i = 0; i < got; i++)
			count += content->buffer[i] == '\n';
	}
	return count;
}

/*
 * Finds where the new records of a file that has grown begin. Returns false if the new bytes
 * continue the last record that was loaded, or if the file is of a kind that is only loaded whole.
 */
bool
sf_find_start(const SfOptions *options, SfContent *content, const SfLedgerEntry *entry,
			  SfPosition *start)
{
	bool is_json = options->format == SF_FORMAT_JSON && !content->is_zip;
	Joint joint;

	*start = (SfPosition){entry->loaded.length, Max(entry->next_line, 1)};
	if (entry->next_line == 1 || start->offset == 0)
		return true;
	joint = read_joint(options, content, start->offset);
	if (entry->next_line == 0)
	{
		if (!is_json && (entry->state != SF_ENTRY_COPY || content->is_zip ||
						 options->format == SF_FORMAT_BINARY))
			return false;
		start->line = count_lines(content, start->offset) + 1 + (joint.before != '\n');
	}

	if (joint.before != '\n' && joint.first == '\n')
		start->offset += joint.width;
	else if (is_line_break(joint.before))
		return true;
	else if (joint.first == '\r' && joint.second == '\n')
		start->offset += 2L * joint.width;
	else if (is_json && (joint.before == '}' || joint.before == ']'))
		start->line--;
	else
		return false;
	return true;
}

/* An SfFaultHandler for a look ahead, which leaves the reporting of all faults to the real scan. */
void
sf_pass_over_fault(void *argument, const SfFault *fault)
{
	if (!sf_fault_is_warning(fault->kind) &&
		(fault->in_header || !sf_fault_is_skippable(fault->kind)))
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg("%s", fault->message)));
}
