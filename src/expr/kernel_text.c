/*
 * kernel_text.c
 *		Functions of strings. A result that is part of its argument points into it.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "expr/string_buffer.h"

/* The variants of trim_spaces and of take_end. */
#define LEFT 1
#define RIGHT 2

static void
count_bytes(SfCall *call, SfSelection selection)
{
	SF_EACH_ROW(selection, call->result->values[row] = call->args[0]->len[row]);
}

static void
count_characters(SfCall *call, SfSelection selection)
{
	bool utf8 = sf_is_utf8();

	SF_EACH_ROW(selection, {
		SfString string = sf_string_at(call->args[0], row);

		if (call->variant == SF_BLANK_PADDED)
			string.len = sf_unpadded_len(string.text, string.len);
		call->result->values[row] = sf_count_characters(string, utf8);
	});
}

/* lower and upper. The variant is the first of the letters that change. */
static void
change_case(SfCall *call, SfSelection selection)
{
	SfCaseRule rule;
	SfStringBuffer buffer = {0};

	if (call->state == NULL)
	{
		rule = sf_case_rule(call->collation);
		*(SfCaseRule *) sf_new_call_state(call, sizeof(SfCaseRule)) = rule;
	}
	rule = *(SfCaseRule *) call->state;
	SF_EACH_ROW(selection, {
		SfString string = sf_string_at(call->args[0], row);
		bool is_changed = rule != SF_CASE_UNKNOWN && sf_reserve_bytes(&buffer, string.len) &&
						  (sf_change_case(string, (char) call->variant, buffer.next) ||
						   rule == SF_CASE_ASCII_ONLY);

		sf_finish_printing(&buffer, is_changed ? buffer.next + string.len : NULL, call, row);
	});
}

/* substring with a start and perhaps a length. Places before the first count towards the length. */
static void
take_substring(SfCall *call, SfSelection selection)
{
	bool utf8 = sf_is_utf8();

	SF_EACH_ROW(selection, {
		SfString string = sf_string_at(call->args[0], row);
		int64 start = call->args[1]->values[row];
		int64 count = call->nargs > 2 ? call->args[2]->values[row] : PG_INT64_MAX / 2;
		uint32 skipped = sf_skip_characters(string, Max(start - 1, 0), utf8);
		SfString rest = ((SfString){string.text + skipped, string.len - skipped});

		if (count < 0)
			sf_decline(call, row);
		sf_set_string(call, row,
					  (SfString){rest.text, sf_skip_characters(
												rest, Max(count + Min(start - 1, 0), 0), utf8)});
	});
}

/* left and right. A negative count says how many characters to leave out at the other end. */
static void
take_end(SfCall *call, SfSelection selection)
{
	bool utf8 = sf_is_utf8();
	bool is_left = call->variant == LEFT;

	SF_EACH_ROW(selection, {
		SfString string = sf_string_at(call->args[0], row);
		int64 count = call->args[1]->values[row];
		int64 before = is_left ? count : -count;
		uint32 cut;

		if (count == PG_INT32_MIN)
			sf_decline(call, row);
		if (is_left == (count < 0))
			before += sf_count_characters(string, utf8);
		cut = sf_skip_characters(string, Max(before, 0), utf8);
		sf_set_string(
			call, row,
			(SfString){string.text + (is_left ? 0 : cut), is_left ? cut : string.len - cut});
	});
}

static void
trim_spaces(SfCall *call, SfSelection selection)
{
	SF_EACH_ROW(selection, {
		SfString string = sf_string_at(call->args[0], row);

		for (; (call->variant & LEFT) && string.len > 0 && *string.text == ' '; string.len--)
			string.text++;
		sf_set_string(call, row,
					  (SfString){string.text, call->variant & RIGHT
												  ? sf_unpadded_len(string.text, string.len)
												  : string.len});
	});
}

