/*
 * layout_hints.c
 *		The options of a table that would let a bad record be read.
 *
 * The text around the record is sniffed as for inference, and the options that come out otherwise
 * than the table has them are tried. A hint names only those that it takes to read the record.
 */
#include "postgres.h"

#include "common/option_values.h"
#include "sniff/changes.h"
#include "sniff/check.h"
#include "sniff/failure.h"
#include "sniff/names.h"
#include "store/files.h"

/* The options that sniffing sets, what they are if it does not, and why a table may need them. */
static const struct
{
	const char *name;
	const char *usual;
	bool holds_throughout; /* so rows that were read without it speak against it */
	const char *finding;
} layout_options[] = {
	{"format", NULL, true, "The file seems to be in another format."},
	{"delimiter", NULL, true, "The fields seem to have another delimiter."},
	{"quote", "\"", false, "The file seems to use quotes in another way."},
	{"escape", NULL, false, "Quotes seem to be escaped with a backslash."},
	{"backslash_escapes", "false", false, "Backslashes seem to be escapes, as MySQL writes them."},
	{"formula_text", NULL, false, "Fields are written as =\"text\", as for Excel."},
	{"stray_quotes", "keep", false, "Quotes inside fields seem to be data."},
	{"trim", NULL, false, "The fields have spaces around them."},
	{"comment", NULL, false, "Some lines look like comments."},
	{"trailing_delimiter", "false", true, "The records end in a delimiter."},
	{"row_names", "false", true, "The header is one name short, as R writes it."},
};

/* Returns whether a header has a column under any of its names. */
static bool
is_named(const SfColumnOptions *column, SfLabelSet header)
{
	for (int i = 0; i < list_length(column->header_names); i++)
		if (sf_has_label(header, list_nth(column->header_names, i)))
			return true;
	return false;
}

/* Returns how many columns some labels name, and says whether those are all that must be named. */
static int
count_named(const SfOptions *options, List *labels, bool *all)
{
	SfLabelSet header = sf_label_set(labels);
	int count = 0;

	*all = true;
	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];

		if (column->source == SF_SOURCE_FIELD && is_named(column, header))
			count++;
		else if (column->source == SF_SOURCE_FIELD && !column->optional)
			*all = false;
	}
	*all &= count > 0;
	return count;
}

/* Returns a row's fields as labels. */
static List *
labels_in(const SfSampleRow *row)
{
	return sf_read_labels(list_make1((void *) row), &(SfHeading){.nrows = 1});
}

/* Lets the first row that names all columns be the header, whatever sniffing took it for. */
static bool
find_named_header(const SfOptions *options, SfSampleLayout *layout)
{
	bool all;

	count_named(options, layout->labels, &all);
	for (int i = 0; i < Min(list_length(layout->rows), SF_MAX_TITLE_LINES) && !all; i++)
		if (sf_count_fields(sf_row_at(layout->rows, i), SF_FIELD_TEXT) > 0 &&
			count_named(options, labels_in(sf_row_at(layout->rows, i)), &all) > 0 && all)
		{
			layout->heading.first = i;
			layout->heading.nrows = 1;
		}
	return all;
}

/* Returns the options of the dialect that sniffing set otherwise than the table has them. */
static List *
dialect_changes(const SfFailure *failure, const SfGuess *guess, bool near_start)
{
	List *given = failure->reader->options->given;
	List *changes = NIL;

	for (size_t i = 0; i < lengthof(layout_options); i++)
	{
		const char *own = sf_option_in(given, layout_options[i].name);
		const char *value = sf_option_in(guess->options, layout_options[i].name);

		if (value == NULL && own != NULL)
			value = layout_options[i].usual;
		if (value != NULL && (own == NULL || strcmp(own, value) != 0) &&
			(near_start || !layout_options[i].holds_throughout))
			changes = sf_with_option(changes, layout_options[i].name, value);
	}
	return changes;
}

