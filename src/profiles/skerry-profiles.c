#include "config.h"

#include "profiles/skerry-profiles.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-list-model.h"
#include "base/skerry-task-queue.h"
#include "base/skerry-thread.h"
#include "profiles/skerry-instruction.h"
#include "profiles/skerry-profile-records.h"

struct _SkerryProfiles
{
  GObject parent_instance;

  /* For any thread. */
  SkerryStore *store;
  SkerryKeyring *keyring;
  SkerryProfileRecords *records;
  char *problem; /* It never changes. */
  GMutex snapshots_lock;
  GHashTable *snapshots; /* ID → SkerryProfileSnapshot */

  /* For the main thread. */
  SkerryServers *servers;
  GListStore *list;
  char *general_instruction;
  SkerryTaskQueue *changes;
  GHashTable *turning_on; /* ID → the last task that waits for the profile's server, to turn it on. */
};

enum
{
  PROP_GENERAL_INSTRUCTION = 1,
  PROP_PROBLEM,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

SKERRY_DEFINE_STORE_MODEL (SkerryProfiles, SKERRY_TYPE_PROFILE, list)
G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryProfiles, skerry_profiles, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static SkerryProfile *
peek (SkerryProfiles *self, guint position)
{
  g_autoptr (SkerryProfile) profile = get_item (G_LIST_MODEL (self), position);

  return profile;
}

static void
skerry_profiles_finalize (GObject *object)
{
  SkerryProfiles *self = SKERRY_PROFILES (object);

  g_object_unref (self->list);
  g_object_unref (self->servers);
  g_object_unref (self->changes);
  skerry_profile_records_free (self->records);
  g_object_unref (self->keyring);
  g_object_unref (self->store);
  g_hash_table_unref (self->snapshots);
  g_hash_table_unref (self->turning_on);
  g_free (self->general_instruction);
  g_free (self->problem);
  g_mutex_clear (&self->snapshots_lock);

  G_OBJECT_CLASS (skerry_profiles_parent_class)->finalize (object);
}

static void
skerry_profiles_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryProfiles *self = SKERRY_PROFILES (object);

  g_value_set_string (value, id == PROP_PROBLEM ? self->problem : self->general_instruction);
}

static void
skerry_profiles_class_init (SkerryProfilesClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GType type = SKERRY_TYPE_PROFILES;

  object_class->finalize = skerry_profiles_finalize;
  object_class->get_property = skerry_profiles_get_property;

  properties[PROP_GENERAL_INSTRUCTION] = g_param_spec_string ("general-instruction", NULL, NULL, NULL, flags);
  properties[PROP_PROBLEM] = g_param_spec_string ("problem", NULL, NULL, NULL, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  g_signal_new ("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("turned-off", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  g_signal_new ("removed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, SKERRY_TYPE_PROFILE);
  g_signal_new ("env-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);

  /* Workers make these too, and two threads that register types at once can deadlock in GLib. */
  g_type_class_unref (g_type_class_ref (SKERRY_TYPE_ENV_ITEM));
  g_type_class_unref (g_type_class_ref (SKERRY_TYPE_ENV_SET));
}

static GHashTable *
snapshots_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) skerry_profile_snapshot_unref);
}

static void
skerry_profiles_init (SkerryProfiles *self)
{
  g_mutex_init (&self->snapshots_lock);
  self->changes = skerry_task_queue_new ();
  self->turning_on = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->snapshots = snapshots_new ();
  self->list = g_list_store_new (SKERRY_TYPE_PROFILE);
  g_signal_connect_swapped (self->list, "items-changed", G_CALLBACK (g_list_model_items_changed), self);
}

SkerryProfile *
skerry_profiles_find (SkerryProfiles *self, const char *id)
{
  SkerryProfile *profile;

  for (guint i = 0; (profile = peek (self, i)) != NULL; i++)
    if (g_strcmp0 (skerry_profile_get_id (profile), id) == 0)
      break;
  return profile;
}

static SkerryServer *
server_of (SkerryProfiles *self, const SkerryProfileDraft *draft)
{
  return skerry_servers_find (self->servers, draft->text[SKERRY_PROFILE_SERVER], NULL);
}

