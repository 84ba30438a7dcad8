/*
 * series.c
 *		What a file's name tells of the names that it may have had before.
 *
 * A log is written under its live name, app.log. Rotation adds a mark at the end or before the
 * extension, and perhaps moves the file into a subfolder. The mark is a number, as in app.log.1 and
 * app.1.log, or a date, as in app.log-20240101 and app-2024-01-01.log. After that the number may
 * rise and the file may be compressed, but a date stays. So two names that differ in their dates
 * are never one file's, and neither are part-1.csv and part-2.csv.
 */
#include "postgres.h"

#include "store/series.h"
#include "store/files.h"

/* A longer number could be a year. */
#define MAX_NUMBER_DIGITS 3

#define SEPARATORS "._-"

/* Returns a name without its suffix of compression. That is the name itself if it has none. */
const char *
sf_plain_name(const char *name)
{
	static const char *const suffixes[] = {".gz", ".zst", ".zstd", ".lz4", ".bz2", ".xz", ".zip"};
	const char *dot = strrchr(name, '.');

	for (size_t i = 0; dot != NULL && i < lengthof(suffixes); i++)
		if (pg_strcasecmp(dot, suffixes[i]) == 0)
			return pnstrdup(name, dot - name);
	return name;
}

/* Returns the name of a file's zip if that takes the place of its extension, as x.zip for x.csv. */
char *
sf_zip_name(const char *name)
{
	const char *dot = strrchr(name, '.');
	size_t len = dot != NULL && strchr(dot, '/') == NULL ? (size_t) (dot - name) : strlen(name);

	return psprintf("%.*s.zip", (int) len, name);
}

/* Adds the live names that are left if the bytes from start to before end are a mark. */
static void
add_live_names(SfSeriesName *name, int base, int start, int end)
{
	const char *plain = name->plain;
	const char *parent = memrchr(plain, '/', Max(base - 1, 0));
	char *live = psprintf("%.*s%s", start, plain, plain + end);

	name->live = lappend(name->live, live);
	if (parent != NULL)
		name->live =
			lappend(name->live, psprintf("%.*s/%s", (int) (parent - plain), plain, live + base));
}

/* Can a mark with so many digits be a date or a time? Six are an order's number, unless a month. */
static bool
may_be_date(const char *mark, int ndigits)
{
	return ndigits >= 8 || (ndigits >= 6 && strncmp(mark, "20", 2) == 0);
}

/* Finds the marks that end at an offset. The file's own name starts at base. */
static void
find_marks(SfSeriesName *name, int base, int end)
{
	const char *plain = name->plain;
	int ndigits = 0;

	for (int i = end - 1; i > base && strchr("0123456789T:" SEPARATORS, plain[i]) != NULL; i--)
	{
		bool is_number = plain[i] == '.' && ndigits == end - i - 1 && ndigits > 0 &&
						 ndigits <= MAX_NUMBER_DIGITS && name->generation < 0;

		if (is_number)
		{
			name->generation = (int) strtol(plain + i + 1, NULL, 10);
			name->number_start = i + 1;
			name->number_end = end;
		}
		if (is_number ||
			(strchr(SEPARATORS, plain[i]) != NULL && may_be_date(plain + i + 1, ndigits)))
			add_live_names(name, base, i, end);
		ndigits += isdigit((unsigned char) plain[i]) != 0;
	}
}

SfSeriesName
sf_parse_series_name(const char *path)
{
	SfSeriesName name = {.plain = sf_plain_name(path), .generation = -1};
	int base = (int) (sf_base_name(name.plain) - name.plain);
	const char *extension = strrchr(name.plain + base, '.');

	find_marks(&name, base, (int) strlen(name.plain));
	if (name.live == NIL && extension != NULL)
		find_marks(&name, base, (int) (extension - name.plain));
	return name;
}

/* Returns whether a name is among those that another had, or may have had, while it was live. */
static bool
is_live_name_of(const SfSeriesName *name, const char *live)
{
	ListCell *cell;

	foreach (cell, name->live)
		if (strcmp(lfirst(cell), live) == 0)
			return true;
	return strcmp(name->plain, live) == 0;
}

/* Returns whether rotation or compression could take content from one of two names to the other. */
bool
sf_in_same_series(const SfSeriesName *a, const SfSeriesName *b)
{
	return is_live_name_of(a, b->plain) || is_live_name_of(b, a->plain) ||
		   (a->generation >= 0 && b->generation >= 0 && is_live_name_of(b, linitial(a->live)));
}

/* Returns the plain name of another generation of a name that has a number. */
char *
sf_generation_name(const SfSeriesName *name, int generation)
{
	return psprintf("%.*s%d%s", name->number_start, name->plain, generation,
					name->plain + name->number_end);
}
