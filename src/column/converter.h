/*
 * converter.h
 *		Fields to values: one converter for each column, picked at scan start.
 */
#ifndef SF_COLUMN_CONVERTER_H
#define SF_COLUMN_CONVERTER_H

#include "common/options.h"
#include "column/vector.h"

/* Lives in the current memory context. With binary, fields are in the type's send format. */
extern SfConverter *sf_converter_create(Oid type, int32 typmod, const SfValueOptions *options,
										bool binary);
extern void sf_converter_set_encoding(SfConverter *converter, const SfOptions *options);

/* Raises an error if the column has an option of its own that its converter cannot follow. */
extern void sf_check_own_options(SfConverter *converter, const SfColumnOptions *column,
								 const SfValueOptions *table);

/* Has the converter warn, once, if it takes the order of day and month from DateStyle. */
extern void sf_watch_date_order(SfConverter *converter, const SfColumnOptions *column);

/* How many fields took each of the fast path's shortcuts. */
typedef struct SfShortcutCounts
{
	int64 vectorized; /* parsed several at once */
	int64 same_scale; /* numerics with as many decimals as the first of their batch */
} SfShortcutCounts;

/* Has the converter add to these counts. */
extern void sf_count_shortcuts(SfConverter *converter, SfShortcutCounts *counts);

/* False if every value needs the type's input function. */
extern bool sf_converter_is_fast(const SfConverter *converter);

/*
 * The fast path, which never raises a data error. Sets values[row] for each selected field whose
 * state is zero, or else adds SF_PENDING to its state; so too for a NULL that a domain must check.
 * Returns whether it added any. Values last until this converter's next sf_convert_fields.
 */
extern bool sf_convert_fields(SfConverter *converter, const SfFields *fields, SfSelection selection,
							  Datum *values);

/* Is this a numeric column that sf_convert_scaled can take? */
extern bool sf_converter_is_scalable(const SfConverter *converter);

/* The scale that all values of a scalable column have, or -1 if each has its own. */
extern int sf_converter_scale(const SfConverter *converter);

/*
 * Like sf_convert_fields, but gives each numeric as an integer of up to 18 digits, in units of its
 * last place: 1.50 is 150. Where each value has its own scale, that goes to scales[row]; otherwise
 * scales is not used. column/numeric.h turns such integers into numerics.
 */
extern bool sf_convert_scaled(SfConverter *converter, const SfFields *fields, SfSelection selection,
							  int64 *values, uint8 *scales);

/*
 * Sets the rows of a wide vector whose fields are plain numerics, and returns the others, for which
 * it may use the given array. It changes no state.
 */
extern SfSelection sf_convert_wide(const SfConverter *converter, const SfFields *fields,
								   SfSelection selection, SfVector *vector, SfRow *rest);

/*
 * The slow path, for a pending field; text is NULL for a NULL. The result is made in the current
 * memory context, and a bad value is an error.
 */
extern Datum sf_convert_value(SfConverter *converter, const char *text, uint32 len);

/*
 * The same, but for a bad value it returns the error, made in the current memory context, and
 * otherwise NULL. On 15 it can do so only for money and the types with a fast path, and raises for
 * others.
 */
extern ErrorData *sf_try_convert_value(SfConverter *converter, const char *text, uint32 len,
									   Datum *value);

#endif