/* Adds the changes that lead to the header, or to the first row if there is none. */
static List *
add_heading_changes(const SfFailure *failure, const SfSampleLayout *layout, bool named,
					List *changes)
{
	const SfOptions *options = failure->reader->options;
	const SfHeading *heading = &layout->heading;
	bool has_header = options->header != SF_HEADER_SKIP || options->header_count > 0;
	const SfSampleRow *second =
		sf_row_at(layout->rows, Min(heading->first + 1, list_length(layout->rows) - 1));
	int64 above = sf_row_at(layout->rows, heading->first)->line - 1;

	if (named && options->header != SF_HEADER_NAMES)
		changes = sf_with_option(changes, "header", "names");
	else if (!has_header && heading->proven)
		changes = sf_with_option(changes, "header", "true");

	/* A row right below the header that failed and has no values is more of the header. */
	if (heading->nrows > 1 ||
		(heading->nrows == 1 && second->line == failure->line && second != llast(layout->rows) &&
		 sf_count_fields(second, SF_FIELD_TEXT) == second->filled && second->filled > 1 &&
		 sf_row_width(second) == heading->width))
		changes = sf_with_option(changes, "skip_after_header",
								 psprintf("%d", Max(heading->nrows - 1, 1)));
	if (above != options->skip && (heading->first > 0 || above < options->skip))
		changes = sf_with_option(changes, "skip", psprintf("%lld", (long long) above));
	return changes;
}

/* Words the hint for changes that work. */
static const char *
describe_changes(List *changes, const SfSampleLayout *layout)
{
	const char *header = sf_option_in(changes, "header");
	long long line = sf_row_at(layout->rows, layout->heading.first)->line;
	const char *finding = NULL;

	if (header != NULL)
		finding = psprintf("Line %lld %s.", line,
						   strcmp(header, "names") == 0 ? "has the columns' names"
														: "looks like a header");
	for (size_t i = 0; i < lengthof(layout_options) && finding == NULL; i++)
		if (sf_option_in(changes, layout_options[i].name) != NULL)
			finding = layout_options[i].finding;
	if (finding == NULL && sf_option_in(changes, "skip") != NULL)
		finding = psprintf("The table seems to start on line %lld.", line);
	return psprintf("%s Set %s.",
					finding != NULL ? finding : "The header seems to have a second row.",
					sf_write_changes(changes));
}

/* Returns the hint for a column whose name is not in the header, or is there twice; or NULL. */
static const char *
missing_name_hint(const SfFailure *failure, List *labels)
{
	const SfOptions *options = failure->reader->options;
	const SfColumnOptions *wanted = &options->columns[failure->column];
	bool has_members = failure->reader->input->member != NULL;
	bool is_array = list_length(wanted->header_names) > 1;
	const char *nearest = NULL;
	int least = PG_INT32_MAX;
	List *names = NIL;
	SfLabelSet taken;
	bool all;

	if (is_named(wanted, sf_label_set(labels)))
		return sf_are_distinct(labels) ? NULL
									   : "To take the columns by position, set header 'true'.";
	for (int i = 0; i < options->ncolumns; i++)
		names = list_concat(names, options->columns[i].header_names);
	taken = sf_label_set(names);
	for (int i = 0; i < list_length(labels); i++)
	{
		int distance = sf_label_distance(list_nth(labels, i), wanted->header_name);

		if (distance < least && !sf_has_label(taken, list_nth(labels, i)))
		{
			nearest = list_nth(labels, i);
			least = distance;
		}
	}

	/* Other files may have the names that the column has now. */
	if (nearest != NULL &&
		(has_members || is_array ||
		 (options->filename != NULL && sf_is_pattern(&options->root, options->filename))))
		nearest = sf_array_literal(
			lappend(list_copy_tail(wanted->header_names, is_array), (char *) nearest));
	if (nearest != NULL)
		return psprintf("The header has a similar name. Set %s on column \"%s\".",
						sf_write_changes(sf_with_option(NIL, "header_name", nearest)),
						wanted->name);
	if (count_named(options, labels, &all) > 0)
		return NULL;
	return psprintf("No column's name is there. %s If it has other names, set header_name on the "
					"columns.",
					has_members ? "To read only some members, set archive_members."
								: "If the file has no header, set header 'false'.");
}

