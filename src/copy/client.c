/*
 * client.c
 *		The messages of the COPY protocol.
 */
#include "postgres.h"

#include <sys/ioctl.h>

/*
 * Otherwise libpq.h needs the headers of Kerberos and OpenSSL, which the server's packages do not
 * bring along. They shape only the end of a Port, and this file uses only its first member.
 */
#undef ENABLE_GSS
#undef USE_OPENSSL

#include "libpq/libpq.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "port/pg_bswap.h"

#include "common/compat.h"
#include "copy/client.h"

/* A message starts with its kind and its length. */
#define MESSAGE_HEAD 5

typedef struct Client
{
	StringInfoData message;
	bool is_done;
} Client;

/* Sends SF_COPY_IN_RESPONSE or SF_COPY_OUT_RESPONSE. The first must then be flushed. */
void
sf_announce_copy(char response, bool binary, int ncolumns)
{
	StringInfoData message;

	pq_beginmessage(&message, response);
	pq_sendbyte(&message, binary);
	pq_sendint16(&message, ncolumns);
	for (int i = 0; i < ncolumns; i++)
		pq_sendint16(&message, binary);
	pq_endmessage(&message);
}

/* Sends a CopyData message. */
void
sf_send_copy_data(const char *data, size_t len)
{
	pq_putmessage(SF_COPY_DATA, data, len);
}

/* At least so many of the client's bytes have arrived and are unread. */
static int64
count_arrived(void)
{
	int in_socket = 0;

	ioctl(MyProcPort->sock, FIONREAD, &in_socket);
	return sf_client_bytes_buffered() + in_socket;
}

/* Appends the body of the CopyData message that comes next. Returns false if it is cut short. */
static bool
append_message(StringInfo data)
{
	uint32 len;

	pq_getbyte();
	if (pq_getbytes((char *) &len, sizeof(len)) == EOF)
		return false;
	len = pg_ntoh32(len) - sizeof(len);
	if (len > PQ_LARGE_MESSAGE_LIMIT - sizeof(len))
		return false;
	enlargeStringInfo(data, (int) len);
	if (pq_getbytes(data->data + data->len, len) == EOF)
		return false;
	data->len += (int) len;
	return true;
}

/*
 * Appends CopyData messages that have arrived, until there are so many bytes. Any other kind is
 * left unread. Returns false if one is broken; the caller then uses up the data, and calls
 * sf_report_lost_client in place of reading on.
 *
 * A client may pause within a message, and the rows before it must not wait for that. Its length
 * cannot be peeked at, so a message is read only if the longest so far would be there in whole.
 */
bool
sf_gather_copy_data(StringInfo data, int wanted, int *longest)
{
	int64 arrived = count_arrived();
	bool is_intact = true;

	/* An error within a message would leave the connection out of step. */
	HOLD_CANCEL_INTERRUPTS();
	pq_startmsgread();
	while (is_intact && data->len < wanted && arrived >= MESSAGE_HEAD + Min(*longest, wanted) &&
		   pq_peekbyte() == SF_COPY_DATA)
	{
		int start = data->len;

		is_intact = append_message(data);
		arrived -= MESSAGE_HEAD + data->len - start;
		*longest = Max(*longest, data->len - start);
	}
	if (is_intact)
		pq_endmsgread();
	RESUME_CANCEL_INTERRUPTS();
	return is_intact;
}

/* Raises the error for a message that broke off. The server then ends the session. */
void
sf_report_lost_client(void)
{
	ereport(ERROR, (errcode(ERRCODE_CONNECTION_FAILURE),
					errmsg("unexpected EOF on client connection with an open transaction")));
}

/* Waits for a message, and returns its kind. */
static int
receive_message(StringInfo message)
{
	int kind;

	HOLD_CANCEL_INTERRUPTS();
	pq_startmsgread();
	if ((kind = pq_getbyte()) == EOF ||
		pq_getmessage(message,
					  kind == SF_COPY_DATA ? PQ_LARGE_MESSAGE_LIMIT : PQ_SMALL_MESSAGE_LIMIT) != 0)
		sf_report_lost_client();
	RESUME_CANCEL_INTERRUPTS();
	return kind;
}

/* SfStore.read_at. A client may send Flush or Sync before it knows that its statement is a COPY. */
static size_t
read_client(SfSource *source, int64 offset, char *buffer, size_t size)
{
	Client *self = source->state;
	StringInfo message = &self->message;

	while (!self->is_done && message->cursor == message->len)
	{
		int kind = receive_message(message);

		if (kind == SF_COPY_FAIL)
			ereport(ERROR, (errcode(ERRCODE_QUERY_CANCELED),
							errmsg("COPY from stdin failed: %s", pq_getmsgstring(message))));
		if (kind != SF_COPY_DATA && kind != SF_COPY_DONE && kind != 'H' && kind != 'S')
			ereport(ERROR, (errcode(ERRCODE_PROTOCOL_VIOLATION),
							errmsg("unexpected message type 0x%02X during COPY from stdin", kind)));
		if (kind != SF_COPY_DATA)
			resetStringInfo(message);
		self->is_done = kind == SF_COPY_DONE;
		CHECK_FOR_INTERRUPTS();
	}
	size = Min(size, (size_t) (message->len - message->cursor));
	pq_copymsgbytes(message, buffer, (int) size);
	return size;
}

static const SfStore client_store = {.read_at = read_client};

/*
 * Asks the client for its data, as binary so that it changes none of the bytes. Unless an error
 * ends the statement, the source must be read to its end.
 */
SfSource *
sf_client_source_open(int ncolumns)
{
	SfSource *source = sf_source_create(&client_store, "STDIN", sizeof(Client));

	initStringInfo(&((Client *) source->state)->message);
	sf_announce_copy(SF_COPY_IN_RESPONSE, true, ncolumns);
	pq_flush();
	return source;
}
