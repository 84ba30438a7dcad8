/*
 * walk.c
 *		Opening the files of a guess, where each member of a zip counts as a file.
 */
#include "postgres.h"

#include "sniff/sample.h"
#include "store/files.h"

/*
 * Returns the options that open a file for its text, or else for its own bytes, decompressed and
 * without a byte order mark. Invalid bytes are left for the reading of all files to find.
 */
static SfOptions *
input_options(const SfGuess *guess, bool decoded)
{
	const char *encoding = decoded ? sf_option_in(guess->options, "encoding") : "SQL_ASCII";
	SfOptions *options = sf_options_parse(sf_with_option(NIL, "encoding", encoding));

	options->root = guess->root;
	options->archive_members = (char *) sf_option_in(guess->options, "archive_members");
	options->encoding_given = decoded;
	if (decoded)
		options->invalid_bytes = SF_INVALID_REPLACE;
	return options;
}

/* Opens the file or member that the guess is looking at once more. */
SfInput *
sf_open_file(const SfGuess *guess, bool decoded)
{
	SfInput *input = sf_input_create();
	const char *member = sf_guess_member(guess);

	sf_input_open(input, input_options(guess, decoded), guess->path);
	while (member != NULL && input->member != NULL && strcmp(input->member, member) != 0)
		sf_input_next_member(input);
	if (guess->read_limit > 0)
		input->source->limit = input->source->offset + guess->read_limit;
	return input;
}

/* Closes an input and gives back its buffers. */
void
sf_discard_input(SfInput *input)
{
	sf_input_close(input);
	sf_input_shrink(input);
	MemoryContextDelete(input->context);
}

/* Returns a walk that stands before the first file. */
SfFileWalk
sf_begin_walk(SfGuess *guess, bool decoded)
{
	return (SfFileWalk){.guess = guess,
						.input = sf_input_create(),
						.options = input_options(guess, decoded),
						.scratch = sf_new_context("file")};
}

/* Opens the next file or member. After the last it ends the walk, and returns false. */
bool
sf_walk_on(SfFileWalk *walk)
{
	SfGuess *guess = walk->guess;

	MemoryContextReset(walk->scratch);
	guess->input = walk->input;
	walk->count++;
	if (sf_input_next_member(walk->input))
		return true;
	if (walk->npaths == list_length(guess->files))
	{
		sf_discard_input(walk->input);
		MemoryContextDelete(walk->scratch);
		return false;
	}
	guess->path = ((SfFile *) list_nth(guess->files, walk->npaths++))->path;
	sf_input_open(walk->input, walk->options, guess->path);
	return true;
}

/* Reads some files, at which the guess looks in turn, and then gives back the reader's buffers. */
void
sf_trial_read_files(SfTrial *trial, SfGuess *guess, List *files)
{
	const char *path = guess->path;
	const SfInput *input = guess->input;

	guess->input = trial->reader->input;
	for (int i = 0; i < list_length(files) && !trial->ended; i++)
		sf_trial_read_file(trial, guess->path = ((SfFile *) list_nth(files, i))->path);
	sf_reader_release(trial->reader);
	guess->path = path;
	guess->input = input;
}
