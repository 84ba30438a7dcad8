/*
 * log_split.c
 *		Splitting a line by a log's template.
 *
 * A field usually ends where the text after its variable first follows a whole value. So it does
 * not end inside a time, a list, an address in brackets or a request line. Nearly every line fits
 * that way, and most of its fields take a shortcut.
 *
 * If a line does not, then a value holds the text that should follow it, or an empty one looks like
 * padding. All the other ends that the variables' shapes allow are then tried, and the line fits if
 * exactly one choice of them does. Only text that a client sends is free enough to take in its
 * neighbour's, so a line of some other log is still refused.
 */
#include "core/log_template.h"

#include "core/fields.h"
#include "core/find_byte.h"

/*
 * What a search may spend, counted in bytes that it looks at. That is enough for any one odd value,
 * and keeps the time linear whatever the template is.
 */
#define LEAST_EFFORT 65536
#define EFFORT_PER_BYTE 64
#define EFFORT_OF_TRY 16

/* The search for a reading other than the usual one. */
typedef struct Search
{
	const SfLogTemplate *template;
	const char *line;
	const char *end;
	bool is_lenient; /* a line may be short or long, if the template allows that */
	int64_t effort;  /* that is left */
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];

	/* How many readings fit, and the last of them. */
	int nfound;
	SfLogFit fit;
	int nfields;
	SfFieldSpan found[SF_MAX_LOG_VARIABLES];
} Search;

/* Does the text from start to end hold nothing but these bytes and digits? */
static inline bool
is_digits_or(const char *start, const char *end, const char *others)
{
	for (; start < end; start++)
		if ((*start < '0' || *start > '9') && strchr(others, *start) == NULL)
			return false;
	return true;
}

/* How far the value at start reaches at least, by what it looks like. */
static inline const char *
least_end(const SfLogVariable *variable, const char *start, const char *end)
{
	const char *p = start;

	if (variable->shape == SF_LOG_TIME)
		return sf_log_time_end(&variable->time, start, end, variable->stop);
	if (variable->shape == SF_LOG_REQUEST && variable->stop == ' ')
	{
		p = sf_find_byte(p, end, ' ', ' ', ' ');
		p = sf_find_byte(p + 1, end, ' ', ' ', ' ');
		return end - p > 5 && memcmp(p, " HTTP/", 6) == 0 ? p + 1 : start;
	}
	if (variable->stop == ':' && start < end && *start == '[')
	{
		p = sf_find_byte(p, end, ']', ' ', ' ');
		return p < end && *p == ']' && is_digits_or(start + 1, p, "abcdefABCDEF.:") ? p : start;
	}
	return start;
}

/* Does the space at p join two members of a list that began at start? */
static inline bool
joins_list(const SfLogVariable *variable, const char *start, const char *p, const char *end)
{
	if (p == start)
		return false;
	switch (variable->shape)
	{
		case SF_LOG_TEXT:
		case SF_LOG_PHRASE:
		case SF_LOG_LIST:
			return p[-1] == ',' || (p[-1] == ';' && variable->shape != SF_LOG_LIST) ||
				   (p[-1] == ':' && p - start > 2 && p[-2] == ' ') ||
				   (end - p > 2 && p[1] == ':' && p[2] == ' ' &&
					strncmp(variable->after.text, " :", 2) != 0);
		case SF_LOG_ANY:
			/* Only addresses are taken for one, since a word of a message may end in a comma. */
			return p - start > 7 && p[-1] == ',' && is_digits_or(p - 8, p, "abcdefABCDEF.:, ");
		default:
			return false;
	}
}

/* Does a variable's field usually go on past the stop byte at p? */
static inline bool
goes_on(const SfLogVariable *variable, const char *start, const char *p, const char *end)
{
	if (*p == ' ')
		return joins_list(variable, start, p, end);

	/* A colon need not end the field of "$time: $message". A bracket or a quote always does. */
	return *p != '"' && *p != ']' &&
		   sf_log_match_literal(variable->after, variable->quoted, &p, end) > 0 && p < end;
}

/* Is it a time in brackets? That holds no other bracket, which tells it from a user's name. */
static inline bool
is_bracketed_time(const SfLogVariable *variable)
{
	return variable->shape == SF_LOG_TIME && variable->stop == ']' && !variable->quoted;
}