/* Returns the hint for a file that sniffing takes for one of the formats that are not delimited. */
static const char *
other_format_hint(const SfGuess *guess)
{
	if (sf_format_of(sf_options_parse(guess->options))->delimited)
		return NULL;
	return psprintf("The file looks like format '%s'. simd_fdw_infer shows a table that reads it.",
					sf_option_in(guess->options, "format"));
}

/* Returns the hint for a first row that another delimiter splits, though not as the table needs. */
static const char *
width_hint(const SfFailure *failure, const SfGuess *guess, const SfSampleLayout *layout)
{
	const char *delimiter = sf_option_in(guess->options, "delimiter");

	if (layout->width == 1 || layout->width == (int) failure->reader->nfields ||
		failure->row == NULL || sf_row_width(failure->row) > 1 ||
		delimiter[0] == failure->reader->dialect.delimiter[0])
		return NULL;
	return psprintf("With %s the records have %d fields, and the table takes %u.",
					sf_write_changes(sf_with_option(NIL, "delimiter", delimiter)), layout->width,
					failure->reader->nfields);
}

/* Returns a hint from the layout of the file's head, or NULL. */
static const char *
head_hint(SfFailure *failure, SfGuess *guess, SfSampleLayout *layout)
{
	const SfOptions *options = failure->reader->options;
	bool lacks_name =
		failure->fault != NULL && failure->fault->kind == SF_FAULT_HEADER && failure->column >= 0;
	bool named = find_named_header(options, layout);
	List *changes =
		add_heading_changes(failure, layout, named, dialect_changes(failure, guess, true));

	/* A header of text would pass for a row, so its option is named even if nothing fails. */
	if (named || !lacks_name)
		changes = sf_needed_changes(changes, options->header_count == 0 ? "header" : NULL,
									sf_try_on_head, failure);

	/* For a comment at the top, comment is the better option. */
	if (list_length(changes) == 1 && sf_option_in(changes, "skip") != NULL && !lacks_name &&
		failure->row != NULL && sf_comment_prefix(failure->row->start) != NULL)
		return NULL;
	if (changes != NIL && (named || !lacks_name))
		return describe_changes(changes, layout);
	if (lacks_name)
		return missing_name_hint(
			failure, layout->labels != NIL ? layout->labels : labels_in(linitial(layout->rows)));
	return width_hint(failure, guess, layout);
}

/* Returns a hint with a finding if some changes make the record read, or else NULL. */
static const char *
try_hint(SfFailure *failure, const char *finding, List *changes)
{
	changes = sf_needed_changes(changes, NULL, sf_try_on_rest, failure);
	return changes != NIL ? psprintf("%s Set %s.", finding, sf_write_changes(changes)) : NULL;
}

/* Returns the hint for a stray quote in a file that seems to have no quoting, though it may. */
static const char *
stray_quote_hint(SfFailure *failure)
{
	const char *hint;

	if (failure->row != NULL && !failure->row->refused &&
		(hint = try_hint(failure, "Quotes inside fields seem to be data.",
						 sf_with_option(NIL, "stray_quotes", "literal"))) != NULL)
		return psprintf("%s If the file has no quoting, set quote ''.", hint);
	hint =
		try_hint(failure, "The file seems to have no quoting.", sf_with_option(NIL, "quote", ""));
	return hint != NULL ? psprintf("%s If other fields are quoted, set stray_quotes 'copy'.", hint)
						: NULL;
}

