#include "config.h"

#include "commands/skerry-command-runner-private.h"

#include <glib/gi18n.h>

#include "commands/jobs/skerry-jobs-private.h"
#include "commands/skerry-profile-guard.h"
#include "commands/skerry-profile-image-private.h"
#include "commands/ssh/skerry-ssh-executor.h"

/* What is kept here for one profile. */
typedef struct
{
  SkerryProfileImage *image;
  SkerryGuard *guard;
  char *server;
} ProfileState;

static GParamSpec *busy_property;
static guint guard_added_signal;

G_DEFINE_FINAL_TYPE (SkerryCommandRunner, skerry_command_runner, G_TYPE_OBJECT)

static void
profile_state_free (ProfileState *profile_state)
{
  skerry_profile_image_close (profile_state->image);
  g_object_unref (profile_state->image);
  g_object_unref (profile_state->guard);
  g_free (profile_state->server);
  g_free (profile_state);
}

/* Made on demand, since others may hear of a new profile first. */
static ProfileState *
get_profile_state (SkerryCommandRunner *self, const char *profile)
{
  ProfileState *profile_state = g_hash_table_lookup (self->profile_state, profile);

  if (profile_state != NULL || skerry_profiles_find (self->profiles, profile) == NULL)
    return profile_state;

  profile_state = g_new0 (ProfileState, 1);
  profile_state->image = skerry_profile_image_new ();
  profile_state->guard = skerry_profile_guard_new (self->store, profile, self->shared_rules);
  g_hash_table_insert (self->profile_state, g_strdup (profile), profile_state);
  g_signal_emit (self, guard_added_signal, 0, profile, profile_state->guard);
  return profile_state;
}

SkerryProfileImage *
skerry_command_runner_get_image (SkerryCommandRunner *self, const char *profile)
{
  ProfileState *profile_state = get_profile_state (self, profile);

  return profile_state != NULL ? profile_state->image : NULL;
}

SkerryGuard *
skerry_command_runner_get_guard (SkerryCommandRunner *self, const char *profile)
{
  ProfileState *profile_state = get_profile_state (self, profile);

  return profile_state != NULL ? profile_state->guard : NULL;
}

static const SkerryProfileSnapshot *
find_snapshot (SkerryCommandRunner *self, const char *id)
{
  SkerryProfile *profile = skerry_profiles_find (self->profiles, id);

  return profile != NULL ? skerry_profile_get_snapshot (profile) : NULL;
}

SkerryProfileSnapshot *
skerry_command_runner_look_up (SkerryCommandRunner *self, const char *profile, SkerryServer **server, GError **error)
{
  g_autoptr (SkerryProfileSnapshot) snapshot = skerry_profiles_dup_snapshot (self->profiles, profile, error);

  *server = snapshot != NULL ? skerry_servers_find (self->servers, snapshot->server, error) : NULL;
  return *server != NULL ? g_steal_pointer (&snapshot) : NULL;
}

gboolean
skerry_command_runner_is_wanted (SkerryCommandRunner *self, SkerryExecutor *executor)
{
  const SkerryProfileSnapshot *profile = find_snapshot (self, skerry_executor_get_profile (executor));

  return profile != NULL && g_path_is_absolute (skerry_executor_get_project (executor)) &&
         skerry_servers_find (self->servers, profile->server, NULL) == skerry_executor_get_server (executor);
}

static void
update_executor (SkerryCommandRunner *self, SkerryExecutor *executor)
{
  const SkerryProfileSnapshot *profile = find_snapshot (self, skerry_executor_get_profile (executor));

  if (profile != NULL && SKERRY_IS_CONTAINER_EXECUTOR (executor))
    skerry_container_executor_set_profile (SKERRY_CONTAINER_EXECUTOR (executor),
                                           skerry_command_runner_get_image (self, profile->id),
                                           skerry_command_runner_get_guard (self, profile->id), profile->lifetime);
}

