#include "config.h"

#include "workspace/history/skerry-writer.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "workspace/history/skerry-delta.h"
#include "workspace/journal/skerry-content.h"
#include "workspace/rules/skerry-secret-filter.h"
#include "workspace/sync/skerry-baseline.h"

#define SMALLEST_PAGE 512

static void
write_free (gpointer data)
{
  g_free (((SkerryWrite *) data)->path);
  g_free (data);
}

GPtrArray *
skerry_writes_new (void)
{
  return g_ptr_array_new_with_free_func (write_free);
}

SkerryWrite *
skerry_writes_add (GPtrArray *writes, const char *path)
{
  SkerryWrite *self = g_new0 (SkerryWrite, 1);

  self->path = g_strdup (path);
  g_ptr_array_add (writes, self);
  return self;
}

static gboolean
has_content (const SkerryWrite *self)
{
  return self->status == 0 && skerry_mode_has_content (self->state.mode);
}

/* Blocks. */
static void
receive_content (SkerryWrite *self, SkerryJournal *journal, SkerryEndpoint *project)
{
  g_autoptr (GBytes) bytes = NULL;
  guint32 flags = self->state.flags;

  self->status = skerry_content_receive (journal, project, &self->state, &self->current, &bytes);
  self->state.flags = flags;
  if (bytes == NULL)
    return;
  skerry_content_store_blob (journal, &self->current.oid, bytes);
  skerry_journal_release (journal, &self->current.oid);
}

/* Blocks. */
static void
look_at_batch (SkerryWrite **batch, guint count, SkerryJournal *journal, SkerryEndpoint *project)
{
  for (guint i = 0; i < count; i++)
    skerry_endpoint_send (project, SKERRY_SYNC_STAT, batch[i]->path, 0, NULL);
  for (guint i = 0; i < count; i++)
    {
      batch[i]->status = skerry_endpoint_receive (project, &batch[i]->state);
      batch[i]->current = (SkerryVersion){ batch[i]->state.mode };
      if (batch[i]->state.flags & SKERRY_FILE_SPECIAL)
        batch[i]->status = ENODEV;
    }

  for (guint i = 0; i < count; i++)
    if (has_content (batch[i]))
      skerry_endpoint_send (project, SKERRY_SYNC_READ, batch[i]->path, 0, NULL);
  for (guint i = 0; i < count; i++)
    if (has_content (batch[i]))
      receive_content (batch[i], journal, project);
}

gboolean
skerry_writes_look (GPtrArray *writes, SkerryJournal *journal, SkerryEndpoint *project, GError **error)
{
  for (guint at = 0; at < writes->len; at += SKERRY_ENDPOINT_WINDOW)
    {
      look_at_batch ((SkerryWrite **) writes->pdata + at, MIN (writes->len - at, SKERRY_ENDPOINT_WINDOW), journal,
                     project);
      if (!skerry_journal_commit (journal, FALSE, error) || !skerry_endpoint_check (project, error))
        return FALSE;
    }
  return TRUE;
}

/* Blocks. Either removes all of @batch, or puts what is wanted there. */
static gboolean
change_batch (SkerryWrite **batch, guint count, gboolean removes, SkerryJournal *journal, SkerryEndpoint *project,
              GError **error)
{
  gint64 rows[SKERRY_ENDPOINT_WINDOW];
  SkerryFileState removal = { .flags = SKERRY_FILE_UNLESS_BUSY };
  const SkerryVersion nothing = { 0 };

  for (guint i = 0; i < count; i++)
    {
      /* With its old time, `make` would keep what was built from the version that goes. */
      batch[i]->wanted.modified = g_get_real_time () * 1000;
      rows[i] = skerry_journal_begin_write (journal, batch[i]->path, &batch[i]->current,
                                            removes ? &nothing : &batch[i]->wanted);
    }
  if (!skerry_journal_commit (journal, TRUE, error))
    return FALSE;

  for (guint i = 0; i < count; i++)
    if (removes)
      skerry_endpoint_send (project, SKERRY_SYNC_REMOVE, batch[i]->path, batch[i]->state.stamp, &removal);
    else
      skerry_content_send (journal, project, batch[i]->path, batch[i]->state.stamp,
                           SKERRY_FILE_UNLESS_BUSY | SKERRY_FILE_MAKE_PARENTS, &batch[i]->wanted);
  for (guint i = 0; i < count; i++)
    {
      SkerryFileState result;

      batch[i]->status = skerry_endpoint_receive (project, &result);
      /* If the endpoint was lost there is no telling, and the row keeps what may have been replaced. */
      if (batch[i]->status != EPIPE)
        skerry_journal_end_write (journal, rows[i], batch[i]->status == 0);
      if (batch[i]->status != 0)
        continue;
      batch[i]->state = removes ? (SkerryFileState){ 0 } : result;
      batch[i]->current = removes ? nothing : batch[i]->wanted;
    }
  return skerry_journal_commit (journal, FALSE, error) && skerry_endpoint_check (project, error);
}