static void
drop_missing (SkerryProfiles *self)
{
  for (guint i = get_n_items (G_LIST_MODEL (self)); i-- > 0;)
    {
      g_autoptr (SkerryProfile) profile = get_item (G_LIST_MODEL (self), i);

      if (g_hash_table_contains (self->snapshots, skerry_profile_get_id (profile)))
        continue;
      g_list_store_remove (self->list, i);
      g_signal_emit_by_name (self, "removed", profile);
      skerry_profile_release_server (profile);
    }
}

/* Adds or updates the profile of @draft, at @position. Takes @draft. */
static void
update_profile (SkerryProfiles *self, guint position, SkerryProfileDraft *draft)
{
  SkerryProfileSnapshot *snapshot = g_hash_table_lookup (self->snapshots, draft->text[SKERRY_PROFILE_ID]);
  SkerryProfile *known = skerry_profiles_find (self, snapshot->id);
  g_autoptr (SkerryProfile) profile =
      known != NULL ? g_object_ref (known)
                    : skerry_profile_new (skerry_tokens_new_for_profile (self->store, self->keyring, snapshot->id));
  gboolean turned_off = known != NULL && skerry_profile_get_enabled (known) && !snapshot->enabled;
  guint now_at;

  /* Before the update, which releases the server: stopping the profile's jobs needs it. */
  if (turned_off)
    g_signal_emit_by_name (self, "turned-off", snapshot->id);
  skerry_profile_update (profile, draft, snapshot, server_of (self, draft));
  if (peek (self, position) == profile)
    return;
  if (g_list_store_find (self->list, profile, &now_at))
    g_list_store_remove (self->list, now_at);
  g_list_store_insert (self->list, position, profile);
}

/* Brings the list in line with the records. */
static void
refresh (SkerryProfiles *self)
{
  g_autofree char *old_instruction = self->general_instruction;
  g_autoptr (GHashTable) old_snapshots = self->snapshots;
  g_autoptr (GPtrArray) drafts = g_ptr_array_new ();
  g_auto (GStrv) ids = skerry_profile_records_dup_ids (self->records);
  GHashTable *snapshots = snapshots_new ();

  self->general_instruction = skerry_profile_records_dup_general_instruction (self->records);
  for (char **id = ids; *id != NULL; id++)
    {
      SkerryProfileDraft *draft = skerry_profile_records_dup_draft (self->records, *id, TRUE);

      if (draft == NULL)
        {
          g_debug ("The profile %s cannot be read, and is left out", *id);
          continue;
        }

      gboolean enabled = skerry_profile_records_is_enabled (self->records, *id);
      gboolean locked = skerry_profile_records_is_locked (self->records, *id);
      SkerryProfileSnapshot *snapshot =
          skerry_profile_snapshot_new (draft, self->general_instruction, server_of (self, draft), enabled, locked);

      g_hash_table_insert (snapshots, snapshot->id, snapshot);
      g_ptr_array_add (drafts, draft);
    }

  g_mutex_lock (&self->snapshots_lock);
  self->snapshots = snapshots;
  g_mutex_unlock (&self->snapshots_lock);

  drop_missing (self);
  for (guint i = 0; i < drafts->len; i++)
    update_profile (self, i, drafts->pdata[i]);
  if (g_strcmp0 (old_instruction, self->general_instruction) != 0)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_GENERAL_INSTRUCTION]);
  g_signal_emit_by_name (self, "changed");
}

static void
servers_changed_cb (SkerryProfiles *self, guint position, guint removed, guint added)
{
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (self->servers), i);

      g_signal_connect_object (server, "notify::name", G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (server, "notify::folder", G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
    }
  refresh (self);
}

static char *
find_user_cb (SkerryProfiles *self, SkerryServer *server)
{
  SkerryProfile *profile;

  for (guint i = 0; (profile = peek (self, i)) != NULL; i++)
    if (g_str_equal (skerry_profile_get_snapshot (profile)->server, skerry_server_get_id (server)))
      return g_strdup_printf (_ ("The profile “%s” runs on this server. Move or delete it first."),
                              skerry_profile_get_name (profile));
  return NULL;
}

