/*
 * json_tree.h
 *		The values that are wanted from each JSON record, as a tree of keys.
 *
 * Node 0 is the record. Every other node is a key below its parent; as in the server's #>, a key of
 * digits also selects an array's element. One hash table finds a node by its parent and its key.
 */
#ifndef SF_CORE_JSON_TREE_H
#define SF_CORE_JSON_TREE_H

#include <string.h>

#include "core/json_text.h"

#define SF_JSON_ROOT 0
#define SF_JSON_NO_NODE (-1)

/* A key, with its first and last eight bytes as words, so that few need a call to memcmp. */
typedef struct SfJsonKey
{
	uint64_t head;
	uint64_t tail;
	const char *text;
	uint32_t len;
	int parent;
} SfJsonKey;

typedef struct SfJsonNode
{
	SfJsonKey key;
	bool is_read;        /* a column takes its value, which must therefore be checked throughout */
	uint64_t child_bits; /* sf_json_key_bit of each child, or 0 if it has none */
} SfJsonNode;

typedef struct SfJsonTree
{
	SfJsonNode *nodes; /* a parent comes before its children */
	int nnodes;
	int *table; /* of nodes, with the root marking an empty place */
	uint32_t mask;
	char *key_buffer; /* for undoing the escapes of a key that is short enough to be found */
	size_t key_buffer_size;
	const SfJsonEncoder *encoder;
} SfJsonTree;

/* One step of a path. The key is without its quotes, and may hold escapes if it had any. */
typedef struct SfJsonStep
{
	const char *key;
	uint32_t len;
	bool quoted;
} SfJsonStep;

extern size_t sf_json_tree_size(size_t max_nodes, size_t longest_key);
extern SfJsonTree *sf_json_tree_init(void *zeroed, size_t max_nodes, size_t longest_key,
									 const SfJsonEncoder *encoder);
extern int sf_json_tree_add(SfJsonTree *tree, int parent, const char *key, uint32_t len);
extern int sf_json_find_escaped(const SfJsonTree *tree, int parent, const char *key, uint32_t len);
extern int sf_json_find_element(const SfJsonTree *tree, int parent, size_t index);
extern int sf_json_parse_path(const char *path, SfJsonStep *steps);

/* Prepares a key. Eight bytes must be readable at text, however short it is. */
static inline SfJsonKey
sf_json_key(int parent, const char *text, uint32_t len)
{
	static const uint8_t masks[16] = {255, 255, 255, 255, 255, 255, 255, 255};
	uint32_t head_len = len < 8 ? len : 8;
	SfJsonKey key = {0, 0, text, len, parent};
	uint64_t mask;

	memcpy(&mask, masks + 8 - head_len, sizeof(mask));
	memcpy(&key.head, text, sizeof(key.head));
	memcpy(&key.tail, text + len - head_len, sizeof(key.tail));
	key.head &= mask;
	key.tail &= mask;
	return key;
}

/* One of 64 bits, by which most keys that are not wanted are known without a search. */
static inline uint64_t
sf_json_key_bit(const char *text, uint32_t len)
{
	return UINT64_C(1) << (len == 0 ? 0 : ((uint8_t) text[0] * 9U + len) % 64);
}

/* The place in the table that holds a key's node, or else the empty one that would. */
static inline int *
sf_json_place(const SfJsonTree *tree, SfJsonKey key)
{
	const uint64_t mixer = UINT64_C(0x9E3779B97F4A7C15);
	uint64_t hash = ((key.head + (uint32_t) key.parent) * mixer) ^ key.tail;

	for (hash = ((hash ^ hash >> 32) * mixer) >> 32;; hash++)
	{
		int *place = &tree->table[hash & tree->mask];
		const SfJsonKey *other = &tree->nodes[*place].key;

		if (*place == SF_JSON_ROOT ||
			(other->head == key.head && other->tail == key.tail && other->len == key.len &&
			 other->parent == key.parent &&
			 (key.len <= 16 || memcmp(other->text, key.text, key.len) == 0)))
			return place;
	}
}

/* The node of a key without escapes, or SF_JSON_NO_NODE. */
static inline int
sf_json_find(const SfJsonTree *tree, int parent, const char *key, uint32_t len)
{
	int node = *sf_json_place(tree, sf_json_key(parent, key, len));

	return node != SF_JSON_ROOT ? node : SF_JSON_NO_NODE;
}

#endif
