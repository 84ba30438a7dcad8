/*
 * log_template.c
 *		Finding the layout of an application's log: a named one, or a template that is made for it.
 */
#include "postgres.h"

#include "core/log_layout.h"
#include "sniff/log.h"

#define MESSAGE "${message...}"
#define LEVEL "${level:level}"
#define THREAD "[${thread:any}] "
#define MOST_FIELDS 30

/* clang-format off */
static const char *const leads[] = {
	"", "[", "(", LEVEL " ", LEVEL " [", LEVEL ": ", LEVEL ":", LEVEL " - ", LEVEL " | ",
	"[" LEVEL "] ", "[" LEVEL "] [", "[" LEVEL "][", LEVEL " " THREAD, THREAD LEVEL " ", THREAD,
	THREAD "[", "${field_1:word} ", "${field_1:word} [", "${field_0:word} ${field_1:word} "};
/* clang-format on */

/* How the lines of a sample fit a layout. */
typedef struct Tally
{
	int nstarts;
	int nfitting;
	int ncommas;             /* fitting lines whose time has a comma before its milliseconds */
	int first;               /* the line that is the first to fit */
	const char *rest;        /* its last field */
	bool has_short_fraction; /* as in 10:00:01,7, which is more likely a table's next field */
} Tally;

/* Tries a layout, but for so many of its last templates. */
static Tally
try_layout(const char *log_format, int nomitted, List *lines)
{
	SfLogLayout *layout = palloc(sizeof(SfLogLayout));
	bool is_valid = sf_log_compile_layout(log_format, layout) == NULL && layout->is_strict;
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];
	Tally tally = {0};

	layout->ntemplates -= nomitted;
	for (int i = 0, count; i < list_length(lines) && is_valid; i++)
	{
		const SfTextLine *line = sf_text_line(lines, i);
		SfLogFit fit = sf_log_match(layout, line->text, line->len, spans, &count);

		tally.nstarts += fit != SF_LOG_NO_START || !layout->continues;
		if (fit != SF_LOG_FITS)
			continue;
		if (tally.nfitting++ == 0)
		{
			tally.first = i;
			tally.rest = line->text + spans[layout->last_slot].start;
		}
		for (int j = 0; j < layout->nnames; j++)
			if (layout->variables[j]->kind == SF_LOG_KIND_TIMESTAMP && spans[j].present)
			{
				const char *end = line->text + spans[j].start + spans[j].len;

				tally.ncommas += end[-4] == ',';
				tally.has_short_fraction |= end[-3] == ',' || end[-2] == ',';
			}
	}
	pfree(layout);
	return tally;
}

/* Steps over a closing bracket and text such as ": " or " | ". Returns it with single spaces. */
static const char *
take_separator(const char **at, bool is_closed)
{
	const char *end = *at + is_closed + strspn(*at + is_closed, " \t|");
	char *copy;

	for (size_t len; (len = strspn(end, "-:>*")) > 0 && (end[len] == ' ' || end[len] == '\t');)
		end += len + strspn(end + len, " \t|");
	for (char *out = copy = palloc0(end - *at + 1); *at < end; (*at)++)
		if (**at != ' ' || (*at)[1] != ' ')
			*out++ = **at;
	return copy;
}

/*
 * Extends a template by the fields that nine in ten entries have like the one at p. A bare word is
 * kept only if something marks it off from the message: punctuation, or a level or brackets later.
 * Further lines of the result take the entries that have only a level, or no such field at all.
 */
static const char *
add_steady_fields(const char *lead, const char *p, int nentries, List *lines)
{
	const char *others = psprintf("\n%s" MESSAGE, lead);
	const char *source = psprintf("%s%s", lead, take_separator(&p, false));
	const char *kept = source;
	const char *stops = source[strlen(source) - 1] == ':' ? ": " : " \t|";

	for (int i = 2, kind; i < MOST_FIELDS && *p != '\0'; i++)
	{
		bool has_level = strstr(source, "${level") != NULL;
		const char *opener = pnstrdup(p, *p == '[' || (*p == '(' && !has_level));
		const char *bracket = strrchr(source, '[');
		bool ends_bracket =
			bracket != NULL && strchr(bracket, ']') == NULL && p[strcspn(p, " ]")] == ']';
		const char *closer = *opener == '(' ? ")" : *opener == '[' || ends_bracket ? "]" : NULL;
		const char *kinds[] = {"level", "number", closer ? "any" : *p == '"' ? "string" : "word"};
		const char *names[] = {"level", "pid", closer ? "thread" : "logger"};
		bool is_quoted = *p == '"' && strchr(p + 1, '"') != NULL;
		const char *after;
		const char *longer;
		bool is_marked;

		p = is_quoted ? strchr(p + 1, '"') + 1 : p + strcspn(p, closer ? closer : stops);
		p -= closer == NULL && p[-1] == ':';
		after = *p != '\0' ? take_separator(&p, closer != NULL || *p == ':') : " ";
		is_marked = strcmp(after, " ") != 0;
		for (kind = has_level; kind < 3; kind++)
		{
			bool is_named = strstr(source, psprintf("${%s:", names[kind])) == NULL &&
							(kind == 0 || is_marked || (kind == 1 && kept == source));

			longer = psprintf("%s%s${%s:%s}%s", source, opener,
							  is_named ? names[kind] : psprintf("field_%d", i), kinds[kind], after);
			if (try_layout(psprintf("%s" MESSAGE, longer), 0, lines).nfitting * 10 >= nentries * 9)
				break;
		}
		if (kind == 3 || (has_level && kind == 2 && !is_marked && !is_quoted))
			break;
		if (kind == 0 || closer != NULL || is_quoted ||
			(is_marked && (kept == source || has_level)))
			kept = longer;
		source = longer;
		others = kind == 0 ? psprintf("\n%s" MESSAGE "%s", source, others) : others;
	}
	source = psprintf("\n%s" MESSAGE, kept);
	return psprintf("%s%s", strncmp(others, source, strlen(source)) == 0 ? "" : source, others) + 1;
}

