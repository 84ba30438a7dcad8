/*
 * log_match.c
 *		Matching a line to a strict layout.
 *
 * Each field is taken by its kind, and the template's text must follow. Outside quotes, spaces
 * around a field only align it. A line has begun as an entry once its first time and the byte after
 * that have been found. Under a template with no time, all of the line must fit.
 *
 * sf_log_match is the general matcher. Most lines fit the first template in the plainest way, or
 * plainly start no entry, and a caller may try the shortcuts for those first.
 */
#include "core/log_layout.h"

#include "core/find_byte.h"
#include "core/parse_template.h"

/* How many later ends are tried for fields of the kind text. It keeps the time linear. */
#define MAX_RETRIES 32

#define ISO_SECONDS_END 19
#define COMMONEST_LEVELS 4
#define MOST_TYPE_WORDS 4

/* Is a word a log's level, in any case? */
SF_INLINE bool
is_level(const char *text, uint32_t len)
{
	/* The first eight letters of each. */
	static const char levels[][sizeof(uint64_t) + 1] = {
		"info",     "debug",    "warn",    "error",   "warning",  "trace",  "fatal",  "critical",
		"notice",   "severe",   "fine",    "finer",   "finest",   "config", "crit",   "alert",
		"emerg",    "emergenc", "panic",   "err",     "inf",      "wrn",    "dbg",    "ftl",
		"vrb",      "trc",      "verbose", "success", "informat", "note",   "system", "log",
		"statemen", "detail",   "hint",    "context", "debu",     "erro",   "fata",   "d",
		"e",        "i",        "v",       "w",       "f",        "dpanic", "silly",  "fail",
		"dbug",     "trce"};
	uint64_t mask = len >= sizeof(uint64_t) ? UINT64_MAX : (UINT64_C(1) << 8 * len) - 1;
	uint64_t word = (sf_load_word(text) | SF_BYTES('a' - 'A')) & mask;
	bool found = false;

	for (int i = 0; i < COMMONEST_LEVELS; i++)
		found |= word == sf_load_word(levels[i]);
	for (size_t i = COMMONEST_LEVELS; !found && i < sizeof(levels) / sizeof(levels[0]); i++)
		found = word == sf_load_word(levels[i]);
	return found && len <= strlen("information");
}

/* Steps over spaces. Their number varies from line to line, so it takes no branch on that. */
SF_INLINE const char *
skip_padding(const char *p, const char *end)
{
	p += __builtin_ctz(~sf_match_bytes(p, ' ', ' ', ' '));
	return SF_UNLIKELY(p >= end || *p == ' ') ? sf_skip_spaces(p < end ? p : end, end) : p;
}

/* The shortcut for a time like 2024-06-05 14:00:01,250 that no zone follows. Else NULL. */
SF_INLINE const char *
plain_time_end(const char *p, const char *end, char stop)
{
	simde__m128i excess = simde_mm_subs_epu8(
		simde_mm_xor_si128(sf_load_vector(p), sf_load_vector("0000-00-00 00:00")),
		sf_load_vector("\11\11\11\11\0\11\11\0\11\11\377\11\11\0\11\11"));
	char word_end;

	if (simde_mm_movemask_epi8(simde_mm_cmpeq_epi8(excess, simde_mm_setzero_si128())) != 0xFFFF ||
		end - p <= ISO_SECONDS_END || (p[10] != ' ' && p[10] != 'T') || p[16] != ':' ||
		sf_two_digits(p + 17) > 99)
		return NULL;
	p += ISO_SECONDS_END;
	if ((*p == ',' || *p == '.') && *p != stop && end - p > 1 && sf_is_digit(p[1]))
		p += 1 + sf_count_digits(p + 1, end);
	if (p >= end || *p != stop || (stop != ' ' && stop != ']' && stop != '\t'))
		return NULL;
	word_end = p[1 + __builtin_ctz(sf_match_bytes(p + 1, ' ', '/', '/') | 1U << SF_VECTOR_SIZE)];

	/* Each abbreviation of a zone has one of these letters, and so do AM and PM. A name has a
	 * slash. */
	if (stop == ' ' &&
		((word_end == '/') | (p[1] == 'U') | (p[1] == 'M') | (p[2] == 'I') | ((p[2] | ' ') == 'm') |
		 (p[3] == 'T') | (p[4] == 'T') | ((p[1] < '0') & sf_is_digit(p[2]))))
		return NULL;
	return p;
}

/* The end of a number or a dash, or NULL. */
static inline const char *
number_end(const char *start, const char *end)
{
	const char *p = start + (start < end && *start == '-');

	p += sf_count_digits(p, end);
	if (end - p > 1 && *p == '.' && sf_is_digit(p[1]))
		p += 1 + sf_count_digits(p + 1, end);
	return p > start ? p : NULL;
}

