/*
 * encoding.c
 *		Guessing a file's encoding from its words that are not ASCII.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "common/printable.h"
#include "input/files.h"
#include "input/input.h"
#include "input/signature.h"
#include "sniff/guess.h"

#define HEAD_SIZE 65536
#define MOST_EVIDENCE (256 * 1024)

/* An encoding of two bytes a character, and the first bytes of the characters in daily use. */
typedef struct Script
{
	int encoding;
	uint8 least_second;
	uint8 common[3][2];
} Script;

/* On a tie the first wins, so those with the narrower ranges come first. */
static const Script scripts[] = {
	{PG_EUC_KR, 0xA1, {{0xA1, 0xA1}, {0xB0, 0xC8}}},
	{PG_EUC_JP, 0xA1, {{0xA1, 0xA1}, {0xA3, 0xA5}, {0xB0, 0xCF}}},
	{PG_GBK, 0xA1, {{0xA1, 0xA3}, {0xB0, 0xD7}}},
	{PG_BIG5, 0x40, {{0xA1, 0xC6}}},
	{PG_SJIS, 0x40, {{0x81, 0x83}, {0x88, 0x98}}},
};

/* Moves the words that are not ASCII to the evidence. No second byte is as low as a digit. */
static void
keep_foreign_words(SfInput *input, bool last, StringInfo evidence)
{
	const char *bytes = sf_input_next(input);
	size_t len = sf_input_len(input);
	size_t start = 0;
	bool foreign = false;

	for (size_t i = 0; i < len; i++)
	{
		foreign |= IS_HIGHBIT_SET(bytes[i]) != 0;
		if ((unsigned char) bytes[i] > '9' && !(last && i + 1 == len))
			continue;
		if (foreign)
			appendBinaryStringInfo(evidence, bytes + start, (int) (i + 1 - start));
		start = i + 1;
		foreign = false;
	}
	input->start += len - start > MOST_EVIDENCE ? len : start;
}

/* Counts the characters of several bytes that are valid UTF-8, and the bytes that are not. */
static void
count_utf8(const StringInfoData *evidence, int *valid, int *invalid)
{
	*valid = *invalid = 0;
	for (int i = 0, len; i < evidence->len; i += Max(len, 1))
	{
		len = pg_encoding_verifymbchar(PG_UTF8, evidence->data + i, evidence->len - i);
		*valid += len > 1;
		*invalid += len < 0;
	}
}

/*
 * The share of characters that are common ones and follow another. An accented letter and the one
 * after it often make a valid character too, but seldom two in a row.
 */
static double
rate_script(const Script *script, const StringInfoData *evidence)
{
	const uint8 *bytes = (const uint8 *) evidence->data;
	int total = 0;
	int common = 0;
	int before = 1;

	for (int i = 0, len; i < evidence->len; i += len, before = len)
	{
		len =
			IS_HIGHBIT_SET(bytes[i])
				? pg_encoding_verifymbchar(script->encoding, evidence->data + i, evidence->len - i)
				: 1;
		if (len < 0)
			return 0;
		total += IS_HIGHBIT_SET(bytes[i]) != 0;
		if (len != 2 || bytes[i + 1] < script->least_second ||
			(before != 2 && !IS_HIGHBIT_SET(bytes[i + 2])))
			continue;
		for (size_t range = 0; range < lengthof(script->common); range++)
			common += bytes[i] >= script->common[range][0] && bytes[i] <= script->common[range][1];
	}
	return (double) common / Max(total, 1);
}

/* Cyrillic has whole words of high bytes. LATIN1 takes the five bytes that WIN1252 lacks. */
static int
choose_single_byte(const StringInfoData *evidence)
{
	const uint8 *bytes = (const uint8 *) evidence->data;
	int high = 0;
	int in_words = 0;
	bool undefined = false;

	for (int i = 0; i < evidence->len; i++)
	{
		high += IS_HIGHBIT_SET(bytes[i]) != 0;
		in_words += i >= 2 && bytes[i] >= 0xC0 && bytes[i - 1] >= 0xC0 && bytes[i - 2] >= 0xC0;
		undefined |= bytes[i] != 0 && strchr("\x81\x8d\x8f\x90\x9d", bytes[i]) != NULL;
	}
	if (in_words * 3 > high)
		return PG_WIN1251;
	return undefined ? PG_LATIN1 : PG_WIN1252;
}

