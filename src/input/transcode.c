/*
 * transcode.c
 *		The stage that turns a file's encoding into the server's.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "fmgr.h"

#include "input/transcode.h"

#define RAW_SIZE 16384

/* Bad bytes past this many in one buffer are still refused, but reported as NULs. */
#define MAX_REMEMBERED (512 * 1024)

struct SfTranscoder
{
	SfStream stream;
	SfStream *below;
	int encoding;
	FmgrInfo conversion;     /* fn_oid is zero if bytes are only verified */
	bool joins_pairs;        /* two characters may become one, so they must be converted together */
	const char *replacement; /* for bad bytes, or NULL to mark them */
	SfPending pending;
	uint64 offset; /* of converted[0] in the output */
	char *out;     /* the end of what is in converted */
	SfBadBytes *bad;
	int nbad;
	int bad_capacity;
	size_t nraw;
	char raw[RAW_SIZE];
	char converted[RAW_SIZE * MAX_CONVERSION_GROWTH + 1];
};

/* Do bytes in this encoding have to change? */
static bool
needs_conversion(int encoding)
{
	return encoding != GetDatabaseEncoding() && encoding != PG_SQL_ASCII &&
		   GetDatabaseEncoding() != PG_SQL_ASCII;
}

/* Can the splitter not take these bytes as they are, and verify the non-ASCII ones on their own? */
bool
sf_needs_transcoder(int encoding, bool replace)
{
	return replace || needs_conversion(encoding) || PG_ENCODING_IS_CLIENT_ONLY(encoding);
}

/* What is wrong at p, where conversion or verification stopped. */
SfBadBytes
sf_describe_bad_bytes(int encoding, const char *p, size_t len)
{
	SfBadBytes bad = {.nreplaced = 1};
	int announced;

	len = Min(len, sizeof(bad.bytes));
	memcpy(bad.bytes, p, len);
	announced = pg_encoding_mblen(encoding, bad.bytes);
	bad.nshown = (uint8) Min((size_t) announced, len);
	bad.untranslatable = *p != '\0' && pg_encoding_verifymbchar(encoding, p, (int) len) > 0;

	/*
	 * The server lets any byte end a character of BIG5, GBK or UHC, but no real one ends below '@'.
	 * A line end, quote or delimiter must not vanish with a stray first byte.
	 */
	if (bad.untranslatable && (bad.nshown != 2 || (unsigned char) p[1] >= '@'))
		bad.nreplaced = bad.nshown;
	while (encoding == PG_UTF8 && bad.nreplaced < bad.nshown && (p[bad.nreplaced] & 0xc0) == 0x80)
		bad.nreplaced++;
	return bad;
}

/* Marks or replaces the bad bytes at p, and returns how many they are. */
static size_t
take_bad_bytes(SfTranscoder *self, const char *p, const char *end)
{
	SfBadBytes bad = sf_describe_bad_bytes(self->encoding, p, (size_t) (end - p));

	if (self->replacement != NULL)
	{
		const char *next = p;

		/* NULs are dropped. They come in long runs, as in a log that was truncated while open. */
		while (next < end && *next == '\0')
			next++;
		if (next > p)
			return (size_t) (next - p);
		self->out = stpcpy(self->out, self->replacement);
		return bad.nreplaced;
	}

	bad.offset = self->offset + (uint64) (self->out - self->converted);
	*self->out++ = '\0';
	if (self->nbad == self->bad_capacity && self->nbad < MAX_REMEMBERED)
	{
		self->bad_capacity *= 2;
		self->bad = repalloc(self->bad, self->bad_capacity * sizeof(SfBadBytes));
	}
	if (self->nbad < self->bad_capacity)
		self->bad[self->nbad++] = bad;
	return bad.nreplaced;
}

/* Are the eight bytes at p all ASCII, and none NUL? */
static inline bool
is_plain_word(const char *p)
{
	const uint64 ones = UINT64CONST(0x0101010101010101);
	uint64 word;

	memcpy(&word, p, sizeof(word));
	return ((word | (word - ones)) & (ones << 7)) == 0;
}

/* Copies the ASCII at p, which is the same in every encoding, and returns its end. */
static const char *
take_ascii(SfTranscoder *self, const char *p, const char *end)
{
	char *out = self->out;

	for (; end - p >= 8 && is_plain_word(p); p += 8, out += 8)
		memcpy(out, p, 8);
	while (p < end && (signed char) *p > 0)
		*out++ = *p++;
	self->out = out;
	return p;
}

/* Converts characters from p up to the next stretch of ASCII, and returns the bytes it took. */
static size_t
take_characters(SfTranscoder *self, const char *p, const char *end)
{
	int len = 0;

	while (end - p - len >= 8 && len < 256 && !is_plain_word(p + len))
		len += 8;
	len = (int) (self->joins_pairs ? end - p : Min(end - p, len + MAX_MULTIBYTE_CHAR_LEN));

	if (!OidIsValid(self->conversion.fn_oid))
	{
		len = pg_encoding_verifymbstr(self->encoding, p, len);
		memcpy(self->out, p, len);
		self->out += len;
		return len;
	}
	len = DatumGetInt32(FunctionCall6(
		&self->conversion, Int32GetDatum(self->encoding), Int32GetDatum(GetDatabaseEncoding()),
		CStringGetDatum(p), CStringGetDatum(self->out), Int32GetDatum(len), BoolGetDatum(true)));
	self->out += strlen(self->out);
	return len;
}

