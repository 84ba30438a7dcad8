/*
 * regex.c
 *		Matches the server's regular expressions with PCRE2's machine code.
 *
 * PCRE2 never sees the user's pattern, whose syntax it would read differently. It gets one that is
 * written from the tree, with each atom as a plain set of symbols, and it matches strings of
 * symbols. A string in ASCII is one already; others are translated.
 */
#include "postgres.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "lib/stringinfo.h"

#include "expr/regex.h"
#include "expr/regex_alphabet.h"
#include "expr/regex_start.h"

#define MAX_PATTERN_LEN 4096
#define MAX_STRING_LEN (64 * 1024)

/*
 * PCRE2 backtracks, and cannot be interrupted. It limits its steps from each starting place, and a
 * step can read the whole string. So a long string is allowed fewer steps, such that no more than
 * MAX_READS bytes are read. The server, whose time is mostly linear, takes a string that needs
 * more.
 */
#define MAX_STEPS 16384
#define MAX_READS ((uint64) 1 << 30)

/*
 * A search that backtracks through much of a long string from one place is likely to do so from
 * many, which takes quadratic time. So without an anchor, there are only so many steps for each.
 */
#define UNANCHORED_STEPS(len) (256 + (len) / 16)

struct SfRegex
{
	SfAlphabet *alphabet;
	bool locates;
	bool is_anchored;
	bool utf8;
	int nsymbols;  /* that the code knows */
	bool is_final; /* there can be no code for more */
	pcre2_code *code;
	SfRegexStart start;
	pcre2_match_context *limits;
	uint32 steps; /* that those allow */
	pcre2_match_data *match;
	const PCRE2_SIZE *places; /* in it: the start and end of the match and of each capture */
	MemoryContextCallback callback;

	/* The latest string, and its symbols. */
	SfString string;
	const uint8 *symbols;
	uint32 len;
	int nset; /* how many pairs of places its match has set */

	/* Room for a translated string, and for where in the original each symbol starts. */
	uint8 *translation;
	uint32 *offsets;
	uint32 capacity;
};

/* Writes a set as its members or as all but its other symbols, whichever are fewer. */
static void
write_set(StringInfo out, const SfSymbolSet *set, int nsymbols)
{
	int nmembers = sf_count_symbols(set);
	bool is_negated;

	if (nmembers == 0 || nmembers == nsymbols - 1)
	{
		appendStringInfoString(out, nmembers == 0 ? "\\x00" : ".");
		return;
	}
	is_negated = nmembers > nsymbols / 2;
	appendStringInfoString(out, is_negated ? "[^" : "[");
	for (int symbol = 1; symbol < nsymbols; symbol++)
		if (sf_has_symbol(set, symbol) != is_negated)
			appendStringInfo(out, "\\x%02x", symbol);
	appendStringInfoChar(out, ']');
}

static void
write_node(StringInfo out, const SfRegexNode *node, int nsymbols)
{
	for (const char *next = node->spelling; next != NULL && *next != '\0'; next++)
		if (*next == '@')
			write_set(out, &node->atom->symbols, nsymbols);
		else
			appendStringInfoChar(out, *next);
	for (int i = 0; i < list_length(node->children); i++)
	{
		if (i > 0 && node->kind == SF_REGEX_CHOICE)
			appendStringInfoChar(out, '|');
		write_node(out, list_nth(node->children, i), nsymbols);
	}
	if (node->kind == SF_REGEX_ATOM)
		write_set(out, &node->atom->symbols, nsymbols);
	else if (node->kind == SF_REGEX_START || node->kind == SF_REGEX_END)
		appendStringInfoString(out, node->kind == SF_REGEX_START ? "\\A" : "\\z");
	else if (node->kind == SF_REGEX_GROUP || node->kind == SF_REGEX_LOOKAROUND)
		appendStringInfoChar(out, ')');
	else if (node->kind == SF_REGEX_REPEAT)
	{
		appendStringInfo(out, "{%d,", node->min);
		if (node->max != SF_UNBOUNDED)
			appendStringInfo(out, "%d", node->max);
		appendStringInfoString(out, node->is_lazy ? "}?" : "}");
	}
}

