#include "workspace/checkpoints/skerry-scope.h"

SkerryScope *
skerry_scope_new (void)
{
  SkerryScope *self = g_new0 (SkerryScope, 1);

  self->sidecars = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->uncovered = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
skerry_scope_free (SkerryScope *self)
{
  g_clear_object (&self->runtime);
  g_hash_table_unref (self->sidecars);
  g_ptr_array_unref (self->uncovered);
  g_free (self);
}
