/*
 * test_shortcuts.c
 *		Every vector kernel, and the splitter of logs, takes its shortcuts where it should.
 *
 * A kernel that lost one would still be right, only slower, so test_split cannot tell.
 */
#ifndef SF_COUNT_GENERAL_BLOCKS
#define SF_COUNT_GENERAL_BLOCKS
#endif

#include <stdio.h>

#include "compare_kernels.h"
#include "core/kernels.h"
#include "core/log_layout.h"

#define NBLOCKS 100
#define SIZE (NBLOCKS * 64)

typedef enum Job
{
	SPLIT,
	COUNT,
	SUMMARIZE
} Job;

typedef struct Case
{
	const char *name;
	const char *line; /* 16 bytes, which are repeated */
	bool is_text;
	Job job;
	uint64_t general_blocks; /* the last block always is one */
} Case;

#define PLAIN "12345,abcde,6.7\n"
#define QUOTED "12345,\"a,c\",6.7\n"
#define WINDOWS "123456,\303\251,\"6.\"\r\n"
#define MISPLACED "12345,\"a\"cd,6.7\n"
#define INCHES "123,3\" nail,6.7\n"

static const Case cases[] = {
	{"splits plain csv with one test a block", PLAIN, false, SPLIT, 1},
	{"splits plain text likewise", PLAIN, true, SPLIT, 1},
	{"counts plain csv likewise", PLAIN, false, COUNT, 1},
	{"summarizes plain text likewise", PLAIN, true, SUMMARIZE, 1},
	{"takes quotes in text for letters", QUOTED, true, SPLIT, 1},
	{"skims quoted csv after the first record", QUOTED, false, SUMMARIZE, 2},
	{"passes over inch marks after the first block", INCHES, false, SPLIT, 2},
	{"counts them likewise", INCHES, false, COUNT, 2},
	{"splits quoted csv a group of blocks at a time", QUOTED, false, SPLIT, 1},
	{"counts it likewise", QUOTED, false, COUNT, 1},
	{"splits CRLF and UTF-8 likewise", WINDOWS, false, SPLIT, 1},
	{"takes no shortcut past misplaced quotes", MISPLACED, false, SPLIT, NBLOCKS},
};

/* Runs a case, and returns how many blocks took no shortcut. */
static uint64_t
run_case(const SfKernel *kernel, const Case *test)
{
	static char data[SIZE + SF_PADDING];
	SfDialect dialect = {.delimiter = ",",
						 .delimiter_len = 1,
						 .eol = '\n',
						 .backslashes = test->is_text,
						 .quoting = !test->is_text,
						 .quote = '"',
						 .escape = '"'};
	SfSplit split = new_split(SIZE);

	for (int i = 0; i < SIZE; i++)
		data[i] = test->line[i % 16];
	sf_general_blocks = 0;
	if (test->job == SPLIT)
		kernel->split(&dialect, data, SIZE, &split);
	else if (test->job == COUNT)
		kernel->count(&dialect, data, SIZE, 3, NULL, &split);
	else
		kernel->summarize(&dialect, data, SIZE, false);
	free_split(&split);
	return sf_general_blocks;
}

/* Does each field of a line in the combined format take the shortcut? */
static bool
splits_log_by_shortcut(void)
{
	static const char line[256] =
		"192.0.2.1 - ann [05/Mar/2024:10:15:02 +0100] \"GET / HTTP/1.1\" 200 5 "
		"\"-\" \"A name of more than two vectors, with (brackets)\"";
	SfLogTemplate template;
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];
	int nfields;
	int64_t nplain = 0;

	sf_log_compile(sf_log_template_source("combined"), &template);
	sf_log_split(&template, line, (uint32_t) strlen(line), spans, &nfields, &nplain);
	return nplain == template.nvariables;
}

int
main(void)
{
	int failures = !splits_log_by_shortcut();

	printf("%s - every field of a plain log line takes the shortcut\n", failures ? "not ok" : "ok");
	for (size_t k = 0; k < NKERNELS; k++)
	{
		const SfKernel *kernel = sf_find_kernel(kernel_names[k]);

		for (size_t i = 0; kernel != NULL && i < sizeof(cases) / sizeof(cases[0]); i++)
		{
			bool good = run_case(kernel, &cases[i]) == cases[i].general_blocks;

			printf("%s - the %s kernel %s\n", good ? "ok" : "not ok", kernel->name, cases[i].name);
			failures += !good;
		}
	}
	return failures > 0;
}
