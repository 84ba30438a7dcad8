/*
 * json_walk.cpp
 *		simdjson's On-Demand parser, for C.
 *
 * simdjson finds the tokens of a record and checks the punctuation between them. We never ask it
 * for a value: a number must reach the converters as it is written, however long it is, so only
 * its spelling is checked here. simdjson.h is slow to compile, so no other file includes it.
 */
#define SIMDJSON_DEVELOPMENT_CHECKS 0

#include <simdjson.h>

#include "core/fields.h"
#include "core/find_byte.h"
#include "format/json_walk.h"

namespace ondemand = simdjson::ondemand;

/* Stands in place of a node for a key that has an invalid escape. */
#define BAD_KEY (-2)

struct SfJsonParser
{
	const SfJsonTree *tree;
	ondemand::parser parser;
};

namespace
{

/* What stays the same throughout a record. */
struct Walk
{
	const SfJsonTree *tree;
	SfJsonRecord record;
	SfFieldSpan *spans;
	bool has_backslash;
	bool *has_nonfinite;
};

/* A value's place in the walk. */
struct Place
{
	int node; /* or SF_JSON_NO_NODE */
	int depth;
	bool checked;
};

} // namespace

SF_INLINE SfJsonError walk_container(const Walk &walk, ondemand::value &value, Place place);

/* Where a value ends, given where the next token starts. */
static inline const char *
before_spaces(const char *next)
{
	while ((unsigned char) next[-1] <= ' ' && sf_json_is_space(next[-1]))
		next--;
	return next;
}

/* See SfJsonNode. A value that has no node has no children. */
static inline uint64_t
child_bits_of(const Walk &walk, int node)
{
	return node != SF_JSON_NO_NODE ? walk.tree->nodes[node].child_bits : 0;
}

/* Notes where a node's value is. */
static inline void
set_span(const Walk &walk, int node, const char *start, const char *end, bool escaped)
{
	walk.spans[node] = sf_make_span((uint32_t) (start - walk.record.utf8),
									(uint32_t) (end - walk.record.utf8), escaped);
}

/* Forgets what was found below a node, because its key has come again. */
static void
forget_children(const Walk &walk, int node)
{
	walk.spans[node] = SfFieldSpan{};
	for (int i = node + 1; i < walk.tree->nnodes; i++)
		if (!walk.spans[walk.tree->nodes[i].key.parent].present)
			walk.spans[i] = SfFieldSpan{};
}

/* Checks and notes a value that is wanted or must be checked. */
SF_INLINE SfJsonError
walk_value(const Walk &walk, ondemand::value &value, Place place)
{
	std::string_view token = value.raw_json_token();
	const char *start = token.data();
	const char *end;
	bool escaped = false;

	if (place.node != SF_JSON_NO_NODE)
	{
		place.checked |= walk.tree->nodes[place.node].is_read;
		if (walk.tree->nodes[place.node].child_bits != 0 && walk.spans[place.node].present)
			forget_children(walk, place.node);
	}
	if (token.empty())
		return SF_JSON_BAD_STRUCTURE;
	if (*start == '{' || *start == '[')
		return walk_container(walk, value, place);

	end = before_spaces(start + token.size());
	if (*start == '"')
	{
		/* simdjson would take a string before a colon for a key, and skip what follows it. */
		if (start[token.size()] == ':')
			return SF_JSON_BAD_STRUCTURE;
		escaped = walk.has_backslash && sf_find_byte(start, end, '\\', '\\', '\\') < end;
		if (escaped && !sf_json_escapes_are_valid(start + 1, end - 1))
			return SF_JSON_BAD_ESCAPE;
	}
	else if (__builtin_expect(!sf_json_is_word(start, end), 0))
	{
		if (!sf_json_is_nonfinite(start, end))
			return strchr(",:]}", *start) != nullptr ? SF_JSON_BAD_STRUCTURE : SF_JSON_BAD_TOKEN;
		*walk.has_nonfinite = true;
	}
	if (place.node != SF_JSON_NO_NODE)
		set_span(walk, place.node, start, end, escaped);
	return SF_JSON_GOOD;
}

