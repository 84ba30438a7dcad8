/*
 * log.c
 *		Recognising logs: those of web servers and applications, and those that name their fields.
 */
#include "postgres.h"

#include "common/string.h"
#include "lib/stringinfo.h"

#include "core/log_layout.h"
#include "core/log_pairs.h"
#include "core/parse_datetime.h"
#include "format/w3c.h"
#include "sniff/dates.h"
#include "sniff/log.h"
#include "sniff/names.h"

/* How many of a log's lines may lend a template their last fields. */
#define LINES_TO_EXTEND_BY 3

/* A line of the common format has this many fields fewer than one of the combined. */
#define COMBINED_ONLY_FIELDS 2

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* A value of log_format, and how well it does on the sample. */
typedef struct Trial
{
	const char *log_format;
	int nfitting;
	int ncommon;        /* lines that end where the common format does */
	bool has_odd_times; /* a $time_local is not written as Apache and nginx do */
} Trial;

/* Tries a valid value of log_format on each line. */
static Trial
try_template(const char *log_format, List *lines)
{
	Trial trial = {.log_format = log_format};
	SfLogTemplate template;
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];
	char iso[SF_LOG_ISO_TIME_LEN];

	if (sf_log_compile(sf_log_template_source(log_format), &template) != NULL)
		return trial;
	for (int i = 0; i < list_length(lines); i++)
	{
		const SfTextLine *line = sf_text_line(lines, i);
		int nfields;
		SfLogFit fit =
			sf_log_split(&template, line->text, line->len, spans, &nfields, &(int64_t){0});

		trial.nfitting += fit == SF_LOG_FITS;
		trial.ncommon += fit == SF_LOG_SHORT && strcmp(log_format, "combined") == 0 &&
						 nfields == template.nvariables - COMBINED_ONLY_FIELDS;
		for (int j = 0; j < nfields && fit == SF_LOG_FITS; j++)
			trial.has_odd_times |=
				template.variables[j].shape == SF_LOG_TIME &&
				!sf_log_time_to_iso(line->text + spans[j].start, spans[j].len, iso);
	}
	return trial;
}

/* Appends the template of the field at p, such as 0.25, "a b" or rt=0.25, and returns its end. */
static const char *
describe_field(StringInfo source, const char *p, const char *name)
{
	size_t key_len = strspn(p, NAME_BYTES);
	const char *closer;

	if (key_len > 0 && p[key_len] == '=')
	{
		name = pnstrdup(p, key_len);
		appendStringInfo(source, "%s=", name);
		p += key_len + 1;
	}
	if (*p != '"' && *p != '[')
	{
		appendStringInfo(source, "$%s", name);
		for (p += strcspn(p, " "); p[0] == ' ' && p[-1] == ',';)
			p += 1 + strcspn(p + 1, " ");
		return p;
	}
	closer = *p == '"' ? "\"" : "]";
	appendStringInfo(source, "%c$%s%s", *p, name, closer);
	for (p++; *p != '\0' && *p != *closer; p++)
		p += *p == '\\' && p[1] != '\0';
	return p + (*p != '\0');
}

/* The template with a variable for each further field of a line; as it is, if there is none. */
static const char *
extend_template(const char *log_format, const SfTextLine *line)
{
	SfLogTemplate template;
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];
	StringInfoData source;
	const char *p;
	int count;

	sf_log_compile(sf_log_template_source(log_format), &template);
	if (sf_log_split(&template, line->text, line->len, spans, &count, &(int64_t){0}) != SF_LOG_LONG)
		return log_format;
	p = line->text + spans[count - 1].start + spans[count - 1].len +
		template.variables[count - 1].after.len;

	initStringInfo(&source);
	appendStringInfoString(&source, sf_log_template_source(log_format));
	while (*(p += strspn(p, " \t")) != '\0' && count++ < SF_MAX_LOG_VARIABLES)
	{
		/* nginx comes configured to add this one field to the combined format. */
		bool is_proxy_list = count == template.nvariables + 1 && *p == '"' &&
							 strcmp(log_format, "combined") == 0 &&
							 p[1 + strspn(p + 1, "-0123456789abcdef.:, ")] == '"';

		appendStringInfoChar(&source, p[-1] == '\t' ? '\t' : ' ');
		p = describe_field(&source, p,
						   is_proxy_list ? "http_x_forwarded_for" : psprintf("field_%d", count));
	}
	return source.data;
}

/* The usual format, perhaps with a host before it or fields after it, that fits most lines. */
static Trial
find_template(List *lines)
{
	const char *usual[] = {"combined",
						   "vhost_combined",
						   psprintf("$host %s", sf_log_template_source("combined")),
						   "common",
						   psprintf("$host:$server_port %s", sf_log_template_source("common")),
						   psprintf("$host %s", sf_log_template_source("common"))};
	Trial best = {.log_format = "combined"};

	for (size_t i = 0; i < lengthof(usual); i++)
		for (int j = 0; j < Min(list_length(lines), LINES_TO_EXTEND_BY); j++)
		{
			Trial trial = try_template(extend_template(usual[i], sf_text_line(lines, j)), lines);

			if (trial.nfitting > 0 && trial.nfitting + trial.ncommon > best.nfitting + best.ncommon)
				best = trial;
		}
	return best;
}

