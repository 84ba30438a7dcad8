/*
 * option_values.c
 *		The one parser of options, which reads each value as the table of options says.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "common/option_values.h"

/* Refuses an option's value. */
static void
refuse(DefElem *option, int sqlstate, const char *hint)
{
	ereport(ERROR, (errcode(sqlstate),
					errmsg("invalid value for option \"%s\": \"%s\"", option->defname,
						   defGetString(option)),
					errhint("%s", hint)));
}

/* The value's position among an option's words. An empty word only holds a place. */
static int
read_word(DefElem *given, const SfOption *option)
{
	const char *const *words = option->words;
	bool any_case = option->type == SF_OPTION_WORD;
	const char *value = defGetString(given);
	StringInfoData hint;

	for (int i = 0; words[i] != NULL; i++)
		if (value[0] != '\0' && (any_case ? pg_strcasecmp : strcmp)(value, words[i]) == 0)
			return i;

	initStringInfo(&hint);
	for (int i = 0; words[i] != NULL; i++)
		if (words[i][0] != '\0')
			appendStringInfo(&hint, "%s%s", hint.len == 0 ? "Valid values are " : ", ", words[i]);
	appendStringInfoChar(&hint, '.');
	refuse(given, ERRCODE_INVALID_PARAMETER_VALUE, hint.data);
	return 0;
}

/* A bigint no smaller than least. */
int64
sf_option_count(DefElem *option, int64 least)
{
	int64 count = pg_strtoint64(defGetString(option));

	if (count < least)
		refuse(option, ERRCODE_INVALID_PARAMETER_VALUE,
			   psprintf("It must be at least %d.", (int) least));
	return count;
}

/* A size in bytes, written as in postgresql.conf. */
static int
read_size(DefElem *option)
{
	int size = 0;

	if (!parse_int(defGetString(option), &size, GUC_UNIT_BYTE, NULL) || size < 1 ||
		(Size) size > MaxAllocSize + 1)
		refuse(option, ERRCODE_INVALID_PARAMETER_VALUE, "Give a size up to 1GB, such as 256MB.");

	/* A field must fit a Datum, with its header. */
	return Min(size, (int) MaxAllocSize - 1024);
}

/* One of the server's encodings, or UTF-16. */
static int
read_encoding(DefElem *option)
{
	const char *name = defGetString(option);
	int encoding = pg_char_to_encoding(name);

	if (pg_strcasecmp(name, "UTF16LE") == 0 || pg_strcasecmp(name, "UTF-16LE") == 0)
		return SF_UTF16LE;
	if (pg_strcasecmp(name, "UTF16BE") == 0 || pg_strcasecmp(name, "UTF-16BE") == 0)
		return SF_UTF16BE;
	if (encoding < 0)
		refuse(option, ERRCODE_INVALID_PARAMETER_VALUE,
			   "Give the name of a PostgreSQL encoding, or UTF16LE or UTF16BE.");
	return encoding;
}

/* Array syntax would silently turn {\N} into N. */
static void
refuse_bare_backslash(DefElem *option)
{
	bool quoted = false;

	for (const char *p = defGetString(option); *p != '\0'; p++)
	{
		if (*p == '"')
			quoted = !quoted;
		else if (*p == '\\' && !quoted)
			refuse(option, ERRCODE_INVALID_PARAMETER_VALUE,
				   "Double a backslash and put it in double quotes: {\"\\\\N\"}.");
		else if (*p == '\\' && p[1] != '\0')
			p++;
	}
}

/* The strings of an array literal, in which NULL is a word like any other. */
List *
sf_option_strings(DefElem *option)
{
	List *strings = NIL;
	ArrayType *array;
	Datum *elements;
	int count;
	int level;

	refuse_bare_backslash(option);
	level = NewGUCNestLevel();
	set_config_option("array_nulls", "off", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
					  false);
	array = DatumGetArrayTypeP(OidInputFunctionCall(F_ARRAY_IN, defGetString(option), TEXTOID, -1));
	AtEOXact_GUC(true, level);

	deconstruct_array(array, TEXTOID, -1, false, TYPALIGN_INT, &elements, NULL, &count);
	for (int i = 0; i < count; i++)
		strings = lappend(strings, TextDatumGetCString(elements[i]));
	return strings;
}

/* Reads the array element at *p, and leaves *p at the comma or brace after it. */
static char *
read_element(const char **p)
{
	StringInfoData name;
	bool quoted = false;
	int len = 0; /* without the spaces at its end */

	initStringInfo(&name);
	for (*p += strspn(*p, " "); **p != '\0' && (quoted || strchr(",{}", **p) == NULL); (*p)++)
	{
		if (**p == '"')
		{
			quoted = !quoted;
			continue;
		}
		if (**p == '\\' && (*p)[1] != '\0')
			(*p)++;
		appendStringInfoChar(&name, **p);
		if (quoted || **p != ' ')
			len = name.len;
	}
	return pnstrdup(name.data, len);
}