/* The node of a key whose first backslash is at end, or SF_JSON_NO_NODE, or BAD_KEY. */
static int
find_escaped_member(const Walk &walk, int parent, const char *key, const char *end)
{
	const char *record_end = walk.record.text + walk.record.len;

	while (end < record_end && *end == '\\')
		end = sf_find_byte(end + 2, record_end, '"', '\\', '\\');
	if (!sf_json_escapes_are_valid(key, end))
		return BAD_KEY;
	return parent != SF_JSON_NO_NODE
			   ? sf_json_find_escaped(walk.tree, parent, key, (uint32_t) (end - key))
			   : SF_JSON_NO_NODE;
}

/* The same for any key, given where simdjson has its text. */
SF_INLINE int
find_member(const Walk &walk, int parent, uint64_t child_bits, const char *parsed)
{
	const char *key = walk.record.text + (parsed - walk.record.utf8);
	const char *end = sf_find_byte(key, walk.record.text + walk.record.len, '"', '\\', '\\');
	const auto len = (uint32_t) (end - key);

	if (__builtin_expect(*end == '\\', 0))
		return find_escaped_member(walk, parent, key, end);
	return child_bits & sf_json_key_bit(key, len) ? sf_json_find(walk.tree, parent, key, len)
												  : SF_JSON_NO_NODE;
}

/*
 * Walks the members of an object. simdjson skips a value that we do not look at.
 *
 * A member must stay in registers. If it is copied, or given to a function that is not inlined, gcc
 * builds it on the stack, and reading it back takes twice as long as the rest of the loop.
 */
static SfJsonError
walk_object(const Walk &walk, ondemand::object object, Place place)
{
	const uint64_t child_bits = child_bits_of(walk, place.node);

	for (auto member : object)
	{
		if (member.error() != simdjson::SUCCESS)
			return SF_JSON_BAD_STRUCTURE;

		ondemand::field &field = member.value_unsafe();
		const Place inner = {find_member(walk, place.node, child_bits, field.key().raw()),
							 place.depth + 1, place.checked};

		if (inner.node == SF_JSON_NO_NODE && !inner.checked)
			continue;
		if (inner.node == BAD_KEY)
			return SF_JSON_BAD_ESCAPE;
		if (SfJsonError error = walk_value(walk, field.value(), inner))
			return error;
	}
	return SF_JSON_GOOD;
}

/*
 * Walks the elements of an array. names is NULL unless that is a record whose elements have some.
 */
static SfJsonError
walk_array(const Walk &walk, ondemand::array array, Place place, const SfJsonElements *names)
{
	size_t index = 0;

	for (auto element : array)
	{
		Place inner = {SF_JSON_NO_NODE, place.depth + 1, place.checked};
		ondemand::value value;

		if (std::move(element).get(value) != simdjson::SUCCESS)
			return SF_JSON_BAD_STRUCTURE;
		if (names != nullptr && index == names->count)
			return SF_JSON_EXTRA_ELEMENT;
		if (names != nullptr)
			inner.node = names->nodes[index++];
		else if (child_bits_of(walk, place.node) != 0)
			inner.node = sf_json_find_element(walk.tree, place.node, index++);
		if (inner.node == SF_JSON_NO_NODE && !inner.checked)
			continue;
		if (SfJsonError error = walk_value(walk, value, inner))
			return error;
	}
	return SF_JSON_GOOD;
}

