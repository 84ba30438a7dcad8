/*
 * json.c
 *		Recognising JSON, and making a column of each key that its records have.
 */
#include "postgres.h"

#include "core/parse_datetime.h"
#include "format/json_columns.h"
#include "sniff/dates.h"
#include "sniff/log.h"
#include "sniff/names.h"

/* More keys than this, or a longer one, cannot be meant as columns. */
#define MAX_KEYS 1500
#define LONGEST_KEY 255

/* Nor can this many, if most of them occur only once. */
#define MANY_KEYS 500

#define LINES_TO_JUDGE 20
#define FLATTENED_LEVELS 8
#define ROOT_LEVELS 4

/* An array under a key such as "data" is as likely the root as one that is so many times longer. */
#define USUAL_KEY_WEIGHT 32

/* The kinds of value that a key has had. null is none. */
#define KIND_STRING 1
#define KIND_NUMBER 2
#define KIND_BOOLEAN 4
#define KIND_CONTAINER 8

typedef struct Key
{
	char *name;
	char *label; /* with those of the keys above it */
	char *path;  /* which a column needs if the label is not the name */
	int64 count;
	int kinds;
	bool has_array;
	bool needs_numeric;   /* a number is no bigint */
	bool has_bad_escapes; /* such as \u0000, which only the type json can hold */
	bool may_be_log_time; /* it is named so, and its strings are times with zones */
	bool has_nanoseconds;
} Key;

typedef struct KeySet
{
	SfJsonTree *tree; /* finds a key by name; its node is its place in keys */
	Key keys[MAX_KEYS + 1];
	int64 nrecords;
	bool has_other_keys; /* that found no place */
	bool has_bad_escapes;
	const SfGuess *guess;

	/* For records that are arrays. */
	bool may_have_names; /* a file's first one is taken for names, if it can be */
	bool names_differ;   /* from the values below them, as only a header would */
	const char *path;    /* of the file that has the names below */
	SfTextLine *header;
	List *names; /* of Key */
} KeySet;

/* An array that may hold a document's records. */
typedef struct Root
{
	char *path;
	size_t weight;
} Root;

/* For a text that ends in a NUL or a bracket. */
#define skip_spaces(p) ((p) + strspn(p, " \t\r\n"))

/* Does the text open an object as only JSON would, with a key and a colon? */
static bool
opens_object(const char *p, const char *end)
{
	SfJsonItem item = {.end = p};

	return *p == '{' && (*skip_spaces(p + 1) == '}' || sf_next_json_item(&item, true, end));
}

/* Does the text open an array of values as only JSON would, with a valid one and a comma? */
static bool
opens_row(const char *p, const char *end)
{
	SfJsonItem item = {.end = p};

	return *p == '[' && sf_next_json_item(&item, false, end) &&
		   (*item.value == '"' || sf_json_is_word(item.value, item.end)) &&
		   (*skip_spaces(item.end) == ',' || *skip_spaces(item.end) == ']');
}

