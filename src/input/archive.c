/*
 * archive.c
 *		The stage that unpacks zip, bzip2, xz and lz4's legacy format, through libarchive.
 *
 * The library reads through callbacks on the source, and streams its output, so memory is bounded
 * by the format's window and a zip's list of members. A zip in a regular file is read by that list,
 * which is at its end, so that a file that was cut short is refused before its first row.
 */
#include "postgres.h"

#include <archive.h>
#include <archive_entry.h>
#include <fnmatch.h>
#include <locale.h>

#include "catalog/namespace.h"
#include "common/string.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "common/printable.h"
#include "input/archive.h"
#include "input/signature.h"
#include "input/zip_end.h"

#define PACKED_SIZE 65536

/* A kind of file that libarchive unpacks. */
typedef struct Kind
{
	const char *name;
	int (*support_filter)(struct archive *handle); /* NULL for zip */
} Kind;

struct SfArchive
{
	SfStream stream;
	SfSource *source;
	const Kind *kind;
	struct archive *handle;
	MemoryContext context;
	ErrorData *error; /* that the source raised within a callback */
	bool has_data;    /* the current member has not ended */
	StringInfoData member;
	StringInfo tail; /* the latest bytes of a zip that is read as a stream; otherwise NULL */
	SfZipEnd end;    /* of a zip; that of a stream is known only once it has been read */
	char packed[PACKED_SIZE];
};

static const Kind zip = {"zip", NULL};
static const Kind bzip2 = {"bzip2", archive_read_support_filter_bzip2};
static const Kind xz = {"xz", archive_read_support_filter_xz};
static const Kind legacy_lz4 = {"lz4", archive_read_support_filter_lz4};

/* Reports input that cannot be unpacked. */
static void
refuse(const SfArchive *self, const char *problem)
{
	ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
					errmsg("could not decompress %s data from \"%s\": it is cut short, damaged or "
						   "of a kind that is not supported",
						   self->kind->name, self->source->name),
					problem != NULL ? errdetail("%s", sf_printable(problem)) : 0));
}

/* Raises the source's error if it had one, or else the library's if a call has failed. */
static void
check(const SfArchive *self, bool succeeded)
{
	if (self->error != NULL)
		ReThrowError(self->error);
	if (!succeeded)
		refuse(self, archive_error_string(self->handle));
}

/* Reads the next packed bytes, and returns how many. */
static size_t
read_source(SfArchive *self)
{
	size_t got = sf_stream_read(&self->source->stream, self->packed, PACKED_SIZE);
	StringInfo tail = self->tail;

	if (tail == NULL)
		return got;
	if (tail->len > 4 * SF_ZIP_TAIL_SIZE)
	{
		memcpy(tail->data, tail->data + tail->len - SF_ZIP_TAIL_SIZE, SF_ZIP_TAIL_SIZE);
		tail->len = SF_ZIP_TAIL_SIZE;
	}
	appendBinaryStringInfo(tail, self->packed, (int) got);
	return got;
}

/* The library's read callback. An error or a cancel must not jump through the library's frames. */
static la_ssize_t
read_packed(struct archive *handle, void *argument, const void **buffer)
{
	SfArchive *self = argument;
	MemoryContext outer = CurrentMemoryContext;
	volatile la_ssize_t got = ARCHIVE_FATAL;

	*buffer = self->packed;
	if (self->error != NULL)
		return ARCHIVE_FATAL;
	PG_TRY();
	{
		got = (la_ssize_t) read_source(self);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(self->context);
		self->error = CopyErrorData();
		FlushErrorState();
		MemoryContextSwitchTo(outer);
	}
	PG_END_TRY();
	return got;
}

/* The library's seek callback, for a zip in a regular file. It does not get to see the comment. */
static la_int64_t
seek_packed(struct archive *handle, void *argument, la_int64_t offset, int whence)
{
	const SfArchive *self = argument;
	SfSource *source = self->source;
	int64 base = whence == SEEK_END   ? self->end.size
				 : whence == SEEK_CUR ? source->offset - (int64) source->stream.npeeked
									  : 0;

	if (offset < -base || offset > PG_INT64_MAX - base)
		return ARCHIVE_FATAL;
	source->stream.npeeked = 0;
	source->offset = base + offset;
	return source->offset;
}

/* The library takes bytes that it does not know for the end of the data, but they are damage. */
static void
check_nothing_follows(SfArchive *self)
{
	SfStream *packed = &self->source->stream;

	if (archive_filter_bytes(self->handle, -1) < packed->position ||
		sf_stream_read(packed, self->packed, 1) > 0)
		refuse(self, "Bytes of another kind follow the compressed data.");
}

