/*
 * rules.c
 *		Judging the reading that has won, whichever format proposed it.
 *
 * 1. It is convincing. Otherwise the table has a row of text for each line.
 * 2. It drops no record as a title, a header, a comment or a footer. Otherwise that choice is ruled
 *    out, and the layout is guessed again.
 * 3. It changes no value. Otherwise the column is text, and a notice names the option.
 *
 * What the caller has given is not judged.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/hsearch.h"

#include "format/footer.h"
#include "format/words.h"
#include "sniff/check.h"
#include "sniff/names.h"

/* Fields of more words than this, on average, are parts of sentences. */
#define MOST_WORDS 2

/* So many rows are quickly read again. */
#define FEW_ROWS 1000

/* A number that is written as 1.10, +1 or 1e3. A longer one is no version or code. */
typedef struct Spelling
{
	double key[2]; /* its column and its value */
	char text[32];
} Spelling;

typedef struct TwinSearch
{
	List *columns;   /* of SfGuessedColumn */
	List *suspects;  /* the indexes of those to search */
	HTAB *spellings; /* as many as work_mem holds */
	bool collects;   /* them, and does not yet compare the other numbers */
} TwinSearch;

/* Returns the number of words in a row. */
static int
count_words(const SfSampleRow *row)
{
	int count = 0;

	for (int i = 0; i < sf_row_width(row); i++)
		count += sf_count_words(sf_row_field(row, i)->text);
	return count;
}

/*
 * Returns whether delimited rows are a table, and not lines of text that happen to have commas.
 * Values that are not text, quotes or the caller's word prove it. Otherwise the rows must outnumber
 * the titles, and where a space follows each delimiter they must be even and have short fields.
 */
bool
sf_is_convincing(const SfGuess *guess, const SfSampleLayout *layout)
{
	const SfHeading *heading = &layout->heading;
	int nrows = list_length(layout->body);
	int nfields = 0;
	int nwords = 0;
	int nspaced = 0;
	int neven = 0;
	bool has_proof = sf_is_given(guess, "delimiter") || sf_is_given(guess, "header") ||
					 sf_is_given(guess, "format") || guess->types != NIL || guess->needs_quotes ||
					 layout->is_framed;

	for (int i = 0; i < heading->width; i++)
		has_proof |= heading->kinds[i] != SF_FIELD_TEXT;
	if (has_proof || heading->width == 1)
		return has_proof || heading->nrows > 0 || sf_row_at(layout->rows, 0)->quoted > 0;
	for (int i = 0; i < nrows; i++)
	{
		const SfSampleRow *row = sf_row_at(layout->body, i);

		nwords += count_words(row);
		nfields += sf_row_width(row);
		nspaced += sf_row_width(row) == 1 || sf_row_field(row, 1)->padded ||
				   (row->filled == 1 && strchr(row->start, ' ') != NULL);
		neven += sf_row_width(row) == heading->width;
	}
	if (nspaced * 2 <= nrows)
		return heading->first < nrows || (heading->nrows > 0 && (nrows > 0 || heading->first == 0));

	/* Below a header, a line or two may be a footer. */
	if (heading->nrows > 0 &&
		count_words(sf_row_at(layout->rows, heading->first)) <= heading->width * MOST_WORDS)
		return neven == nrows ||
			   (neven + 2 >= nrows && neven * 3 >= nrows * 2 && nfields < nrows * heading->width &&
				heading->evidence >= 2 * heading->width);
	return heading->first < nrows && neven == nrows && nwords <= nfields * MOST_WORDS;
}

/*
 * Returns whether the rows that a reading drops, from an index on and away from the table, start
 * with records. It takes two, since one may be a header of years or a row of sums.
 */
static bool
starts_with_records(List *rows, int index, int step)
{
	SfHeading heading = sf_find_heading(&(SfGuess){0}, rows);
	int count = 0;

	for (int i = index; i >= 0 && i < list_length(rows); i += step)
		if (sf_says_total(sf_row_field(sf_row_at(rows, i), 0)->text, false))
			return false;
	for (int i = index; i >= 0 && i < list_length(rows) && count < 2; i += step)
		if (sf_has_values(&heading, sf_row_at(rows, i)))
			count++;
		else if (!sf_is_rule(sf_row_at(rows, i)))
			break;
	return count == 2;
}

/* Returns the rows of a sample, with those that some options drop at its ends. */
static List *
all_rows(const SfSample *sample, SfOptions options)
{
	options.skip = options.header_count = options.skip_footer = 0;
	return sf_sample_rows(sample, &options, sample->line == 0 ? PG_INT32_MAX : FEW_ROWS);
}

