/*
 * json_shape.c
 *		Learning the shape of JSON records, and splitting those that have it.
 */
#include "core/json_shape.h"

#include "core/find_byte.h"

/* Learning costs more than a walk, so where shapes keep changing it is done ever more seldom. */
#define MOST_PATIENCE 255

/* Objects are entered only this deep, which is far less than a walk allows. */
#define MAX_DEPTH 16

/* A record whose shape is being learned. */
typedef struct Lesson
{
	SfJsonShape *shape;
	const char *text;
	const char *end;
	const char *piece; /* the start of the text that is in no piece yet */
	uint64_t parents;  /* a bit for each node with children whose key has come */
} Lesson;

/*
 * The end of the string whose opening quote is at p, or NULL. Notes a backslash in it.
 *
 * Each value starts where the one before ends, so the time goes into waiting for that place. It is
 * therefore found by one comparison, and all else only decides a branch.
 */
SF_INLINE const char *
string_end(const char *p, const char *end, bool *escaped)
{
	for (p++; p < end;)
	{
		simde__m128i bytes = sf_load_vector(p);
		uint32_t quotes = sf_places_of('"', p);
		simde__m128i controls =
			simde_mm_cmpeq_epi8(bytes, simde_mm_min_epu8(bytes, simde_mm_set1_epi8(' ' - 1)));
		uint32_t odd = (uint32_t) simde_mm_movemask_epi8(
			simde_mm_or_si128(controls, simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8('\\'))));

		if (SF_UNLIKELY((odd & (quotes ^ (quotes - 1))) != 0))
		{
			p += __builtin_ctz(odd);
			if (*p != '\\')
				break;
			*escaped = true;
			p += 2;
		}
		else if (quotes != 0)
			return p + (unsigned) __builtin_ctz(quotes) + 1;
		else
			p += SF_VECTOR_SIZE;
	}
	return NULL;
}

/* The first byte from p on that is no greater than a comma, or no less than a closing brace. */
SF_INLINE const char *
word_end(const char *p, const char *end)
{
	for (; p < end; p += SF_VECTOR_SIZE)
	{
		uint32_t found = (uint32_t) simde_mm_movemask_epi8(
			sf_bytes_in_range(sf_load_vector(p), '}', 256 - '}' + ',' + 1));

		if (found != 0)
			return p + (unsigned) __builtin_ctz(found);
	}
	return p;
}

/*
 * Is a token a short number with no exponent, or true, false or null? The lengths and signs of
 * numbers cannot be predicted, so this looks at all bytes at once.
 */
SF_INLINE bool
is_plain_word(const char *p, uint32_t len)
{
	uint32_t all = (1U << (len % SF_VECTOR_SIZE)) - 1;
	uint32_t minus = *p == '-';
	uint32_t first = 1U << minus;
	uint32_t digits;
	uint32_t others;

	if (*p > '9')
		return ((len == 4) & ((memcmp(p, "true", 4) == 0) | (memcmp(p, "null", 4) == 0))) |
			   ((len == 5) & (*p == 'f') & (memcmp(p + 1, "alse", 4) == 0));
	digits = all & sf_digit_bits(p);
	others = all & ~digits & ~minus;

	/* At most one other byte, a point before a digit; and no digit after a leading zero. */
	return (len < SF_VECTOR_SIZE) & ((digits & first) != 0) & ((others & (others - 1)) == 0) &
		   ((others & ~(sf_places_of('.', p) & digits >> 1)) == 0) &
		   ((p[minus] != '0') | ((digits & first << 1) == 0));
}

/* The end of the value at p, which must come before the record's; NULL if it is declined. */
SF_INLINE const char *
value_end(const char *p, const char *end, bool checked, bool *escaped)
{
	const char *stop;

	if (*p == '"')
	{
		stop = string_end(p, end, escaped);
		if (stop == NULL || stop >= end ||
			(SF_UNLIKELY(*escaped) && checked && !sf_json_escapes_are_valid(p + 1, stop - 1)))
			return NULL;
		return stop;
	}
	if (SF_UNLIKELY(*p == '{' || *p == '['))
		return !checked && (stop = sf_json_value_end(p, end)) < end ? stop : NULL;
	stop = word_end(p, end);
	if (stop >= end ||
		(checked && !is_plain_word(p, (uint32_t) (stop - p)) && !sf_json_is_word(p, stop)))
		return NULL;
	return stop;
}