/* Makes the code for the alphabet as it is now. If that fails, any earlier code stays. */
static bool
make_code(SfRegex *regex)
{
	const SfAlphabet *alphabet = regex->alphabet;
	uint32 options =
		PCRE2_DOTALL | PCRE2_NO_START_OPTIMIZE | (regex->locates ? 0 : PCRE2_NO_AUTO_CAPTURE);
	StringInfoData source;
	pcre2_code *code;
	PCRE2_SIZE place;
	int error;

	if (regex->locates && !sf_regex_engines_agree(alphabet->tree))
		return false;
	initStringInfo(&source);
	write_node(&source, alphabet->tree->root, alphabet->nsymbols);
	code = pcre2_compile((PCRE2_SPTR) source.data, source.len, options, &error, &place, NULL);
	pfree(source.data);
	if (code == NULL || pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) != 0)
	{
		pcre2_code_free(code);
		return false;
	}
	pcre2_code_free(regex->code);
	pcre2_pattern_info(code, PCRE2_INFO_ALLOPTIONS, &options);
	regex->code = code;
	regex->is_anchored = (options & PCRE2_ANCHORED) != 0;
	regex->nsymbols = alphabet->nsymbols;
	sf_describe_regex_start(&regex->start, alphabet->tree->root, alphabet->nsymbols);
	return true;
}

static void
free_regex(void *argument)
{
	SfRegex *regex = argument;

	pcre2_code_free(regex->code);
	pcre2_match_context_free(regex->limits);
	pcre2_match_data_free(regex->match);
}

/* Returns the alphabet of a sound pattern, with the pattern's own characters in it, or NULL. */
static SfAlphabet *
read_pattern(SfString pattern, int flags, Oid collation)
{
	pg_wchar *source = palloc((pattern.len + 1) * sizeof(pg_wchar));
	int len = pg_mb2wchar_with_len(pattern.text, source, (int) pattern.len);
	SfRegexTree *tree =
		sf_server_regex(source, len, flags, collation) ? sf_parse_regex(source, flags) : NULL;
	SfAlphabet *alphabet = tree != NULL ? sf_alphabet_create(tree, collation) : NULL;

	for (int i = 0; i < len && alphabet != NULL; i++)
		if (source[i] > SCHAR_MAX)
			sf_symbol_of(alphabet, source[i]);
	return alphabet;
}

SfRegex *
sf_regex_create(SfString pattern, int flags, Oid collation, bool locates)
{
	SfRegex *regex = palloc0(sizeof(SfRegex));

	if (pattern.len > MAX_PATTERN_LEN ||
		(regex->alphabet = read_pattern(pattern, flags, collation)) == NULL)
		return NULL;
	if (!locates)
		sf_trim_regex(regex->alphabet->tree->root);
	regex->locates = locates;
	regex->utf8 = sf_is_utf8();
	regex->callback = (MemoryContextCallback){.func = free_regex, .arg = regex};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &regex->callback);
	regex->limits = pcre2_match_context_create(NULL);
	regex->match = pcre2_match_data_create(sf_regex_ncaptures(regex) + 1, NULL);
	if (regex->limits == NULL || regex->match == NULL || !make_code(regex))
		return NULL;
	regex->places = pcre2_get_ovector_pointer(regex->match);
	return regex;
}

int
sf_regex_ncaptures(const SfRegex *regex)
{
	return regex->alphabet->tree->ncaptures;
}

