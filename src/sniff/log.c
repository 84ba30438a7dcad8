/*
 * log.c
 *		Recognising logs: those of web servers and applications, and those that name their fields.
 */
#include "postgres.h"

#include "common/string.h"
#include "lib/stringinfo.h"

#include "core/log_pairs.h"
#include "core/parse_datetime.h"
#include "format/w3c.h"
#include "sniff/dates.h"
#include "sniff/log.h"
#include "sniff/names.h"

/* How many of a log's lines may lend a template their last fields. */
#define LINES_TO_EXTEND_BY 3

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* Does a text start like a pattern, in which 9 is any digit? */
bool
sf_starts_like(const char *text, const char *pattern)
{
	for (; *pattern != '\0'; text++, pattern++)
		if (*pattern == '9' ? !isdigit((uint8) *text) : *text != *pattern)
			return false;
	return true;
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

/* The usual format, perhaps with a host before it or fields after it, if it fits most lines. */
static const char *
find_access_template(SfGuess *guess, List *lines)
{
	const char *usual[] = {"combined",
						   "vhost_combined",
						   psprintf("$host %s", sf_log_template_source("combined")),
						   "common",
						   psprintf("$host:$server_port %s", sf_log_template_source("common")),
						   psprintf("$host %s", sf_log_template_source("common"))};
	const char *best = NULL;
	const char *tried = NULL;
	int most = (list_length(lines) - 1) / 2;

	for (size_t i = 0; i < lengthof(usual); i++)
		for (int j = 0; j < Min(list_length(lines), LINES_TO_EXTEND_BY); j++)
		{
			const char *log_format = extend_template(usual[i], sf_text_line(lines, j));
			SfLogTally tally = sf_try_log(log_format, 0, log_format != tried ? lines : NIL);

			tried = log_format;
			if (tally.fitting == NIL || list_length(tally.fitting) + tally.ncommon <= most)
				continue;
			best = log_format;
			most = list_length(tally.fitting) + tally.ncommon;
		}
	if (best != NULL && strchr(best, '$') != NULL)
		sf_add_notice(
			guess, "lines have more fields than the usual formats of access logs",
			"To name them, give log_format the template from the server's configuration.");
	return best;
}

/* The type of a variable's column, or NULL if its values must tell. */
static const char *
type_of_variable(const SfLogLayout *layout, const SfLogVariable *variable, const char *name)
{
	if (layout->is_strict)
		return variable->kind == SF_LOG_KIND_NUMBER || pg_str_endswith(name, "time") ||
					   (variable->kind == SF_LOG_KIND_ANY && variable->slot != layout->last_slot)
				   ? NULL
				   : "text";
	if (variable->shape == SF_LOG_INTEGER)
		return strcmp(name, "status") == 0 ? "integer" : "bigint";
	if (variable->shape == SF_LOG_DECIMAL)
		return "numeric";
	if (sf_starts_like(name, "remote_") || sf_starts_like(name, "http_") ||
		strcmp(name, "request") == 0)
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

/* Adds a column of times, given the first. Some are written as only a log would write them. */
static void
add_time_column(SfGuess *guess, const char *name, const char *text, uint32 len)
{
	static const char *const spellings[][3] = {
		{"9999999999999999", NULL},
		{"9999999999999", "timestamptz", "epoch_ms"},
		{"9999999999", "timestamptz", "epoch"},
		{"99999999 999999", "timestamp", "YYYYMMDD HH24MISS"},
		{"9999/99/99 - 99:99:99", "timestamp", "YYYY/MM/DD - HH24:MI:SS"}};
	SfTimestamp time;
	size_t i = 0;

	while (i < lengthof(spellings) && !sf_starts_like(text, spellings[i][0]))
		i++;
	if (i < lengthof(spellings))
		sf_guess_column_option(guess, sf_guess_typed_column(guess, name, spellings[i][1]),
							   "timestamp_format", spellings[i][2]);
	else if (sf_has_nanoseconds(text, len) && sf_parse_timestamp(text, len, &time) &&
			 !guess->all_text)
		sf_guess_fine_time_columns(guess, name, time.zone != SF_ZONE_NONE);
	else
		sf_guess_typed_column(
			guess, name,
			sf_log_time_to_iso(text, len, (char[SF_LOG_ISO_TIME_LEN]){0}) ? "timestamptz" : NULL);
}

/* Adds a column for each variable of a layout. Lines before the first entry make a row too. */
static void
add_variables(SfGuess *guess, const char *log_format, List *lines)
{
	SfLogLayout *layout = palloc(sizeof(SfLogLayout));
	SfLogTally tally = sf_try_log(log_format, 0, lines);
	List *names = NIL;

	sf_log_compile_layout(log_format, layout);
	if (layout->continues && tally.fitting != NIL && (tally.first > 0 || guess->nfiles > 1))
		sf_guess_option(guess, "null_padding", "true");
	if (tally.ncommon > 0 && sf_guess_option(guess, "null_padding", "true"))
		sf_add_notice(guess, "some lines have no referer and no user agent, which are then NULL",
					  "To refuse such lines, set null_padding 'false'.");
	for (int i = 0; i < layout->nnames; i++)
	{
		/* The message comes last, though later templates may have added names. */
		int slot = layout->continues && i >= layout->last_slot
					   ? (i + 1 < layout->nnames ? i + 1 : layout->last_slot)
					   : i;
		const SfLogVariable *variable = layout->variables[slot];
		char *name = pnstrdup(variable->name.text, variable->name.len);
		bool is_time =
			layout->is_strict ? variable->kind >= SF_LOG_KIND_TIME : variable->shape == SF_LOG_TIME;

		if (sf_is_taken(name, names))
			continue;
		if (is_time && tally.fitting != NIL)
			add_time_column(guess, name,
							sf_text_line(lines, tally.first)->text + tally.spans[slot].start,
							tally.spans[slot].len);
		else
			sf_guess_typed_column(guess, name,
								  is_time && !layout->is_strict
									  ? "timestamptz"
									  : type_of_variable(layout, variable, name));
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

			if (sf_is_taken(key, list_make4("t", "ts", "time", "timestamp")))
				add_time_column(guess, key, line->text + pair.value.start + quoted,
								pair.value.len - 2 * quoted);
			else
				sf_guess_typed_column(guess, key, NULL);
		}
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

/* Is a line one of logfmt? */
static bool
has_pairs(const SfTextLine *line)
{
	return line->text[strspn(line->text, NAME_BYTES ".-@")] == '=' &&
		   sf_log_is_pairs(line->text, line->text + line->len);
}

/* Are many lines such, though the first is not? */
static bool
is_logfmt_below_banner(List *lines)
{
	int count = 0;

	for (int i = 0; i < list_length(lines); i++)
		count += has_pairs(sf_text_line(lines, i));
	return count > 1 && count * 3 >= list_length(lines) && !has_pairs(linitial(lines)) &&
		   !sf_is_log_header(linitial(lines));
}

/* Adds the columns of a log that names its fields. Zeek's #types follow the directive. */
static void
add_named_columns(SfGuess *guess, const char *name, List *lines, const SfTextLine *directive)
{
	bool has_keys = strcmp(name, SF_LOGFMT) == 0;
	List *types = NIL;

	if (directive != NULL)
		add_named_fields(guess, directive);
	for (int i = 1; i < list_length(lines); i++)
		if (sf_text_line(lines, i - 1) == directive)
			types = sf_zeek_column_types(sf_text_line(lines, i)->text);
	for (int i = 0; i < Min(list_length(types), list_length(guess->columns)); i++)
	{
		SfGuessedColumn *column = list_nth(guess->columns, i);

		column->type_is_known = list_nth(types, i) != NULL;
		if (column->type_is_known && strcmp(column->type = list_nth(types, i), "text") != 0)
			sf_guess_column_option(guess, column, "timestamp_format", "epoch");
	}
	sf_visit_records(guess, guess->files, "fixed", has_keys ? add_keys : add_named_fields, guess);
	if (guess->columns == NIL)
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("log has no %s to infer columns from",
							   has_keys ? "key" : "#Fields: line")));

	/* A banner becomes a row's message. */
	if (has_keys && is_logfmt_below_banner(lines) &&
		sf_guess_option(guess, "null_padding", "true") &&
		!has_column(guess, (SfLogText){"msg", strlen("msg")}, strncmp) &&
		!has_column(guess, (SfLogText){"message", strlen("message")}, strncmp))
		sf_guess_typed_column(guess, "msg", "text");
}

/* The value of log_format that a file's first lines call for, or NULL. */
static const char *
find_log_format(SfGuess *guess, List *lines, const SfTextLine *directive)
{
	const char *found;

	if (directive != NULL)
		return directive->text[strlen("#Fields")] == ':' ? SF_W3C_LOG : SF_ZEEK_LOG;
	if (lines == NIL || has_pairs(linitial(lines)))
		return lines != NIL ? SF_LOGFMT : NULL;
	if ((found = find_access_template(guess, lines)) != NULL ||
		(found = sf_find_log_layout(guess, lines)) != NULL)
		return found;
	return is_logfmt_below_banner(lines) ? SF_LOGFMT : NULL;
}

/* A recogniser. */
bool
sf_guess_log(SfGuess *guess, const SfFileHead *head)
{
	const char *given = sf_option_in(guess->given, "log_format");
	const SfTextLine *directive = first_fields_line(head->lines);
	const char *name = given != NULL ? given : find_log_format(guess, head->lines, directive);

	name = name == NULL && head->asked && head->lines == NIL ? "combined" : name;
	if (name == NULL && head->asked)
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("log is in none of the formats that are known by name"),
						errhint("Give log_format a template, such as '$time [$level] $message'.")));
	if (name == NULL)
		return false;

	sf_guess_option(guess, "format", "log");
	sf_guess_option(guess, "log_format", name);
	if (sf_log_names_fields(name))
		add_named_columns(guess, name, head->lines, directive);
	else
		add_variables(guess, name, head->lines);
	return true;
}
