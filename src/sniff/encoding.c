/*
 * encoding.c
 *		Guessing a file's encoding from its words that are not ASCII.
 *
 * uchardet names the encoding of text that is not UTF-8. It is good on Cyrillic and CJK, but
 * confuses the Latin code pages, so those are told apart by the alphabets of their languages.
 */
#include "postgres.h"

#include <uchardet/uchardet.h>

#include "catalog/namespace.h"
#include "lib/stringinfo.h"
#include "port/pg_bswap.h"

#include "common/printable.h"
#include "core/parse_datetime.h"
#include "sniff/sample.h"

#define HEAD_SIZE 65536
#define MOST_EVIDENCE (256 * 1024)

/* uchardet names no multibyte encoding for fewer bytes, so it is given shorter text twice. */
#define LEAST_EVIDENCE 12

/* The server has no such encoding. */
#define UNSUPPORTED (-1)

/* Returns whether text has one of the bytes that ISO's encodings leave to control characters. */
static bool
has_controls(const char *text)
{
	while (*text != '\0' && (*text & 0xe0) != 0x80)
		text++;
	return *text != '\0';
}

/*
 * Returns whether text has MacCyrillic's capitals, or its last three letters where WIN1251 would
 * have a capital within a word. The two encodings share the other small letters.
 */
static bool
has_mac_letters(const char *text)
{
	for (const unsigned char *p = (const unsigned char *) text; *p != '\0'; p++)
		if (p[0] >= 0xe0 && p[1] >= 0xdd && p[1] < 0xe0)
			return true;
	return has_controls(text);
}

/* Returns whether text has the letters that KOI8-U has in place of KOI8-R's lines for boxes. */
static bool
has_ukrainian_letters(const char *text)
{
	return strpbrk(text, "\xa4\xa6\xa7\xad\xb4\xb6\xb7\xbd") != NULL;
}

/*
 * uchardet's names for all but Latin text. Of several rows with one name, the first under which
 * the text converts counts, if the text also passes its test.
 */
static const struct
{
	const char *name;
	int encoding;
	bool (*test)(const char *text);
} charsets[] = {
	{"SHIFT_JIS", PG_SJIS, NULL},
	{"EUC-JP", PG_EUC_JP, NULL},
	{"GB18030", PG_GBK, NULL},
	{"GB18030", PG_GB18030, NULL},
	{"BIG5", PG_BIG5, NULL},
	{"EUC-TW", PG_EUC_TW, NULL},
	{"EUC-KR", PG_EUC_KR, NULL},
	{"UHC", PG_EUC_KR, NULL},
	{"UHC", PG_UHC, NULL},
	{"WINDOWS-1251", PG_WIN1251, NULL},
	{"MAC-CYRILLIC", UNSUPPORTED, has_mac_letters},
	{"MAC-CYRILLIC", PG_WIN1251, NULL},
	{"KOI8-R", PG_KOI8U, has_ukrainian_letters},
	{"KOI8-R", PG_KOI8R, NULL},
	{"IBM855", UNSUPPORTED, NULL},
	{"IBM866", PG_WIN866, NULL},
	{"ISO-8859-5", PG_ISO_8859_5, NULL},
	{"ISO-8859-7", PG_ISO_8859_7, NULL},
	{"WINDOWS-1253", PG_WIN1253, NULL},
	{"WINDOWS-1255", PG_WIN1255, NULL},
	{"ISO-8859-8", PG_WIN1255, NULL},
	{"WINDOWS-1256", PG_WIN1256, NULL},
	{"ISO-8859-6", PG_ISO_8859_6, NULL},
	{"TIS-620", PG_WIN874, NULL},
	{"ISO-8859-11", PG_WIN874, NULL},
};

