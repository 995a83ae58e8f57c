#include "config.h"

#include "environment/skerry-version-check.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "environment/skerry-catalog.h"
#include "environment/skerry-dockerfile.h"

/* The build fails on purpose, so no image gets this name. */
#define IMAGE_NAME "skerry:versions"
#define VERSION_PATTERN "[0-9][0-9A-Za-z._-]*"

G_LOCK_DEFINE_STATIC (memory);
/* From an engine and a base image to the logs of the questions there since @memory_start. */
static GHashTable *memory;
static gint64 memory_start;

void
skerry_version_answer_free (SkerryVersionAnswer *self)
{
  g_free (self->id);
  g_free (self->wanted);
  g_free (self->found);
  g_free (self->message);
  g_free (self);
}

static char *
describe_missing (const char *title, const char *wanted, char *nearest)
{
  g_auto (GStrv) words = g_strsplit (g_strstrip (nearest), " ", -1);
  g_autofree char *list = g_strjoinv (", ", words);

  /* Translators: as in “Python 3.99 is not available. The nearest versions are 3.13, 3.14.” */
  return g_strdup_printf (_ ("%s %s is not available. The nearest versions are %s."), title, wanted, list);
}

SkerryVersionAnswer *
skerry_version_answer_parse (const char *log, const char *id, const char *wanted)
{
  g_autofree char *pattern =
      g_strdup_printf ("^skerry-version \\Q%s %s\\E (?:(" VERSION_PATTERN ")|-((?: [0-9.]+)+))\\r?$", id, wanted);
  g_autoptr (GRegex) line = g_regex_new (pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (line == NULL || !g_regex_match (line, log, 0, &match))
    return NULL;

  const char *title = skerry_catalog_find (id)->title;
  g_autofree char *found = g_match_info_fetch (match, 1);
  g_autofree char *nearest = g_match_info_fetch (match, 2);
  g_autofree char *series = g_strconcat (wanted, ".", NULL);
  SkerryVersionAnswer *self = g_new (SkerryVersionAnswer, 1);

  *self = (SkerryVersionAnswer){ g_strdup (id), g_strdup (wanted), *found != '\0' ? g_strdup (found) : NULL };
  if (self->found == NULL)
    self->message = describe_missing (title, wanted, nearest);
  else if (!g_str_equal (found, wanted) && !g_str_has_prefix (found, series))
    /* Translators: as in “Python 3.13.4 is not available, so 3.13.5 takes its place.” */
    self->message = g_strdup_printf (_ ("%s %s is not available, so %s takes its place."), title, wanted, found);
  return self;
}

/* Adds @log to what is remembered under @key, and returns all of that. */
static char *
remember (const char *key, const char *log)
{
  G_LOCK (memory);
  if (memory == NULL || g_get_monotonic_time () - memory_start > G_TIME_SPAN_HOUR)
    {
      g_clear_pointer (&memory, g_hash_table_unref);
      memory = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
      memory_start = g_get_monotonic_time ();
    }

  char *all = g_strconcat (g_hash_table_lookup (memory, key) ?: "", log, NULL);

  g_hash_table_insert (memory, g_strdup (key), g_strdup (all));
  G_UNLOCK (memory);
  return all;
}

/* Adds the answers that @log has to @answers, and returns the questions that remain, as the installer takes them. */
static char *
read_answers (const char *log, const SkerryEnvironment *environment, GPtrArray *answers)
{
  GString *questions = g_string_new (NULL);

  for (char **id = environment->technologies; *id != NULL; id++)
    {
      const SkerryTechnology *row = skerry_catalog_find (*id);
      const char *wanted = g_hash_table_lookup (environment->versions, *id);

      if (row == NULL || row->default_version == NULL || wanted == NULL || g_str_equal (wanted, row->default_version))
        continue;
      /* A form asks while the user types. */
      if (!g_regex_match_simple ("^" VERSION_PATTERN "\\z", wanted, 0, 0))
        continue;

      SkerryVersionAnswer *answer = skerry_version_answer_parse (log, *id, wanted);

      if (answer != NULL)
        g_ptr_array_add (answers, answer);
      else
        g_string_append_printf (questions, " %s %s", *id, wanted);
    }
  return g_strchug (g_string_free (questions, FALSE));
}

/* Blocks. The log of the build that asks. */
static char *
ask (SkerryRuntime *runtime, const char *base, const char *questions, GCancellable *cancellable)
{
  g_autofree char *dockerfile = skerry_dockerfile_render_questions (base, questions);
  g_autoptr (GBytes) context = skerry_dockerfile_make_context (dockerfile);
  g_autoptr (SkerryProgress) log = skerry_progress_new_keeping ();
  g_autoptr (GError) ending = NULL;

  if (!skerry_runtime_build_image (runtime, IMAGE_NAME, base, context, log, cancellable, &ending))
    g_debug ("The build that asks about %s ended: %s", questions, ending->message);
  return skerry_progress_dup_kept_log (log);
}

/* Blocks. */
static GPtrArray *
list_answers (SkerryRuntime *runtime, const SkerryEnvironment *environment, const char *base, SkerryProgress *progress,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) answers = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_version_answer_free);
  g_autofree char *key = g_strconcat (skerry_runtime_get_info (runtime)->id ?: "", " ", base, NULL);
  g_autofree char *known = remember (key, "");
  g_autofree char *questions = read_answers (known, environment, answers);

  if (*questions == '\0')
    return g_steal_pointer (&answers);
  /* By itself, so that the user sees how far it is. */
  if (progress != NULL && !skerry_runtime_pull_image (runtime, base, progress, cancellable, error))
    return NULL;
  skerry_progress_report (progress, _ ("Checking the versions"), -1);

  g_autofree char *log = ask (runtime, base, questions, cancellable);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  g_autofree char *all = remember (key, strstr (log, "skerry-version ") ?: "");

  g_ptr_array_set_size (answers, 0);

  g_autofree char *unanswered = read_answers (all, environment, answers);

  if (*unanswered != '\0')
    g_debug ("Nothing was learned about %s", unanswered);
  return g_steal_pointer (&answers);
}

