#pragma once

#include "workspace/git/skerry-git-id.h"

/* The formats of git's packs, their indexes and loose objects, as gitformat-pack(5) describes them. It only works on
 * memory, and trusts none of it. */

#define SKERRY_GIT_PACK_HEADER_SIZE 12

typedef enum
{
  SKERRY_GIT_OFFSET_DELTA = 6,
  SKERRY_GIT_ID_DELTA,
} SkerryGitDeltaKind;

/* It borrows the bytes that it was made from. */
typedef struct
{
  const guint8 *data;
  gsize size;
  gsize id_size;
  guint32 count;
} SkerryGitPackIndex;

typedef struct
{
  int kind;     /* A SkerryGitType or SkerryGitDeltaKind. */
  guint64 size; /* Once inflated. */
  guint64 base_offset;
  SkerryGitId base_id;
  guint64 data_offset;
} SkerryGitPackEntry;

/* An object's place in a pack that is being written. */
typedef struct
{
  SkerryGitId id;
  guint32 crc;
  guint64 offset;
} SkerryGitPackRow;

gboolean skerry_git_pack_index_init (SkerryGitPackIndex *self, GBytes *bytes, gsize id_size);
gboolean skerry_git_pack_index_find (const SkerryGitPackIndex *self, const SkerryGitId *id, guint32 *position);
SkerryGitId skerry_git_pack_index_get_id (const SkerryGitPackIndex *self, guint32 position);
/* G_MAXUINT64 if the index is damaged. */
guint64 skerry_git_pack_index_get_offset (const SkerryGitPackIndex *self, guint32 position);
/* Sorts @rows, an array of SkerryGitPackRow. */
GBytes *skerry_git_pack_index_print (GArray *rows, const SkerryGitId *pack_sum);

gboolean skerry_git_pack_entry_parse (GBytes *pack, guint64 offset, gsize id_size, SkerryGitPackEntry *entry);
/* NULL if it is damaged, or there is no memory for it. */
GBytes *skerry_git_pack_entry_inflate (GBytes *pack, const SkerryGitPackEntry *entry);
void skerry_git_pack_append_header (GByteArray *array, int kind, guint64 size);
/* Reads the kind of number in which each further byte also adds one. Returns where it ends, or NULL. */
const guint8 *skerry_git_parse_offset (const guint8 *at, const guint8 *end, guint64 *number);
/* NULL if @delta is damaged, or its result is larger than @limit. */
GBytes *skerry_git_delta_apply (GBytes *base, GBytes *delta, gsize limit);

/* SKERRY_GIT_NONE if the start of the file is damaged. */
SkerryGitType skerry_git_loose_parse_header (GBytes *file, guint64 *size);
/* NULL if it is damaged, or larger than @limit. */
GBytes *skerry_git_loose_parse (GBytes *file, gsize limit, SkerryGitType *type);
GBytes *skerry_git_loose_print (SkerryGitType type, GBytes *content);
void skerry_git_append_deflated (GByteArray *array, GBytes *content);
