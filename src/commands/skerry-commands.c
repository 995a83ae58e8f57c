#include "config.h"

#include "commands/skerry-commands-private.h"

#include <glib/gi18n.h>

#include "commands/jobs/skerry-jobs-private.h"
#include "commands/skerry-profile-guard.h"
#include "commands/skerry-profile-image-private.h"
#include "commands/ssh/skerry-ssh-place.h"

/* What is kept here for one profile. */
typedef struct
{
  SkerryProfileImage *image;
  SkerryGuard *guard;
  char *server;
} Belongings;

static GParamSpec *busy_property;
static guint guard_added_signal;

G_DEFINE_FINAL_TYPE (SkerryCommands, skerry_commands, G_TYPE_OBJECT)

static void
belongings_free (Belongings *belongings)
{
  skerry_profile_image_close (belongings->image);
  g_object_unref (belongings->image);
  g_object_unref (belongings->guard);
  g_free (belongings->server);
  g_free (belongings);
}

/* Made on demand, since others may hear of a new profile first. */
static Belongings *
get_belongings (SkerryCommands *self, const char *profile)
{
  Belongings *belongings = g_hash_table_lookup (self->belongings, profile);

  if (belongings != NULL || skerry_profiles_find (self->profiles, profile) == NULL)
    return belongings;

  belongings = g_new0 (Belongings, 1);
  belongings->image = skerry_profile_image_new ();
  belongings->guard = skerry_profile_guard_new (self->store, profile, self->shared_rules);
  g_hash_table_insert (self->belongings, g_strdup (profile), belongings);
  g_signal_emit (self, guard_added_signal, 0, profile, belongings->guard);
  return belongings;
}

SkerryProfileImage *
skerry_commands_get_image (SkerryCommands *self, const char *profile)
{
  Belongings *belongings = get_belongings (self, profile);

  return belongings != NULL ? belongings->image : NULL;
}

SkerryGuard *
skerry_commands_get_guard (SkerryCommands *self, const char *profile)
{
  Belongings *belongings = get_belongings (self, profile);

  return belongings != NULL ? belongings->guard : NULL;
}

static const SkerryProfileSnapshot *
find_snapshot (SkerryCommands *self, const char *id)
{
  SkerryProfile *profile = skerry_profiles_find (self->profiles, id);

  return profile != NULL ? skerry_profile_get_snapshot (profile) : NULL;
}

SkerryProfileSnapshot *
skerry_commands_look_up (SkerryCommands *self, const char *profile, SkerryServer **server, GError **error)
{
  g_autoptr (SkerryProfileSnapshot) snapshot = skerry_profiles_dup_snapshot (self->profiles, profile, error);

  *server = snapshot != NULL ? skerry_servers_find (self->servers, snapshot->server, error) : NULL;
  return *server != NULL ? g_steal_pointer (&snapshot) : NULL;
}

gboolean
skerry_commands_is_wanted (SkerryCommands *self, SkerryPlace *place)
{
  const SkerryProfileSnapshot *profile = find_snapshot (self, skerry_place_get_profile (place));

  return profile != NULL && g_path_is_absolute (skerry_place_get_project (place)) &&
         skerry_servers_find (self->servers, profile->server, NULL) == skerry_place_get_server (place);
}

static void
update_place (SkerryCommands *self, SkerryPlace *place)
{
  const SkerryProfileSnapshot *profile = find_snapshot (self, skerry_place_get_profile (place));

  if (profile != NULL && SKERRY_IS_CONTAINER_PLACE (place))
    skerry_container_place_set_profile (SKERRY_CONTAINER_PLACE (place), skerry_commands_get_image (self, profile->id),
                                        skerry_commands_get_guard (self, profile->id), profile->lifetime);
}

static void
held_changed_cb (SkerryCommands *self, GParamSpec *pspec, SkerryPlace *place)
{
  if (skerry_place_count_holds (place) > 0 || self->closed)
    return;

  g_hash_table_remove (self->replaceable, place);
  if (skerry_commands_is_wanted (self, place))
    return;
  if (SKERRY_IS_CONTAINER_PLACE (place))
    skerry_container_place_queue (SKERRY_CONTAINER_PLACE (place), SKERRY_CHORE_RETIRE, NULL, NULL);
  else
    skerry_ssh_place_clear (skerry_place_get_server (place), skerry_place_get_profile (place));
}

static gboolean
is_of_profile (SkerryPlace *place, const char *profile)
{
  return g_str_equal (skerry_place_get_profile (place), profile);
}

