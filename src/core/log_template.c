/*
 * log_template.c
 *		Compiling a log's template, and splitting lines by it.
 */
#include "core/log_template.h"

#include "core/fields.h"
#include "core/find_byte.h"

#define lengthof(array) (sizeof(array) / sizeof((array)[0]))

#define COMMON                                                                                     \
	"$remote_addr $remote_ident $remote_user [$time_local] \"$request\" $status $body_bytes_sent"
#define COMBINED COMMON " \"$http_referer\" \"$http_user_agent\""

/* A user's name may have spaces only within so many bytes. */
#define LONGEST_USER 100

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/*
 * nginx's variables, and inference's names for further fields. A name that ends in an underscore
 * stands for all that begin so.
 */
static const struct
{
	const char *name;
	SfLogShape shape;
} known_variables[] = {{"remote_addr", SF_LOG_LIST},
					   {"http_x_forwarded_for", SF_LOG_LIST},
					   {"proxy_add_x_forwarded_for", SF_LOG_LIST},
					   {"upstream_", SF_LOG_LIST},
					   {"field_", SF_LOG_LIST},
					   {"remote_user", SF_LOG_USER},
					   {"time_local", SF_LOG_TIME},
					   {"status", SF_LOG_INTEGER},
					   {"body_bytes_sent", SF_LOG_INTEGER},
					   {"bytes_sent", SF_LOG_INTEGER},
					   {"request_length", SF_LOG_INTEGER},
					   {"connection", SF_LOG_INTEGER},
					   {"connection_requests", SF_LOG_INTEGER},
					   {"remote_port", SF_LOG_INTEGER},
					   {"server_port", SF_LOG_INTEGER},
					   {"request_time", SF_LOG_DECIMAL},
					   {"msec", SF_LOG_DECIMAL},
					   {"gzip_ratio", SF_LOG_DECIMAL},
					   {"remote_ident", SF_LOG_WORD},
					   {"time_iso8601", SF_LOG_WORD},
					   {"host", SF_LOG_WORD},
					   {"scheme", SF_LOG_WORD},
					   {"pipe", SF_LOG_WORD},
					   {"request_id", SF_LOG_WORD},
					   {"request_method", SF_LOG_WORD},
					   {"request_uri", SF_LOG_WORD},
					   {"server_", SF_LOG_WORD},
					   {"ssl_cipher", SF_LOG_WORD},
					   {"ssl_protocol", SF_LOG_WORD}};

/* The template that a value of log_format names, or else the value itself. NULL is the default. */
const char *
sf_log_template_source(const char *log_format)
{
	if (log_format == NULL || strcmp(log_format, "combined") == 0)
		return COMBINED;
	if (strcmp(log_format, "vhost_combined") == 0)
		return "$host:$server_port " COMBINED;
	return strcmp(log_format, "common") == 0 ? COMMON : log_format;
}

/* What a variable's name tells of its values. */
static SfLogShape
shape_of(SfLogText name)
{
	for (size_t i = 0; i < lengthof(known_variables); i++)
	{
		const char *known = known_variables[i].name;
		size_t len = strlen(known);

		if ((known[len - 1] == '_' ? name.len > len : name.len == len) &&
			memcmp(name.text, known, len) == 0)
			return known_variables[i].shape;
	}
	return SF_LOG_ANY;
}

/* The literal text from p up to the next variable. A dollar sign that no name follows is text. */
static SfLogText
literal_at(const char *p)
{
	const char *end = p;

	while (*end != '\0' && (*end != '$' || strspn(end + 1, NAME_BYTES "{") == 0))
		end++;
	return (SfLogText){p, (uint32_t) (end - p)};
}

/* Does the text hold an odd number of double quotes? */
static bool
toggles_quotes(SfLogText literal)
{
	bool odd = false;

	for (uint32_t i = 0; i < literal.len; i++)
		odd ^= literal.text[i] == '"';
	return odd;
}

/* Reads the variable at p and the text after it. Returns what is wrong, or NULL. */
static const char *
compile_variable(const char *p, bool quoted, SfLogVariable *variable)
{
	bool braced = p[1] == '{';
	SfLogText name = {p + 1 + braced, (uint32_t) strspn(p + 1 + braced, NAME_BYTES)};
	SfLogText after;

	if (braced && (name.len == 0 || name.text[name.len] != '}'))
		return "\"${\" must be followed by a name and \"}\"";
	after = literal_at(name.text + name.len + braced);
	if (after.len == 0 && *after.text != '\0')
		return "two variables must have some text between them";

	*variable = (SfLogVariable){name, after, shape_of(name), quoted, after.text[0], 0, 0};
	if (after.len == 0)
		variable->stop = variable->shape == SF_LOG_ANY ? '\n' : ' ';
	if (after.len <= sizeof(uint64_t) && variable->stop != '\\' &&
		!(variable->shape == SF_LOG_TIME && variable->stop == ' '))
	{
		memcpy(&variable->after_word, after.text, after.len);
		memset(&variable->after_mask, 0xff, after.len);
	}
	return NULL;
}

