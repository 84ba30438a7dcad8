/*
 * filter_string.c
 *		Tests of strings and uuids, on their bytes.
 */
#include "postgres.h"

#include "utils/uuid.h"

#include "common/compat.h"
#include "expr/filter_test.h"

/* A padded copy of some bytes. */
static SfString
make_string(const char *text, uint32 len)
{
	char *copy = memcpy(palloc0(len + SF_PADDING), text, len);

	return (SfString){copy, len, sf_hash_string(copy, len)};
}

/* The SfStrings before, between and after a LIKE pattern's % signs; NIL if there is more to it. */
List *
sf_pattern_parts(Datum pattern)
{
	const text *whole = DatumGetTextPP(pattern);
	const char *end = VARDATA_ANY(whole) + VARSIZE_ANY_EXHDR(whole);
	List *parts = NIL;
	StringInfoData part;

	initStringInfo(&part);
	for (const char *next = VARDATA_ANY(whole); next <= end; next++)
	{
		if (next == end || *next == '%')
		{
			parts = lappend(parts, palloc(sizeof(SfString)));
			*(SfString *) llast(parts) = make_string(part.data, part.len);
			resetStringInfo(&part);
		}
		else if (*next == '_' || (*next == '\\' && ++next == end))
			return NIL;
		else
			appendStringInfoChar(&part, *next);
	}
	return parts;
}

/* The length of a string without the spaces at its end, which char(n) does not compare. */
SF_INLINE uint32
unpadded(const char *text, uint32 len)
{
	while (len > 0 && text[len - 1] == ' ')
		len--;
	return len;
}

static int
compare_hashes(const void *a, const void *b)
{
	uint64 first = ((const SfString *) a)->hash;
	uint64 second = ((const SfString *) b)->hash;

	return (first > second) - (first < second);
}

/* The bytes of an operand. */
static SfString
string_of(Datum operand, Oid type)
{
	const text *value;
	uint32 len;

	if (type == UUIDOID)
		return make_string(DatumGetPointer(operand), UUID_LEN);
	value = DatumGetTextPP(operand);
	len = VARSIZE_ANY_EXHDR(value);
	return make_string(VARDATA_ANY(value),
					   type == BPCHAROID ? unpadded(VARDATA_ANY(value), len) : len);
}

/* Works out what the loops need. */
static void
prepare(const SfTestShape *shape, SfOperands *operands)
{
	operands->strings = palloc_extended(operands->count * sizeof(SfString), MCXT_ALLOC_HUGE);
	for (int i = 0; i < operands->count; i++)
		operands->strings[i] = string_of(operands->values[i], shape->operand_type);
	qsort(operands->strings, operands->count, sizeof(SfString), compare_hashes);
	if (shape->kind == SF_TEST_LIKE)
		operands->parts = sf_pattern_parts(operands->values[0]);
}

/* Are these the bytes at text, given that it is long enough? Short ones take no branch. */
SF_INLINE bool
is_at(SfString string, const char *text, bool fits)
{
	uint32 head = Min(string.len, 7);
	bool same = fits & (sf_string_head(text, head) == sf_string_head(string.text, head));

	if (string.len > head && same)
		return memcmp(text, string.text, string.len) == 0;
	return same;
}

/* Is a string among count of them, which are in order of hash? */
SF_INLINE bool
is_listed(const SfString *strings, int count, const char *text, uint32 len)
{
	const SfString *first = strings;
	uint64 hash = sf_hash_string(text, len);

	for (int half; (half = count / 2) > 0; count -= half)
		strings += strings[half].hash <= hash ? half : 0;
	for (; strings->hash == hash; strings--)
	{
		if (is_at(*strings, text, strings->len == len))
			return true;
		if (strings == first)
			break;
	}
	return false;
}