/* The letters beyond ASCII of languages, in UTF-8. On a tie the first code page wins. */
static const struct
{
	int encodings[2]; /* of Windows, and of ISO if that has the letters elsewhere */
	const char *letters;
} alphabets[] = {
	{{PG_WIN1252}, "àâæçéèêëîïôœùûüÿÀÂÆÇÉÈÊËÎÏÔŒÙÛÜäößÄÖ"},
	{{PG_WIN1252}, "áàâãçéèêíìïñóòôõúùüªºÁÀÂÃÇÉÈÊÍÌÑÓÒÔÕÚÙÜ¿¡"},
	{{PG_WIN1254}, "âçğıîöşûüÂÇĞİÎÖŞÛÜ"},
	{{PG_WIN1252}, "åäæöøéüáðíóúýþÅÄÆÖØÉÜÁÐÍÓÚÝÞ"},
	{{PG_WIN1252}, "äöõüšžÄÖÕÜŠŽ"},
	{{PG_WIN1250, PG_LATIN2}, "ąćęłńóśźżĄĆĘŁŃÓŚŹŻ"},
	{{PG_WIN1250, PG_LATIN2}, "áäčďéěíĺľňóôŕřšťúůýžÁÄČĎÉĚÍĹĽŇÓÔŔŘŠŤÚŮÝŽ"},
	{{PG_WIN1250}, "áéíóöőúüűÁÉÍÓÖŐÚÜŰ"},
	{{PG_WIN1250, PG_LATIN2}, "čćđšžČĆĐŠŽ"},
	{{PG_WIN1250}, "ăâîşţĂÂÎŞŢ"},
	{{PG_WIN1257}, "ąčęėįšųūžĄČĘĖĮŠŲŪŽ"},
	{{PG_WIN1257}, "āčēģīķļņšūžĀČĒĢĪĶĻŅŠŪŽ"},
};

/* What the bytes that are not ASCII are like. */
typedef struct ByteCounts
{
	int utf8;    /* valid characters */
	int invalid; /* bytes that are part of none */
	int latin;   /* those of them that stand as accents or signs do in Latin text */
} ByteCounts;

/* Returns whether no encoding has a byte within a character. GB18030 has digits there. */
static bool
ends_word(char c)
{
	return (unsigned char) c <= ';' && !isdigit((unsigned char) c);
}

/* Adds the words that are not ASCII to the evidence, and returns how many bytes it has used. */
static size_t
keep_foreign_words(const char *bytes, size_t len, bool last, StringInfo evidence)
{
	size_t start = 0;
	bool foreign = false;

	for (size_t i = 0; i < len; i++)
	{
		foreign |= IS_HIGHBIT_SET(bytes[i]) != 0;
		if (!ends_word(bytes[i]) && !(last && i + 1 == len))
			continue;
		if (foreign)
			appendBinaryStringInfo(evidence, bytes + start, (int) (i + 1 - start));
		start = i + 1;
		foreign = false;
	}
	return len - start > MOST_EVIDENCE ? len : start;
}

/* Returns whether the two bytes from p on are ASCII letters. */
static bool
are_letters(const char *p)
{
	return sf_is_letter(p[0]) && sf_is_letter(p[1]);
}

/*
 * Returns whether the byte at an index is WIN1252's sign for a currency, a unit or the like, with
 * nothing but ASCII near it. Few characters of other scripts stand so.
 */
static bool
is_lone_sign(const StringInfoData *evidence, int index)
{
	for (int i = index - 1; i >= Max(index - 2, 0) && !ends_word(evidence->data[i]); i--)
		if (IS_HIGHBIT_SET(evidence->data[i]))
			return false;
	for (int i = index + 1; i < Min(index + 3, evidence->len) && !ends_word(evidence->data[i]); i++)
		if (IS_HIGHBIT_SET(evidence->data[i]))
			return false;
	return strchr("\x80\x96\x97\xa0\xa2\xa3\xa5\xa7\xa9\xae\xb0\xb1\xb2\xb3\xb5\xbc\xbd\xbe\xd7",
				  evidence->data[index]) != NULL;
}

/* Counts the bytes of the evidence. */
static ByteCounts
count_bytes(const StringInfoData *evidence)
{
	ByteCounts counts = {0};

	for (int i = 0, len; i < evidence->len; i += Max(len, 1))
	{
		const char *p = evidence->data + i;

		len = IS_HIGHBIT_SET(*p) ? pg_encoding_verifymbchar(PG_UTF8, p, evidence->len - i) : 1;
		counts.utf8 += len > 1;
		counts.invalid += len < 0;
		counts.latin += len < 0 && ((i >= 2 && are_letters(p - 2)) || are_letters(p + 1) ||
									is_lone_sign(evidence, i));
	}
	return counts;
}

