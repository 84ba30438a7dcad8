/*
 * copy.h
 *		The COPY statement.
 *
 * A utility hook runs COPY in csv and text on this library's splitter, converters and writer. The
 * result must be the server's own in all that a client or a trigger can see. So the hook takes only
 * statements that it fully understands and that the server would not refuse, and hands any other to
 * the server before it has had an effect.
 *
 *	copy.c			is the hook
 *	rules.c			decides who runs a statement
 *	statement.c		opens its table, checks privileges, and runs a query for it
 *	to.c			COPY TO: the rows of a table or a query to the writer
 *	destination.c	where their records go: a file, a program or the client
 *	from.c			COPY FROM: the steps that each row goes through
 *	parser.c		its plain records to rows; the server reads the input, and all other records
 *	records.c		finds the plain ones in the server's buffer
 *	buffer.c		its rows to the heap, many at a time
 *	client.c		the protocol's messages
 *
 * A COPY with options that only this library has reads as a foreign table, or writes as an export:
 *
 *	own_options.c	tells it from a plain one, and sorts its options
 *	own.c			checks it, and runs COPY TO
 *	own_from.c		COPY FROM: describes or infers the input, and makes the table
 *	insert.c		runs an INSERT on a scan of it
 *
 * The server has no interface for taking over part of a COPY. A plain one works on the state that
 * commands/copyfrom_internal.h describes, and keeps the order of the steps of DoCopy, CopyFrom and
 * DoCopyTo. It is therefore used only on major versions where SF_SERVER_IS_TESTED holds.
 */
#ifndef SF_COPY_COPY_H
#define SF_COPY_COPY_H

extern void sf_copy_init(void);

#endif