/* Compiles a value of log_format, which must last as long. Returns what is wrong, or NULL. */
const char *
sf_log_compile(const char *log_format, SfLogTemplate *template)
{
	const char *source = sf_log_template_source(log_format);
	SfLogText literal = template->before = literal_at(source);
	bool quoted = false;

	if (strpbrk(source, "\r\n") != NULL)
		return "a template cannot hold a line break";
	for (template->nvariables = 0; literal.text[literal.len] != '\0'; template->nvariables++)
	{
		SfLogVariable *variable = &template->variables[template->nvariables];
		const char *problem;

		if (template->nvariables == SF_MAX_LOG_VARIABLES)
			return "a template can have at most 100 variables";
		quoted ^= toggles_quotes(literal);
		problem = compile_variable(literal.text + literal.len, quoted, variable);
		if (problem != NULL)
			return problem;
		literal = variable->after;
	}
	return template->nvariables > 0 ? NULL : "it is neither a known name nor has it a $variable";
}

/*
 * Steps over literal text as far as the line agrees with it, and returns how many of its bytes are
 * left. Outside quotes, a space also matches a run of spaces, with which some logs align fields.
 */
static inline uint32_t
match_literal(SfLogText literal, bool quoted, const char **line, const char *end)
{
	const char *p = *line;
	uint32_t i = 0;

	for (; i < literal.len && p < end && *p == literal.text[i]; i++)
	{
		quoted ^= *p == '"';
		if (*p++ == ' ' && !quoted && literal.text[i + 1] != ' ')
			while (p < end && *p == ' ')
				p++;
	}
	*line = p;
	return literal.len - i;
}

/* Does the text from start to end hold nothing but these bytes and digits? */
static inline bool
is_digits_or(const char *start, const char *end, const char *others)
{
	for (; start < end; start++)
		if ((*start < '0' || *start > '9') && strchr(others, *start) == NULL)
			return false;
	return true;
}

/* Is the space at p part of the field that began at start? */
static inline bool
space_is_inside(const SfLogVariable *variable, const char *line, const char *start, const char *p,
				const char *end)
{
	bool has_more = end - p > 2;

	switch (variable->shape)
	{
		case SF_LOG_LIST:
			return p > start && (p[-1] == ',' || (p[-1] == ':' && p - start > 2 && p[-2] == ' ') ||
								 (has_more && p[1] == ':' && p[2] == ' ' &&
								  strncmp(variable->after.text, " :", 2) != 0));
		case SF_LOG_TIME:
			return has_more && (p[1] == '+' || p[1] == '-') && p[2] >= '0' && p[2] <= '9';
		case SF_LOG_USER:
			/* After anything but a lone dash, two words are more likely a field too many. */
			return has_more && p[1] != '[' && p - start < LONGEST_USER &&
				   strncmp(variable->after.text, " [", 2) == 0 && start - line > 2 &&
				   memcmp(start - 3, " - ", 3) == 0 && *start != '-' && *start != '[' &&
				   sf_find_byte(p, end, '[', '[', '[') < end;
		case SF_LOG_ANY:
			return p - start > 7 && p[-1] == ',' && is_digits_or(p - 8, p, "abcdefABCDEF.:, ");
		default:
			return false;
	}
}

/* Does a variable's field go on past the stop byte at p? */
static inline bool
goes_on(const SfLogVariable *variable, const char *line, const char *start, const char *p,
		const char *end)
{
	if (*p == ' ')
		return space_is_inside(variable, line, start, p, end);

	/* A colon need not end the field of "$time: $message". A bracket or a quote always does. */
	return *p != '"' && *p != ']' &&
		   match_literal(variable->after, variable->quoted, &p, end) > 0 && p < end;
}

/* Finds the field that starts at start, and returns its end. */
static inline const char *
find_field(const SfLogVariable *variable, const char *line, const char *start, const char *end,
		   SfFieldSpan *span)
{
	char stop = variable->stop;
	char quote = (char) (variable->quoted ? '"' : stop);
	char backslash = (char) (variable->quoted ? '\\' : stop);
	const char *p = start;
	bool escaped = false;

	while ((p = sf_find_byte(p, end, stop, quote, backslash)) < end)
	{
		if (*p == '\\' && variable->quoted)
		{
			escaped = true;
			p++;
		}
		else if (!goes_on(variable, line, start, p, end))
			break;
		p++;
	}
	*span = sf_make_span((uint32_t) (start - line), (uint32_t) (p - line), escaped);
	return p;
}