/* Finds where the field at start usually ends, and whether it has escapes. */
static inline const char *
usual_end(const SfLogVariable *variable, const char *start, const char *end, bool *escaped)
{
	char stop = variable->stop;
	char closer = (char) (variable->quoted ? '"' : stop);
	char backslash = (char) (variable->quoted ? '\\' : stop);
	const char *least;
	const char *p = start;

	*escaped = false;
	if (is_bracketed_time(variable))
		return sf_find_byte(p, end, ']', '[', '[');
	least = least_end(variable, start, end);
	while ((p = sf_find_byte(p, end, stop, closer, backslash)) < end)
	{
		if (*p == '\\' && variable->quoted)
		{
			*escaped = true;
			p++;
		}
		else if ((p >= least || *p == '"') && !goes_on(variable, start, p, end))
			break;
		p++;
	}
	return p;
}

/* Can a field be the value of a variable? */
static inline bool
has_shape(const SfLogVariable *variable, const char *start, const char *end)
{
	if (variable->shape != SF_LOG_INTEGER && variable->shape != SF_LOG_DECIMAL)
		return true;
	return (start < end || variable->quoted || variable->may_be_empty) &&
		   is_digits_or(start, end, variable->shape == SF_LOG_INTEGER ? "-" : "-.");
}

/* Is a field of 1 to 16 bytes all digits? */
static inline bool
is_short_integer(const char *start, uint32_t len)
{
	simde__m128i bytes;
	uint32_t others;

	memcpy(&bytes, start, sizeof(bytes));
	others = (uint32_t) simde_mm_movemask_epi8(
		simde_mm_or_si128(simde_mm_cmplt_epi8(bytes, simde_mm_set1_epi8('0')),
						  simde_mm_cmpgt_epi8(bytes, simde_mm_set1_epi8('9'))));
	return len - 1 < SF_VECTOR_SIZE && (others & ((1U << len) - 1)) == 0;
}

/* A bit for each byte from p on that may end a field: of 32 in quotes, else of 16. */
SF_INLINE uint32_t
stops_at(const char *p, char stop, bool quoted)
{
	if (!quoted)
		return sf_match_bytes(p, stop, stop, stop);
	return sf_match_bytes(p, stop, '"', '\\') | sf_match_bytes(p + SF_VECTOR_SIZE, stop, '"', '\\')
													<< SF_VECTOR_SIZE;
}

/* The first such byte. If the line has none, this is a place at most 32 bytes past its end. */
SF_INLINE const char *
first_stop(const char *p, const char *end, char stop, bool quoted)
{
	do
	{
		uint32_t stops = stops_at(p, stop, quoted);

		if (stops != 0)
			return p + __builtin_ctz(stops);
		p += quoted ? 2 * SF_VECTOR_SIZE : SF_VECTOR_SIZE;
	} while (p < end);
	return p;
}

/* Is a field that reaches its first stop byte whole, and of its variable's shape? */
SF_INLINE bool
is_plain_value(const SfLogVariable *variable, const char *start, const char *end)
{
	if (variable->shape == SF_LOG_INTEGER)
		return is_short_integer(start, (uint32_t) (end - start));
	if (variable->shape == SF_LOG_TIME)
		return sf_find_byte(start, end, '[', '[', '[') == end;
	return variable->shape == SF_LOG_DECIMAL ? has_shape(variable, start, end) : *start != '[';
}

/*
 * The shortcut for a field that ends at its first stop byte, with exactly the template's text after
 * it. Returns the end of that text, or NULL for anything that needs a closer look.
 */
SF_INLINE const char *
take_plain_field(const SfLogVariable *variable, const char *line, const char *start,
				 const char *end, SfFieldSpan *span)
{
	const char *p = variable->quoted ? first_stop(start, end, variable->stop, true)
									 : first_stop(start, end, variable->stop, false);
	const char *next = p + variable->after.len;
	uint64_t word;

	memcpy(&word, p, sizeof(word));
	if (variable->after_mask == 0 || (word & variable->after_mask) != variable->after_word ||
		next > end || *start == ' ')
		return NULL;
	if (*p == ' ' && (p[-1] == ',' || p[-1] == ';' || p[1] == ':'))
		return NULL;
	if (variable->needs_check && !is_plain_value(variable, start, p))
		return NULL;
	*span = sf_make_span((uint32_t) (start - line), (uint32_t) (p - line), false);
	return next;
}

/*
 * Takes plain fields from the first variable's on, and returns the variable that it stopped at.
 * Kept apart from the general case, this loop has all that it needs in registers.
 */
static __attribute__((noinline)) int
take_plain_fields(const SfLogTemplate *template, int first, const char *line, const char **at,
				  const char *end, SfFieldSpan *spans)
{
	const SfLogVariable *variable = template->variables + first;
	const SfLogVariable *last = template->variables + template->nvariables;
	const char *p = *at;

	for (spans += first; variable < last; variable++, spans++)
	{
		const char *next = take_plain_field(variable, line, p, end, spans);

		if (next == NULL)
			break;
		p = next;
	}
	*at = p;
	return (int) (variable - template->variables);
}