/* Do all lines have as many words, and are they aligned or do they end in numbers? */
static bool
is_table_of_words(List *lines)
{
	int first_count = 0;

	for (int i = 0; i < list_length(lines); i++)
	{
		const char *text = sf_text_line(lines, i)->text;
		const char *last = strrchr(text, ' ');
		int count = 0;

		for (const char *p = text; *p != '\0'; p++)
			count += *p != ' ' && (p[1] == ' ' || p[1] == '\0');
		first_count = i == 0 ? count : first_count;
		if (count != first_count ||
			(last != NULL && strchr("+-0123456789", last[1]) == NULL && strstr(text, "  ") == NULL))
			return false;
	}
	return true;
}

/* Is one of the first two lines indented, as when a log was rotated within a stack trace? */
static bool
starts_in_trace(List *lines)
{
	return isblank((uint8) *sf_text_line(lines, 0)->text) ||
		   isblank((uint8) *sf_text_line(lines, 1)->text);
}

/* The template for lines that have a time after some lead, or NULL if they are no log's. */
static const char *
make_template(const char *lead, const char *kind, List *lines)
{
	bool is_enclosed = *lead != '\0' && strchr("[(", lead[strlen(lead) - 1]) != NULL;
	const char *top = sf_text_line(lines, 0)->text;
	const char *source = NULL;
	Tally tally = {0};
	bool has_commas;
	char stop;

	for (const char *p = is_enclosed ? "]): " : " \t|:[-"; *p != '\0' && tally.nfitting == 0; p++)
	{
		source = psprintf("%s${time:%s}%c", lead, kind, *p);
		tally =
			try_layout(psprintf("%s${message%s...}", source, *p != ' ' ? ":text" : ""), 0, lines);
	}

	/* What comes before the first entry may be a table's header, or rows with text in quotes. */
	if (tally.nfitting == 0 || *tally.rest == ',' || *tally.rest == ';' ||
		(tally.first == 1 && (strcasestr(top, "time") || strcasestr(top, "level"))) ||
		(tally.first > 0 && strpbrk(top, ",;\"") && !starts_in_trace(lines) &&
		 tally.nfitting * 2 < list_length(lines)))
		return NULL;

	/* A dash may as well begin a zone. Milliseconds after a comma are the mark of a log. */
	stop = source[strlen(source) - 1];
	has_commas = tally.ncommas == tally.nfitting && (tally.first == 0 || strchr(top, ',') == NULL);
	if (stop == '-' && !has_commas)
		return NULL;
	source = add_steady_fields(source, tally.rest, tally.nfitting, lines);
	if (has_commas && tally.nfitting > 1 && stop != '\t' && stop != '|')
		return source;
	if (strstr(source, "${level") != NULL)
		return tally.first == 0 || tally.nfitting > 1 ? source : NULL;
	if (tally.first > 0 || tally.has_short_fraction || stop == '[' || strpbrk(source, "\t|") ||
		strcmp(kind, "time") == 0)
		return NULL;
	if (strchr(lead, '$') != NULL && strcspn(top, ",;") < strcspn(top, ":"))
		return NULL;
	return is_enclosed || strstr(source, ":string}") || !is_table_of_words(lines) ? source : NULL;
}

/* The value of log_format for a log that starts its entries with a time, or NULL. */
const char *
sf_find_log_layout(List *lines)
{
	const char *found = NULL;
	int most = 0;

	for (const SfNamedLayout *named = sf_named_layouts; named->name != NULL; named++)
	{
		Tally tally = try_layout(named->name, named->has_catch_all, lines);

		if (tally.nfitting * 3 < tally.nstarts * 2 || tally.nstarts <= most ||
			(tally.first > 0 && tally.nfitting * 2 < list_length(lines)))
			continue;
		most = tally.nstarts;
		found = named->name;
	}
	for (size_t i = 0; i < 2 * lengthof(leads) && found == NULL && lines != NIL; i++)
		found = make_template(leads[i % lengthof(leads)],
							  i < lengthof(leads) ? "timestamp" : "time", lines);
	return found;
}
