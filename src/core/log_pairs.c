/*
 * log_pairs.c
 *		Finding the keys and values of a line of logfmt.
 */
#include "core/log_pairs.h"

#include "core/find_byte.h"

/* Reads the pair at *at, which is before end, and steps over it and the blanks that follow. */
SfLogFit
sf_log_next_pair(const char *line, const char **at, const char *end, SfLogPair *pair)
{
	const char *key = *at;
	const char *p = sf_find_byte(key, end, '=', ' ', '\t');
	bool has_value = p < end && *p == '=';
	const char *value = p + has_value;
	bool is_quoted = has_value && value < end && *value == '"';

	if (p == key || sf_find_byte(key, p, '"', '"', '"') < p || (key == line && !has_value))
		return key == line ? SF_LOG_NO_START : SF_LOG_MISFIT;
	pair->key = (SfLogText){key, (uint32_t) (p - key)};
	if (is_quoted)
	{
		for (p = value + 1; (p = sf_find_byte(p, end, '"', '\\', '\\')) < end && *p == '\\';)
			p += 2;
		if (p++ == end || (p < end && *p != ' ' && *p != '\t'))
			return SF_LOG_MISFIT;
	}
	else if (has_value)
		p = sf_find_byte(value, end, ' ', '\t', '\t');
	pair->value =
		sf_make_span((uint32_t) (value - line), (uint32_t) (p - line), is_quoted || !has_value);
	while (p < end && (*p == ' ' || *p == '\t'))
		p++;
	*at = p;
	return SF_LOG_FITS;
}

/* Is a line made of pairs, of which two or more, and most, have values? */
bool
sf_log_is_pairs(const char *line, const char *end)
{
	int nvalues = 0;
	int count = 0;
	SfLogPair pair;

	for (const char *p = line; p < end; count++)
	{
		if (sf_log_next_pair(line, &p, end, &pair) != SF_LOG_FITS)
			return false;
		nvalues += pair.value.len > 0 || !pair.value.escaped;
	}
	return nvalues >= 2 && nvalues * 2 > count;
}

/*
 * Writes the value of an escaped span, and moves *at past its closing quote if it has one. Escapes
 * that give a character by its number are kept, since they need not stand for valid text.
 */
char *
sf_log_decode_value(const char **at, const char *end, char *out)
{
	static const char escapes[] = "\"\\nrt";
	static const char meanings[] = "\"\\\n\r\t";
	static const char truth[SF_LOG_VALUE_GROWTH] = {'t', 'r', 'u', 'e'};
	const char *p = *at;

	if (p == end)
		return (char *) memcpy(out, truth, sizeof(truth)) + sizeof(truth);
	if (*p != '"')
		return out;
	for (p++; p < end && *p != '"'; p++)
	{
		const char *escape =
			*p == '\\' && p + 1 < end ? memchr(escapes, p[1], sizeof(escapes) - 1) : NULL;

		*out++ = (char) (escape != NULL ? meanings[escape - escapes] : *p);
		p += escape != NULL;
	}
	*at = p + (p < end);
	return out;
}