/* Does a piece's text stand at p, which is not past end? */
SF_INLINE bool
has_piece(const SfJsonPiece *piece, const char *p, const char *end)
{
	uint32_t same = (uint32_t) simde_mm_movemask_epi8(
		simde_mm_cmpeq_epi8(sf_load_vector(p), sf_load_vector(piece->text)));

	if ((~same & piece->mask) != 0 || piece->len > (size_t) (end - p))
		return false;
	for (uint32_t at = piece->len; at > SF_VECTOR_SIZE; at -= SF_VECTOR_SIZE)
		if (memcmp(p + at - SF_VECTOR_SIZE, piece->text + at - SF_VECTOR_SIZE, SF_VECTOR_SIZE) != 0)
			return false;
	return true;
}

/* Must the values that have no node be valid too? */
static inline bool
checks_every_value(const SfJsonShape *shape)
{
	return shape->checks_all || shape->tree->nodes[SF_JSON_ROOT].is_read;
}

bool
sf_json_match_shape(SfJsonShape *shape, const char *text, uint32_t len, SfFieldSpan *spans)
{
	const bool checks_all = checks_every_value(shape);
	const SfJsonPiece *piece = shape->pieces;
	const char *end = text + len;
	bool any_escaped = false;
	const char *p = text;

	if (shape->npieces == 0)
		return false;
	memset(spans, 0, sizeof(SfFieldSpan) * (size_t) shape->tree->nnodes);
	for (const SfJsonPiece *last = piece + shape->npieces - 1; piece < last; piece++)
	{
		const char *value = p + piece->len;
		bool escaped = false;

		if (!has_piece(piece, p, end))
			return false;
		p = value_end(value, end, checks_all || piece->node != SF_JSON_NO_NODE, &escaped);
		if (p == NULL)
			return false;
		if (piece->node != SF_JSON_NO_NODE)
			spans[piece->node] =
				sf_make_span((uint32_t) (value - text), (uint32_t) (p - text), escaped);
		any_escaped |= escaped;
	}
	if (!has_piece(piece, p, end) || p + piece->len != end)
		return false;
	spans[SF_JSON_ROOT] = sf_make_span(0, len, any_escaped);
	shape->misses = 0;
	return true;
}

/* Makes a piece of the text up to end. Returns false if there is no room. */
static bool
add_piece(Lesson *lesson, const char *end, int node)
{
	SfJsonShape *shape = lesson->shape;
	uint32_t len = (uint32_t) (end - lesson->piece);

	if (shape->npieces == SF_JSON_SHAPE_PIECES)
		return false;
	shape->pieces[shape->npieces++] =
		(SfJsonPiece){shape->text + (lesson->piece - lesson->text), len,
					  (1U << (len < SF_VECTOR_SIZE ? len : SF_VECTOR_SIZE)) - 1, node};
	return true;
}

/* Makes pieces of the object at p. Returns false if the record is to have no shape. */
static bool
learn_object(Lesson *lesson, const char *p, int parent, int depth)
{
	const SfJsonTree *tree = lesson->shape->tree;
	const char *end = lesson->end;
	SfJsonItem item = {.end = p};

	for (p++; sf_next_json_item(&item, true, end); p = item.end)
	{
		uint32_t key_len = (uint32_t) (item.key_end - item.key - 2);
		int node = sf_json_find(tree, parent, item.key + 1, key_len);
		bool escaped = false;

		if (memchr(item.key + 1, '\\', key_len) != NULL)
			return false;
		if (node != SF_JSON_NO_NODE && tree->nodes[node].child_bits != 0)
		{
			/* A key that comes again must undo what was found below it. */
			if (lesson->parents & UINT64_C(1) << node % 64)
				return false;
			lesson->parents |= UINT64_C(1) << node % 64;
			if (*item.value == '{' && !tree->nodes[node].is_read && depth < MAX_DEPTH)
			{
				if (!learn_object(lesson, item.value, node, depth + 1))
					return false;
				continue;
			}
		}
		if (!add_piece(lesson, item.value, node))
			return false;
		lesson->piece =
			value_end(item.value, end, checks_every_value(lesson->shape) || node != SF_JSON_NO_NODE,
					  &escaped);
		if (lesson->piece == NULL || lesson->piece != item.end)
			return false;
	}

	/* The walk does not check what follows a value that is not read. */
	return *sf_json_skip_spaces(p, end) == '}';
}

void
sf_json_learn_shape(SfJsonShape *shape, const char *text, uint32_t len)
{
	Lesson lesson = {.shape = shape, .text = text, .end = text + len, .piece = text};

	if (*text != '{' || len > SF_JSON_SHAPE_BYTES || shape->misses++ < shape->patience)
		return;
	shape->misses = 0;
	shape->patience = (shape->patience * 2 + 1) & MOST_PATIENCE;
	shape->npieces = 0;
	memcpy(shape->text, text, len);
	if (!learn_object(&lesson, text, SF_JSON_ROOT, 1) || text[len - 1] != '}' ||
		!add_piece(&lesson, lesson.end, SF_JSON_NO_NODE))
		shape->npieces = 0;
}
