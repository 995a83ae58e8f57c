#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "profiles/skerry-instruction.h"
#include "profiles/skerry-profiles-private.h"

#define STEPS "skerry-steps"

/* The arguments of any change below. */
typedef struct
{
  char *id;
  SkerryProfileDraft *draft;
  SkerryEnvSet *callers_env_set;
  JsonObject *settings;
  char *text;
  gboolean enabled;
  int places;
} Change;

static void
change_free (Change *change)
{
  g_free (change->id);
  g_clear_pointer (&change->draft, skerry_profile_draft_free);
  g_clear_object (&change->callers_env_set);
  g_clear_pointer (&change->settings, json_object_unref);
  g_free (change->text);
  g_free (change);
}

static GTask *
task_new (SkerryProfiles *self, Change change, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);

  g_task_set_task_data (task, g_memdup2 (&change, sizeof change), (GDestroyNotify) change_free);
  return task;
}

static void start_next (SkerryProfiles *self);

static void
write_in_thread (GTask *writing, gpointer source, gpointer task, GCancellable *cancellable)
{
  SkerryProfiles *self = source;
  const SkerryProfilesSteps *steps = g_object_get_data (task, STEPS);
  GError *error = NULL;

  g_mutex_lock (&self->records_lock);
  steps->write (self, g_task_get_task_data (task), &error);
  g_mutex_unlock (&self->records_lock);
  skerry_task_return (writing, NULL, NULL, error);
}

static void
written_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryProfiles *self = SKERRY_PROFILES (source);
  g_autoptr (GTask) task = user_data;
  const SkerryProfilesSteps *steps = g_object_get_data (G_OBJECT (task), STEPS);
  GError *error = NULL;

  g_task_propagate_pointer (G_TASK (result), &error);
  skerry_profiles_refresh (self);
  if (error == NULL && steps->succeed != NULL)
    steps->succeed (self, g_task_get_task_data (task));
  g_queue_pop_head (&self->changes);
  start_next (self);

  if (error == NULL)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
start_next (SkerryProfiles *self)
{
  GTask *task = g_queue_peek_head (&self->changes);

  if (task == NULL)
    return;

  const SkerryProfilesSteps *steps = g_object_get_data (G_OBJECT (task), STEPS);
  g_autoptr (GTask) writing = g_task_new (self, NULL, written_cb, task);
  GError *error = NULL;

  g_task_set_task_data (writing, task, NULL);
  if (steps->prepare == NULL || steps->prepare (self, g_task_get_task_data (task), &error))
    skerry_task_run_in_thread (writing, write_in_thread);
  else
    g_task_return_error (writing, error);
}

void
skerry_profiles_enqueue (SkerryProfiles *self, GTask *task, const SkerryProfilesSteps *steps)
{
  g_object_set_data (G_OBJECT (task), STEPS, (gpointer) steps);
  g_queue_push_tail (&self->changes, task);
  if (self->changes.length == 1)
    start_next (self);
}

gboolean
skerry_profiles_finish (SkerryProfiles *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static gboolean
check_exists (SkerryProfiles *self, gpointer data, GError **error)
{
  Change *change = data;

  return skerry_profiles_find (self, change->id) != NULL || skerry_profiles_fail_unknown (change->id, error);
}

static gboolean
check_editable (SkerryProfiles *self, Change *change, GError **error)
{
  return check_exists (self, change, error) &&
         (!skerry_profiles_is_locked (self, change->id) ||
          skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("The profile “%s” is locked by the administrator."),
                       change->id));
}

static gboolean
check_draft (SkerryProfiles *self, SkerryProfileDraft *draft, gboolean is_new, GError **error)
{
  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    if (!skerry_profiles_check_field (self, draft, field, is_new, error))
      return FALSE;
  return TRUE;
}

static gboolean
prepare_add (SkerryProfiles *self, gpointer data, GError **error)
{
  Change *change = data;

  if (!check_draft (self, change->draft, TRUE, error))
    return FALSE;

  SkerryServer *server = skerry_servers_find (self->servers, change->draft->text[SKERRY_PROFILE_SERVER], NULL);

  change->enabled = !skerry_server_is_remote (server) || !skerry_server_is_broken (server);
  return TRUE;
}

