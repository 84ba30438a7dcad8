/*
 * regex_tree.c
 *		Takes a regular expression apart, and walks the tree that comes of it.
 *
 * The server has compiled the pattern, so its syntax is sound. Whatever is not named here, such as
 * a back reference or a collating element, makes the parser give up.
 */
#include "postgres.h"

#include "expr/regex_tree.h"

#define MAX_DEPTH 32

typedef struct Parser
{
	SfRegexTree *tree;
	const pg_wchar *next; /* the pattern ends in a zero */
	int depth;
	bool in_lookaround;
	bool gave_up;
} Parser;

static SfRegexNode *parse_choice(Parser *parser);

/* Applies one of the letters that regexp_like takes. Fails for those that change the syntax. */
bool
sf_apply_regex_flag(pg_wchar letter, int *flags)
{
	static const struct
	{
		pg_wchar letter;
		int cleared;
		int set;
	} meanings[] = {{'i', 0, REG_ICASE},          {'c', REG_ICASE, 0},
					{'s', REG_NEWLINE, 0},        {'n', 0, REG_NEWLINE},
					{'m', 0, REG_NEWLINE},        {'p', REG_NLANCH, REG_NLSTOP},
					{'w', REG_NLSTOP, REG_NLANCH}};

	for (size_t i = 0; i < lengthof(meanings); i++)
		if (meanings[i].letter == letter)
		{
			*flags = (*flags & ~meanings[i].cleared) | meanings[i].set;
			return true;
		}
	return false;
}

static bool
is_among(pg_wchar character, const char *characters)
{
	return character != 0 && character < 128 && strchr(characters, (int) character) != NULL;
}

static bool
is_digit(pg_wchar character)
{
	return character >= '0' && character <= '9';
}

/* Steps over some text, if it comes next. */
static bool
take(Parser *parser, const char *text)
{
	size_t len = strlen(text);

	for (size_t i = 0; i < len; i++)
		if (parser->next[i] != (pg_wchar) text[i])
			return false;
	parser->next += len;
	return true;
}

static SfRegexNode *
make_node(SfRegexKind kind, SfRegexNode *child)
{
	SfRegexNode *node = palloc0(sizeof(SfRegexNode));

	node->kind = kind;
	node->children = child != NULL ? list_make1(child) : NIL;
	return node;
}

static SfRegexNode *
make_atom(Parser *parser, const pg_wchar *source, int len, pg_wchar literal)
{
	SfRegexNode *node = make_node(SF_REGEX_ATOM, NULL);
	ListCell *cell;

	foreach (cell, parser->tree->atoms)
	{
		node->atom = lfirst(cell);
		if (node->atom->len == len &&
			memcmp(node->atom->source, source, len * sizeof(pg_wchar)) == 0)
			return node;
	}
	node->atom = palloc(sizeof(SfRegexAtom));
	*node->atom = (SfRegexAtom){
		.source = source, .len = len, .literal = parser->tree->flags & REG_ICASE ? 0 : literal};
	parser->tree->atoms = lappend(parser->tree->atoms, node->atom);
	return node;
}

/* Makes a constraint that looks for the atom of an escape, which is \w or \n. */
static SfRegexNode *
make_constraint(Parser *parser, char escape, const char *spelling)
{
	static const pg_wchar word[] = {'\\', 'w'};
	static const pg_wchar newline[] = {'\\', 'n'};
	SfRegexNode *node = make_atom(parser, escape == 'w' ? word : newline, 2, 0);

	node->kind = SF_REGEX_CONSTRAINT;
	node->spelling = spelling;
	return node;
}

/* Parses an anchor or an edge of a word, or returns NULL if something else comes next. */
static SfRegexNode *
parse_constraint(Parser *parser)
{
	bool by_line = parser->tree->flags & REG_NLANCH;

	if (by_line && take(parser, "^"))
		return make_constraint(parser, 'n', "(?:\\A|(?<=@))");
	if (by_line && take(parser, "$"))
		return make_constraint(parser, 'n', "(?:\\z|(?=@))");
	if (take(parser, "^") || take(parser, "\\A"))
		return make_node(SF_REGEX_START, NULL);
	if (take(parser, "$") || take(parser, "\\Z"))
		return make_node(SF_REGEX_END, NULL);
	if (take(parser, "\\m") || take(parser, "[[:<:]]"))
		return make_constraint(parser, 'w', "(?<!@)(?=@)");
	if (take(parser, "\\M") || take(parser, "[[:>:]]"))
		return make_constraint(parser, 'w', "(?<=@)(?!@)");
	if (take(parser, "\\y"))
		return make_constraint(parser, 'w', "(?(?<=@)(?!@)|(?=@))");
	if (take(parser, "\\Y"))
		return make_constraint(parser, 'w', "(?(?<=@)(?=@)|(?!@))");
	return NULL;
}