static void
make_room(SfRegex *regex, uint32 len)
{
	MemoryContext memory = regex->alphabet->memory;

	if (regex->offsets != NULL)
		pfree(regex->offsets);
	regex->capacity = Max(2 * len, 256);
	regex->offsets = MemoryContextAllocZero(
		memory, regex->capacity * (sizeof(uint32) + sizeof(uint8)) + SF_PADDING);
	regex->translation = (uint8 *) (regex->offsets + regex->capacity);
}

/* Turns the latest string into symbols. Fails if there is no code for one of them. */
static bool
translate(SfRegex *regex)
{
	const uint8 *bytes = (const uint8 *) regex->string.text;
	uint32 len = 0;

	if (regex->string.len >= regex->capacity)
		make_room(regex, regex->string.len);
	for (uint32 i = 0; i < regex->string.len; len++)
	{
		int symbol = bytes[i];
		int width = 1;

		if (IS_HIGHBIT_SET(symbol))
		{
			width = regex->utf8 ? pg_utf_mblen(bytes + i) : 1;
			symbol =
				sf_symbol_of(regex->alphabet, width > 1 ? utf8_to_unicode(bytes + i) : bytes[i]);
			if (symbol >= regex->nsymbols && !regex->is_final)
				regex->is_final = !make_code(regex);
			if (symbol == 0 || symbol >= regex->nsymbols)
				return false;
		}
		regex->offsets[len] = i;
		regex->translation[len] = (uint8) symbol;
		i += width;
	}
	regex->offsets[len] = regex->string.len;
	regex->symbols = regex->translation;
	regex->len = len;
	return true;
}

static SfSearchResult
search_from(SfRegex *regex, PCRE2_SIZE start)
{
	const char *symbols = (const char *) regex->symbols;
	const char *from = symbols + start;

	CHECK_FOR_INTERRUPTS();
	if (!regex->is_anchored &&
		(from = sf_find_regex_start(&regex->start, from, symbols + regex->len)) == NULL)
		return SF_NOT_FOUND;
	regex->nset = pcre2_jit_match(regex->code, regex->symbols, regex->len, from - symbols, 0,
								  regex->match, regex->limits);
	if (regex->nset == PCRE2_ERROR_NOMATCH)
		return SF_NOT_FOUND;
	return regex->nset > 0 ? SF_FOUND : SF_GAVE_UP;
}

SfSearchResult
sf_regex_search(SfRegex *regex, SfString string)
{
	uint64 reads;
	uint32 steps;

	regex->string = string;
	regex->symbols = (const uint8 *) string.text;
	regex->len = string.len;
	if (string.len > MAX_STRING_LEN || (!sf_is_ascii(string) && !translate(regex)))
		return SF_GAVE_UP;

	reads = (uint64) regex->len * (regex->is_anchored ? 1 : regex->len);
	steps = reads <= MAX_READS / MAX_STEPS ? MAX_STEPS : (uint32) (MAX_READS / reads);
	if (!regex->is_anchored)
		steps = Min(steps, UNANCHORED_STEPS(regex->len));
	if (steps != regex->steps)
		pcre2_set_match_limit(regex->limits, regex->steps = steps);
	return steps > 0 ? search_from(regex, 0) : SF_GAVE_UP;
}

SfSearchResult
sf_regex_search_on(SfRegex *regex)
{
	PCRE2_SIZE start = regex->places[1] + (regex->places[0] == regex->places[1]);

	return start <= regex->len ? search_from(regex, start) : SF_NOT_FOUND;
}

SfString
sf_regex_capture(const SfRegex *regex, int number)
{
	PCRE2_SIZE start = number < regex->nset ? regex->places[2 * (size_t) number] : PCRE2_UNSET;
	PCRE2_SIZE end;

	if (start == PCRE2_UNSET)
		return (SfString){0};
	end = regex->places[2 * (size_t) number + 1];
	if (regex->symbols == regex->translation)
	{
		start = regex->offsets[start];
		end = regex->offsets[end];
	}
	return (SfString){regex->string.text + start, (uint32) (end - start)};
}
