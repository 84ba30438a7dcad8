/*
 * json.c
 *		Recognising JSON, and making a column of each key that its records have.
 */
#include "postgres.h"

#include "format/json_columns.h"
#include "sniff/json.h"
#include "sniff/log_postgres.h"
#include "sniff/names.h"

/* More keys than this, or a longer one, cannot be meant as columns. */
#define MAX_KEYS 1500
#define LONGEST_KEY 255

/* Nor can this many, if most of them occur only once. */
#define MANY_KEYS 500

#define LINES_TO_JUDGE 20

/* The kinds of value that a key has had. null is none. */
#define KIND_STRING 1
#define KIND_NUMBER 2
#define KIND_BOOLEAN 4
#define KIND_CONTAINER 8

typedef struct Key
{
	char *name;
	int64 count;
	int kinds;
	bool needs_numeric;   /* a number is no bigint */
	bool has_bad_escapes; /* such as \u0000, which only the type json can hold */
} Key;

typedef struct KeySet
{
	SfJsonTree *tree; /* finds a key by name; its node is its place in keys */
	Key keys[MAX_KEYS + 1];
	int64 nrecords;
	bool has_other_keys; /* that found no place */
	bool has_bad_escapes;
} KeySet;

/* The first byte from p on that is not white space. Something else must follow. */
static const char *
skip_spaces(const char *p)
{
	while (sf_json_is_space(*p))
		p++;
	return p;
}

/* Does the text open an object as only JSON would, with a key and a colon? */
static bool
opens_object(const char *p, const char *end)
{
	SfJsonScan scan = {0};

	if (*p != '{')
		return false;
	p = skip_spaces(p + 1);
	return *p == '}' || (*p == '"' && sf_json_scan_value(&scan, p, end - p) == SF_JSON_ENDED &&
						 *skip_spaces(p + scan.len) == ':');
}

/* Is the text an object or an array of containers, or the start of one, and then only more such? */
static bool
is_document(const SfTextLine *text, bool may_go_on)
{
	const char *end = text->text + text->len;
	const char *p = skip_spaces(text->text);
	const char *inner = *p == '[' ? skip_spaces(p + 1) : p;
	SfJsonScan scan = {0};

	if (!opens_object(inner, end) && !(inner > p && (*inner == ']' || *inner == '[')))
		return false;
	if (sf_json_scan_value(&scan, p, end - p) != SF_JSON_ENDED)
		return may_go_on && *inner == '{';
	inner = skip_spaces(p + scan.len);

	/* Objects with a comma after each are bad JSON, and would be nonsense as csv. */
	if (*p == '{' && *inner == ',' && skip_spaces(inner + 1) == end)
		return true;
	return inner == end || (may_go_on && (*inner == *p || *inner == '`'));
}

/* Steps over the lines that start like a comment or a code fence, and counts them. */
static const char *
skip_remarks(const SfSample *sample, int *count)
{
	const char *p = sample->text;

	while ((p[0] == '#' || strncmp(p, "//", 2) == 0 || strncmp(p, "```", 3) == 0) &&
		   strchr(p, sample->eol) != NULL)
	{
		p = strchr(p, sample->eol) + 1;
		(*count)++;
	}
	return p;
}

/* Does the text from start on begin with a document, or are most of the first lines objects? */
static bool
looks_like_json(const SfFileHead *head, const char *start)
{
	const char *end = head->sample->text + head->sample->len;
	int nlines = Min(list_length(head->lines), LINES_TO_JUDGE);
	int nobjects = 0;

	for (int i = 0; i < nlines; i++)
		nobjects += is_document(sf_text_line(head->lines, i), false);
	return nobjects * 2 > nlines || is_document(sf_copy_text_line(start, end - start, 1), true);
}

/* The entry of a key, given with its quotes. It is added if it is new; NULL if it cannot be. */
static Key *
find_key(KeySet *set, const char *quoted, const char *end)
{
	SfJsonTree *tree = set->tree;
	uint32 len = end - quoted - 2;
	int node = sf_json_find_escaped(tree, SF_JSON_ROOT, quoted + 1, len);
	char *name;

	if (node != SF_JSON_NO_NODE)
		return &set->keys[node];
	if (tree->nnodes > MAX_KEYS || len > LONGEST_KEY ||
		sf_json_check_escapes(tree->encoder, quoted, end) != SF_JSON_ESCAPES_GOOD)
	{
		set->has_other_keys = true;
		return NULL;
	}
	name = palloc(len + 1);
	*sf_json_unescape(tree->encoder, quoted + 1, end - 1, name) = '\0';
	node = sf_json_tree_add(tree, SF_JSON_ROOT, name, strlen(name));
	set->keys[node].name = name;
	return &set->keys[node];
}

/* Is a valid JSON number a bigint? */
static bool
is_bigint(const char *p, const char *end)
{
	const char *limit = *p == '-' ? "9223372036854775808" : "9223372036854775807";
	size_t ndigits;

	p += *p == '-';
	ndigits = strspn(p, "0123456789");
	return p + ndigits == end && (ndigits < strlen(limit) ||
								  (ndigits == strlen(limit) && memcmp(p, limit, ndigits) <= 0));
}

