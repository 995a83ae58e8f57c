#include "config.h"

#include "sandboxes/operations/skerry-own-setup.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/skerry-error.h"

/* The first also ends a circle of links. */
#define MAX_ENTRIES 5000
#define MAX_MIB 32

typedef struct
{
  char *source;
  GArray *entries;
  guint uid;
  guint gid;
  gint64 size;
} Copy;

static void
clear_entry (gpointer data)
{
  SkerryTarEntry *entry = data;

  g_free ((char *) entry->path);
  g_clear_pointer (&entry->content, g_bytes_unref);
}

static void
add (Copy *copy, const char *relative, guint mode, GBytes *content)
{
  SkerryTarEntry entry = { g_build_filename (SKERRY_OWN_SETUP_PATH, relative, NULL), mode, content, .uid = copy->uid,
                           .gid = copy->gid };

  g_array_append_val (copy->entries, entry);
}

static gboolean
copy_tree (Copy *copy, const char *relative, GError **error)
{
  g_autofree char *path = g_build_filename (copy->source, relative, NULL);
  GStatBuf status;

  if (g_stat (path, &status) != 0 || (!S_ISDIR (status.st_mode) && !S_ISREG (status.st_mode)))
    return TRUE;
  copy->size += S_ISREG (status.st_mode) ? status.st_size : 0;
  if (copy->entries->len > MAX_ENTRIES || copy->size > MAX_MIB * 1024 * 1024)
    return skerry_fail (error, SKERRY_ERROR_TOO_LARGE,
                        _ ("The agents, commands and skills in %s are more than %d files or %d MiB."), copy->source,
                        MAX_ENTRIES, MAX_MIB);

  if (S_ISREG (status.st_mode))
    {
      g_autoptr (GFile) file = g_file_new_for_path (path);
      GBytes *content = g_file_load_bytes (file, NULL, NULL, error);

      if (content != NULL)
        add (copy, relative, S_IFREG | (status.st_mode & S_IXUSR ? 0755 : 0644), content);
      return content != NULL;
    }

  g_autoptr (GDir) names = g_dir_open (path, 0, error);
  const char *name;

  add (copy, relative, S_IFDIR | 0755, NULL);
  while (names != NULL && (name = g_dir_read_name (names)) != NULL)
    {
      g_autofree char *child = g_build_filename (relative, name, NULL);

      if (*name != '.' && !g_str_equal (name, "node_modules") && !copy_tree (copy, child, error))
        return FALSE;
    }
  return names != NULL;
}

GArray *
skerry_own_setup_read (const SkerryAgentKind *agent, guint uid, guint gid, GError **error)
{
  g_autofree char *source = skerry_agent_kind_dup_setup_source (agent);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));
  Copy copy = { source, entries, uid, gid };

  g_array_set_clear_func (entries, clear_entry);
  add (&copy, NULL, S_IFDIR | 0755, NULL);
  for (const char *const *folder = skerry_agent_kind_get_setup_folders (agent); *folder != NULL; folder++)
    if (!copy_tree (&copy, *folder, error))
      return NULL;
  return g_steal_pointer (&entries);
}