/* Does a character start at p that cannot be the second of one of JIS X 0213's pairs? */
static bool
starts_unpaired(const char *p, const char *end)
{
	unsigned char lead = (unsigned char) *p;

	return end - p >= 3 && lead > 0xcc && memcmp(p, "\xe3\x82\x9a", 3) != 0;
}

/* The last place in some UTF-8 where no pair is cut; end if there is none. */
static const char *
last_cut(const char *start, const char *end)
{
	for (const char *p = end; p > start; p--)
		if (!IS_HIGHBIT_SET(p[-1]) || (p < end && starts_unpaired(p, end)))
			return p;
	return end;
}

/* Converts the raw bytes, but for a last character that more input may complete. */
static void
convert(SfTranscoder *self, bool last)
{
	const char *p = self->raw;
	const char *end = p + self->nraw;
	const char *stop = self->joins_pairs && !last ? last_cut(p, end) : end;

	self->offset += (uint64) (self->out - self->converted);
	self->out = self->converted;
	while ((p = take_ascii(self, p, stop)) < stop)
	{
		size_t taken = take_characters(self, p, stop);

		if (taken == 0 && !last && end - p < MAX_MULTIBYTE_CHAR_LEN)
			break;
		p += taken > 0 ? taken : take_bad_bytes(self, p, end);
	}
	self->nraw = (size_t) (end - p);
	memmove(self->raw, p, self->nraw);
	self->pending = (SfPending){self->converted, (size_t) (self->out - self->converted)};
}

/* SfStream.read. */
static size_t
read_converted(SfStream *stream, char *buffer, size_t size)
{
	SfTranscoder *self = (SfTranscoder *) stream;

	for (size_t got = 1; self->pending.len == 0 && got > 0;)
	{
		got = sf_stream_read(self->below, self->raw + self->nraw, RAW_SIZE - self->nraw);
		self->nraw += got;
		convert(self, got == 0);
	}
	return sf_take_pending(&self->pending, buffer, size);
}

/* Looks up the conversion to the server encoding. */
static void
find_conversion(int encoding, FmgrInfo *conversion)
{
	Oid function = FindDefaultConversionProc(encoding, GetDatabaseEncoding());

	if (!OidIsValid(function))
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_FUNCTION),
				 errmsg("default conversion function for encoding \"%s\" to \"%s\" does not exist",
						pg_encoding_to_char(encoding), GetDatabaseEncodingName())));
	fmgr_info(function, conversion);
}

/* Adds the stage on top of another. The result is an SfStream too. */
SfTranscoder *
sf_transcoder_open(SfStream *below, int encoding, bool replace)
{
	SfTranscoder *self = palloc(sizeof(SfTranscoder));

	memset(self, 0, offsetof(SfTranscoder, raw));
	self->stream.read = read_converted;
	self->below = below;
	self->encoding = encoding;
	self->joins_pairs = encoding == PG_UTF8 && GetDatabaseEncoding() == PG_EUC_JIS_2004;
	self->bad_capacity = 16;
	self->bad = palloc(self->bad_capacity * sizeof(SfBadBytes));
	if (needs_conversion(encoding))
		find_conversion(encoding, &self->conversion);
	if (replace)
		self->replacement = GetDatabaseEncoding() == PG_UTF8 ? "\xef\xbf\xbd" : "?";
	sf_transcoder_restart(self);
	return self;
}

/* Drops all that it holds, because the stage below has moved. Offsets start at zero again. */
void
sf_transcoder_restart(SfTranscoder *self)
{
	self->pending = (SfPending){self->converted, 0};
	self->out = self->converted;
	self->offset = 0;
	self->nraw = 0;
	self->nbad = 0;
}

/* The number of remembered bad bytes that lie before an offset. */
static int
count_before(const SfTranscoder *self, uint64 offset)
{
	int low = 0;

	for (int high = self->nbad; low < high;)
	{
		int middle = (low + high) / 2;

		if (self->bad[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* What the NUL at this offset of the output stands for, or NULL if that is not known. */
const SfBadBytes *
sf_transcoder_bad_bytes(const SfTranscoder *self, uint64 offset)
{
	int i = count_before(self, offset);

	return i < self->nbad && self->bad[i].offset == offset ? &self->bad[i] : NULL;
}

/* Forgets the bad bytes before an offset. */
void
sf_transcoder_forget(SfTranscoder *self, uint64 before)
{
	int count = count_before(self, before);

	self->nbad -= count;
	if (count > 0)
		memmove(self->bad, self->bad + count, self->nbad * sizeof(SfBadBytes));
}
