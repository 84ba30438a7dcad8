/*
 * fixed_layout.h
 *		Telling the titles, header, ruler and footer of aligned text from its rows.
 */
#ifndef SF_SNIFF_FIXED_LAYOUT_H
#define SF_SNIFF_FIXED_LAYOUT_H

#include "sniff/fixed_columns.h"

#define SF_MAX_ALIGNED_WORDS 1600
#define SF_MAX_ALIGNED_FOOTER 4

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

/* fixed.c */
extern bool sf_guess_fixed(SfGuess *guess, const SfFileHead *head);

/* fixed_layout.c */
extern bool sf_lines_are_spread(List *lines);
extern List *sf_words_of_line(const SfTextLine *line);
extern SfAlignedLayout sf_find_aligned_layout(const SfGuess *guess, List *all);
extern int sf_count_aligned_footer(List *lines);

#endif
