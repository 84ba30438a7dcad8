/*
 * log_heads.c
 *		Remembering the ways in which a log's lines begin.
 */
#include "core/log_heads.h"

#include "core/parse_datetime.h"

#define ISO_SECONDS_END 19

/* Starts afresh for a narrowed layout. It must have a time, a level and a message, and no more. */
void
sf_log_reset_heads(SfLogHeads *heads, const SfLogLayout *layout)
{
	const SfLogTemplate *template = &layout->templates[layout->first_template];
	const SfLogVariable *variables = template->variables;

	memset(heads, 0, sizeof(SfLogHeads));
	if (!layout->continues || !layout->takes_shortcut || layout->nlacking > 0 ||
		template->nvariables != 3)
		return;
	heads->are_usable =
		variables[0].kind >= SF_LOG_KIND_TIME && variables[0].time.template == NULL &&
		variables[1].kind == SF_LOG_KIND_LEVEL && variables[2].kind == SF_LOG_KIND_ANY;
	heads->time_slot = variables[0].slot;
	heads->level_slot = variables[1].slot;
	heads->message_slot = variables[2].slot;
}

/* Takes a line that has been matched plainly. Only in ISO 8601 do a time's digits tell nothing. */
void
sf_log_remember_head(SfLogHeads *heads, const char *text, uint32_t len, const SfFieldSpan *spans)
{
	uint32_t message_start = spans[heads->message_slot].start;
	SfFieldSpan time = spans[heads->time_slot];
	SfFieldSpan level = spans[heads->level_slot];
	uint32_t digits_end = time.start + ISO_SECONDS_END;
	SfTimestamp parsed;
	SfLogHead *head;

	if (message_start > SF_LOG_HEAD_SIZE || message_start == len || time.len < ISO_SECONDS_END ||
		!sf_parse_timestamp(text + time.start, ISO_SECONDS_END, &parsed))
		return;
	if (time.len > ISO_SECONDS_END && (text[digits_end] == '.' || text[digits_end] == ','))
		digits_end += 1 + sf_count_digits(text + digits_end + 1, text + time.start + time.len);

	heads->key_start = level.start;
	head = &heads->heads[sf_log_head_number(heads, text)];
	*head = (SfLogHead){.len = message_start, .time = time, .level = level};
	for (uint32_t i = 0; i < SF_LOG_HEAD_SIZE; i++)
	{
		bool may_differ = i >= time.start && i < digits_end && sf_is_digit(text[i]);

		head->pattern[i] = (char) (may_differ ? '0' : text[i]);
		head->limits[i] = i >= message_start ? UINT8_MAX : may_differ ? 9 : 0;
	}
}
