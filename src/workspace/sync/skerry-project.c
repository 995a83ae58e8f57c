#include "workspace/sync/skerry-project.h"

SkerryProject *
skerry_project_new_local (const char *folder)
{
  SkerryProject *self = g_atomic_rc_box_new0 (SkerryProject);

  self->folder = g_strdup (folder);
  return self;
}

SkerryProject *
skerry_project_new_remote (const char *folder, SkerryProjectOpenFunc open, SkerryRuntime *runtime, const char *image)
{
  SkerryProject *self = skerry_project_new_local (folder);

  self->open = open;
  self->runtime = g_object_ref (runtime);
  self->image = g_strdup (image);
  return self;
}

SkerryProject *
skerry_project_ref (SkerryProject *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
project_clear (gpointer data)
{
  SkerryProject *self = data;

  g_free (self->folder);
  g_clear_object (&self->runtime);
  g_free (self->image);
}

void
skerry_project_unref (SkerryProject *self)
{
  g_atomic_rc_box_release_full (self, project_clear);
}

gboolean
skerry_project_equal (const SkerryProject *a, const SkerryProject *b)
{
  return g_str_equal (a->folder, b->folder) && a->runtime == b->runtime && g_strcmp0 (a->image, b->image) == 0;
}

SkerryEndpoint *
skerry_project_open (const SkerryProject *self, const char *folder, GCancellable *cancellable, GError **error)
{
  if (self->open != NULL)
    return self->open (self, folder, cancellable, error);
  return skerry_endpoint_new_local (folder, cancellable, error);
}
