/*
 * log_heads.h
 *		Recognising a line that begins like an earlier one, but for the digits of its time.
 *
 * If a query wants only the time, the level and perhaps all the rest, a log's lines begin in a
 * handful of ways. Each is remembered with its fields, and a few comparisons then stand in for
 * sf_log_match. A line must be followed by SF_PADDING readable bytes.
 */
#ifndef SF_CORE_LOG_HEADS_H
#define SF_CORE_LOG_HEADS_H

#include "core/log_layout.h"
#include "core/parse_digits.h"

#define SF_LOG_HEAD_SIZE 48
#define SF_LOG_HEAD_BITS 6

typedef struct SfLogHead
{
	char pattern[SF_LOG_HEAD_SIZE];   /* with 0 for each digit that may differ */
	uint8_t limits[SF_LOG_HEAD_SIZE]; /* the most that a byte, exclusive-ored with that, may be */
	uint32_t len;                     /* up to where the message starts; 0 if this one is unused */
	SfFieldSpan time;
	SfFieldSpan level;
} SfLogHead;

typedef struct SfLogHeads
{
	bool are_usable;
	uint32_t key_start; /* of the two bytes that choose among the heads: a level's first */
	int time_slot;
	int level_slot;
	int message_slot;
	SfLogHead heads[1 << SF_LOG_HEAD_BITS];
} SfLogHeads;

extern void sf_log_reset_heads(SfLogHeads *heads, const SfLogLayout *layout);
extern void sf_log_remember_head(SfLogHeads *heads, const char *text, uint32_t len,
								 const SfFieldSpan *spans);

/* Which head a line would have. The usual levels do not collide. */
SF_INLINE uint32_t
sf_log_head_number(const SfLogHeads *heads, const char *text)
{
	return (uint32_t) (text[heads->key_start] + 3 * text[heads->key_start + 1]) %
		   (1 << SF_LOG_HEAD_BITS);
}

/* Fills in the wanted spans of a line that fits as an earlier one did, or returns false. */
SF_INLINE bool
sf_log_recall_head(const SfLogHeads *heads, const char *text, uint32_t len, SfFieldSpan *spans)
{
	const SfLogHead *head = &heads->heads[sf_log_head_number(heads, text)];
	simde__m128i excess = simde_mm_setzero_si128();

#pragma GCC unroll 3
	for (int i = 0; i < SF_LOG_HEAD_SIZE; i += (int) sizeof(excess))
		excess = simde_mm_or_si128(
			excess, simde_mm_subs_epu8(simde_mm_xor_si128(sf_load_vector(text + i),
														  sf_load_vector(head->pattern + i)),
									   sf_load_vector(head->limits + i)));
	if (simde_mm_movemask_epi8(simde_mm_cmpeq_epi8(excess, simde_mm_setzero_si128())) != 0xFFFF ||
		head->len == 0 || head->len >= len || text[head->len] == ' ')
		return false;
	spans[heads->time_slot] = head->time;
	spans[heads->level_slot] = head->level;
	spans[heads->message_slot] = sf_make_span(head->len, len, false);
	return true;
}

#endif