static gboolean
is_due (const SkerryWrite *self, gboolean removes)
{
  if (!self->is_wanted || self->status != 0 || skerry_version_matches (&self->current, &self->wanted))
    return FALSE;
  /* A folder and a file cannot replace each other in one step. */
  return !removes || self->wanted.mode == 0 ||
         (self->current.mode != 0 && S_ISDIR (self->current.mode) != S_ISDIR (self->wanted.mode));
}

static int
compare_writes (gconstpointer a, gconstpointer b, gpointer deepest_first)
{
  int order = skerry_path_compare ((*(SkerryWrite *const *) a)->path, (*(SkerryWrite *const *) b)->path);

  return deepest_first != NULL ? -order : order;
}

/* Blocks. Removals go from the deepest path up, and everything else from the top down. */
static gboolean
run_pass (GPtrArray *writes, gboolean removes, SkerryJournal *journal, SkerryEndpoint *project, GError **error)
{
  g_autoptr (GPtrArray) due = g_ptr_array_new ();

  for (guint i = 0; i < writes->len; i++)
    if (is_due (writes->pdata[i], removes))
      g_ptr_array_add (due, writes->pdata[i]);
  g_ptr_array_sort_with_data (due, compare_writes, GINT_TO_POINTER (removes));

  for (guint at = 0; at < due->len; at += SKERRY_ENDPOINT_WINDOW)
    if (!change_batch ((SkerryWrite **) due->pdata + at, MIN (due->len - at, SKERRY_ENDPOINT_WINDOW), removes, journal,
                       project, error))
      return FALSE;
  return TRUE;
}

gboolean
skerry_writes_apply (GPtrArray *writes, SkerryJournal *journal, SkerryEndpoint *project, GError **error)
{
  if (run_pass (writes, TRUE, journal, project, error) && run_pass (writes, FALSE, journal, project, error))
    return TRUE;
  for (guint i = 0; i < writes->len; i++)
    if (is_due (writes->pdata[i], FALSE))
      ((SkerryWrite *) writes->pdata[i])->status = ECANCELED;
  return FALSE;
}

const char *
skerry_write_describe_status (int status)
{
  switch (status)
    {
    case ESTALE:
    case ENOENT:
      return _ ("It changed just now");
    case EBUSY:
      return _ ("A program has it open for writing");
    case ENOTEMPTY:
    case EEXIST:
      return _ ("A folder with other files is in its place");
    case ENOTDIR:
    case ELOOP:
      return _ ("A file or link is in the place of its folder");
    case ENODEV:
      return _ ("A socket, pipe or device is in its place");
    case EIO:
      return _ ("The journal no longer has this version, or the disk failed");
    default:
      return g_strerror (status);
    }
}

gboolean
skerry_write_meets_secret (const SkerryWrite *self, SkerryJournal *journal, const SkerryVersion *known)
{
  if (!S_ISREG (self->current.mode))
    return FALSE;

  SkerryAgreement agreement = skerry_baseline_get (journal, self->path);

  if (agreement.hidden)
    return TRUE;
  if (git_oid_equal (&self->current.oid, &known->oid) || git_oid_equal (&self->current.oid, &agreement.version.oid))
    return FALSE;

  /* It was written while nothing was carried. Since the sandbox may be gone, its own rules are not at hand. */
  g_autoptr (SkerryRules) rules = skerry_rules_new ();
  g_autoptr (GBytes) content = skerry_content_load (journal, &self->current);
  g_autoptr (GBytes) substitute = skerry_secret_filter_apply (rules, self->path, content, FALSE);

  return substitute != NULL;
}

gboolean
skerry_database_could_be (guint32 mode, guint64 size)
{
  return mode == 0 || (S_ISREG (mode) && size % SMALLEST_PAGE == 0);
}

char *
skerry_database_dup_path (const char *path, const SkerryVersion *a, const SkerryVersion *b)
{
  if ((a->mode != 0 && !S_ISREG (a->mode)) || (b->mode != 0 && !S_ISREG (b->mode)))
    return NULL;

  char *database = skerry_sqlite_dup_database (path);

  if (database != NULL)
    return database;
  if (a->size + b->size == 0 || !skerry_database_could_be (a->mode, a->size) ||
      !skerry_database_could_be (b->mode, b->size))
    return NULL;
  return g_strdup (path);
}
