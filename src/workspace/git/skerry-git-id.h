#pragma once

#include <gio/gio.h>

/* The names of git's objects, and sets of them. Unlike libgit2's, they can be SHA-1 or SHA-256. */
#define SKERRY_GIT_SHA1_SIZE 20
#define SKERRY_GIT_SHA256_SIZE 32

/* The unused bytes are zero, and so is all of an ID that names nothing. */
typedef struct
{
  guint8 bytes[SKERRY_GIT_SHA256_SIZE];
  guint8 size;
} SkerryGitId;

/* The values are those in a pack. */
typedef enum
{
  SKERRY_GIT_NONE,
  SKERRY_GIT_COMMIT,
  SKERRY_GIT_TREE,
  SKERRY_GIT_BLOB,
  SKERRY_GIT_TAG,
} SkerryGitType;

typedef struct
{
  char text[2 * SKERRY_GIT_SHA256_SIZE + 1];
} SkerryGitHex;

SkerryGitId skerry_git_id_from_bytes (const guint8 *bytes, gsize size);
/* @text, which may be NULL, is all lower-case hexadecimal digits, or the ID names nothing. */
SkerryGitId skerry_git_id_parse (const char *text, gssize length);
SkerryGitHex skerry_git_id_print (const SkerryGitId *id);
gboolean skerry_git_id_equal (const SkerryGitId *a, const SkerryGitId *b);
SkerryGitId skerry_git_id_compute (gsize id_size, SkerryGitType type, GBytes *content);

const char *skerry_git_type_get_name (SkerryGitType type);
SkerryGitType skerry_git_type_parse (const char *name, gsize length);
/* For the sums at the end of packs and indexes. */
GChecksum *skerry_git_checksum_new (gsize id_size);
SkerryGitId skerry_git_checksum_finish (GChecksum *checksum);

/* git's files have their numbers in big-endian order. */
guint32 skerry_git_get_number (const guint8 *bytes);
void skerry_git_append_number (GByteArray *array, guint32 number);

/* IDs in the order in which they were added, each with a mark that is not 0. */
typedef struct _SkerryGitIdSet SkerryGitIdSet;

SkerryGitIdSet *skerry_git_id_set_new (void);
void skerry_git_id_set_free (SkerryGitIdSet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGitIdSet, skerry_git_id_set_free)
/* 0 if it is not in the set. */
guint8 skerry_git_id_set_get_mark (SkerryGitIdSet *self, const SkerryGitId *id);
void skerry_git_id_set_mark (SkerryGitIdSet *self, const SkerryGitId *id, guint8 mark);
guint skerry_git_id_set_count (SkerryGitIdSet *self);
/* It lasts until the set grows. */
const SkerryGitId *skerry_git_id_set_get (SkerryGitIdSet *self, guint position, guint8 *mark);
