/*
 * match.h
 *		Which file is which: the model by which a load brings each record once.
 *
 * An entry of the ledger stands for a stream of bytes that only grows, and of which a first part
 * is loaded. It does not stand for a name or an identity: the stream may be renamed, compressed,
 * copied or restored, and names and identities are soon given to other streams. So neither is
 * proof. Nor is content, since one day's snapshot may start just like the last. It takes both.
 *
 * 1. Nomination (nominate.c). An entry is a candidate for a file that has its name, that is the
 *    very file it last saw, that has its time and size, or whose name comes later in its series
 *    (series.h). If its name now holds something else, it is one for any new file. The partition
 *    values in the two paths must be the same. Once its file has been missing for settle_time, an
 *    entry is no candidate for files that are made under other names.
 *
 * 2. Confirmation (match.c). A file continues a candidate if its content starts with all that was
 *    loaded. Of several it takes the longest, and an entry is continued by one file only.
 *
 * 3. Copies (copies.c). If names or identities relate two files, and all of one is the start of the
 *    other, they are one stream. The longer is loaded. The shorter gets an entry that says its
 *    bytes are accounted for.
 *
 * 4. Conflict (conflict.c). Any other file is new, unless it has the name of an entry whose records
 *    are nowhere to be found, and its series shows no rotation that could have deleted them. It may
 *    then hold them in another form, so it counts as changed, and the user decides.
 *
 * A file whose version is as its entry saw it is not even opened.
 */
#ifndef SF_LOAD_MATCH_H
#define SF_LOAD_MATCH_H

#include "load/listed_file.h"

extern SfMatch *sf_match_files(const SfLoad *load, List *listing);

#endif