/* Returns a field of split_part. A negative number counts from the end. */
SF_INLINE SfString
find_field(SfString string, SfString delimiter, int64 number)
{
	SfString field;

	if (number < 0)
	{
		SfString rest = string;

		for (number += 2; sf_next_field(&rest, delimiter, &field);)
			number++;
	}
	while (sf_next_field(&string, delimiter, &field) && number > 1)
		number--;
	return number == 1 ? field : (SfString){field.text, 0};
}

static void
split_part(SfCall *call, SfSelection selection)
{
	SF_EACH_ROW(selection, {
		SfString delimiter = sf_string_at(call->args[1], row);
		int64 number = call->args[2]->values[row];
		SfString string = sf_string_at(call->args[0], row);

		if (delimiter.len == 0 || number == 0)
			sf_decline(call, row);
		else
			string = find_field(string, delimiter, number);
		sf_set_string(call, row, string);
	});
}

static void
find_position(SfCall *call, SfSelection selection)
{
	bool utf8 = sf_is_utf8();

	SF_EACH_ROW(selection, {
		SfString string = sf_string_at(call->args[0], row);
		const char *place = sf_find_part(string, sf_string_at(call->args[1], row));

		string.len = place != NULL ? (uint32) (place - string.text) : 0;
		call->result->values[row] = (place != NULL) + sf_count_characters(string, utf8);
	});
}

static void
starts_with(SfCall *call, SfSelection selection)
{
	SF_EACH_ROW(selection, {
		SfString string = sf_string_at(call->args[0], row);
		SfString prefix = sf_string_at(call->args[1], row);

		call->result->values[row] =
			prefix.len <= string.len && sf_same_bytes(string.text, prefix.text, prefix.len);
	});
}

#define COUNTS (SF_NEVER_FAILS | SF_CHARACTERS)
#define SEARCHES (SF_COLLATED | SF_CHARACTERS)

const SfFunctionKernel sf_text_kernels[] = {
	{F_OCTET_LENGTH_TEXT, count_bytes, 0, SF_NEVER_FAILS},
	{F_OCTET_LENGTH_BPCHAR, count_bytes, 0, SF_NEVER_FAILS},
	{F_LENGTH_TEXT, count_characters, 0, COUNTS},
	{F_CHAR_LENGTH_TEXT, count_characters, 0, COUNTS},
	{F_CHARACTER_LENGTH_TEXT, count_characters, 0, COUNTS},
	{F_LENGTH_BPCHAR, count_characters, SF_BLANK_PADDED, COUNTS},
	{F_CHAR_LENGTH_BPCHAR, count_characters, SF_BLANK_PADDED, COUNTS},
	{F_LOWER_TEXT, change_case, 'A', SF_COLLATED},
	{F_UPPER_TEXT, change_case, 'a', SF_COLLATED},
	{F_SUBSTRING_TEXT_INT4, take_substring, 0, COUNTS},
	{F_SUBSTRING_TEXT_INT4_INT4, take_substring, 0, SF_CHARACTERS},
	{F_SUBSTR_TEXT_INT4, take_substring, 0, COUNTS},
	{F_SUBSTR_TEXT_INT4_INT4, take_substring, 0, SF_CHARACTERS},
	{F_LEFT, take_end, LEFT, COUNTS},
	{F_RIGHT, take_end, RIGHT, COUNTS},
	{F_LTRIM_TEXT, trim_spaces, LEFT, SF_NEVER_FAILS},
	{F_RTRIM_TEXT, trim_spaces, RIGHT, SF_NEVER_FAILS},
	{F_BTRIM_TEXT, trim_spaces, LEFT | RIGHT, SF_NEVER_FAILS},
	{F_TEXT_BPCHAR, trim_spaces, RIGHT, SF_NEVER_FAILS},
	{F_SPLIT_PART, split_part, 0, SEARCHES},
	{F_STRPOS, find_position, 0, SEARCHES | SF_NEVER_FAILS},
	{F_POSITION_TEXT_TEXT, find_position, 0, SEARCHES | SF_NEVER_FAILS},
	{F_STARTS_WITH, starts_with, 0, SEARCHES | SF_NEVER_FAILS},
	{0}};
