#include "runtime/skerry-group-spec.h"

static SkerryContainerSpec *
container_spec_new (const char *service, const char *image)
{
  SkerryContainerSpec *self = g_new (SkerryContainerSpec, 1);

  *self = (SkerryContainerSpec){
    .service = g_strdup (service),
    .image = g_strdup (image),
    .environment = g_ptr_array_new_null_terminated (1, g_free, TRUE),
    .mounts = skerry_mounts_new (),
  };
  return self;
}

static void
container_spec_free (SkerryContainerSpec *self)
{
  g_free (self->service);
  g_free (self->image);
  g_free (self->user);
  g_free (self->working_folder);
  g_strfreev (self->command);
  g_strfreev (self->entrypoint);
  g_strfreev (self->host_names);
  g_free (self->volume_prefix);
  g_ptr_array_unref (self->environment);
  g_ptr_array_unref (self->mounts);
  g_free (self);
}

SkerryGroupSpec *
skerry_group_spec_new (SkerryGroupKey *key, const char *generation, const char *image)
{
  SkerryGroupSpec *self = g_new (SkerryGroupSpec, 1);

  *self = (SkerryGroupSpec){
    .key = skerry_group_key_ref (key),
    .generation = g_strdup (generation),
    .main = container_spec_new (NULL, image),
    .sidecars = g_ptr_array_new_with_free_func ((GDestroyNotify) container_spec_free),
  };
  return self;
}

void
skerry_group_spec_free (SkerryGroupSpec *self)
{
  skerry_group_key_unref (self->key);
  g_free (self->generation);
  g_free (self->name);
  g_free (self->project);
  g_free (self->record);
  container_spec_free (self->main);
  g_ptr_array_unref (self->sidecars);
  g_free (self->shell);
  g_free (self->shared_volume);
  g_free (self->own_folder);
  g_free (self);
}

SkerryContainerSpec *
skerry_group_spec_add_sidecar (SkerryGroupSpec *self, const char *service, const char *image)
{
  SkerryContainerSpec *sidecar = container_spec_new (service, image);

  g_ptr_array_add (self->sidecars, sidecar);
  return sidecar;
}

static void
add_volumes (GPtrArray *names, const SkerryContainerSpec *container)
{
  for (guint i = 0; i < container->mounts->len; i++)
    {
      const SkerryMount *mount = container->mounts->pdata[i];

      if (mount->kind == SKERRY_MOUNT_VOLUME)
        g_ptr_array_add (names, mount->source);
    }
}

GPtrArray *
skerry_group_spec_list_volumes (const SkerryGroupSpec *self)
{
  GPtrArray *names = g_ptr_array_new ();

  add_volumes (names, self->main);
  for (guint i = 0; i < self->sidecars->len; i++)
    add_volumes (names, self->sidecars->pdata[i]);
  return names;
}

void
skerry_container_spec_set_variable (SkerryContainerSpec *self, const char *name, const char *value)
{
  g_ptr_array_add (self->environment, g_strconcat (name, "=", value, NULL));
}

void
skerry_container_spec_add_variables (SkerryContainerSpec *self, const char *const *assignments)
{
  for (; *assignments != NULL; assignments++)
    g_ptr_array_add (self->environment, g_strdup (*assignments));
}
