/*
 * json_tree.c
 *		Building the tree of wanted keys, and reading the paths that go into it.
 */
#include "core/json_tree.h"

/* An escape takes at most this many bytes for each byte that it stands for. */
#define ESCAPE_GROWTH 6

/* Most keys of a record are not wanted, and in a sparse table those miss at the first try. */
#define TABLE_SPARSENESS 16

/* The number of places in the table of a tree. */
static size_t
table_size(size_t max_nodes)
{
	size_t size = 256;

	while (size < max_nodes * TABLE_SPARSENESS)
		size *= 2;
	return size;
}

/* The bytes that a tree needs. */
size_t
sf_json_tree_size(size_t max_nodes, size_t longest_key)
{
	return sizeof(SfJsonTree) + max_nodes * sizeof(SfJsonNode) +
		   table_size(max_nodes) * sizeof(int) + longest_key * ESCAPE_GROWTH + sizeof(uint64_t);
}

/* Makes a tree of just the root in so many bytes of zeros. */
SfJsonTree *
sf_json_tree_init(void *zeroed, size_t max_nodes, size_t longest_key, const SfJsonEncoder *encoder)
{
	SfJsonTree *tree = zeroed;

	tree->nodes = (SfJsonNode *) (tree + 1);
	tree->nnodes = 1;
	tree->table = (int *) (tree->nodes + max_nodes);
	tree->mask = (uint32_t) table_size(max_nodes) - 1;
	tree->key_buffer = (char *) (tree->table + tree->mask + 1);
	tree->key_buffer_size = longest_key * ESCAPE_GROWTH;
	tree->encoder = encoder;
	return tree;
}

/* Returns the node of a key, which is added if it is new. The key is not copied. */
int
sf_json_tree_add(SfJsonTree *tree, int parent, const char *key, uint32_t len)
{
	SfJsonKey padded = sf_json_key(parent, memcpy(tree->key_buffer, key, len), len);
	int *place = sf_json_place(tree, padded);

	if (*place == SF_JSON_ROOT)
	{
		*place = tree->nnodes++;
		tree->nodes[*place].key = padded;
		tree->nodes[*place].key.text = key;
		tree->nodes[parent].child_bits |= sf_json_key_bit(key, len);
	}
	return *place;
}

/* The node of a key with valid escapes, or SF_JSON_NO_NODE. */
int
sf_json_find_escaped(const SfJsonTree *tree, int parent, const char *key, uint32_t len)
{
	char *buffer = tree->key_buffer;

	if (len > tree->key_buffer_size ||
		sf_json_check_escapes(tree->encoder, key, key + len) != SF_JSON_ESCAPES_GOOD)
		return SF_JSON_NO_NODE;
	len = (uint32_t) (sf_json_unescape(tree->encoder, key, key + len, buffer) - buffer);
	return sf_json_find(tree, parent, buffer, len);
}

/* The node of an array's element, counted from 0, or SF_JSON_NO_NODE. */
int
sf_json_find_element(const SfJsonTree *tree, int parent, size_t index)
{
	char digits[32] = {0};
	char *end = digits + sizeof(digits) - sizeof(uint64_t);
	char *p = end;

	do
		*--p = (char) ('0' + index % 10);
	while ((index /= 10) > 0);
	return sf_json_find(tree, parent, p, (uint32_t) (end - p));
}

/* Reads a key, bare or in double quotes. Returns its end, or NULL if there is none. */
static const char *
parse_key(const char *p, SfJsonStep *step)
{
	const char *end = p + 1;

	if (*p != '"')
	{
		*step = (SfJsonStep){p, (uint32_t) strcspn(p, ".[]\"*"), false};
		return step->len > 0 ? p + step->len : NULL;
	}
	for (; *end != '"'; end++)
		if (*end == '\0' || (*end == '\\' && *++end != '"' && *end != '\\'))
			return NULL;
	*step = (SfJsonStep){p + 1, (uint32_t) (end - p - 1), true};
	return end + 1;
}

/* Reads a subscript after its opening bracket. Returns its end, or NULL if it is none. */
static const char *
parse_subscript(const char *p, SfJsonStep *step)
{
	*step = (SfJsonStep){p, (uint32_t) strspn(p, "0123456789"), false};
	if (step->len == 0 || p[step->len] != ']' || (*p == '0' && step->len > 1))
		return NULL;
	return p + step->len + 1;
}

/*
 * Reads a path such as $.buyer."post code" or tags[0], and returns the number of its steps, or -1
 * if it is no path. There are no more steps than bytes. steps may be NULL.
 */
int
sf_json_parse_path(const char *path, SfJsonStep *steps)
{
	bool has_root = path[0] == '$' && (path[1] == '\0' || path[1] == '.' || path[1] == '[');
	const char *p = path + has_root;
	int count = 0;

	for (; p == path || *p != '\0'; count++)
	{
		SfJsonStep step;

		if (p == path)
			p = parse_key(p, &step);
		else if (*p == '.')
			p = parse_key(p + 1, &step);
		else
			p = *p == '[' ? parse_subscript(p + 1, &step) : NULL;
		if (p == NULL)
			return -1;
		if (steps != NULL)
			steps[count] = step;
	}
	return count;
}