SkerryProfiles *
skerry_profiles_new (SkerryStore *store, SkerryKeyring *keyring, SkerryServers *servers)
{
  SkerryProfiles *self = g_object_new (SKERRY_TYPE_PROFILES, NULL);

  self->store = g_object_ref (store);
  self->keyring = g_object_ref (keyring);
  self->records = skerry_profile_records_new (store, keyring);
  self->servers = g_object_ref (servers);
  self->problem = skerry_profiles_file_load_administered (self->records, servers);
  if (self->problem != NULL)
    g_message ("%s", self->problem);

  g_signal_connect_object (servers, "items-changed", G_CALLBACK (servers_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (servers, "find-user", G_CALLBACK (find_user_cb), self, G_CONNECT_SWAPPED);
  servers_changed_cb (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (servers)));
  return self;
}

static gboolean
fail_unknown (const char *id, GError **error)
{
  return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("There is no profile “%s”."), id);
}

SkerryProfileSnapshot *
skerry_profiles_dup_snapshot (SkerryProfiles *self, const char *id, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->snapshots_lock);
  SkerryProfileSnapshot *snapshot = g_hash_table_lookup (self->snapshots, id);

  if (snapshot != NULL)
    return skerry_profile_snapshot_ref (snapshot);
  fail_unknown (id, error);
  return NULL;
}

const char *
skerry_profiles_get_general_instruction (SkerryProfiles *self)
{
  return self->general_instruction;
}

const char *
skerry_profiles_get_problem (SkerryProfiles *self)
{
  return self->problem;
}

char *
skerry_profiles_suggest_id (SkerryProfiles *self, const char *name)
{
  g_autofree char *ascii = g_str_to_ascii (name, "C");
  g_autoptr (GString) stem = g_string_new (NULL);

  for (const char *c = ascii; *c != '\0'; c++)
    if (g_ascii_isalnum (*c))
      g_string_append_c (stem, g_ascii_tolower (*c));
    else if (stem->len > 0 && stem->str[stem->len - 1] != '-')
      g_string_append_c (stem, '-');
  if (stem->len == 0)
    g_string_assign (stem, "profile");

  for (guint number = 1;; number++)
    {
      g_autofree char *suffix = number > 1 ? g_strdup_printf ("-%u", number) : g_strdup ("");

      g_string_truncate (stem, SKERRY_PROFILE_MAX_ID - strlen (suffix));
      g_string_truncate (stem, stem->len - g_str_has_suffix (stem->str, "-"));

      g_autofree char *id = g_strconcat (stem->str, suffix, NULL);

      if (skerry_profiles_find (self, id) == NULL)
        return g_steal_pointer (&id);
    }
}

gboolean
skerry_profiles_check_field (SkerryProfiles *self, SkerryProfileDraft *draft, SkerryProfileField field, gboolean is_new,
                             GError **error)
{
  if (!skerry_profile_draft_check_field (draft, field, error))
    return FALSE;

  if (field == SKERRY_PROFILE_ID && is_new && skerry_profiles_find (self, draft->text[field]) != NULL)
    g_set_error (error, SKERRY_PROFILE_ERROR, field, _ ("There is a profile “%s” already."), draft->text[field]);
  else if (field == SKERRY_PROFILE_SERVER && server_of (self, draft) == NULL)
    g_set_error (error, SKERRY_PROFILE_ERROR, field, _ ("There is no server “%s”."), draft->text[field]);
  else
    return TRUE;
  return FALSE;
}

SkerryProfileSnapshot *
skerry_profiles_preview (SkerryProfiles *self, const SkerryProfileDraft *draft, const char *general)
{
  g_autoptr (SkerryProfileDraft) tidy = skerry_profile_draft_copy (draft);
  g_autofree char *instruction = skerry_instruction_check_general (general ?: "", NULL);

  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    if (!skerry_profiles_check_field (self, tidy, field, FALSE, NULL))
      skerry_profile_draft_set (tidy, field, NULL);
  return skerry_profile_snapshot_new (tidy, instruction ?: self->general_instruction, server_of (self, tidy), FALSE,
                                      FALSE);
}

