/*
 * hints_sample.c
 *		A bad record and the lines after it, as evidence for a hint.
 *
 * Taking a sample reads on behind the reader's back, so an error must follow.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "format/delimited.h"
#include "sniff/hints_sample.h"

/* Reads on until the sample is full. Returns whether the file ended first. */
static bool
read_on(SfInput *input, StringInfo bytes)
{
	input->source->limit = SF_NO_LIMIT;
	enlargeStringInfo(bytes, SF_SAMPLE_SIZE);
	while (bytes->len < SF_SAMPLE_SIZE)
	{
		size_t got =
			sf_stream_read(input->stream, bytes->data + bytes->len, SF_SAMPLE_SIZE - bytes->len);

		if (got == 0)
			return true;
		bytes->len += (int) got;
	}
	return false;
}

/* The same, but damage further on must not replace the error in hand, nor a pipe hold it up. */
static bool
read_on_quietly(const SfReader *reader, StringInfo bytes)
{
	MemoryContext context = CurrentMemoryContext;
	volatile bool ended = false;

	if (!S_ISREG(reader->input->source->status.st_mode))
		return reader->drained && bytes->len < SF_SAMPLE_SIZE;
	PG_TRY();
	{
		ended = read_on(reader->input, bytes);
	}
	PG_CATCH();
	{
		if (ERRCODE_TO_CATEGORY(geterrcode()) == ERRCODE_OPERATOR_INTERVENTION)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		FlushErrorState();
	}
	PG_END_TRY();
	return ended;
}

/* Adds the lines from p on, where the record's line end stands. A cut one is left out. */
static void
add_lines(SfHintSample *sample, const char *p, const char *end, int64 number)
{
	char eol = sample->reader->dialect.eol;

	for (const char *stop; p < end; p = stop + 1, number++)
	{
		SfSampleLine line = {p, 0, number};

		stop = memchr(p, eol, end - p);
		if (stop == NULL && !sample->at_end)
			return;
		stop = stop != NULL ? stop : end;
		if (sf_is_blank(p, stop))
			continue;
		if (sample->nlines == SF_SAMPLE_LINES)
		{
			sample->at_end = false;
			return;
		}
		for (line.len = stop - p; p[line.len - 1] == '\r';)
			line.len--;
		sample->lines[sample->nlines++] = line;
	}
}

/* Do only the lines of skip and header, and blank ones, come before a record in the buffer? */
static bool
is_first_row(const SfReader *reader, const char *record, int64 line)
{
	const SfOptions *options = reader->options;
	const char *start = sf_input_next(reader->input);
	int64 nheaders = options->header == SF_HEADER_SKIP ? options->header_count : 1;

	for (; record > start && (record[-1] == ' ' || record[-1] == '\r' || record[-1] == '\n');
		 record--)
		line -= record[-1] == reader->dialect.eol;
	line += record > start; /* that line end was not a blank line's */
	return line - 1 - options->skip <= nheaders;
}

/* The sample for a record, or NULL. One that is not in the reader's buffer stands alone. */
SfHintSample *
sf_take_sample(SfReader *reader, const char *record, size_t len, int64 line)
{
	const char *start = sf_input_next(reader->input);
	const char *end = start + sf_input_len(reader->input);
	SfHintSample *sample;
	StringInfo bytes;

	if (record == NULL || len >= SF_SAMPLE_SIZE)
		return NULL;
	sample = palloc(sizeof(SfHintSample));
	*sample = (SfHintSample){reader, true, false, 1, {{record, (uint32) len, line}}};
	if ((uintptr_t) record < (uintptr_t) start || (uintptr_t) record >= (uintptr_t) end)
		return sample;

	bytes = makeStringInfo();
	appendBinaryStringInfo(bytes, record, (int) Min(end - record, SF_SAMPLE_SIZE));
	sample->at_start = is_first_row(reader, record, line);
	sample->at_end = read_on_quietly(reader, bytes);
	for (size_t i = 0; i < len; i++)
		line += record[i] == reader->dialect.eol;
	add_lines(sample, bytes->data + len, bytes->data + bytes->len, line);
	return sample;
}

/* A copy without the spaces and tabs around it. */
char *
sf_trimmed(const char *text)
{
	size_t len;

	text += strspn(text, " \t");
	for (len = strlen(text); len > 0 && sf_is_pad(text[len - 1]);)
		len--;
	return pnstrdup(text, len);
}