/* Judges a line that ends with some bytes of the text after a variable still to come. */
static SfLogFit
judge_early_end(const SfLogVariable *variable, uint32_t unmatched)
{
	const char *next = variable->after.text + variable->after.len - unmatched;
	bool in_quotes =
		variable->quoted ^
		sf_log_toggles_quotes((SfLogText){variable->after.text, variable->after.len - unmatched});

	return in_quotes || (*next != ' ' && *next != '\t' && *next != '|') ? SF_LOG_MISFIT
																		: SF_LOG_SHORT;
}

/* Judges what is left of a line after the whole template. */
static SfLogFit
judge_rest(const char *p, const char *end)
{
	if (p < end && *p != ' ' && *p != '\t')
		return SF_LOG_MISFIT;
	while (p < end && (*p == ' ' || *p == '\t'))
		p++;
	return p == end ? SF_LOG_FITS : SF_LOG_LONG;
}

/* Judges the field from start to *at, and steps over the text after it. */
static inline SfLogFit
pass_field(const SfLogVariable *variable, const char *start, const char **at, const char *end)
{
	uint32_t unmatched;

	if (!has_shape(variable, start, *at))
		return SF_LOG_MISFIT;
	unmatched = sf_log_match_literal(variable->after, variable->quoted, at, end);
	if (unmatched == 0)
		return SF_LOG_FITS;
	return *at < end ? SF_LOG_MISFIT : judge_early_end(variable, unmatched);
}

/* Is there a space at p that is padding, unless the variable's value is empty? */
static inline bool
starts_with_space(const SfLogVariable *variable, const char *p, const char *end)
{
	return variable->padded && p < end && *p == ' ';
}

/* Would a variable's value be empty, if it started at p? */
static inline bool
ends_at_once(const SfLogVariable *variable, const char *p, const char *end)
{
	return variable->after.len > 0 && sf_log_match_literal(variable->after, false, &p, end) == 0;
}

/* Splits a line from p on, where the first field starts, with each field at its usual end. */
static inline SfLogFit
split_as_usual(const SfLogTemplate *template, const char *line, const char *p, const char *end,
			   SfFieldSpan *spans, int *nfields, int64_t *nplain)
{
	for (int i = 0;; i++)
	{
		const SfLogVariable *variable;
		const char *start;
		bool escaped;
		SfLogFit fit;

		*nfields = take_plain_fields(template, i, line, &p, end, spans);
		*nplain += *nfields - i;
		i = *nfields;
		if (i == template->nvariables)
			return judge_rest(p, end);
		variable = &template->variables[i];
		if (starts_with_space(variable, p, end) &&
			!(variable->may_be_empty && ends_at_once(variable, p, end)))
			p = sf_skip_spaces(p, end);
		start = p;
		p = usual_end(variable, start, end, &escaped);
		spans[i] = sf_make_span((uint32_t) (start - line), (uint32_t) (p - line), escaped);
		fit = pass_field(variable, start, &p, end);
		*nfields += fit == SF_LOG_SHORT;
		if (fit != SF_LOG_FITS)
			return fit;
	}
}

/* Does the template's user take a line that fits so? */
static inline bool
is_allowed(const SfLogTemplate *template, SfLogFit fit)
{
	return fit == SF_LOG_FITS || (fit == SF_LOG_SHORT && template->allows_short) ||
		   (fit == SF_LOG_LONG && template->allows_long);
}

/* Counts a reading that has come to its end, if it fits well enough. */
static void
note_reading(Search *search, SfLogFit fit, int nfields)
{
	if (search->is_lenient ? !is_allowed(search->template, fit) : fit != SF_LOG_FITS)
		return;
	search->nfound++;
	search->fit = fit;
	search->nfields = nfields;
	memcpy(search->found, search->spans, sizeof(SfFieldSpan) * (size_t) nfields);
}

static void try_variable(Search *search, int index, const char *start);

/* Goes on with a variable's field from start to p. */
static void
try_field(Search *search, int index, const char *start, const char *p, bool escaped)
{
	const char *next = p;
	SfLogFit fit;

	if (search->nfound > 1 || search->effort < 0)
		return;
	search->spans[index] =
		sf_make_span((uint32_t) (start - search->line), (uint32_t) (p - search->line), escaped);
	fit = pass_field(&search->template->variables[index], start, &next, search->end);
	search->effort -= EFFORT_OF_TRY + (next - p);
	if (fit != SF_LOG_FITS)
		note_reading(search, fit, index + 1);
	else if (index + 1 < search->template->nvariables)
		try_variable(search, index + 1, next);
	else
	{
		search->effort -= search->end - next;
		note_reading(search, judge_rest(next, search->end), index + 1);
	}
}

