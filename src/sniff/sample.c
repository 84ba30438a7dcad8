/*
 * sample.c
 *		Reading the first or last lines of a file.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "core/fields.h"
#include "sniff/sample.h"

#define STEP 65536
#define TAIL_SIZE 16384

/* A head of long lines grows until it has this many. */
#define FEWEST_LINES 20

/* Reads until the buffer has so many bytes. Returns false if the file ends first. */
bool
sf_fill_input(SfInput *input, size_t size)
{
	while (sf_input_len(input) < size)
		if (sf_input_fill(input, Min(Max(size, SF_SIGNATURE_SIZE), STEP)) == 0)
			return false;
	return true;
}

/* Returns what a file is once it is decompressed, or NULL if it may be text. */
const SfFileKind *
sf_kind_of_file(SfInput *input)
{
	sf_fill_input(input, SF_SIGNATURE_SIZE);
	return sf_recognise_file(sf_input_next(input), sf_input_len(input));
}

/* Returns whether a file, with all its members if it is a zip, has nothing but blank lines. */
bool
sf_is_blank_file(SfInput *input)
{
	do
		while (sf_fill_input(input, 1))
		{
			if (strspn(sf_input_next(input), " \r\n") < sf_input_len(input))
				return false;
			input->start = input->end;
		}
	while (sf_input_next_member(input));
	return true;
}

/* Returns the byte that ends the lines of a text. CRs before a plain LF only redraw a line. */
static char
eol_of(const char *text)
{
	const char *end = text + strcspn(text, "\r\n");
	const char *lf = strchr(end, '\n');

	if (lf == NULL)
		return *end == '\r' ? '\r' : '\n';
	return lf > end + strspn(end, "\r") && (lf[1] == '\0' || memchr(text, '"', lf - text)) ? '\r'
																						   : '\n';
}

