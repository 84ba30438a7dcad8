/*
 * sample.c
 *		Reading the first or last lines of a file.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "input/input.h"
#include "sniff/sample.h"

#define STEP 65536
#define TAIL_SIZE 16384

/* A head of long lines grows until it has this many, or this size. */
#define FEWEST_LINES 20
#define LARGEST_HEAD (8 * 1024 * 1024)

/* What a file is once it is decompressed; NULL if it may be text. */
const SfFileKind *
sf_kind_of_file(const char *path)
{
	SfOptions raw = {.format = SF_FORMAT_BINARY};
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw signature", ALLOCSET_DEFAULT_SIZES));
	SfInput *input = sf_input_create();
	const SfFileKind *kind;

	sf_input_open(input, &raw, path);
	while (sf_input_len(input) < SF_SIGNATURE_SIZE && sf_input_fill(input, SF_SIGNATURE_SIZE) > 0)
		;
	kind = sf_recognise_file(sf_input_next(input), sf_input_len(input));
	sf_input_close(input);
	MemoryContextDelete(MemoryContextSwitchTo(outer));
	return kind;
}

/* Has a file nothing but blank lines, once it is decompressed and its byte order mark is gone? */
bool
sf_is_blank_file(const char *path)
{
	SfOptions raw = {.encoding = PG_SQL_ASCII};
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw blank", ALLOCSET_DEFAULT_SIZES));
	SfInput *input = sf_input_create();
	bool blank = true;

	sf_input_open(input, &raw, path);
	while (blank && (sf_input_len(input) > 0 || sf_input_fill(input, STEP) > 0))
	{
		char c = *sf_input_next(input);

		CHECK_FOR_INTERRUPTS();
		blank = c == ' ' || c == '\r' || c == '\n';
		input->start++;
	}
	sf_input_close(input);
	MemoryContextDelete(MemoryContextSwitchTo(outer));
	return blank;
}

/* Opens the guess's file. Invalid bytes are for the survey to find. */
static SfInput *
open_input(const SfGuess *guess)
{
	SfOptions *options =
		sf_options_parse(sf_with_option(NIL, "encoding", sf_option_in(guess->options, "encoding")));
	SfInput *input = sf_input_create();

	options->invalid_bytes = SF_INVALID_REPLACE;
	sf_input_open(input, options, guess->path);
	return input;
}

/* Closes the input, and makes a sample of what it held. The first line end settles the others. */
static SfSample
take_sample(SfInput *input, bool whole)
{
	SfSample sample = {.len = sf_input_len(input), .whole = whole, .line = 1};
	const char *first_end;

	sample.text = pnstrdup(sf_input_next(input), sample.len);
	sf_input_close(input);
	first_end = sample.text + strcspn(sample.text, "\r\n");
	sample.eol = *first_end == '\r' && first_end[strspn(first_end, "\r")] != '\n' ? '\r' : '\n';
	return sample;
}

/* Does the input's buffer have enough lines to judge by? */
static bool
has_enough_lines(const SfInput *input)
{
	const char *text = sf_input_next(input);
	int count = 0;

	for (size_t i = 0; i < sf_input_len(input) && count < FEWEST_LINES; i++)
		count += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
	return count == FEWEST_LINES || sf_input_len(input) >= LARGEST_HEAD;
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

/* About size bytes from the file's start, or from below the lines that the caller skips. */
SfSample
sf_sample_head(const SfGuess *guess, size_t size)
{
	int64 skip =
		sf_options_parse(sf_with_option(NIL, "skip", sf_option_in(guess->given, "skip")))->skip;

	for (;; size *= 2)
	{
		SfInput *input = open_input(guess);
		bool whole = false;
		SfSample sample;

		while (!whole && (sf_input_len(input) < size || !has_enough_lines(input)))
		{
			CHECK_FOR_INTERRUPTS();
			whole = sf_input_fill(input, Min(size, STEP)) == 0;
		}
		sample = take_sample(input, whole);
		skip_lines(&sample, skip);
		if (whole || sample.len >= size / 2 || size >= (size_t) LARGEST_HEAD * 8)
			return sample;
	}
}

/*
 * The file's last bytes, which need not start with a line. It is empty if the file would have to be
 * read through, and sample_rows says not to.
 */
SfSample
sf_sample_tail(const SfGuess *guess)
{
	SfInput *input = open_input(guess);
	int64 start = input->source->status.st_size - TAIL_SIZE;
	bool whole = !(input->seekable && start > input->bom_len);

	if (!whole)
		sf_input_seek(input, start, SF_NO_LIMIT);
	while (sf_input_fill(input, STEP) > 0)
	{
		CHECK_FOR_INTERRUPTS();
		if (sf_input_len(input) <= (size_t) 4 * STEP)
			continue;
		whole = false;
		input->start = input->end - (guess->sample_rows > 0 ? 0 : TAIL_SIZE);
		if (guess->sample_rows > 0)
			break;
	}
	return take_sample(input, whole);
}