/*
 * The quote that closes a string whose text starts at p, or NULL. S3 does not escape the quotes
 * within, so it is the first after pairs of those, if there is such a one.
 */
static const char *
closing_quote(const char *p, const char *end, char stop, bool *escaped)
{
	const char *first = NULL;

	for (bool is_paired = true; (p = sf_find_byte(p, end, '"', '\\', '\\')) < end; p++)
	{
		if (*p == '"' && (p + 1 == end || p[1] == stop))
		{
			if (is_paired)
				return p;
			first = first != NULL ? first : p;
		}
		is_paired ^= *p == '"';
		*escaped |= *p == '\\';
		p += *p == '\\' && end - p > 2 && (p[1] == '\\' || p[1] == '"');
	}
	return first;
}

/* The end of groups in brackets, within whose quotes a backslash escapes; or NULL. */
static const char *
groups_end(const char *p, const char *end)
{
	for (bool quoted = false; p < end; p++)
	{
		if (*p == ']' && !quoted && (p + 1 == end || p[1] != '['))
			return p + 1;
		quoted ^= *p == '"';
		p += *p == '\\' && quoted;
	}
	return NULL;
}

/*
 * Steps over the text after a variable, or returns NULL. The line's end stands for any spaces that
 * the text ends in, since editors and loggers drop those.
 */
SF_INLINE const char *
pass_literal(const SfLogVariable *variable, const char *p, const char *end)
{
	SfLogText after = variable->after;
	uint32_t unmatched;

	/* A lone space leaves the rest of its run to the next field, whose value may be empty. */
	if (variable->kind != SF_LOG_KIND_TEXT && !variable->quoted &&
		(after.len > 1 || variable->stop != ' '))
	{
		const char *next = skip_padding(p, end);

		p = next - ((next > p) & (variable->stop == ' '));
	}
	unmatched = sf_log_match_literal(after, variable->quoted, &p, end);
	if (unmatched > 0 && (p < end || strspn(after.text + after.len - unmatched, " \t") < unmatched))
		return NULL;
	return p;
}

/* The first place from p on where the text after a variable follows, or the line's end. */
SF_INLINE const char *
free_text_end(const SfLogVariable *variable, const char *p, const char *end, bool *escaped)
{
	char stop = variable->stop;
	char backslash = (char) (variable->quoted ? '\\' : stop);

	if (variable->after.len == 0)
		return end;
	for (; (p = sf_find_byte(p, end, stop, backslash, backslash)) < end; p++)
	{
		if (*p == '\\' && variable->quoted)
		{
			*escaped = true;
			p++;
		}
		else if (pass_literal(variable, p, end) != NULL)
			return p;
		else if (*p == ' ')
			p = sf_skip_spaces(p, end) - 1;
	}
	return end;
}

/* Steps over a type of PostgreSQL's processes if it has several words, such as "client backend". */
static const char *
skip_backend_type(const char *start, const char *end)
{
	static const char last_words[][13] = {" backend", " initialized", " launcher", " worker",
										  " writer"};
	const char *p = start;

	/* No other type of one word has a user, whose name might be such a word. */
	if (memcmp(start, "walsender ", strlen("walsender ")) == 0)
		return start;
	for (int i = 0; i < MOST_TYPE_WORDS; i++)
	{
		const char *space = p;

		for (p += i > 0; p < end && (sf_is_letter(*p) || *p == '_' || *p == '-');)
			p++;
		for (size_t j = 0; j < sizeof(last_words) / sizeof(last_words[0]); j++)
			if (strlen(last_words[j]) == (size_t) (p - space) &&
				memcmp(space, last_words[j], (size_t) (p - space)) == 0)
				return p;
		if (p >= end || *p != ' ' || p[1] == ' ')
			break;
	}
	return start;
}

/* Where the field at p ends, or NULL if it is not of its variable's kind. */
SF_INLINE const char *
field_end(const SfLogVariable *variable, const char *p, const char *end, bool *escaped)
{
	const char *next;

	if (variable->kind >= SF_LOG_KIND_TIME)
	{
		if (*p == ' ' || *p == '\t')
			return NULL;
		return sf_log_whole_time_end(&variable->time, p, end, variable->stop);
	}
	if (variable->kind <= SF_LOG_KIND_TEXT)
		return free_text_end(variable,
							 SF_UNLIKELY(variable->is_backend_type) ? skip_backend_type(p, end) : p,
							 end, escaped);
	if (variable->kind == SF_LOG_KIND_NUMBER)
		return number_end(p, end);
	if (variable->kind == SF_LOG_KIND_STRING && p < end && *p == '"')
		return (next = closing_quote(p + 1, end, variable->stop, escaped)) != NULL ? next + 1
																				   : NULL;
	if (variable->kind == SF_LOG_KIND_GROUPS && p < end && *p == '[')
		return groups_end(p, end);
	next = sf_find_byte(p, end, ' ', '\t', variable->stop);
	if (variable->kind == SF_LOG_KIND_LEVEL && !is_level(p, (uint32_t) (next - p)))
		return NULL;
	if (variable->kind == SF_LOG_KIND_HOST &&
		(!(sf_is_letter(*p) || sf_is_digit(*p)) ||
		 (next - p > 1 && is_level(p, (uint32_t) (next - p)))))
		return NULL;
	return next > p ? next : NULL;
}

