/*
 * log_template.c
 *		Finding the layout of an application's log: a named one, or a template that is made for it.
 *
 * A template is copied from one line, a field at a time, and the matcher tells how many others
 * agree. Up to the time that decides which line is copied, and after it where the message begins.
 */
#include "postgres.h"

#include "sniff/log.h"

#define MESSAGE "${message...}"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define MOST_EXAMPLES 20
#define MOST_LEADING_FIELDS 4
#define MOST_FIELDS 30
#define LONGEST_LEAD 100
#define COMBINED_ONLY_FIELDS 2

/* A template so far, and how far it has come in the line that it is copied from. */
typedef struct Draft
{
	const char *source;
	const char *p;
	const char *time; /* where the line has it */
	char closer;      /* of the bracket that is open, or NUL */
	char glue;        /* what stands between fields in place of spaces, or NUL */
	int nfields;
	bool is_marked; /* the last field is set off from what follows by more than a space */
} Draft;

/* Tries a layout, but for so many of its last templates. */
SfLogTally
sf_try_log(const char *log_format, int nomitted, List *lines)
{
	SfLogLayout *layout = palloc(sizeof(SfLogLayout));
	bool is_valid = sf_log_compile_layout(log_format, layout) == NULL;
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];
	SfLogTally tally = {0};

	layout->ntemplates -= nomitted;
	for (int i = 0, count; i < list_length(lines) && is_valid; i++)
	{
		SfTextLine *line = list_nth(lines, i);
		const SfFieldSpan *message = &spans[layout->last_slot];
		SfLogFit fit =
			layout->has_colors  ? sf_log_match_colored(layout, (SfLogText){line->text, line->len},
													   palloc(line->len + SF_PADDING), spans, &count)
			: layout->is_strict ? sf_log_match(layout, line->text, line->len, spans, &count)
								: sf_log_split(layout->templates, line->text, line->len, spans,
											   &count, &(int64_t){0});

		tally.ncommon += fit == SF_LOG_SHORT && strcmp(log_format, "combined") == 0 &&
						 count == layout->nnames - COMBINED_ONLY_FIELDS;
		if (fit == SF_LOG_NO_START && layout->continues)
			tally.others = lappend(tally.others, line);
		if (fit != SF_LOG_FITS)
			continue;
		if (tally.fitting == NIL)
		{
			tally.first = i;
			memcpy(tally.spans, spans, sizeof(SfFieldSpan) * layout->nnames);
		}
		tally.fitting = lappend(tally.fitting, line);
		tally.head_bytes += message->start;
		tally.naligned += message->start > 2 && line->text[message->start - 2] == ' ';
		for (int j = 0; j < layout->nnames; j++)
		{
			SfLogKind kind = spans[j].present ? layout->variables[j]->kind : SF_LOG_KIND_ANY;
			const char *end = line->text + spans[j].start + spans[j].len;

			tally.nodd_hosts += spans[j].present &&
								sf_starts_like(layout->variables[j]->name.text, "host:") &&
								(end[1] == ' ' || memchr(end - spans[j].len, '/', spans[j].len));
			tally.nlevels += kind == SF_LOG_KIND_LEVEL && spans[j].len > 1;
			tally.ncommas += kind == SF_LOG_KIND_TIMESTAMP && end[-4] == ',' && *end != '\0';
			tally.has_decimal |=
				kind == SF_LOG_KIND_TIMESTAMP && (end[-3] == ',' || end[-2] == ',');
		}
	}
	pfree(layout);
	return tally;
}

/* The end of a time at p, which must have its day if that is asked for; or NULL. */
static const char *
time_end(const SfTextLine *line, const char *p, bool needs_day)
{
	const char *end = sf_log_whole_time_end(&(SfLogTimeStyle){.needs_day = needs_day}, p,
											line->text + line->len, ' ');

	return end != NULL || needs_day ? end : time_end(line, p, true);
}

/* Where a line has a time among its first words, or NULL. Before it a table has its delimiters. */
static const char *
find_time(const SfTextLine *line)
{
	for (const char *p = line->text; p < line->text + LONGEST_LEAD; p++)
	{
		if (strchr("\"=;,", *p) != NULL && strncmp(p, ", [", strlen(", [")) != 0)
			break;
		if (isalnum((uint8) *p) && (p == line->text || strchr(" \t|:[(<", p[-1]) != NULL) &&
			time_end(line, p, false) != NULL)
			return p;
	}
	return NULL;
}

/* Copies the text up to some place, with single spaces. */
static void
copy_text(Draft *draft, const char *end)
{
	char *copy = palloc0(end - draft->p + 1);

	for (char *out = copy; draft->p < end; draft->p++)
		if (draft->p[0] != ' ' || draft->p[1] != ' ')
			*out++ = *draft->p;
	draft->source = psprintf("%s%s", draft->source, copy);
}