static void
held_changed_cb (SkerryCommandRunner *self, GParamSpec *pspec, SkerryExecutor *executor)
{
  if (skerry_executor_count_holds (executor) > 0 || self->closed)
    return;

  g_hash_table_remove (self->replaceable, executor);
  if (skerry_command_runner_is_wanted (self, executor))
    return;
  if (SKERRY_IS_CONTAINER_EXECUTOR (executor))
    skerry_container_executor_queue (SKERRY_CONTAINER_EXECUTOR (executor), SKERRY_CHORE_RETIRE, NULL, NULL);
  else
    skerry_ssh_executor_clear (skerry_executor_get_server (executor), skerry_executor_get_profile (executor));
}

static gboolean
is_of_profile (SkerryExecutor *executor, const char *profile)
{
  return g_str_equal (skerry_executor_get_profile (executor), profile);
}

SkerryExecutor *
skerry_command_runner_get_place (SkerryCommandRunner *self, SkerryServer *server, const char *profile,
                                 const char *project)
{
  SkerryExecutor *executor;

  for (guint i = 0; i < self->executors->len; i++)
    {
      executor = self->executors->pdata[i];
      if (skerry_executor_get_server (executor) == server && is_of_profile (executor, profile) &&
          g_str_equal (skerry_executor_get_project (executor), project))
        return executor;
    }

  if (!skerry_server_has_containers (server))
    executor = g_object_new (SKERRY_TYPE_SSH_EXECUTOR, "server", server, "profile", profile, "project", project, NULL);
  else
    executor = skerry_container_executor_new (server, profile, project, self->keyring);
  g_signal_connect_object (executor, "notify::held", G_CALLBACK (held_changed_cb), self, G_CONNECT_SWAPPED);
  g_ptr_array_add (self->executors, executor);
  update_executor (self, executor);
  return executor;
}

void
skerry_command_runner_allow_replacing (SkerryCommandRunner *self, const char *profile)
{
  for (guint i = 0; i < self->executors->len; i++)
    if (is_of_profile (self->executors->pdata[i], profile) &&
        skerry_executor_count_holds (self->executors->pdata[i]) > 0)
      g_hash_table_add (self->replaceable, self->executors->pdata[i]);
}

/* A copy, since a job that ends leaves the list. */
static GPtrArray *
list_running_jobs (SkerryCommandRunner *self, const char *profile)
{
  GListModel *running = skerry_job_list_get_running (self->jobs);
  GPtrArray *jobs = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < g_list_model_get_n_items (running); i++)
    {
      g_autoptr (SkerryJob) job = g_list_model_get_item (running, i);

      if (profile == NULL || g_str_equal (job->profile, profile))
        g_ptr_array_add (jobs, g_steal_pointer (&job));
    }
  return jobs;
}

void
skerry_command_runner_update_busy (SkerryCommandRunner *self)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, NULL);
  gboolean busy = self->n_runs > 0;

  for (guint i = 0; i < jobs->len; i++)
    {
      const SkerryProfileSnapshot *profile = find_snapshot (self, SKERRY_JOB (jobs->pdata[i])->profile);

      busy |= profile != NULL && profile->host_folder == NULL && profile->network == SKERRY_NETWORK_GUARDED;
    }

  if (busy == self->busy)
    return;
  self->busy = busy;
  g_object_notify_by_pspec (G_OBJECT (self), busy_property);
}

/* Clears away what a profile has left on a server that it no longer uses. */
static void
leave_server (SkerryCommandRunner *self, const char *profile, const char *server_id)
{
  SkerryServer *server = skerry_servers_find (self->servers, server_id, NULL);

  if (server == NULL)
    return;
  skerry_command_runner_sweep (self, server);
  if (skerry_job_list_count_running (self->jobs, profile) == 0)
    skerry_ssh_executor_clear (server, profile);
}