static gboolean
prepare_save (SkerryProfiles *self, gpointer data, GError **error)
{
  Change *change = data;

  return check_editable (self, change, error) && check_draft (self, change->draft, FALSE, error);
}

static gboolean
prepare_patch (SkerryProfiles *self, gpointer data, GError **error)
{
  Change *change = data;

  if (!check_editable (self, change, error))
    return FALSE;
  change->draft = skerry_profile_dup_draft (skerry_profiles_find (self, change->id));
  if (!skerry_profile_draft_read_json (change->draft, change->settings, SKERRY_ENV_SET_API, error))
    return FALSE;
  if (!g_str_equal (change->draft->text[SKERRY_PROFILE_ID], change->id))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A profile’s ID never changes."));
  return check_draft (self, change->draft, FALSE, error);
}

static gboolean
write_draft (SkerryProfiles *self, gpointer data, GError **error)
{
  Change *change = data;

  return skerry_profiles_write_draft (self, change->draft, change->enabled, error);
}

/* So that the caller can go on editing its draft, and save it again. */
static void
rebase_callers_draft (SkerryProfiles *self, gpointer data)
{
  Change *change = data;

  skerry_env_set_rebase (change->callers_env_set, change->draft->env_set);
}

static GTask *
draft_task_new (SkerryProfiles *self, const SkerryProfileDraft *draft, GAsyncReadyCallback callback, gpointer user_data)
{
  Change change = { g_strdup (draft->text[SKERRY_PROFILE_ID]), skerry_profile_draft_copy (draft),
                    g_object_ref (draft->env_set) };

  return task_new (self, change, callback, user_data);
}

void
skerry_profiles_add_async (SkerryProfiles *self, const SkerryProfileDraft *draft, GAsyncReadyCallback callback,
                           gpointer user_data)
{
  static const SkerryProfilesSteps steps = { prepare_add, write_draft, rebase_callers_draft };

  skerry_profiles_enqueue (self, draft_task_new (self, draft, callback, user_data), &steps);
}

void
skerry_profiles_save_async (SkerryProfiles *self, const SkerryProfileDraft *draft, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  static const SkerryProfilesSteps steps = { prepare_save, write_draft, rebase_callers_draft };

  skerry_profiles_enqueue (self, draft_task_new (self, draft, callback, user_data), &steps);
}

void
skerry_profiles_patch_async (SkerryProfiles *self, const char *id, JsonObject *settings, GAsyncReadyCallback callback,
                             gpointer user_data)
{
  static const SkerryProfilesSteps steps = { prepare_patch, write_draft };
  Change change = { g_strdup (id), .settings = json_object_ref (settings) };

  skerry_profiles_enqueue (self, task_new (self, change, callback, user_data), &steps);
}

static gboolean
prepare_shared (SkerryProfiles *self, gpointer data, GError **error)
{
  Change *change = data;

  if (!check_editable (self, change, error))
    return FALSE;
  change->draft = skerry_profile_dup_draft (skerry_profiles_find (self, change->id));
  g_object_unref (change->draft->env_set);
  change->draft->env_set = skerry_env_set_copy (change->callers_env_set);
  return TRUE;
}

void
skerry_profiles_save_shared_async (SkerryProfiles *self, const char *id, SkerryEnvSet *env_set,
                                   GAsyncReadyCallback callback, gpointer user_data)
{
  static const SkerryProfilesSteps steps = { prepare_shared, write_draft, rebase_callers_draft };
  Change change = { g_strdup (id), .callers_env_set = g_object_ref (env_set) };

  skerry_profiles_enqueue (self, task_new (self, change, callback, user_data), &steps);
}

static gboolean
prepare_delete (SkerryProfiles *self, gpointer data, GError **error)
{
  Change *change = data;

  return check_editable (self, change, error) &&
         (!g_str_equal (change->id, SKERRY_GENERAL_PROFILE) ||
          skerry_fail (error, SKERRY_ERROR_CONFLICT,
                       _ ("The profile “general” cannot be deleted. Turn it off instead.")));
}

static gboolean
write_delete (SkerryProfiles *self, gpointer data, GError **error)
{
  return skerry_profiles_erase (self, ((Change *) data)->id, error);
}