/* Makes a sample from a copy of some text. */
SfSample
sf_make_sample(const char *text, size_t len, bool whole)
{
	SfSample sample = {
		.text = palloc0(len + 1 + SF_PADDING), .len = len, .whole = whole, .line = 1};

	memcpy(sample.text, text, len);
	for (size_t end = len; whole && end > 0 && strchr("\x1a\r\n", text[end - 1]) != NULL; end--)
		if (text[end - 1] == '\x1a')
			sample.text[sample.len = end - 1] = '\0';
	sample.has_control_z = sample.len < len;
	len = sample.len;
	sample.eol = eol_of(sample.text);
	if (whole && len > 0 && text[len - 1] != sample.eol)
		sample.text[sample.len++] = sample.eol;
	sample.text[sample.len] = '\0';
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

/* Reads until the buffer has so many bytes, and enough lines. Returns false at the file's end. */
static bool
fill_lines(SfInput *input, size_t size)
{
	bool more = sf_fill_input(input, size);

	while (more && !has_enough_lines(input))
		more = sf_fill_input(input, Min(sf_input_len(input) * 2, SF_LARGEST_SAMPLE));
	return more;
}

/* Returns at least the next size bytes of a file. */
SfSample
sf_sample_lines(SfInput *input, size_t size)
{
	bool whole = !fill_lines(input, size);

	return sf_make_sample(sf_input_next(input), sf_input_len(input), whole);
}

/* Passes over a line of any length. Returns false if there is none. */
static bool
pass_line(SfInput *input, char eol)
{
	const char *end;

	while ((end = memchr(sf_input_next(input), eol, sf_input_len(input))) == NULL)
	{
		input->start = input->end;
		if (sf_input_fill(input, STEP) == 0)
			return false;
	}
	input->start += end + 1 - sf_input_next(input);
	return true;
}

/* Returns whether the next line is empty, or starts like a comment. */
static bool
is_at_comment(SfInput *input, const char *comment)
{
	const char *line;

	sf_fill_input(input, (comment != NULL ? strlen(comment) : 0) + sizeof("+-- "));
	line = sf_input_next(input);
	if (line[0] == '\r' || line[0] == '\n')
		return true;
	return comment != NULL ? strncmp(line, comment, strlen(comment)) == 0
						   : sf_comment_prefix(line) != NULL;
}

/*
 * Returns at least size bytes from a file's start, or from below the lines that are skipped. Of the
 * lines at the top that may be comments it has only the first and the last, so that it reaches the
 * rows.
 */
SfSample
sf_sample_head(const SfGuess *guess, SfInput *input, size_t size)
{
	List *skip = sf_with_option(NIL, "skip", sf_option_in(guess->given, "skip"));
	const char *comment = sf_option_in(guess->options, "comment");
	int64 nskipped = 0;
	int64 nomitted = 0;
	StringInfo text = makeStringInfo();
	SfSample sample;
	bool whole;
	char eol;
	int nkept = 0;
	int last = 0;

	fill_lines(input, size);
	eol = eol_of(sf_input_next(input));
	for (int64 n = sf_options_parse(skip)->skip; n > 0 && pass_line(input, eol); n--)
		nskipped++;
	for (; is_at_comment(input, comment); pass_line(input, eol))
	{
		const char *end;

		/* Once there are enough, each line takes the place of the one before. */
		if (nkept > SF_MAX_TITLE_LINES || text->len >= SF_LARGEST_SAMPLE)
		{
			text->len = last;
			nomitted++;
		}
		else
			nkept++;
		last = text->len;
		while ((end = memchr(sf_input_next(input), eol, sf_input_len(input))) == NULL &&
			   sf_input_len(input) < SF_LARGEST_SAMPLE &&
			   sf_fill_input(input, sf_input_len(input) * 2))
			;
		appendBinaryStringInfo(
			text, sf_input_next(input),
			(int) (end ? (size_t) (end - sf_input_next(input)) : sf_input_len(input)));
		appendStringInfoChar(text, eol);
	}
	whole = !fill_lines(input, size);
	appendBinaryStringInfo(text, sf_input_next(input), (int) sf_input_len(input));
	sample = sf_make_sample(text->data, text->len, whole);
	sample.line += nskipped;
	sample.nomitted = nomitted;
	sample.gap_line = sample.line + nkept - 1;
	pfree(text->data);
	return sample;
}

/*
 * Returns a file's last lines; their line is 0 unless they are all that it has. There are none if
 * the file would have to be read through, and sample_rows says not to.
 */
SfSample
sf_sample_tail(SfGuess *guess, SfInput *input)
{
	int64 start = input->source->file.size - TAIL_SIZE;
	bool cut = input->seekable && start > input->bom_len;
	MemoryContext outer;
	SfSample *sample;

	if (guess->tail != NULL)
		return *guess->tail;
	if (cut)
		sf_input_seek(input, start, SF_NO_LIMIT);
	while (sf_fill_input(input, (size_t) 4 * STEP))
	{
		if (guess->sample_rows > 0)
			return sf_make_sample("", 0, true);
		cut = true;
		input->start = input->end - TAIL_SIZE;
	}
	if (cut)
		pass_line(input, eol_of(sf_input_next(input)));

	/* The only file is not read through a second time. */
	outer = MemoryContextSwitchTo(guess->nfiles == 1 ? GetMemoryChunkContext(guess->options)
													 : CurrentMemoryContext);
	sample = palloc(sizeof(SfSample));
	*sample = sf_make_sample(sf_input_next(input), sf_input_len(input), true);
	sample->line = !cut;
	guess->tail = guess->nfiles == 1 ? sample : NULL;
	MemoryContextSwitchTo(outer);
	return *sample;
}

/* Reads the whole lines of a sample. resumed is the scan that it continues, or NULL. */
void
sf_trial_read_sample(SfTrial *trial, const SfSample *sample, const SfReader *resumed)
{
	const char *last = memrchr(sample->text, sample->eol, sample->len);

	sf_trial_read_text(trial, sample->text, last ? last + 1 - sample->text : 0, sample->line,
					   resumed);
}
