#include "config.h"

#include "workspace/history/skerry-repository-files.h"

#include <glib/gi18n.h>

#include "workspace/checkpoints/skerry-files.h"

#define BRANCHES "refs/heads/"

/* Versions 2 and 3 of the index, as gitformat-index(5) has them. */
#define HEADER_SIZE 12
#define COUNT_OFFSET 8
#define MODE_OFFSET 24
#define MODE_SIZE 4
#define ID_OFFSET 40
#define FLAGS_OFFSET 60
#define NAME_OFFSET 62
#define HAS_MORE_FLAGS 0x40
#define ALIGNMENT 8

const char *
skerry_repository_file_get_name (const char *path)
{
  const char *nested = strstr (path, "/.git/");

  if (g_str_has_prefix (path, ".git/"))
    return path + strlen (".git/");
  return nested != NULL ? nested + strlen ("/.git/") : NULL;
}

char *
skerry_repository_file_dup_label (const char *path)
{
  const char *name = skerry_repository_file_get_name (path);

  if (name == NULL || !(g_str_equal (name, "HEAD") || g_str_has_prefix (name, BRANCHES)))
    return NULL;

  g_autofree char *folder = g_strndup (path, name - path - strlen (".git/"));
  /* Translators: %s is the name of a git branch. */
  g_autofree char *branch = name[0] != 'H' ? g_strdup_printf (_ ("Branch %s"), name + strlen (BRANCHES)) : NULL;
  g_autofree char *label =
      g_strconcat (folder, folder[0] != '\0' ? ": " : "", branch ?: _ ("Checked-out branch"), NULL);

  return skerry_path_to_label (label);
}

/* Its entries without what they remember of the files on disk, or NULL. */
static GBytes *
read_entries (GBytes *index)
{
  gsize size = 0;
  const guint8 *data = index != NULL ? g_bytes_get_data (index, &size) : NULL;
  g_autoptr (GByteArray) entries = g_byte_array_new ();
  guint32 count;

  if (size < HEADER_SIZE || (memcmp (data, "DIRC\0\0\0\2", 8) != 0 && memcmp (data, "DIRC\0\0\0\3", 8) != 0))
    return NULL;
  memcpy (&count, data + COUNT_OFFSET, sizeof count);
  count = GUINT32_FROM_BE (count);

  for (gsize at = HEADER_SIZE; count > 0; count--)
    {
      if (at + NAME_OFFSET + 2 > size)
        return NULL;

      const guint8 *entry = data + at;
      gsize name = NAME_OFFSET + (entry[FLAGS_OFFSET] & HAS_MORE_FLAGS ? 2 : 0);
      const guint8 *end = memchr (entry + name, 0, size - at - name);

      if (end == NULL)
        return NULL;
      g_byte_array_append (entries, entry + MODE_OFFSET, MODE_SIZE);
      g_byte_array_append (entries, entry + ID_OFFSET, end + 1 - entry - ID_OFFSET);
      at += (gsize) (end - entry + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
    }
  return g_byte_array_free_to_bytes (g_steal_pointer (&entries));
}

gboolean
skerry_repository_indexes_match (GBytes *a, GBytes *b)
{
  g_autoptr (GBytes) first = read_entries (a);
  g_autoptr (GBytes) second = read_entries (b);

  return first != NULL && second != NULL && g_bytes_equal (first, second);
}
