/*
 * heading.c
 *		Telling titles, the header and the first row apart.
 *
 * A row is the header only on evidence, which each of its fields adds to or takes from: a word
 * above numbers speaks for it, a number above numbers against it, and a word above words for it if
 * it is written otherwise than they are. No row that reads as a record is passed over to reach one.
 */
#include "postgres.h"

#include "sniff/names.h"
#include "sniff/sample.h"

/* What a field counts that can only be a name. That much makes a header. */
#define NAME 2

/* What a field counts that is one of its column's values. */
#define VALUE (-3)

#define MOST_HEADER_ROWS 5

/* A name is compared with the values in so many rows. */
#define COMPARED_ROWS 30

/* What the way that some text is written has, as bits. */
enum
{
	CAPITALISED = 1 << 0,
	SMALL_LETTER = 1 << 1,
	DIGIT = 1 << 2,
	SEVERAL_WORDS = 1 << 3,
	PUNCTUATION = 1 << 4,
	SEVERAL_BYTES = 1 << 5,
	COMMON_NAME = 1 << 6, /* this and the next are what names have, and the others what they lack */
	JOINED_WORDS = 1 << 7,
	OTHER_WORD = 1 << 8 /* than a common name */
};

/* Words that name columns, and seldom are values. Only the letters of ASCII match in any case. */
static const char common_names[] =
	" id name names title type code key value values date time day year month city town country"
	" state region address email mail phone description comment note notes status category item"
	" product price cost amount quantity qty count number url label text user username customer"
	" who what when where col column field part size grade colour color group class kind level"
	" role gender sex age company department subject language word question answer message"
	" source target from to first last full team contact person species term surname firstname"
	" lastname filename account action album artist attribute author brand capital client"
	" continent county course currency definition destination domain employee event file genre"
	" host job location make model option organization origin owner parameter path place player"
	" position project property province school sku street student supplier symbol tag task"
	" topic translation unit vendor version website english naam voornaam plaats woonplaats ort"
	" stadt land datum vorname nachname kunde firma artikel bezeichnung beschreibung titel"
	" abteilung nom prénom ville pays adresse titre libellé nombre apellido apellidos ciudad"
	" país correo producto descripción nome cognome città paese cidade navn namn stad nimi"
	" kaupunki imię nazwisko nazwa miasto jméno název město név város soyad"
	" şehir nama kota имя Имя фамилия Фамилия название Название наименование"
	" Наименование город Город страна Страна ФИО Назва Місто όνομα Όνομα 名前"
	" 氏名 名称 住所 都市 姓名 城市 地址 이름 주소 도시 الاسم שם ";

/* How a row's fields compare with their columns, of which only those that are not text count. */
typedef struct Likeness
{
	int labels; /* of another kind */
	int words;  /* those of them that are no odd values, as <5 may be */
	int values; /* of the column's kind */
} Likeness;

/* Returns the kind that nearly all of a column's fields have, allowing for a header; else text. */
static SfFieldKind
usual_kind(List *rows, int width, int field)
{
	const SfSampleRow *top = linitial(rows);
	int counts[SF_FIELD_KINDS] = {0};
	SfFieldKind kind;
	int others;
	ListCell *cell;

	foreach (cell, rows)
	{
		const SfSampleRow *row = lfirst(cell);

		/* Files that were joined repeat their header. */
		if (row != top && row->len == top->len && memcmp(row->start, top->start, row->len) == 0)
			continue;
		if (sf_row_width(row) == width &&
			(row->filled > 1 || sf_row_field(row, field)->kind != SF_FIELD_TEXT || width == 1))
			counts[sf_row_field(row, field)->kind]++;
	}
	kind = counts[SF_FIELD_NUMBER] >= counts[SF_FIELD_VALUE] ? SF_FIELD_NUMBER : SF_FIELD_VALUE;
	others =
		counts[SF_FIELD_TEXT] + counts[SF_FIELD_NUMBER] + counts[SF_FIELD_VALUE] - counts[kind];
	return counts[kind] >= Max(others - 1, 1) && others <= MOST_HEADER_ROWS + counts[kind] / 5
			   ? kind
			   : SF_FIELD_TEXT;
}

/* Compares a row with the columns. */
static Likeness
compare(const SfHeading *heading, const SfSampleRow *row)
{
	Likeness likeness = {0};

	for (int i = 0; i < Min(heading->width, sf_row_width(row)); i++)
	{
		const SfSampleField *field = sf_row_field(row, i);

		if (heading->kinds[i] == SF_FIELD_TEXT || field->kind < SF_FIELD_TEXT)
			continue;
		likeness.values += field->kind == heading->kinds[i];
		likeness.labels += field->kind != heading->kinds[i];
		likeness.words +=
			field->kind == SF_FIELD_TEXT &&
			(strpbrk(field->text, "0123456789") == NULL || isalpha((unsigned char) field->text[0]));
	}
	return likeness;
}