/* The likeliest encoding. Text that is mostly UTF-8 stays so: any other would garble the most. */
static int
choose_encoding(const StringInfoData *evidence)
{
	int best = -1;
	double best_rate = 0.7;
	int valid;
	int invalid;

	count_utf8(evidence, &valid, &invalid);
	if (valid >= invalid)
		return PG_UTF8;
	for (size_t i = 0; i < lengthof(scripts); i++)
	{
		double rate = rate_script(&scripts[i], evidence);

		if (rate > best_rate)
		{
			best = scripts[i].encoding;
			best_rate = rate;
		}
	}
	return best >= 0 ? best : choose_single_byte(evidence);
}

/* A legacy encoding that the server cannot convert gives way to the database's own. */
static int
make_readable(int encoding)
{
	int own = GetDatabaseEncoding();

	if (encoding == PG_UTF8 || own == PG_SQL_ASCII ||
		OidIsValid(FindDefaultConversionProc(encoding, own)))
		return encoding;
	return own;
}

/* Reads an input's head, and returns whether more may follow. */
static bool
fill_head(SfInput *input)
{
	bool more = true;

	while (more && sf_input_len(input) < HEAD_SIZE)
		more = sf_input_fill(input, HEAD_SIZE) > 0;
	return more;
}

/* The foreign words of the head, and of what follows until there are so many bytes of them. */
static StringInfoData
gather_evidence(SfInput *input, bool more, int wanted)
{
	StringInfoData evidence;

	initStringInfo(&evidence);
	keep_foreign_words(input, !more, &evidence);
	while (more && evidence.len < wanted)
	{
		CHECK_FOR_INTERRUPTS();
		more = sf_input_fill(input, HEAD_SIZE) > 0;
		keep_foreign_words(input, !more, &evidence);
	}
	return evidence;
}

/* The encoding of an input that has no byte order mark. */
static int
examine(SfInput *input, bool whole_file)
{
	StringInfoData evidence;
	bool more = fill_head(input);
	int encoding = sf_recognise_utf16(sf_input_next(input), sf_input_len(input));

	if (encoding >= 0)
		return encoding;
	if (memmem(sf_input_next(input), sf_input_len(input), "\0\0", 2) != NULL)
		ereport(ERROR, (errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
						errmsg("file holds NUL bytes, and is not text in UTF-16"),
						errhint("Save it as csv in UTF-8.")));

	evidence = gather_evidence(input, more, whole_file ? MOST_EVIDENCE : 0);
	return make_readable(choose_encoding(&evidence));
}

/* Has a file a byte order mark, or are its first words that are not ASCII in UTF-8? */
static bool
is_unicode(SfInput *input, bool whole_file)
{
	bool more = fill_head(input);
	StringInfoData evidence =
		gather_evidence(input, more, whole_file && input->bom_len == 0 ? 1 : 0);
	int valid;
	int invalid;

	count_utf8(&evidence, &valid, &invalid);
	pfree(evidence.data);
	return input->bom_len > 0 || (valid > 0 && invalid == 0);
}

/* Is a file in this kind of UTF-16, or empty? */
static bool
is_in_utf16(SfInput *input, int encoding)
{
	fill_head(input);
	if (input->bom_len > 0)
		return input->encoding == encoding;
	return sf_input_len(input) == 0 ||
		   sf_recognise_utf16(sf_input_next(input), sf_input_len(input)) == encoding;
}

/* Most encodings take any bytes, so they would garble a pattern's other files without a fault. */
static void
refuse_mixture(const SfGuess *guess, SfInput *input, int encoding)
{
	SfOptions raw = {.encoding = PG_SQL_ASCII};
	ListCell *cell;

	foreach (cell, guess->files)
	{
		const char *path = ((SfFile *) lfirst(cell))->path;

		if (path == guess->path)
			continue;
		sf_input_open(input, &raw, path);
		if (encoding >= SF_UTF16LE ? !is_in_utf16(input, encoding)
								   : is_unicode(input, guess->sample_rows == 0))
			ereport(ERROR,
					(errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
					 errmsg("file looks like %s, but \"%s\" %s", sf_encoding_name(encoding),
							sf_printable(path), encoding >= SF_UTF16LE ? "does not" : "is Unicode"),
					 errhint("Narrow the pattern to files of one encoding.")));
	}
}

/* Sets the option encoding from the file's start or from all of it. Returns whether it changed. */
bool
sf_guess_encoding(SfGuess *guess, bool whole_file)
{
	SfOptions raw = {.encoding = PG_SQL_ASCII};
	SfInput *input;
	int encoding;

	if (sf_is_given(guess, "encoding"))
		return false;
	input = sf_input_create();
	sf_input_open(input, &raw, guess->path);
	encoding = input->bom_len > 0 ? input->encoding : examine(input, whole_file);
	if (encoding != PG_UTF8)
		refuse_mixture(guess, input, encoding);
	sf_input_close(input);
	return sf_guess_option(guess, "encoding", sf_encoding_name(encoding));
}