/* Returns whether the evidence has only characters that an encoding defines. */
static bool
converts(const StringInfoData *evidence, int encoding)
{
	Oid conversion = FindDefaultConversionProc(encoding, PG_UTF8);
	int size = evidence->len * MAX_CONVERSION_GROWTH + 1;
	bool is_iso = (encoding >= PG_LATIN1 && encoding <= PG_LATIN10) ||
				  (encoding >= PG_ISO_8859_5 && encoding <= PG_ISO_8859_8);

	return OidIsValid(conversion) && !(is_iso && has_controls(evidence->data)) &&
		   pg_do_encoding_conversion_buf(conversion, encoding, PG_UTF8,
										 (unsigned char *) evidence->data, evidence->len,
										 palloc(size), size, true) == evidence->len;
}

/* Returns the row of charsets for what uchardet names, or -1 if none fits, as for Latin text. */
static int
ask_uchardet(const StringInfoData *evidence)
{
	uchardet_t detector = uchardet_new();
	char name[NAMEDATALEN];

	for (int i = evidence->len < LEAST_EVIDENCE ? 2 : 1; i > 0; i--)
		uchardet_handle_data(detector, evidence->data, evidence->len);
	uchardet_data_end(detector);
	strlcpy(name, uchardet_get_charset(detector), sizeof(name));
	uchardet_delete(detector);
	for (int i = 0; i < (int) lengthof(charsets); i++)
		if (pg_strcasecmp(name, charsets[i].name) == 0 &&
			(charsets[i].test == NULL || charsets[i].test(evidence->data)) &&
			(charsets[i].encoding == UNSUPPORTED || converts(evidence, charsets[i].encoding)))
			return i;
	return -1;
}

/*
 * Returns the Latin code page under which the letters within words are all of one language, or else
 * WIN1252. Western names in several languages could pass for a few of another's letters, so
 * it takes four, or one that is rare or no letter in the West.
 */
static int
choose_latin(const StringInfoData *evidence)
{
	char seen[128 + 1] = "";
	size_t count = 0;
	bool may_be_western = true;

	/* Where Czech has two of its letters, the West has vowels that only end words. */
	for (const char *p = evidence->data; (p = strpbrk(p, "\xec\xf9")) != NULL; p++)
		may_be_western &= !sf_is_letter(p[1]);
	for (const char *p = evidence->data; *p != '\0'; p++)
		if (IS_HIGHBIT_SET(*p) && strchr(seen, *p) == NULL &&
			strchr("\x80\x84\x85\x91\x92\x93\x94\x96\x97\x99\xa0\xa7\xab\xb0\xb4\xb5\xb7\xbb\xd7",
				   *p) == NULL &&
			((uint8) *p >= 0xc0 || are_letters(p + 1) || IS_HIGHBIT_SET(p[1]) ||
			 (p > evidence->data && sf_is_letter(p[-1]) && sf_is_letter(p[1]))))
			seen[count++] = *p;
	if (count < 4 && strpbrk(seen, "\x8c\x8d\x8f\x9a\x9d\x9e\x9f\xa3\xa5\xaf\xb1\xb3\xb6\xb9\xba"
								   "\xbc\xbe\xbf\xf0\xfd\xfe") == NULL)
		return PG_WIN1252;
	for (size_t i = 0; i < lengthof(alphabets); i++)
		for (int j = 0; j < 2 && alphabets[i].encodings[j] != 0; j++)
		{
			int encoding = alphabets[i].encodings[j];
			unsigned char *letters = (unsigned char *) alphabets[i].letters;

			letters = pg_do_encoding_conversion(letters, (int) strlen((char *) letters), PG_UTF8,
												encoding);
			if (strspn(seen, (char *) letters) == count && converts(evidence, encoding) &&
				(may_be_western || encoding != PG_WIN1252))
				return encoding;
		}
	return PG_WIN1252;
}

/*
 * Returns whether Latin text is in a code page of DOS, which has its accents where WIN1252 has no
 * character, or punctuation that cannot follow a letter or stand within a word.
 */
