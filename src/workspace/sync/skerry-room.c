#include "config.h"

#include "workspace/sync/skerry-room.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "workspace/checkpoints/skerry-files.h"

/* What a file takes on the disk beyond its size, on average. */
#define BLOCK_WASTE 2048
#define SPARE_SPACE (50 * 1000 * 1000)

static gboolean
is_carried (const SkerryRules *rules, const char *path)
{
  for (char **folder = rules->carried; *folder != NULL; folder++)
    if (g_str_equal (*folder, ".") || skerry_path_is_within (path, *folder))
      return TRUE;
  return FALSE;
}

gboolean
skerry_room_check (GPtrArray *differences, const SkerryRules *rules, guint64 free_space, GError **error)
{
  g_autoptr (GHashTable) sizes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *largest = NULL;
  gsize largest_size = 0;
  guint64 needed = SPARE_SPACE;
  guint64 unasked = 0;

  for (guint i = 0; i < differences->len; i++)
    {
      const SkerryDifference *difference = differences->pdata[i];
      guint64 size = difference->sides[SKERRY_SIDE_PROJECT].size;

      needed += difference->sides[SKERRY_SIDE_COPY].mode == 0 ? size + BLOCK_WASTE : 0;
      if (is_carried (rules, difference->path))
        continue;

      char *top = g_strndup (difference->path, strcspn (difference->path, "/"));
      gsize total = GPOINTER_TO_SIZE (g_hash_table_lookup (sizes, top)) + size;

      if (total > largest_size && g_strcmp0 (largest, top) != 0)
        skerry_take_string (&largest, g_strdup (top));
      largest_size = MAX (largest_size, total);
      unasked += size;
      g_hash_table_insert (sizes, top, GSIZE_TO_POINTER (total));
    }

  g_autofree char *needed_text = g_format_size (unasked > SKERRY_MAX_COPY_SIZE ? unasked : needed);
  g_autofree char *other_text = g_format_size (unasked > SKERRY_MAX_COPY_SIZE ? largest_size : free_space);
  g_autofree char *label = skerry_path_to_label (largest ?: "");

  if (unasked > SKERRY_MAX_COPY_SIZE)
    return skerry_fail (error, SKERRY_ERROR_TOO_LARGE,
                        _ ("A copy of the project would take %s, of which “%s” has %s. Choose what becomes of it: "
                           "--copy, --share or --leave-out."),
                        needed_text, label, other_text);
  if (needed > free_space)
    return skerry_fail (error, SKERRY_ERROR_FAILED,
                        _ ("A copy of the project needs %s, and the engine’s disk has %s free."), needed_text,
                        other_text);
  return TRUE;
}