/*
 * Can a variable's value be any text? Identd is hardly ever asked, so after anything but a dash
 * for it, more words than one are not a user's name but a field too many.
 */
static bool
takes_any_text(const Search *search, int index)
{
	const SfLogVariable *variable = &search->template->variables[index];

	if (variable->follows_ident &&
		(search->spans[index - 1].len != 1 || search->line[search->spans[index - 1].start] != '-'))
		return false;
	return variable->shape == SF_LOG_TEXT || variable->shape == SF_LOG_REQUEST ||
		   variable->shape == SF_LOG_PHRASE;
}

/*
 * Tries each end of a field but the usual one. Any text may run up to a quote that is not escaped,
 * a host of IPv6 over colons, and a list over its commas too.
 */
static void
try_other_ends(Search *search, int index, const char *start, const char *usual)
{
	const SfLogVariable *variable = &search->template->variables[index];
	bool is_address =
		(variable->shape == SF_LOG_WORD && variable->stop == ':') ||
		(variable->shape == SF_LOG_LIST && (variable->stop == ':' || variable->stop == ','));
	char barrier = is_address ? ' ' : '"';
	const char *end = search->end;
	const char *p = start;
	bool escaped = false;

	if (!is_address && !takes_any_text(search, index))
		return;
	for (; (p = sf_find_byte(p, end, variable->stop, barrier, '\\')) < end; p++)
	{
		if (*p == variable->stop && p > start && p != usual && (*p != ' ' || p[-1] != ' '))
			try_field(search, index, start, p, escaped);
		if (*p == barrier && !(is_address && joins_list(variable, start, p, end)))
			break;
		escaped |= *p == '\\' && variable->quoted;
		p += *p == '\\' && p + 1 < end && (p[1] == '"' || p[1] == '\\');
	}
	search->effort -= p - start;
	if (p == end && variable->after.len == 0 && p != usual && p[-1] != ' ')
		try_field(search, index, start, p, escaped);
}

/* Tries each field that a variable can have at start. */
static void
try_variable(Search *search, int index, const char *start)
{
	const SfLogVariable *variable = &search->template->variables[index];
	const char *p = start;
	const char *usual;
	bool escaped;

	if (starts_with_space(variable, p, search->end))
	{
		/* A longer run, as before the lines of a stack trace, is no series of empty values. */
		if (ends_at_once(variable, p, search->end) &&
			(variable->may_be_empty || (sf_skip_spaces(p, search->end) == p + 1 &&
										(index == 0 || search->spans[index - 1].len > 0))))
			try_field(search, index, p, p, false);
		p = sf_skip_spaces(p, search->end);
	}
	usual = usual_end(variable, p, search->end, &escaped);
	search->effort -= usual - start;
	try_field(search, index, p, usual, escaped);
	try_other_ends(search, index, p, usual);
}

/*
 * Looks for the one reading of a line that fits, or else for the one that is allowed. If there is
 * none, it returns how the usual reading fitted, and leaves that reading's fields as they are.
 */
static __attribute__((noinline)) SfLogFit
split_otherwise(const SfLogTemplate *template, SfLogText line, const char *start, SfLogFit usual,
				SfFieldSpan *spans, int *nfields)
{
	Search search = {.template = template,
					 .line = line.text,
					 .end = line.text + line.len,
					 .effort = LEAST_EFFORT + (int64_t) EFFORT_PER_BYTE * line.len};

	try_variable(&search, 0, start);
	search.is_lenient = template->allows_short || template->allows_long;
	if (search.nfound == 0 && search.is_lenient)
		try_variable(&search, 0, start);

	if (search.nfound > 1)
		return SF_LOG_AMBIGUOUS;
	if (search.nfound == 0 || search.effort < 0)
		return usual;
	*nfields = search.nfields;
	memcpy(spans, search.found, sizeof(SfFieldSpan) * (size_t) search.nfields);
	return search.fit;
}

/*
 * Splits a line. *nfields tells how many fields were found whole, and so which one did not fit.
 * Those that take the shortcut are added to *nplain.
 */
SfLogFit
sf_log_split(const SfLogTemplate *template, const char *text, uint32_t len, SfFieldSpan *spans,
			 int *nfields, int64_t *nplain)
{
	const char *end = text + len;
	const char *p = text;
	SfLogFit fit;

	*nfields = 0;
	if (sf_log_match_literal(template->before, false, &p, end) > 0)
		return SF_LOG_MISFIT;
	fit = split_as_usual(template, text, p, end, spans, nfields, nplain);
	if (is_allowed(template, fit))
		return fit;
	return split_otherwise(template, (SfLogText){text, len}, p, fit, spans, nfields);
}
