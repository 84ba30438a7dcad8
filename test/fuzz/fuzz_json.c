/*
 * fuzz_json.c
 *		Makes the walk over simdjson agree with a plain parser, on which records are valid and on
 *		where the values of $.a and $.a.b are; and a shape agree with the walk.
 *
 * The first byte fills the padding. The rest is records with NULs between them, and each is matched
 * against the shape of the one before.
 */
#include <ctype.h>

#include "core/json_shape.h"
#include "format/json_walk.h"
#include "padded.h"

#define NNODES 3 /* the record, a and a.b, which is also their depth */

typedef struct Plain
{
	const char *p; /* in a string that ends with NUL */
	const char *starts[NNODES];
	const char *ends[NNODES];
} Plain;

static bool parse_value(Plain *plain, int depth, bool on_path);

/* Steps over white space and then over c, if that comes next. */
static bool
take(Plain *plain, char c)
{
	plain->p += strspn(plain->p, " \t\r\n");
	return *plain->p == c && plain->p++;
}

static bool
take_digits(Plain *plain)
{
	size_t count = strspn(plain->p, "0123456789");

	plain->p += count;
	return count > 0;
}

/* After its opening quote. */
static bool
parse_string(Plain *plain)
{
	for (; *plain->p != '"'; plain->p++)
	{
		if ((unsigned char) *plain->p < ' ')
			return false;
		if (*plain->p != '\\')
			continue;
		if (*++plain->p == 'u' ? strspn(plain->p + 1, "0123456789abcdefABCDEF") < 4
							   : *plain->p == '\0' || strchr("\"\\/bfnrt", *plain->p) == NULL)
			return false;
	}
	plain->p++;
	return true;
}

static bool
parse_word(Plain *plain)
{
	static const char *const words[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};

	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
		if (strncmp(plain->p, words[i], strlen(words[i])) == 0)
			return plain->p += strlen(words[i]);
	plain->p += *plain->p == '-';
	if (*plain->p == '0' ? !plain->p++ : !take_digits(plain))
		return false;
	if (*plain->p == '.' && plain->p++ && !take_digits(plain))
		return false;
	if (tolower(*plain->p) != 'e')
		return true;
	plain->p += plain->p[1] == '+' || plain->p[1] == '-' ? 2 : 1;
	return take_digits(plain);
}

/* After its opening bracket. */
static bool
parse_container(Plain *plain, char closer, int depth, bool on_path)
{
	if (depth >= SF_JSON_MAX_DEPTH || take(plain, closer))
		return depth < SF_JSON_MAX_DEPTH;
	do
	{
		bool is_wanted = false;

		if (closer == '}')
		{
			if (!take(plain, '"'))
				return false;
			is_wanted = on_path && depth < NNODES - 1 &&
						(strncmp(plain->p, depth == 0 ? "a\"" : "b\"", 2) == 0 ||
						 strncmp(plain->p, depth == 0 ? "\\u0061\"" : "\\u0062\"", 7) == 0);
			if (!parse_string(plain) || !take(plain, ':'))
				return false;
		}
		if (!parse_value(plain, depth + 1, is_wanted))
			return false;
	} while (take(plain, ','));
	return take(plain, closer);
}

static bool
parse_value(Plain *plain, int depth, bool on_path)
{
	const char *start = plain->p += strspn(plain->p, " \t\r\n");
	bool is_valid;

	for (int i = depth; on_path && i < NNODES; i++)
		plain->starts[i] = NULL;
	if (take(plain, '{') || take(plain, '['))
		is_valid = parse_container(plain, *start == '{' ? '}' : ']', depth, on_path);
	else
		is_valid = take(plain, '"') ? parse_string(plain) : parse_word(plain);
	if (on_path)
	{
		plain->starts[depth] = start;
		plain->ends[depth] = plain->p;
	}
	return is_valid;
}

static int
encode(void *argument, uint32_t code_point, char *out)
{
	memset(out, 0x80, 4);
	return code_point % 5;
}

static const SfJsonEncoder encoder = {encode, NULL, "\xef\xbf\xbd"};

