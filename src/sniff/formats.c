/*
 * formats.c
 *		Asking the recogniser of each format in turn.
 */
#include "postgres.h"

#include "sniff/fixed.h"
#include "sniff/formats.h"
#include "sniff/json.h"
#include "sniff/log.h"
#include "sniff/log_postgres.h"

#define MAX_HEAD_LINES 1000

typedef struct Recogniser
{
	const char *format;
	bool (*guess)(SfGuess *guess, const SfFileHead *head);
	bool is_certain; /* it does not take a delimited file for its own */
} Recogniser;

static const Recogniser recognisers[] = {{"json", sf_guess_json, true},
										 {"log", sf_guess_log, true},
										 {"csv", sf_guess_csvlog, true},
										 {"fixed", sf_guess_report, true},
										 {"fixed", sf_guess_fixed, false}};

/* The lines of a sample. The last is left out if it may be cut short. */
static List *
lines_of(const SfGuess *guess, const SfSample *sample)
{
	const char *comment = sf_option_in(guess->given, "comment");
	const char *end = sample->text + sample->len;
	int64 number = sample->line;
	List *lines = NIL;

	for (const char *p = sample->text; p < end && list_length(lines) < MAX_HEAD_LINES; number++)
	{
		const char *eol = memchr(p, sample->eol, end - p);
		size_t len = (eol != NULL ? eol : end) - p;

		if (eol == NULL && !sample->whole)
			break;
		if (p == sample->gap)
			number += sample->nomitted;
		for (; len > 0 && *p == '\f'; len--)
			p++;
		while (len > 0 && p[len - 1] == '\r')
			len--;
		if (strspn(p, " \t\f\x1a") < len && !(comment && strncmp(p, comment, strlen(comment)) == 0))
			lines = lappend(lines, sf_copy_text_line(p, len, number));
		p = eol != NULL ? eol + 1 : end;
	}
	return lines;
}

/* Asks the recognisers that are certain, or else the others, and that of a given format. */
static bool
recognise(SfGuess *guess, const SfSample *sample, bool certain)
{
	const char *given = sf_option_in(guess->given, "format");
	SfFileHead head = {sample, lines_of(guess, sample), given != NULL};
	const char *header = sf_option_in(guess->given, "header");
	const SfOptions *with_header = sf_options_parse(sf_with_option(NIL, "header", header));

	/* A header says that the file is a table, and one that is matched that it is delimited. */
	if (given == NULL &&
		(with_header->header != SF_HEADER_SKIP || (certain && with_header->header_count > 0)))
		return false;
	for (size_t i = 0; i < lengthof(recognisers); i++)
	{
		const Recogniser *recogniser = &recognisers[i];
		bool may_ask = given != NULL
						   ? strcmp(given, recogniser->format) == 0
						   : recogniser->is_certain == certain &&
								 sf_options_allow_format(guess->given, recogniser->format);

		if (may_ask && recogniser->guess(guess, &head))
			return true;
	}
	return false;
}

bool
sf_guess_record_format(SfGuess *guess, const SfSample *head)
{
	return recognise(guess, head, true);
}

bool
sf_guess_aligned_format(SfGuess *guess, const SfSample *head)
{
	return recognise(guess, head, false);
}
