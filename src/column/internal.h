/*
 * internal.h
 *		A converter's state, and what its loops are made of.
 */
#ifndef SF_COLUMN_INTERNAL_H
#define SF_COLUMN_INTERNAL_H

#include "fmgr.h"

#include "column/converter.h"
#include "column/zone_names.h"
#include "common/scratch.h"
#include "core/parse_affixes.h"
#include "core/parse_fields.h"
#include "core/parse_template.h"

/* A type's input or receive function, with its other arguments. */
typedef struct SfInputFunction
{
	FmgrInfo function;
	Oid ioparam;
	int32 typmod;
} SfInputFunction;

/* One of true_values or false_values. */
typedef struct SfBoolWord
{
	const char *text;
	uint32 len;
	uint64 head; /* its first eight bytes, in lower case */
	bool value;
} SfBoolWord;

struct SfConverter
{
	const SfType *type; /* of a domain, its base type's */
	int32 typmod;       /* likewise */
	bool is_domain;
	bool binary;
	int binary_encoding;   /* of the text in such fields */
	bool ignores_settings; /* see SfValueOptions */
	SfLoop loop;           /* NULL if there is no fast path */
	SfInputFunction input;
	SfInputFunction base_input; /* set up only for a domain with the timezone option */

	/* The options that apply to this type. */
	SfSeparators *separators;    /* NULL for the default spelling */
	SfNumberStyle *number_style; /* in place of separators, if numbers may have affixes */
	SfTemplate *date_template;   /* NULL for the default spelling */
	char *spelling;              /* those options as they were given, for messages */
	pg_tz *zone;                 /* NULL for the session's */
	bool has_stated_point;       /* of money: an option tells what a point is */
	SfBoolWord *bool_words;
	int nbool_words;

	/* The column to warn of if DateStyle decides between day and month; NULL once that is done. */
	const char *column_name;

	SfZoneCache *zone_cache;
	SfZoneNames *zone_names;    /* made when needed */
	SfShortcutCounts *counts;   /* may be NULL */
	SfParseFields parse_fields; /* the kernel's; may be NULL */
	int unparsed_batches;       /* how many more batches are not given to it */
	int mixed_batches; /* how many more batches of numerics are taken to have mixed scales */
	SfScratch values;  /* what the fast path's Datums point to */
	MemoryContext long_values; /* the same, for the few that do not fit there; made when needed */
	SfScratch copy;            /* one field, respelled or with a NUL at its end */
};

/* After a shortcut has been of little use for a batch, this many more go without it. */
#define SF_BATCHES_WITHOUT_SHORTCUT 15

/* choose.c */
extern SfSelection sf_parse_vectorized(SfConverter *converter, SfParseJob job,
									   const SfFields *fields, SfSelection selection, SfRow *rows);

/* convert_simple.c */
extern void sf_set_bool_words(SfConverter *converter, const List *true_values,
							  const List *false_values);
extern const SfBoolWord *sf_find_bool_word(const SfConverter *converter, const char *text,
										   uint32 len);

/* convert_options.c */
extern void sf_apply_value_options(SfConverter *converter, const SfValueOptions *options);
extern void sf_check_date_order(SfConverter *converter, const char *text);

/* spelling.c */
extern char *sf_default_spelling(SfConverter *converter, const char *text, uint32 len);
extern ErrorData *sf_spelling_error(const SfConverter *converter, const char *text, uint32 len);

/* money.c */
extern void sf_allow_locale_spelling(SfValueOptions *options);
extern ErrorData *sf_localize_money(const SfConverter *converter, const char *text, uint32 len,
									char *number);

/* The zone of values that carry none. */
static inline pg_tz *
sf_default_zone(const SfConverter *converter)
{
	return converter->zone != NULL ? converter->zone : session_timezone;
}

/* The length of an array that has a place for every selected row. */
static inline Size
sf_selection_span(SfSelection selection)
{
	return selection.count > 0 ? (Size) selection.rows[selection.count - 1] + 1 : 0;
}

/*
 * Evaluates accept, which may use row, text and len, for each selected field that has a value, and
 * runs decline where it is false. The arrays are copied to variables because the compiler must
 * assume that a store of a byte changes *fields.
 */
#define SF_EACH_VALUE(fields, selection, accept, decline)                                          \
	do                                                                                             \
	{                                                                                              \
		const char *const *texts = (fields)->text;                                                 \
		const uint32 *lens = (fields)->len;                                                        \
		uint8 *states = (fields)->state;                                                           \
		const SfRow *last = (selection).rows + (selection).count;                                  \
                                                                                                   \
		for (const SfRow *next = (selection).rows; next < last; next++)                            \
		{                                                                                          \
			size_t row = *next;                                                                    \
			const char *text;                                                                      \
			uint32 len;                                                                            \
                                                                                                   \
			if (states[row] != 0)                                                                  \
				continue;                                                                          \
			text = texts[row];                                                                     \
			len = lens[row];                                                                       \
			if (unlikely(!(accept)))                                                               \
				(decline);                                                                         \
		}                                                                                          \
	} while (0)

/* The body of an SfLoop. */
#define SF_RETURN_CONVERTED(fields, selection, accept)                                             \
	do                                                                                             \
	{                                                                                              \
		bool declined = false;                                                                     \
                                                                                                   \
		SF_EACH_VALUE(fields, selection, accept, (states[row] = SF_PENDING, declined = true));     \
		return declined;                                                                           \
	} while (0)

/*
 * The same, with a second pass over what the first declined. If the first calls no function, its
 * constants stay in registers.
 */
#define SF_RETURN_RETRIED(fields, selection, accept, retry)                                        \
	do                                                                                             \
	{                                                                                              \
		SfRow left[SF_MAX_BATCH_ROWS];                                                             \
		int nleft = 0;                                                                             \
                                                                                                   \
		SF_EACH_VALUE(fields, selection, accept, left[nleft++] = (SfRow) row);                     \
		SF_RETURN_CONVERTED(fields, ((SfSelection){left, nleft}), retry);                          \
	} while (0)

#endif