/* Returns the traits of some text. Its words are looked up only on request, as that takes long. */
static uint32
traits_of(const char *text, bool looks_up)
{
	uint32 traits = (isupper((unsigned char) text[0]) ? CAPITALISED : 0) |
					(strlen(text) > 1 ? SEVERAL_BYTES : 0);
	const char *word = text;

	for (const char *p = text;; p++)
	{
		bool is_hump = p > text && isupper((unsigned char) *p) && islower((unsigned char) p[-1]);

		if (is_hump || !(isalpha((unsigned char) *p) || IS_HIGHBIT_SET(*p)))
		{
			if (looks_up && p > word)
				traits |= sf_is_among(word, p - word, common_names) ? COMMON_NAME : OTHER_WORD;
			word = p + !is_hump;
		}
		if (*p == '\0')
			return traits;
		traits |= (islower((unsigned char) *p) ? SMALL_LETTER : 0) |
				  (isdigit((unsigned char) *p) ? DIGIT : 0) | (*p == ' ' ? SEVERAL_WORDS : 0) |
				  (ispunct((unsigned char) *p) && strchr("@./:-", *p) != NULL ? PUNCTUATION : 0) |
				  (*p == '_' || (is_hump && !(traits & CAPITALISED)) ? JOINED_WORDS : 0);
	}
}

/* Returns what a word counts that stands above a column of text. */
static int
weigh_word(List *rows, int index, int field)
{
	const SfSampleRow *top = sf_row_at(rows, index);
	const char *name = sf_row_field(top, field)->text;
	uint32 own = traits_of(name, true);
	uint32 in_all = PG_UINT32_MAX;
	uint32 in_any = 0;
	List *distinct = NIL;
	int ncommon = 0;
	int nunlike = 0;
	int count = 0;

	/* Kansas City may well be a value, and Pet Name hardly. */
	const char *last = strrchr(name, ' ');
	bool is_phrase =
		last != NULL && (own & OTHER_WORD) &&
		!sf_is_among(last + 1, strlen(last + 1), " name id code type number date address ");

	if (strchr(name, '@') != NULL || strstr(name, "://") != NULL || name[0] == '/')
		return -NAME;
	for (int i = index + 1; i < Min(list_length(rows), index + COMPARED_ROWS); i++)
	{
		const SfSampleRow *row = sf_row_at(rows, i);
		char *value = field < sf_row_width(row) ? sf_row_field(row, field)->text : "";
		uint32 traits;

		/* Files that were joined repeat their header. */
		if (value[0] == '\0' || (sf_row_width(row) > 1 && strcmp(row->start, top->start) == 0))
			continue;
		traits = traits_of(value, (own & COMMON_NAME) && sf_count_words(value) <= 3);
		in_all &= traits;
		in_any |= traits;
		nunlike += (traits & ~own & (CAPITALISED | SMALL_LETTER | DIGIT | PUNCTUATION)) != 0;
		ncommon += (traits & COMMON_NAME) != 0;
		distinct = sf_is_taken(value, distinct) ? distinct : lappend(distinct, value);
		count++;
	}
	if (sf_is_taken(name, distinct))
		return -1;
	if (sf_count_words(name) > 3)
		return name[strlen(name) - 1] == '?' ? NAME : -(name[strlen(name) - 1] == '.');

	/* A first line of any text may be shorter than the others. */
	if (sf_row_width(top) == 1 && (in_any & SEVERAL_WORDS))
		return (own & (COMMON_NAME | JOINED_WORDS)) && !(own & PUNCTUATION) && !is_phrase ? NAME
																						  : 0;

	/* That one or two values have more words than a third is chance. */
	in_all &= ~(COMMON_NAME | JOINED_WORDS | OTHER_WORD | (count < 3 ? SEVERAL_WORDS : 0));
	if (count == 0 || (in_all & ~own) != 0 || (own & ~in_any & (CAPITALISED | JOINED_WORDS)) != 0 ||
		list_length(distinct) * 4 <= count)
		return NAME;
	if ((own & COMMON_NAME) && ncommon * 2 <= count)
		return is_phrase ? 1 : NAME;

	/* The last is a header such as a,b,c. */
	return nunlike * 2 > count || list_length(distinct) * 2 <= count ||
		   (pg_ascii_tolower(name[0]) == 'a' + field && name[1] == '\0');
}