/* Steps over what follows a backslash. Returns the character, if it stands for itself, or 0. */
static pg_wchar
skip_escape(Parser *parser)
{
	pg_wchar letter = *parser->next;
	int ndigits = letter == 'u' ? 4 : letter == 'U' ? 8 : letter == 'x' ? 255 : 0;

	parser->next += letter != 0;
	if (is_among(letter, " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"))
		return letter;
	for (; ndigits > 0 && is_among(*parser->next, "0123456789abcdefABCDEF"); ndigits--)
		parser->next++;
	parser->gave_up |= !is_among(letter, "dDsSwWabBefnrtvuUx");
	return 0;
}

/* Steps over what follows the opening of a bracket expression. */
static void
skip_brackets(Parser *parser)
{
	take(parser, "^");
	take(parser, "]");
	while (!parser->gave_up && !take(parser, "]"))
	{
		if (*parser->next == 0 || take(parser, "[.") || take(parser, "[="))
			parser->gave_up = true;
		else if (take(parser, "[:"))
			while (*parser->next != 0 && !take(parser, ":]"))
				parser->next++;
		else if (*parser->next++ == '\\')
			skip_escape(parser);
	}
}

static SfRegexNode *
parse_atom(Parser *parser)
{
	const pg_wchar *source = parser->next;
	pg_wchar literal = 0;

	if (take(parser, "\\"))
		literal = skip_escape(parser);
	else if (take(parser, "["))
		skip_brackets(parser);
	else if (!take(parser, "."))
	{
		/* A brace is a literal unless a digit follows, and the locale says what digits are. */
		literal = *parser->next++;
		parser->gave_up |= is_among(literal, "*+?") || (literal == '{' && *parser->next >= 128);
	}
	return make_atom(parser, source, (int) (parser->next - source), literal);
}

/* Parses a group or a lookaround, or returns NULL if something else comes next. */
static SfRegexNode *
parse_group(Parser *parser)
{
	static const char *const openings[] = {"(?=", "(?!", "(?<=", "(?<!", "(?:", "("};
	const size_t nlookarounds = 4;
	bool was_in_lookaround = parser->in_lookaround;
	SfRegexNode *node;
	size_t i = 0;

	while (!take(parser, openings[i]))
		if (++i == lengthof(openings))
			return NULL;
	parser->in_lookaround |= i < nlookarounds;
	parser->gave_up |= ++parser->depth > MAX_DEPTH;
	node = make_node(i < nlookarounds ? SF_REGEX_LOOKAROUND : SF_REGEX_GROUP, parse_choice(parser));
	node->spelling = openings[i];
	node->captures = i == lengthof(openings) - 1;
	parser->tree->ncaptures += node->captures;
	parser->gave_up |= !take(parser, ")") || (node->captures && was_in_lookaround);
	parser->depth--;
	parser->in_lookaround = was_in_lookaround;
	return node;
}

static int
parse_count(Parser *parser)
{
	int count = 0;

	while (is_digit(*parser->next))
		count = count * 10 + (int) (*parser->next++ - '0');
	return count;
}

/* Wraps a node in a repeat, if a quantifier comes next. */
static SfRegexNode *
parse_quantifier(Parser *parser, SfRegexNode *child)
{
	pg_wchar sign = *parser->next;
	bool has_range = true;
	SfRegexNode *node;

	if (!is_among(sign, "*+?") && !(sign == '{' && is_digit(parser->next[1])))
		return child;
	parser->next++;
	node = make_node(SF_REGEX_REPEAT, child);
	node->min = sign == '+';
	node->max = sign == '?' ? 1 : SF_UNBOUNDED;
	if (sign == '{')
	{
		node->min = parse_count(parser);
		has_range = take(parser, ",");
		if (!has_range || is_digit(*parser->next))
			node->max = has_range ? parse_count(parser) : node->min;
		parser->gave_up |= !take(parser, "}") || node->max == 0;
	}
	node->is_lazy = take(parser, "?") && has_range;
	node->is_greedy = !node->is_lazy && has_range;
	return node;
}