static bool
has_dos_letters(const char *text)
{
	/* Text with an opening quotation mark may just lack the space beside another. */
	const char *marks = strchr(text, '\x93') != NULL ? "\x82\x87\x88" : "\x82\x87\x88\x84\x94";

	for (const char *p = text; (p = strpbrk(p, marks)) != NULL; p++)
		if (p > text && sf_is_letter(p[-1]) && (*p == '\x82' || sf_is_letter(p[1])))
			return true;
	return strpbrk(text, "\x81\x8d\x8f\x90\x9d") != NULL;
}

/*
 * Returns the likeliest encoding, or else -1 and the name of one that the server lacks. Text that
 * is mostly UTF-8 stays so, as any other encoding would garble most of it. Latin text is taken to
 * be in the database's encoding if it could not be converted to that, and is valid in it.
 */
static int
choose_encoding(const StringInfoData *evidence, const char **unsupported)
{
	ByteCounts counts = count_bytes(evidence);
	int own = GetDatabaseEncoding();
	int encoding;
	int row;

	if (counts.utf8 >= counts.invalid)
		return PG_UTF8;
	row = counts.latin * 2 > counts.invalid ? -1 : ask_uchardet(evidence);
	encoding = row >= 0 ? charsets[row].encoding : choose_latin(evidence);
	if (encoding == UNSUPPORTED || (encoding == PG_WIN1252 && has_dos_letters(evidence->data)))
	{
		*unsupported = row >= 0 ? charsets[row].name : "CP850 or a similar code page";
		return UNSUPPORTED;
	}
	if (row < 0 && !OidIsValid(FindDefaultConversionProc(encoding, own)) && converts(evidence, own))
		return own;
	return encoding;
}

/* Returns the same for some lines, or -1 if they are all ASCII. */
int
sf_detect_encoding(const char *bytes, size_t len, const char **unsupported)
{
	StringInfo evidence = makeStringInfo();

	keep_foreign_words(bytes, len, false, evidence);
	return evidence->len > 0 ? choose_encoding(evidence, unsupported) : -1;
}

/* Returns the foreign words of an input's head, and more until there are so many bytes of them. */
static StringInfo
gather_evidence(SfInput *input, int wanted)
{
	StringInfo evidence = makeStringInfo();
	bool more;

	do
	{
		more = sf_fill_input(input, sf_input_len(input) + HEAD_SIZE);
		input->start +=
			keep_foreign_words(sf_input_next(input), sf_input_len(input), !more, evidence);
	} while (more && evidence->len < wanted);
	return evidence;
}

/* Returns whether some bytes are all code points of four bytes each, with ASCII among them. */
static bool
are_code_points(const char *bytes, size_t len, bool swapped)
{
	bool has_ascii = false;

	for (size_t i = 0; i + sizeof(uint32) <= len; i += sizeof(uint32))
	{
		uint32 code;

		memcpy(&code, bytes + i, sizeof(code));
		code = swapped ? pg_bswap32(code) : code;
		if (!is_valid_unicode_codepoint(code))
			return false;
		has_ascii |= code < 0x80;
	}
	return has_ascii;
}

/*
 * Returns whether an input that starts with these bytes is in UTF-32, which no scan reads. Its
 * little-endian byte order mark looks like that of UTF-16 followed by a NUL.
 */
bool
sf_is_utf32(const SfInput *input, const char *start, size_t len)
{
	len = Min(len, SF_SIGNATURE_SIZE);
	if (input->bom_len == sizeof(uint16))
		return len > 0 && start[0] == '\0';
	return are_code_points(start, len, false) || are_code_points(start, len, true);
}

/* Returns the encoding that a byte order mark or the pattern of UTF-16 shows, or -1. */
static int
evident_encoding(SfInput *input)
{
	sf_fill_input(input, HEAD_SIZE);
	return input->bom_len > 0 ? input->encoding
							  : sf_recognise_utf16(sf_input_next(input), sf_input_len(input));
}

/* Returns whether a file shows that it is not in an encoding other than UTF-8. */
static bool
contradicts(const SfGuess *guess, SfInput *input, int encoding)
{
	int evident = evident_encoding(input);
	ByteCounts counts;

	if (evident >= 0 || encoding >= SF_UTF16LE)
		return evident != encoding && sf_input_len(input) > 0;
	counts = count_bytes(gather_evidence(input, guess->sample_rows == 0));
	return counts.utf8 > 0 && counts.invalid == 0;
}