static void
follow_profile (SkerryCommandRunner *self, const SkerryProfileSnapshot *profile)
{
  ProfileState *profile_state = get_profile_state (self, profile->id);
  SkerryServer *server = skerry_servers_find (self->servers, profile->server, NULL);
  SkerryEngine *engine = server != NULL ? skerry_server_get_engine (server) : NULL;
  g_autofree char *former_id = g_steal_pointer (&profile_state->server);

  profile_state->server = g_strdup (profile->server);
  skerry_profile_guard_update (profile_state->guard, self->store, profile);
  skerry_profile_image_follow (profile_state->image, engine != NULL ? skerry_engine_get_docker (engine) : NULL,
                               profile);
  if (former_id != NULL && !g_str_equal (former_id, profile->server))
    leave_server (self, profile->id, former_id);
}

static void
follow_profiles (SkerryCommandRunner *self)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->profiles)); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (G_LIST_MODEL (self->profiles), i);

      follow_profile (self, skerry_profile_get_snapshot (profile));
    }
  for (guint i = 0; i < self->executors->len; i++)
    update_executor (self, self->executors->pdata[i]);
  skerry_command_runner_update_busy (self);
}

static void
turned_off_cb (SkerryCommandRunner *self, const char *profile)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, profile);

  for (guint i = 0; i < jobs->len; i++)
    skerry_job_cancel (jobs->pdata[i]);
}

static void
removed_cb (SkerryCommandRunner *self, SkerryProfile *profile)
{
  const char *id = skerry_profile_get_id (profile);
  ProfileState *profile_state = g_hash_table_lookup (self->profile_state, id);
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, id);

  for (guint i = 0; i < jobs->len; i++)
    {
      /* A plain host has no container to take the job with it. */
      skerry_job_cancel (jobs->pdata[i]);
      skerry_job_end (jobs->pdata[i], SKERRY_JOB_LOST, -1, g_get_real_time ());
    }
  for (guint i = 0; i < self->executors->len; i++)
    if (is_of_profile (self->executors->pdata[i], id) && SKERRY_IS_CONTAINER_EXECUTOR (self->executors->pdata[i]))
      skerry_container_executor_queue (self->executors->pdata[i], SKERRY_CHORE_REMOVE, NULL, NULL);

  if (profile_state != NULL)
    skerry_profile_guard_forget (profile_state->guard, self->store, id);
  g_hash_table_remove (self->profile_state, id);
  leave_server (self, id, skerry_profile_get_snapshot (profile)->server);
}

static void
engine_changed_cb (SkerryCommandRunner *self, GParamSpec *pspec, SkerryEngine *engine)
{
  follow_profiles (self);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->servers)); i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (self->servers), i);

      if (skerry_server_get_engine (server) == engine)
        skerry_command_runner_sweep (self, server);
    }
}

static void
servers_changed_cb (SkerryCommandRunner *self, guint position, guint n_removed, guint n_added)
{
  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (self->servers), i);
      SkerryEngine *engine = skerry_server_get_engine (server);

      if (engine == NULL)
        continue;
      g_signal_handlers_disconnect_by_data (engine, self);
      g_signal_connect_object (engine, "notify::docker", G_CALLBACK (engine_changed_cb), self, G_CONNECT_SWAPPED);
      skerry_command_runner_sweep (self, server);
    }
}

static char *
find_user_cb (SkerryCommandRunner *self, SkerryServer *server)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, NULL);

  for (guint i = 0; i < jobs->len; i++)
    {
      const SkerryJob *job = jobs->pdata[i];

      if (g_str_equal (job->server, skerry_server_get_id (server)) && !job->cancelling)
        return g_strdup_printf (_ ("The job %s still runs there. Cancel it first."), job->id);
    }
  return NULL;
}