/* Returns a hint about the format, the dialect, the titles or the header, or NULL. */
const char *
sf_layout_hint(SfFailure *failure)
{
	bool has_head = failure->head.text != NULL;
	const SfSample *sample = has_head ? &failure->head : &failure->rest;
	SfGuess guess = {.options = sf_with_option(NIL, "format", "csv")};
	SfSampleLayout layout;
	const char *hint;
	List *changes;

	if (has_head && !sf_choose_reading(&guess, sample) && other_format_hint(&guess) != NULL)
		return other_format_hint(&guess);
	if (sf_option_in(guess.options, "delimiter") == NULL)
		sf_guess_dialect(&guess, sample);

	if (failure->fault != NULL && failure->fault->kind == SF_FAULT_STRAY_QUOTE &&
		sf_options_parse(guess.options)->quote[0] == '\0' &&
		(hint = stray_quote_hint(failure)) != NULL)
		return hint;
	layout = sf_guess_records(&guess, sample);
	if (layout.rows == NIL)
		return NULL;
	if (has_head)
		return head_hint(failure, &guess, &layout);
	if (failure->fault != NULL && failure->fault->in_header)
		return NULL;

	/* A pipe cannot be read again, but its first row may come after no more than a header. */
	changes = dialect_changes(failure, &guess, failure->line <= failure->reader->options->skip + 2);
	changes = sf_needed_changes(changes, NULL, sf_try_on_rest, failure);
	return changes != NIL ? describe_changes(changes, &layout) : NULL;
}

/* Returns the hint for a record that is a part of a footer, or NULL. */
static const char *
footer_hint(SfFailure *failure)
{
	const SfOptions *options = failure->reader->options;
	SfHeading heading = {.width = (int) failure->reader->nfields + options->trailing_delimiter};
	SfSampleFooter footer;
	List *changes;

	if (!failure->rest.whole || heading.width == 0 || failure->line <= options->skip + 1)
		return NULL;

	/* If it was the first field's value that failed, text is out of place there. */
	heading.kinds = palloc(sizeof(SfFieldKind));
	heading.kinds[0] = failure->fault == NULL && failure->reader->field_of[failure->column] == 0
						   ? SF_FIELD_NUMBER
						   : SF_FIELD_TEXT;
	footer =
		sf_sample_footer(&failure->rest, sf_options_parse(sf_options_for_rest(failure)), &heading);
	if (footer.first == NULL)
		return NULL;
	changes = sf_with_option(NIL, "footer_notes", "true");
	if (footer.labels != NIL)
		changes = sf_with_option(
			changes, "footer_labels",
			sf_array_literal(list_concat_copy(options->footer_labels, footer.labels)));
	return try_hint(failure, "The line looks like a part of a footer.", changes);
}

/* Returns a hint for a line that is no row: a comment, a footer, the header again; or NULL. */
const char *
sf_line_hint(SfFailure *failure)
{
	const SfOptions *options = failure->reader->options;
	bool keeps_repeats = options->repeated_header == SF_REPEATED_KEEP && options->write_to == NULL;
	const SfSampleRow *row = failure->row;
	const char *hint = NULL;
	bool all;

	if (failure->rest.has_control_z && failure->len > 0 &&
		failure->record[failure->len - 1] == '\x1a' && !options->ignore_control_z)
		return "The file ends in Ctrl-Z, as under DOS. Set ignore_control_z 'true'.";
	if (row == NULL || (failure->fault != NULL && failure->fault->in_header))
		return NULL;
	if (row->filled == 0)
		hint = try_hint(failure, "The record is empty.",
						sf_with_option(NIL, "skip_empty_rows", "true"));
	if (hint == NULL && sf_comment_prefix(row->start) != NULL && options->comment == NULL)
		hint = try_hint(failure, "The line looks like a comment.",
						sf_with_option(NIL, "comment", sf_comment_prefix(row->start)));
	if (hint == NULL && failure->fault != NULL && failure->fault->kind == SF_FAULT_EXTRA_DATA &&
		sf_ends_in_empty_fields(failure->reader, row))
		hint = try_hint(failure, "The fields that are too many are empty.",
						sf_with_option(NIL, "ignore_trailing_empty", "true"));
	if (hint == NULL)
		hint = footer_hint(failure);
	if (hint == NULL && count_named(options, labels_in(row), &all) > 0 && all)
		hint = psprintf("The header is repeated here. To drop such records, set %s.",
						keeps_repeats ? "repeated_header 'drop'" : "on_error 'ignore'");
	if (hint == NULL && failure->unfinished &&
		memchr(failure->record, failure->reader->dialect.eol, failure->len - 1) == NULL)
		hint = "The last line has no line end. If the file is still being written, set "
			   "unfinished_line 'skip'.";
	return hint;
}
