/*
 * string_buffer.c
 *		Room for the strings that a kernel builds.
 */
#include "postgres.h"

#include "expr/string_buffer.h"

/* Pieces of this size come from blocks that the batch's memory context keeps using. */
#define PIECE_SIZE (8 * 1024 - SF_PADDING)

/* Moves the string that is being built to a new piece of memory, with room for len more bytes. */
bool
sf_enlarge_string_buffer(SfStringBuffer *buffer, Size len)
{
	Size built = buffer->next - buffer->start;
	Size size = Max(2 * built + len + 1, PIECE_SIZE);
	char *piece;

	buffer->is_full = buffer->is_full || size > sf_room_in_batch(CurrentMemoryContext);
	if (buffer->is_full)
		return false;
	piece = palloc(size + SF_PADDING);
	if (built > 0)
		memcpy(piece, buffer->start, built);
	*buffer = (SfStringBuffer){.start = piece, .next = piece + built, .end = piece + size};
	return true;
}
