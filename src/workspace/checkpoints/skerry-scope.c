#include "config.h"

#include "workspace/checkpoints/skerry-scope.h"

SkerryScope *
skerry_scope_new (const char *project)
{
  SkerryScope *self = g_new0 (SkerryScope, 1);

  self->project = g_strdup (project);
  self->hidden = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->sidecars = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->limits = (SkerryCheckpointLimits){
    .file_size = SKERRY_MAX_FILE_SIZE,
    .project_size = G_GUINT64_CONSTANT (2000000000),
    .files = 500000,
    .store_size = G_GUINT64_CONSTANT (4000000000),
    .checkpoints = 200,
    .spare_space = G_GUINT64_CONSTANT (250000000),
  };
  return self;
}

void
skerry_scope_free (SkerryScope *self)
{
  g_free (self->project);
  g_free (self->repository);
  g_hash_table_unref (self->hidden);
  g_clear_object (&self->runtime);
  g_hash_table_unref (self->sidecars);
  g_free (self);
}
