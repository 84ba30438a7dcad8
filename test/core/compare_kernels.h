/*
 * compare_kernels.h
 *		Compares a vector kernel with the plain one on one input, for the tests and the fuzzer.
 *
 * Every buffer is exactly as large as split.h demands, so that the sanitizers see any excess.
 */
#ifndef COMPARE_KERNELS_H
#define COMPARE_KERNELS_H

#include <stdlib.h>
#include <string.h>

#include "core/split.h"

#define NKERNELS 4
#define DIALECT_BITS 18

static const char *const kernel_names[NKERNELS] = {"generic", "avx2", "avx512", "neon"};

/* A dialect from DIALECT_BITS bits; the common ones come up most. */
static inline SfDialect
dialect_from_bits(uint32_t bits)
{
	SfDialect dialect = {.delimiter = ",", .delimiter_len = 1, .eol = '\n'};

	dialect.backslashes = (bits & 3) == 0;
	dialect.quoting = !dialect.backslashes && (bits & 15) != 1;
	dialect.quote = dialect.escape = '"';
	dialect.stray_quotes = bits & 16 ? SF_STRAY_KEEP : (SfStrayQuotes) ((bits >> 14 & 7) % 5);
	dialect.formulas = (bits >> 16 & 3) == 3 && dialect.stray_quotes != SF_STRAY_LITERAL;
	dialect.padded = (bits >> 12 & 3) == 1;
	if (!dialect.backslashes && !dialect.quoting && (bits & 96) == 96)
		dialect.delimiter[0] = '\n';
	if (bits & 32)
		return dialect;
	if ((bits >> 6 & 3) == 0)
		dialect.eol = '\r';
	dialect.comment = "#/";
	dialect.comment_len = (bits >> 8 & 3) % 3;
	dialect.escape = "\"\"\\,"[bits >> 10 & 3];
	if ((bits & 12) == 4)
		dialect.delimiter[0] = '\t';
	dialect.escapes_anywhere = !dialect.backslashes && (bits >> 10 & 15) == 1 &&
							   !dialect.formulas && dialect.stray_quotes != SF_STRAY_LITERAL;
	return dialect;
}

static inline SfSplit
new_split(uint32_t len)
{
	size_t words = (len + 63) / 64;

	return (SfSplit){.seps = malloc((len + SF_SEPS_SLACK) * sizeof(uint32_t)),
					 .coded = malloc(words * sizeof(uint64_t)),
					 .odd = malloc(words * sizeof(uint64_t)),
					 .foreign = malloc(words * sizeof(uint64_t))};
}

static inline void
free_split(SfSplit *split)
{
	free(split->seps);
	free(split->coded);
	free(split->odd);
	free(split->foreign);
}

/* Do they agree on all that both split and count report? */
static inline bool
same_totals(const SfSplit *a, const SfSplit *b, uint32_t len)
{
	return a->nrecords == b->nrecords && a->nlines == b->nlines && a->end == b->end &&
		   a->any_foreign == b->any_foreign && a->any_comment == b->any_comment &&
		   memcmp(a->foreign, b->foreign, (len + 63) / 64 * sizeof(uint64_t)) == 0;
}

static inline bool
same_split(const SfSplit *a, const SfSplit *b, uint32_t len)
{
	size_t bitmap = (len + 63) / 64 * sizeof(uint64_t);

	return same_totals(a, b, len) && a->nseps == b->nseps && a->any_odd == b->any_odd &&
		   a->any_cr == b->any_cr && a->any_coded == b->any_coded &&
		   memcmp(a->seps, b->seps, a->nseps * sizeof(uint32_t)) == 0 &&
		   memcmp(a->coded, b->coded, bitmap) == 0 && memcmp(a->odd, b->odd, bitmap) == 0;
}

/* Should count accept what was split so? */
static inline bool
is_regular(const SfDialect *dialect, const char *data, const SfSplit *split, uint32_t nfields)
{
	for (uint32_t i = 0; i < split->nseps; i++)
		if ((data[split->seps[i]] == dialect->eol) != ((i + 1) % nfields == 0))
			return false;
	return !split->any_odd && !split->any_comment;
}

static const SfPrefixes some_prefixes = {.first = {['a'] = 1, [','] = 2, ['"'] = 3},
										 .second = {['a'] = 2, [','] = 3, ['\n'] = 1}};

/* Has a count listed just those record ends of a split that a watched prefix follows? */
static inline bool
same_watched_ends(const SfDialect *dialect, const char *data, const SfPrefixes *watched,
				  const SfSplit *count, const SfSplit *split)
{
	uint32_t n = 0;

	for (uint32_t i = 0; i < split->nseps && watched != NULL; i++)
		if (data[split->seps[i]] == dialect->eol &&
			sf_has_prefix(watched, data + split->seps[i] + 1) &&
			(n == count->nseps || count->seps[n++] != split->seps[i]))
			return false;
	return n == count->nseps;
}

