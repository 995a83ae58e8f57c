#include "config.h"

#include <glib/gi18n.h>

#include "sandboxes/skerry-containers.h"
#include "sandboxes/skerry-mounts.h"
#include "sandboxes/skerry-sandbox-operation.h"

gboolean
skerry_sandbox_operation_reconcile (SkerrySandboxOperation *job, GError **error)
{
  g_autoptr (GPtrArray) group = skerry_group_fetch (job->docker, job->record->id, error);
  const SkerryContainer *container = skerry_group_find (group, job->record->generation, NULL);

  if (container == NULL)
    return group != NULL;
  if (skerry_group_has_leftovers (group, job->record->generation) &&
      !skerry_containers_remove (job->docker, job->record->id, job->record, error))
    return FALSE;
  if (container->status != SKERRY_STATUS_RUNNING)
    return TRUE;

  SkerryProtection protection = skerry_record_get_protection (job->record);
  g_autofree char *bare = skerry_mounts_find_bare_file (&protection, job->docker, container->id);

  if (bare == NULL)
    return skerry_containers_join (job->docker, job->record, job->profiles, group, error);

  job->notice =
      g_strdup_printf (_ ("“%s” was replaced on this computer, so the sandbox was restarted to hide it again."), bare);
  /* At once, since the file can be read until then. */
  skerry_docker_do (job->docker, "POST", NULL, NULL, "/containers/%s/stop?t=0", container->id);
  return skerry_sandbox_operation_restart (job, error);
}

gboolean
skerry_sandbox_operation_drop_network (SkerrySandboxOperation *job, GError **error)
{
  return skerry_containers_have_network (job->record) ||
         skerry_containers_remove_network (job->docker, job->record->id, error);
}
