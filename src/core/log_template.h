/*
 * log_template.h
 *		Splitting the lines of a log by a template in the style of nginx's log_format.
 *
 * A template is literal text with variables in it, written $name or ${name}. A variable's field
 * runs up to the literal text after it. Nothing is tried twice, so a line that does not fit is
 * refused where it stops fitting, and no field can take its neighbour's text. A line must be
 * followed by SF_PADDING readable bytes.
 */
#ifndef SF_CORE_LOG_TEMPLATE_H
#define SF_CORE_LOG_TEMPLATE_H

#include "core/field_span.h"

#define SF_MAX_LOG_VARIABLES 100

/* The value of log_format for logs that name their own fields. It is no template. */
#define SF_W3C_LOG "w3c"

/* The lengths of 05/Mar/2024:10:15:02 +0100 and of 2024-03-05 10:15:02+01:00. */
#define SF_LOG_TIME_LEN 26
#define SF_LOG_ISO_TIME_LEN 25

/* What is known of a variable's values from its name. */
typedef enum SfLogShape
{
	SF_LOG_ANY,     /* at a line's end, it takes all that is left */
	SF_LOG_WORD,    /* has no space */
	SF_LOG_LIST,    /* has spaces only after commas and around colons */
	SF_LOG_USER,    /* may have spaces */
	SF_LOG_INTEGER, /* digits, or a dash */
	SF_LOG_DECIMAL,
	SF_LOG_TIME /* has one space, before its zone */
} SfLogShape;

/* Part of a template's source. */
typedef struct SfLogText
{
	const char *text;
	uint32_t len;
} SfLogText;

typedef struct SfLogVariable
{
	SfLogText name;
	SfLogText after; /* the literal text up to the next variable */
	SfLogShape shape;
	bool quoted; /* it stands within double quotes, where a backslash escapes */
	char stop;   /* the byte that ends its field, or LF for the line's end */

	/* The text after it as a word, if take_plain_field can use that; else after_mask is zero. */
	uint64_t after_word;
	uint64_t after_mask;
} SfLogVariable;

typedef struct SfLogTemplate
{
	SfLogText before;
	int nvariables;
	SfLogVariable variables[SF_MAX_LOG_VARIABLES];
} SfLogTemplate;

typedef enum SfLogFit
{
	SF_LOG_FITS,
	SF_LOG_SHORT, /* the line ends after a whole field that is not the last */
	SF_LOG_LONG,  /* it goes on after the last */
	SF_LOG_MISFIT
} SfLogFit;

extern const char *sf_log_template_source(const char *log_format);
extern const char *sf_log_compile(const char *log_format, SfLogTemplate *template);
extern SfLogFit sf_log_split(const SfLogTemplate *template, const char *text, uint32_t len,
							 SfFieldSpan *spans, int *nfields);
extern char *sf_log_unescape(const char *p, const char *end, char *out);
extern bool sf_log_time_to_iso(const char *text, uint32_t len, char *out);

#endif
