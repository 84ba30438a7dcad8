/*
 * input.c
 *		The file, program or client of COPY FROM as a source.
 */
#include "postgres.h"

#include "copy/client.h"
#include "copy/input.h"

/* SfStore.read_at. */
static size_t
read_client(SfSource *source, int64 offset, char *buffer, size_t size)
{
	return sf_stream_read(*(SfStream **) source->state, buffer, size);
}

static const SfStore client_store = {.read_at = read_client};

/* Opens the input of a statement that has passed its checks. Its file has a path, for messages. */
SfSource *
sf_copy_input_open(const CopyStmt *stmt, int ncolumns)
{
	static const SfRoot anywhere = {.is_authorized = true};
	SfSource *source;

	if (stmt->filename == NULL)
	{
		source = sf_source_create(&client_store, "STDIN", sizeof(SfStream *));
		*(SfStream **) source->state = sf_client_stream_open(ncolumns);
	}
	else
		source = (stmt->is_program ? &sf_program_store : &sf_local_store)
					 ->open(&anywhere, stmt->filename, true);
	if (source->file.path == NULL)
		source->file.path = stmt->is_program ? "PROGRAM" : pstrdup(source->name);
	source->is_pinned = sf_source_is_regular(source);
	return source;
}

/*
 * Closes a source. The rows may have ended before its bytes, but the client's messages must all be
 * read, and a program cannot succeed until it has been heard out.
 */
void
sf_copy_input_finish(SfSource *source)
{
	if (source->store == &client_store || source->store == &sf_program_store)
		sf_stream_skip(&source->stream, SF_NO_LIMIT);
	sf_source_finish(source);
}
