/*
 * regex_alphabet.c
 *		The symbols that stand for characters while a regular expression is matched.
 *
 * What \w, [[:alpha:]] or a letter in either case matches depends on the collation, the encoding
 * and the server's version. So the server is asked, for each atom and each character that is met.
 * An ASCII character is its own symbol. Other characters share one if no atom tells them apart.
 */
#include "postgres.h"

#include "expr/regex_alphabet.h"

#define ASCII_SYMBOLS 128

/* Later characters, which are rare, get no symbol. */
#define CHARACTERS 0x20000

static void
free_server_regex(void *regex)
{
	pg_regfree(regex);
}

/* Has the server compile a pattern in the current memory context. Returns NULL if it is bad. */
regex_t *
sf_server_regex(const pg_wchar *source, int len, int flags, Oid collation)
{
	regex_t *regex = palloc(sizeof(regex_t));
	MemoryContextCallback *callback = palloc(sizeof(MemoryContextCallback));

	if (pg_regcomp(regex, source, len, REG_ADVANCED | flags, collation) != REG_OKAY)
		return NULL;
	*callback = (MemoryContextCallback){.func = free_server_regex, .arg = regex};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
	return regex;
}

/* Gives an atom the symbol first + i for each characters[i] that it matches. */
static bool
try_atom(const SfAlphabet *alphabet, SfRegexAtom *atom, const pg_wchar *characters, int count,
		 int first)
{
	regmatch_t match = {0};
	int status;

	if (atom->literal != 0)
	{
		for (int i = 0; i < count; i++)
			if (characters[i] == atom->literal)
				sf_add_symbol(&atom->symbols, first + i);
		return true;
	}
	if (atom->compiled == NULL)
		atom->compiled =
			sf_server_regex(atom->source, atom->len, alphabet->tree->flags, alphabet->collation);
	if (atom->compiled == NULL)
		return false;
	while ((status = pg_regexec(atom->compiled, characters, count, match.rm_eo, NULL, 1, &match,
								0)) == REG_OKAY)
		sf_add_symbol(&atom->symbols, first + (int) match.rm_so);
	return status == REG_NOMATCH;
}

/* The same for every atom. Fails if the server does. */
static bool
try_atoms(const SfAlphabet *alphabet, const pg_wchar *characters, int count, int first)
{
	ListCell *cell;

	foreach (cell, alphabet->tree->atoms)
		if (!try_atom(alphabet, lfirst(cell), characters, count, first))
			return false;
	return true;
}

/* Returns an alphabet of the ASCII characters, or NULL. It lives in the current memory context. */
SfAlphabet *
sf_alphabet_create(SfRegexTree *tree, Oid collation)
{
	SfAlphabet *alphabet = palloc(sizeof(SfAlphabet));
	pg_wchar ascii[ASCII_SYMBOLS];

	*alphabet = (SfAlphabet){tree, collation, ASCII_SYMBOLS, NULL, CurrentMemoryContext};
	for (int i = 0; i < ASCII_SYMBOLS; i++)
		ascii[i] = i;
	return try_atoms(alphabet, ascii + 1, ASCII_SYMBOLS - 1, 1) ? alphabet : NULL;
}

static bool
are_alike(const SfAlphabet *alphabet, int a, int b)
{
	ListCell *cell;

	foreach (cell, alphabet->tree->atoms)
	{
		const SfRegexAtom *atom = lfirst(cell);

		if (sf_has_symbol(&atom->symbols, a) != sf_has_symbol(&atom->symbols, b))
			return false;
	}
	return true;
}

/* Tries a character as a new symbol, which is kept unless an earlier one will do. */
static int
choose_symbol(SfAlphabet *alphabet, pg_wchar character)
{
	int fresh = alphabet->nsymbols;
	int symbol = 0;
	ListCell *cell;

	if (fresh == SF_SYMBOLS)
		return 0;
	if (try_atoms(alphabet, &character, 1, fresh))
		for (symbol = 1; !are_alike(alphabet, symbol, fresh);)
			symbol++;
	if (symbol == fresh)
		return alphabet->nsymbols++;
	foreach (cell, alphabet->tree->atoms)
		((SfRegexAtom *) lfirst(cell))->symbols.words[fresh / 64] &=
			~(UINT64CONST(1) << fresh % 64);
	return symbol;
}

/* Returns the symbol of a character outside ASCII, which may be a new one, or 0 if it has none. */
int
sf_symbol_of(SfAlphabet *alphabet, pg_wchar character)
{
	if (character >= CHARACTERS)
		return 0;
	if (alphabet->symbols == NULL)
		alphabet->symbols = MemoryContextAllocZero(alphabet->memory, CHARACTERS);
	if (alphabet->symbols[character] == 0)
		alphabet->symbols[character] = (uint8) choose_symbol(alphabet, character);
	return alphabet->symbols[character];
}
