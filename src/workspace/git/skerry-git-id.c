#include "workspace/git/skerry-git-id.h"

#include <git2.h>

static const char *const type_names[] = { "", "commit", "tree", "blob", "tag" };

typedef struct
{
  SkerryGitId id;
  guint8 mark;
} Member;

struct _SkerryGitIdSet
{
  GArray *members;
  guint32 *slots; /* Each is 0, or a member's position plus 1. */
  guint n_slots;
  guint64 salt; /* A sandbox can make IDs that start alike, but cannot know which of them share a slot. */
};

SkerryGitId
skerry_git_id_from_bytes (const guint8 *bytes, gsize size)
{
  SkerryGitId id = { .size = size };

  memcpy (id.bytes, bytes, size);
  return id;
}

SkerryGitId
skerry_git_id_parse (const char *text, gssize length)
{
  gsize count = text == NULL ? 0 : length < 0 ? strlen (text) : (gsize) length;
  SkerryGitId id = { .size = count / 2 };

  if (count % 2 != 0 || (count / 2 != SKERRY_GIT_SHA1_SIZE && count / 2 != SKERRY_GIT_SHA256_SIZE))
    return (SkerryGitId){ 0 };
  for (gsize i = 0; i < count; i++)
    {
      if (!g_ascii_isxdigit (text[i]) || g_ascii_isupper (text[i]))
        return (SkerryGitId){ 0 };
      id.bytes[i / 2] = id.bytes[i / 2] << 4 | g_ascii_xdigit_value (text[i]);
    }
  return id;
}

SkerryGitHex
skerry_git_id_print (const SkerryGitId *id)
{
  SkerryGitHex hex = { "" };

  for (gsize i = 0; i < id->size; i++)
    {
      hex.text[2 * i] = "0123456789abcdef"[id->bytes[i] >> 4];
      hex.text[2 * i + 1] = "0123456789abcdef"[id->bytes[i] & 15];
    }
  return hex;
}

gboolean
skerry_git_id_equal (const SkerryGitId *a, const SkerryGitId *b)
{
  return a->size == b->size && memcmp (a->bytes, b->bytes, sizeof a->bytes) == 0;
}

GChecksum *
skerry_git_checksum_new (gsize id_size)
{
  return g_checksum_new (id_size == SKERRY_GIT_SHA1_SIZE ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256);
}

SkerryGitId
skerry_git_checksum_finish (GChecksum *checksum)
{
  return skerry_git_id_parse (g_checksum_get_string (checksum), -1);
}

SkerryGitId
skerry_git_id_compute (gsize id_size, SkerryGitType type, GBytes *content)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (content, &size) ?: "";
  git_oid oid;

  /* libgit2's SHA-1 refuses content that was built to collide. */
  if (id_size == SKERRY_GIT_SHA1_SIZE)
    return git_odb_hash (&oid, data, size, (git_object_t) type) == 0 ? skerry_git_id_from_bytes (oid.id, id_size)
                                                                     : (SkerryGitId){ 0 };

  g_autoptr (GChecksum) checksum = skerry_git_checksum_new (id_size);
  g_autofree char *header = g_strdup_printf ("%s %" G_GSIZE_FORMAT, type_names[type], size);

  g_checksum_update (checksum, (guint8 *) header, (gssize) strlen (header) + 1);
  g_checksum_update (checksum, data, (gssize) size);
  return skerry_git_checksum_finish (checksum);
}

const char *
skerry_git_type_get_name (SkerryGitType type)
{
  return type_names[type];
}

SkerryGitType
skerry_git_type_parse (const char *name, gsize length)
{
  for (SkerryGitType type = SKERRY_GIT_COMMIT; type <= SKERRY_GIT_TAG; type++)
    if (strlen (type_names[type]) == length && memcmp (type_names[type], name, length) == 0)
      return type;
  return SKERRY_GIT_NONE;
}

guint32
skerry_git_get_number (const guint8 *bytes)
{
  guint32 number;

  memcpy (&number, bytes, sizeof number);
  return GUINT32_FROM_BE (number);
}

void
skerry_git_append_number (GByteArray *array, guint32 number)
{
  number = GUINT32_TO_BE (number);
  g_byte_array_append (array, (guint8 *) &number, sizeof number);
}

SkerryGitIdSet *
skerry_git_id_set_new (void)
{
  SkerryGitIdSet *self = g_new (SkerryGitIdSet, 1);

  self->members = g_array_new (FALSE, FALSE, sizeof (Member));
  self->n_slots = 64;
  self->slots = g_new0 (guint32, self->n_slots);
  self->salt = (guint64) g_random_int () << 32 | g_random_int () | 1;
  return self;
}

void
skerry_git_id_set_free (SkerryGitIdSet *self)
{
  g_array_unref (self->members);
  g_free (self->slots);
  g_free (self);
}

static Member *
get_member (SkerryGitIdSet *self, guint position)
{
  return &g_array_index (self->members, Member, position);
}

static guint32 *
find_slot (SkerryGitIdSet *self, const SkerryGitId *id)
{
  guint64 words[4];
  guint64 hash = 0;

  memcpy (words, id->bytes, sizeof words);
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    hash = (hash ^ hash >> 32 ^ words[i]) * self->salt;
  for (guint at = hash >> 32;; at++)
    {
      guint32 *slot = &self->slots[at & (self->n_slots - 1)];

      if (*slot == 0 || skerry_git_id_equal (&get_member (self, *slot - 1)->id, id))
        return slot;
    }
}

guint8
skerry_git_id_set_get_mark (SkerryGitIdSet *self, const SkerryGitId *id)
{
  guint32 slot = *find_slot (self, id);

  return slot != 0 ? get_member (self, slot - 1)->mark : 0;
}

void
skerry_git_id_set_mark (SkerryGitIdSet *self, const SkerryGitId *id, guint8 mark)
{
  guint32 *slot = find_slot (self, id);
  Member member = { *id, mark };

  if (*slot != 0)
    {
      get_member (self, *slot - 1)->mark = mark;
      return;
    }
  g_array_append_val (self->members, member);
  *slot = self->members->len;
  if (self->members->len < self->n_slots / 2)
    return;

  g_free (self->slots);
  self->n_slots *= 4;
  self->slots = g_new0 (guint32, self->n_slots);
  for (guint i = 0; i < self->members->len; i++)
    *find_slot (self, &get_member (self, i)->id) = i + 1;
}

guint
skerry_git_id_set_count (SkerryGitIdSet *self)
{
  return self->members->len;
}

const SkerryGitId *
skerry_git_id_set_get (SkerryGitIdSet *self, guint position, guint8 *mark)
{
  if (mark != NULL)
    *mark = get_member (self, position)->mark;
  return &get_member (self, position)->id;
}
