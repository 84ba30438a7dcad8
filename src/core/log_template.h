/*
 * log_template.h
 *		Splitting the lines of a log by a template in the style of nginx's log_format.
 *
 * A template is literal text with variables in it, written $name or ${name}. Servers do not escape
 * the text that separates their fields, so a value may hold it, or be empty. A variable's shape
 * tells which values it can have, and log_split.c how that decides where a field ends. A line must
 * be followed by SF_PADDING readable bytes. For ${name:kind} and ${name...}, see log_layout.h.
 */
#ifndef SF_CORE_LOG_TEMPLATE_H
#define SF_CORE_LOG_TEMPLATE_H

#include "core/field_span.h"
#include "core/log_time.h"

#define SF_MAX_LOG_VARIABLES 100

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

/* What a field of a strict layout must be. The template says so, as in ${pid:number}. */
typedef enum SfLogKind
{
	SF_LOG_KIND_ANY,    /* it ends where the text after it first follows */
	SF_LOG_KIND_TEXT,   /* or later if need be, and spaces around it are part of it */
	SF_LOG_KIND_WORD,   /* has no space */
	SF_LOG_KIND_HOST,   /* a word that begins as a name or an address does, and is no level */
	SF_LOG_KIND_NUMBER, /* or a dash */
	SF_LOG_KIND_LEVEL,  /* such as INFO */
	SF_LOG_KIND_STRING, /* a word, or anything in double quotes */
	SF_LOG_KIND_GROUPS, /* a word, or a series like [a b="c"][d] */
	SF_LOG_KIND_TIME,
	SF_LOG_KIND_TIMESTAMP /* a time with its day */
} SfLogKind;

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
	SfLogKind kind;
	int slot;             /* which of a layout's names it has */
	bool quoted;          /* it stands within double quotes, where a backslash escapes */
	bool padded;          /* spaces may stand before its field, to align it */
	bool may_be_empty;    /* which is then a likelier cause of such spaces */
	bool follows_ident;   /* the variable before it is $remote_ident */
	bool is_backend_type; /* it is PostgreSQL's $backend_type */
	char stop;            /* the byte that ends its field, or LF for the line's end */
	SfLogTimeStyle time;  /* for SF_LOG_TIME */

	/* The text after it as a word, if take_plain_field can use that; else after_mask is zero. */
	uint64_t after_word;
	uint64_t after_mask;
	bool needs_check; /* take_plain_field must also look at the field itself */
} SfLogVariable;

typedef struct SfLogTemplate
{
	SfLogText before;
	bool has_kinds;    /* some variable names its kind */
	bool continues;    /* the last one is written ${name...} */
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
	SF_LOG_MISFIT,
	SF_LOG_NO_START /* it does not even begin as an entry does */
} SfLogFit;

extern const char *sf_log_compile(const char *source, SfLogTemplate *template);
extern void sf_log_expect_time(SfLogVariable *variable, SfLogTimeStyle style);
extern bool sf_log_toggles_quotes(SfLogText literal);
extern SfLogFit sf_log_split(const SfLogTemplate *template, const char *text, uint32_t len,
							 SfFieldSpan *spans, int *nfields, int64_t *nplain);
extern char *sf_log_unescape(const char *p, const char *end, char *out);

/* Steps over spaces. */
static inline const char *
sf_skip_spaces(const char *p, const char *end)
{
	while (p < end && *p == ' ')
		p++;
	return p;
}

/*
 * Steps over literal text as far as the line agrees with it, and returns how many of its bytes are
 * left. Outside quotes, a space also matches a run of spaces, with which some logs align fields.
 * A run at the text's end is left to the next variable, whose value may be empty.
 */
static inline uint32_t
sf_log_match_literal(SfLogText literal, bool quoted, const char **line, const char *end)
{
	const char *p = *line;
	uint32_t i = 0;

	for (; i < literal.len && p < end && *p == literal.text[i]; i++)
	{
		quoted ^= *p == '"';
		if (*p++ == ' ' && !quoted && i + 1 < literal.len && literal.text[i + 1] != ' ')
			p = sf_skip_spaces(p, end);
	}
	*line = p;
	return literal.len - i;
}

#endif