/* Walks an object or an array below the record, and notes where it is. */
SF_INLINE SfJsonError
walk_container(const Walk &walk, ondemand::value &value, Place place)
{
	const char *start = value.raw_json_token().data();
	const char *next;
	ondemand::object object;
	ondemand::array array;
	SfJsonError error = SF_JSON_BAD_STRUCTURE;

	if (place.depth > SF_JSON_MAX_DEPTH)
		return SF_JSON_TOO_DEEP;
	if (place.node != SF_JSON_NO_NODE)
		walk.spans[place.node].present = true;

	if (*start == '{' && value.get_object().get(object) == simdjson::SUCCESS)
		error = walk_object(walk, object, place);
	else if (*start == '[' && value.get_array().get(array) == simdjson::SUCCESS)
		error = walk_array(walk, array, place, nullptr);
	if (error != SF_JSON_GOOD)
		return error;

	/* At least the record's own brace must follow. */
	if (value.current_location().get(next) != simdjson::SUCCESS)
		return SF_JSON_BAD_STRUCTURE;
	if (place.node != SF_JSON_NO_NODE)
		set_span(walk, place.node, start, before_spaces(next), walk.has_backslash);
	return SF_JSON_GOOD;
}

/* Has simdjson find a record's tokens. It would grow its buffers by a byte at a time. */
static SfJsonError
start_document(ondemand::parser &parser, const SfJsonRecord *record, ondemand::document &document)
{
	const size_t len = record->len;

	if (len > parser.capacity() && parser.allocate(len + len / 4) != simdjson::SUCCESS)
		return SF_JSON_NO_MEMORY;
	switch (parser.iterate(record->utf8, len, len + simdjson::SIMDJSON_PADDING).get(document))
	{
		case simdjson::SUCCESS:
			return SF_JSON_GOOD;
		case simdjson::MEMALLOC:
			return SF_JSON_NO_MEMORY;
		default:
			return SF_JSON_BAD_STRING;
	}
}

SfJsonError
sf_json_walk(SfJsonParser *parser, SfJsonRecord *record, bool checks_all, SfFieldSpan *spans)
{
	static_assert(simdjson::SIMDJSON_PADDING <= 64, "simdjson reads past SF_PADDING");

	const SfJsonTree *tree = parser->tree;
	const Walk walk = {tree, *record, spans, memchr(record->text, '\\', record->len) != nullptr,
					   &record->has_nonfinite};
	const Place root = {SF_JSON_ROOT, 1, checks_all || tree->nodes[SF_JSON_ROOT].is_read};
	const char *start = record->utf8;
	const char *end = start + record->len;
	ondemand::document document;
	ondemand::object object;
	ondemand::array array;
	SfJsonError error;

	while (start < end && sf_json_is_space(*start))
		start++;
	if (start == end || (*start != '{' && (*start != '[' || record->elements == nullptr)))
		return SF_JSON_NOT_AN_OBJECT;
	if ((error = start_document(parser->parser, record, document)) != SF_JSON_GOOD)
		return error;

	memset(spans, 0, sizeof(SfFieldSpan) * tree->nnodes);
	set_span(walk, SF_JSON_ROOT, start, before_spaces(end), walk.has_backslash);
	if (*start == '{' && document.get_object().get(object) == simdjson::SUCCESS)
		error = walk_object(walk, object, root);
	else if (*start == '[' && document.get_array().get(array) == simdjson::SUCCESS)
		error = walk_array(walk, array, root,
						   record->elements->nodes != nullptr ? record->elements : nullptr);
	else
		error = SF_JSON_BAD_STRUCTURE;
	if (error != SF_JSON_GOOD)
		return error;

	/* There is no location once all tokens have been read. */
	return document.current_location().error() == simdjson::OUT_OF_BOUNDS ? SF_JSON_GOOD
																		  : SF_JSON_BAD_STRUCTURE;
}

SfJsonParser *
sf_json_parser_create(const SfJsonTree *tree)
{
	auto *parser = new (std::nothrow) SfJsonParser;

	if (parser != nullptr)
		parser->tree = tree;
	return parser;
}

void
sf_json_parser_free(SfJsonParser *parser)
{
	delete parser;
}