/* Returns whether the titles and the header end in records. */
static bool
drops_first_records(const SfGuess *guess, const SfOptions *options, const SfSample *head)
{
	int64 nlines = options->skip + options->header_count;
	int count = guess->heading != NULL ? guess->heading->first + guess->heading->nrows : 0;
	List *rows;

	if (sf_is_given(guess, "skip") || sf_is_given(guess, "header") || Max(count, nlines) < 2)
		return false;
	rows = all_rows(head, *options);
	while (guess->heading == NULL && count < list_length(rows) &&
		   sf_row_at(rows, count)->line <= nlines)
		count++;
	return rows != NIL && starts_with_records(rows, count - 1, -1);
}

/* Returns a label of footers that a scan would find on a record at a file's end, or NULL. */
static char *
label_of_record(const SfGuess *guess, SfOptions options, const SfSample *tail)
{
	List *labels = options.footer_labels;
	List *records = sf_records_above_footer(guess, tail, &options);
	SfReader reader = {
		.options = &options, .dialect = sf_dialect_of(&options), .nfields = guess->heading->width};

	options.footer_notes = false;
	for (int i = 0; i < list_length(labels); i++)
	{
		options.footer_labels = list_make1(list_nth(labels, i));
		for (int j = 0; j < list_length(records); j++)
			if (sf_find_footer(&reader, sf_row_at(records, j)->start, sf_row_at(records, j)->len)
					.start == 0)
				return list_nth(labels, i);
	}
	return NULL;
}

/* Returns whether a footer's count or label drops records of a walk's file, and rules it out. */
static bool
drops_last_records(const SfFileWalk *walk, const SfOptions *options)
{
	SfGuess *guess = walk->guess;
	MemoryContext outer = MemoryContextSwitchTo(walk->scratch);
	SfSample tail = sf_sample_tail(guess, walk->input);
	char *label = options->skip_footer == 0 ? label_of_record(guess, *options, &tail) : NULL;
	List *rows;
	bool drops;

	tail.line = 0;
	rows = options->skip_footer > 0 ? all_rows(&tail, *options) : NIL;
	drops =
		rows != NIL && starts_with_records(rows, list_length(rows) - (int) options->skip_footer, 1);
	MemoryContextSwitchTo(outer);
	if (drops)
		guess->given = sf_with_option(guess->given, "skip_footer", "0");
	if (label != NULL)
		guess->record_labels = lappend(guess->record_labels, label);
	return drops || label != NULL;
}

/* Judges what a reading drops above the first row, which is in head, and below the last. */
SfRestart
sf_judge_ends(SfGuess *guess, const SfSample *head)
{
	const SfOptions *options = sf_guessed_options(guess);
	bool drops = drops_first_records(guess, options, head);

	if (drops)
		guess->given = sf_with_option(sf_with_option(guess->given, "skip", "0"), "header", "false");
	else if (!sf_is_given(guess, "skip_footer") && !sf_is_given(guess, "footer_labels") &&
			 (options->skip_footer > 1 || options->footer_labels != NIL))
		for (SfFileWalk walk = sf_begin_walk(guess, true); sf_walk_on(&walk);)
			drops = drops || drops_last_records(&walk, options);
	return drops ? SF_RESTART_LAYOUT : SF_RESTART_NOTHING;
}

/* Returns whether a line that the reader's window drops as a comment reads as a record. */
static bool
has_record_in_comments(const SfGuess *guess, const SfReader *reader)
{
	const char *comment = reader->options->comment;
	SfReaderView view = sf_reader_view(reader);
	const char *end = view.text + view.len;
	SfOptions options = *reader->options;
	StringInfo lines = makeStringInfo();
	SfSample sample;
	List *rows;

	for (const char *p = view.text, *eol; (eol = memchr(p, reader->dialect.eol, end - p)) != NULL;
		 p = eol + 1)
		if (strncmp(p, comment, strlen(comment)) == 0 && p[strlen(comment)] > ' ' && p[1] != '#')
			appendBinaryStringInfo(lines, p, (int) (eol + 1 - p));
	options.comment = NULL;
	options.skip_footer = 0;
	sample = sf_make_sample(lines->data, lines->len, true);
	rows = sf_sample_rows(&sample, &options, PG_INT32_MAX);
	for (int i = 0; i < list_length(rows); i++)
		if (sf_comment_prefix(sf_row_at(rows, i)->start) &&
			sf_is_marked_record(guess->heading, sf_row_at(rows, i)))
			return true;
	return false;
}

/* Judges what a reading drops among the rows of the reader's batch. */
SfRestart
sf_judge_comments(SfGuess *guess, const SfReader *reader)
{
	MemoryContext outer;

	if (guess->heading == NULL || !sf_reader_view(reader).has_comments || guess->hash_rows ||
		sf_is_given(guess, "comment"))
		return SF_RESTART_NOTHING;
	outer = MemoryContextSwitchTo(sf_new_context("comments"));
	guess->hash_rows = has_record_in_comments(guess, reader);
	MemoryContextDelete(MemoryContextSwitchTo(outer));
	return guess->hash_rows ? SF_RESTART_LAYOUT : SF_RESTART_NOTHING;
}

