/*
 * fuzz_log.c
 *		Splits a line by a value of log_format, and as logfmt. The input is that value, an LF and
 *		the line.
 */
#include "core/log_colors.h"
#include "core/log_heads.h"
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
	int64_t nplain = 0;
	SfLogFit fit = sf_log_split(template, line, len, spans, &nfields, &nplain);

	for (int i = 0; i < template->nvariables; i++)
		template->variables[i].after_mask = 0;
	REQUIRE(sf_log_split(template, line, len, slow, &nslow, &nplain) == fit && nslow == nfields);
	REQUIRE(memcmp(spans, slow, sizeof(SfFieldSpan) * nfields) == 0);
	return fit;
}

/* Matches a line to a strict layout as a whole, and for its first slots with the shortcuts. */
static void
match_both_ways(SfLogLayout *layout, int nwanted, const char *line, uint32_t len)
{
	bool is_wanted[SF_MAX_LOG_VARIABLES] = {0};
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];
	SfFieldSpan slow[SF_MAX_LOG_VARIABLES];
	const SfFieldSpan *last = &slow[layout->last_slot];
	int nfields;
	SfLogFit fit;

	fit = sf_log_match(layout, line, len, slow, &nfields);
	REQUIRE(fit != SF_LOG_FITS || !layout->continues ||
			(last->present && last->start + last->len == len));

	memset(is_wanted, true, (size_t) nwanted);
	sf_log_narrow_layout(layout, is_wanted);
	REQUIRE(fit == SF_LOG_NO_START || !sf_log_lacks_start(layout, line));
	if (layout->takes_shortcut && sf_log_match_plainly(layout, line, len, spans))
		REQUIRE(fit == SF_LOG_FITS);
	else
		REQUIRE(sf_log_match(layout, line, len, spans, &nfields) == fit);
	for (int i = 0; i < nwanted && fit == SF_LOG_FITS; i++)
		REQUIRE(spans[i].start + spans[i].len <= len &&
				memcmp(&spans[i], &slow[i], sizeof(SfFieldSpan)) == 0);
}

/* Learns a line's head, and then tries it on the line with one byte changed. */
static void
check_head(const SfLogLayout *layout, char *line, uint32_t len, size_t choice)
{
	static SfLogHeads heads;
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES] = {0};
	SfFieldSpan slow[SF_MAX_LOG_VARIABLES];
	int nfields;

	sf_log_reset_heads(&heads, layout);
	if (len == 0 || !heads.are_usable || !sf_log_match_plainly(layout, line, len, spans))
		return;
	sf_log_remember_head(&heads, line, len, spans);
	line[choice % len] = line[len - 1];
	if (!sf_log_recall_head(&heads, line, len, spans))
		return;
	memcpy(slow, spans, sizeof(slow));
	REQUIRE(sf_log_match(layout, line, len, slow, &nfields) == SF_LOG_FITS);
	REQUIRE(memcmp(spans, slow, sizeof(slow)) == 0);
}

/* The fields of a line with colours must be, but for those, the fields of the line without. */
static void
check_colors(const SfLogLayout *layout, const char *line, uint32_t len)
{
	char *plain = padded_copy((const uint8_t *) line, len, ' ');
	char *field = malloc(len + 1);
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];
	SfFieldSpan slow[SF_MAX_LOG_VARIABLES];
	int nfields;
	SfLogFit fit = sf_log_match_colored(layout, (SfLogText){line, len}, plain, spans, &nfields);
	uint32_t plain_len = (uint32_t) (sf_log_drop_colors(line, line + len, plain) - plain);

	REQUIRE(sf_log_match(layout, plain, plain_len, slow, &nfields) == fit);
	for (int i = 0; i < layout->nnames && fit == SF_LOG_FITS; i++)
	{
		const char *start = line + spans[i].start;

		REQUIRE(sf_log_drop_colors(start, start + spans[i].len, field) == field + slow[i].len);
		REQUIRE(memcmp(field, plain + slow[i].start, slow[i].len) == 0);
	}
	free(field);
	free(plain);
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
	template[layout->ntemplates - 1].allows_short = choice & 1;
	template[layout->ntemplates - 1].allows_long = choice & 2;
	sf_compile_template("YYYY-MM-DD HH24:MITZ", &times);
	for (int i = 0; i < layout->ntemplates && (choice & 4); i++)
		sf_log_expect_time(&template[i].variables[0],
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
		match_both_ways(&layout, size & 8 ? layout.nnames : (int) (size / 16) % layout.nnames, line,
						len);
	else if (is_valid && split_both_ways(layout.templates, line, len, spans) == SF_LOG_FITS)
		check_fit(layout.templates, line, len, spans);
	check_pairs(line, len);
	if (is_valid && layout.is_strict)
	{
		check_colors(&layout, line, len);
		check_head(&layout, line, len, size);
	}
	free(line);
	free(source);
	return 0;
}
