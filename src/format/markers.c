/*
 * markers.c
 *		Passes over one column's fields that trim them and find the NULL markers.
 */
#include "postgres.h"

#include "core/parse_digits.h"
#include "core/split.h"
#include "format/markers.h"

/* A marker, ready to be compared without a branch. */
typedef struct Marker
{
	const char *text;
	uint32 len;
	uint64 head; /* its first eight bytes */
	uint64 mask;
} Marker;

static Marker
make_marker(const char *text)
{
	Marker marker = {.text = text, .len = (uint32) strlen(text)};

	memcpy(&marker.head, text, Min(marker.len, sizeof(uint64)));
	memset(&marker.mask, 0xff, Min(marker.len, sizeof(uint64)));
	return marker;
}

SF_INLINE bool
is_marker(const Marker *marker, const char *text, uint32 len)
{
	uint64 head;
	bool same;

	memcpy(&head, text, sizeof(head));
	same = (len == marker->len) & ((head & marker->mask) == marker->head);
	if (unlikely(marker->len > sizeof(head)) && same)
		return memcmp(text, marker->text, len) == 0;
	return same;
}

/* A bit for each of the 16 bytes at p that is not padding. */
SF_INLINE uint32
filled_bytes(const char *p)
{
	simde__m128i bytes = sf_load_vector(p);

	return 0xFFFF ^ (uint32) simde_mm_movemask_epi8(
						simde_mm_or_si128(simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(' ')),
										  simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8('\t'))));
}

/* Drops the spaces and tabs around a field, a byte at a time. */
static void
trim_slowly(SfFields fields, SfRow row)
{
	for (; fields.len[row] > 0 && sf_is_pad(fields.text[row][0]); fields.len[row]--)
		fields.text[row]++;
	while (fields.len[row] > 0 && sf_is_pad(fields.text[row][fields.len[row] - 1]))
		fields.len[row]--;
}

/* Drops the spaces and tabs around each field. Their number varies, so it takes no branch on it. */
void
sf_trim_fields(SfSelection selection, SfFields fields)
{
	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];
		const char *text = fields.text[row];
		uint32 len = fields.len[row];
		uint32 head = filled_bytes(text);
		uint32 tail = filled_bytes(text + len - 16);
		uint32 before;
		uint32 after;

		if (unlikely(head == 0 || tail == 0))
		{
			trim_slowly(fields, row);
			continue;
		}
		before = Min((uint32) __builtin_ctz(head), len);
		after = Min((uint32) __builtin_clz(tail << 16), len - before);
		fields.text[row] = text + before;
		fields.len[row] = len - before - after;
	}
}

/* Gives a state to those fields that have none yet and are a marker. */
void
sf_mark_fields(const char *text, uint8 state, SfSelection selection, SfFields fields)
{
	Marker marker = make_marker(text);

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];
		bool found =
			(fields.state[row] == 0) & is_marker(&marker, fields.text[row], fields.len[row]);

		fields.state[row] |= found ? state : 0;
	}
}

/* Makes NULL the fields that are one of the column's null_values. */
void
sf_mark_null_values(const SfValueOptions *options, SfSelection selection, SfFields fields)
{
	ListCell *cell;

	foreach (cell, options->null_values)
		sf_mark_fields(lfirst(cell), SF_NULL, selection, fields);
}

/* Makes each value like ="000123" the text within. With more quotes it is some other formula. */
void
sf_unwrap_formulas(SfSelection selection, SfFields fields)
{
	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		if (fields.state[row] == 0 && sf_is_formula_text(fields.text[row], fields.len[row]) &&
			memchr(fields.text[row] + 2, '"', fields.len[row] - 3) == NULL)
		{
			fields.text[row] += 2;
			fields.len[row] -= 3;
		}
	}
}
