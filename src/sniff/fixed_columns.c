/*
 * fixed_columns.c
 *		Finding where the columns of aligned text start and end.
 *
 * A block is a run of positions that some line fills, and a gap is what lies between two blocks.
 * Most blocks are columns. But a gap of one position may be a space that all values happen to have
 * in the same place, and a value that fills its column leaves no gap at all.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "sniff/fixed.h"

#define column_at(columns, i) ((SfAlignedColumn *) list_nth(columns, i))

/* The number of bytes in the position at p. */
static inline int
position_len(const char *p, bool in_bytes)
{
	return in_bytes || !IS_HIGHBIT_SET(*p) ? 1 : pg_encoding_mblen(GetDatabaseEncoding(), p);
}

/* An SfRecordVisitor that lays one more line on an overlay. */
void
sf_overlay_add(void *overlay, const SfTextLine *line)
{
	SfOverlay *self = overlay;
	const char *end = line->text + line->len;
	bool in_word = false;
	int position = 0;
	int nwords = 0;

	for (const char *p = line->text; p < end; p += position_len(p, self->in_bytes))
	{
		bool filled = *p != ' ' && *p != '\t';

		self->has_tabs |= *p == '\t';
		self->at[position].filled += filled;
		self->at[position].letters += IS_HIGHBIT_SET(*p) || isalpha((unsigned char) *p);
		self->at[position].starts += filled && !in_word;
		self->at[position].ends += !filled && in_word;
		nwords += filled && !in_word;
		in_word = filled;
		position += position < SF_MAX_ALIGNED_WIDTH;
	}
	self->at[position].ends += in_word;
	self->width = Max(self->width, position);
	self->fewest_words = Min(self->fewest_words, nwords);
	self->most_words = Max(self->most_words, nwords);
	self->nlines++;
}

/* Lays some lines on top of each other. */
SfOverlay *
sf_overlay_of_lines(List *lines, bool in_bytes)
{
	SfOverlay *overlay = palloc0(sizeof(SfOverlay));

	overlay->in_bytes = in_bytes;
	overlay->fewest_words = PG_INT32_MAX;
	for (int i = 0; i < list_length(lines); i++)
		sf_overlay_add(overlay, sf_text_line(lines, i));
	return overlay;
}

/* The text of a line in a column, without the spaces around it. */
char *
sf_aligned_text(const SfTextLine *line, const SfAlignedColumn *column, bool in_bytes)
{
	const char *end = line->text + line->len;
	const char *start = NULL;
	const char *last = NULL;
	int position = 0;

	for (const char *p = line->text; p < end && position < column->end;)
	{
		int len = position_len(p, false);

		if (position >= column->start && *p != ' ')
		{
			start = start != NULL ? start : p;
			last = p + len;
		}
		position += in_bytes ? len : 1;
		p += len;
	}
	return start != NULL ? pnstrdup(start, last - start) : pstrdup("");
}

/* Does a label start here, after two spaces, above values that mostly start here too? */
static bool
label_starts_column(const SfOverlay *rows, const SfOverlay *header, int position)
{
	return position >= 2 && header->at[position].starts > 0 &&
		   header->at[position - 2].filled == 0 &&
		   rows->at[position].starts * 2 > rows->at[position].filled;
}

/* The blocks of the rows and the header together. */
static List *
find_blocks(const SfOverlay *rows, const SfOverlay *header)
{
	List *blocks = NIL;

	for (int i = 0; i < Max(rows->width, header->width); i++)
	{
		SfAlignedColumn *last = blocks != NIL ? llast(blocks) : NULL;

		if (rows->at[i].filled + header->at[i].filled == 0)
			continue;
		if (last != NULL && last->end == i && !label_starts_column(rows, header, i))
			last->end++;
		else
		{
			last = palloc(sizeof(SfAlignedColumn));
			*last = (SfAlignedColumn){i, i + 1};
			blocks = lappend(blocks, last);
		}
	}
	return blocks;
}

/* The sums of an overlay's counts over a block. */
static SfPositionCounts
sum_over(const SfOverlay *overlay, const SfAlignedColumn *block)
{
	SfPositionCounts sum = {0};

	for (int i = block->start; i < block->end; i++)
	{
		sum.filled += overlay->at[i].filled;
		sum.letters += overlay->at[i].letters;
		sum.starts += overlay->at[i].starts;
	}
	return sum;
}

/* Are two blocks with one position between them parts of one column? */
static bool
belong_together(const SfOverlay *rows, const SfOverlay *header, const SfAlignedColumn *left,
				const SfAlignedColumn *right, bool gaps_are_wide)
{
	SfPositionCounts first = sum_over(rows, left);
	SfPositionCounts second = sum_over(rows, right);
	bool are_words = first.letters * 2 > first.filled && second.letters * 2 > second.filled;

	if (header->nlines == 0)
		return are_words && (gaps_are_wide || second.starts < rows->nlines);
	if (sum_over(header, left).filled == 0 || sum_over(header, right).filled == 0)
		return true;
	return rows->nlines > 0 &&
		   (first.filled == 0 || second.filled == 0 ||
			(are_words && gaps_are_wide && header->at[left->end - 1].filled > 0 &&
			 header->at[right->start].filled > 0));
}

/* Joins the blocks that are parts of one column. */
static List *
join_blocks(const SfOverlay *rows, const SfOverlay *header, List *blocks)
{
	List *columns = NIL;
	int nwide = 0;

	for (int i = 1; i < list_length(blocks); i++)
		nwide += column_at(blocks, i)->start - column_at(blocks, i - 1)->end > 1;
	for (int i = 0; i < list_length(blocks); i++)
	{
		SfAlignedColumn *block = column_at(blocks, i);
		SfAlignedColumn *last = columns != NIL ? llast(columns) : NULL;

		if (last != NULL && block->start - last->end == 1 &&
			belong_together(rows, header, last, block, nwide * 2 >= list_length(blocks) - 1))
			last->end = block->end;
		else
			columns = lappend(columns, block);
	}
	return columns;
}

/* Gives each gap to the column whose values would grow into it. The last column has no end. */
static List *
share_gaps(const SfOverlay *rows, List *columns)
{
	int edge = 0;

	for (int i = 0; i < list_length(columns); i++)
	{
		SfAlignedColumn *column = column_at(columns, i);
		SfAlignedColumn *next = i + 1 < list_length(columns) ? column_at(columns, i + 1) : NULL;

		column->start = edge;
		if (next == NULL)
			edge = PG_INT32_MAX;
		else if (rows != NULL && rows->at[next->end].ends > rows->at[next->start].starts)
			edge = Min(column->end + 1, next->start);
		else
			edge = next->start;
		column->end = edge;
	}
	return columns;
}

/* The columns of some rows, under a header or NULL. */
List *
sf_columns_of_overlay(const SfOverlay *rows, const SfTextLine *header)
{
	SfOverlay *labels =
		sf_overlay_of_lines(header != NULL ? list_make1((void *) header) : NIL, rows->in_bytes);
	List *columns = share_gaps(rows, join_blocks(rows, labels, find_blocks(rows, labels)));

	pfree(labels);
	return columns;
}

/* The columns that a line of dashes marks, one for each run. */
List *
sf_columns_of_ruler(const SfTextLine *ruler)
{
	SfOverlay *dashes = sf_overlay_of_lines(list_make1((void *) ruler), true);

	return share_gaps(NULL, find_blocks(dashes, sf_overlay_of_lines(NIL, true)));
}
