#include "config.h"

#include "sandboxes/spec/skerry-inheritance.h"

#include <glib/gi18n.h>

#include "base/skerry-values.h"

static SkerryProfileSnapshot *
find_profile (SkerryProfiles *profiles, const char *id)
{
  return *id != '\0' ? skerry_profiles_dup_snapshot (profiles, id, NULL) : NULL;
}

char *
skerry_inheritance_choose_server (SkerryProfiles *profiles, const char *id, const SkerryRecord *edited, GError **error)
{
  if (edited != NULL && (*id == '\0' || g_str_equal (id, edited->spec->profile)))
    return g_strdup (edited->server);
  if (*id == '\0')
    return g_strdup ("");

  g_autoptr (SkerryProfileSnapshot) profile = find_profile (profiles, id);
  const char *server = profile != NULL && profile->remote ? profile->server : "";

  if (profile == NULL)
    g_set_error (error, SKERRY_SPEC_ERROR, SKERRY_SPEC_PROFILE, _ ("There is no profile “%s”."), id);
  else if (profile->host_folder != NULL)
    g_set_error (error, SKERRY_SPEC_ERROR, SKERRY_SPEC_PROFILE,
                 _ ("The profile “%s” runs on a plain SSH host, but an agent needs a container."), profile->name);
  else if (edited != NULL && !g_str_equal (server, edited->server))
    g_set_error (error, SKERRY_SPEC_ERROR, SKERRY_SPEC_PROFILE,
                 _ ("The profile “%s” runs on another machine than this sandbox, which cannot move."), profile->name);
  else
    return g_strdup (server);
  return NULL;
}

void
skerry_inheritance_note (SkerryProfiles *profiles, SkerryRecord *record, const SkerryRecord *old)
{
  g_autoptr (SkerryProfileSnapshot) profile = find_profile (profiles, record->spec->profile);

  if (profile == NULL)
    return;
  skerry_record_set_persistent (record, profile->persistent_path, profile->persistent_volume);
  skerry_record_inherit_limits (record, old, profile->memory, profile->cpus);
}

gboolean
skerry_inheritance_is_outdated (SkerryProfiles *profiles, const SkerryRecord *record)
{
  g_autoptr (SkerryProfileSnapshot) profile = find_profile (profiles, record->spec->profile);
  g_autofree char *fingerprint = skerry_profiles_dup_fingerprint (profiles, profile ? profile->id : NULL, record->id);

  if (!g_str_equal (fingerprint, record->env_fingerprint))
    return TRUE;
  if (profile == NULL)
    return *record->persistent_path != '\0';
  return !g_str_equal (profile->persistent_path ?: "", record->persistent_path) ||
         (record->follows_memory && record->spec->memory != profile->memory) ||
         (record->follows_cpus && record->spec->cpus != profile->cpus);
}

gboolean
skerry_inheritance_save_own (SkerryProfiles *profiles, const char *id, const SkerrySpec *spec, GError **error)
{
  g_autoptr (SkerryProfileSnapshot) profile = find_profile (profiles, spec->profile);

  return spec->env_set == NULL ||
         skerry_profiles_save_env_set (profiles, id, profile != NULL ? profile->id : "", spec->env_set, error);
}

SkerryResolvedEnv *
skerry_inheritance_resolve (SkerryProfiles *profiles, SkerryRecord *record, GCancellable *cancellable, GError **error)
{
  g_autoptr (SkerryProfileSnapshot) profile = find_profile (profiles, record->spec->profile);
  SkerryResolvedEnv *resolved_env =
      skerry_profiles_resolve (profiles, profile ? profile->id : NULL, record->id, record->id, cancellable, error);

  if (resolved_env == NULL)
    return NULL;

  g_autoptr (GStrvBuilder) home_files = g_strv_builder_new ();
  gsize n_files;
  const SkerryTarEntry *files = skerry_resolved_env_get_files (resolved_env, &n_files);

  for (gsize i = 0; i < n_files; i++)
    if (skerry_path_is_within (files[i].path, SKERRY_SANDBOX_HOME))
      g_strv_builder_add (home_files, files[i].path);
  skerry_record_take_env (record, g_strdup (skerry_resolved_env_get_fingerprint (resolved_env)),
                          g_strv_builder_end (home_files));
  return resolved_env;
}

GStrv
skerry_inheritance_wrap_command (const SkerryRecord *record, const char *const *argv)
{
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();

  /* The agent can make the file unreadable, which must not keep the user out. */
  if (*record->env_fingerprint != '\0')
    g_strv_builder_add_many (command, "/bin/sh", "-c",
                             "[ ! -r " SKERRY_VARIABLES_PATH " ] || . " SKERRY_VARIABLES_PATH "; exec \"$@\"", "sh",
                             NULL);
  g_strv_builder_addv (command, (const char **) argv);
  return g_strv_builder_end (command);
}