/* The span of a field, without its quotes or the spaces that align it. */
SF_INLINE SfFieldSpan
make_span(const SfLogVariable *variable, const char *line, const char *start, const char *end,
		  bool escaped)
{
	if (variable->kind == SF_LOG_KIND_STRING && *start == '"')
		return sf_make_span((uint32_t) (start + 1 - line), (uint32_t) (end - 1 - line), escaped);
	if (variable->kind == SF_LOG_KIND_ANY && !variable->quoted && variable->after.len > 0)
		while (end > start && end[-1] == ' ')
			end--;
	return sf_make_span((uint32_t) (start - line), (uint32_t) (end - line), escaped);
}

/* Judges a line that has ended before some variable of a template. */
static inline bool
may_end_before(const SfLogLayout *layout, const SfLogTemplate *template, int index)
{
	if (index == template->nvariables - 1 && (layout->continues || layout->has_parts))
		return false; /* the message is there, and empty */
	return index > 0 &&
		   (template->allows_short || (layout->least_fields > 0 && index >= layout->least_fields));
}

/* May spaces align a field? Before a line's first they rather indent it, unless that is a level. */
static inline bool
may_be_padded(const SfLogVariable *variable, bool starts_line)
{
	return starts_line ? variable->kind == SF_LOG_KIND_LEVEL
					   : variable->kind != SF_LOG_KIND_TEXT && !variable->quoted;
}

/* Matches a line to one template. Only the spans of its first *nfields variables are touched. */
SF_INLINE SfLogFit
match_template(const SfLogLayout *layout, const SfLogTemplate *template, const char *line,
			   const char *end, SfFieldSpan *spans, int *nfields)
{
	SfLogFit failure = SF_LOG_NO_START;
	const char *p = line;
	const char *text_end = NULL; /* of the latest field of the kind text, which is text_index */
	int text_index = 0;
	int retries = MAX_RETRIES;

	*nfields = 0;
	if (sf_log_match_literal(template->before, false, &p, end) > 0)
		return failure;
	for (int i = 0; i < template->nvariables; i++)
	{
		const SfLogVariable *variable = &template->variables[i];
		const char *start = may_be_padded(variable, p == line) ? skip_padding(p, end) : p;
		const char *stop;
		bool escaped = false;

		if (SF_UNLIKELY(start == end) && may_end_before(layout, template, i))
			return SF_LOG_FITS;
		stop = field_end(variable, start, end, &escaped);
		p = stop == NULL || variable->after.len == 0 ? stop : pass_literal(variable, stop, end);

		if (variable->kind >= SF_LOG_KIND_TIME && stop != NULL &&
			(p != NULL || (stop < end && *stop == variable->stop)))
			failure = SF_LOG_MISFIT;

		/* As with a wildcard, only the latest text need be tried with a later end. */
		while (SF_UNLIKELY(p == NULL))
		{
			if (text_end == NULL || text_end == end || retries-- == 0)
				return failure;
			variable = &template->variables[i = text_index];
			start = line + spans[variable->slot].start;
			escaped = spans[variable->slot].escaped;
			text_end = stop = free_text_end(variable, text_end + 1, end, &escaped);
			p = pass_literal(variable, stop, end);
		}
		if (variable->kind == SF_LOG_KIND_TEXT)
		{
			text_end = stop;
			text_index = i;
		}
		spans[variable->slot] = make_span(variable, line, start, stop, escaped);

		*nfields = i + 1;
	}
	if (p == end || sf_skip_spaces(p, end) == end || (template->allows_long && *p == ' '))
		return SF_LOG_FITS;
	return SF_LOG_LONG;
}

/*
 * Fills in a span for each wanted name of a strict layout, by the first template that fits. If none
 * does, *nfields tells how many fields of the last one were found.
 */
