/*
 * kernel_rewrite.c
 *		Functions that build a new string from the pieces of others.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "common/compat.h"
#include "core/md5.h"
#include "expr/string_buffer.h"

/* The variant of concat_ws, whose first argument is a separator. */
#define SEPARATED 1

/* The variant of rpad. */
#define RIGHT 1

/* ||, concat and concat_ws. The last two leave out what is NULL. */
static void
concatenate(SfCall *call, SfSelection selection)
{
	int first = call->variant == SEPARATED;
	SfStringBuffer buffer = {0};

	SF_EACH_ROW(selection, {
		bool needs_separator = false;

		if (first > 0 && call->args[0]->state[row] != 0)
		{
			sf_vector_set_state(call->result, row, SF_NULL);
			continue;
		}
		for (int i = first; i < call->nargs; i++)
		{
			if (call->args[i]->state[row] != 0)
				continue;
			if (needs_separator)
				sf_append_string(&buffer, sf_string_at(call->args[0], row));
			sf_append_string(&buffer, sf_string_at(call->args[i], row));
			needs_separator = first > 0;
		}
		sf_finish_string(&buffer, call, row);
	});
}

static void
replace(SfCall *call, SfSelection selection)
{
	SfStringBuffer buffer = {0};

	SF_EACH_ROW(selection, {
		SfString rest = sf_string_at(call->args[0], row);
		SfString old = sf_string_at(call->args[1], row);
		SfString field;

		if (old.len == 0 || !sf_next_field(&rest, old, &field))
		{
			sf_set_string(call, row, rest);
			continue;
		}
		do
		{
			sf_append_string(&buffer, field);
			sf_append_string(&buffer, sf_string_at(call->args[2], row));
		} while (sf_next_field(&rest, old, &field));
		sf_append_string(&buffer, field);
		sf_finish_string(&buffer, call, row);
	});
}

/* Takes the first character off a string that is not empty. */
SF_INLINE SfString
take_character(SfString *string, bool utf8)
{
	SfString character = {string->text, 1};

	while (character.len < string->len && sf_continues_character(string->text[character.len], utf8))
		character.len++;
	*string = (SfString){string->text + character.len, string->len - character.len};
	return character;
}

/* Returns what translate makes of a character, which may be nothing. */
static SfString
translation_of(SfString character, SfString from, SfString to, bool utf8)
{
	const char *place = sf_find_part(from, character);
	uint32 skipped;

	CHECK_FOR_INTERRUPTS();
	if (place == NULL)
		return character;
	from.len = (uint32) (place - from.text);
	skipped = sf_skip_characters(to, sf_count_characters(from, utf8), utf8);
	to = (SfString){to.text + skipped, to.len - skipped};
	return to.len > 0 ? take_character(&to, utf8) : to;
}

/*
 * Notes for each byte the one that translate makes of it, 0 for none, or -1 if it or its
 * translation is part of a longer character. If only ASCII is translated, all others stay.
 */
static const int16 *
make_byte_table(SfCall *call, bool utf8)
{
	int16 *table = sf_new_call_state(call, 256 * sizeof(int16));
	SfString from = sf_string_at(call->args[1], 0);
	bool is_bytewise = !utf8 || sf_is_ascii(from);

	for (int byte = 1; byte < 256; byte++)
	{
		char text[SF_PADDING + 1] = {(char) byte};
		SfString new = {text, 2};

		if (is_bytewise || !IS_HIGHBIT_SET(byte))
			new = translation_of((SfString){text, 1}, from, sf_string_at(call->args[2], 0), utf8);
		table[byte] = (int16) (new.len > 1 ? -1 : new.len == 1 ? (uint8) new.text[0] : 0);
	}
	return table;
}

/* Translates by the table, and returns the rest of the string from where that cannot. */
SF_INLINE SfString
translate_bytes(SfStringBuffer *buffer, SfString string, const int16 *table)
{
	char *out = buffer->next;

	for (int new; string.len > 0 && (new = table[(uint8) *string.text]) >= 0; string.len--)
	{
		*out = (char) new;
		out += new != 0;
		string.text++;
	}
	buffer->next = out;
	return string;
}

static void
translate(SfCall *call, SfSelection selection)
{
	bool utf8 = sf_is_utf8();
	const int16 *table = call->state;
	SfStringBuffer buffer = {0};

	if (table == NULL && call->args[1]->is_constant && call->args[2]->is_constant)
		table = make_byte_table(call, utf8);
	SF_EACH_ROW(selection, {
		SfString rest = sf_string_at(call->args[0], row);

		while (rest.len > 0 && sf_reserve_bytes(&buffer, rest.len))
		{
			if (table != NULL)
				rest = translate_bytes(&buffer, rest, table);
			if (rest.len > 0)
				sf_append_string(&buffer, translation_of(take_character(&rest, utf8),
														 sf_string_at(call->args[1], row),
														 sf_string_at(call->args[2], row), utf8));
		}
		sf_finish_string(&buffer, call, row);
	});
}

