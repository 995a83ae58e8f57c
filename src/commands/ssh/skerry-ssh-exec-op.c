#include "commands/ssh/skerry-ssh-exec-op.h"

/* Naming it also makes the linker keep the resource. */
GResource *skerry_exec_ops_get_resource (void);

const char *
skerry_ssh_exec_op_get_script (void)
{
  g_autoptr (GBytes) script =
      g_resource_lookup_data (skerry_exec_ops_get_resource (), "/io/github/skerry/Skerry/ssh/exec-ops.sh", 0, NULL);

  /* It lies in the program itself, followed by a NUL. */
  return g_bytes_get_data (script, NULL);
}

GStrv
skerry_ssh_exec_op_dup_arguments (const SkerrySshExecOp *self)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();

  g_strv_builder_add_many (arguments, self->name, self->trailer ?: "", self->merges_errors ? "yes" : "",
                           self->folder ?: "", self->variables ?: "", NULL);
  if (self->arguments != NULL)
    g_strv_builder_addv (arguments, (const char **) self->arguments);
  return g_strv_builder_end (arguments);
}