/* The type of a variable's column, or NULL if its values must tell. */
static const char *
type_of_variable(const char *name, SfLogShape shape, const Trial *trial)
{
	if (shape == SF_LOG_INTEGER)
		return strcmp(name, "status") == 0 ? "integer" : "bigint";
	if (shape == SF_LOG_DECIMAL)
		return "numeric";
	if (shape == SF_LOG_TIME)
		return trial->has_odd_times ? NULL : "timestamptz";
	if (strncmp(name, "remote_", strlen("remote_")) == 0 ||
		strncmp(name, "http_", strlen("http_")) == 0 || strcmp(name, "request") == 0)
		return "text";
	return NULL;
}

/* Adds a column for a log's times, which rounds their nanoseconds, and one that keeps them. */
void
sf_guess_fine_time_columns(SfGuess *guess, const char *name, bool has_zone)
{
	sf_guess_typed_column(guess, name, has_zone ? "timestamptz" : "timestamp");
	sf_add_notice(guess,
				  psprintf("column \"%s\" keeps the nanoseconds that \"%s\" rounds",
						   sf_guess_typed_column(guess, name, "text")->name, name),
				  "If they do not matter, drop that column.");
}

/* Adds a column whose first value may be a time that the values alone would leave as it is. */
static void
add_column(SfGuess *guess, const char *name, bool is_time, SfLogText value)
{
	uint32 ndigits = is_time ? sf_count_digits(value.text, value.text + value.len) : 0;
	SfTimestamp time;

	if (ndigits == strlen("1709632801") || ndigits == strlen("1709632801120"))
		sf_guess_column_option(guess, sf_guess_typed_column(guess, name, "timestamptz"),
							   "timestamp_format",
							   ndigits == strlen("1709632801") ? "epoch" : "epoch_ms");
	else if (ndigits == strlen("20240305") && value.len == strlen("20240305 100001") &&
			 value.text[ndigits] == ' ')
		sf_guess_column_option(guess, sf_guess_typed_column(guess, name, "timestamp"),
							   "timestamp_format", "YYYYMMDD HH24MISS");
	else if (is_time && sf_has_nanoseconds(value.text, value.len) &&
			 sf_parse_timestamp(value.text, value.len, &time) && !guess->all_text)
		sf_guess_fine_time_columns(guess, name, time.zone != SF_ZONE_NONE);
	else
		sf_guess_typed_column(guess, name, NULL);
}

/* Adds a column for each variable of a layout. Lines before the first entry make a row too. */
static void
add_variables(SfGuess *guess, const Trial *trial, List *lines)
{
	SfLogLayout *layout = palloc(sizeof(SfLogLayout));
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];
	const SfTextLine *entry = NULL;
	List *names = NIL;

	sf_log_compile_layout(trial->log_format, layout);
	for (int i = 0, count; i < list_length(lines) && entry == NULL && layout->is_strict; i++)
		if (sf_log_match(layout, sf_text_line(lines, i)->text, sf_text_line(lines, i)->len, spans,
						 &count) == SF_LOG_FITS)
			entry = sf_text_line(lines, i);
	if (layout->continues && entry != NULL && (entry != linitial(lines) || guess->nfiles > 1))
		sf_guess_option(guess, "null_padding", "true");
	for (int i = 0; i < layout->nnames; i++)
	{
		int slot = layout->continues && i >= layout->last_slot
					   ? (i + 1 < layout->nnames ? i + 1 : layout->last_slot)
					   : i;
		const SfLogVariable *variable = layout->variables[slot];
		char *name = pnstrdup(variable->name.text, variable->name.len);
		bool is_typed = variable->kind == SF_LOG_KIND_NUMBER || pg_str_endswith(name, "time") ||
						(variable->kind == SF_LOG_KIND_ANY && slot != layout->last_slot);

		if (sf_is_taken(name, names))
			continue;
		if (entry != NULL && variable->kind >= SF_LOG_KIND_TIME)
			add_column(guess, name, true,
					   (SfLogText){entry->text + spans[slot].start, spans[slot].len});
		else
			sf_guess_typed_column(guess, name,
								  !layout->is_strict
									  ? type_of_variable(name, variable->shape, trial)
								  : is_typed ? NULL
											 : "text");
		names = lappend(names, name);
	}
}

/* Is there a column for a name? One of W3C's may be written in any case. */
static bool
has_column(const SfGuess *guess, SfLogText name, int (*compare)(const char *, const char *, size_t))
{
	for (int i = 0; i < list_length(guess->columns); i++)
	{
		const char *label = ((SfGuessedColumn *) list_nth(guess->columns, i))->label;

		if (compare(label, name.text, name.len) == 0 && strlen(label) == name.len)
			return true;
	}
	return false;
}