/* Splits one line of the sample. */
SfSampleFields
sf_sample_fields(const SfHintSample *sample, int line, const SfDialect *dialect)
{
	uint32 len = sample->lines[line].len + 1;
	uint32 nwords = len / 64 + 1;
	char *text = (char *) palloc0(len + 2 * SF_PADDING) + SF_PADDING;
	uint64 *bitmaps = palloc0(sizeof(uint64) * 3 * nwords);
	SfSplit split = {.seps = palloc(sizeof(uint32) * (len + SF_SEPS_SLACK)),
					 .coded = bitmaps,
					 .odd = bitmaps + nwords,
					 .foreign = bitmaps + nwords + nwords};
	SfSampleFields fields = {0};

	memcpy(text, sample->lines[line].text, len - 1);
	text[len - 1] = dialect->eol;
	sf_kernel_plain.split(dialect, text, len, &split);
	fields.count = split.nrecords == 1 ? split.nseps : 0;
	fields.values = palloc(sizeof(char *) * fields.count);
	fields.coded = palloc(sizeof(bool) * fields.count);
	for (uint32 i = 0, start = 0; i < fields.count;
		 start = split.seps[i++] + dialect->delimiter_len)
	{
		char *value = fields.values[i] = palloc0(split.seps[i] - start + 1);

		sf_decode_plain(dialect, text + start, split.seps[i] - start, value);
		fields.coded[i] = sf_bit(split.coded, split.seps[i]);
		fields.nfilled += value[strspn(value, " \t")] != '\0';
	}
	return fields;
}

/* An option with its value, as it is written in DDL. */
char *
sf_setting(const char *option, const char *value)
{
	StringInfo text = makeStringInfo();

	if (strcmp(value, "\t") == 0)
		return psprintf("%s E'\\t'", option);
	appendStringInfo(text, "%s '", option);
	for (; *value != '\0'; value++)
		appendBinaryStringInfo(text, *value == '\'' ? "''" : value, *value == '\'' ? 2 : 1);
	appendStringInfoChar(text, '\'');
	return text->data;
}

/* Joins settings as "a, b and c". */
char *
sf_list_settings(const List *settings)
{
	StringInfo text = makeStringInfo();

	for (int i = 0, count = list_length(settings); i < count; i++)
		appendStringInfo(text, "%s%s", i == 0 ? "" : (i == count - 1 ? " and " : ", "),
						 (char *) list_nth(settings, i));
	return text->data;
}

/* Adds a trial that differs from another by one option. */
static SfTrial *
add_trial(List **trials, const SfTrial *base, const char *option, const char *value)
{
	SfTrial *trial = palloc(sizeof(SfTrial));

	*trial =
		(SfTrial){base->dialect, lappend(list_copy(base->settings), sf_setting(option, value))};
	*trials = lappend(*trials, trial);
	return trial;
}

/* Adds a trial for each usual delimiter but the base's. */
static void
add_delimiters(List **trials, const SfTrial *base)
{
	static const char *const usual[] = {",", ";", "\t", "|", "||", "\x01", "~", "^", ":", " "};

	for (size_t i = 0; i < lengthof(usual); i++)
		if (!sf_spells(base->dialect.delimiter, base->dialect.delimiter_len, usual[i]) &&
			!(base->dialect.quoting && usual[i][0] == base->dialect.quote))
		{
			SfTrial *trial = add_trial(trials, base, "delimiter", usual[i]);

			if (usual[i][0] == '\x01')
				llast(trial->settings) = "delimiter E'\\x01'";
			trial->dialect.delimiter_len = (uint32) strlen(usual[i]);
			memcpy(trial->dialect.delimiter, usual[i], trial->dialect.delimiter_len);
		}
}

/* The ways in which a file might be split, likeliest first, beginning with the table's own. */
List *
sf_trials(const SfReader *reader)
{
	SfTrial *base = palloc0(sizeof(SfTrial));
	List *trials = list_make1(base);

	base->dialect = reader->dialect;
	if (base->dialect.backslashes)
	{
		base = add_trial(&trials, base, "format", "csv");
		base->dialect.backslashes = false;
		base->dialect.quoting = true;
		base->dialect.quote = base->dialect.escape = '"';
		if (!reader->options->delimiter_given)
			base->dialect.delimiter[0] = ',';
	}
	add_delimiters(&trials, base);
	if (base->dialect.quoting && base->dialect.quote == '"' && base->dialect.escape == '"')
	{
		SfDialect *single;

		add_trial(&trials, base, "escape", "\\")->dialect.escape = '\\';
		add_trial(&trials, base, "stray_quotes", "literal")->dialect.literal_quotes = true;
		single = &add_trial(&trials, base, "quote", "'")->dialect;
		single->quote = single->escape = '\'';
	}
	return trials;
}
