#include "commands/container/skerry-command-copy.h"

#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "container/skerry-project-access.h"

#define MARK_AGAIN_SECONDS (24 * 60 * 60)

struct _SkerryCommandCopy
{
  GObject parent_instance;

  SkerryGroupKey *key;
  SkerryStore *store;
  SkerryProfiles *profiles;
  SkerryHistory *history;
  SkerryRuntime *runtime; /* NULL until its server has been connected. */

  SkerryFileChoices *choices; /* With the shared folders of its last container. */
  char *image;
  char *user;
  char *file_system;
  gint64 used;
  gint64 removed;
  gboolean may_have_unsent;
  gboolean is_marked; /* On disk, by this Skerry. */
};

G_DEFINE_FINAL_TYPE (SkerryCommandCopy, skerry_command_copy, G_TYPE_OBJECT)

static gint64
get_now (void)
{
  return g_get_real_time () / G_USEC_PER_SEC;
}

static void
store (SkerryCommandCopy *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (JsonObject) record =
      skerry_json_new ("image", skerry_json_string (self->image), "user", skerry_json_string (self->user), "fileSystem",
                       skerry_json_string (self->file_system), NULL);

  json_object_set_string_member (record, "server", self->key->server);
  json_object_set_string_member (record, "profile", self->key->profile);
  json_object_set_string_member (record, "project", self->key->project);
  json_object_set_int_member (record, "used", self->used);
  json_object_set_int_member (record, "removed", self->removed);
  json_object_set_boolean_member (record, "unsent", self->may_have_unsent);
  skerry_file_choices_write_json (self->choices, record, FALSE);
  skerry_store_put_async (self->store, SKERRY_COMMAND_COPY_KIND, self->key->id, record, callback, user_data);
}

static void
load (SkerryCommandCopy *self)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, SKERRY_COMMAND_COPY_KIND, self->key->id);
  g_autoptr (GError) error = NULL;

  skerry_file_choices_read_json (self->choices, record, &error);
  self->image = error == NULL ? g_strdup (skerry_json_get_string (record, "image")) : NULL;
  self->user = g_strdup (skerry_json_get_string (record, "user"));
  self->file_system = g_strdup (skerry_json_get_string (record, "fileSystem"));
  self->used = skerry_json_get_int (record, "used", 0);
  self->removed = skerry_json_get_int (record, "removed", 0);
  self->may_have_unsent = skerry_json_get_boolean (record, "unsent", TRUE);
}

static gboolean
is_remote (SkerryCommandCopy *self)
{
  return !g_str_equal (self->key->server, SKERRY_SERVER_LOCAL_ID);
}

static void
configure (SkerryCommandCopy *self)
{
  if (self->image == NULL || (is_remote (self) && self->runtime == NULL))
    return;

  g_autoptr (SkerryProject) project = skerry_project_new_on (self->runtime, self->key->project, self->image);
  g_autoptr (SkerryRules) rules = skerry_file_choices_dup_rules (self->choices);

  skerry_workspace_configure (skerry_history_get_workspace (self->history), project, rules);
}

/* Blocks. */
static SkerrySecrets *
lookup_secrets (GObject *owner, GCancellable *cancellable, GError **error)
{
  SkerryCommandCopy *self = SKERRY_COMMAND_COPY (owner);
  g_autoptr (SkerryResolvedEnv) resolved_env =
      skerry_profiles_resolve (self->profiles, self->key->profile, self->key->project, NULL, cancellable, error);

  return resolved_env != NULL ? skerry_secrets_ref (skerry_resolved_env_get_secrets (resolved_env)) : NULL;
}

static void
obtain_history (SkerryCommandCopy *self)
{
  static const SkerryHistoryHooks hooks = { .lookup_secrets = lookup_secrets };

  self->history = skerry_history_obtain (self->key->id);
  skerry_history_set_origin (self->history, SKERRY_ORIGIN_COMMANDS, self->key->profile,
                             is_remote (self) ? self->key->server : NULL);
  skerry_history_set_hooks (self->history, &hooks, G_OBJECT (self));
  configure (self);
}

SkerryCommandCopy *
skerry_command_copy_new (SkerryGroupKey *key, SkerryStore *store, SkerryProfiles *profiles)
{
  SkerryCommandCopy *self = g_object_new (SKERRY_TYPE_COMMAND_COPY, NULL);

  self->key = skerry_group_key_ref (key);
  self->store = g_object_ref (store);
  self->profiles = g_object_ref (profiles);
  load (self);
  obtain_history (self);
  return self;
}

const SkerryGroupKey *
skerry_command_copy_get_key (SkerryCommandCopy *self)
{
  return self->key;
}

SkerryHistory *
skerry_command_copy_get_history (SkerryCommandCopy *self)
{
  return self->history;
}

gint64
skerry_command_copy_get_used (SkerryCommandCopy *self)
{
  return self->used;
}

gint64
skerry_command_copy_get_removed (SkerryCommandCopy *self)
{
  return self->removed;
}

