/*
 * log_template.h
 *		Splitting the lines of a log by a template in the style of nginx's log_format.
 *
 * A template is literal text with variables in it, written $name or ${name}. Servers do not escape
 * the text that separates their fields, so a value may hold it, or be empty. A variable's shape
 * tells which values it can have, and log_split.c how that decides where a field ends. A line must
 * be followed by SF_PADDING readable bytes.
 */
#ifndef SF_CORE_LOG_TEMPLATE_H
#define SF_CORE_LOG_TEMPLATE_H

#include "core/field_span.h"
#include "core/log_time.h"

#define SF_MAX_LOG_VARIABLES 100

/* The value of log_format for logs that name their own fields. It is no template. */
#define SF_W3C_LOG "w3c"

/*
 * What is known of a variable's values, from its name or from its column. The order counts: at a
 * template's end, those up to SF_LOG_REQUEST take the rest of the line, and in a log of nginx,
 * those up to SF_LOG_WORD may be empty.
 */
typedef enum SfLogShape
{
	SF_LOG_ANY,
	SF_LOG_TEXT,    /* whatever a client sends */
	SF_LOG_REQUEST, /* the same, but mostly like GET /a HTTP/1.1 */
	SF_LOG_PHRASE,  /* the same, but mostly one word */
	SF_LOG_WORD,    /* has no space */
	SF_LOG_LIST,    /* has spaces only after commas and around colons */
	SF_LOG_INTEGER, /* digits, or a dash */
	SF_LOG_DECIMAL,
	SF_LOG_TIME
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
	bool quoted;         /* it stands within double quotes, where a backslash escapes */
	bool padded;         /* spaces may stand before its field, to align it */
	bool may_be_empty;   /* which is then a likelier cause of such spaces */
	bool follows_ident;  /* the variable before it is $remote_ident */
	char stop;           /* the byte that ends its field, or LF for the line's end */
	SfLogTimeStyle time; /* for SF_LOG_TIME */

	/* The text after it as a word, if take_plain_field can use that; else after_mask is zero. */
	uint64_t after_word;
	uint64_t after_mask;
	bool needs_check; /* take_plain_field must also look at the field itself */
} SfLogVariable;

typedef struct SfLogTemplate
{
	SfLogText before;
	bool allows_short; /* the caller accepts SF_LOG_SHORT, so no other reading is sought */
	bool allows_long;  /* likewise SF_LOG_LONG */
	int nvariables;
	SfLogVariable variables[SF_MAX_LOG_VARIABLES];
} SfLogTemplate;

typedef enum SfLogFit
{
	SF_LOG_FITS,
	SF_LOG_SHORT,     /* the line ends after a whole field that is not the last */
	SF_LOG_LONG,      /* it goes on after the last */
	SF_LOG_AMBIGUOUS, /* it fits in several ways, none of them the usual one */
	SF_LOG_MISFIT
} SfLogFit;

extern const char *sf_log_template_source(const char *log_format);
extern const char *sf_log_compile(const char *log_format, SfLogTemplate *template);
extern void sf_log_expect_time(SfLogVariable *variable, SfLogTimeStyle style);
extern bool sf_log_toggles_quotes(SfLogText literal);
extern SfLogFit sf_log_split(const SfLogTemplate *template, const char *text, uint32_t len,
							 SfFieldSpan *spans, int *nfields);
extern char *sf_log_unescape(const char *p, const char *end, char *out);

#endif