/* Has a template a variable for the level? */
static bool
has_level(const char *source)
{
	return strstr(source, "${level:") != NULL;
}

/* Copies an opening bracket. After the level, any but a square one is likely the message's. */
static void
copy_opener(Draft *draft)
{
	const char *openers = has_level(draft->source) && draft->p > draft->time ? "[" : "[(<{";
	const char *found = strchr(openers, *draft->p);

	if (draft->closer != '\0' || found == NULL || *found == '\0' || draft->p[1] == '"')
		return;
	draft->closer = "])>}"[found - openers];
	copy_text(draft, draft->p + 1);
	draft->p += strspn(draft->p, " ");
}

/* Adds a variable up to end, and then any closing bracket, one of some bytes, and " - " or so. */
static Draft
with_field(Draft draft, const char *name, const char *kind, const char *end, const char *glues)
{
	const char *p = end + strspn(end, " ");
	bool closes = draft.closer != '\0' && *p == draft.closer;

	if (name == NULL || strstr(draft.source, psprintf("${%s:", name)) != NULL)
		name = psprintf("field_%d", draft.nfields + 1);
	draft.source = psprintf("%s${%s:%s}%s", draft.source, name, kind, *end == '\0' ? " " : "");
	draft.p = closes ? p : end;
	draft.closer = (char) (closes ? '\0' : draft.closer);
	p = draft.p + closes;
	p += *p != '\0' && (*p == draft.glue || strchr(closes ? ":" : glues, *p) != NULL);
	p += strspn(p, " \t|");
	for (size_t len; (len = strspn(p, "-:>*,;")) > 0 && isblank((uint8) p[len]);)
		p += len + strspn(p + len, " \t|");
	draft.is_marked = p > end + strspn(end, " ") || *end == '[';
	draft.nfields++;
	copy_text(&draft, p);
	if (p == end)
		copy_opener(&draft);
	return draft;
}

/* Where the draft's next field ends. One in brackets may have brackets of its own. */
static const char *
field_end(const Draft *draft)
{
	bool leads = draft->p < draft->time;
	const char *p =
		draft->p + strcspn(draft->p, psprintf(" \t|%s%c", leads ? "[(<" : "", draft->glue));

	if (draft->closer == '\0')
		p -= p > draft->p && p[-1] == ':';
	else
		for (p = strchrnul(draft->p, draft->closer); *p != '\0' && !strchr(" \t[:|", p[1]);)
			p = strchrnul(p + 1, draft->closer);
	return leads ? Min(p, draft->time - 1) : p;
}

/* Goes on with a longer draft, if so many tenths of the lines agree. A level leaves only those. */
static bool
adopt(Draft *draft, Draft longer, List **lines, int tenths)
{
	SfLogTally tally = sf_try_log(psprintf("%s" MESSAGE, longer.source), 0, *lines);
	int count = list_length(tally.fitting);

	if (longer.p <= draft->p || count * 10 < list_length(*lines) * tenths)
		return false;
	*lines = has_level(longer.source) > has_level(draft->source) ? tally.fitting : *lines;
	*draft = longer;
	draft->is_marked |= count > 1 && tally.naligned * 10 >= count * 9;
	return true;
}

/* Adds the next field if it is a level, or ends in one as core:error does. Some may be unknown. */
static bool
add_level(Draft *draft, List **lines)
{
	const char *end = field_end(draft);
	const char *first_end = draft->p + strspn(draft->p, LETTERS);
	const char *last = end;
	Draft before;

	if (has_level(draft->source) || (draft->p < draft->time && first_end == draft->p + 1))
		return false;
	if (adopt(draft, with_field(*draft, "level", "level", first_end, ":/,;"), lines, 6))
		return true;
	while (last > draft->p && isalpha((uint8) last[-1]))
		last--;
	if (draft->p < draft->time || last <= draft->p + 1 ||
		strchr(isupper((uint8) last[1]) ? ":/." : ":/", last[-1]) == NULL)
		return false;
	before = with_field(*draft, "source", draft->closer != '\0' ? "any" : "word", last - 1, ":/.");
	return adopt(draft, with_field(before, "level", "level", end, ":"), lines, 6);
}

