/*
 * fuzz_log.c
 *		Splits a line by a value of log_format, and as logfmt. The input is that value, an LF and
 *		the line.
 */
#include "core/log_layout.h"
#include "core/log_pairs.h"
#include "core/parse_template.h"
#include "padded.h"

/* Steps over a text in the line, disregarding spaces, which a template does not count. */
static const char *
expect(const char *p, const char *end, const char *text, uint32_t len)
{
	for (uint32_t i = 0; i < len; i++)
	{
		if (text[i] == ' ')
			continue;
		while (p < end && *p == ' ')
			p++;
		REQUIRE(p < end && *p++ == text[i]);
	}
	return p;
}

/* The fields of a line that fits, put back into the template, must give the line. */
static void
check_fit(const SfLogTemplate *template, const char *line, uint32_t len, const SfFieldSpan *spans)
{
	const char *end = line + len;
	const char *p = expect(line, end, template->before.text, template->before.len);

	for (int i = 0; i < template->nvariables; i++)
	{
		const char *field = line + spans[i].start;
		char *out = malloc(spans[i].len + 1);

		REQUIRE(field >= p && field + spans[i].len <= end);
		p = expect(p, end, field, spans[i].len);
		p = expect(p, end, template->variables[i].after.text, template->variables[i].after.len);
		REQUIRE(sf_log_unescape(field, field + spans[i].len, out) <= out + spans[i].len);
		sf_log_time_to_iso(field, spans[i].len, out);
		free(out);
	}
	for (; p < end; p++)
		REQUIRE(*p == ' ' || *p == '\t');
}

/* Splits a line with the shortcut for plain fields and without it, which must agree. */
static SfLogFit
split_both_ways(SfLogTemplate *template, const char *line, uint32_t len, SfFieldSpan *spans)
{
	SfFieldSpan slow[SF_MAX_LOG_VARIABLES];
	int nfields;
	int nslow;
	SfLogFit fit = sf_log_split(template, line, len, spans, &nfields);

	for (int i = 0; i < template->nvariables; i++)
		template->variables[i].after_mask = 0;
	REQUIRE(sf_log_split(template, line, len, slow, &nslow) == fit && nslow == nfields);
	REQUIRE(memcmp(spans, slow, sizeof(SfFieldSpan) * nfields) == 0);
	return fit;
}

/* Matches a line to a strict layout with the shortcuts and without them, which must agree. */
static void
match_both_ways(SfLogLayout *layout, const char *line, uint32_t len)
{
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];
	SfFieldSpan slow[SF_MAX_LOG_VARIABLES];
	int nfields;
	SfLogFit fit = sf_log_match(layout, line, len, spans, &nfields);

	for (int i = 0; i < layout->ntemplates; i++)
		for (int j = 0; j < layout->templates[i].nvariables; j++)
			layout->templates[i].variables[j].after_mask = 0;
	REQUIRE(sf_log_match(layout, line, len, slow, &nfields) == fit);
	for (int i = 0; i < layout->nnames && fit == SF_LOG_FITS; i++)
		REQUIRE(spans[i].start + spans[i].len <= len &&
				memcmp(&spans[i], &slow[i], sizeof(SfFieldSpan)) == 0);
	if (fit == SF_LOG_FITS && layout->continues)
		REQUIRE(spans[layout->last_slot].present &&
				spans[layout->last_slot].start + spans[layout->last_slot].len == len);
}

/* The pairs of logfmt and the message of a part must lie within the line. */
static void
check_pairs(const char *line, uint32_t len)
{
	const char *end = line + len;
	SfLogPair pair;

	for (const char *p = line; p < end && sf_log_next_pair(line, &p, end, &pair) == SF_LOG_FITS;)
	{
		const char *value = line + pair.value.start;
		const char *value_end = value + pair.value.len;
		char *out = malloc(pair.value.len + SF_LOG_VALUE_GROWTH);

		REQUIRE(pair.key.len > 0 && value_end <= p && p <= end);
		if (pair.value.escaped)
			sf_log_decode_value(&value, value_end, out);
		REQUIRE(!pair.value.escaped || value == value_end);
		free(out);
	}
	sf_log_is_pairs(line, end);
	REQUIRE(sf_log_read_part(line, end).message <= end);
}

/* Compiles a layout. A number stands in for the table's options and its first column. */
static bool
compile(const char *source, size_t choice, SfLogLayout *layout)
{
	static SfTemplate times;
	SfLogTemplate *template = layout->templates;

	if (sf_log_compile_layout(source, layout) != NULL)
		return false;
	template->allows_short = choice & 1;
	template->allows_long = choice & 2;
	sf_compile_template("YYYY-MM-DD HH24:MITZ", &times);
	if (choice & 4)
		sf_log_expect_time(&template->variables[0],
						   (SfLogTimeStyle){SF_LOG_TO_ZONE, &times, true, false});
	sf_log_settle_layout(layout);
	return true;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static SfLogLayout layout;
	size_t start = size;
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];

	while (start > 0 && data[start - 1] != '\n')
		start--;
	if (start == 0)
		return 0;

	uint32_t len = (uint32_t) (size - start);
	char *source = strndup((const char *) data, start - 1);
	char *line = padded_copy(data + start, len, (char) data[0]);
	bool is_valid = compile(source, size, &layout);

	if (is_valid && layout.is_strict)
		match_both_ways(&layout, line, len);
	else if (is_valid && split_both_ways(layout.templates, line, len, spans) == SF_LOG_FITS)
		check_fit(layout.templates, line, len, spans);
	check_pairs(line, len);
	free(line);
	free(source);
	return 0;
}