/* Notes one value of a key. */
static void
note_value(Key *key, const char *value, const char *end, bool has_bad_escapes)
{
	key->count++;
	key->has_bad_escapes |= has_bad_escapes;
	if (*value == '"')
		key->kinds |= KIND_STRING;
	else if (*value == '{' || *value == '[')
		key->kinds |= KIND_CONTAINER;
	else if (*value == 't' || *value == 'f')
		key->kinds |= KIND_BOOLEAN;
	else if (*value != 'n')
	{
		key->kinds |= KIND_NUMBER;
		key->needs_numeric = key->needs_numeric || !is_bigint(value, end);
	}
}

/* An SfRecordVisitor. The reader has made sure that the record is a valid object. */
static void
note_record(void *argument, const SfTextLine *record)
{
	KeySet *set = argument;
	const SfJsonEncoder *encoder = set->tree->encoder;
	const char *end = record->text + record->len;
	bool is_odd = sf_json_check_escapes(encoder, record->text, end) != SF_JSON_ESCAPES_GOOD;

	set->nrecords++;
	set->has_bad_escapes |= is_odd;
	for (const char *p = skip_spaces(record->text); *p != '}' && *(p = skip_spaces(p + 1)) != '}';)
	{
		const char *key_end = sf_json_value_end(p, end);
		const char *value = skip_spaces(skip_spaces(key_end) + 1);
		const char *value_end = sf_json_value_end(value, end);
		Key *key = find_key(set, p, key_end);

		if (key != NULL)
			note_value(key, value, value_end,
					   is_odd && sf_json_check_escapes(encoder, value, value_end));
		p = skip_spaces(value_end);
	}
}

/* Reads all records. */
static KeySet *
collect_keys(SfGuess *guess)
{
	KeySet *set = palloc0(sizeof(KeySet));
	void *memory = palloc0(sf_json_tree_size(MAX_KEYS + 1, LONGEST_KEY));

	set->tree = sf_json_tree_init(memory, MAX_KEYS + 1, LONGEST_KEY,
								  sf_json_encoder_create(sf_options_parse(NIL)));
	sf_visit_records(guess, guess->files, "json", note_record, set);
	return set;
}

/* Are the keys themselves data, such as names or numbers of things? */
static bool
keys_are_data(const KeySet *set)
{
	int nkeys = set->tree->nnodes - 1;
	int nsingle = 0;

	for (int i = 1; i <= nkeys; i++)
		nsingle += set->keys[i].count == 1;
	return nkeys == MAX_KEYS || (nkeys > MANY_KEYS && nsingle * 2 > nkeys);
}

/* Adds a key's column. */
static void
add_key_column(SfGuess *guess, const Key *key)
{
	const char *type = key->has_bad_escapes ? "json" : "jsonb";
	SfGuessedColumn *column;

	if ((key->kinds == 0 || key->kinds == KIND_STRING) &&
		(!key->has_bad_escapes || sf_is_given(guess, "invalid_bytes")))
		type = NULL;
	else if (key->kinds == KIND_NUMBER)
		type = key->needs_numeric ? "numeric" : "bigint";
	else if (key->kinds == KIND_BOOLEAN)
		type = "boolean";
	column = sf_guess_typed_column(guess, key->name, type);
	column->is_string = type == NULL;

	if ((key->kinds & (key->kinds - 1)) != 0)
		sf_add_notice(guess,
					  psprintf("column %s is %s, because its values are of several kinds",
							   column->name, type),
					  "As text, it would give strings without their quotes.");
	if (type != NULL && key->kinds == KIND_STRING)
		sf_add_notice(
			guess,
			psprintf("column %s is json, because text cannot hold escapes such as \\u0000",
					 column->name),
			"To have text without them, set invalid_bytes 'replace'.");
}

/* Adds a column for the whole record. */
static void
add_record_column(SfGuess *guess, const KeySet *set)
{
	SfGuessedColumn *column =
		sf_guess_typed_column(guess, "record", set->has_bad_escapes ? "json" : "jsonb");

	column->label = NULL;
	column->options = sf_with_option(NIL, "json_path", "$");
	if (set->tree->nnodes > 1 || set->has_other_keys)
		sf_add_notice(
			guess,
			psprintf("not every key can be a column, so column %s holds each whole record",
					 column->name),
			"To read another key, add a column of its name.");
}

/* Adds the columns. Where keys are data, only those of most records get one of their own. */
static void
add_columns(SfGuess *guess, const KeySet *set)
{
	bool are_data = keys_are_data(set);
	List *names = NIL;
	List *added;

	for (int i = 1; i < set->tree->nnodes; i++)
		names = lappend(names, set->keys[i].name);
	added = are_data ? NIL : sf_guess_jsonlog_columns(guess, names);
	for (int i = 1; i < set->tree->nnodes; i++)
	{
		const Key *key = &set->keys[i];

		if (!sf_is_taken(key->name, added) &&
			(!are_data || (key->count > 1 && key->count * 2 > set->nrecords)))
			add_key_column(guess, key);
	}
	if (are_data || set->has_other_keys || guess->columns == NIL)
		add_record_column(guess, set);
}

/* A recogniser. */
bool
sf_guess_json(SfGuess *guess, const SfFileHead *head)
{
	int nremarks = 0;
	const char *start = skip_remarks(head->sample, &nremarks);

	if (!head->asked && !looks_like_json(head, start))
		return false;
	sf_guess_option(guess, "format", "json");
	if (nremarks > 0 && sf_guess_option(guess, "skip", psprintf("%d", nremarks)))
		sf_add_notice(guess, psprintf("the JSON starts on line %d", nremarks + 1),
					  "To start elsewhere, set skip to the number of lines above it.");
	add_columns(guess, collect_keys(guess));
	return true;
}