/* SfStream.read. */
static size_t
read_unpacked(SfStream *stream, char *buffer, size_t size)
{
	SfArchive *self = (SfArchive *) stream;
	la_ssize_t got;

	if (!self->has_data)
		return 0;
	got = archive_read_data(self->handle, buffer, size);
	check(self, got >= 0);
	self->has_data = got > 0;
	if (got == 0 && self->kind != &zip)
		check_nothing_follows(self);
	return (size_t) got;
}

/* Does a stream start as bzip2 does, with a block size and then a block or the end? */
static bool
is_bzip2(SfStream *stream)
{
	char block[] = "BZh?1AY&SY";
	char end[] = "BZh?\x17\x72\x45\x38\x50\x90";

	for (block[3] = end[3] = '1'; block[3] <= '9'; end[3] = ++block[3])
		if (sf_stream_starts_with(stream, block, strlen(block)) ||
			sf_stream_starts_with(stream, end, strlen(end)))
			return true;
	return false;
}

/* Is a zip a spreadsheet? It is then left packed, so that the error can say what it is. */
static bool
is_spreadsheet(SfSource *source)
{
	char start[SF_SIGNATURE_SIZE];

	return sf_source_is_regular(source) &&
		   sf_is_spreadsheet(start, sf_source_read_at(source, 0, start, sizeof(start)));
}

/* Does a stream start with an entry, the end of an empty zip, or a marker for several disks? */
static bool
is_zip(SfStream *stream)
{
	static const char *const starts[] = {"PK\3\4", "PK\5\6", "PK\7\10PK\3\4", "PK00PK\3\4"};

	for (size_t i = 0; i < lengthof(starts); i++)
		if (sf_stream_starts_with(stream, starts[i], strlen(starts[i])))
			return true;
	return false;
}

/* The kind of archive that a source's first bytes announce, or NULL. */
static const Kind *
recognise(SfSource *source)
{
	SfStream *stream = &source->stream;

	if (is_zip(stream))
		return is_spreadsheet(source) ? NULL : &zip;
	if (sf_stream_starts_with(stream, "\xfd\x37zXZ\0", 6))
		return &xz;
	if (sf_stream_starts_with(stream, "\x02\x21\x4c\x18", 4))
		return &legacy_lz4;
	return is_bzip2(stream) ? &bzip2 : NULL;
}

/* A memory context's callback. */
static void
free_handle(void *handle)
{
	archive_read_free(handle);
}

/* Reads a zip's end record, and for a stream all that comes before it. */
static void
read_zip_end(SfArchive *self)
{
	SfSource *source = self->source;
	StringInfo tail = self->tail != NULL ? self->tail : makeStringInfo();
	int64 size = source->file.size;
	int64 from = Max(size - SF_ZIP_TAIL_SIZE, 0);

	if (self->tail != NULL)
	{
		while (read_source(self) > 0)
			;
		size = source->stream.position;
	}
	else
		for (size_t got = 1; got > 0 && from < size; from += (int64) got)
		{
			got = sf_source_read_at(source, from, self->packed, Min(size - from, PACKED_SIZE));
			appendBinaryStringInfo(tail, self->packed, (int) got);
		}
	if (!sf_find_zip_end(tail->data, tail->len, size, &self->end))
		refuse(self, "It does not end with the list of its members.");
}

/* Raises an error unless the library has found all the entries that a zip should have. */
static void
check_entry_count(SfArchive *self)
{
	uint64 found = (uint64) archive_file_count(self->handle);

	if (self->tail != NULL)
		read_zip_end(self);
	if ((found & self->end.count_mask) != self->end.nentries)
		refuse(self, psprintf("It should have %llu members, but has %llu.",
							  (unsigned long long) self->end.nentries, (unsigned long long) found));
}

/* Lets the library read just this kind. A filter that would run a program gives ARCHIVE_WARN. */
static bool
add_support(SfArchive *self)
{
	struct archive *handle = self->handle;

	if (self->kind != &zip)
		return self->kind->support_filter(handle) == ARCHIVE_OK &&
			   archive_read_support_format_raw(handle) == ARCHIVE_OK &&
			   archive_read_support_format_empty(handle) == ARCHIVE_OK;

	/* The seekable reader does not know a zip that has no member. */
	if (!sf_source_is_regular(self->source) ||
		sf_stream_starts_with(&self->source->stream, "PK\5\6", 4))
	{
		self->tail = makeStringInfo();
		return archive_read_support_format_zip_streamable(handle) == ARCHIVE_OK;
	}
	read_zip_end(self);
	return archive_read_set_seek_callback(handle, seek_packed) == ARCHIVE_OK &&
		   archive_read_support_format_zip_seekable(handle) == ARCHIVE_OK;
}

