#include "config.h"

#include "profiles/skerry-profile-snapshot.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "environment/skerry-dockerfile.h"
#include "profiles/skerry-profile-technologies.h"

static GStrv
names_new (SkerryEnvSet *env_set, SkerryEnvItemKind kind)
{
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (env_set);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; i < all->len; i++)
    if (skerry_env_item_get_kind (all->pdata[i]) == kind && !skerry_env_item_get_needs_value (all->pdata[i]))
      g_strv_builder_add (names, skerry_env_item_get_name (all->pdata[i]));
  return g_strv_builder_end (names);
}

/* The name includes a hash of the data folder, because users who share an engine each have a profile `general`. */
static char *
volume_name_new (const char *id)
{
  g_autofree char *folder = skerry_data_path (NULL);
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, folder, -1);

  return g_strdup_printf ("skerry-persist-%s-%.10s", id, hash);
}

static char *
instruction_new (const SkerryProfileDraft *draft, const char *general)
{
  const char *extra = draft->text[SKERRY_PROFILE_INSTRUCTION];

  if (*extra == '\0')
    return g_strdup (general);
  return draft->instruction_alone ? g_strdup (extra) : g_strconcat (general, "\n\n", extra, NULL);
}

SkerryProfileSnapshot *
skerry_profile_snapshot_new (const SkerryProfileDraft *draft, const char *general_instruction, SkerryServer *server,
                             gboolean enabled, gboolean locked)
{
  SkerryProfileSnapshot *self = g_atomic_rc_box_new0 (SkerryProfileSnapshot);
  const char *text[SKERRY_PROFILE_N_FIELDS];

  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    text[field] = skerry_profile_draft_get_effective (draft, field);

  self->id = g_strdup (text[SKERRY_PROFILE_ID]);
  self->name = g_strdup (text[SKERRY_PROFILE_NAME]);
  self->description = g_strdup (text[SKERRY_PROFILE_DESCRIPTION]);
  self->enabled = enabled;
  self->locked = locked;

  self->server = g_strdup (text[SKERRY_PROFILE_SERVER]);
  self->server_name = g_strdup (server != NULL ? skerry_server_get_name (server) : self->server);
  self->remote = !g_str_equal (self->server, SKERRY_SERVER_LOCAL_ID);
  if (server != NULL && !skerry_server_has_containers (server))
    self->host_folder = g_strdup (skerry_server_get_folder (server));

  self->environment = skerry_profile_draft_dup_environment (draft);
  self->allowed_hosts = skerry_profile_draft_dup_words (draft, SKERRY_PROFILE_ALLOWED_HOSTS);
  skerry_cpus_parse (text[SKERRY_PROFILE_CPUS], &self->cpus, NULL);
  skerry_parse_memory (text[SKERRY_PROFILE_MEMORY], &self->memory, NULL);
  skerry_duration_parse (text[SKERRY_PROFILE_LIFETIME], 1, &self->lifetime, NULL);
  skerry_duration_parse (text[SKERRY_PROFILE_TIME_LIMIT], 1, &self->time_limit, NULL);
  for (SkerryNetworkMode mode = 0; mode <= SKERRY_NETWORK_OFFLINE; mode++)
    if (g_str_equal (text[SKERRY_PROFILE_NETWORK], skerry_profile_network_name (mode)))
      self->network = mode;

  self->persistent_path = g_strdup (skerry_profile_draft_get_persistent_path (draft));
  self->persistent_volume = volume_name_new (self->id);
  self->choices = skerry_file_choices_copy (draft->choices);
  self->instruction = instruction_new (draft, general_instruction);
  self->variables = names_new (draft->env_set, SKERRY_ENV_ITEM_VARIABLE);
  self->files = names_new (draft->env_set, SKERRY_ENV_ITEM_FILE);
  return self;
}

SkerryProfileSnapshot *
skerry_profile_snapshot_ref (SkerryProfileSnapshot *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
snapshot_clear (SkerryProfileSnapshot *self)
{
  g_free (self->id);
  g_free (self->name);
  g_free (self->description);
  g_free (self->server);
  g_free (self->server_name);
  g_free (self->host_folder);
  skerry_environment_free (self->environment);
  g_strfreev (self->allowed_hosts);
  g_free (self->persistent_path);
  g_free (self->persistent_volume);
  skerry_file_choices_free (self->choices);
  g_free (self->instruction);
  g_strfreev (self->variables);
  g_strfreev (self->files);
}

void
skerry_profile_snapshot_unref (SkerryProfileSnapshot *self)
{
  g_atomic_rc_box_release_full (self, (GDestroyNotify) snapshot_clear);
}

char *
skerry_profile_snapshot_dup_dockerfile (const SkerryProfileSnapshot *self)
{
  g_auto (GStrv) technologies = skerry_profile_technologies_list (self->environment);

  if (*technologies == NULL && *self->environment->packages == NULL)
    return NULL;
  return skerry_dockerfile_render (&(SkerryRecipe){ .environment = self->environment });
}

static char *
describe_cpus (double cpus)
{
  g_autofree char *number = g_strdup_printf ("%g", cpus);

  if (cpus == 0)
    return g_strdup (_ ("All CPUs"));
  return g_strdup_printf (ngettext ("%s CPU", "%s CPUs", cpus == 1 ? 1 : MAX ((gulong) cpus, 2)), number);
}

char *
skerry_profile_snapshot_summarize (const SkerryProfileSnapshot *self)
{
  const char *networks[] = { [SKERRY_NETWORK_GUARDED] = _ ("Guarded network"),
                             [SKERRY_NETWORK_OPEN] = _ ("Open network"),
                             [SKERRY_NETWORK_OFFLINE] = _ ("No network") };
  g_autofree char *cpus = describe_cpus (self->cpus);
  g_autofree char *memory = skerry_memory_format (self->memory);
  g_autofree char *duration = skerry_duration_format (self->lifetime);
  /* Translators: a duration such as "30 min". */
  g_autofree char *lifetime = g_strdup_printf (_ ("Stops after %s idle"), duration);

  if (self->host_folder != NULL)
    return g_strjoin (" · ", _ ("No container"), self->host_folder, self->server_name, NULL);
  return g_strjoin (" · ", cpus, memory, networks[self->network], self->lifetime > 0 ? lifetime : _ ("Keeps running"),
                    self->server_name, NULL);
}

JsonObject *
skerry_profile_snapshot_to_json (const SkerryProfileSnapshot *self)
{
  JsonObject *object = json_object_new ();

  json_object_set_string_member (object, "server", self->server);
  json_object_set_string_member (object, "image", self->environment->base_image);
  json_object_set_double_member (object, "cpus", self->cpus);
  json_object_set_int_member (object, "memory", (gint64) self->memory);
  json_object_set_string_member (object, "network", skerry_profile_network_name (self->network));
  json_object_set_int_member (object, "lifetime", self->lifetime);
  json_object_set_int_member (object, "timeLimit", self->time_limit);
  json_object_set_string_member (object, "persistentPath", self->persistent_path);
  json_object_set_string_member (object, "persistentVolume", self->persistent_volume);
  return object;
}