/* Can a field be the value of a variable? */
static inline bool
has_shape(const SfLogVariable *variable, const char *start, const char *end)
{
	if (variable->shape != SF_LOG_INTEGER && variable->shape != SF_LOG_DECIMAL)
		return true;
	return (start < end || variable->quoted) &&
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
		next > end || *next == ' ')
		return NULL;
	if (*p == ' ' && (p == start || p[-1] == ',' || p[1] == ':'))
		return NULL;
	if (variable->shape == SF_LOG_DECIMAL
			? !has_shape(variable, start, p)
			: variable->shape == SF_LOG_INTEGER && !is_short_integer(start, (uint32_t) (p - start)))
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
		toggles_quotes((SfLogText){variable->after.text, variable->after.len - unmatched});

	return in_quotes || (*next != ' ' && *next != '\t' && *next != '|') ? SF_LOG_MISFIT
																		: SF_LOG_SHORT;
}

/* Splits a line. *nfields tells how many fields were found whole, and so which one did not fit. */
SfLogFit
sf_log_split(const SfLogTemplate *template, const char *text, uint32_t len, SfFieldSpan *spans,
			 int *nfields)
{
	const char *end = text + len;
	const char *p = text;

	*nfields = 0;
	if (match_literal(template->before, false, &p, end) > 0)
		return SF_LOG_MISFIT;
	for (int i = 0;; i++)
	{
		const SfLogVariable *variable;
		const char *start;
		uint32_t unmatched;

		*nfields = i = take_plain_fields(template, i, text, &p, end, spans);
		if (i == template->nvariables)
			break;
		variable = &template->variables[i];
		start = p;
		p = find_field(variable, text, start, end, &spans[i]);
		if (!has_shape(variable, start, p))
			return SF_LOG_MISFIT;
		unmatched = match_literal(variable->after, variable->quoted, &p, end);
		if (unmatched == 0)
			continue;
		if (p < end || judge_early_end(variable, unmatched) == SF_LOG_MISFIT)
			return SF_LOG_MISFIT;
		*nfields = i + 1;
		return SF_LOG_SHORT;
	}
	if (p < end && *p != ' ' && *p != '\t')
		return SF_LOG_MISFIT;
	while (p < end && (*p == ' ' || *p == '\t'))
		p++;
	return p == end ? SF_LOG_FITS : SF_LOG_LONG;
}

/*
 * Writes a quoted field with its quotes and backslashes restored, which Apache writes as \" and \\,
 * and nginx as \x22 and \x5C. Other escapes are kept, since they need not stand for valid text.
 */
char *
sf_log_unescape(const char *p, const char *end, char *out)
{
	while (p < end)
	{
		size_t left = *p == '\\' ? (size_t) (end - p) : 0;
		bool is_short = left >= 2 && (p[1] == '"' || p[1] == '\\');
		bool is_quote = left >= 4 && memcmp(p, "\\x22", 4) == 0;
		bool is_backslash = left >= 4 && memcmp(p, "\\x5", 3) == 0 && (p[3] | 0x20) == 'c';

		*out++ = (char) (is_quote ? '"' : p[is_short]);
		p += is_quote || is_backslash ? 4 : 1 + is_short;
	}
	return out;
}

/*
 * Writes a time such as 05/Mar/2024:10:15:02 +0100 in ISO 8601, which the converters read fastest.
 * Returns false for any other layout. The digits are only moved, and the converter checks them.
 */
bool
sf_log_time_to_iso(const char *text, uint32_t len, char *out)
{
	static const char months[12][5] = {"/Jan", "/Feb", "/Mar", "/Apr", "/May", "/Jun",
									   "/Jul", "/Aug", "/Sep", "/Oct", "/Nov", "/Dec"};
	int month = 0;

	if (len != SF_LOG_TIME_LEN || text[6] != '/' || text[11] != ':' || text[20] != ' ' ||
		(text[21] != '+' && text[21] != '-'))
		return false;

	/* A character of several bytes must not be taken apart. */
	for (uint32_t i = 0; i < SF_LOG_TIME_LEN; i++)
		month |= text[i] & 0x80;
	while (month < 12 && memcmp(text + 2, months[month], 4) != 0)
		month++;
	if (month++ >= 12)
		return false;

	memcpy(out, text + 7, 4);
	out[4] = out[7] = '-';
	out[5] = (char) ('0' + month / 10);
	out[6] = (char) ('0' + month % 10);
	memcpy(out + 8, text, 2);
	out[10] = ' ';
	memcpy(out + 11, text + 12, 8);
	memcpy(out + 19, text + 21, 3);
	out[22] = ':';
	memcpy(out + 23, text + 24, 2);
	return true;
}
