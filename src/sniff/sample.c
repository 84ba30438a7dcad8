/*
 * sample.c
 *		Reading the first or last lines of a file.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/fields.h"
#include "sniff/sample.h"

#define STEP 65536
#define TAIL_SIZE 16384

/* A head of long lines grows until it has this many. */
#define FEWEST_LINES 20

/* Opens a file in an encoding. Invalid bytes are left for the reading of all files to find. */
static SfInput *
open_input(const SfGuess *guess, const char *path, int encoding)
{
	SfOptions options = {.root = guess->root, .encoding = PG_SQL_ASCII};
	SfInput *input = sf_input_create();

	options.archive_members = (char *) sf_option_in(guess->options, "archive_members");
	if (encoding >= 0)
	{
		options.encoding = encoding;
		options.encoding_given = true;
		options.invalid_bytes = SF_INVALID_REPLACE;
	}
	sf_input_open(input, &options, path);
	if (guess->read_limit > 0)
		input->source->limit = guess->read_limit;
	return input;
}

/* Opens a file for its own bytes, decompressed and without a byte order mark. */
SfInput *
sf_open_raw(const SfGuess *guess, const char *path)
{
	return open_input(guess, path, -1);
}

/* Opens the guess's file for its text. */
static SfInput *
open_text(const SfGuess *guess)
{
	List *encoding = sf_with_option(NIL, "encoding", sf_option_in(guess->options, "encoding"));

	return open_input(guess, guess->path, sf_options_parse(encoding)->encoding);
}

/* Closes an input and gives back its memory, since a pattern may have very many files. */
void
sf_discard_input(SfInput *input)
{
	sf_input_close(input);
	sf_input_shrink(input);
	MemoryContextDelete(input->context);
}

/* Reads until the buffer has so many bytes. Returns false if the file ends first. */
bool
sf_fill_input(SfInput *input, size_t size)
{
	while (sf_input_len(input) < size)
		if (sf_input_fill(input, Min(size, STEP)) == 0)
			return false;
	return true;
}

/* Returns what a file is once it is decompressed, or NULL if it may be text. */
const SfFileKind *
sf_kind_of_file(const SfGuess *guess, const char *path)
{
	SfInput *input = sf_open_raw(guess, path);
	const SfFileKind *kind;

	sf_fill_input(input, SF_SIGNATURE_SIZE);
	kind = sf_recognise_file(sf_input_next(input), sf_input_len(input));
	sf_discard_input(input);
	return kind;
}

/* Returns whether a file has nothing but blank lines. */
bool
sf_is_blank_file(const SfGuess *guess, const char *path)
{
	SfInput *input = sf_open_raw(guess, path);
	bool blank = true;

	while (blank && sf_input_fill(input, STEP) > 0)
	{
		blank = strspn(sf_input_next(input), " \r\n") == sf_input_len(input);
		input->start = input->end;
	}
	sf_discard_input(input);
	return blank;
}

/* Makes a sample from a copy of some text. The first line end settles the others. */
SfSample
sf_make_sample(const char *text, size_t len, bool whole)
{
	SfSample sample = {palloc0(len + 1 + SF_PADDING), len, whole, '\n', 1};
	const char *first_end;

	memcpy(sample.text, text, len);
	first_end = sample.text + strcspn(sample.text, "\r\n");
	if (*first_end == '\r' && first_end[strspn(first_end, "\r")] != '\n')
		sample.eol = '\r';
	if (whole && len > 0 && text[len - 1] != sample.eol)
		sample.text[sample.len++] = sample.eol;
	return sample;
}

/* Makes a sample of what an input holds, and closes it. */
static SfSample
take_sample(SfInput *input, bool whole)
{
	SfSample sample = sf_make_sample(sf_input_next(input), sf_input_len(input), whole);

	sf_discard_input(input);
	return sample;
}

/* Returns whether an input's buffer has enough lines to judge by. */
static bool
has_enough_lines(const SfInput *input)
{
	const char *text = sf_input_next(input);
	int count = 0;

	for (size_t i = 0; i < sf_input_len(input) && count < FEWEST_LINES; i++)
		count += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
	return count == FEWEST_LINES || sf_input_len(input) >= SF_LARGEST_SAMPLE;
}

/* Drops the lines that the option skip does. */
static void
skip_lines(SfSample *sample, int64 count)
{
	for (; count > 0 && sample->len > 0; count--, sample->line++)
	{
		const char *end = strchr(sample->text, sample->eol);
		size_t len = end != NULL ? (size_t) (end - sample->text) + 1 : sample->len;

		sample->text += len;
		sample->len -= len;
	}
}

/* Returns at least size bytes from the file's start, or from below the lines that are skipped. */
SfSample
sf_sample_head(const SfGuess *guess, size_t size)
{
	List *skip = sf_with_option(NIL, "skip", sf_option_in(guess->given, "skip"));

	for (size_t wanted = size;; wanted *= 2)
	{
		SfInput *input = open_text(guess);
		bool more = sf_fill_input(input, wanted);
		SfSample sample;

		while (more && !has_enough_lines(input))
			more = sf_fill_input(input, Min(sf_input_len(input) * 2, SF_LARGEST_SAMPLE));
		sample = take_sample(input, !more);
		skip_lines(&sample, sf_options_parse(skip)->skip);
		if (!more || sample.len >= size / 2 || wanted >= (size_t) SF_LARGEST_SAMPLE * 8)
			return sample;
	}
}

/*
 * Returns the file's last lines; their line is 0 unless they are all that it has. There are none if
 * the file would have to be read through, and sample_rows says not to.
 */
SfSample
sf_sample_tail(const SfGuess *guess)
{
	SfInput *input = open_text(guess);
	int64 start = input->source->status.st_size - TAIL_SIZE;
	bool cut = input->seekable && start > input->bom_len;
	SfSample sample;

	if (cut)
		sf_input_seek(input, start, SF_NO_LIMIT);
	while (sf_fill_input(input, (size_t) 4 * STEP))
	{
		cut = true;
		input->start = input->end - (guess->sample_rows > 0 ? 0 : TAIL_SIZE);
		if (guess->sample_rows > 0)
			break;
	}
	sample = take_sample(input, true);
	skip_lines(&sample, cut);
	sample.line = !cut;
	return sample;
}
