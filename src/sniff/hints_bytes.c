/*
 * hints_bytes.c
 *		Hints for a file that is not text, or is text in another encoding.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "input/signature.h"
#include "sniff/hints.h"

/* Latin alphabets have their accented letters among ASCII ones. */
#define LONGEST_LATIN_RUN 3

/* What some bytes are made of. */
typedef struct Census
{
	int utf8;      /* well-formed characters of several bytes */
	int other;     /* other bytes that are not ASCII */
	bool not_1252; /* some of those are unassigned in Windows-1252, or make a long run */
} Census;

/* The first bytes of a regular file, as they are stored. */
static SfSampleLine
file_start(const SfReader *reader)
{
	SfSource *source = reader->input->source;
	char *bytes = palloc(SF_SIGNATURE_SIZE);

	if (source == NULL || !S_ISREG(source->status.st_mode))
		return (SfSampleLine){bytes, 0, 1};
	return (SfSampleLine){bytes, sf_source_read_at(source, 0, bytes, SF_SIGNATURE_SIZE), 1};
}

/* Names a file that is not text, or is UTF-16 with no byte order mark. The sample may be NULL. */
const char *
sf_file_kind_hint(const SfReader *reader, const SfHintSample *sample)
{
	SfSampleLine start = file_start(reader);
	const SfFileKind *kind = sf_recognise_file(start.text, start.len);
	int utf16;

	if (kind == NULL && !reader->input->seekable && sample != NULL && sample->lines[0].number == 1)
	{
		start = sample->lines[0];
		kind = sf_recognise_file(start.text, start.len);
	}
	if (kind != NULL)
		return psprintf("The file is %s. %s", kind->name, kind->advice);
	utf16 = sf_recognise_utf16(start.text, start.len);
	if (utf16 < 0 || utf16 == reader->input->encoding)
		return NULL;
	return psprintf("The file looks like UTF-16. Set encoding '%s'.", sf_encoding_name(utf16));
}

/* Adds a line's bytes to a census. */
static void
count_bytes(Census *census, SfSampleLine line)
{
	int run = 0;

	for (const char *p = line.text, *end = p + line.len; p < end;)
	{
		int len = IS_HIGHBIT_SET(*p) ? pg_encoding_verifymbchar(PG_UTF8, p, (int) (end - p)) : 1;

		run = len < 0 ? run + 1 : 0;
		census->utf8 += len > 1;
		census->other += len < 0;
		census->not_1252 |= run > LONGEST_LATIN_RUN || (run && strchr("\x81\x8d\x8f\x90\x9d", *p));
		p += Max(len, 1);
	}
}

/* The encoding that would make invalid bytes valid. The sample may be NULL. */
const char *
sf_encoding_hint(const SfReader *reader, const SfHintSample *sample)
{
	const SfInput *input = reader->input;
	Census census = {0};

	/* A transcoder has taken the bad bytes out of the sample. */
	if (sample != NULL && input->transcoder == NULL)
		for (int i = 0; i < sample->nlines; i++)
			count_bytes(&census, sample->lines[i]);
	else if (input->seekable)
		count_bytes(&census, file_start(reader));

	if (input->encoding >= SF_UTF16LE || census.utf8 + census.other == 0)
		return NULL;
	if (input->encoding != PG_UTF8)
		return census.other == 0 ? "The file looks like UTF-8. Set encoding 'UTF8'." : NULL;
	if (census.other == 0 && GetDatabaseEncoding() != PG_UTF8)
		return "The database's encoding lacks the character. To read the rest, set invalid_bytes "
			   "'replace'.";
	if (census.utf8 >= census.other || input->bom_len > 0)
		return "The file is mostly UTF-8. To read the rest too, set invalid_bytes 'replace'.";
	if (GetDatabaseEncoding() != PG_UTF8 && GetDatabaseEncoding() != PG_SQL_ASCII)
		return psprintf("If the file has the database's encoding, set encoding '%s'.",
						GetDatabaseEncodingName());
	return census.not_1252 ? NULL : "The bytes look like Windows-1252. Set encoding 'WIN1252'.";
}
