/*
 * test_split.c
 *		Every vector kernel against the plain splitter, on random lines at every alignment.
 *
 * Usage: test_split [ROUNDS [SEED]]
 */
#include <stdio.h>
#include <stdlib.h>

#include "compare_kernels.h"

static uint64_t seed = 1;

static uint32_t
random_below(uint32_t n)
{
	seed = seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (uint32_t) (seed >> 33) % n;
}

/* Fills data with runs of bytes that matter, some of them much more often than others. */
static void
random_bytes(char *data, uint32_t len)
{
	static const char alphabet[] = "aaa,,,\"\"\"\\\\\n\n\r  \t#/.=x41nN\303";
	char pool[24];
	uint32_t npool = 2 + random_below(sizeof(pool) - 1);
	uint32_t letters = random_below(4) == 0 ? 40 : random_below(3);

	for (uint32_t i = 0; i < npool; i++)
		pool[i] = alphabet[random_below(sizeof(alphabet))];
	for (uint32_t i = 0; i < len;)
	{
		char c = random_below(letters + 1) == 0 ? pool[random_below(npool)] : 'a';
		uint32_t run = random_below(200) == 0 ? random_below(140) : 1;

		for (; run > 0 && i < len; run--)
			data[i++] = c;
	}
}

/* Fills data with records of three fields, so that count has something to accept. */
static void
regular_bytes(char *data, uint32_t len)
{
	uint32_t width = 1 + random_below(40);
	uint32_t field = 0;

	for (uint32_t i = 0; i < len; i++)
		data[i] = random_below(width) != 0 ? 'a' : (++field % 3 == 0 ? '\n' : ',');
}

/* Fills data with well-formed csv, but for a byte here and there in some. */
static void
quoted_bytes(char *data, uint32_t len)
{
	static const char *const outside[] = {",", ",", "\n", "\r\n", "a,", "aaaaaaa\303\251,", "\""};
	static const char *const inside[] = {"aaaaa", ",", "\n", "\r", "\"\"", "\",", "\"\n", "\"\r\n"};
	bool is_quoted = false;

	for (uint32_t i = 0; i < len;)
	{
		const char *next = is_quoted ? inside[random_below(8)] : outside[random_below(7)];

		for (; *next != '\0' && i < len; next++)
			is_quoted ^= (data[i++] = *next) == '"';
	}
	for (uint32_t count = random_below(3); count > 0 && len > 0; count--)
		data[random_below(len)] = "a ,\"\r\n"[random_below(6)];
}

/* Runs the rounds for one kernel, and returns what went wrong or NULL. */
static const char *
test_kernel(const SfKernel *kernel, long rounds)
{
	long counted = 0;

	for (long round = 0; round < rounds; round++)
	{
		char data[700];
		uint32_t len = random_below(random_below(4) == 0 ? sizeof(data) : 200);
		SfDialect dialect = dialect_from_bits(random_below(1 << DIALECT_BITS));
		const char *difference;

		if (random_below(8) == 0)
			regular_bytes(data, len);
		else if (random_below(4) == 0)
			quoted_bytes(data, len = random_below(sizeof(data)));
		else
			random_bytes(data, len);
		difference = compare_kernels(kernel, &dialect, data, len, round % 64, &counted);
		if (difference != NULL)
		{
			printf("# round %ld\n", round);
			return difference;
		}
	}
	return counted > rounds / 100 ? NULL : "count accepted too little to be tested";
}

int
main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 20000;
	int failures = 0;

	if (argc > 2)
		seed = strtoull(argv[2], NULL, 10);
	for (size_t i = 0; i < NKERNELS; i++)
	{
		const SfKernel *kernel = sf_find_kernel(kernel_names[i]);
		const char *difference;

		if (kernel == NULL)
			continue;
		difference = test_kernel(kernel, rounds);
		printf("%s - the %s kernel agrees with the plain splitter%s%s\n",
			   difference ? "not ok" : "ok", kernel->name, difference ? ": " : "",
			   difference ? difference : "");
		failures += difference != NULL;
	}
	return failures > 0;
}
