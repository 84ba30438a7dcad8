/*
 * partitions.c
 *		Columns for the name=value folders that a pattern's wildcards pass through.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "sniff/guess.h"
#include "store/files.h"

/* Returns whether a key's values are all integers that lose nothing as such. */
static bool
has_integers(const SfGuess *guess, const char *key)
{
	ListCell *cell;

	foreach (cell, guess->files)
	{
		size_t len;
		const char *value = sf_partition_value(((SfFile *) lfirst(cell))->path, key, &len);

		if (value != NULL && (len == 0 || len > 18 || strspn(value, "0123456789") != len ||
							  (value[0] == '0' && len > 1)))
			return false;
	}
	return true;
}

/* Returns whether there is a column for a key already, perhaps because the files hold it too. */
static bool
has_column(const SfGuess *guess, const char *key)
{
	ListCell *cell;

	foreach (cell, guess->columns)
	{
		const char *label = ((SfGuessedColumn *) lfirst(cell))->label;

		if (label != NULL && pg_strcasecmp(label, key) == 0)
			return true;
	}
	return false;
}

/* Adds a column for a folder's name, if it has a key. */
static void
add_partition(SfGuess *guess, const char *folder)
{
	int written = (int) strcspn(folder, "=/");
	SfGuessedColumn *column;
	size_t len;
	char *key;

	if (written == 0 || folder[written] != '=')
		return;

	/* A key has the same %XX escapes as a value, so it is decoded as one. */
	key = sf_partition_value(psprintf("key=%.*s/", written, folder), "key", &len);
	if (key == NULL || !pg_verifymbstr(key, (int) len, true) || has_column(guess, key))
		return;
	column = sf_guess_column(guess, key);
	column->options = sf_with_option(column->options, "metadata", "partition");
	if (has_integers(guess, key))
		column->type = "bigint";
}

/* Adds a column for each key below the pattern's fixed start. */
void
sf_guess_partitions(SfGuess *guess, const char *pattern)
{
	size_t fixed = strcspn(pattern, "*?[{\\");
	ListCell *cell;

	if (!sf_is_pattern(&guess->root, pattern))
		return;
	while (fixed > 0 && pattern[fixed - 1] != '/')
		fixed--;
	foreach (cell, guess->files)
	{
		const char *path = ((SfFile *) lfirst(cell))->path;

		path += Min(fixed, strlen(path));
		for (const char *slash; (slash = strchr(path, '/')) != NULL; path = slash + 1)
			add_partition(guess, path);
	}
}