typedef struct _Change Change;

/* The steps of one kind of change. Only @write is required. */
typedef struct
{
  const char *name;
  gboolean (*prepare) (SkerryProfiles *self, Change *change, GError **error); /* On the main thread, in its turn. */
  gboolean (*write) (SkerryProfiles *self, Change *change, GError **error);   /* On a worker. */
  void (*succeed) (SkerryProfiles *self, Change *change);                     /* On the main thread. */
} Steps;

/* The data of a task in the queue. Each kind of change uses a few of the members. */
struct _Change
{
  const Steps *steps;
  char *id;    /* The profile's. */
  char *owner; /* Of the own variables and files that change. */
  SkerryProfileDraft *draft;
  SkerryEnvSet *callers_env_set; /* For the main thread only. */
  SkerryEnvSet *env_set;         /* A copy of it for the worker. */
  SkerryFileChoices *choices;
  JsonObject *settings;
  SkerryImport *import;
  char *text;
  gboolean enabled;
  int places;
};

static void
change_free (Change *change)
{
  g_free (change->id);
  g_free (change->owner);
  g_clear_pointer (&change->draft, skerry_profile_draft_free);
  g_clear_object (&change->callers_env_set);
  g_clear_object (&change->env_set);
  g_clear_pointer (&change->choices, skerry_file_choices_free);
  g_clear_pointer (&change->settings, json_object_unref);
  g_clear_pointer (&change->import, skerry_import_free);
  g_free (change->text);
  g_free (change);
}

static void
write_in_thread (GTask *writing, gpointer self, gpointer data, GCancellable *cancellable)
{
  Change *change = data;
  GError *error = NULL;

  change->steps->write (self, change, &error);
  skerry_task_return (writing, NULL, NULL, error);
}

static void
written_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryProfiles *self = SKERRY_PROFILES (source);
  GTask *task = user_data;
  Change *change = g_task_get_task_data (task);
  GError *error = NULL;

  g_task_propagate_pointer (G_TASK (result), &error);
  /* After a failure too, since part of an import may have been stored. */
  refresh (self);
  /* Without the error's message, which may quote what the user typed. */
  g_debug ("%s %s: %s", change->steps->name, change->owner ?: change->id ?: "profiles", error == NULL ? "done" : "failed");
  if (error != NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  if (change->steps->succeed != NULL)
    change->steps->succeed (self, change);
  g_task_return_boolean (task, TRUE);
}

static void
start_change (GTask *task, GCancellable *cancellable)
{
  SkerryProfiles *self = g_task_get_source_object (task);
  Change *change = g_task_get_task_data (task);
  g_autoptr (GTask) writing = g_task_new (self, NULL, written_cb, task);
  GError *error = NULL;

  g_task_set_task_data (writing, change, NULL);
  if (change->steps->prepare == NULL || change->steps->prepare (self, change, &error))
    skerry_task_run_in_thread (writing, write_in_thread);
  else
    g_task_return_error (writing, error);
}

/* Takes the members of @change. */
static GTask *
change_task_new (SkerryProfiles *self, Change change, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);

  g_task_set_task_data (task, g_memdup2 (&change, sizeof change), (GDestroyNotify) change_free);
  return task;
}

/* Takes the members of @change. */
static void
queue_change (SkerryProfiles *self, Change change, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = change_task_new (self, change, callback, user_data);

  skerry_task_queue_push (self->changes, task, start_change);
}

gboolean
skerry_profiles_finish (SkerryProfiles *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static gboolean
check_exists (SkerryProfiles *self, Change *change, GError **error)
{
  return skerry_profiles_find (self, change->id) != NULL || fail_unknown (change->id, error);
}

static gboolean
check_editable (SkerryProfiles *self, Change *change, GError **error)
{
  if (!check_exists (self, change, error))
    return FALSE;
  if (skerry_profile_records_is_locked (self->records, change->id))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("The profile “%s” is locked by the administrator."),
                        change->id);
  return TRUE;
}