/* Adds the next field, as the narrowest kind that enough lines agree with. False if none does. */
static bool
add_field(Draft *draft, List **lines)
{
	const char *quote = *draft->p == '"' ? strchr(draft->p + 1, '"') : NULL;
	bool is_enclosed = draft->closer != '\0';
	bool is_named =
		draft->nfields > 0 && (strchr(draft->source, '|') == NULL || has_level(draft->source));
	const char *end = field_end(draft);
	const char *kind = is_enclosed ? "any" : "word";
	Draft longer = with_field(*draft, NULL, quote ? "string" : kind, quote ? quote + 1 : end, ":");

	if (longer.is_marked && is_named && quote == NULL)
		longer = with_field(*draft, is_enclosed ? "thread" : "logger", kind, end, ":");
	longer.is_marked |= quote != NULL;
	return add_level(draft, lines) ||
		   adopt(draft,
				 with_field(*draft, is_named && draft->nfields <= 2 ? "pid" : NULL, "number", end,
							":"),
				 lines, 9) ||
		   adopt(draft, longer, lines, 9);
}

/* Copies a line up to the field after its time. *start gets as much as starts an entry. */
static bool
copy_lead(const SfTextLine *line, Draft *draft, const char **start)
{
	List *lines = list_make1(unconstify(SfTextLine *, line));
	const char *kind;
	const char *end;

	*draft =
		(Draft){.source = "", .p = line->text + strspn(line->text, " "), .time = find_time(line)};
	if (draft->time == NULL)
		return false;
	for (copy_opener(draft); draft->p < draft->time; copy_opener(draft))
		if (draft->nfields >= MOST_LEADING_FIELDS || !add_field(draft, &lines))
			return false;
	if (draft->p != draft->time)
		return false;
	kind = time_end(line, draft->p, true) != NULL ? "timestamp" : "time";
	end = time_end(line, draft->p, false);
	*start = psprintf("%s${time:%s}%c", draft->source, kind, *end != '\0' ? *end : ' ');
	draft->glue = (char) (strchr(":;", *end) != NULL && end[1] != ' ' ? *end : '\0');
	*draft = with_field(*draft, "time", kind, end, "-:,;");
	return strncmp(draft->source, *start, strlen(*start)) == 0 && *draft->p != ',' &&
		   *draft->p != ';';
}

/*
 * Adds the fields that nine in ten entries have. A bare word is kept only if something marks it off
 * from the message: punctuation, or a level or brackets later. Further lines of the result take the
 * entries that have only a level, or no such field at all.
 */
static const char *
add_steady_fields(Draft draft, const char *start, List *entries)
{
	const char *others = psprintf("\n%s" MESSAGE, start);
	const char *kept = adopt(&(Draft){.source = start, .p = draft.time}, draft, &entries, 9)
						   ? draft.source
						   : start;

	while (*draft.p != '\0' && draft.nfields < MOST_FIELDS)
	{
		const char *before = draft.source;
		const char *added;

		copy_opener(&draft);
		if (!add_field(&draft, &entries))
			break;
		added = draft.source + strlen(before);
		if (has_level(before) && !draft.is_marked && strstr(added, ":number}") == NULL)
			break;
		if (has_level(added))
			others = psprintf("\n%s" MESSAGE "%s", draft.source, others);
		if (has_level(added) || strstr(added, ":any}") || strstr(added, ":string}") ||
			(draft.is_marked && (kept == before || has_level(before))))
			kept = draft.source;
	}
	kept = psprintf("\n%s" MESSAGE, kept);
	return psprintf("%s%s", strncmp(others, kept, strlen(kept)) == 0 ? "" : kept, others) + 1;
}

/* Do all lines have as many words, and are they aligned or do they end in numbers? */
static bool
is_table_of_words(List *lines)
{
	for (int i = 0; i < list_length(lines); i++)
	{
		const char *text = sf_text_line(lines, i)->text;
		const char *last = strrchr(text, ' ');

		if (sf_count_words(text) != sf_count_words(sf_text_line(lines, 0)->text) ||
			(last != NULL && strchr("+-0123456789", last[1]) == NULL && strstr(text, "  ") == NULL))
			return false;
	}
	return true;
}

/* Could a file's first line be a table's header, and neither a banner nor part of a trace? */
bool
sf_is_log_header(const SfTextLine *line)
{
	const char *delimiter = strpbrk(line->text, ",;\t|");

	if (*line->text == '\t' || strstr(line->text, ": ") != NULL)
		return false;
	if (delimiter != NULL && delimiter[1] != ' ')
		return true;
	return isalpha((uint8) *line->text) && strchr(line->text, '.') == NULL &&
		   (strstr(line->text, "  ") || strcasestr(line->text, "time") ||
			strcasestr(line->text, "level"));
}