/*
 * The names that a value of header_name stands for: itself, and then its elements if it is an array
 * of two or more. Any string is a valid name, so array_in and its errors will not do.
 */
List *
sf_header_names(char *value)
{
	List *names = list_make1(value);
	const char *p = value;

	while (*p == (p == value ? '{' : ','))
	{
		p++;
		names = lappend(names, read_element(&p));
	}
	return list_length(names) > 2 && strcmp(p, "}") == 0 ? names : list_truncate(names, 1);
}

/* The reverse of sf_option_strings. */
char *
sf_array_literal(const List *strings)
{
	StringInfoData out;
	ListCell *cell;

	initStringInfo(&out);
	appendStringInfoChar(&out, '{');
	foreach (cell, strings)
	{
		const char *string = lfirst(cell);
		bool quoted = string[0] == '\0' || strpbrk(string, "\\\"{}, \t\r\n\v\f") != NULL;

		appendStringInfo(&out, "%s%s", out.len > 1 ? "," : "", quoted ? "\"" : "");
		for (const char *p = string; *p != '\0'; p++)
			appendStringInfo(&out, "%s%c", *p == '\\' || *p == '"' ? "\\" : "", *p);
		appendStringInfoString(&out, quoted ? "\"" : "");
	}
	appendStringInfoChar(&out, '}');
	return out.data;
}

/* Reads the option header into the fields that stand for it. */
static void
read_header(DefElem *option, SfOptions *options)
{
	const char *value = defGetString(option);
	const char *digits = value + (value[0] == '-');

	if (digits[0] != '\0' && digits[strspn(digits, "0123456789")] == '\0')
	{
		options->header_count = sf_option_count(option, 0);
		return;
	}
	if (pg_strcasecmp(value, "false") == 0 || pg_strcasecmp(value, "off") == 0)
		return;

	options->header_count = 1;
	options->header_has_names = true;
	if (pg_strcasecmp(value, "match") == 0)
		options->header = SF_HEADER_MATCH;
	else if (pg_strcasecmp(value, "names") == 0)
		options->header = SF_HEADER_NAMES;
	else if (pg_strcasecmp(value, "true") != 0 && pg_strcasecmp(value, "on") != 0)
		refuse(option, ERRCODE_SYNTAX_ERROR,
			   "Valid values are true, false, match, names, or a number of records to skip.");
}

/* Reads a value into its field of a struct. */
static void
read_value(const SfOption *option, DefElem *given, void *target)
{
	void *field = (char *) target + option->offset;

	switch (option->type)
	{
		case SF_OPTION_UNREAD:
			break;
		case SF_OPTION_STRING:
			*(char **) field = defGetString(given);
			break;
		case SF_OPTION_STRINGS:
			*(List **) field = sf_option_strings(given);
			break;
		case SF_OPTION_STRING_OR_STRINGS:
			*(List **) field = defGetString(given)[0] == '{' ? sf_option_strings(given)
															 : list_make1(defGetString(given));
			break;
		case SF_OPTION_BOOLEAN:
			*(bool *) field = defGetBoolean(given);
			break;
		case SF_OPTION_WORD:
		case SF_OPTION_EXACT_WORD:
			if (option->size == sizeof(bool))
				*(bool *) field = read_word(given, option) != 0;
			else
				*(int *) field = read_word(given, option);
			break;
		case SF_OPTION_COUNT:
		case SF_OPTION_POSITIVE:
			*(int64 *) field = sf_option_count(given, option->type == SF_OPTION_POSITIVE);
			break;
		case SF_OPTION_SIZE:
			*(int *) field = read_size(given);
			break;
		case SF_OPTION_ENCODING:
			*(int *) field = read_encoding(given);
			break;
		case SF_OPTION_HEADER:
			read_header(given, target);
			break;
	}
}

/* Reads a list of DefElem into the struct of a place. Other fields stay as they are. */
void
sf_read_options(const List *given, SfOptionPlace place, void *target)
{
	size_t values =
		place == SF_ON_TABLE ? offsetof(SfOptions, value) : offsetof(SfColumnOptions, value);
	ListCell *cell;

	foreach (cell, given)
	{
		const SfOption *option = sf_find_option(lfirst_node(DefElem, cell)->defname, place, false);

		read_value(option, lfirst(cell),
				   (char *) target + (option->place == SF_ON_VALUES ? values : 0));
	}
}

/* Returns an option's value in a list of DefElem, or NULL. */
const char *
sf_option_in(const List *options, const char *name)
{
	ListCell *cell;

	foreach (cell, options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return defGetString(lfirst(cell));
	return NULL;
}
