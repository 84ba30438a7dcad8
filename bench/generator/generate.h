/* What the generators share: seeded random numbers, and quick output. */
#ifndef GENERATE_H
#define GENERATE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT_OF(array) ((int) (sizeof(array) / sizeof((array)[0])))
#define ONE_OF(array) ((array)[between(0, COUNT_OF(array) - 1)])
#define SECONDS_A_DAY 86400

extern uint64_t value_seed;

/* The files of the suites, from generate_suites.c. */
extern void put_orders(int64_t rows);
extern void put_stores(void);
extern void put_hits(int64_t rows);

/* From generate_star.c. */
extern bool put_star(const char *shape, int64_t rows);

/* SplitMix64. */
static inline uint64_t
next_random(uint64_t *seed)
{
	uint64_t z = (*seed += 0x9e3779b97f4a7c15);

	z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
	z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
	return z ^ (z >> 31);
}

/* A random value; both ends are included. */
static inline int64_t
between(int64_t low, int64_t high)
{
	return low + (int64_t) (next_random(&value_seed) % (uint64_t) (high - low + 1));
}

/* Writes a string, without printf's cost. */
static inline void
put(const char *text)
{
	while (*text)
		putchar_unlocked(*text++);
}

/* Writes a number with at least this many digits. */
static inline void
put_digits(int64_t value, int width)
{
	if (value >= 10 || width > 1)
		put_digits(value / 10, width - 1);
	putchar_unlocked('0' + (int) (value % 10));
}

#endif
