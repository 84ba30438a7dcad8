/*
 * log.c
 *		Recognising the access logs of web servers, and logs that name their fields.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "core/log_template.h"
#include "format/w3c.h"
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

	if (sf_log_compile(log_format, &template) != NULL)
		return trial;
	for (int i = 0; i < list_length(lines); i++)
	{
		const SfTextLine *line = sf_text_line(lines, i);
		int nfields;
		SfLogFit fit = sf_log_split(&template, line->text, line->len, spans, &nfields);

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

	sf_log_compile(log_format, &template);
	if (sf_log_split(&template, line->text, line->len, spans, &count) != SF_LOG_LONG)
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

/* Adds a column for each variable of a template. */
static void
add_variables(SfGuess *guess, const Trial *trial)
{
	SfLogTemplate template;
	List *names = NIL;

	sf_log_compile(trial->log_format, &template);
	for (int i = 0; i < template.nvariables; i++)
	{
		const SfLogVariable *variable = &template.variables[i];
		char *name = pnstrdup(variable->name.text, variable->name.len);

		if (!sf_is_taken(name, names))
			sf_guess_typed_column(guess, name, type_of_variable(name, variable->shape, trial));
		names = lappend(names, name);
	}
}

/* Takes a log for one with a template, given or found. */
static bool
guess_template(SfGuess *guess, const SfFileHead *head, const char *given)
{
	Trial trial = given != NULL ? try_template(given, head->lines) : find_template(head->lines);

	if (given == NULL && (trial.nfitting + trial.ncommon) * 2 < Max(1, list_length(head->lines)))
	{
		if (!head->asked)
			return false;
		if (head->lines != NIL)
			ereport(ERROR,
					(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
					 errmsg("log is in none of the formats that are known by name"),
					 errhint("Give log_format a template, such as '$time [$level] $message'.")));
	}
	sf_guess_option(guess, "format", "log");
	if (sf_guess_option(guess, "log_format", trial.log_format) && strchr(trial.log_format, '$'))
		sf_add_notice(
			guess, "lines have more fields than the usual formats of access logs",
			"To name them, give log_format the template from the server's configuration.");
	if (trial.ncommon > 0 && sf_guess_option(guess, "null_padding", "true"))
		sf_add_notice(guess, "some lines have no referer and no user agent, which are then NULL",
					  "To refuse such lines, set null_padding 'false'.");
	add_variables(guess, &trial);
	return true;
}

/* An SfRecordVisitor that adds a column for each field that a directive is the first to name. */
static void
add_named_fields(void *argument, const SfTextLine *line)
{
	SfGuess *guess = argument;
	List *names = sf_w3c_field_names(line->text, line->len);
	ListCell *name;

	foreach (name, names)
	{
		bool is_new = true;

		for (int i = 0; i < list_length(guess->columns) && is_new; i++)
			is_new = pg_strcasecmp(((SfGuessedColumn *) list_nth(guess->columns, i))->label,
								   lfirst(name)) != 0;
		if (is_new)
			sf_guess_typed_column(guess, lfirst(name), NULL);
	}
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

	if (given != NULL ? strcmp(given, SF_W3C_LOG) != 0 : directive == NULL)
		return guess_template(guess, head, given);

	sf_guess_option(guess, "format", "log");
	sf_guess_option(guess, "log_format", SF_W3C_LOG);
	if (directive != NULL)
		add_named_fields(guess, directive);
	sf_visit_records(guess, guess->files, "fixed", add_named_fields, guess);
	if (guess->columns == NIL)
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("log has no #Fields: line to infer columns from")));
	return true;
}
