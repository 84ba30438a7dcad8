/*
 * local_write.h
 *		What local_write.c and local_commit.c, which make local files, have in common.
 */
#ifndef SF_STORE_LOCAL_WRITE_H
#define SF_STORE_LOCAL_WRITE_H

#include "store/folder.h"
#include "store/new_file.h"

/* Each stage has its own name; see hidden_names.h. */
typedef enum SfStage
{
	SF_STAGE_PLANNED,
	SF_STAGE_BEING_WRITTEN,
	SF_STAGE_FINISHED,
	SF_STAGE_PUBLISHED
} SfStage;

/* The state of an SfNewFile. */
typedef struct SfLocalFile
{
	SfStage stage;
	int fd;           /* an external descriptor, or -1 */
	int existing_len; /* how much of its folder's path was there before */
	int failure;      /* the errno of a rollback that could not cut it back */
	bool is_dirty;    /* it has been reopened since it was flushed */
	bool is_kept;     /* it has its name for good */
	uint64 inode;
	int64 size_on_its_way; /* how much the kernel has been told to write out */
} SfLocalFile;

extern void sf_name_at_stage(char out[PATH_MAX], const SfNewFile *file, SfStage stage);
extern void sf_locate_folder(SfFolder *folder, const SfNewFile *file);
extern void sf_move_to_stage(SfNewFile *file, SfStage stage);
extern void sf_flush_additions(SfNewFile *file);

static inline SfLocalFile *
sf_local_file(const SfNewFile *file)
{
	return file->state;
}

#endif
