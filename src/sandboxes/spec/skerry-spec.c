#include "sandboxes/spec/skerry-spec.h"

#include "base/skerry-error.h"
#include "environment/skerry-catalog.h"
#include "environment/skerry-dockerfile.h"

#include "container/skerry-sandbox-layout.h"

#define DEFAULT_MEMORY (G_GUINT64_CONSTANT (4) << 30)

G_DEFINE_BOXED_TYPE (SkerrySpec, skerry_spec, skerry_spec_copy, skerry_spec_free)

static GHashTable *
table_new (GHashTable *original)
{
  GHashTable *table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  GHashTableIter iter;
  gpointer key, value;

  if (original != NULL)
    for (g_hash_table_iter_init (&iter, original); g_hash_table_iter_next (&iter, &key, &value);)
      g_hash_table_insert (table, g_strdup (key), g_strdup (value));
  return table;
}

SkerrySpec *
skerry_spec_new (void)
{
  SkerrySpec *self = g_new (SkerrySpec, 1);
  gsize count;

  *self = (SkerrySpec){
    .name = g_strdup (""),
    .project = g_strdup (""),
    .profile = g_strdup (""),
    .base_image = g_strdup (SKERRY_DEFAULT_BASE_IMAGE),
    .agent = skerry_agent_kind_list (&count),
    .technologies = g_new0 (char *, 1),
    .packages = g_new0 (char *, 1),
    .custom_commands = g_strdup (""),
    .accounts = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_account_free),
    .permissions = table_new (NULL),
    .git_name = g_strdup (""),
    .git_email = g_strdup (""),
    .git_autocrlf = g_strdup ("false"),
    .repository = g_strdup (""),
    .hidden = table_new (NULL),
    .network = SKERRY_NETWORK_GUARDED,
    .allowed_hosts = g_new0 (char *, 1),
    .memory = DEFAULT_MEMORY,
    .processes = SKERRY_DEFAULT_PROCESSES,
  };
  skerry_spec_check_field (self, SKERRY_SPEC_TECHNOLOGIES, NULL);
  skerry_spec_check_field (self, SKERRY_SPEC_PERMISSIONS, NULL);
  return self;
}

static gpointer
copy_account (gconstpointer account, gpointer unused)
{
  return skerry_account_copy (account);
}

SkerrySpec *
skerry_spec_copy (const SkerrySpec *self)
{
  SkerrySpec *copy = g_memdup2 (self, sizeof *self);

  copy->name = g_strdup (self->name);
  copy->project = g_strdup (self->project);
  copy->profile = g_strdup (self->profile);
  copy->env_set = self->env_set != NULL ? skerry_env_set_copy (self->env_set) : NULL;
  copy->base_image = g_strdup (self->base_image);
  copy->technologies = g_strdupv (self->technologies);
  copy->packages = g_strdupv (self->packages);
  copy->custom_commands = g_strdup (self->custom_commands);
  copy->accounts = g_ptr_array_copy (self->accounts, copy_account, NULL);
  copy->permissions = table_new (self->permissions);
  copy->git_name = g_strdup (self->git_name);
  copy->git_email = g_strdup (self->git_email);
  copy->git_autocrlf = g_strdup (self->git_autocrlf);
  copy->repository = g_strdup (self->repository);
  copy->hidden = table_new (self->hidden);
  copy->allowed_hosts = g_strdupv (self->allowed_hosts);
  return copy;
}

void
skerry_spec_free (SkerrySpec *self)
{
  g_free (self->name);
  g_free (self->project);
  g_free (self->profile);
  g_clear_object (&self->env_set);
  g_free (self->base_image);
  g_strfreev (self->technologies);
  g_strfreev (self->packages);
  g_free (self->custom_commands);
  g_ptr_array_unref (self->accounts);
  g_hash_table_unref (self->permissions);
  g_free (self->git_name);
  g_free (self->git_email);
  g_free (self->git_autocrlf);
  g_free (self->repository);
  g_hash_table_unref (self->hidden);
  g_strfreev (self->allowed_hosts);
  g_free (self);
}

gboolean
skerry_spec_has_technology (const SkerrySpec *self, const char *id)
{
  return g_strv_contains ((const char *const *) self->technologies, id);
}

void
skerry_spec_set_technology (SkerrySpec *self, const char *id, gboolean wanted)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  gsize count;
  const SkerryTechnology *catalog = skerry_catalog_list (&count);

  /* In the catalog's order, so that the same choices make the same Dockerfile. */
  for (const SkerryTechnology *row = catalog; row < catalog + count; row++)
    if (row->always || (g_str_equal (row->id, id) ? wanted : skerry_spec_has_technology (self, row->id)))
      g_strv_builder_add (ids, row->id);

  g_strfreev (self->technologies);
  self->technologies = g_strv_builder_end (ids);
}

GList *
skerry_spec_list_hidden (const SkerrySpec *self)
{
  return g_list_sort (g_hash_table_get_keys (self->hidden), (GCompareFunc) strcmp);
}

GStrv
skerry_spec_dup_services (const SkerrySpec *self)
{
  g_autoptr (GStrvBuilder) services = g_strv_builder_new ();

  for (char **id = self->technologies; *id != NULL; id++)
    if (skerry_catalog_find (*id) != NULL && skerry_catalog_find (*id)->sidecar != NULL)
      g_strv_builder_add (services, *id);
  return g_strv_builder_end (services);
}

void
skerry_spec_blame_project (GError **error)
{
  if (error == NULL || !g_error_matches (*error, SKERRY_ERROR, SKERRY_ERROR_INVALID))
    return;
  (*error)->domain = SKERRY_SPEC_ERROR;
  (*error)->code = SKERRY_SPEC_PROJECT;
}

char *
skerry_spec_dup_dockerfile (const SkerrySpec *self)
{
  g_autofree char *install_agent = skerry_agent_kind_dup_install_command (self->agent);
  SkerryRecipe recipe = {
    .base_image = self->base_image,
    .agent_title = self->agent->title,
    .install_agent = install_agent,
    .technologies = self->technologies,
    .packages = self->packages,
    .custom_commands = self->custom_commands,
  };

  return skerry_dockerfile_render (&recipe);
}
