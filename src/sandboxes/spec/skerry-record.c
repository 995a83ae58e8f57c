#include "sandboxes/spec/skerry-record.h"

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "container/skerry-sandbox-mounts.h"
#include "environment/skerry-catalog.h"
#include "environment/skerry-dockerfile.h"
#include "sandboxes/spec/skerry-spec-json.h"

static char *
dup_member (JsonObject *object, const char *member)
{
  return g_strdup (skerry_json_get_string (object, member) ?: "");
}

static SkerryRecord *
record_new (JsonObject *object, SkerrySpec *spec)
{
  SkerryRecord *self = g_new (SkerryRecord, 1);

  *self = (SkerryRecord){
    .id = dup_member (object, "id"),
    .spec = spec,
    .server = dup_member (object, "server"),
    .engine_id = dup_member (object, "engineId"),
    .engine_address = dup_member (object, "engineAddress"),
    .image = dup_member (object, "image"),
    .agent_version = dup_member (object, "agentVersion"),
    .generation = dup_member (object, "generation"),
    .mounts = skerry_mounts_from_json (skerry_json_get_array (object, "mounts")),
    .package_sources = skerry_json_dup_strv (object, "packageSources"),
    .served_models = skerry_served_models_from_json (skerry_json_get_array (object, "servedModels")),
    .persistent_path = dup_member (object, "persistentPath"),
    .persistent_volume = dup_member (object, "persistentVolume"),
    .env_fingerprint = dup_member (object, "provisions"),
    .home_files = skerry_json_dup_strv (object, "homeFiles"),
    .own_setup = dup_member (object, "ownSetup"),
    .follows_memory = skerry_json_get_boolean (object, "followsMemory", FALSE),
    .follows_cpus = skerry_json_get_boolean (object, "followsCpus", FALSE),
    .has_trust_variables = skerry_json_get_boolean (object, "trustVariables", FALSE),
    .created = skerry_json_get_int (object, "created", g_get_real_time ()),
    .pending_delete = skerry_json_get_boolean (object, "doomed", FALSE),
  };
  self->updated = skerry_json_get_int (object, "updated", self->created);
  return self;
}

SkerryRecord *
skerry_record_new (const char *id, const SkerrySpec *spec, const char *server, const SkerryRuntimeInfo *engine)
{
  g_autoptr (JsonObject) object =
      skerry_json_new ("id", skerry_json_string (id), "server", skerry_json_string (server), NULL);
  SkerryRecord *self = record_new (object, skerry_spec_copy (spec));

  g_clear_object (&self->spec->env_set);
  g_ptr_array_set_size (self->spec->tokens, 0);
  skerry_record_set_engine (self, engine);
  return self;
}

SkerryRecord *
skerry_record_new_generation (const SkerryRecord *old, const SkerrySpec *spec, const SkerryRuntimeInfo *engine,
                              const char *project)
{
  SkerryRecord *self = skerry_record_new (old->id, spec, old->server, engine);
  g_autofree char *dockerfile = skerry_spec_dup_dockerfile (spec);

  skerry_take_string (&self->spec->project, g_strdup (project));
  skerry_take_string (&self->image, skerry_dockerfile_dup_image_name (dockerfile));
  skerry_take_string (&self->agent_version, g_strdup (spec->agent->version));
  skerry_take_string (&self->generation, g_strdup_printf ("%06x", g_random_int_range (0, 1 << 24)));
  self->has_trust_variables = TRUE;
  self->created = old->created;
  return self;
}

SkerryRecord *
skerry_record_new_foreign (const char *id, const SkerryContainer *container, const SkerryRuntimeInfo *engine)
{
  g_autoptr (SkerrySpec) defaults = skerry_spec_new ();
  SkerryRecord *self = skerry_record_new (id, defaults, "", engine);

  skerry_take_string (&self->spec->name, skerry_name_suggest (container->name));
  skerry_take_string (&self->spec->project, g_strdup (container->project ?: ""));
  skerry_take_string (&self->image, g_strdup (container->image));
  self->created = self->updated = container->created * G_USEC_PER_SEC;
  return self;
}

SkerryRecord *
skerry_record_copy (const SkerryRecord *self)
{
  g_autoptr (JsonObject) object = skerry_record_to_json (self);

  return skerry_record_from_json (object, NULL);
}

