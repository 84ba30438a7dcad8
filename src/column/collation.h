/*
 * collation.h
 *		Which collations put strings in the order of their bytes.
 */
#ifndef SF_COLUMN_COLLATION_H
#define SF_COLUMN_COLLATION_H

extern bool sf_collation_has_byte_order(Oid collation);

#endif