/* Doubts a column that has a value's number in another spelling, as versions and codes do. */
static void
find_twin(TwinSearch *search, int index, const char *text, uint32 len)
{
	SfGuessedColumn *column = list_nth(search->columns, index);
	Spelling own = {.key = {index}};
	bool has_room = hash_get_num_entries(search->spellings) <
					work_mem * (int64) 1024 / (2 * (int64) sizeof(own));
	const char *point;
	Spelling *known;
	bool found;
	char *end;

	sf_strip_spaces(&text, &len);
	memcpy(own.text, text, len < sizeof(own.text) ? len : 0);
	point = own.text + strspn(own.text, "0123456789");
	if (search->collects && own.text[0] != '+' && strpbrk(point, "eE") == NULL &&
		!(point[0] == '.' && point[1] > '0' && strcmp(point + 2, "0") == 0))
		return;
	own.key[1] = strtod(own.text, &end);
	if (end == own.text || *end != '\0')
		return;
	known = hash_search(search->spellings, own.key,
						search->collects && has_room ? HASH_ENTER : HASH_FIND, &found);
	if (known != NULL && !found)
		*known = own;
	else if (known != NULL && strcmp(known->text, own.text) != 0)
		column->doubt = (SfNotice){
			.message = psprintf("to tell %s from %s", known->text, own.text),
			.hint = "If they are the same, make the column numeric with the option types."};
}

/* See SfBatchCallback. */
static bool
find_twins(SfTrial *trial)
{
	TwinSearch *search = trial->state;
	ListCell *cell;

	foreach (cell, search->suspects)
	{
		const SfNotice *doubt =
			&((SfGuessedColumn *) list_nth(search->columns, lfirst_int(cell)))->doubt;
		const SfFields *fields = sf_trial_extract(trial, lfirst_int(cell));

		for (int row = 0; row < trial->reader->nrows && doubt->message == NULL; row++)
			if (fields->state[row] == 0)
				find_twin(search, lfirst_int(cell), fields->text[row], fields->len[row]);
		if (doubt->message != NULL)
			search->suspects = foreach_delete_current(search->suspects, cell);
	}
	return search->suspects != NIL;
}

/* Reads the files again for the columns that mix spellings which could be those of one number. */
static void
doubt_twins(SfGuess *guess, const SfOptions *options, const SfProfile *profiles, int64 nrows)
{
	HASHCTL control = {.keysize = offsetof(Spelling, text),
					   .entrysize = sizeof(Spelling),
					   .hcxt = CurrentMemoryContext};
	TwinSearch search = {.columns = guess->columns,
						 .spellings = hash_create("simd_fdw spellings", 64, &control,
												  HASH_ELEM | HASH_BLOBS | HASH_CONTEXT)};

	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfNumberProfile *number = &profiles[i].number;
		const uint32 *places = number->places[0];

		/* The second test is for values like 1.10 beside others like 1.1 or 1.100. */
		if (profiles[i].kind == SF_VALUE_NUMBER && !number->declared &&
			((number->sizes[1] & (nrows <= FEW_ROWS ? PG_UINT64_MAX : number->sizes[0])) != 0 ||
			 ((places[1] & 1 << 2) && (places[0] & 1 << 1 || places[1] >= 1 << 3))))
			search.suspects = lappend_int(search.suspects, i);
	}
	for (int round = 0; round < 2 && search.suspects != NIL; round++)
	{
		SfTrial *trial = sf_trial_create(options, find_twins, NULL, &search);

		search.collects = round == 0;
		trial->max_rows = guess->sample_rows;
		sf_trial_read_files(trial, guess, guess->files);
	}
	hash_destroy(search.spellings);
}

/* Gives each column the type that its profile of so many rows proposes, unless that is in doubt. */
void
sf_judge_values(SfGuess *guess, SfOptions *options, const SfProfile *profiles, int64 nrows)
{
	SfHabits habits;

	doubt_twins(guess, options, profiles, nrows);
	habits = sf_guess_habits(guess, options, profiles);
	for (int i = 0; i < options->ncolumns; i++)
	{
		SfGuessedColumn *column = list_nth(guess->columns, i);

		if (profiles[i].date.has_nanoseconds && profiles[i].kind != SF_VALUE_TEXT &&
			!OidIsValid(profiles[i].declared) && !sf_is_given(guess, "timestamp_format"))
			column->doubt = (SfNotice){
				.message = "to keep its nanoseconds",
				.hint =
					"To round them to microseconds, give it a time type with the option types."};
		if (column->doubt.message == NULL)
			sf_type_column(guess, column, &profiles[i], &habits);
		if (column->doubt.message != NULL)
			sf_add_notice(
				guess, psprintf("column \"%s\" is text, %s", column->name, column->doubt.message),
				column->doubt.hint);
	}
}
