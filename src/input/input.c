/*
 * input.c
 *		Stacks the stages that a file needs, and buffers what comes out of them.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/fields.h"
#include "input/decompress.h"
#include "input/input.h"
#include "input/transcode.h"
#include "store/series.h"

#define CACHE_LINE 64

/* Room for a line end that the file lacks, and for padding. */
#define SLACK (8 + SF_PADDING)

/* An input with nothing open. Its buffer serves one file after another. */
SfInput *
sf_input_create(void)
{
	SfInput *input = palloc0(sizeof(SfInput));

	input->context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw input", ALLOCSET_START_SMALL_SIZES);
	input->data = (char *) palloc0(SF_PADDING + SLACK) + SF_PADDING;
	return input;
}

/* The name of one of the server's encodings, or of UTF-16. */
const char *
sf_encoding_name(int encoding)
{
	if (encoding == SF_UTF16LE || encoding == SF_UTF16BE)
		return encoding == SF_UTF16LE ? "UTF16LE" : "UTF16BE";
	return pg_encoding_to_char(encoding);
}

/* Drops a byte order mark, and returns the encoding that it stands for, or -1. */
static int
take_bom(SfInput *input)
{
	static const struct
	{
		const char *bytes;
		int encoding;
	} marks[] = {{"\xef\xbb\xbf", PG_UTF8}, {"\xff\xfe", SF_UTF16LE}, {"\xfe\xff", SF_UTF16BE}};
	char dropped[SF_PEEK_SIZE];

	for (size_t i = 0; i < lengthof(marks); i++)
		if (sf_stream_starts_with(input->stream, marks[i].bytes, strlen(marks[i].bytes)))
		{
			input->bom_len = (int) sf_stream_read(input->stream, dropped, strlen(marks[i].bytes));
			return marks[i].encoding;
		}
	return -1;
}

/* Settles the file's encoding. */
static int
choose_encoding(SfInput *input, const SfOptions *options)
{
	int marked = take_bom(input);

	if (marked < 0)
		return options->encoding;
	if (!options->encoding_given)
		return marked;

	/* Most bytes are valid UTF-16 in either order, so nothing else would notice. */
	if (options->encoding >= SF_UTF16LE && marked != options->encoding)
		ereport(ERROR, (errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
						errmsg("the byte order mark says %s, but encoding is %s",
							   sf_encoding_name(marked), sf_encoding_name(options->encoding)),
						errhint("Drop the option encoding.")));
	return options->encoding;
}

/* Adds the stages that lead from the file's encoding to the server's. */
static void
add_decoding(SfInput *input)
{
	bool replace = input->options->invalid_bytes == SF_INVALID_REPLACE;

	input->verify_encoding = input->encoding;
	if (input->encoding >= SF_UTF16LE)
	{
		input->stream = sf_utf16_open(input->stream, input->encoding == SF_UTF16BE);
		input->verify_encoding = PG_UTF8;
	}
	input->seekable =
		input->stream == &input->source->stream && sf_source_is_regular(input->source);

	if (sf_needs_transcoder(input->verify_encoding, replace))
	{
		input->transcoder = sf_transcoder_open(input->stream, input->verify_encoding, replace);
		input->stream = (SfStream *) input->transcoder;
		input->verify_encoding = PG_SQL_ASCII;
	}
}

/* Empties the buffer, and drops the stages above the one that unpacks. */
static void
drop_decoding(SfInput *input)
{
	input->stream = input->unpacked;
	input->transcoder = NULL;
	input->start = input->end = 0;
	input->moved = 0;
}

/* Starts on the unpacked bytes of a file or a member. */
static void
begin_bytes(SfInput *input)
{
	drop_decoding(input);
	input->bom_len = 0;
	if (input->options->format == SF_FORMAT_BINARY)
		return;
	input->encoding = choose_encoding(input, input->options);
	add_decoding(input);
}