static gboolean
check_draft (SkerryProfiles *self, SkerryProfileDraft *draft, gboolean is_new, GError **error)
{
  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    if (!skerry_profiles_check_field (self, draft, field, is_new, error))
      return FALSE;
  return skerry_profile_draft_check_choices (draft, error);
}

static gboolean
prepare_add (SkerryProfiles *self, Change *change, GError **error)
{
  if (!check_draft (self, change->draft, TRUE, error))
    return FALSE;

  SkerryServer *server = skerry_servers_find (self->servers, change->draft->text[SKERRY_PROFILE_SERVER], NULL);

  change->enabled = !skerry_server_is_remote (server) || !skerry_server_is_broken (server);
  return TRUE;
}

static gboolean
prepare_save (SkerryProfiles *self, Change *change, GError **error)
{
  return check_editable (self, change, error) && check_draft (self, change->draft, FALSE, error);
}

static gboolean
prepare_patch (SkerryProfiles *self, Change *change, GError **error)
{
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
write_draft (SkerryProfiles *self, Change *change, GError **error)
{
  return skerry_profile_records_save (self->records, change->draft, change->enabled, error);
}

/* So that the caller can go on editing its draft, and save it again. */
static void
rebase_callers_draft (SkerryProfiles *self, Change *change)
{
  skerry_env_set_rebase (change->callers_env_set, change->draft->env_set);
}

static Change
draft_change (const Steps *steps, const SkerryProfileDraft *draft)
{
  return (Change){ steps, g_strdup (draft->text[SKERRY_PROFILE_ID]), .draft = skerry_profile_draft_copy (draft),
                   .callers_env_set = g_object_ref (draft->env_set) };
}

void
skerry_profiles_add_async (SkerryProfiles *self, const SkerryProfileDraft *draft, GAsyncReadyCallback callback,
                           gpointer user_data)
{
  static const Steps steps = { "Add", prepare_add, write_draft, rebase_callers_draft };

  queue_change (self, draft_change (&steps, draft), callback, user_data);
}

void
skerry_profiles_save_async (SkerryProfiles *self, const SkerryProfileDraft *draft, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  static const Steps steps = { "Save", prepare_save, write_draft, rebase_callers_draft };

  queue_change (self, draft_change (&steps, draft), callback, user_data);
}

void
skerry_profiles_patch_async (SkerryProfiles *self, const char *id, JsonObject *settings, GAsyncReadyCallback callback,
                             gpointer user_data)
{
  static const Steps steps = { "Patch", prepare_patch, write_draft };
  Change change = { &steps, g_strdup (id), .settings = json_object_ref (settings) };

  queue_change (self, change, callback, user_data);
}

static gboolean
prepare_shared (SkerryProfiles *self, Change *change, GError **error)
{
  if (!check_editable (self, change, error))
    return FALSE;
  change->draft = skerry_profile_dup_draft (skerry_profiles_find (self, change->id));
  change->env_set = skerry_env_set_copy (change->callers_env_set);
  skerry_profile_draft_set_env_set (change->draft, change->env_set);
  return TRUE;
}

void
skerry_profiles_save_shared_async (SkerryProfiles *self, const char *id, SkerryEnvSet *env_set,
                                   GAsyncReadyCallback callback, gpointer user_data)
{
  static const Steps steps = { "Save the variables of", prepare_shared, write_draft, rebase_callers_draft };
  Change change = { &steps, g_strdup (id), .callers_env_set = g_object_ref (env_set) };

  queue_change (self, change, callback, user_data);
}

static gboolean
prepare_delete (SkerryProfiles *self, Change *change, GError **error)
{
  if (!check_editable (self, change, error))
    return FALSE;
  if (g_str_equal (change->id, SKERRY_GENERAL_PROFILE))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("The profile “general” cannot be deleted. Turn it off instead."));
  return TRUE;
}

static gboolean
write_delete (SkerryProfiles *self, Change *change, GError **error)
{
  /* First, so that after a crash no later profile with this ID finds them. */
  if (!skerry_tokens_forget_profile (self->store, self->keyring, change->id, error))
    return FALSE;
  return skerry_profile_records_delete (self->records, change->id, error);
}

