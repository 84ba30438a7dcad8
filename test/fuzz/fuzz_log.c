/*
 * fuzz_log.c
 *		Splits a line by a template. The input is the template, an LF and the line.
 */
#include "core/log_template.h"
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

/* Compiles a template. A number stands in for the table's options and its first column. */
static bool
compile(const char *source, size_t choice, SfLogTemplate *template)
{
	static SfTemplate times;

	if (sf_log_compile(source, template) != NULL)
		return false;
	template->allows_short = choice & 1;
	template->allows_long = choice & 2;
	sf_compile_template("YYYY-MM-DD HH24:MITZ", &times);
	if (choice & 4)
		sf_log_expect_time(&template->variables[0], (SfLogTimeStyle){SF_LOG_TO_ZONE, &times, true});
	return true;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *eol = memchr(data, '\n', size);
	SfLogTemplate template;
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];

	if (eol == NULL)
		return 0;

	uint32_t len = (uint32_t) (data + size - eol - 1);
	char *source = strndup((const char *) data, (size_t) (eol - data));
	char *line = padded_copy(eol + 1, len, (char) data[0]);

	if (compile(source, size, &template) &&
		split_both_ways(&template, line, len, spans) == SF_LOG_FITS)
		check_fit(&template, line, len, spans);
	free(line);
	free(source);
	return 0;
}
