#include "config.h"

#include "workspace/sync/skerry-seed.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "workspace/checkpoints/skerry-files.h"
#include "workspace/journal/skerry-content.h"
#include "workspace/rules/skerry-secret-filter.h"
#include "workspace/sync/skerry-decision.h"

#define MAX_BATCH_SIZE (8 * SKERRY_CHUNK_SIZE)

typedef struct
{
  char *path;
  SkerryFileState state;
  GBytes *content;
} Entry;

static void
entry_clear (gpointer data)
{
  Entry *entry = data;

  g_free (entry->path);
  g_clear_pointer (&entry->content, g_bytes_unref);
}

static void
entry_cb (const char *path, const SkerryFileState *state, gpointer entries)
{
  /* A repository's configuration may hold a token. */
  if ((state->flags & SKERRY_FILE_SPECIAL) || strstr (path, "/.git/") != NULL || g_str_has_suffix (path, "/.git"))
    return;
  /* It names this computer's store, so pnpm would refuse to install or add. Without it, pnpm takes the folder over. */
  if (g_str_has_suffix (path, "node_modules/.modules.yaml"))
    return;

  Entry entry = { g_strdup (path), *state };

  entry.state.mode = skerry_mode_tidy (state->mode);
  g_array_append_val ((GArray *) entries, entry);
}

static gboolean
is_small_file (const Entry *entry)
{
  return !S_ISDIR (entry->state.mode) && entry->state.size <= SKERRY_CHUNK_SIZE;
}

static void
read_small_files (SkerryEndpoint *project, Entry *entries, guint count)
{
  for (Entry *entry = entries; entry < entries + count; entry++)
    if (is_small_file (entry))
      skerry_endpoint_send (project, SKERRY_SYNC_READ, entry->path, 0, NULL);
  for (Entry *entry = entries; entry < entries + count; entry++)
    {
      SkerryFileState state;
      int status;

      if (!is_small_file (entry))
        continue;
      entry->content = skerry_endpoint_receive_file (project, SKERRY_CHUNK_SIZE, &state, &status);
      if (status == 0 && state.stamp != entry->state.stamp)
        g_clear_pointer (&entry->content, g_bytes_unref);
    }
}

static gboolean
is_left_out (const SkerryRules *rules, const char *path)
{
  for (char **left_out = rules->left_out; *left_out != NULL; left_out++)
    if (skerry_path_is_within (path, *left_out))
      return TRUE;
  return FALSE;
}

/* Returns whether it asked for anything. */
static gboolean
send_entry (const SkerrySyncSetup *setup, Entry *entry)
{
  g_autoptr (GBytes) content = g_steal_pointer (&entry->content);
  g_autoptr (GBytes) substitute =
      S_ISREG (entry->state.mode) ? skerry_secret_filter_apply (setup->rules, entry->path, content, FALSE) : NULL;
  GBytes *sent = substitute ?: content;

  if ((is_small_file (entry) && content == NULL) || is_left_out (setup->rules, entry->path))
    return FALSE;
  if (!S_ISDIR (entry->state.mode) && sent == NULL)
    skerry_endpoint_send_from (setup->copy_end, entry->path, SKERRY_STAMP_ABSENT, &entry->state, setup->project_end,
                               entry->path, entry->state.stamp);
  else
    skerry_endpoint_send_put (setup->copy_end, entry->path, SKERRY_STAMP_ABSENT, &entry->state, sent);
  return TRUE;
}

/* Returns an errno if the copy has no room. What is there already, or has changed in the project, is left. */
static int
copy_batch (const SkerrySyncSetup *setup, Entry *entries, guint count)
{
  guint asked = 0;
  int cause = 0;

  read_small_files (setup->project_end, entries, count);
  for (guint i = 0; i < count; i++)
    asked += send_entry (setup, &entries[i]);
  for (guint i = 0; i < asked; i++)
    {
      int status = skerry_endpoint_receive (setup->copy_end, NULL);

      if (status == ENOSPC || status == EDQUOT || status == EPIPE)
        cause = status;
    }
  return cause;
}

static gboolean
seed (const SkerrySyncSetup *setup, const char *folder, GError **error)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autofree char *label = skerry_path_to_label (folder);
  g_autofree char *stage = g_strdup_printf (_ ("Copying %s"), label);
  int cause = 0;

  g_array_set_clear_func (entries, entry_clear);
  entry_cb (folder, &(SkerryFileState){ S_IFDIR | 0755 }, entries);
  skerry_endpoint_list (setup->project_end, folder, entry_cb, entries);
  for (guint first = 0, count; first < entries->len && cause == 0; first += count)
    {
      Entry *batch = &g_array_index (entries, Entry, first);
      guint64 size = 0;

      for (count = 0; first + count < entries->len && count < SKERRY_ENDPOINT_WINDOW && size < MAX_BATCH_SIZE; count++)
        size += batch[count].state.size;
      if (first > 0)
        setup->report_progress (stage, (double) first / entries->len, setup->user_data);
      cause = copy_batch (setup, batch, count);
    }

  if (!skerry_endpoint_check (setup->project_end, error) || !skerry_endpoint_check (setup->copy_end, error))
    return FALSE;
  return cause == 0 || skerry_fail (error, SKERRY_ERROR_FAILED, _ ("“%s” could not be copied into the sandbox: %s"),
                                    label, g_strerror (cause));
}

static gboolean
set_done (SkerryJournal *journal, const char *folder, gboolean is_done, GError **error)
{
  skerry_journal_run (journal, "REPLACE INTO seeds VALUES (?, ?)", "pi", folder, (gint64) is_done);
  return skerry_journal_commit (journal, FALSE, error);
}

gboolean
skerry_seed_dependencies (const SkerrySyncSetup *setup, GHashTable *in_project, GHashTable *in_copy, GError **error)
{
  GHashTableIter iter;
  gpointer folder;
  gpointer flags;

  for (g_hash_table_iter_init (&iter, in_project); g_hash_table_iter_next (&iter, &folder, &flags);)
    {
      g_autofree char *name = g_path_get_basename (folder);

      /* A Python environment names this computer's interpreter and paths, so it would not work. */
      if (GPOINTER_TO_UINT (flags) != SKERRY_FILE_DEPENDENCIES || !g_str_equal (name, "node_modules"))
        continue;

      gint64 steps = skerry_journal_run (setup->journal, "SELECT 1 + done FROM seeds WHERE path = ?", "p", folder);
      gboolean is_wanted = steps == 1 || (steps == 0 && !g_hash_table_contains (in_copy, folder));

      if (is_wanted && !(set_done (setup->journal, folder, FALSE, error) && seed (setup, folder, error)))
        return FALSE;
      if (steps < 2 && !set_done (setup->journal, folder, TRUE, error))
        return FALSE;
    }
  return TRUE;
}

void
skerry_seed_expect (SkerryJournal *journal, const char *folder)
{
  skerry_journal_run (journal, "INSERT OR IGNORE INTO seeds VALUES (?, FALSE)", "p", folder);
}