/* Moves to the next member of a zip. Returns false if there is none, or if the file is no zip. */
bool
sf_input_next_member(SfInput *input)
{
	MemoryContext outer;

	if (input->member == NULL)
		return false;
	input->member = NULL; /* an error on the way is not the last member's */
	input->member = sf_archive_next_member(input->zip, input->options->archive_members);
	if (input->member == NULL)
		return false;
	MemoryContextReset(input->member_context);
	outer = MemoryContextSwitchTo(input->member_context);
	begin_bytes(input);
	MemoryContextSwitchTo(outer);
	return true;
}

/* Moves to the first member of a zip. Having none is like a pattern that matches no file. */
static void
begin_members(SfInput *input)
{
	const SfOptions *options = input->options;

	input->member_context =
		AllocSetContextCreate(input->context, "simd_fdw zip member", ALLOCSET_DEFAULT_SIZES);
	input->member = sf_archive_next_member(input->zip, options->archive_members);
	if (input->member == NULL && !options->allow_no_files)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
						errmsg("no member of \"%s\" matches \"%s\"", input->source->name,
							   options->archive_members != NULL ? options->archive_members : "*"),
						errhint("To read that as an empty table, set allow_no_files 'true'.")));
}

/* Refuses an empty file that is named like a compressed one. No compressor leaves such a file. */
void
sf_check_not_empty(const SfSource *source)
{
	if (source->file.size == 0 && sf_plain_name(source->name) != source->name)
		ereport(ERROR,
				(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				 errmsg("compressed file \"%s\" has no bytes", source->name),
				 errdetail("It was cut short or is still being written: even empty data takes "
						   "some bytes when compressed."),
				 errhint("Wait for its writer, fetch it again, or remove it.")));
}

/* Starts on a source that was opened in the memory context of a closed input. */
void
sf_input_begin(SfInput *input, const SfOptions *options, SfSource *source)
{
	MemoryContext outer = MemoryContextSwitchTo(input->context);

	input->source = source;
	input->options = options;
	sf_check_not_empty(source);
	input->unpacked = sf_unpack(source, &input->zip);
	if (input->zip != NULL)
		begin_members(input);
	begin_bytes(input);
	MemoryContextSwitchTo(outer);
}

/* Opens a file, or runs the table's program if it has one. */
void
sf_input_open(SfInput *input, const SfOptions *options, const char *path)
{
	MemoryContext outer;

	sf_input_close(input);
	outer = MemoryContextSwitchTo(input->context);
	sf_input_begin(input, options, sf_source_open(options, path));
	MemoryContextSwitchTo(outer);
}

/* Closes what is open, if anything, and ends a program that is still running. */
void
sf_input_close(SfInput *input)
{
	if (input->source != NULL)
		sf_source_close(input->source);
	MemoryContextReset(input->context);
	*input = (SfInput){.context = input->context, .data = input->data, .capacity = input->capacity};
}

/* Opens bytes in memory as if they were a file that is not compressed. They are not copied. */
void
sf_input_open_bytes(SfInput *input, const SfOptions *options, const char *bytes, size_t len)
{
	MemoryContext outer;

	sf_input_close(input);
	outer = MemoryContextSwitchTo(input->context);
	input->source = sf_source_of_bytes(bytes, len);
	input->options = options;
	input->unpacked = &input->source->stream;
	begin_bytes(input);
	MemoryContextSwitchTo(outer);
}

/* Gives back the buffer of an input that is closed. */
void
sf_input_shrink(SfInput *input)
{
	Assert(input->source == NULL);
	input->data = (char *) repalloc(input->data - SF_PADDING, SF_PADDING + SLACK) + SF_PADDING;
	input->capacity = 0;
}

/* Moves the unused bytes to the front, so that they end on a cache line: reads are faster there. */
static void
compact(SfInput *input)
{
	size_t len = sf_input_len(input);
	size_t start = (0 - (uintptr_t) (input->data + len)) % CACHE_LINE;

	if (input->start <= start)
		return;
	if (input->transcoder != NULL)
		sf_transcoder_forget(input->transcoder, input->moved + input->start);
	memmove(input->data + start, input->data + input->start, len);
	input->moved += input->start - start;
	input->start = start;
	input->end = start + len;
}