/* Decodes a value into no more room than is promised, and finds its end a byte at a time. */
static void
check_value(const char *start, const char *end)
{
	SfJsonArrayStyle style = {&encoder, ',', (end - start) % 2};
	char *out = malloc((size_t) (end - start) * (*start == '[' ? SF_JSON_ARRAY_GROWTH : 1));
	char *quoted = malloc((size_t) (end - start) * SF_JSON_QUOTING_GROWTH);
	SfJsonScan scan = {0};

	sf_json_quote_nonfinite(start, end, quoted);
	free(quoted);
	if (*start == '"')
		sf_json_unescape(&encoder, start + 1, end - 1, out);
	else if (*start == '[')
		sf_json_array_literal(&style, start, end, out);
	free(out);

	for (size_t available = 1; sf_json_scan_value(&scan, start, available) != SF_JSON_ENDED;)
		REQUIRE(start + available++ <= end);
	REQUIRE(start + scan.len == end);
}

static SfJsonTree *
create_tree(void)
{
	SfJsonTree *tree = sf_json_tree_init(calloc(1, sf_json_tree_size(NNODES, 1) + SF_PADDING),
										 NNODES, 1, &encoder);

	tree->nodes[sf_json_tree_add(tree, sf_json_tree_add(tree, SF_JSON_ROOT, "a", 1), "b", 1)]
		.is_read = true;
	return tree;
}

static SfJsonParser *parser;
static SfJsonShape shapes[2]; /* without and with checks_all */

/* A shape may overlook a fault only where the walk may, and must otherwise find the same. */
static void
check_shape(SfJsonShape *shape, const SfJsonRecord *record, const SfFieldSpan *walked)
{
	SfFieldSpan spans[NNODES];

	if (!sf_json_match_shape(shape, record->text, record->len, spans))
		return;
	REQUIRE(walked != NULL || !shape->checks_all);
	if (spans[2].present)
		check_value(record->text + spans[2].start, record->text + spans[2].start + spans[2].len);
	for (int i = 0; walked != NULL && i < NNODES; i += 2)
		REQUIRE(spans[i].present == walked[i].present && spans[i].start == walked[i].start &&
				spans[i].len == walked[i].len && (i == 0 || spans[i].escaped == walked[i].escaped));
}

static void
check_record(const uint8_t *data, uint32_t len, char padding)
{
	SfFieldSpan spans[NNODES];
	char *text = padded_copy(data, len, padding);
	char *string = padded_copy(data, len, '\0');
	Plain plain = {string, {0}, {0}};

	for (uint32_t i = 0; i < len; i++)
		text[i] = string[i] = (char) (text[i] & 0x7f);
	sf_json_parse_path(string, NULL);

	bool is_valid = parse_value(&plain, 0, true) && strchr("{[", *plain.starts[0]) &&
					plain.p + strspn(plain.p, " \t\r\n") == string + len;

	for (int checks_all = 0; checks_all <= 1; checks_all++)
	{
		SfJsonRecord record = {text, text, len, &(SfJsonElements){0}, false};
		SfJsonError error = sf_json_walk(parser, &record, checks_all, spans);

		check_shape(&shapes[checks_all], &record, is_valid ? spans : NULL);
		shapes[checks_all].patience = 0;
		if (error == SF_JSON_GOOD)
			sf_json_learn_shape(&shapes[checks_all], text, len);
		REQUIRE(is_valid ? error == SF_JSON_GOOD : error != SF_JSON_GOOD || !checks_all);
		if (error == SF_JSON_GOOD && spans[2].present)
			check_value(text + spans[2].start, text + spans[2].start + spans[2].len);
		for (int i = 0; is_valid && i < NNODES; i++)
			REQUIRE(plain.starts[i] == NULL ? !spans[i].present
											: spans[i].start == plain.starts[i] - string &&
												  spans[i].len == plain.ends[i] - plain.starts[i]);
	}
	free(string);
	free(text);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (parser == NULL)
	{
		shapes[0].tree = shapes[1].tree = create_tree();
		shapes[1].checks_all = true;
		parser = sf_json_parser_create(shapes[0].tree);
	}
	shapes[0].npieces = shapes[1].npieces = 0;
	for (size_t at = 1, len; at < size; at += len + 1)
	{
		len = strnlen((const char *) data + at, size - at);
		check_record(data + at, (uint32_t) len, (char) data[0]);
	}
	return 0;
}