/*
 * Returns what each of a row's numbers counts that stand above numbers. They are names if they are
 * years, or count up or down, unlike those of the next row. Others in order may be either.
 */
static int
weigh_numbers(const SfSampleRow *row)
{
	SfFieldKind first = sf_row_field(row, 0)->kind;
	double last = 0;
	int count = 0;
	int balance = 0;
	bool years = true;
	bool steps = true;

	for (int i = 0; i < sf_row_width(row); i++)
	{
		char *end;
		double number = strtod(sf_row_field(row, i)->text, &end);

		if (sf_row_field(row, i)->kind != SF_FIELD_NUMBER)
			continue;
		if (*end != '\0' || (count > 0 && number == last))
			return VALUE;
		years &= number >= 1800 && number <= 2200 && strlen(sf_row_field(row, i)->text) == 4;
		steps &= count == 0 || number == last + 1 || number == last - 1;
		balance += count++ == 0 ? 0 : number > last ? 1 : -1;
		last = number;
	}
	if (count == 0 || abs(balance) < count - 1)
		return VALUE;
	if (years || (steps && first != SF_FIELD_NUMBER && count >= (first == SF_FIELD_EMPTY ? 2 : 4)))
		return 1;
	return count >= 3 && first != SF_FIELD_NUMBER ? 0 : VALUE;
}

/* Returns whether a row is a line of dashes, as psql, sqlcmd and Markdown draw below the header. */
bool
sf_is_rule(const SfSampleRow *row)
{
	static const char *const strokes[] = {"---", "===", "-|-", "-+-", "─", "━", "═"};
	const char *p = row->start;
	bool is_drawn = false;

	/* The characters for drawing boxes are U+2500 to U+257F. */
	while (*(p += strspn(p, "-=+:|,;\t ")) == '\xe2' && (p[1] == '\x94' || p[1] == '\x95') &&
		   p[2] != '\0')
		p += 3;
	if (*p != '\0')
		return false;
	for (size_t i = 0; i < lengthof(strokes); i++)
		is_drawn |= strstr(row->start, strokes[i]) != NULL;
	return is_drawn;
}

/* Returns whether a row starts with a bar, as in a box or in Markdown. */
bool
sf_is_boxed(const SfSampleRow *row)
{
	return sf_row_width(row) > 2 && sf_row_field(row, 0)->width == 0 &&
		   (row->start[0] == '|' || strncmp(row->start, "│", 3) == 0 ||
			strncmp(row->start, "║", 3) == 0);
}

/* Returns the evidence that the row at an index is a header. */
static int
weigh_header(const SfHeading *heading, List *rows, int index)
{
	const SfSampleRow *row = sf_row_at(rows, index);
	const SfSampleRow *next = sf_row_at(rows, Min(index + 1, list_length(rows) - 1));
	Likeness likeness = compare(heading, row);
	int number = weigh_numbers(row);
	int evidence = likeness.labels + likeness.words;

	if (number > 0 && weigh_numbers(next) > 0)
		number = VALUE;

	/* The rules of a box have been taken for comments. */
	if ((sf_is_rule(next) || (sf_is_boxed(row) && next->below_blank)) &&
		(index == 0 || likeness.values == 0))
		return evidence + 2 * NAME;
	for (int i = 0; i < sf_row_width(row); i++)
	{
		SfFieldKind kind = sf_row_field(row, i)->kind;
		SfFieldKind usual = i < heading->width ? heading->kinds[i] : SF_FIELD_TEXT;

		if (kind == SF_FIELD_TEXT && usual == SF_FIELD_TEXT)
			evidence += weigh_word(rows, index, i);
		else if (kind > SF_FIELD_TEXT && (kind == usual || usual == SF_FIELD_TEXT))
			evidence += kind == SF_FIELD_NUMBER ? number : VALUE;

		/* A data frame's index has no name. */
		else if (i == 0 && kind == SF_FIELD_EMPTY && sf_row_field(next, 0)->kind != SF_FIELD_EMPTY)
			evidence++;
	}
	return evidence;
}

/* Returns whether a row has enough fields to be part of the table. */
static bool
is_wide(const SfHeading *heading, const SfSampleRow *row)
{
	return sf_row_width(row) * 2 > heading->width && !sf_is_rule(row) &&
		   row->filled + (sf_is_boxed(row) ||
						  (sf_row_width(row) == 2 && sf_row_field(row, 0)->text[0] == '\0')) >=
			   Min(heading->width, 2);
}

