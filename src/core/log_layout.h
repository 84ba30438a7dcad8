/*
 * log_layout.h
 *		What a value of log_format stands for: one template or several, and how lines make entries.
 *
 * A web server's template names variables that say what they hold, and log_split.c seeks the one
 * way in which a line fits them. An application's log is free text after a few fields, so nearly
 * any line could be made to fit. Its layout is therefore strict: each field must be of its kind
 * where it stands (log_match.c). That is what tells the start of an entry from a line of a stack
 * trace, and it lets a layout have several templates, a line each, of which the first that fits
 * counts. A layout is strict if it has several, or a ${name:kind} or ${name...}.
 */
#ifndef SF_CORE_LOG_LAYOUT_H
#define SF_CORE_LOG_LAYOUT_H

#include "core/log_template.h"

#define SF_MAX_LOG_TEMPLATES 10
#define SF_MAX_TRANSLATED_LEN 2048

/* The values of log_format for logs that name their own fields. They have no template. */
#define SF_W3C_LOG "w3c"
#define SF_ZEEK_LOG "zeek"
#define SF_LOGFMT "logfmt"

/* What stands before a layout to have the colours of a terminal dropped. */
#define SF_COLORED_LOG "colored:"

typedef struct SfNamedLayout
{
	const char *name;
	const char *source;
	int least_fields;   /* if not 0, older versions of the writer stop after so many or more */
	bool has_parts;     /* see sf_log_read_part */
	bool has_catch_all; /* its last template takes too much to show that a log is of this layout */
} SfNamedLayout;

typedef struct SfLogLayout
{
	const char *source;
	bool is_strict;
	bool continues; /* a line that starts no entry belongs to the last field */
	bool has_parts;
	bool has_colors; /* see log_colors.h */
	int least_fields;

	/* The variables of all templates. A line has a span for each, which is its slot. */
	int nnames;
	int last_slot;
	const SfLogVariable *variables[SF_MAX_LOG_VARIABLES]; /* the first with each name */

	bool begins_with_time;  /* each template does */
	bool has_time_template; /* a column gives one for some such time */

	/* See sf_log_narrow_layout. */
	int first_template; /* that is tried */
	bool takes_shortcut;
	int nlacking; /* wanted slots that this template does not fill */
	uint8_t lacking[SF_MAX_LOG_VARIABLES];

	int ntemplates;
	SfLogTemplate templates[SF_MAX_LOG_TEMPLATES];
	char translated[SF_MAX_TRANSLATED_LEN]; /* the source, if it comes from a log_line_prefix */
} SfLogLayout;

/* A line of a container's log. An entry's parts have one stream, and another's may come between. */
typedef struct SfLogPart
{
	uint8_t stream; /* a bit for each; 0 if it is no such line */
	bool is_last;
	const char *message;
} SfLogPart;

/* The last has no name. */
extern const SfNamedLayout sf_named_layouts[];

/* log_layout.c */
extern bool sf_log_names_fields(const char *log_format);
extern const char *sf_log_template_source(const char *log_format);
extern const char *sf_log_compile_layout(const char *log_format, SfLogLayout *layout);
extern void sf_log_settle_layout(SfLogLayout *layout);
extern void sf_log_narrow_layout(SfLogLayout *layout, const bool *is_wanted);
extern void sf_log_drop_shortcuts(SfLogLayout *layout);

/* log_match.c */
extern SfLogFit sf_log_match(const SfLogLayout *layout, const char *text, uint32_t len,
							 SfFieldSpan *spans, int *nfields);
extern bool sf_log_lacks_start(const SfLogLayout *layout, const char *text);
extern bool sf_log_match_plainly(const SfLogLayout *layout, const char *text, uint32_t len,
								 SfFieldSpan *spans);
extern SfLogPart sf_log_read_part(const char *text, const char *end);

#endif