SkerryPlace *
skerry_commands_get_place (SkerryCommands *self, SkerryServer *server, const char *profile, const char *project)
{
  SkerryPlace *place;

  for (guint i = 0; i < self->places->len; i++)
    {
      place = self->places->pdata[i];
      if (skerry_place_get_server (place) == server && is_of_profile (place, profile) &&
          g_str_equal (skerry_place_get_project (place), project))
        return place;
    }

  if (skerry_server_get_kind (server) == SKERRY_SERVER_SSH)
    place = g_object_new (SKERRY_TYPE_SSH_PLACE, "server", server, "profile", profile, "project", project, NULL);
  else
    place = skerry_container_place_new (server, profile, project, self->keyring);
  g_signal_connect_object (place, "notify::held", G_CALLBACK (held_changed_cb), self, G_CONNECT_SWAPPED);
  g_ptr_array_add (self->places, place);
  update_place (self, place);
  return place;
}

void
skerry_commands_allow_replacing (SkerryCommands *self, const char *profile)
{
  for (guint i = 0; i < self->places->len; i++)
    if (is_of_profile (self->places->pdata[i], profile) && skerry_place_count_holds (self->places->pdata[i]) > 0)
      g_hash_table_add (self->replaceable, self->places->pdata[i]);
}

/* A copy, since a job that ends leaves the list. */
static GPtrArray *
list_running_jobs (SkerryCommands *self, const char *profile)
{
  GListModel *running = skerry_jobs_get_running (self->jobs);
  GPtrArray *jobs = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < g_list_model_get_n_items (running); i++)
    {
      g_autoptr (SkerryBackgroundJob) job = g_list_model_get_item (running, i);

      if (profile == NULL || g_str_equal (job->profile, profile))
        g_ptr_array_add (jobs, g_steal_pointer (&job));
    }
  return jobs;
}

void
skerry_commands_update_busy (SkerryCommands *self)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, NULL);
  gboolean busy = self->n_runs > 0;

  for (guint i = 0; i < jobs->len; i++)
    {
      const SkerryProfileSnapshot *profile = find_snapshot (self, SKERRY_BACKGROUND_JOB (jobs->pdata[i])->profile);

      busy |= profile != NULL && profile->host_folder == NULL && profile->network == SKERRY_NETWORK_GUARDED;
    }

  if (busy == self->busy)
    return;
  self->busy = busy;
  g_object_notify_by_pspec (G_OBJECT (self), busy_property);
}

/* Clears away what a profile has left on a server that it no longer uses. */
static void
leave_server (SkerryCommands *self, const char *profile, const char *server_id)
{
  SkerryServer *server = skerry_servers_find (self->servers, server_id, NULL);

  if (server == NULL)
    return;
  skerry_commands_sweep (self, server);
  if (skerry_jobs_count_running (self->jobs, profile) == 0)
    skerry_ssh_place_clear (server, profile);
}

static void
follow_profile (SkerryCommands *self, const SkerryProfileSnapshot *profile)
{
  Belongings *belongings = get_belongings (self, profile->id);
  SkerryServer *server = skerry_servers_find (self->servers, profile->server, NULL);
  SkerryEngine *engine = server != NULL ? skerry_server_get_engine (server) : NULL;
  g_autofree char *former_id = g_steal_pointer (&belongings->server);

  belongings->server = g_strdup (profile->server);
  skerry_profile_guard_update (belongings->guard, self->store, profile);
  skerry_profile_image_follow (belongings->image, engine != NULL ? skerry_engine_get_docker (engine) : NULL, profile);
  if (former_id != NULL && !g_str_equal (former_id, profile->server))
    leave_server (self, profile->id, former_id);
}

static void
follow_profiles (SkerryCommands *self)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->profiles)); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (G_LIST_MODEL (self->profiles), i);

      follow_profile (self, skerry_profile_get_snapshot (profile));
    }
  for (guint i = 0; i < self->places->len; i++)
    update_place (self, self->places->pdata[i]);
  skerry_commands_update_busy (self);
}

static void
turned_off_cb (SkerryCommands *self, const char *profile)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, profile);

  for (guint i = 0; i < jobs->len; i++)
    skerry_background_job_cancel (jobs->pdata[i]);
}

static void
removed_cb (SkerryCommands *self, SkerryProfile *profile)
{
  const char *id = skerry_profile_get_id (profile);
  Belongings *belongings = g_hash_table_lookup (self->belongings, id);
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, id);

  for (guint i = 0; i < jobs->len; i++)
    {
      /* A plain host has no container to take the job with it. */
      skerry_background_job_cancel (jobs->pdata[i]);
      skerry_background_job_end (jobs->pdata[i], SKERRY_JOB_LOST, -1, g_get_real_time ());
    }
  for (guint i = 0; i < self->places->len; i++)
    if (is_of_profile (self->places->pdata[i], id) && SKERRY_IS_CONTAINER_PLACE (self->places->pdata[i]))
      skerry_container_place_queue (self->places->pdata[i], SKERRY_CHORE_REMOVE, NULL, NULL);

  if (belongings != NULL)
    skerry_profile_guard_forget (belongings->guard, self->store, id);
  g_hash_table_remove (self->belongings, id);
  leave_server (self, id, skerry_profile_get_snapshot (profile)->server);
}

