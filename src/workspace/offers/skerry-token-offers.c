#include "workspace/offers/skerry-token-offers.h"

#include "base/skerry-values.h"
#include "relay/skerry-sync-kinds.h"
#include "workspace/offers/skerry-token-files.h"

#define LEVELS 3
#define MAX_FILE_SIZE ((gsize) 256 * 1024)

typedef struct
{
  GPtrArray *files;
  GPtrArray *folders; /* Those of the next level. */
} Search;

static gboolean
holds_dependencies (const char *name)
{
  for (gsize i = 0; i < SKERRY_N_SYNC_KINDS; i++)
    if (g_strv_contains (skerry_sync_kinds[i].names, name))
      return TRUE;
  return FALSE;
}

static void
entry_cb (const char *path, GFileType type, guint64 size, gpointer user_data)
{
  Search *search = user_data;
  g_autofree char *name = g_path_get_basename (path);

  if (type == G_FILE_TYPE_REGULAR && skerry_token_files_knows (path))
    g_ptr_array_add (search->files, g_strdup (path));
  else if (type == G_FILE_TYPE_DIRECTORY && g_str_equal (name, ".git"))
    g_ptr_array_add (search->files, g_build_filename (path, "config", NULL));
  else if (type == G_FILE_TYPE_DIRECTORY && !holds_dependencies (name))
    g_ptr_array_add (search->folders, g_strdup (path));
}

/* Blocks. */
static void
read_file (const char *project, const char *name, SkerryDisk *disk, GPtrArray *offers)
{
  g_autofree char *path = g_canonicalize_filename (name, project);
  g_autoptr (GBytes) content = skerry_disk_read_bytes (disk, path, MAX_FILE_SIZE);
  g_autoptr (GPtrArray) found = skerry_credentials_new ();

  if (content != NULL)
    skerry_token_files_read (name, content, found);
  for (guint i = 0; i < found->len && offers->len < SKERRY_MAX_LIST_LENGTH; i++)
    {
      SkerryCredential *credential = found->pdata[i];

      if (skerry_credentials_find (offers, skerry_token_get_address (credential->token)) == NULL)
        skerry_credentials_put (offers, credential);
    }
}

GPtrArray *
skerry_token_offers_find (const SkerryProjectScan *scan, SkerryDisk *disk, GCancellable *cancellable)
{
  GPtrArray *offers = skerry_credentials_new ();
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (folders, g_strdup (""));
  for (guint level = 0; level < LEVELS && folders->len > 0; level++)
    {
      g_autoptr (GPtrArray) listed = g_steal_pointer (&folders);
      g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);

      folders = g_ptr_array_new_with_free_func (g_free);
      skerry_disk_list (disk, scan->path, listed, entry_cb, &(Search){ files, folders }, cancellable);
      g_ptr_array_sort (files, skerry_compare_strings);
      if (level == 0 && scan->linked_repository != NULL)
        g_ptr_array_add (files, g_build_filename (scan->linked_repository, "config", NULL));
      for (guint i = 0; i < files->len && !g_cancellable_is_cancelled (cancellable); i++)
        read_file (scan->path, files->pdata[i], disk, offers);
    }
  return offers;
}
