/*
 * layout_hints.c
 *		The options of a table that would let a bad record be read.
 *
 * Inference runs on the text around the record: its steps for a sample, and then those for a record
 * that the sample did not foresee. What they would set otherwise than the table has it is tried.
 */
#include "postgres.h"

#include "common/option_values.h"
#include "sniff/failure.h"
#include "sniff/names.h"
#include "store/files.h"

/* The options that sniffing sets, and what they are if it does not. */
static const struct
{
	const char *name;
	const char *usual;
	bool holds_throughout; /* so rows that were read without it speak against it */
} layout_options[] = {
	{"format", NULL, true},
	{"delimiter", NULL, true},
	{"quote", "\"", false},
	{"escape", NULL, false},
	{"backslash_escapes", "false", false},
	{"formula_text", NULL, false},
	{"stray_quotes", "keep", false},
	{"trim", NULL, false},
	{"comment", NULL, false},
	{"trailing_delimiter", "false", true},
	{"row_names", "false", true},
};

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

/* Tries the dialect, a header, and the lines that lead to the first row. */
static bool
try_heading(SfFailure *failure, const SfGuess *guess, const SfSampleLayout *layout,
			const char *header)
{
	const SfOptions *options = failure->reader->options;
	const SfHeading *heading = &layout->heading;
	List *changes = sf_with_option(dialect_changes(failure, guess, true), "header", header);
	const SfSampleRow *second =
		sf_row_at(layout->rows, Min(heading->first + 1, list_length(layout->rows) - 1));
	int64 above = sf_row_at(layout->rows, heading->first)->line - 1;

	/* A row right below the header that failed and has no values is more of the header. */
	if (heading->nrows > 1 ||
		(heading->nrows == 1 && second->line == failure->line && second != llast(layout->rows) &&
		 sf_count_fields(second, SF_FIELD_TEXT) == second->filled && second->filled > 1 &&
		 sf_row_width(second) == heading->width))
		changes = sf_with_option(changes, "skip_after_header",
								 psprintf("%d", Max(heading->nrows - 1, 1)));

	/* For a comment at the top, comment is the better option. */
	if (above != options->skip && (heading->first > 0 || above < options->skip) &&
		(header != NULL || failure->row == NULL || sf_comment_prefix(failure->row->start) == NULL))
		changes = sf_with_option(changes, "skip", psprintf("%lld", (long long) above));
	return sf_hint_at_changes(failure, sf_try_on_head, changes);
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
	bool has_some = false;

	if (sf_has_label(labels, wanted->header_name))
		return sf_are_distinct(labels) ? NULL
									   : "To take the columns by position, set header 'true'.";
	for (int i = 0; i < options->ncolumns; i++)
		names = list_concat(names, options->columns[i].header_names);
	for (int i = 0; i < list_length(labels); i++)
	{
		int distance = sf_label_distance(list_nth(labels, i), wanted->header_name);

		has_some |= sf_has_label(names, list_nth(labels, i));
		if (distance < least && !sf_has_label(names, list_nth(labels, i)))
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
						sf_write_option("header_name", nearest), wanted->name);
	if (has_some)
		return NULL;
	return psprintf("No column's name is there. %s If it has other names, set header_name on the "
					"columns.",
					has_members ? "To read only some members, set archive_members."
								: "If the file has no header, set header 'false'.");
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
					sf_write_option("delimiter", delimiter), layout->width,
					failure->reader->nfields);
}

/* Finds a hint in the layout of the file's head. The reader itself seeks the names. */
static void
find_head_hint(SfFailure *failure, const SfGuess *guess, const SfSampleLayout *layout)
{
	const SfOptions *options = failure->reader->options;
	bool lacks_header = options->header == SF_HEADER_SKIP && options->header_count == 0;
	const char *hint;

	if ((options->header != SF_HEADER_NAMES && try_heading(failure, guess, layout, "names")) ||
		try_heading(failure, guess, layout, lacks_header && layout->heading.proven ? "true" : NULL))
		return;
	if (failure->fault == NULL || failure->fault->kind != SF_FAULT_HEADER || failure->column < 0)
		hint = width_hint(failure, guess, layout);
	else
		hint = missing_name_hint(failure,
								 layout->labels != NIL
									 ? layout->labels
									 : sf_read_labels(layout->rows, &(SfHeading){.nrows = 1}));
	failure->hint = hint != NULL ? hint : failure->hint;
}

