/*
 * fixed.h
 *		Aligned text: where its columns are, and which of its lines are rows.
 */
#ifndef SF_SNIFF_FIXED_H
#define SF_SNIFF_FIXED_H

#include "sniff/formats_common.h"

/* What lies beyond this position is part of the last column. */
#define SF_MAX_ALIGNED_WIDTH 8192
#define SF_MAX_ALIGNED_WORDS 1600
#define SF_MAX_ALIGNED_FOOTER 4

/* How many lines have something of each kind at one position. */
typedef struct SfPositionCounts
{
	int64 filled;
	int64 letters;
	int64 starts; /* of a word */
	int64 ends;
} SfPositionCounts;

/* What some lines look like when they are laid on top of each other. */
typedef struct SfOverlay
{
	bool in_bytes; /* else a position is a character */
	int width;
	int64 nlines;
	int fewest_words;
	int most_words;
	bool has_tabs;
	SfPositionCounts at[SF_MAX_ALIGNED_WIDTH + 1];
} SfOverlay;

/* Positions from 0, the end being one past the last. */
typedef struct SfAlignedColumn
{
	int start;
	int end;
} SfAlignedColumn;

/* The parts of a file's first lines. */
typedef struct SfAlignedLayout
{
	bool has_comments;
	int64 skip; /* physical lines */
	int nheaders;
	const SfTextLine *header; /* or NULL */
	const SfTextLine *ruler;  /* or NULL */
	List *rows;
	bool in_bytes;
} SfAlignedLayout;

/* fixed_columns.c */
extern SfOverlay *sf_overlay_of_lines(List *lines, bool in_bytes);
extern void sf_overlay_add(void *overlay, const SfTextLine *line);
extern List *sf_columns_of_ruler(const SfTextLine *ruler);
extern List *sf_columns_of_overlay(const SfOverlay *rows, const SfTextLine *header);
extern char *sf_aligned_text(const SfTextLine *line, const SfAlignedColumn *column, bool in_bytes);

/* fixed_layout.c */
extern bool sf_lines_are_spread(List *lines);
extern List *sf_words_of_line(const SfTextLine *line);
extern SfAlignedLayout sf_find_aligned_layout(const SfGuess *guess, List *all);
extern int sf_count_aligned_footer(List *lines);

#endif