static void
pick_up_jobs (SkerryCommandRunner *self)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, NULL);

  for (guint i = 0; i < jobs->len; i++)
    {
      SkerryJob *job = jobs->pdata[i];
      SkerryServer *server = skerry_servers_find (self->servers, job->server, NULL);
      const SkerryProfileSnapshot *profile = find_snapshot (self, job->profile);

      if (server == NULL || profile == NULL)
        {
          skerry_job_end (job, SKERRY_JOB_LOST, -1, g_get_real_time ());
          continue;
        }
      job->cancelling |= !profile->enabled;
      job->follower =
          skerry_job_follower_new (job, skerry_command_runner_get_place (self, server, job->profile, job->project),
                                   self->profiles, NULL);
    }
}

SkerryJobList *
skerry_command_runner_get_jobs (SkerryCommandRunner *self)
{
  return self->jobs;
}

gboolean
skerry_command_runner_get_busy (SkerryCommandRunner *self)
{
  return self->busy;
}

void
skerry_command_runner_close (SkerryCommandRunner *self)
{
  GHashTableIter iter;
  ProfileState *profile_state;

  self->closed = TRUE;
  for (g_hash_table_iter_init (&iter, self->profile_state);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &profile_state);)
    skerry_profile_image_close (profile_state->image);
  skerry_job_list_close (self->jobs);
}

static void
skerry_command_runner_finalize (GObject *object)
{
  SkerryCommandRunner *self = SKERRY_COMMAND_RUNNER (object);

  skerry_command_runner_close (self);
  g_object_unref (self->jobs);
  g_hash_table_unref (self->replaceable);
  g_ptr_array_unref (self->executors);
  g_hash_table_unref (self->profile_state);
  g_object_unref (self->shared_rules);
  g_object_unref (self->keyring);
  g_object_unref (self->store);
  g_object_unref (self->servers);
  g_object_unref (self->profiles);
  G_OBJECT_CLASS (skerry_command_runner_parent_class)->finalize (object);
}

static void
skerry_command_runner_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, SKERRY_COMMAND_RUNNER (object)->busy);
}

static void
skerry_command_runner_class_init (SkerryCommandRunnerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = skerry_command_runner_finalize;
  object_class->get_property = skerry_command_runner_get_property;

  busy_property = g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, 1, busy_property);
  guard_added_signal = g_signal_new ("guard-added", SKERRY_TYPE_COMMAND_RUNNER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                     G_TYPE_NONE, 2, G_TYPE_STRING, SKERRY_TYPE_GUARD);
}

static void
skerry_command_runner_init (SkerryCommandRunner *self)
{
  self->profile_state = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) profile_state_free);
  self->executors = g_ptr_array_new_with_free_func (g_object_unref);
  self->replaceable = g_hash_table_new (NULL, NULL);
}

SkerryCommandRunner *
skerry_command_runner_new (SkerryProfiles *profiles, SkerryServers *servers, SkerryStore *store, SkerryKeyring *keyring,
                           SkerryHostRules *shared_rules)
{
  SkerryCommandRunner *self = g_object_new (SKERRY_TYPE_COMMAND_RUNNER, NULL);

  self->profiles = g_object_ref (profiles);
  self->servers = g_object_ref (servers);
  self->store = g_object_ref (store);
  self->keyring = g_object_ref (keyring);
  self->shared_rules = g_object_ref (shared_rules);
  self->jobs = skerry_job_list_new (store, profiles);

  g_signal_connect_object (profiles, "changed", G_CALLBACK (follow_profiles), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "turned-off", G_CALLBACK (turned_off_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "removed", G_CALLBACK (removed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (servers, "items-changed", G_CALLBACK (servers_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (servers, "find-user", G_CALLBACK (find_user_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->jobs, "notify::n-running", G_CALLBACK (skerry_command_runner_update_busy), self,
                           G_CONNECT_SWAPPED);
  follow_profiles (self);
  pick_up_jobs (self);
  servers_changed_cb (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (servers)));
  return self;
}