/* Returns what inference would change for the fault, short of dropping or making up values. */
static List *
fault_changes(const SfFailure *failure)
{
	List *options = sf_options_for_rest(failure);
	SfGuess guess = {.options = options,
					 .given = sf_with_option(NIL, "null_padding", "false"),
					 .has_header = true,
					 .heading = &(SfHeading){0},
					 .needs_quotes = true};

	if (failure->fault != NULL && !sf_is_about_bytes(failure->fault))
		sf_adjust_for_fault(&guess, failure->reader, failure->fault);
	return list_difference_ptr(guess.options, options);
}

/* Finds a hint about the format, the dialect, the titles or the header, if there is one. */
void
sf_find_layout_hint(SfFailure *failure)
{
	bool has_head = failure->head.text != NULL;
	const SfSample *sample = has_head ? &failure->head : &failure->rest;
	SfGuess guess = {.options = sf_with_option(NIL, "format", "csv")};
	SfSampleLayout layout;

	if (has_head && !sf_choose_reading(&guess, sample) &&
		!sf_format_of(sf_options_parse(guess.options))->delimited)
	{
		failure->hint =
			psprintf("The file looks like format '%s'. simd_fdw_infer shows a table that reads it.",
					 sf_option_in(guess.options, "format"));
		return;
	}
	if (sf_option_in(guess.options, "delimiter") == NULL)
		sf_guess_dialect(&guess, sample);

	/* Without quoting, values would keep their outer quotes, so a milder change comes first. */
	if (sf_options_parse(guess.options)->quote[0] == '\0' &&
		sf_hint_at_changes(failure, sf_try_on_rest, fault_changes(failure)))
		return;
	layout = sf_guess_records(&guess, sample);
	if (layout.rows != NIL && has_head)
		find_head_hint(failure, &guess, &layout);

	/* A pipe cannot be read again, but its first row may come after no more than a header. */
	else if (layout.rows != NIL && (failure->fault == NULL || !failure->fault->in_header))
		sf_hint_at_changes(
			failure, sf_try_on_rest,
			dialect_changes(failure, &guess, failure->line <= failure->reader->options->skip + 2));
}

/* Returns the changes for a record that is a part of a footer, or NIL. */
static List *
footer_changes(const SfFailure *failure)
{
	const SfOptions *options = failure->reader->options;

	/* If it was the first field's value that failed, text is out of place there. */
	SfFieldKind kind = failure->fault == NULL && failure->reader->field_of[failure->column] == 0
						   ? SF_FIELD_NUMBER
						   : SF_FIELD_TEXT;
	SfHeading heading = {.width = (int) failure->reader->nfields + options->trailing_delimiter,
						 .kinds = &kind};
	SfSampleFooter footer;

	if (!failure->rest.whole || heading.width == 0 || failure->line <= options->skip + 1)
		return NIL;
	footer =
		sf_sample_footer(&failure->rest, sf_options_parse(sf_options_for_rest(failure)), &heading);
	return sf_with_option(
		sf_with_option(NIL, "footer_notes", footer.first != NULL ? "true" : NULL), "footer_labels",
		footer.labels != NIL
			? sf_array_literal(list_concat_copy(options->footer_labels, footer.labels))
			: NULL);
}

/* Returns a hint for a record that is unlike the others, or is no row at all; or NULL. */
const char *
sf_line_hint(SfFailure *failure)
{
	const SfOptions *options = failure->reader->options;
	bool keeps_repeats = options->repeated_header == SF_REPEATED_KEEP && options->write_to == NULL;
	const SfSampleRow *row = failure->row;
	List *proposals;

	if (failure->rest.has_control_z && failure->len > 0 &&
		failure->record[failure->len - 1] == '\x1a' && !options->ignore_control_z)
		return "The file ends in Ctrl-Z, as under DOS. Set ignore_control_z 'true'.";
	if (row == NULL || (failure->fault != NULL && failure->fault->in_header))
		return NULL;
	proposals = list_make4(sf_with_option(NIL, "skip_empty_rows", row->filled == 0 ? "true" : NULL),
						   sf_with_option(NIL, "comment",
										  options->comment == NULL && !sf_has_weak_mark(row)
											  ? sf_comment_prefix(row->start)
											  : NULL),
						   fault_changes(failure), footer_changes(failure));
	for (int i = 0; i < list_length(proposals); i++)
		if (sf_hint_at_changes(failure, sf_try_on_rest, list_nth(proposals, i)))
			return failure->hint;
	if (sf_repeats_header(failure))
		return psprintf("The header is repeated here. To drop such records, set %s.",
						keeps_repeats ? "repeated_header 'drop'" : "on_error 'ignore'");
	if (failure->unfinished &&
		memchr(failure->record, failure->reader->dialect.eol, failure->len - 1) == NULL)
		return "The last line has no line end. If the file is still being written, set "
			   "unfinished_line 'skip'.";
	return NULL;
}
