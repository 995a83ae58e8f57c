#include "sandboxes/skerry-record.h"

#include "base/skerry-json.h"
#include "sandboxes/skerry-spec-json.h"

static char *
dup_member (JsonObject *object, const char *member)
{
  return g_strdup (skerry_json_get_string (object, member) ?: "");
}

static JsonArray *
copy_array (JsonArray *array)
{
  g_autoptr (JsonNode) node = skerry_json_array (array != NULL ? json_array_ref (array) : json_array_new ());
  g_autofree char *text = json_to_string (node, FALSE);
  g_autoptr (JsonNode) copy = json_from_string (text, NULL);

  return json_node_dup_array (copy);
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
    .generation = dup_member (object, "generation"),
    .mounts = copy_array (skerry_json_get_array (object, "mounts")),
    .own_folders = skerry_json_dup_strv (object, "ownFolders"),
    .package_sources = skerry_json_dup_strv (object, "packageSources"),
    .persistent_path = dup_member (object, "persistentPath"),
    .persistent_volume = dup_member (object, "persistentVolume"),
    .resolved_env = dup_member (object, "provisions"),
    .home_files = skerry_json_dup_strv (object, "homeFiles"),
    .follows_memory = skerry_json_get_boolean (object, "followsMemory", FALSE),
    .follows_cpus = skerry_json_get_boolean (object, "followsCpus", FALSE),
    .created = skerry_json_get_int (object, "created", g_get_real_time ()),
    .pending_delete = skerry_json_get_boolean (object, "doomed", FALSE),
  };
  self->updated = skerry_json_get_int (object, "updated", self->created);
  return self;
}

SkerryRecord *
skerry_record_new (const char *id, const SkerrySpec *spec, const SkerryDockerInfo *engine)
{
  g_autoptr (JsonObject) object = skerry_json_new ("id", skerry_json_string (id), NULL);
  SkerryRecord *self = record_new (object, skerry_spec_copy (spec));

  g_clear_object (&self->spec->env_set);
  skerry_record_set_engine (self, engine);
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
  g_free (self->generation);
  json_array_unref (self->mounts);
  g_strfreev (self->own_folders);
  g_strfreev (self->package_sources);
  g_free (self->persistent_path);
  g_free (self->persistent_volume);
  g_free (self->resolved_env);
  g_strfreev (self->home_files);
  g_free (self);
}

void
skerry_record_set_engine (SkerryRecord *self, const SkerryDockerInfo *engine)
{
  g_free (self->engine_id);
  g_free (self->engine_address);
  self->engine_id = g_strdup (engine->id);
  self->engine_address = g_strdup (engine->address);
}

gboolean
skerry_record_is_foreign (const SkerryRecord *self)
{
  return *self->generation == '\0';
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
  json_object_set_string_member (object, "generation", self->generation);
  json_object_set_array_member (object, "mounts", json_array_ref (self->mounts));
  json_object_set_member (object, "ownFolders", skerry_json_strv ((const char *const *) self->own_folders));
  json_object_set_member (object, "packageSources", skerry_json_strv ((const char *const *) self->package_sources));
  json_object_set_string_member (object, "persistentPath", self->persistent_path);
  json_object_set_string_member (object, "persistentVolume", self->persistent_volume);
  json_object_set_string_member (object, "provisions", self->resolved_env);
  json_object_set_member (object, "homeFiles", skerry_json_strv ((const char *const *) self->home_files));
  json_object_set_boolean_member (object, "followsMemory", self->follows_memory);
  json_object_set_boolean_member (object, "followsCpus", self->follows_cpus);
  json_object_set_int_member (object, "created", self->created);
  json_object_set_int_member (object, "updated", self->updated);
  json_object_set_boolean_member (object, "doomed", self->pending_delete);
  return object;
}

SkerryRecord *
skerry_record_from_json (JsonObject *object, GError **error)
{
  SkerrySpec *spec = skerry_spec_from_json (skerry_json_get_object (object, "spec"), error);

  return spec != NULL ? record_new (object, spec) : NULL;
}

gboolean
skerry_record_save (const SkerryRecord *self, SkerryStore *store, GError **error)
{
  g_autoptr (JsonObject) object = skerry_record_to_json (self);

  return skerry_store_put (store, SKERRY_RECORD_KIND, self->id, object, error);
}

SkerryProtection
skerry_record_get_protection (const SkerryRecord *self)
{
  const SkerrySpec *spec = self->spec;

  return (SkerryProtection){
    .id = self->id,
    .project = spec->project,
    .git_writable = spec->git_writable,
    .repository = spec->repository,
    .hidden = spec->hidden,
    .own_folders = (const char *const *) self->own_folders,
    /* No switch keeps the agent from running a project's plugins. */
    .empty_folders = spec->trust_project ? NULL : skerry_agent_kind_get_plugin_folders (spec->agent),
    .persistent_volume = self->persistent_volume,
    .persistent_path = *self->persistent_path != '\0' ? self->persistent_path : NULL,
  };
}