/* Most encodings take any bytes, so they would garble a pattern's other files without a fault. */
static void
refuse_mixture(const SfGuess *guess, int encoding)
{
	SfGuess other = *guess;
	SfFileWalk walk = sf_begin_walk(&other, false);

	while (sf_walk_on(&walk))
	{
		MemoryContext outer = MemoryContextSwitchTo(walk.scratch);

		if (strcmp(sf_name_file(&other), sf_name_file(guess)) != 0 &&
			contradicts(guess, walk.input, encoding))
			ereport(ERROR, (errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
							errmsg("file looks like %s, but %s %s", sf_encoding_name(encoding),
								   sf_name_file(&other),
								   encoding >= SF_UTF16LE ? "does not" : "is Unicode"),
							errhint(walk.input->member != NULL
										? "Choose members of one encoding with archive_members."
										: "Narrow the pattern to files of one encoding.")));
		MemoryContextSwitchTo(outer);
	}
}

/* Returns the longest of the first few words of the evidence, decoded, so that it can be judged. */
static char *
decode_word(const StringInfoData *evidence, int encoding)
{
	const char *best = evidence->data;
	int best_len = 0;
	SfOptions options = {.encoding = encoding, .encoding_given = true};
	SfInput *input = sf_input_create();

	for (int i = 0, start = 0; i < evidence->len && start < SF_SHOWN_BYTES; i++)
		if (ends_word(evidence->data[i]) || i + 1 == evidence->len)
		{
			int len = i - start + !ends_word(evidence->data[i]);

			if (len > best_len)
				best = evidence->data + start;
			best_len = Max(best_len, len);
			start = i + 1;
		}
	options.invalid_bytes = SF_INVALID_REPLACE;
	sf_input_open_bytes(input, &options, best, best_len);
	sf_fill_input(input, (size_t) 2 * SF_SHOWN_BYTES);
	best = sf_input_next(input) + strspn(sf_input_next(input), "|^~[");
	return sf_excerpt(best, strcspn(best, "|^~]"));
}

/* Raises the error for a file in an encoding that the server lacks. */
static void
refuse_encoding(const char *name)
{
	ereport(ERROR, (errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
					errmsg("file looks like %s, which is not supported", name),
					errhint("Convert it to UTF-8, for example with iconv. If it is in another "
							"encoding, set encoding.")));
}

/* Sets the option encoding from the file's start or from all of it. Returns whether it changed. */
bool
sf_guess_encoding(SfGuess *guess, bool whole_file)
{
	SfInput *input;
	int encoding;

	if (sf_is_given(guess, "encoding"))
		return false;
	input = sf_open_file(guess, false);
	encoding = evident_encoding(input);
	if (sf_is_utf32(input, sf_input_next(input), sf_input_len(input)))
		refuse_encoding("UTF-32");
	guess->foreign_word = NULL;
	if (encoding < 0)
	{
		const char *unsupported = NULL;
		StringInfo evidence;

		if (memmem(sf_input_next(input), sf_input_len(input), "\0\0", 2) != NULL)
			ereport(ERROR, (errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
							errmsg("file holds NUL bytes, and is not text in UTF-16"),
							errhint("Save it as csv in UTF-8.")));

		/* This one is all ASCII, with an escape sequence before each run of Japanese. */
		if (memmem(sf_input_next(input), sf_input_len(input), "\x1b$B", 3) != NULL)
			refuse_encoding("ISO-2022-JP");
		evidence = gather_evidence(input, whole_file ? MOST_EVIDENCE : 0);
		encoding = choose_encoding(evidence, &unsupported);
		if ((encoding != PG_UTF8 || unsupported != NULL) && guess->usual_encoding != PG_SQL_ASCII &&
			guess->usual_encoding != PG_UTF8)
			encoding = guess->usual_encoding;
		else if (unsupported != NULL)
			refuse_encoding(unsupported);
		else if (encoding != PG_UTF8)
			guess->foreign_word = decode_word(evidence, encoding);
	}
	sf_discard_input(input);
	if (encoding != PG_UTF8)
		refuse_mixture(guess, encoding);
	return sf_guess_option(guess, "encoding", sf_encoding_name(encoding));
}
