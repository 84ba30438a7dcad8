/*
 * signature.c
 *		Files that are not text, and UTF-16 with no byte order mark, known by their first bytes.
 */
#include "postgres.h"

#include "common/options.h"
#include "input/signature.h"

/* A string literal that may hold NULs, and its length. */
#define BYTES(literal) literal, sizeof(literal) - 1

static const char save_as_csv[] = "Save the sheet as CSV.";

typedef struct Signature
{
	const char *magic;
	size_t magic_len;
	const char *mark; /* must also stand somewhere after it */
	size_t mark_len;
	SfFileKind kind;
} Signature;

/* The first that fits counts. Text may begin with printable magic, so that needs a mark too. */
static const Signature signatures[] = {
	{BYTES("PK\3\4"), BYTES("opendocument.spreadsheet"), {"an .ods spreadsheet", save_as_csv}},
	{BYTES("PK\3\4"), BYTES("\0xl/"), {"an Excel workbook (.xlsx)", save_as_csv}},
	{BYTES("PK\3\4"), BYTES("[Content_Types].xml"), {"an Excel workbook (.xlsx)", save_as_csv}},
	{BYTES("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
	 BYTES(""),
	 {"an Excel workbook (.xls)", save_as_csv}},
	{BYTES("PAR1\x15"), BYTES(""), {"a Parquet file", "Convert it to CSV."}},
	{BYTES("7z\xbc\xaf\x27\x1c"), BYTES(""), {"a .7z archive", "Unpack it."}},
	{BYTES("PGCOPY\n\xff\r\n\0"), BYTES(""), {"in COPY's binary format", "Set format 'binary'."}},
	{BYTES(""),
	 BYTES("\0ustar"),
	 {"a tar archive", "Unpack it, or read it with program 'tar -xOf FILE'."}},
};

/* What a file that starts with these bytes is; NULL if it may be text. */
const SfFileKind *
sf_recognise_file(const char *start, size_t len)
{
	len = Min(len, SF_SIGNATURE_SIZE);
	for (size_t i = 0; i < lengthof(signatures); i++)
	{
		const Signature *signature = &signatures[i];

		if (len >= signature->magic_len &&
			memcmp(start, signature->magic, signature->magic_len) == 0 &&
			memmem(start, len, signature->mark, signature->mark_len) != NULL)
			return &signature->kind;
	}
	return NULL;
}

/* Is a file that starts with these bytes a spreadsheet? */
bool
sf_is_spreadsheet(const char *start, size_t len)
{
	const SfFileKind *kind = sf_recognise_file(start, len);

	return kind != NULL && kind->advice == save_as_csv;
}

/*
 * SF_UTF16LE, SF_UTF16BE or -1. Delimiters and line ends are ASCII in any language, so a good share
 * of the units have a zero high byte, and hardly any a zero low byte.
 */
int
sf_recognise_utf16(const char *start, size_t len)
{
	size_t units = Min(len, SF_SIGNATURE_SIZE) / 2;
	size_t zeros[2] = {0, 0};

	for (size_t i = 0; i < units * 2; i++)
		zeros[i % 2] += start[i] == '\0';
	for (int high = 0; high < 2; high++)
		if (zeros[high] >= 2 && zeros[high] * 4 > units && zeros[!high] * 8 < zeros[high])
			return high == 1 ? SF_UTF16LE : SF_UTF16BE;
	return -1;
}