void
skerry_profiles_delete_async (SkerryProfiles *self, const char *id, GAsyncReadyCallback callback, gpointer user_data)
{
  static const Steps steps = { "Delete", prepare_delete, write_delete };

  queue_change (self, (Change){ &steps, g_strdup (id) }, callback, user_data);
}

static gboolean
write_switch (SkerryProfiles *self, Change *change, GError **error)
{
  return skerry_profile_records_set_enabled (self->records, change->id, change->enabled, error);
}

static const Steps switch_steps = { "Switch", check_exists, write_switch };

static void
server_checked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryProfiles *self = g_task_get_source_object (task);
  Change *change = g_task_get_task_data (task);
  gboolean still_wanted = g_hash_table_lookup (self->turning_on, change->id) == task;
  g_autoptr (GError) error = NULL;

  if (still_wanted)
    g_hash_table_remove (self->turning_on, change->id);
  if (!skerry_server_check_finish (SKERRY_SERVER (source), result, &error))
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_CONFLICT,
                             /* Translators: a server's name, then sentences that say what is wrong with it. */
                             _ ("The profile cannot be turned on while “%s” is not online. %s"),
                             skerry_server_get_name (SKERRY_SERVER (source)), error->message);
  else if (still_wanted || g_hash_table_contains (self->turning_on, change->id))
    skerry_task_queue_push (self->changes, task, start_change);
  else
    g_task_return_boolean (task, TRUE);
}

void
skerry_profiles_set_enabled_async (SkerryProfiles *self, const char *id, gboolean enabled, GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  g_autoptr (GTask) task =
      change_task_new (self, (Change){ &switch_steps, g_strdup (id), .enabled = enabled }, callback, user_data);
  SkerryProfile *profile = skerry_profiles_find (self, id);
  GError *error = NULL;

  g_hash_table_remove (self->turning_on, id);
  if (!enabled || profile == NULL || skerry_profile_get_enabled (profile))
    {
      skerry_task_queue_push (self->changes, task, start_change);
      return;
    }

  SkerryServer *server = skerry_servers_find (self->servers, skerry_profile_get_snapshot (profile)->server, &error);

  if (server == NULL)
    {
      error->code = SKERRY_ERROR_CONFLICT;
      g_task_return_error (task, error);
      return;
    }
  /* Outside the queue, since a server may take long to answer. If the profile is turned off meanwhile, it stays off. */
  g_hash_table_insert (self->turning_on, g_strdup (id), task);
  skerry_server_ensure_async (server, NULL, server_checked_cb, g_steal_pointer (&task));
}

static gboolean
write_move (SkerryProfiles *self, Change *change, GError **error)
{
  return skerry_profile_records_move (self->records, change->id, change->places, error);
}

void
skerry_profiles_move_async (SkerryProfiles *self, const char *id, int places, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  static const Steps steps = { "Move", check_exists, write_move };
  Change change = { &steps, g_strdup (id), .places = places };

  queue_change (self, change, callback, user_data);
}

static gboolean
write_instruction (SkerryProfiles *self, Change *change, GError **error)
{
  g_autofree char *text = change->text != NULL ? skerry_instruction_check_general (change->text, error) : NULL;

  if (change->text != NULL && text == NULL)
    return FALSE;
  return skerry_profile_records_set_general_instruction (self->records, text, error);
}

void
skerry_profiles_set_general_instruction_async (SkerryProfiles *self, const char *text, GAsyncReadyCallback callback,
                                               gpointer user_data)
{
  static const Steps steps = { "Set the General instruction of", NULL, write_instruction };

  queue_change (self, (Change){ &steps, .text = g_strdup (text) }, callback, user_data);
}

static gboolean
prepare_import (SkerryProfiles *self, Change *change, GError **error)
{
  return skerry_import_prepare (change->import, error);
}

static gboolean
write_import (SkerryProfiles *self, Change *change, GError **error)
{
  return skerry_import_write (change->import, error);
}