/*
 * Reads an entry's header. The library converts names to the locale's character set and drops one
 * that does not fit, so it is lent a locale in which all do.
 */
static int
read_header(SfArchive *self, struct archive_entry **entry)
{
	static locale_t unicode;
	locale_t outer;
	int result;

	if (unicode == (locale_t) 0)
		unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t) 0);
	outer = uselocale(unicode);
	result = archive_read_next_header(self->handle, entry);
	uselocale(outer);
	return result;
}

/*
 * Moves to the next entry of any kind, or returns NULL. A name that cannot be converted only warns.
 */
static struct archive_entry *
next_entry(SfArchive *self)
{
	struct archive_entry *entry;
	int result;

	CHECK_FOR_INTERRUPTS();
	result = read_header(self, &entry);
	check(self, result == ARCHIVE_OK || result == ARCHIVE_WARN || result == ARCHIVE_EOF);
	self->stream = (SfStream){.read = read_unpacked};
	self->has_data = result != ARCHIVE_EOF;
	return self->has_data ? entry : NULL;
}

/* See archive.h. */
SfArchive *
sf_archive_open(SfSource *source)
{
	const Kind *kind = recognise(source);
	SfArchive *self;

	if (kind == NULL)
		return NULL;
	self = palloc0(sizeof(SfArchive));
	self->stream.read = read_unpacked;
	self->source = source;
	self->kind = kind;
	self->context = CurrentMemoryContext;
	initStringInfo(&self->member);
	self->handle = archive_read_new();
	if (self->handle == NULL)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
	sf_call_on_reset(free_handle, self->handle);

	check(self, add_support(self) &&
					archive_read_open(self->handle, self, NULL, read_packed, NULL) == ARCHIVE_OK);
	if (kind == &zip)
		return self;

	/* If the filter declines a damaged start, the raw format would return the packed bytes. */
	if (archive_filter_count(self->handle) < 2)
		refuse(self, NULL);
	if (next_entry(self) == NULL)
		check_nothing_follows(self);
	return self;
}

/* See archive.h. */
bool
sf_archive_has_members(const SfArchive *archive)
{
	return archive->kind == &zip;
}

/* Is a member one that a pattern of files would pass over, or one of those that macOS adds? */
static bool
is_hidden(const char *name)
{
	for (const char *part = name; *part != '\0'; part += strspn(part, "/"))
	{
		size_t len = strcspn(part, "/");

		if (part[0] == '.' && !(len <= 2 && part[len - 1] == '.'))
			return true;
		part += len;
	}
	return strncmp(name, "__MACOSX/", 9) == 0;
}

/* Sets the member's name: converted from UTF-8 if that is possible, and otherwise its bytes. */
static void
name_member(SfArchive *self, const char *name)
{
	StringInfo member = &self->member;
	Oid conversion;
	int len;

	if (name == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
				 errmsg("could not decode the name of a member of \"%s\"", self->source->name),
				 errdetail("It is not valid UTF-8, or the system has no locale C.UTF-8.")));
	len = (int) strlen(name);
	conversion =
		pg_is_ascii(name) ? InvalidOid : FindDefaultConversionProc(PG_UTF8, GetDatabaseEncoding());
	resetStringInfo(member);
	enlargeStringInfo(member, len * MAX_CONVERSION_GROWTH);
	if (!OidIsValid(conversion) ||
		pg_do_encoding_conversion_buf(conversion, PG_UTF8, GetDatabaseEncoding(),
									  (unsigned char *) name, len, (unsigned char *) member->data,
									  member->maxlen, true) < len)
		sf_append_printable(member, name, len);
}

/* See archive.h. */
const char *
sf_archive_next_member(SfArchive *self, const char *pattern)
{
	struct archive_entry *entry;

	while ((entry = next_entry(self)) != NULL)
	{
		if (archive_entry_filetype(entry) == AE_IFDIR || archive_entry_filetype(entry) == AE_IFLNK)
			continue;
		name_member(self, archive_entry_pathname(entry));
		if (!is_hidden(self->member.data) &&
			(pattern == NULL || fnmatch(pattern, self->member.data, 0) == 0))
			return self->member.data;
	}
	check_entry_count(self);
	return NULL;
}

/* See archive.h. */
List *
sf_archive_member_names(SfSource *source, const char *pattern)
{
	SfArchive *archive = sf_archive_open(source);
	List *names = NIL;
	const char *name;

	if (archive != NULL && sf_archive_has_members(archive))
		while ((name = sf_archive_next_member(archive, pattern)) != NULL)
			names = lappend(names, pstrdup(name));
	return names;
}