/* Returns whether a row has all the table's fields, with no word where its column has values. */
bool
sf_reads_as_record(const SfHeading *heading, const SfSampleRow *row)
{
	return sf_row_width(row) >= heading->width && row->filled >= Min(heading->width, 2) &&
		   compare(heading, row).labels == 0 && !sf_is_rule(row);
}

/* Returns whether it also has values, so that it cannot be a header of words. */
bool
sf_has_values(const SfHeading *heading, const SfSampleRow *row)
{
	return sf_reads_as_record(heading, row) && compare(heading, row).values > 0;
}

/* Returns whether a second row fills the gaps that the first has beside names that span columns. */
static bool
fills_gaps(const SfHeading *heading, const SfSampleRow *first, const SfSampleRow *second)
{
	int gaps = 0;

	if (sf_row_width(first) != sf_row_width(second) || compare(heading, second).values > 0)
		return false;
	for (int i = 1; i < sf_row_width(first); i++)
	{
		if (sf_row_field(first, i)->kind != SF_FIELD_EMPTY)
			continue;
		if (sf_row_field(second, i)->kind != SF_FIELD_TEXT)
			return false;
		gaps++;
	}
	return gaps >= 2 && second->filled < sf_row_width(second);
}

/* Returns whether a row below the header is more of it: a rule, units, or further names. */
static bool
continues_header(const SfHeading *heading, List *rows, int index)
{
	const SfSampleRow *row = sf_row_at(rows, index);
	Likeness likeness = compare(heading, row);

	if (sf_is_rule(row))
		return true;
	if (index + 1 == list_length(rows) || likeness.values > 0 ||
		sf_is_rule(sf_row_at(rows, index - 1)))
		return false;
	return likeness.labels >= 2 ||
		   (likeness.labels == 1 && sf_row_width(row) > 2 &&
			row->filled - sf_count_fields(row, SF_FIELD_MARKER) == 1) ||
		   (heading->proven && fills_gaps(heading, sf_row_at(rows, index - 1), row));
}

/*
 * Finds the header, if there is evidence of one above the first records. Of several rows that could
 * be it, that is the first of the fullest, or a better one that a gap sets apart. A lone line that
 * looks like a record, as in a bank statement's titles, is passed over only by such a gap.
 */
static void
find_header(SfHeading *heading, List *rows)
{
	const SfSampleRow *best = NULL;
	bool has_types = false;
	bool below_record = false;

	for (int i = 0; i < heading->width; i++)
		has_types |= heading->kinds[i] != SF_FIELD_TEXT;
	for (int i = 0; i < Min(list_length(rows), 2 * SF_MAX_TITLE_LINES); i++)
	{
		const SfSampleRow *row = sf_row_at(rows, i);
		const SfSampleRow *next = sf_row_at(rows, Min(i + 1, list_length(rows) - 1));
		bool is_record = sf_has_values(heading, row);
		bool is_remark = sf_comment_prefix(row->start) != NULL;
		int evidence;

		/* Of the lines that may be comments, only the last can be the header. */
		if (!is_wide(heading, row) || (is_remark && heading->width == 1 && row->start[1] <= ' ') ||
			(is_remark && next != row && sf_comment_prefix(next->start) &&
			 !sf_has_values(heading, next) && (row->start[1] == ' ' || row->start[1] == '#')))
			continue;
		evidence = is_record && best != NULL ? 0 : weigh_header(heading, rows, i);
		if (evidence >= NAME && (row->apart || !below_record) &&
			(best == NULL || row->filled > best->filled ||
			 (best->start[0] == '#' && !is_remark &&
			  compare(heading, row).words * 2 > compare(heading, best).words) ||
			 (row->apart && next != row && evidence >= heading->evidence)))
		{
			best = row;
			heading->first = i;
			heading->nrows = 1;
			heading->evidence = evidence;
			below_record = false;
		}
		else if (is_record && sf_has_values(heading, next))
			return;
		else
			below_record |= is_record || (sf_row_width(row) == heading->width && !is_remark &&
										  evidence < NAME && row->filled * 2 > heading->width);
		if (sf_is_boxed(row) || (!has_types && !is_remark && row->filled * 2 > heading->width &&
								 (sf_row_width(row) >= heading->width || row->filled > 2)))
			return;
	}
}

/* Returns whether a row is a title, if no header follows. A row that is merely sparse is not. */
static bool
is_title(const SfHeading *heading, const SfSampleRow *row)
{
	const SfSampleField *first = sf_row_field(row, 0);

	if (pg_strncasecmp(first->text, "sep=", 4) == 0 || (heading->width > 1 && sf_is_rule(row)))
		return true;
	if (row->start[0] == '#')
		return heading->width > 1 ? !is_wide(heading, row) : row->start[1] <= ' ';
	return heading->width > 1 &&
		   (row->filled == 0 || (row->filled == 1 && first->kind == SF_FIELD_TEXT &&
								 (sf_row_width(row) == 1 || heading->kinds[0] != SF_FIELD_TEXT)));
}