/* The loops for equality and lists, compiled for char(n) and for all else. */
SF_INLINE int
test_equality(const SfTest *test, bool padded, SfSelection selection, SfRow *out)
{
	const char *const *texts = test->vector->fields.text;
	const uint32 *lens = test->vector->fields.len;
	const SfString *strings = test->operands->strings;
	SfString only = strings[0];
	int count = test->operands->count;
	bool unequal = test->operands->outcomes != SF_EQUAL;

#define LEN (padded ? unpadded(texts[row], lens[row]) : lens[row])
	if (count == 1)
		SF_RETURN_MATCHES(test, selection, out,
						  is_at(only, texts[row], LEN == only.len) != unequal);
	SF_RETURN_MATCHES(test, selection, out, is_listed(strings, count, texts[row], LEN) != unequal);
#undef LEN
}

/* A bit for each of the 16 places from text on that holds this byte. */
SF_INLINE uint32
places_of(char byte, const char *text)
{
	return (uint32) simde_mm_movemask_epi8(
		simde_mm_cmpeq_epi8(sf_load_vector(text), simde_mm_set1_epi8((int8) byte)));
}

/* Where the first occurrence of a part ends, or NULL. Its two ends rule most places out. */
SF_INLINE const char *
find_part(const SfString *part, const char *text, const char *end)
{
	uint32 last = part->len - 1;

	if (part->len == 0)
		return text;
	for (; end - text > (ptrdiff_t) last; text += 32)
	{
		uint32 places =
			(places_of(part->text[0], text) & places_of(part->text[last], text + last)) |
			(places_of(part->text[0], text + 16) & places_of(part->text[last], text + last + 16))
				<< 16;

		for (; places != 0; places &= places - 1)
		{
			const char *place = text + __builtin_ctz(places);

			if (is_at(*part, place, end - place > (ptrdiff_t) last))
				return place + part->len;
		}
	}
	return NULL;
}

/* Does a string match a pattern that has at least one % sign? */
SF_INLINE bool
is_like(const List *parts, const SfString *prefix, const SfString *suffix, const char *text,
		uint32 len)
{
	const char *end = text + len - suffix->len;

	if (len < prefix->len + suffix->len || (prefix->len > 0 && !is_at(*prefix, text, true)) ||
		(suffix->len > 0 && !is_at(*suffix, end, true)))
		return false;
	text += prefix->len;
	for (int i = 1; i < parts->length - 1 && text != NULL; i++)
		text = find_part(list_nth(parts, i), text, end);
	return text != NULL;
}

/* The loops for LIKE. */
static int
test_pattern(const SfTest *test, SfSelection selection, SfRow *out)
{
	const char *const *texts = test->vector->fields.text;
	const uint32 *lens = test->vector->fields.len;
	const List *parts = test->operands->parts;
	SfString prefix = *(SfString *) linitial(parts);
	SfString suffix = *(SfString *) llast(parts);
	bool unlike = test->operands->outcomes != SF_EQUAL;

	if (list_length(parts) == 1)
		SF_RETURN_MATCHES(test, selection, out,
						  is_at(prefix, texts[row], lens[row] == prefix.len) != unlike);
	if (list_length(parts) == 2 && suffix.len == 0)
		SF_RETURN_MATCHES(test, selection, out,
						  is_at(prefix, texts[row], lens[row] >= prefix.len) != unlike);
	SF_RETURN_MATCHES(test, selection, out,
					  is_like(parts, &prefix, &suffix, texts[row], lens[row]) != unlike);
}

/* See filter_test.h. A parameter may turn out to be a pattern that only the server can match. */
int
sf_test_strings(SfTest *test, SfSelection selection, SfRow *out, SfDoubts *doubts)
{
	SfOperands *operands = test->operands;

	if (operands->strings == NULL)
		prepare(&test->shape, operands);
	if (test->shape.kind == SF_TEST_LIKE && operands->parts == NIL)
		SF_RETURN_MATCHES(test, selection, out, (sf_doubt_row(doubts, row), true));
	if (test->shape.kind == SF_TEST_LIKE)
		return test_pattern(test, selection, out);
	if (operands->outcomes != SF_EQUAL && operands->outcomes != SF_UNEQUAL)
		SF_RETURN_MATCHES(
			test, selection, out,
			sf_is_outcome(operands->outcomes, memcmp(test->vector->fields.text[row],
													 operands->strings[0].text, UUID_LEN)));
	if (test->shape.column_type == BPCHAROID)
		return test_equality(test, true, selection, out);
	return test_equality(test, false, selection, out);
}