/* Is the text a record or an array of records, or the start of one, and then only more such? */
static bool
is_document(const SfTextLine *text, bool may_go_on)
{
	const char *end = text->text + text->len;
	const char *p = sf_json_skip_separators(text->text, end);
	const char *inner = *p == '[' ? skip_spaces(p + 1) : p;
	bool has_records = opens_object(inner, end) || (inner > p && opens_row(inner, end));
	SfJsonScan scan = {0};

	/* One line that starts like a row may as well be a log's, or a header. */
	if (!has_records && !(inner > p && (*inner == ']' || *inner == '[')) &&
		(may_go_on || !opens_row(p, end)))
		return false;
	if (sf_json_scan_value(&scan, p, end - p) != SF_JSON_ENDED)
		return may_go_on && has_records;
	inner = *p == '{' ? sf_json_skip_separators(p + scan.len, end) : skip_spaces(p + scan.len);

	return inner == end || (*p == '{' && opens_object(inner, end)) ||
		   (may_go_on && (*inner == *p || *inner == '`'));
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
find_key(KeySet *set, int parent, const char *quoted, const char *end)
{
	SfJsonTree *tree = set->tree;
	uint32 len = end - quoted - 2;
	int node = sf_json_find_escaped(tree, parent, quoted + 1, len);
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
	node = sf_json_tree_add(tree, parent, name, strlen(name));
	set->keys[node].name = set->keys[node].label = name;
	set->keys[node].may_be_log_time =
		parent == SF_JSON_ROOT && sf_is_taken(name, list_make3("time", "ts", "timestamp"));
	if (parent != SF_JSON_ROOT)
		set->keys[node].label = psprintf("%s.%s", set->keys[parent].label, name);
	set->keys[node].path = sf_extend_json_path(set->keys[parent].path, name);
	return &set->keys[node];
}

/* Is a valid JSON number a bigint? Any integer of 18 digits is. */
static bool
is_bigint(const char *p, const char *end)
{
	errno = 0;
	return p + strspn(p, "-0123456789") == end &&
		   (end - p < 19 || (strtoll(p, NULL, 10) && !errno));
}

static void note_members(KeySet *set, int parent, const char *p, const char *end, int depth);

/* Notes one value of a key, which may be NULL. */
static void
note_value(KeySet *set, Key *key, const char *value, const char *end, int depth)
{
	if (key == NULL)
		return;
	key->count++;
	key->has_array |= *value == '[';
	key->has_bad_escapes |=
		set->has_bad_escapes && sf_json_check_escapes(set->tree->encoder, value, end);
	if (*value == '{' && set->guess->flatten && depth < FLATTENED_LEVELS)
		note_members(set, (int) (key - set->keys), value, end, depth + 1);
	if (*value == '"' && key->may_be_log_time)
	{
		SfTimestamp time;

		key->may_be_log_time =
			sf_parse_timestamp(value + 1, end - value - 2, &time) && time.zone != SF_ZONE_NONE;
		key->has_nanoseconds |= sf_has_nanoseconds(value + 1, end - value - 2);
	}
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

/* Notes the members of the valid object at p. */
static void
note_members(KeySet *set, int parent, const char *p, const char *end, int depth)
{
	for (SfJsonItem item = {.end = p}; sf_next_json_item(&item, true, end);)
		note_value(set, find_key(set, parent, item.key, item.key_end), item.value, item.end, depth);
}

/* Takes an array for the names of the elements of those below, if it holds distinct strings. */
static bool
take_names(KeySet *set, const char *p, const char *end)
{
	List *names = NIL;

	for (SfJsonItem item = {.end = p}; sf_next_json_item(&item, false, end);)
	{
		Key *key = *item.value == '"' ? find_key(set, SF_JSON_ROOT, item.value, item.end) : NULL;

		if (key == NULL || list_member_ptr(names, key))
			return set->may_have_names = false;
		names = lappend(names, key);
	}
	set->names = names;
	set->header = sf_copy_text_line(p, end - p, 0);
	return true;
}

/* Adds the key of the next element that has no name, if there is room. */
static Key *
add_position(KeySet *set, int i)
{
	char digits[SF_PADDING] = {0};
	Key *key = find_key(set, SF_JSON_ROOT, digits, digits + sprintf(digits, "\"%d\"", i));

	if (key == NULL)
		return NULL;
	key->label = psprintf("column_%d", i + 1);
	key->path = psprintf("$[%d]", i);
	set->names = lappend(set->names, key);
	return key;
}

/* Notes the elements of a record that is a valid array. */
static void
note_elements(KeySet *set, const char *p, const char *end)
{
	bool is_first = set->path != set->guess->path;
	int i = 0;

	set->path = set->guess->path;
	if (set->may_have_names &&
		(is_first ? take_names(set, p, end)
				  : set->header->len == end - p && memcmp(set->header->text, p, end - p) == 0))
		return;
	for (SfJsonItem item = {.end = p}; sf_next_json_item(&item, false, end); i++)
	{
		Key *key = i < list_length(set->names) ? list_nth(set->names, i) : NULL;
		char first = item.value[*item.value == '"'];

		if (key == NULL && !set->may_have_names)
			key = add_position(set, i);
		else if (key != NULL &&
				 (*item.value == '"' ? isdigit((uint8) first) && !isdigit((uint8) *key->name)
									 : first != 'n'))
			set->names_differ = true;
		note_value(set, key, item.value, item.end, 1);
	}
}

/* An SfRecordVisitor, for valid records. Arrays count only if the first record is one. */
static void
note_record(void *argument, const SfTextLine *record)
{
	KeySet *set = argument;
	const char *end = record->text + record->len;
	const char *p = skip_spaces(record->text);

	set->has_bad_escapes |=
		sf_json_check_escapes(set->tree->encoder, p, end) != SF_JSON_ESCAPES_GOOD;
	if (*p == '{')
		note_members(set, SF_JSON_ROOT, p, end, 1);
	else if (set->nrecords == 0 || set->path != NULL)
		note_elements(set, p, end);
	set->nrecords++;
}

/* Reads all records; and again if their first was taken for names, but nothing bears that out. */
static KeySet *
collect_keys(SfGuess *guess, bool may_have_names)
{
	KeySet *set = palloc0(sizeof(KeySet));
	void *memory = palloc0(sf_json_tree_size(MAX_KEYS + 1, LONGEST_KEY));

	set->tree = sf_json_tree_init(memory, MAX_KEYS + 1, LONGEST_KEY,
								  sf_json_encoder_create(sf_options_parse(NIL)));
	set->keys[SF_JSON_ROOT].path = "$";
	set->guess = guess;
	set->may_have_names = may_have_names;
	sf_visit_records(guess, guess->files, "json", note_record, set);
	if (!may_have_names || set->path == NULL || (set->may_have_names && set->names_differ))
		return set;
	if (set->may_have_names)
		sf_add_notice(guess, "the first array is taken for a row, as it looks like the others",
					  "If it holds names, declare columns of those names, with no json_path.");
	return collect_keys(guess, false);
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
	column = sf_guess_typed_column(guess, key->label, type);
	if (key->label != key->name)
		column->options = sf_with_option(NIL, "json_path", key->path);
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

/* Adds a key's column, or if it is flattened those of the keys below it. */
static void
add_key_columns(SfGuess *guess, const KeySet *set, int node)
{
	const Key *key = &set->keys[node];

	if (set->tree->nodes[node].child_bits == 0 || key->kinds != KIND_CONTAINER || key->has_array ||
		set->has_other_keys || keys_are_data(set))
		add_key_column(guess, key);
	else
		for (int i = node + 1; i < set->tree->nnodes; i++)
			if (set->tree->nodes[i].key.parent == node)
				add_key_columns(guess, set, i);
}

/* Adds the columns. Where keys are data, only those of most records get one of their own. */
static void
add_columns(SfGuess *guess, const KeySet *set)
{
	bool are_data = keys_are_data(set);
	List *names = NIL;
	List *added;
	bool is_log;

	for (int i = 1; i < set->tree->nnodes; i++)
		names = lappend(names, set->keys[i].name);
	is_log =
		sf_is_taken("log", names) || sf_is_taken("msg", names) || sf_is_taken("message", names);
	added = are_data ? NIL : sf_guess_jsonlog_columns(guess, names);
	for (int i = 1; i < set->tree->nnodes; i++)
	{
		const Key *key = &set->keys[i];

		if (set->tree->nodes[i].key.parent != SF_JSON_ROOT || sf_is_taken(key->name, added) ||
			(are_data && (key->count <= 1 || key->count * 2 <= set->nrecords)))
			continue;
		if (is_log && key->may_be_log_time && key->has_nanoseconds && key->kinds == KIND_STRING &&
			!guess->all_text)
			sf_guess_fine_time_columns(guess, key->name, true);
		else
			add_key_columns(guess, set, i);
	}
	if (are_data || set->has_other_keys || guess->columns == NIL)
		add_record_column(guess, set);
}

/*
 * Looks in an object, which may be cut short, for a better array of records than the best so far.
 */
static void
find_root(const char *p, const char *end, const char *path, int depth, Root *best)
{
	static const char usual[] =
		"\"data\"results\"items\"features\"records\"rows\"value\"values\"hits\"entries\"";

	for (SfJsonItem item = {.end = p}; sf_next_json_item(&item, true, end);)
	{
		char *key = pnstrdup(item.key, item.key_end - item.key);
		const char *first = skip_spaces(item.value + 1);
		bool is_usual = strcasestr(usual, key) != NULL;
		size_t weight = (item.end - item.value) * (is_usual ? USUAL_KEY_WEIGHT : 1);

		if (strchr(key, '\\') != NULL)
			continue;
		key[strlen(key) - 1] = '\0';
		if (*item.value == '{' && depth < ROOT_LEVELS)
			find_root(item.value, item.end, sf_extend_json_path(path, key + 1), depth + 1, best);
		else if (*item.value == '[' && weight > best->weight &&
				 (*first == '{' || (is_usual && (*first == '[' || *first == ']'))))
			*best = (Root){sf_extend_json_path(path, key + 1), weight};
	}
}

/* Sets json_root if the file is one object that mostly serves to hold an array of records. */
static void
guess_root(SfGuess *guess, const SfSample *sample, bool may_read_on)
{
	const char *p = skip_spaces(skip_remarks(sample, &(int){0}));
	const char *after = sf_json_value_end(p, sample->text + sample->len);
	Root best = {NULL, (after - p) / 4};

	if (*p != '{' || *sf_json_skip_separators(after, sample->text + sample->len) == '{' ||
		strstr(guess->path, ".jsonl") != NULL || strstr(guess->path, ".ndjson") != NULL)
		return;
	if (*after == '\0' && may_read_on)
	{
		SfInput *input = sf_open_file(guess, true);
		SfSample longer = sf_sample_head(guess, input, SF_LARGEST_SAMPLE);

		guess_root(guess, &longer, false);
		sf_discard_input(input);
	}
	else
		find_root(p, after, "$", 1, &best);
	if (best.path != NULL && sf_guess_option(guess, "json_root", best.path))
		sf_add_notice(guess, psprintf("the records are taken from %s", best.path),
					  "To read others, set json_root; with '$' the whole document is one.");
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
	if (guess->files != NIL)
		guess_root(guess, head->sample, !head->sample->whole);
	add_columns(guess, collect_keys(guess, true));
	return true;
}