/* Appends up to amount bytes, and returns how many: 0 at the end. The unused bytes may move. */
size_t
sf_input_fill(SfInput *input, size_t amount)
{
	const SfSource *source = input->source;
	size_t got;

	/* A small file needs no large buffer. What is added to it meanwhile comes in a later call. */
	if (input->stream == &source->stream && source->file.size >= Max(source->stream.position, 1))
		amount = Min(amount, (size_t) source->file.size);
	compact(input);
	if (input->end + amount > input->capacity)
	{
		size_t capacity = input->end + amount + input->end / 2;
		char *area = repalloc_huge(input->data - SF_PADDING, SF_PADDING + capacity + SLACK);

		input->data = area + SF_PADDING;
		input->capacity = capacity;
	}
	got = sf_stream_read(input->stream, input->data + input->end, amount);
	input->end += got;
	memset(input->data + input->end, 0, SLACK);
	return got;
}

/* Empties the buffer, and goes to a range of a seekable file. */
void
sf_input_seek(SfInput *input, int64 start, int64 limit)
{
	Assert(input->seekable);
	sf_source_seek(input->source, start);
	input->source->limit = limit;
	if (input->transcoder != NULL)
		sf_transcoder_restart(input->transcoder);
	input->start = input->end;
	compact(input);
	input->moved = 0 - (uint64) input->start;
}

/* Reads a regular file again up to an offset in its unpacked bytes, and empties the buffer. */
static void
reread_to(SfInput *input, int64 offset)
{
	SfSource *source = input->source;
	MemoryContext outer = MemoryContextSwitchTo(input->context);
	bool is_packed = input->unpacked != &source->stream;

	sf_source_seek(source, is_packed ? 0 : offset);
	if (is_packed)
	{
		input->unpacked = sf_decompress(source);
		if (!sf_stream_skip(input->unpacked, offset))
			ereport(ERROR,
					(errcode(ERRCODE_IO_ERROR),
					 errmsg("file \"%s\" is shorter than when it was last read", source->name)));
	}
	drop_decoding(input);
	add_decoding(input);
	MemoryContextSwitchTo(outer);
}

/* Goes on at an offset in the unpacked bytes, at which a character starts. */
void
sf_input_resume(SfInput *input, int64 offset)
{
	if (!sf_source_is_regular(input->source) || input->zip != NULL)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("\"%s\" can only be read from its start", input->source->name)));
	reread_to(input, Max(offset, input->bom_len));
}

/* The offset in the unpacked bytes up to which they have been read. */
int64
sf_input_bytes_read(const SfInput *input)
{
	return input->unpacked->position;
}

/*
 * The offset in the unpacked bytes after nlines line ends from an offset on; -1 if it cannot be
 * found. Transcoding keeps no map of offsets, so this reads the file again, and ends the reading.
 */
int64
sf_input_find_line(SfInput *input, int64 from, int64 nlines, char eol)
{
	int width = input->encoding >= SF_UTF16LE ? 2 : 1;
	int wanted = input->encoding == SF_UTF16LE ? eol << 8 : eol;
	int64 offset = Max(from, input->bom_len);
	uint32 unit = 0;
	unsigned char bytes[16384];
	size_t got = 1;

	if (!sf_source_is_regular(input->source) || input->zip != NULL)
		return -1;
	reread_to(input, offset);
	while (nlines > 0 && got > 0)
	{
		got = sf_stream_read(input->unpacked, (char *) bytes, sizeof(bytes));
		for (size_t i = 0; i < got && nlines > 0; i++)
		{
			unit = width == 2 ? (unit << 8 | bytes[i]) & 0xFFFF : bytes[i];
			nlines -= (++offset & (width - 1)) == 0 && unit == (uint32) wanted;
		}
	}
	return offset;
}

/* What the file holds where the buffer has the invalid byte at p. */
SfBadBytes
sf_input_bad_bytes(const SfInput *input, const char *p)
{
	size_t index = (size_t) (p - input->data);
	const SfBadBytes *known =
		input->transcoder == NULL
			? NULL
			: sf_transcoder_bad_bytes(input->transcoder, input->moved + index);

	return known ? *known : sf_describe_bad_bytes(input->verify_encoding, p, input->end - index);
}