void
skerry_record_free (SkerryRecord *self)
{
  g_free (self->id);
  skerry_spec_free (self->spec);
  g_free (self->server);
  g_free (self->engine_id);
  g_free (self->engine_address);
  g_free (self->image);
  g_free (self->agent_version);
  g_free (self->generation);
  g_ptr_array_unref (self->mounts);
  g_strfreev (self->package_sources);
  g_ptr_array_unref (self->served_models);
  g_free (self->persistent_path);
  g_free (self->persistent_volume);
  g_free (self->env_fingerprint);
  g_strfreev (self->home_files);
  g_free (self->own_setup);
  g_free (self);
}

void
skerry_record_set_engine (SkerryRecord *self, const SkerryRuntimeInfo *engine)
{
  g_free (self->engine_id);
  g_free (self->engine_address);
  self->engine_id = g_strdup (engine->id);
  self->engine_address = g_strdup (engine->address);
}

void
skerry_record_set_server_and_name (SkerryRecord *self, const char *server, const char *name)
{
  skerry_take_string (&self->server, g_strdup (server));
  skerry_take_string (&self->spec->name, g_strdup (name));
}

void
skerry_record_set_persistent (SkerryRecord *self, const char *path, const char *volume)
{
  skerry_take_string (&self->persistent_path, g_strdup (path ?: ""));
  skerry_take_string (&self->persistent_volume, g_strdup (path != NULL ? volume : ""));
}

void
skerry_record_inherit_limits (SkerryRecord *self, const SkerryRecord *old, guint64 memory, double cpus)
{
  SkerrySpec *spec = self->spec;
  gboolean same_profile = g_str_equal (spec->profile, old->spec->profile);

  if (same_profile && old->follows_memory && spec->memory == old->spec->memory)
    spec->memory = memory;
  if (same_profile && old->follows_cpus && spec->cpus == old->spec->cpus)
    spec->cpus = cpus;
  self->follows_memory = spec->memory == memory;
  self->follows_cpus = spec->cpus == cpus;
}

void
skerry_record_take_env (SkerryRecord *self, char *fingerprint, GStrv home_files)
{
  skerry_take_string (&self->env_fingerprint, fingerprint);
  g_strfreev (self->home_files);
  self->home_files = home_files;
}

void
skerry_record_set_own_setup (SkerryRecord *self, const char *fingerprint)
{
  skerry_take_string (&self->own_setup, g_strdup (fingerprint));
}

void
skerry_record_take_package_sources (SkerryRecord *self, GStrv sources)
{
  g_strfreev (self->package_sources);
  self->package_sources = sources;
}

void
skerry_record_take_served_models (SkerryRecord *self, GPtrArray *models)
{
  g_ptr_array_unref (self->served_models);
  self->served_models = models;
}

void
skerry_record_adopt_rules (SkerryRecord *self, const SkerrySpec *spec)
{
  skerry_spec_adopt_rules (self->spec, spec);
  self->updated = g_get_real_time ();
}

gboolean
skerry_record_has_same_recipe (const SkerryRecord *self, const SkerryRecord *old)
{
  if (skerry_record_is_foreign (old) ||
      (*old->agent_version != '\0' && !g_str_equal (old->agent_version, self->agent_version)))
    return FALSE;
  /* An earlier default may be in the image, so naming today's default is a change. */
  for (char **id = self->spec->environment->technologies; *id != NULL; id++)
    if (skerry_catalog_find (*id)->default_version != NULL &&
        g_strcmp0 (g_hash_table_lookup (self->spec->environment->versions, *id),
                   g_hash_table_lookup (old->spec->environment->versions, *id)) != 0)
      return FALSE;

  g_autofree char *before = skerry_spec_dup_dockerfile (old->spec);
  g_autofree char *after = skerry_spec_dup_dockerfile (self->spec);

  return g_str_equal (before, after);
}

void
skerry_record_keep_image (SkerryRecord *self, const SkerryRecord *old)
{
  skerry_take_string (&self->image, g_strdup (old->image));
  skerry_record_take_package_sources (self, g_strdupv (old->package_sources));
}

void
skerry_record_take_mounts (SkerryRecord *self, GPtrArray *mounts)
{
  g_ptr_array_unref (self->mounts);
  self->mounts = mounts;
  self->updated = g_get_real_time ();
}

