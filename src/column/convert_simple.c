/*
 * convert_simple.c
 *		The fast path for boolean and uuid.
 */
#include "postgres.h"

#include "utils/uuid.h"

#include "column/internal.h"
#include "core/parse_bool.h"
#include "core/parse_uuid.h"

/* A boolean, perhaps among spaces. */
SF_INLINE bool
accept_bool(const char *text, uint32 len, Datum *value)
{
	bool truth;

	if (unlikely(!sf_parse_bool(text, len, &truth)))
	{
		sf_strip_spaces(&text, &len);
		if (!sf_parse_bool(text, len, &truth))
			return false;
	}
	*value = BoolGetDatum(truth);
	return true;
}

/* The loop for boolean. */
static bool
convert_bools(SfConverter *converter, const SfFields *fields, SfSelection selection, Datum *values)
{
	SF_RETURN_CONVERTED(fields, selection, accept_bool(text, len, &values[row]));
}

/* A word with its ASCII letters in lower case. */
SF_INLINE uint64
lower_word(uint64 word)
{
	uint64 low_bits = word & SF_BYTES(0x7F);
	uint64 upper = (low_bits + SF_BYTES(128 - 'A')) & ~(low_bits + SF_BYTES(127 - 'Z')) & ~word;

	return word | (upper & SF_BYTES(128)) >> 2;
}

/* Adds the words of one of the two options. */
static void
add_bool_words(SfConverter *converter, const List *words, bool value)
{
	ListCell *cell;

	foreach (cell, words)
	{
		SfBoolWord word = {.text = lfirst(cell), .len = strlen(lfirst(cell)), .value = value};

		memcpy(&word.head, word.text, Min(word.len, sizeof(word.head)));
		word.head = lower_word(word.head);
		converter->bool_words[converter->nbool_words++] = word;
	}
}

/* Gives a boolean column's converter the options true_values and false_values. */
void
sf_set_bool_words(SfConverter *converter, const List *true_values, const List *false_values)
{
	converter->bool_words =
		palloc(sizeof(SfBoolWord) * (list_length(true_values) + list_length(false_values)));
	add_bool_words(converter, true_values, true);
	add_bool_words(converter, false_values, false);
}

/* The listed word that a field is, if ASCII case and outer spaces do not count; or NULL. */
const SfBoolWord *
sf_find_bool_word(const SfConverter *converter, const char *text, uint32 len)
{
	sf_strip_spaces(&text, &len);
	for (int i = 0; i < converter->nbool_words; i++)
	{
		const SfBoolWord *word = &converter->bool_words[i];
		uint32 same = 0;

		if (word->len != len)
			continue;
		while (same < len && pg_ascii_tolower(text[same]) == pg_ascii_tolower(word->text[same]))
			same++;
		if (same == len)
			return word;
	}
	return NULL;
}

/* A listed word of up to eight bytes. Which comes next cannot be predicted, so all are tried. */
SF_INLINE bool
accept_short_word(const SfBoolWord *words, int nwords, const char *text, uint32 len, Datum *value)
{
	uint64 head = lower_word(sf_load_word(text) & ~UINT64CONST(0) >> (64 - 8 * len) % 64);
	uint32 found = 0;

	for (int i = 0; i < nwords; i++)
		found |= (uint32) ((words[i].head == head) & (words[i].len == len)) << words[i].value;
	*value = BoolGetDatum(found > 1);
	return found != 0 && len - 1 < 8;
}

/* Any listed word, or else one of the server's own. */
static pg_noinline bool
accept_any_word(const SfConverter *converter, const char *text, uint32 len, Datum *value)
{
	const SfBoolWord *word = sf_find_bool_word(converter, text, len);

	if (word == NULL)
		return accept_bool(text, len, value);
	*value = BoolGetDatum(word->value);
	return true;
}

/* The loop for boolean under true_values or false_values. */
static bool
convert_bool_words(SfConverter *converter, const SfFields *fields, SfSelection selection,
				   Datum *values)
{
	const SfBoolWord *words = converter->bool_words;
	int nwords = converter->nbool_words;

	SF_RETURN_RETRIED(fields, selection, accept_short_word(words, nwords, text, len, &values[row]),
					  accept_any_word(converter, text, len, &values[row]));
}

/* The loop for a boolean column. */
SfLoop
sf_bool_loop(const SfConverter *converter)
{
	return converter->nbool_words > 0 ? convert_bool_words : convert_bools;
}

/* A uuid, built in slot. */
SF_INLINE bool
accept_uuid(const char *text, uint32 len, pg_uuid_t *slot, Datum *value)
{
	*value = UUIDPGetDatum(slot);
	return sf_parse_uuid(text, len, slot->data);
}

/* The loop for uuid. */
static bool
convert_uuids(SfConverter *converter, const SfFields *fields, SfSelection selection, Datum *values)
{
	pg_uuid_t *slots = (pg_uuid_t *) sf_scratch_reserve(
		&converter->values, sf_selection_span(selection) * sizeof(pg_uuid_t));

	SF_RETURN_CONVERTED(fields, selection, accept_uuid(text, len, &slots[row], &values[row]));
}

/* The loop for uuid, which has no options. */
SfLoop
sf_uuid_loop(const SfConverter *converter)
{
	return convert_uuids;
}