/*
 * Returns whether the first field of each row names it, below a header that is one name short. R
 * writes it so: the names are distinct, and are strings or else the rows' numbers.
 */
static bool
has_row_names(const SfHeading *heading, List *rows)
{
	const SfSampleRow *header = sf_row_at(rows, heading->first);
	List *names = NIL;
	bool has_last = false; /* else the header only lacks a trailing delimiter */

	if (heading->nrows != 1 || sf_row_width(header) != heading->width - 1 ||
		(!sf_row_field(header, 0)->quoted &&
		 pg_strcasecmp(sf_row_field(header, 0)->text, "id") == 0))
		return false;
	for (int i = heading->first + 1; i < list_length(rows); i++)
	{
		const SfSampleRow *row = sf_row_at(rows, i);
		const SfSampleField *name = sf_row_field(row, 0);

		if (sf_row_width(row) != heading->width || name->kind == SF_FIELD_EMPTY ||
			!(name->quoted || name->kind == SF_FIELD_TEXT ||
			  name->text[strspn(name->text, "0123456789")] == '\0'))
			return false;
		if (sf_row_field(row, heading->width - 1)->kind != SF_FIELD_EMPTY)
			has_last = true;
		names = lappend(names, name->text);
	}
	return has_last && sf_are_distinct(names);
}

/* Finds where the table starts in some rows, of which there is at least one. */
SfHeading
sf_find_heading(const SfGuess *guess, List *rows)
{
	const SfOptions *given =
		sf_options_parse(sf_with_option(NIL, "header", sf_option_in(guess->given, "header")));
	SfHeading heading = {.width = sf_usual_width(rows)};
	int last = list_length(rows) - 1;
	Likeness likeness;

	heading.kinds = palloc(sizeof(SfFieldKind) * heading.width);
	for (int i = 0; i < heading.width; i++)
		heading.kinds[i] = usual_kind(rows, heading.width, i);
	if (!sf_is_given(guess, "header") || given->header_count > 0)
		find_header(&heading, rows);
	while (heading.nrows == 0 && heading.first < Min(last, SF_MAX_TITLE_LINES) &&
		   is_title(&heading, sf_row_at(rows, heading.first)))
		heading.first++;
	likeness = compare(&heading, sf_row_at(rows, heading.first));
	heading.proven = heading.nrows > 0 && likeness.words > 0 && likeness.values == 0;
	if (heading.proven && heading.first > 0 &&
		is_wide(&heading, sf_row_at(rows, heading.first - 1)) &&
		fills_gaps(&heading, sf_row_at(rows, heading.first - 1), sf_row_at(rows, heading.first)))
	{
		heading.first--;
		heading.nrows++;
	}
	if (!sf_is_given(guess, "header") && sf_names_targets(guess, sf_row_at(rows, heading.first)))
	{
		heading.nrows = Max(heading.nrows, 1);
		heading.proven = true;
	}
	if (sf_is_given(guess, "skip") || given->header_count > 1)
	{
		heading.proven &= heading.first == 0;
		heading.nrows = Min(heading.nrows, 1);
		heading.first = 0;
	}
	while (heading.nrows > 0 && heading.nrows < MOST_HEADER_ROWS &&
		   heading.first + heading.nrows <= last &&
		   continues_header(&heading, rows, heading.first + heading.nrows))
		heading.nrows++;
	if (sf_is_given(guess, "header"))
		heading.nrows = (int) Min(given->header_count, last + 1 - heading.first);
	heading.row_names = sf_is_given(guess, "row_names")
							? sf_options_parse(guess->options)->row_names
							: has_row_names(&heading, rows);
	return heading;
}

/* Returns the header's names as C strings. A second row gives those that the first lacks. */
List *
sf_read_labels(List *rows, const SfHeading *heading)
{
	const SfSampleRow *first = sf_row_at(rows, heading->first);
	const SfSampleRow *last = sf_row_at(rows, heading->first + (heading->nrows > 1));
	List *labels = heading->row_names ? list_make1("") : NIL;

	for (int i = 0; i < sf_row_width(first) && heading->nrows > 0; i++)
	{
		bool below = sf_row_field(first, i)->kind == SF_FIELD_EMPTY && i < sf_row_width(last) &&
					 !sf_is_rule(last);

		labels = lappend(labels, sf_row_field(below ? last : first, i)->text);
	}
	return labels;
}
