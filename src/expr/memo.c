/*
 * memo.c
 *		Remembers a function's results, so that it is called once for an input that repeats.
 *
 * The key is the bytes of the arguments, since values that are equal, such as 1.0 and 1.00, may
 * give different results. Where inputs seldom repeat, the memo soon stops looking, and tries again
 * later.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "column/compare.h"
#include "expr/memo.h"

#define MAX_KEY_SIZE 512
#define MAX_RESULT_SIZE 4096
#define FIRST_ENTRIES 64
#define MAX_MEMORY ((Size) 8 * 1024 * 1024)

/* After so many lookups with fewer than one hit in eight, the next PAUSE rows are not looked up. */
#define TRIAL 8192
#define PAUSE (16 * TRIAL)

typedef struct Call
{
	Datum result;
	uint32 len;
	bool is_null;
	char key[FLEXIBLE_ARRAY_MEMBER]; /* with room for the 16 bytes that sf_same_bytes reads */
} Call;

typedef struct Entry
{
	Call *call;
	uint32 hash;
	char status;
} Entry;

/* The lower half of the hash says too little about a float, which differs in its last bytes. */
#define SH_HASH_KEY(table, call)                                                                   \
	((uint32) (sf_hash_string((call)->key, (call)->len) * SF_HASH_FACTOR >> 32))
#define SH_EQUAL(table, a, b) ((a)->len == (b)->len && sf_same_bytes((a)->key, (b)->key, (a)->len))
#define SH_PREFIX calls
#define SH_ELEMENT_TYPE Entry
#define SH_KEY_TYPE Call *
#define SH_KEY call
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) ((entry)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct SfMemo
{
	MemoryContext memory; /* holds the table and the calls */
	Size size;
	Size limit;
	Size *total_size; /* of this memo and those that share work_mem with it */
	bool by_value;
	int type_len;
	calls_hash *calls; /* made when needed */

	int lookups;
	int hits;
	int paused; /* for so many more rows */

	Call *wanted; /* was looked for last; a length of zero means that it has no key */
};

/*
 * Creates an empty memo for results of this type, in the current memory context. Memos that are
 * given the same total_size keep their sum there, and together stay within work_mem.
 */
SfMemo *
sf_memo_create(bool by_value, int type_len, Size *total_size)
{
	SfMemo *memo = palloc0(sizeof(SfMemo));

	memo->memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw memo", ALLOCSET_START_SMALL_SIZES);
	memo->limit = Min((Size) work_mem * 1024 / 8, MAX_MEMORY);
	memo->total_size = total_size;
	memo->by_value = by_value;
	memo->type_len = type_len;
	memo->wanted = palloc0(offsetof(Call, key) + MAX_KEY_SIZE + SF_PADDING);
	return memo;
}

static bool
is_full(const SfMemo *memo)
{
	return memo->size >= memo->limit || *memo->total_size >= (Size) work_mem * 1024;
}

/* Empties the memo if it is told to forget, or if it is full. Results of earlier finds are lost. */
void
sf_memo_begin_batch(SfMemo *memo, bool forget)
{
	if (memo->lookups >= TRIAL)
	{
		if (memo->hits < memo->lookups / 8)
			memo->paused = PAUSE;
		forget |= is_full(memo) && memo->hits < memo->lookups / 2;
		memo->lookups = memo->hits = 0;
	}
	if (!forget)
		return;
	MemoryContextReset(memo->memory);
	*memo->total_size -= memo->size;
	memo->size = 0;
	memo->calls = NULL;
}

/* Adds bytes to the key. Returns false if there is no room. */
SF_INLINE bool
append(Call *call, const void *bytes, Size len)
{
	if (len > MAX_KEY_SIZE - call->len)
		return false;
	call->len += len;
	memcpy(call->key + call->len - len, bytes, len);
	return true;
}

/* Adds one argument to the key. Returns false if it is not worth remembering. */
static bool
append_argument(Call *call, const SfVector *arg, size_t row)
{
	SfNumber number;
	Datum datum;

	if (!append(call, &arg->state[row], 1))
		return false;
	if (arg->state[row] != 0)
		return true;
	switch (arg->kind)
	{
		case SF_KIND_STRING:
			return append(call, &arg->len[row], sizeof(uint32)) &&
				   append(call, arg->text[row], arg->len[row]);
		case SF_KIND_NUMERIC:
			return sf_vector_number(arg, row, &number) &&
				   append(call, &number.value, sizeof(number.value)) &&
				   append(call, (char[]){(char) number.scale, (char) number.display}, 2);
		case SF_KIND_DATUM:
			datum = arg->datums[row];
			if (arg->by_value)
				return append(call, &datum, sizeof(datum));
			return append(call, DatumGetPointer(datum), datumGetSize(datum, false, arg->type_len));
		default:
			return append(call, &arg->values[row], sizeof(int64));
	}
}

/* Looks for the result of a row's arguments. If there is none, call sf_memo_add next. */
bool
sf_memo_find(SfMemo *memo, const SfVector *const *args, int nargs, size_t row,
			 NullableDatum *result)
{
	Call *wanted = memo->wanted;
	const Entry *entry;

	wanted->len = 0;
	if (memo->paused > 0)
	{
		memo->paused--;
		return false;
	}
	memo->lookups++;
	for (int i = 0; i < nargs; i++)
		if (!append_argument(wanted, args[i], row))
		{
			wanted->len = 0;
			return false;
		}
	entry = memo->calls != NULL ? calls_lookup(memo->calls, wanted) : NULL;
	if (entry == NULL)
		return false;
	memo->hits++;
	*result = (NullableDatum){entry->call->result, entry->call->is_null};
	return true;
}

/* Remembers the result for the arguments that were not found, if there is room. */
void
sf_memo_add(SfMemo *memo, NullableDatum result)
{
	bool is_copied = !result.isnull && !memo->by_value;
	Size size = is_copied ? datumGetSize(result.value, false, memo->type_len) : 0;
	Size call_size = offsetof(Call, key) + Max(memo->wanted->len, sizeof(SfWordPair));
	uint64 nslots = memo->calls != NULL ? memo->calls->size : 0;
	MemoryContext outer;
	Entry *entry;
	bool found;

	if (memo->wanted->len == 0 || size > MAX_RESULT_SIZE || is_full(memo))
		return;
	outer = MemoryContextSwitchTo(memo->memory);
	if (memo->calls == NULL)
		memo->calls = calls_create(memo->memory, FIRST_ENTRIES, NULL);
	memo->wanted->result =
		is_copied ? datumCopy(result.value, false, memo->type_len) : result.value;
	memo->wanted->is_null = result.isnull;
	entry = calls_insert(memo->calls, memo->wanted, &found);
	entry->call = memcpy(palloc(call_size), memo->wanted, call_size);
	size =
		2 * size + GetMemoryChunkSpace(entry->call) + (memo->calls->size - nslots) * sizeof(Entry);
	memo->size += size;
	*memo->total_size += size;
	MemoryContextSwitchTo(outer);
}