gboolean
skerry_record_may_have_network (const SkerryRecord *self)
{
  return self->spec->network == SKERRY_NETWORK_OPEN || skerry_record_is_foreign (self);
}

gboolean
skerry_record_is_foreign (const SkerryRecord *self)
{
  return *self->generation == '\0';
}

gboolean
skerry_record_has_copy (const SkerryRecord *self)
{
  return skerry_sandbox_mounts_find_copy (self->mounts) != NULL;
}

gboolean
skerry_record_needs_copy (const SkerryRecord *self)
{
  return !skerry_record_is_foreign (self) && !skerry_record_has_copy (self) &&
         !skerry_shared_folders_have_project (self->spec->shared_folders);
}

gboolean
skerry_record_needs_remaking (const SkerryRecord *self)
{
  return skerry_record_needs_copy (self) || (!skerry_record_is_foreign (self) && !self->has_trust_variables);
}

JsonObject *
skerry_record_to_json (const SkerryRecord *self)
{
  JsonObject *object = json_object_new ();

  json_object_set_string_member (object, "id", self->id);
  json_object_set_object_member (object, "spec", skerry_spec_to_json (self->spec));
  json_object_set_string_member (object, "server", self->server);
  json_object_set_string_member (object, "engineId", self->engine_id);
  json_object_set_string_member (object, "engineAddress", self->engine_address);
  json_object_set_string_member (object, "image", self->image);
  json_object_set_string_member (object, "agentVersion", self->agent_version);
  json_object_set_string_member (object, "generation", self->generation);
  json_object_set_array_member (object, "mounts", skerry_mounts_to_json (self->mounts));
  json_object_set_member (object, "packageSources", skerry_json_strv ((const char *const *) self->package_sources));
  json_object_set_array_member (object, "servedModels", skerry_served_models_to_json (self->served_models));
  json_object_set_string_member (object, "persistentPath", self->persistent_path);
  json_object_set_string_member (object, "persistentVolume", self->persistent_volume);
  json_object_set_string_member (object, "provisions", self->env_fingerprint);
  json_object_set_member (object, "homeFiles", skerry_json_strv ((const char *const *) self->home_files));
  json_object_set_string_member (object, "ownSetup", self->own_setup);
  json_object_set_boolean_member (object, "followsMemory", self->follows_memory);
  json_object_set_boolean_member (object, "followsCpus", self->follows_cpus);
  json_object_set_boolean_member (object, "trustVariables", self->has_trust_variables);
  json_object_set_int_member (object, "created", self->created);
  json_object_set_int_member (object, "updated", self->updated);
  json_object_set_boolean_member (object, "doomed", self->pending_delete);
  return object;
}

SkerryRecord *
skerry_record_from_json (JsonObject *object, GError **error)
{
  JsonObject *fields = skerry_json_get_object (object, "spec");
  SkerrySpec *spec = skerry_spec_from_json (fields, error);

  if (spec == NULL)
    return NULL;
  /* The default is for new sandboxes. Nobody agreed to it for one that was stored without the field. */
  spec->bring_own_setup = skerry_json_get_boolean (fields, "bringOwnSetup", FALSE);
  return record_new (object, spec);
}

gboolean
skerry_record_save (const SkerryRecord *self, SkerryStore *store, GError **error)
{
  g_autoptr (JsonObject) object = skerry_record_to_json (self);

  return skerry_store_put (store, SKERRY_RECORD_KIND, self->id, object, error);
}

void
skerry_record_save_later (const SkerryRecord *self, SkerryStore *store)
{
  g_autoptr (JsonObject) object = skerry_record_to_json (self);

  skerry_store_put_async (store, SKERRY_RECORD_KIND, self->id, object, NULL, NULL);
}

gboolean
skerry_record_mark_pending_delete (SkerryRecord *self, SkerryStore *store, GError **error)
{
  gboolean before = self->pending_delete;

  self->pending_delete = TRUE;
  if (skerry_record_save (self, store, error))
    return TRUE;
  self->pending_delete = before;
  return FALSE;
}

SkerryRecord *
skerry_record_load (SkerryStore *store, const char *id, GError **error)
{
  g_autoptr (JsonObject) object = skerry_store_dup (store, SKERRY_RECORD_KIND, id);

  if (object != NULL)
    return skerry_record_from_json (object, error);
  skerry_fail (error, SKERRY_ERROR_NOT_FOUND, "There is no record with that ID.");
  return NULL;
}
