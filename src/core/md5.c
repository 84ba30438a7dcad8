/*
 * md5.c
 *		MD5 (RFC 1321) of several strings at once.
 *
 * Each step of a digest waits for the one before, so one string leaves most of the CPU idle. Here
 * each string has a lane of a vector.
 */
#include <math.h>
#include <string.h>

#include "core/md5.h"

#define BLOCK_LEN 64
#define STEPS 64

typedef uint32_t Lanes __attribute__((vector_size(SF_MD5_LANES * sizeof(uint32_t))));

static uint32_t sines[STEPS];

/* The last block also holds a bit that ends the string, and eight bytes of length. */
static uint32_t
last_block(uint32_t len)
{
	return (len + 8) / BLOCK_LEN;
}

/* Puts one block of a string in its lane. */
static void
load_block(Lanes *words, int lane, const char *text, uint32_t len, uint32_t block)
{
	uint8_t bytes[2 * BLOCK_LEN] = {0};
	uint32_t start = block * BLOCK_LEN;

	if (start <= len)
		memcpy(bytes, text + start, BLOCK_LEN);
	if (len - start < BLOCK_LEN)
	{
		memset(bytes + (len - start), 0, BLOCK_LEN);
		bytes[len - start] = 0x80;
	}
#pragma GCC unroll 16
	for (size_t i = 0; i < BLOCK_LEN / 4; i++)
		words[i][lane] = bytes[4 * i] | bytes[4 * i + 1] << 8 | bytes[4 * i + 2] << 16 |
						 (uint32_t) bytes[4 * i + 3] << 24;
	if (block == last_block(len))
	{
		words[14][lane] = len << 3;
		words[15][lane] = len >> 29;
	}
}

static void
add_block(Lanes *state, const Lanes *words)
{
	static const int turns[4][4] = {
		{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
	Lanes a = state[0];
	Lanes b = state[1];
	Lanes c = state[2];
	Lanes d = state[3];

#pragma GCC unroll 64
	for (int i = 0; i < STEPS; i++)
	{
		int turn = turns[i / 16][i % 4];
		Lanes sum = a + sines[i];

		if (i < 16)
			sum += words[i] + (d ^ (b & (c ^ d)));
		else if (i < 32)
			sum += words[(5 * i + 1) % 16] + (c ^ (d & (b ^ c)));
		else if (i < 48)
			sum += words[(3 * i + 5) % 16] + (b ^ c ^ d);
		else
			sum += words[7 * i % 16] + (c ^ (b | ~d));
		a = d;
		d = c;
		c = b;
		b += sum << turn | sum >> (32 - turn);
	}
	state[0] += a;
	state[1] += b;
	state[2] += c;
	state[3] += d;
}

static void
write_digest(const Lanes *state, int lane, char *out)
{
#pragma GCC unroll 32
	for (int i = 0; i < SF_MD5_HEX_LEN; i++)
		out[i] = "0123456789abcdef"[state[i / 8][lane] >> 4 * (i % 8 ^ 1) & 15];
}

void
sf_md5(const char *const *texts, const uint32_t *lens, char *out)
{
	const Lanes zeros = {0};
	Lanes state[] = {zeros + 0x67452301, zeros + 0xefcdab89, zeros + 0x98badcfe,
					 zeros + 0x10325476};
	Lanes words[BLOCK_LEN / 4];
	int nfinished = 0;

	for (int i = 0; sines[STEPS - 1] == 0; i++)
		sines[i] = (uint32_t) ldexp(fabs(sin(i + 1)), 32);
	for (uint32_t block = 0; nfinished < SF_MD5_LANES; block++)
	{
		for (int lane = 0; lane < SF_MD5_LANES; lane++)
			if (block <= last_block(lens[lane]))
				load_block(words, lane, texts[lane], lens[lane], block);
		add_block(state, words);
		for (int lane = 0; lane < SF_MD5_LANES; lane++)
			if (block == last_block(lens[lane]))
			{
				write_digest(state, lane, out + (size_t) lane * SF_MD5_HEX_LEN);
				nfinished++;
			}
	}
}