void
skerry_profiles_delete_async (SkerryProfiles *self, const char *id, GAsyncReadyCallback callback, gpointer user_data)
{
  static const SkerryProfilesSteps steps = { prepare_delete, write_delete };

  skerry_profiles_enqueue (self, task_new (self, (Change){ g_strdup (id) }, callback, user_data), &steps);
}

static gboolean
write_switch (SkerryProfiles *self, gpointer data, GError **error)
{
  Change *change = data;

  return skerry_profiles_write_enabled (self, change->id, change->enabled, error);
}

static const SkerryProfilesSteps switch_steps = { check_exists, write_switch };

static void
server_checked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryProfiles *self = g_task_get_source_object (task);
  Change *change = g_task_get_task_data (task);
  gboolean still_wanted = g_hash_table_lookup (self->switches, change->id) == task;
  g_autoptr (GError) error = NULL;

  if (still_wanted)
    g_hash_table_remove (self->switches, change->id);
  if (!skerry_server_check_finish (SKERRY_SERVER (source), result, &error))
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_CONFLICT,
                             /* Translators: a server's name, then sentences that say what is wrong with it. */
                             _ ("The profile cannot be turned on while “%s” is not online. %s"),
                             skerry_server_get_name (SKERRY_SERVER (source)), error->message);
  else if (still_wanted || g_hash_table_contains (self->switches, change->id))
    skerry_profiles_enqueue (self, g_steal_pointer (&task), &switch_steps);
  else
    g_task_return_boolean (task, TRUE);
}

void
skerry_profiles_set_enabled_async (SkerryProfiles *self, const char *id, gboolean enabled, GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  g_autoptr (GTask) task = task_new (self, (Change){ g_strdup (id), .enabled = enabled }, callback, user_data);
  SkerryProfile *profile = skerry_profiles_find (self, id);
  GError *error = NULL;

  g_hash_table_remove (self->switches, id);
  if (!enabled || profile == NULL || skerry_profile_get_enabled (profile))
    {
      skerry_profiles_enqueue (self, g_steal_pointer (&task), &switch_steps);
      return;
    }

  SkerryServer *server = skerry_servers_find (self->servers, skerry_profile_get_snapshot (profile)->server, &error);

  if (server == NULL)
    {
      error->code = SKERRY_ERROR_CONFLICT;
      g_task_return_error (task, error);
      return;
    }
  /* Outside the queue, since a server may take long to answer. Turning it off meanwhile has the last word. */
  g_hash_table_insert (self->switches, g_strdup (id), task);
  skerry_server_ensure_async (server, NULL, server_checked_cb, g_steal_pointer (&task));
}

static gboolean
write_move (SkerryProfiles *self, gpointer data, GError **error)
{
  Change *change = data;
  g_auto (GStrv) ids = skerry_profiles_read_ids (self);
  int step = change->places < 0 ? -1 : 1;
  int at = 0;

  while (!g_str_equal (ids[at], change->id))
    at++;
  for (int left = change->places; left != 0 && at + step >= 0 && ids[at + step] != NULL; left -= step, at += step)
    {
      char *neighbour = ids[at + step];

      ids[at + step] = ids[at];
      ids[at] = neighbour;
    }
  return skerry_profiles_write_order (self, ids, error);
}

void
skerry_profiles_move_async (SkerryProfiles *self, const char *id, int places, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  static const SkerryProfilesSteps steps = { check_exists, write_move };
  Change change = { g_strdup (id), .places = places };

  skerry_profiles_enqueue (self, task_new (self, change, callback, user_data), &steps);
}

static gboolean
write_instruction (SkerryProfiles *self, gpointer data, GError **error)
{
  Change *change = data;
  g_autofree char *text = change->text != NULL ? skerry_instruction_check_general (change->text, error) : NULL;

  return (change->text == NULL || text != NULL) && skerry_profiles_write_general_instruction (self, text, error);
}

void
skerry_profiles_set_general_instruction_async (SkerryProfiles *self, const char *text, GAsyncReadyCallback callback,
                                               gpointer user_data)
{
  static const SkerryProfilesSteps steps = { NULL, write_instruction };

  skerry_profiles_enqueue (self, task_new (self, (Change){ .text = g_strdup (text) }, callback, user_data), &steps);
}