/* An SfRecordVisitor that adds a column for each key of logfmt that a line is the first to have. */
static void
add_keys(void *guess, const SfTextLine *line)
{
	const char *end = line->text + line->len;
	SfLogPair pair;

	for (const char *p = line->text;
		 p < end && sf_log_next_pair(line->text, &p, end, &pair) == SF_LOG_FITS;)
		if (!has_column(guess, pair.key, strncmp))
		{
			char *key = pnstrdup(pair.key.text, pair.key.len);
			int quoted = pair.value.escaped && pair.value.len > 0;

			add_column(
				guess, key, sf_is_taken(key, list_make4("t", "ts", "time", "timestamp")),
				(SfLogText){line->text + pair.value.start + quoted, pair.value.len - 2 * quoted});
		}
}

/* Takes a log for one with a template, given or found. */
static bool
guess_template(SfGuess *guess, const SfFileHead *head, const char *given)
{
	Trial trial = given != NULL ? try_template(given, head->lines) : find_template(head->lines);
	bool is_known =
		given != NULL || (trial.nfitting + trial.ncommon) * 2 >= Max(1, list_length(head->lines));
	const char *found = is_known ? NULL : sf_find_log_layout(head->lines);

	if (found != NULL)
		trial = (Trial){.log_format = found};
	else if (!is_known && !head->asked)
		return false;
	else if (!is_known && head->lines != NIL)
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("log is in none of the formats that are known by name"),
						errhint("Give log_format a template, such as '$time [$level] $message'.")));
	sf_guess_option(guess, "format", "log");
	if (sf_guess_option(guess, "log_format", trial.log_format) && is_known &&
		strchr(trial.log_format, '$'))
		sf_add_notice(
			guess, "lines have more fields than the usual formats of access logs",
			"To name them, give log_format the template from the server's configuration.");
	if (trial.ncommon > 0 && sf_guess_option(guess, "null_padding", "true"))
		sf_add_notice(guess, "some lines have no referer and no user agent, which are then NULL",
					  "To refuse such lines, set null_padding 'false'.");
	add_variables(guess, &trial, head->lines);
	return true;
}

/* An SfRecordVisitor that adds a column for each field that a directive is the first to name. */
static void
add_named_fields(void *guess, const SfTextLine *line)
{
	List *names = sf_w3c_field_names(line->text, line->len);
	ListCell *name;

	foreach (name, names)
		if (!has_column(guess, (SfLogText){lfirst(name), strlen(lfirst(name))}, pg_strncasecmp))
			sf_guess_typed_column(guess, lfirst(name), NULL);
	list_free_deep(names);
}

/* The #Fields: among the directives at the top, or NULL. One with commas heads a csv file. */
static const SfTextLine *
first_fields_line(List *lines)
{
	for (int i = 0; i < list_length(lines) && sf_text_line(lines, i)->text[0] == '#'; i++)
	{
		const SfTextLine *line = sf_text_line(lines, i);

		if (sf_w3c_field_names(line->text, line->len) != NIL)
			return strchr(line->text, ',') == NULL ? line : NULL;
	}
	return NULL;
}

/* A recogniser. */
bool
sf_guess_log(SfGuess *guess, const SfFileHead *head)
{
	const char *given = sf_option_in(guess->given, "log_format");
	const SfTextLine *directive = first_fields_line(head->lines);
	const SfTextLine *top = head->lines != NIL ? linitial(head->lines) : NULL;
	const char *name = given;
	List *types = NIL;

	if (given == NULL && directive != NULL)
		name = directive->text[strlen("#Fields")] == ':' ? SF_W3C_LOG : SF_ZEEK_LOG;
	else if (given == NULL && top != NULL &&
			 top->text[strspn(top->text, NAME_BYTES ".-@")] == '=' &&
			 sf_log_is_pairs(top->text, top->text + top->len))
		name = SF_LOGFMT;
	if (name == NULL || !sf_log_names_fields(name))
		return guess_template(guess, head, given);

	sf_guess_option(guess, "format", "log");
	sf_guess_option(guess, "log_format", name);
	if (directive != NULL)
		add_named_fields(guess, directive);
	for (int i = 1; i < list_length(head->lines); i++)
		if (sf_text_line(head->lines, i - 1) == directive)
			types = sf_zeek_column_types(sf_text_line(head->lines, i)->text);
	for (int i = 0; i < Min(list_length(types), list_length(guess->columns)); i++)
	{
		SfGuessedColumn *column = list_nth(guess->columns, i);

		column->type_is_known = list_nth(types, i) != NULL;
		if (column->type_is_known && strcmp(column->type = list_nth(types, i), "text") != 0)
			sf_guess_column_option(guess, column, "timestamp_format", "epoch");
	}
	sf_visit_records(guess, guess->files, "fixed",
					 strcmp(name, SF_LOGFMT) == 0 ? add_keys : add_named_fields, guess);
	if (guess->columns == NIL)
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("log has no %s to infer columns from",
							   strcmp(name, SF_LOGFMT) == 0 ? "key" : "#Fields: line")));
	return true;
}