static inline bool
same_summary(const SfKernel *kernel, const SfDialect *dialect, const char *data, uint32_t len,
			 bool inside)
{
	SfLineSummary a = kernel->summarize(dialect, data, len, inside);
	SfLineSummary b = sf_kernel_plain.summarize(dialect, data, len, inside);

	return a.first_end == b.first_end && a.nlines == b.nlines && a.inside == b.inside &&
		   a.marker == b.marker;
}

/* Does a summary in two pieces end in the state of one of the whole? Parallel scans rely on it. */
static inline bool
summaries_add_up(const SfKernel *kernel, const SfDialect *dialect, const char *data, uint32_t len)
{
	const char *eol = memchr(data + len / 2, dialect->eol, len - len / 2);
	uint32_t cut = (uint32_t) (eol - data) + 1;
	SfLineSummary whole = kernel->summarize(dialect, data, len, false);
	SfLineSummary head = kernel->summarize(dialect, data, cut, false);
	SfLineSummary tail;

	if (cut == len || (dialect->escapes_anywhere && dialect->quoting))
		return true;
	tail = kernel->summarize(dialect, data + cut, len - cut, head.inside);
	return whole.inside == tail.inside && whole.nlines == head.nlines + tail.nlines &&
		   whole.marker == (head.marker || tail.marker);
}

static inline bool
same_decoded_field(const SfKernel *kernel, const SfDialect *dialect, const char *text, uint32_t len)
{
	char *wanted = malloc(len);
	char *out = malloc(len + SF_PADDING);
	uint32_t wanted_len = sf_decode_plain(dialect, text, len, wanted);
	SfRow row = 0;
	bool same;

	kernel->decode(dialect, &(SfFields){.text = &text, .len = &len}, (SfSelection){&row, 1}, out);
	same = len == wanted_len && memcmp(text, wanted, len) == 0;
	free(wanted);
	free(out);
	return same;
}

/* Where the field after a separator starts. */
static inline uint32_t
field_after(const SfDialect *dialect, const char *data, uint32_t sep)
{
	return sep + (data[sep] == dialect->eol ? 1 : dialect->delimiter_len);
}

/* A field with text after its closing quote is an error under SF_STRAY_KEEP, and has no value. */
static inline bool
is_refused(const SfDialect *dialect, const SfSplit *split, uint32_t start, uint32_t end)
{
	return dialect->quoting && dialect->stray_quotes == SF_STRAY_KEEP &&
		   sf_next_bit(split->odd, start, end) < end;
}

static inline bool
same_decoding(const SfKernel *kernel, const SfDialect *dialect, const char *data,
			  const SfSplit *split)
{
	for (uint32_t i = 0, start = 0; i < split->nseps;
		 start = field_after(dialect, data, split->seps[i++]))
		if (sf_bit(split->coded, split->seps[i]) &&
			!is_refused(dialect, split, start, split->seps[i]) &&
			!same_decoded_field(kernel, dialect, data + start, split->seps[i] - start))
			return false;
	return true;
}

static inline const char *
compare_on_lines(const SfKernel *kernel, const SfDialect *dialect, const char *data, uint32_t len,
				 SfSplit *got, SfSplit *wanted, long *counted)
{
	sf_kernel_plain.split(dialect, data, len, wanted);
	kernel->split(dialect, data, len, got);
	if (!same_split(got, wanted, len))
		return "split";
	for (uint32_t nfields = 1; nfields <= 3 && kernel->count != NULL; nfields++)
	{
		const SfPrefixes *watched = (len + nfields) % 2 ? &some_prefixes : NULL;
		bool accepted = kernel->count(dialect, data, len, nfields, watched, got);

		if (accepted != is_regular(dialect, data, wanted, nfields) ||
			(accepted && !(same_totals(got, wanted, len) &&
						   same_watched_ends(dialect, data, watched, got, wanted))))
			return "count";
		*counted += accepted && got->nrecords > 1;
	}
	if (!same_summary(kernel, dialect, data, len, false) ||
		!same_summary(kernel, dialect, data, len, true))
		return "summarize";
	if (!summaries_add_up(kernel, dialect, data, len))
		return "summarize in pieces";
	return same_decoding(kernel, dialect, data, wanted) ? NULL : "decode";
}

/* Ends the bytes with an eol, lays them at an offset among misleading padding, and compares. */
static inline const char *
compare_kernels(const SfKernel *kernel, const SfDialect *dialect, const char *bytes, uint32_t len,
				size_t offset, long *counted)
{
	size_t size = offset + len + 1 + SF_PADDING;
	char *area = malloc(size);
	SfSplit got = new_split(len + 1);
	SfSplit wanted = new_split(len + 1);
	const char *difference;

	for (size_t i = 0; i < size; i++)
		area[i] = "\"\\\n,\r.#\377"[(i + len) % 8];
	memcpy(area + offset, bytes, len);
	area[offset + len] = dialect->eol;
	difference = compare_on_lines(kernel, dialect, area + offset, len + 1, &got, &wanted, counted);
	free_split(&got);
	free_split(&wanted);
	free(area);
	return difference;
}

#endif