void
skerry_profiles_import_async (SkerryProfiles *self, GBytes *file, gboolean replace, GAsyncReadyCallback callback,
                              gpointer user_data)
{
  g_return_if_fail (file != NULL);

  static const Steps steps = { "Import", prepare_import, write_import };
  Change change = { &steps, .import = skerry_import_new (self->records, self->servers, file, replace) };

  queue_change (self, change, callback, user_data);
}

SkerryImportReport *
skerry_profiles_import_finish (SkerryProfiles *self, GAsyncResult *result, GError **error)
{
  Change *change = g_task_get_task_data (G_TASK (result));

  if (!skerry_profiles_finish (self, result, error))
    return NULL;
  return skerry_import_take_report (change->import);
}

static gboolean
has_default_instruction (SkerryProfiles *self)
{
  return g_str_equal (self->general_instruction, skerry_instruction_get_default ());
}

JsonObject *
skerry_profiles_export (SkerryProfiles *self)
{
  JsonArray *profiles = json_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self)); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (G_LIST_MODEL (self), i);
      g_autoptr (SkerryProfileDraft) draft = skerry_profile_dup_draft (profile);

      if (skerry_profile_get_locked (profile))
        continue;

      JsonObject *object = skerry_profile_draft_to_json (draft, SKERRY_ENV_SET_EXPORT);

      json_object_set_boolean_member (object, "enabled", skerry_profile_get_enabled (profile));
      json_array_add_object_element (profiles, object);
    }
  return skerry_json_new ("version", skerry_json_int (SKERRY_PROFILES_FILE_VERSION), "instruction",
                          skerry_json_string (has_default_instruction (self) ? NULL : self->general_instruction),
                          "profiles", skerry_json_array (profiles), "servers",
                          skerry_json_array (skerry_servers_export (self->servers)), NULL);
}

char *
skerry_profiles_export_text (SkerryProfiles *self)
{
  g_autoptr (JsonNode) document = skerry_json_object (skerry_profiles_export (self));
  g_autofree char *printed = json_to_string (document, TRUE);
  GString *text = g_string_new (printed);

  /* json-glib leaves this control character unescaped, as skerry_json_print() also has to allow for. */
  g_string_replace (text, "\x1f", "\\u001f", 0);
  return g_string_free (g_string_append_c (text, '\n'), FALSE);
}

/* The copy is made in the change's turn, because an earlier save of the same set changes what counts as its edits. */
static gboolean
prepare_own (SkerryProfiles *self, Change *change, GError **error)
{
  change->env_set = skerry_env_set_copy (change->callers_env_set);
  return TRUE;
}

static gboolean
write_own (SkerryProfiles *self, Change *change, GError **error)
{
  return skerry_profile_records_save_env_set (self->records, change->owner, change->id, change->env_set, error);
}

static void
announce_own (SkerryProfiles *self, Change *change)
{
  skerry_env_set_rebase (change->callers_env_set, change->env_set);
  g_signal_emit_by_name (self, "env-changed", change->owner);
}

void
skerry_profiles_save_env_set_async (SkerryProfiles *self, const char *owner, const char *profile, SkerryEnvSet *env_set,
                                    GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (owner != NULL);
  g_return_if_fail (SKERRY_IS_ENV_SET (env_set));

  static const Steps steps = { "Save the variables of", prepare_own, write_own, announce_own };
  Change change = { &steps, g_strdup (profile), g_strdup (owner), .callers_env_set = g_object_ref (env_set) };

  queue_change (self, change, callback, user_data);
}

typedef struct
{
  SkerryProfiles *profiles;
  char *owner;
} Announcement;

static void
announcement_free (gpointer data)
{
  Announcement *announcement = data;

  g_object_unref (announcement->profiles);
  g_free (announcement->owner);
  g_free (announcement);
}

static gboolean
announce_cb (gpointer data)
{
  Announcement *announcement = data;

  g_signal_emit_by_name (announcement->profiles, "env-changed", announcement->owner);
  return G_SOURCE_REMOVE;
}