static SfRegexNode *
parse_sequence(Parser *parser)
{
	SfRegexNode *sequence = make_node(SF_REGEX_SEQUENCE, NULL);

	while (!parser->gave_up && *parser->next != 0 && !is_among(*parser->next, "|)"))
	{
		SfRegexNode *item = parse_constraint(parser);

		if (item == NULL)
			item = parse_group(parser);
		if (item == NULL)
			item = parse_atom(parser);
		sequence->children = lappend(sequence->children, parse_quantifier(parser, item));
	}
	return sequence;
}

static SfRegexNode *
parse_choice(Parser *parser)
{
	SfRegexNode *choice = make_node(SF_REGEX_CHOICE, parse_sequence(parser));

	while (take(parser, "|"))
		choice->children = lappend(choice->children, parse_sequence(parser));
	return list_length(choice->children) > 1 ? choice : linitial(choice->children);
}

/* Returns a tree that points into a pattern which the server has compiled, or NULL. */
SfRegexTree *
sf_parse_regex(const pg_wchar *pattern, int flags)
{
	SfRegexTree *tree = palloc0(sizeof(SfRegexTree));
	Parser parser = {.tree = tree, .next = pattern};

	tree->flags = flags;
	if (take(&parser, "(?") && sf_apply_regex_flag(*parser.next, &tree->flags))
	{
		while (sf_apply_regex_flag(*parser.next, &tree->flags))
			parser.next++;
		parser.gave_up = !take(&parser, ")");
	}
	else
		parser.next = pattern;
	tree->root = parse_choice(&parser);
	return parser.gave_up || *parser.next != 0 ? NULL : tree;
}

/* Cuts the repeats at one end of a node down to what they must match. Is any of it left? */
static bool
trim_end(SfRegexNode *node, bool is_first)
{
	switch (node->kind)
	{
		case SF_REGEX_SEQUENCE:
			while (node->children != NIL &&
				   !trim_end(is_first ? linitial(node->children) : llast(node->children), is_first))
				node->children = (is_first ? list_delete_first : list_delete_last)(node->children);
			return true;
		case SF_REGEX_REPEAT:
			node->max = node->min;
			return node->min == 1 ? trim_end(linitial(node->children), is_first) : node->min > 0;
		case SF_REGEX_CHOICE:
		case SF_REGEX_GROUP:
			for (int i = 0; i < list_length(node->children); i++)
				trim_end(list_nth(node->children, i), is_first);
			return true;
		default:
			return true;
	}
}

/*
 * Changes a pattern to one that finds a match in the same strings, though not the same match. It
 * turns .*(a+b)+.* into (ab), which takes no backtracking.
 */
void
sf_trim_regex(SfRegexNode *root)
{
	trim_end(root, true);
	trim_end(root, false);
}

SfRegexSummary
sf_summarize_regex(const SfRegexNode *node)
{
	bool is_choice = node->kind == SF_REGEX_CHOICE;
	SfRegexSummary all = {.min_len = is_choice ? SF_UNBOUNDED : 0, .ncaptures = node->captures};

	if (node->kind == SF_REGEX_ATOM)
		return (SfRegexSummary){.min_len = 1, .max_len = 1, .symbols = node->atom->symbols};
	for (int i = 0; i < list_length(node->children) && node->kind != SF_REGEX_LOOKAROUND; i++)
	{
		SfRegexSummary part = sf_summarize_regex(list_nth(node->children, i));
		bool is_later = node->max > 1 || (!is_choice && all.max_len > 0);

		all.symbols = sf_unite_symbols(all.symbols, part.symbols);
		all.later_symbols =
			sf_unite_symbols(all.later_symbols, is_later ? part.symbols : part.later_symbols);
		all.min_len = is_choice ? Min(all.min_len, part.min_len) : all.min_len + part.min_len;
		all.max_len = is_choice ? Max(all.max_len, part.max_len) : all.max_len + part.max_len;
		all.preferences |= part.preferences;
		all.ncaptures += part.ncaptures;
	}
	if (node->kind == SF_REGEX_REPEAT)
	{
		all.min_len *= node->min;
		all.max_len *= node->max;
	}
	all.min_len = Min(all.min_len, SF_UNBOUNDED - 1);
	all.max_len = Min(all.max_len, SF_UNBOUNDED);
	all.preferences |=
		(is_choice || node->is_greedy ? SF_GREEDY : 0) | (node->is_lazy ? SF_LAZY : 0);
	return all;
}