gboolean
skerry_version_check (SkerryRuntime *runtime, const SkerryEnvironment *environment, const char *base,
                      SkerryProgress *progress, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) answers = list_answers (runtime, environment, base, progress, cancellable, error);
  g_autoptr (GString) missing = g_string_new (NULL);

  if (answers == NULL)
    return FALSE;
  for (guint i = 0; i < answers->len; i++)
    {
      const SkerryVersionAnswer *answer = answers->pdata[i];

      if (answer->found == NULL)
        g_string_append_printf (missing, "%s\n", answer->message);
      else if (answer->message != NULL)
        skerry_progress_add_notice (progress, answer->message);
    }
  return missing->len == 0 || skerry_fail (error, SKERRY_ERROR_INVALID, "%s", g_strchomp (missing->str));
}

static void
check_in_thread (GTask *task, gpointer runtime, gpointer environment, GCancellable *cancellable)
{
  GError *error = NULL;
  GPtrArray *answers = list_answers (runtime, environment, SKERRY_DEFAULT_BASE_IMAGE, NULL, cancellable, &error);

  if (answers != NULL)
    g_task_return_pointer (task, answers, (GDestroyNotify) g_ptr_array_unref);
  else
    g_task_return_error (task, error);
}

void
skerry_version_check_async (SkerryRuntime *runtime, const SkerryEnvironment *environment, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (runtime, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_version_check_async);
  g_task_set_task_data (task, skerry_environment_copy (environment), (GDestroyNotify) skerry_environment_free);
  skerry_task_run_long_in_thread (task, check_in_thread);
}

GPtrArray *
skerry_version_check_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