static void
announce_from_thread (SkerryProfiles *self, const char *owner)
{
  Announcement announcement = { g_object_ref (self), g_strdup (owner) };

  g_idle_add_full (G_PRIORITY_DEFAULT, announce_cb, g_memdup2 (&announcement, sizeof announcement), announcement_free);
}

gboolean
skerry_profiles_save_env_set (SkerryProfiles *self, const char *owner, const char *profile, SkerryEnvSet *env_set,
                              GError **error)
{
  g_return_val_if_fail (owner != NULL, FALSE);
  g_return_val_if_fail (SKERRY_IS_ENV_SET (env_set), FALSE);

  if (!skerry_profile_records_save_env_set (self->records, owner, profile, env_set, error))
    return FALSE;
  announce_from_thread (self, owner);
  return TRUE;
}

void
skerry_profiles_revert_env_set (SkerryProfiles *self, const char *owner, JsonObject *mark)
{
  skerry_profile_records_revert_env_set (self->records, owner, mark);
  announce_from_thread (self, owner);
}

SkerryFileChoices *
skerry_profiles_load_choices (SkerryProfiles *self, const char *project)
{
  return skerry_profile_records_load_choices (self->records, project);
}

gboolean
skerry_profiles_save_choices (SkerryProfiles *self, const char *project, const SkerryFileChoices *choices,
                              gboolean keep_others, GError **error)
{
  if (!skerry_profile_records_save_choices (self->records, project, choices, keep_others, error))
    return FALSE;
  announce_from_thread (self, project);
  return TRUE;
}

static gboolean
write_choices (SkerryProfiles *self, Change *change, GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);

  if (!skerry_file_choices_check (change->choices, error))
    return FALSE;
  if (g_file_test (change->owner, G_FILE_TEST_IS_DIR) &&
      !skerry_file_choices_resolve (change->choices, change->owner, disk, TRUE, error))
    return FALSE;
  return skerry_profile_records_save_choices (self->records, change->owner, change->choices, FALSE, error);
}

static void
announce_choices (SkerryProfiles *self, Change *change)
{
  g_signal_emit_by_name (self, "env-changed", change->owner);
}

void
skerry_profiles_save_choices_async (SkerryProfiles *self, const char *project, const SkerryFileChoices *choices,
                                    GAsyncReadyCallback callback, gpointer user_data)
{
  static const Steps steps = { "Save the choices of", NULL, write_choices, announce_choices };
  Change change = { &steps, .owner = g_strdup (project), .choices = skerry_file_choices_copy (choices) };

  queue_change (self, change, callback, user_data);
}

SkerryEnvSet *
skerry_profiles_load_env_set (SkerryProfiles *self, const char *owner)
{
  return skerry_profile_records_load_env_set (self->records, owner);
}

GStrv
skerry_profiles_list_projects (SkerryProfiles *self)
{
  return skerry_profile_records_list_projects (self->records);
}

char *
skerry_profiles_dup_fingerprint (SkerryProfiles *self, const char *profile, const char *owner)
{
  return skerry_profile_records_dup_fingerprint (self->records, profile, owner);
}

JsonObject *
skerry_profiles_mark_env_set (SkerryProfiles *self, const char *owner, GError **error)
{
  return skerry_profile_records_mark_env_set (self->records, owner, error);
}

gboolean
skerry_profiles_forget_owner (SkerryProfiles *self, const char *owner, GError **error)
{
  return skerry_profile_records_forget_owner (self->records, owner, error);
}

SkerryResolvedEnv *
skerry_profiles_resolve (SkerryProfiles *self, const char *profile, const char *owner, const char *holder,
                         GCancellable *cancellable, GError **error)
{
  return skerry_profile_records_resolve (self->records, profile, owner, holder, cancellable, error);
}

SkerrySecrets *
skerry_profiles_lookup_secrets (SkerryProfiles *self, const char *holder, GCancellable *cancellable, GError **error)
{
  return skerry_profile_records_lookup_secrets (self->records, holder, cancellable, error);
}

void
skerry_profiles_release (SkerryProfiles *self, const char *holder)
{
  skerry_profile_records_release (self->records, holder);
}