/* Appends so many characters, from as many copies of a string as it takes. */
static void
append_filling(SfStringBuffer *buffer, SfString filling, int64 count, bool utf8)
{
	uint32 each = sf_count_characters(filling, utf8);

	if (each == 0 || count <= 0 || !sf_reserve_bytes(buffer, count))
		return;
	for (; count >= each && !buffer->is_full; count -= each)
		sf_append_string(buffer, filling);
	sf_append_string(buffer, (SfString){filling.text, sf_skip_characters(filling, count, utf8)});
}

/* lpad and rpad, which also cut a string that is too long. */
static void
pad(SfCall *call, SfSelection selection)
{
	/* The server refuses a length that could take too much memory, even if it pads with nothing. */
	const int64 max_length = MaxAllocSize / MAX_MULTIBYTE_CHAR_LEN / 2;
	bool utf8 = sf_is_utf8();
	SfStringBuffer buffer = {0};

	SF_EACH_ROW(selection, {
		SfString string = sf_string_at(call->args[0], row);
		int64 length = Max(call->args[1]->values[row], 0);

		string.len = sf_skip_characters(string, length, utf8);
		if (call->variant == RIGHT)
			sf_append_string(&buffer, string);
		append_filling(&buffer, sf_string_at(call->args[2], row),
					   length - sf_count_characters(string, utf8), utf8);
		if (call->variant != RIGHT)
			sf_append_string(&buffer, string);
		sf_finish_string(&buffer, call, row);
		if (length > max_length)
			sf_decline(call, row);
	});
}

/* Writes a string's characters in the opposite order, and returns the end. */
SF_INLINE char *
write_reversed(char *out, SfString string, bool utf8)
{
	char *end = out + string.len;

	if (utf8 && !sf_is_ascii(string))
		while (string.len > 0)
		{
			SfString character = take_character(&string, true);

			memcpy(out + string.len, character.text, character.len);
		}
	for (; string.len >= sizeof(uint64); out += sizeof(uint64))
	{
		uint64 word;

		string.len -= sizeof(uint64);
		word = __builtin_bswap64(sf_load_word(string.text + string.len));
		memcpy(out, &word, sizeof(word));
	}
	while (string.len > 0)
		*out++ = string.text[--string.len];
	return end;
}

static void
reverse(SfCall *call, SfSelection selection)
{
	bool utf8 = sf_is_utf8();
	SfStringBuffer buffer = {0};

	SF_EACH_ROW(selection, {
		SfString string = sf_string_at(call->args[0], row);

		if (sf_reserve_bytes(&buffer, string.len))
			buffer.next = write_reversed(buffer.next, string, utf8);
		sf_finish_string(&buffer, call, row);
	});
}

/* Digests up to SF_MD5_LANES rows. A long string would hold up the others, and any interrupt. */
static void
digest_rows(SfCall *call, SfSelection rows, SfStringBuffer *buffer)
{
	const uint32 max_len = 64 * 1024;
	const char *texts[SF_MD5_LANES];
	uint32 lens[SF_MD5_LANES];

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < SF_MD5_LANES; i++)
	{
		SfString string = sf_string_at(call->args[0], rows.rows[i < rows.count ? i : 0]);

		texts[i] = string.text;
		lens[i] = string.len <= max_len ? string.len : 0;
	}
	sf_md5(texts, lens, buffer->next);
	SF_EACH_ROW(rows, {
		sf_finish_printing(buffer, buffer->next + SF_MD5_HEX_LEN, call, row);
		if (call->args[0]->len[row] > max_len)
			sf_decline(call, row);
	});
}

static void
digest(SfCall *call, SfSelection selection)
{
	SfStringBuffer buffer = {0};

	for (int i = 0; i < selection.count; i += SF_MD5_LANES)
	{
		SfSelection rows = {selection.rows + i, Min(selection.count - i, SF_MD5_LANES)};

		if (sf_reserve_bytes(&buffer, (Size) SF_MD5_LANES * SF_MD5_HEX_LEN))
			digest_rows(call, rows, &buffer);
		else
			sf_decline_all(call, rows);
	}
}

const SfFunctionKernel sf_rewrite_kernels[] = {
	{F_TEXTCAT, concatenate, 0, 0},
	{F_CONCAT, concatenate, 0, SF_PRINTS_ARGUMENTS},
	{F_CONCAT_WS, concatenate, SEPARATED, SF_PRINTS_ARGUMENTS},
	{F_REPLACE, replace, 0, SF_COLLATED | SF_CHARACTERS},
	{F_TRANSLATE, translate, 0, SF_CHARACTERS},
	{F_LPAD_TEXT_INT4_TEXT, pad, 0, SF_CHARACTERS},
	{F_RPAD_TEXT_INT4_TEXT, pad, RIGHT, SF_CHARACTERS},
	{F_REVERSE_TEXT, reverse, 0, SF_CHARACTERS | SF_NEVER_FAILS},
	{F_MD5_TEXT, digest, 0, 0},
	{0}};
