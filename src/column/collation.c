/*
 * collation.c
 *		Which collations put strings in the order of their bytes.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_database.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/pg_locale.h"
#include "utils/syscache.h"

#include "column/collation.h"
#include "common/compat.h"

/* Before glibc 2.35, C.UTF-8 put some characters out of the order of their codes. */
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 35)
#define C_UTF8_HAS_BYTE_ORDER true
#else
#define C_UTF8_HAS_BYTE_ORDER false
#endif

/* Does the row of a database or a collation name the C library's C.UTF-8? */
static bool
names_c_utf8(int cache, Oid oid, AttrNumber provider_column, AttrNumber locale_column)
{
	HeapTuple row = SearchSysCache1(cache, ObjectIdGetDatum(oid));
	const char *name = "";
	bool is_null;

	if (!HeapTupleIsValid(row))
		return false;
	if (DatumGetChar(SysCacheGetAttr(cache, row, provider_column, &is_null)) == COLLPROVIDER_LIBC)
	{
		Datum locale = SysCacheGetAttr(cache, row, locale_column, &is_null);

		name = is_null ? "" : TextDatumGetCString(locale);
	}
	ReleaseSysCache(row);
	return pg_strcasecmp(name, "C.UTF-8") == 0 || pg_strcasecmp(name, "C.utf8") == 0;
}

/* The server knows this of C and POSIX, but calls the C library for C.UTF-8. */
bool
sf_collation_has_byte_order(Oid collation)
{
	if (sf_collation_sorts_bytes(collation))
		return true;
	if (!C_UTF8_HAS_BYTE_ORDER)
		return false;
	if (collation == DEFAULT_COLLATION_OID)
		return names_c_utf8(DATABASEOID, MyDatabaseId, Anum_pg_database_datlocprovider,
							Anum_pg_database_datcollate);
	return names_c_utf8(COLLOID, collation, Anum_pg_collation_collprovider,
						Anum_pg_collation_collcollate);
}