/* Are the lines that a template takes for entries a log's, and not a table's rows or its title? */
static bool
is_log(const char *source, List *lines)
{
	SfLogTally tally = sf_try_log(source, 0, lines);
	int count = list_length(tally.fitting);
	const char *time = strstr(source, "${time:");
	const char *stop = strchr(time, '}') + 1;
	bool is_lone = count == 1 && (tally.first > 0 || list_length(lines) > 2);
	bool in_quotes = false; /* of a csv file's field */

	for (int i = 0; i < tally.first; i++)
		in_quotes ^= sf_log_toggles_quotes(
			(SfLogText){sf_text_line(lines, i)->text, sf_text_line(lines, i)->len});
	if (count == 0 || ((in_quotes || tally.first == 1) && sf_is_log_header(linitial(lines))))
		return false;

	/* Milliseconds after a comma are the mark of a log. So is a level, unless it is a csv field. */
	if (tally.ncommas == count && count > 1 &&
		(strchr("\t|,;", *stop) == NULL || (tally.nlevels > 0 && tally.others != NIL)))
		return true;
	if (tally.nlevels * 2 > count)
		return !(is_lone && tally.first > 0) && !strstr(source, "level},") &&
			   !strstr(source, "level};") && (!strchr(",;", *stop) || stop[1] == ' ');

	/* Brackets are weaker evidence. With none, the entries must be many, and look like no rows. */
	if (is_lone || source + strcspn(source, "[(<") < time)
		return !is_lone && strchr(",;", *stop) == NULL;
	return *stop == ' ' && strpbrk(source, "\t|,;") == NULL && strstr(source, ":time}") == NULL &&
		   !tally.has_decimal && count * 3 >= list_length(lines) &&
		   sf_count_words(pnstrdup(source, time - source)) <= MOST_LEADING_FIELDS / 2 &&
		   (strstr(source, ":string}") != NULL ||
			!is_table_of_words(list_copy_tail(lines, tally.first)));
}

/* Makes the template under which most lines start an entry, or returns NULL. */
static const char *
make_template(List *lines)
{
	List *left = list_copy(lines);
	List *entries = NIL;
	const char *best_start = NULL;
	const char *start;
	Draft best = {0};
	Draft draft;

	for (int i = 0, ntried = 0; i < list_length(left) && ntried < MOST_EXAMPLES; i++)
	{
		SfLogTally tally;

		ntried += find_time(list_nth(left, i)) != NULL;
		if (!copy_lead(list_nth(left, i), &draft, &start))
			continue;
		tally = sf_try_log(psprintf("%s" MESSAGE, start), 0, lines);
		if (list_length(tally.fitting) <= list_length(entries))
			continue;
		best = draft;
		best_start = start;
		entries = tally.fitting;
		left = tally.others;
		i = -1;
	}
	start = entries != NIL ? add_steady_fields(best, best_start, entries) : NULL;
	return start != NULL && is_log(start, lines) ? start : NULL;
}

/* The named layout that most lines start an entry of, if it fits them well; or NULL. */
static const char *
find_named_layout(List *lines)
{
	const char *found = NULL;
	int most = 0;

	for (const SfNamedLayout *named = sf_named_layouts; named->name != NULL; named++)
	{
		SfLogTally tally = sf_try_log(named->name, named->has_catch_all, lines);
		int nstarts = list_length(lines) - list_length(tally.others);
		int nfitting = list_length(tally.fitting) - tally.nodd_hosts;

		if (nfitting * 3 >= nstarts * 2 && nstarts > most &&
			(tally.first == 0 || nfitting * 2 >= list_length(lines)))
		{
			most = nstarts;
			found = named->name;
		}
	}
	return found;
}

/* A copy of a line without a terminal's colours. */
static SfTextLine *
without_colors(const SfTextLine *line)
{
	SfTextLine *copy = sf_copy_text_line(line->text, line->len, line->number);
	char *text = unconstify(char *, copy->text);

	copy->len = sf_log_drop_colors(text, text + line->len, text) - text;
	text[copy->len] = '\0';
	return copy;
}

/* The value of log_format for a log whose entries have a time near their start, or NULL. */
const char *
sf_find_log_layout(SfGuess *guess, List *lines)
{
	List *plain = NIL;
	const char *found;
	SfLogTally tally;

	for (int i = 0; i < list_length(lines); i++)
		plain = lappend(plain, without_colors(sf_text_line(lines, i)));
	if ((found = find_named_layout(plain)) == NULL && (found = make_template(plain)) == NULL)
		return NULL;
	tally = sf_try_log(found, 0, plain);
	for (int i = tally.first; i < list_length(tally.others); i++)
		if (!isblank((uint8) *sf_text_line(tally.others, i)->text) &&
			find_time(sf_text_line(tally.others, i)) != NULL)
		{
			sf_add_notice(guess,
						  psprintf("%s has a time, but continues the entry above it",
								   sf_place(guess, sf_text_line(tally.others, i)->number)),
						  "If it starts an entry, add a template for it to log_format.");
			break;
		}

	/* Colours that only messages have stay as they are written. */
	return sf_try_log(found, 0, lines).head_bytes == tally.head_bytes
			   ? found
			   : psprintf(SF_COLORED_LOG "%s", found);
}