SfLogFit
sf_log_match(const SfLogLayout *layout, const char *text, uint32_t len, SfFieldSpan *spans,
			 int *nfields)
{
	SfLogFit worst = SF_LOG_NO_START;

	for (int i = layout->first_template; i < layout->ntemplates; i++)
	{
		const SfLogTemplate *template = &layout->templates[i];
		SfLogFit fit;

		memset(spans, 0, sizeof(SfFieldSpan) * (size_t) layout->nnames);
		fit = match_template(layout, template, text, text + len, spans, nfields);
		if (fit == SF_LOG_FITS && layout->continues && *nfields < template->nvariables)
			spans[layout->last_slot] = sf_make_span(len, len, false);
		if (fit == SF_LOG_FITS)
			return fit;
		worst = fit != SF_LOG_NO_START ? fit : worst;
	}
	return worst;
}

/*
 * The shortcut for a field that ends at its first stop byte, with the template's text after it.
 * Returns the end of that text, or NULL for anything that needs a closer look.
 */
SF_INLINE const char *
take_plain_field(const SfLogVariable *variable, const char *line, const char *start,
				 const char *end, SfFieldSpan *span)
{
	const char *p;

	if (variable->kind >= SF_LOG_KIND_TIME)
	{
		p = plain_time_end(start, end, variable->stop);
		if (p == NULL && *start != '\t')
			p = sf_log_whole_time_end(&variable->time, start, end, variable->stop);
	}
	else if (variable->kind == SF_LOG_KIND_LEVEL)
	{
		p = start +
			__builtin_ctz(sf_match_bytes(start, ' ', '\t', variable->stop) | 1U << SF_VECTOR_SIZE);
		p = is_level(start, (uint32_t) (p - start)) ? p : NULL;
	}
	else if (variable->kind == SF_LOG_KIND_WORD)
		p = sf_find_byte(start, end, ' ', '\t', variable->stop);
	else if (variable->kind == SF_LOG_KIND_ANY)
	{
		p = sf_find_byte(start, end, variable->stop, variable->stop, variable->stop);
		p = p > start && p[-1] != ' ' && *start != ' ' ? p : NULL;
	}
	else
		p = variable->kind == SF_LOG_KIND_NUMBER ? number_end(start, end) : NULL;
	if (p == NULL || p == start || variable->after_mask == 0)
		return NULL;
	*span = sf_make_span((uint32_t) (start - line), (uint32_t) (p - line), false);

	/* Levels are often padded to five letters. */
	p += (p[0] == ' ') & (p[1] == ' ') & (variable->after.len > 1) & (variable->stop == ' ');
	if ((sf_load_word(p) & variable->after_mask) != variable->after_word ||
		(p[0] == ' ' && p[1] == ' ' && variable->after.len > 1))
		return NULL;
	return p + variable->after.len < end ? p + variable->after.len : NULL;
}

/* The shortcut for a line that fits the first template plainly. The layout must take it. */
bool
sf_log_match_plainly(const SfLogLayout *layout, const char *text, uint32_t len, SfFieldSpan *spans)
{
	const SfLogTemplate *template = &layout->templates[layout->first_template];
	const SfLogVariable *variable = template->variables;
	const SfLogVariable *last = variable + template->nvariables - 1;
	const char *end = text + len;
	const char *p = text + template->before.len;

	if (p >= end || (p > text ? *text != *template->before.text : *text == ' ' || *text == '\t'))
		return false;
	for (; variable < last; variable++)
	{
		if (SF_UNLIKELY(*p == ' '))
			p = skip_padding(p, end);
		if ((p = take_plain_field(variable, text, p, end, &spans[variable->slot])) == NULL)
			return false;
	}
	p = last->kind == SF_LOG_KIND_ANY ? skip_padding(p, end) : p;
	spans[last->slot] = sf_make_span((uint32_t) (p - text), len, false);
	for (int i = 0; i < layout->nlacking; i++)
		spans[layout->lacking[i]] = (SfFieldSpan){0};
	return true;
}

/* The shortcut for a line of a stack trace: does its first word show that it starts no entry? */
bool
sf_log_lacks_start(const SfLogLayout *layout, const char *text)
{
	if (!layout->begins_with_time || sf_is_digit(*text))
		return false;
	return *text == ' ' || *text == '\t' ||
		   (!layout->has_time_template && sf_find_month(text) == 0 && sf_find_weekday(text) == 0);
}

/* Reads a line such as "2024-03-05T10:00:01Z stdout P text", in which F would mark a last part. */
SfLogPart
sf_log_read_part(const char *text, const char *end)
{
	const char *p = sf_find_byte(text, end, ' ', ' ', ' ');
	const char *tag = p + strlen(" stdout ");
	uint8_t stream = 0;

	if (tag < end && (*tag == 'F' || *tag == 'P') && (tag + 1 == end || tag[1] == ' '))
		stream = memcmp(p, " stdout ", strlen(" stdout ")) == 0   ? 1
				 : memcmp(p, " stderr ", strlen(" stderr ")) == 0 ? 2
																  : 0;
	return (SfLogPart){stream, stream == 0 || *tag == 'F', end - tag > 2 ? tag + 2 : end};
}
