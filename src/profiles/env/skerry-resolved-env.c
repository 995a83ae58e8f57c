#include "profiles/env/skerry-resolved-env.h"

#include <sys/stat.h>

struct _SkerryResolvedEnv
{
  GPtrArray *items;
  GPtrArray *values;
  char *fingerprint;
  SkerrySecrets *secrets;
  GStrv environment;
  GBytes *script;
  GArray *files;
  GPtrArray *home_folders;
};

/* Lists the folders between the sandbox's home and @path. If the engine made them, they would belong to root, and the
 * user could not write beside the file. */
static void
add_home_folders (SkerryResolvedEnv *self, const char *path)
{
  if (!skerry_path_is_within (path, SKERRY_SANDBOX_HOME))
    return;
  for (const char *slash = path + strlen (SKERRY_SANDBOX_HOME); slash != NULL; slash = strchr (slash + 1, '/'))
    {
      g_autofree char *folder = g_strndup (path, slash - path);

      if (!g_ptr_array_find_with_equal_func (self->home_folders, folder, g_str_equal, NULL))
        g_ptr_array_add (self->home_folders, g_steal_pointer (&folder));
    }
}

SkerryResolvedEnv *
skerry_resolved_env_new (SkerryEnvSet *env_set, GPtrArray *values)
{
  SkerryResolvedEnv *self = g_atomic_rc_box_new0 (SkerryResolvedEnv);
  g_autoptr (GStrvBuilder) environment = g_strv_builder_new ();
  GString *script = g_string_new (NULL);

  self->items = skerry_env_set_dup_all (env_set);
  self->values = g_ptr_array_ref (values);
  self->fingerprint = skerry_env_set_dup_fingerprint (env_set);
  self->secrets = skerry_secrets_new ();
  self->files = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));
  self->home_folders = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < values->len; i++)
    {
      SkerryEnvItem *item = self->items->pdata[i];
      GBytes *value = values->pdata[i];

      if (skerry_env_item_get_sensitive (item))
        skerry_secrets_add (self->secrets, skerry_env_item_get_name (item), value);
      if (skerry_env_item_get_kind (item) == SKERRY_ENV_ITEM_FILE)
        {
          g_array_append_vals (self->files,
                               &(SkerryTarEntry){ skerry_env_item_get_name (item),
                                                  S_IFREG | skerry_env_item_get_mode (item), value },
                               1);
          add_home_folders (self, skerry_env_item_get_name (item));
          continue;
        }

      g_autofree char *assignment =
          g_strconcat (skerry_env_item_get_name (item), "=", g_bytes_get_data (value, NULL), NULL);
      g_autofree char *quoted = g_shell_quote (assignment);

      g_strv_builder_add (environment, assignment);
      /* Without `command`, a name that this sh keeps for itself, such as UID, would end it. */
      g_string_append_printf (script, "command export %s 2>/dev/null || :\n", quoted);
    }

  self->environment = g_strv_builder_end (environment);
  self->script = g_string_free_to_bytes (script);
  return self;
}

SkerryResolvedEnv *
skerry_resolved_env_ref (SkerryResolvedEnv *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
resolved_env_clear (SkerryResolvedEnv *self)
{
  g_ptr_array_unref (self->items);
  g_ptr_array_unref (self->values);
  g_free (self->fingerprint);
  skerry_secrets_unref (self->secrets);
  g_strfreev (self->environment);
  g_bytes_unref (self->script);
  g_array_unref (self->files);
  g_ptr_array_unref (self->home_folders);
}

void
skerry_resolved_env_unref (SkerryResolvedEnv *self)
{
  g_atomic_rc_box_release_full (self, (GDestroyNotify) resolved_env_clear);
}

const char *
skerry_resolved_env_get_fingerprint (SkerryResolvedEnv *self)
{
  return self->fingerprint;
}

SkerrySecrets *
skerry_resolved_env_get_secrets (SkerryResolvedEnv *self)
{
  return self->secrets;
}

const char *const *
skerry_resolved_env_get_environment (SkerryResolvedEnv *self)
{
  return (const char *const *) self->environment;
}

GBytes *
skerry_resolved_env_get_script (SkerryResolvedEnv *self)
{
  return self->script;
}

const SkerryTarEntry *
skerry_resolved_env_get_files (SkerryResolvedEnv *self, gsize *n_files)
{
  *n_files = self->files->len;
  return (SkerryTarEntry *) self->files->data;
}

static void
append (GArray *entries, SkerryTarEntry entry, guint uid, guint gid)
{
  entry.path++;
  entry.uid = uid;
  entry.gid = gid;
  g_array_append_val (entries, entry);
}

void
skerry_resolved_env_append_entries (SkerryResolvedEnv *self, GArray *entries, guint uid, guint gid)
{
  append (entries, (SkerryTarEntry){ SKERRY_VARIABLES_PATH, S_IFREG | 0600, self->script }, uid, gid);
  for (guint i = 0; i < self->home_folders->len; i++)
    append (entries, (SkerryTarEntry){ self->home_folders->pdata[i], S_IFDIR | 0755 }, uid, gid);
  for (guint i = 0; i < self->files->len; i++)
    append (entries, g_array_index (self->files, SkerryTarEntry, i), uid, gid);
}