void
skerry_command_copy_get_state (SkerryCommandCopy *self, SkerryCopyState *state)
{
  SkerryWorkspace *workspace = skerry_history_get_workspace (self->history);

  *state = (SkerryCopyState){
    .workspace = g_object_ref (workspace),
    .rules = skerry_file_choices_dup_rules (self->choices),
    .image = g_strdup (self->image),
    .user = g_strdup (self->user),
    .file_system = g_strdup (self->file_system),
    .used = self->used ?: get_now (),
    .may_have_unsent = self->may_have_unsent,
    .is_attached = skerry_workspace_is_attached (workspace),
  };
}

void
skerry_copy_state_clear (SkerryCopyState *self)
{
  g_clear_object (&self->workspace);
  g_clear_pointer (&self->rules, skerry_rules_unref);
  g_free (self->image);
  g_free (self->user);
  g_free (self->file_system);
  *self = (SkerryCopyState){ 0 };
}

static char *
dup_fingerprint (const SkerryFileChoices *choices)
{
  g_autoptr (SkerryRules) rules = skerry_file_choices_dup_rules (choices);

  return skerry_rules_dup_fingerprint (rules);
}

static void
set_shared_folders (SkerryFileChoices *choices, const GPtrArray *folders)
{
  g_ptr_array_unref (choices->shared_folders);
  choices->shared_folders = skerry_shared_folders_copy (folders);
}

void
skerry_command_copy_follow_choices (SkerryCommandCopy *self)
{
  SkerryProfile *profile = skerry_profiles_find (self->profiles, self->key->profile);

  if (profile == NULL)
    return;

  g_autoptr (SkerryFileChoices) own = skerry_profiles_load_choices (self->profiles, self->key->project);
  g_autoptr (SkerryFileChoices) old = self->choices;

  self->choices = skerry_file_choices_copy (skerry_profile_get_snapshot (profile)->choices);
  skerry_file_choices_add (self->choices, own);
  /* A folder stays out of the sync for as long as the container mounts it. */
  set_shared_folders (self->choices, old->shared_folders);

  g_autofree char *before = dup_fingerprint (old);
  g_autofree char *after = dup_fingerprint (self->choices);

  if (g_str_equal (before, after) || self->image == NULL)
    return;
  configure (self);
  store (self, NULL, NULL);
}

void
skerry_command_copy_set_runtime (SkerryCommandCopy *self, SkerryRuntime *runtime)
{
  if (is_remote (self) && g_set_object (&self->runtime, runtime))
    configure (self);
}

static void
marked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryCommandCopy *self = g_task_get_source_object (task);
  GError *error = NULL;

  self->is_marked = skerry_store_put_finish (SKERRY_STORE (source), result, &error);
  if (self->is_marked)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
skerry_command_copy_mark_async (SkerryCommandCopy *self, const SkerryCommandPlan *plan, const char *image,
                                const char *user, const char *file_system, GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, skerry_command_copy_mark_async);
  /* While the project itself is shared, an earlier copy rests as it was left. */
  if (skerry_command_plan_has_copy (plan, self->key))
    {
      set_shared_folders (self->choices, plan->shared_folders);
      skerry_take_string (&self->user, g_strdup (user));
      self->may_have_unsent = TRUE;
    }
  skerry_take_string (&self->image, g_strdup (image));
  if (file_system != NULL)
    skerry_take_string (&self->file_system, g_strdup (file_system));
  self->used = get_now ();
  self->removed = 0;
  configure (self);
  store (self, marked_cb, task);
}

gboolean
skerry_command_copy_mark_finish (SkerryCommandCopy *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

gboolean
skerry_command_copy_is_marked (SkerryCommandCopy *self)
{
  return self->is_marked && get_now () - self->used < MARK_AGAIN_SECONDS;
}

void
skerry_command_copy_note_found (SkerryCommandCopy *self)
{
  if (self->used != 0 && self->removed == 0)
    return;
  self->used = get_now ();
  self->removed = 0;
  store (self, NULL, NULL);
}

void
skerry_command_copy_note_sent (SkerryCommandCopy *self)
{
  self->may_have_unsent = self->is_marked = FALSE;
  store (self, NULL, NULL);
}

void
skerry_command_copy_note_removed (SkerryCommandCopy *self)
{
  /* It may only be that this computer uses another engine for a while. */
  self->may_have_unsent = TRUE;
  self->is_marked = FALSE;
  self->removed = get_now ();
  if (self->used != 0)
    store (self, NULL, NULL);

  /* A new history has the journal closed, so that many removed copies do not use up the file descriptors. */
  g_clear_object (&self->history);
  obtain_history (self);
}

static void
skerry_command_copy_finalize (GObject *object)
{
  SkerryCommandCopy *self = SKERRY_COMMAND_COPY (object);

  g_object_unref (self->history);
  skerry_group_key_unref (self->key);
  g_object_unref (self->store);
  g_object_unref (self->profiles);
  g_clear_object (&self->runtime);
  skerry_file_choices_free (self->choices);
  g_free (self->image);
  g_free (self->user);
  g_free (self->file_system);
  G_OBJECT_CLASS (skerry_command_copy_parent_class)->finalize (object);
}

static void
skerry_command_copy_class_init (SkerryCommandCopyClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_command_copy_finalize;
}

static void
skerry_command_copy_init (SkerryCommandCopy *self)
{
  self->choices = skerry_file_choices_new ();
}
