/*
 * string_buffer.h
 *		Room for the strings that a kernel builds, one after another, in the batch's memory.
 */
#ifndef SF_EXPR_STRING_BUFFER_H
#define SF_EXPR_STRING_BUFFER_H

#include "expr/text.h"

/* It starts as all zeros. SF_PADDING more bytes may be written at its end. */
typedef struct SfStringBuffer
{
	char *start; /* of the string that is being built */
	char *next;
	char *end;
	bool is_full; /* the batch has no room for that string */
} SfStringBuffer;

extern bool sf_enlarge_string_buffer(SfStringBuffer *buffer, Size len);

/* Makes room for so many bytes at buffer->next, if the batch has it. */
SF_INLINE bool
sf_reserve_bytes(SfStringBuffer *buffer, Size len)
{
	return likely(len < (Size) (buffer->end - buffer->next)) ||
		   sf_enlarge_string_buffer(buffer, len);
}

/* Appends a string that is followed by padding. Most lengths take the same instructions. */
SF_INLINE void
sf_append_string(SfStringBuffer *buffer, SfString string)
{
	if (string.len == 0 || !sf_reserve_bytes(buffer, string.len))
		return;
	if (string.len <= SF_PADDING / 2)
		memcpy(buffer->next, string.text, SF_PADDING / 2);
	else
		memcpy(buffer->next, string.text, string.len);
	buffer->next += string.len;
}

SF_INLINE void
sf_append_between(SfStringBuffer *buffer, const char *start, const char *end)
{
	sf_append_string(buffer, (SfString){start, (uint32) (end - start)});
}

/* Makes what has been appended a row's result, or declines the row if there was no room. */
SF_INLINE void
sf_finish_string(SfStringBuffer *buffer, SfCall *call, size_t row)
{
	if (sf_reserve_bytes(buffer, 0) && !buffer->is_full)
		sf_set_string(call, row,
					  (SfString){buffer->start, (uint32) (buffer->next - buffer->start)});
	else
		sf_decline(call, row);
	buffer->start = buffer->next;
	buffer->is_full = false;
}

/* The same after printing from buffer->next up to end. If that is NULL, the row is declined. */
SF_INLINE void
sf_finish_printing(SfStringBuffer *buffer, char *end, SfCall *call, size_t row)
{
	if (end != NULL)
		buffer->next = end;
	buffer->is_full |= end == NULL;
	sf_finish_string(buffer, call, row);
}

#endif
