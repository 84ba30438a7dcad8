/*
 * fuzz_json.c
 *		Makes the walk over simdjson agree with a plain parser, on which records are valid and on
 * where the values of $.a and $.a.b are. The first byte fills the padding.
 */
#include <ctype.h>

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
	static const char *const words[] = {"true", "false", "null"};

	for (int i = 0; i < 3; i++)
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
	SfJsonScan scan = {0};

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

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static SfJsonParser *parser;
	SfFieldSpan spans[NNODES];

	if (size < 1)
		return 0;
	if (parser == NULL)
		parser = sf_json_parser_create(create_tree());

	uint32_t len = (uint32_t) size - 1;
	char *text = padded_copy(data + 1, len, (char) data[0]);
	char *string = padded_copy(data + 1, len, '\0');
	Plain plain = {string, {0}, {0}};

	for (uint32_t i = 0; i < len; i++)
		text[i] = string[i] = (char) (text[i] & 0x7f);
	sf_json_parse_path(string, NULL);

	bool is_valid = parse_value(&plain, 0, true) && *plain.starts[0] == '{' &&
					plain.p + strspn(plain.p, " \t\r\n") == string + len;

	for (int checks_all = 0; checks_all <= 1; checks_all++)
	{
		SfJsonError error =
			sf_json_walk(parser, &(SfJsonRecord){text, text, len}, checks_all, spans);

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
	return 0;
}