static void
engine_changed_cb (SkerryCommands *self, GParamSpec *pspec, SkerryEngine *engine)
{
  follow_profiles (self);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->servers)); i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (self->servers), i);

      if (skerry_server_get_engine (server) == engine)
        skerry_commands_sweep (self, server);
    }
}

static void
servers_changed_cb (SkerryCommands *self, guint position, guint n_removed, guint n_added)
{
  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (self->servers), i);
      SkerryEngine *engine = skerry_server_get_engine (server);

      if (engine == NULL)
        continue;
      g_signal_handlers_disconnect_by_data (engine, self);
      g_signal_connect_object (engine, "notify::docker", G_CALLBACK (engine_changed_cb), self, G_CONNECT_SWAPPED);
      skerry_commands_sweep (self, server);
    }
}

static char *
find_user_cb (SkerryCommands *self, SkerryServer *server)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, NULL);

  for (guint i = 0; i < jobs->len; i++)
    {
      const SkerryBackgroundJob *job = jobs->pdata[i];

      if (g_str_equal (job->server, skerry_server_get_id (server)) && !job->cancelling)
        return g_strdup_printf (_ ("The job %s still runs there. Cancel it first."), job->id);
    }
  return NULL;
}

static void
pick_up_jobs (SkerryCommands *self)
{
  g_autoptr (GPtrArray) jobs = list_running_jobs (self, NULL);

  for (guint i = 0; i < jobs->len; i++)
    {
      SkerryBackgroundJob *job = jobs->pdata[i];
      SkerryServer *server = skerry_servers_find (self->servers, job->server, NULL);
      const SkerryProfileSnapshot *profile = find_snapshot (self, job->profile);

      if (server == NULL || profile == NULL)
        {
          skerry_background_job_end (job, SKERRY_JOB_LOST, -1, g_get_real_time ());
          continue;
        }
      job->cancelling |= !profile->enabled;
      job->follower =
          skerry_job_follower_new (job, skerry_commands_get_place (self, server, job->profile, job->project),
                                   self->profiles, NULL);
    }
}

SkerryJobs *
skerry_commands_get_jobs (SkerryCommands *self)
{
  return self->jobs;
}

gboolean
skerry_commands_get_busy (SkerryCommands *self)
{
  return self->busy;
}

void
skerry_commands_close (SkerryCommands *self)
{
  GHashTableIter iter;
  Belongings *belongings;

  self->closed = TRUE;
  for (g_hash_table_iter_init (&iter, self->belongings);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &belongings);)
    skerry_profile_image_close (belongings->image);
  skerry_jobs_close (self->jobs);
}

static void
skerry_commands_finalize (GObject *object)
{
  SkerryCommands *self = SKERRY_COMMANDS (object);

  skerry_commands_close (self);
  g_object_unref (self->jobs);
  g_hash_table_unref (self->replaceable);
  g_ptr_array_unref (self->places);
  g_hash_table_unref (self->belongings);
  g_object_unref (self->shared_rules);
  g_object_unref (self->keyring);
  g_object_unref (self->store);
  g_object_unref (self->servers);
  g_object_unref (self->profiles);
  G_OBJECT_CLASS (skerry_commands_parent_class)->finalize (object);
}

static void
skerry_commands_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, SKERRY_COMMANDS (object)->busy);
}

static void
skerry_commands_class_init (SkerryCommandsClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = skerry_commands_finalize;
  object_class->get_property = skerry_commands_get_property;

  busy_property = g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, 1, busy_property);
  guard_added_signal = g_signal_new ("guard-added", SKERRY_TYPE_COMMANDS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                     G_TYPE_NONE, 2, G_TYPE_STRING, SKERRY_TYPE_GUARD);
}

static void
skerry_commands_init (SkerryCommands *self)
{
  self->belongings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) belongings_free);
  self->places = g_ptr_array_new_with_free_func (g_object_unref);
  self->replaceable = g_hash_table_new (NULL, NULL);
}

SkerryCommands *
skerry_commands_new (SkerryProfiles *profiles, SkerryServers *servers, SkerryStore *store, SkerryKeyring *keyring,
                     SkerryHostRules *shared_rules)
{
  SkerryCommands *self = g_object_new (SKERRY_TYPE_COMMANDS, NULL);

  self->profiles = g_object_ref (profiles);
  self->servers = g_object_ref (servers);
  self->store = g_object_ref (store);
  self->keyring = g_object_ref (keyring);
  self->shared_rules = g_object_ref (shared_rules);
  self->jobs = skerry_jobs_new (store, profiles);

  g_signal_connect_object (profiles, "changed", G_CALLBACK (follow_profiles), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "turned-off", G_CALLBACK (turned_off_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "removed", G_CALLBACK (removed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (servers, "items-changed", G_CALLBACK (servers_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (servers, "find-user", G_CALLBACK (find_user_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->jobs, "notify::n-running", G_CALLBACK (skerry_commands_update_busy), self,
                           G_CONNECT_SWAPPED);
  follow_profiles (self);
  pick_up_jobs (self);
  servers_changed_cb (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (servers)));
  return self;
}
