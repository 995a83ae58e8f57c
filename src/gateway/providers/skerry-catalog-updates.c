#include "config.h"

#include "gateway/providers/skerry-catalog-updates.h"

#include <glib/gstdio.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "gateway/providers/skerry-download.h"
#include "gateway/providers/skerry-model-catalog.h"

#define CATALOG_URL "https://models.dev/api.json"
#define MAX_CATALOG_SIZE (64 << 20)
#define ANSWER_SECONDS 30
#define DAY_SECONDS (24 * 60 * 60)
/* How often the time of the last download is read from the disk. */
#define LOOK_SECONDS (60 * 60)

static GSettings *settings;
static GCancellable *running;
static gint64 last_look;

/* Held by a worker, so that the table from the disk cannot replace one that has just been downloaded. */
G_LOCK_DEFINE_STATIC (cache);

static char *
dup_cache_path (const char *name)
{
  return g_build_filename (g_get_user_cache_dir (), "skerry", name, NULL);
}

/* A catalogue that has lost most of its prices would let models run without a limit in dollars. */
static gboolean
check_table (GBytes *table, GError **error)
{
  g_autoptr (GBytes) built_in = skerry_model_catalog_dup_built_in ();
  g_autofree char *built_in_date = skerry_model_table_dup_date (built_in);
  g_autofree char *date = skerry_model_table_dup_date (table);

  if (g_strcmp0 (date, built_in_date) < 0)
    return skerry_fail (error, SKERRY_ERROR_INVALID, "It is older than the built-in table");
  if (skerry_model_table_count_priced (table) < skerry_model_table_count_priced (built_in) / 2)
    return skerry_fail (error, SKERRY_ERROR_INVALID, "Most of its prices are missing");
  return TRUE;
}

static void
load_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_autofree char *path = dup_cache_path ("models.tsv");
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) table = NULL;

  G_LOCK (cache);
  table = g_file_load_bytes (file, cancellable, NULL, NULL);
  if (table != NULL && check_table (table, NULL))
    {
      skerry_model_catalog_set_newer (table);
      g_debug ("Uses the catalogue of models from the last download");
    }
  G_UNLOCK (cache);
  g_task_return_boolean (task, TRUE);
}

/* Blocks. Whether a day has passed since the last try, whose time then becomes now. */
static gboolean
claim_today (void)
{
  g_autofree char *folder = dup_cache_path (NULL);
  g_autofree char *path = dup_cache_path ("models.asked");
  GStatBuf status;

  if (g_stat (path, &status) == 0 && ABS (g_get_real_time () / G_USEC_PER_SEC - status.st_mtime) < DAY_SECONDS)
    return FALSE;
  return g_mkdir_with_parents (folder, 0700) == 0 && g_file_set_contents (path, "\n", -1, NULL);
}

/* Blocks. */
static gboolean
update (const char *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (SoupMessage) message = soup_message_new ("GET", url);
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *today = g_date_time_format (now, "%F");
  g_autofree char *path = dup_cache_path ("models.tsv");
  g_autoptr (GBytes) json = NULL;
  g_autoptr (GBytes) table = NULL;
  gboolean saved;

  if (message == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, "SKERRY_CATALOG_URL is not a web address");
  json = skerry_download (message, MAX_CATALOG_SIZE, ANSWER_SECONDS, cancellable, error);
  if (json == NULL)
    return FALSE;
  if (soup_message_get_status (message) != SOUP_STATUS_OK)
    return skerry_fail (error, SKERRY_ERROR_FAILED, "The status is %u", soup_message_get_status (message));
  if (g_str_has_prefix (url, "https:") && !g_str_equal (g_uri_get_scheme (soup_message_get_uri (message)), "https"))
    return skerry_fail (error, SKERRY_ERROR_FAILED, "It redirects to an address without TLS");
  table = skerry_model_table_convert (json, today, error);
  if (table == NULL || !check_table (table, error))
    return FALSE;

  G_LOCK (cache);
  skerry_model_catalog_set_newer (table);
  saved = g_file_set_contents (path, g_bytes_get_data (table, NULL), (gssize) g_bytes_get_size (table), error);
  G_UNLOCK (cache);
  return saved;
}

static void
update_in_thread (GTask *task, gpointer source, gpointer url, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;

  if (!claim_today ())
    g_debug ("The catalogue of models is not due");
  else if (update (url, cancellable, &error))
    g_debug ("Updated the catalogue of models");
  else if (!g_cancellable_is_cancelled (cancellable))
    g_message ("Could not update the catalogue of models: %s", error->message);
  g_task_return_boolean (task, TRUE);
}

void
skerry_catalog_updates_start (GSettings *taken_from)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (running == NULL);

  settings = g_object_ref (taken_from);
  running = g_cancellable_new ();
  task = g_task_new (NULL, running, NULL, NULL);
  skerry_task_run_in_thread (task, load_in_thread);
}

void
skerry_catalog_updates_stop (void)
{
  g_cancellable_cancel (running);
  g_clear_object (&running);
  g_clear_object (&settings);
}

void
skerry_catalog_updates_note_use (const SkerryAccount *account)
{
  const char *url = g_getenv ("SKERRY_CATALOG_URL") ?: CATALOG_URL;
  gint64 now = g_get_real_time () / G_USEC_PER_SEC;
  g_autoptr (GTask) task = NULL;

  if (running == NULL || *url == '\0' || ABS (now - last_look) < LOOK_SECONDS ||
      skerry_account_get_priced_provider (account) == NULL || !g_settings_get_boolean (settings, "update-prices"))
    return;
  last_look = now;
  task = g_task_new (NULL, running, NULL, NULL);
  g_task_set_task_data (task, g_strdup (url), g_free);
  skerry_task_run_in_thread (task, update_in_thread);
}
