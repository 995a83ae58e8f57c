#include "config.h"

#include "sandboxes/skerry-sandbox-state.h"

#include <glib/gi18n.h>

#include "environment/services/skerry-sidecars.h"

#define KILLED_STATUS 137

G_DEFINE_ENUM_TYPE (SkerryOperation, skerry_operation, G_DEFINE_ENUM_VALUE (SKERRY_OPERATION_NONE, "none"),
                    G_DEFINE_ENUM_VALUE (SKERRY_OPERATION_START, "start"),
                    G_DEFINE_ENUM_VALUE (SKERRY_OPERATION_STOP, "stop"),
                    G_DEFINE_ENUM_VALUE (SKERRY_OPERATION_RESTART, "restart"),
                    G_DEFINE_ENUM_VALUE (SKERRY_OPERATION_EDIT, "edit"),
                    G_DEFINE_ENUM_VALUE (SKERRY_OPERATION_DELETE, "delete"))

G_DEFINE_ENUM_TYPE (SkerryRemedy, skerry_remedy, G_DEFINE_ENUM_VALUE (SKERRY_REMEDY_NONE, "none"),
                    G_DEFINE_ENUM_VALUE (SKERRY_REMEDY_RESTART, "restart"),
                    G_DEFINE_ENUM_VALUE (SKERRY_REMEDY_RECREATE, "recreate"),
                    G_DEFINE_ENUM_VALUE (SKERRY_REMEDY_EDIT, "edit"))

SkerryStatus
skerry_sandbox_state_get_status (const SkerrySandboxState *self)
{
  const SkerryContainer *container = skerry_group_find (self->group, self->record->generation, NULL);

  if (container != NULL)
    return container->status;
  return self->runtime != NULL ? SKERRY_STATUS_MISSING : SKERRY_STATUS_UNKNOWN;
}

gboolean
skerry_sandbox_state_shows_disk_pause (const SkerrySandboxState *self)
{
  return self->disk_pause != NULL &&
         skerry_sandbox_state_get_status (self) == (self->disk_stopped ? SKERRY_STATUS_EXITED : SKERRY_STATUS_PAUSED);
}

static char *
diagnose_sidecars (const SkerrySandboxState *self)
{
  g_autoptr (GPtrArray) services = skerry_sidecars_resolve (self->record->spec->environment);

  for (guint i = 0; i < services->len; i++)
    {
      const SkerrySidecar *service = services->pdata[i];
      const char *title = skerry_sidecar_get_title (service);
      const SkerryContainer *sidecar = skerry_group_find (self->group, self->record->generation, service->name);

      if (skerry_container_is_up (sidecar))
        continue;
      if (sidecar == NULL)
        return g_strdup_printf (_ ("The %s container was removed. Restart the sandbox to make it again."), title);
      if (sidecar->exit_status == KILLED_STATUS)
        return g_strdup_printf (_ ("%s was killed, perhaps for lack of memory. Restart the sandbox to bring it back."),
                                title);
      return g_strdup_printf (_ ("%s has stopped. Its log says why; restart the sandbox to bring it back."), title);
    }
  return NULL;
}

static char *
diagnose_server (const SkerrySandboxState *self, SkerryServers *servers)
{
  SkerryServer *server = skerry_servers_find (servers, self->record->server, NULL);

  if (server == NULL || !skerry_server_has_containers (server))
    return g_strdup_printf (_ ("Its server, “%s”, is no longer among the servers."), self->record->server);
  if (self->elsewhere)
    return g_strdup_printf (_ ("The server “%s” now leads to another engine. This sandbox was last seen at %s."),
                            skerry_server_get_name (server), self->record->engine_address);
  return skerry_server_is_broken (server) ? g_strdup (skerry_server_get_detail (server)) : NULL;
}

char *
skerry_sandbox_state_diagnose (const SkerrySandboxState *self, SkerryServers *servers, SkerryRemedy *remedy)
{
  SkerryStatus status = skerry_sandbox_state_get_status (self);
  gboolean foreign = skerry_record_is_foreign (self->record);
  g_autofree char *sidecar_problem = status == SKERRY_STATUS_RUNNING ? diagnose_sidecars (self) : NULL;
  g_autofree char *model_warning = skerry_served_models_dup_warning (self->record->served_models);

  if (self->operation != SKERRY_OPERATION_NONE)
    return NULL;
  if (*self->record->server != '\0' && status == SKERRY_STATUS_UNKNOWN)
    return diagnose_server (self, servers);
  if (self->elsewhere)
    return g_strdup_printf (_ ("This sandbox is on another engine, last seen at %s. Choose that one in Preferences."),
                            self->record->engine_address);

  if (status == SKERRY_STATUS_MISSING || status == SKERRY_STATUS_DEAD)
    {
      *remedy = foreign ? SKERRY_REMEDY_EDIT : SKERRY_REMEDY_RECREATE;
      if (foreign)
        return g_strdup (_ ("The container is gone, and another program made it. Edit the sandbox to make a new one."));
      if (status == SKERRY_STATUS_DEAD)
        return g_strdup (_ ("The engine has given up on the container. Recreating it keeps chats and databases."));
      return g_strdup (
          _ ("The container was removed outside Skerry. Recreating it brings back the chats and databases, "
             "unless their volumes were removed too."));
    }
  if (skerry_sandbox_state_shows_disk_pause (self))
    {
      *remedy = self->disk_stopped ? SKERRY_REMEDY_NONE : SKERRY_REMEDY_RESTART;
      return g_strdup (self->disk_pause);
    }
  if (self->out_of_memory)
    {
      g_autofree char *limit = g_format_size_full (self->record->spec->memory, G_FORMAT_SIZE_IEC_UNITS);

      *remedy = SKERRY_REMEDY_EDIT;
      return g_strdup_printf (_ ("A program was killed because the sandbox ran out of memory (%s). Edit the sandbox to "
                                 "give it more."),
                              limit);
    }
  if (sidecar_problem != NULL)
    {
      *remedy = SKERRY_REMEDY_RESTART;
      return g_steal_pointer (&sidecar_problem);
    }
  if (self->sync_problem != NULL && status == SKERRY_STATUS_RUNNING)
    return g_strdup (self->sync_problem);
  if (self->outdated && status == SKERRY_STATUS_RUNNING && !foreign)
    {
      *remedy = SKERRY_REMEDY_RESTART;
      return g_strdup (_ ("Its profile, variables or files have changed. Restart the sandbox to apply that."));
    }
  if (self->notice == NULL && status == SKERRY_STATUS_RUNNING && model_warning != NULL)
    {
      *remedy = SKERRY_REMEDY_RESTART;
      /* Translators: %s says what is wrong with a model, and what to do. */
      return g_strdup_printf (_ ("%s Then restart the sandbox."), model_warning);
    }
  if (self->notice == NULL && status == SKERRY_STATUS_RUNNING &&
      !(skerry_runtime_get_info (self->runtime)->features & SKERRY_RUNTIME_LIMITS_MEMORY))
    return g_strdup (_ ("This engine cannot limit the sandbox’s memory. A rootless engine needs cgroup v2 for that."));
  return g_strdup (self->notice);
}

GStrv
skerry_sandbox_state_describe_parts (const SkerrySandboxState *self)
{
  g_autoptr (GStrvBuilder) parts = g_strv_builder_new ();
  const SkerrySpec *spec = self->record->spec;
  g_autoptr (GPtrArray) services = skerry_sidecars_resolve (spec->environment);

  if (self->elsewhere || (*self->record->server != '\0' && self->runtime == NULL))
    {
      g_strv_builder_add (
          parts,
          _ ("Skerry’s record and keys; the containers stay on their engine, with any changes that have not come out"));
      return g_strv_builder_end (parts);
    }
  if (skerry_record_is_foreign (self->record))
    {
      g_strv_builder_add (parts, _ ("Its containers and everything stored in them"));
      return g_strv_builder_end (parts);
    }

  g_strv_builder_add_many (parts, _ ("The container and what was installed in it"), _ ("All chats"), NULL);
  if (skerry_record_has_copy (self->record))
    g_strv_builder_add_many (parts, _ ("Its copy of the project, once the last changes have come out"),
                             _ ("Commits and stashes that are only in the sandbox"), NULL);
  for (guint i = 0; i < services->len; i++)
    {
      g_autofree char *part =
          g_strdup_printf (_ ("%s and all its data"), skerry_sidecar_get_title (services->pdata[i]));

      g_strv_builder_add (parts, part);
    }
  if (spec->network == SKERRY_NETWORK_OPEN)
    g_strv_builder_add (parts, _ ("Its network"));
  g_strv_builder_add (parts, _ ("Its image, unless another sandbox uses it"));
  return g_strv_builder_end (parts);
}

const char *
skerry_status_get_label (SkerryStatus status, SkerryOperation operation)
{
  static const char *const statuses[] = {
    [SKERRY_STATUS_UNKNOWN] = N_ ("Unreachable"),
    [SKERRY_STATUS_MISSING] = N_ ("Missing"),
    [SKERRY_STATUS_CREATED] = N_ ("Created"),
    [SKERRY_STATUS_RUNNING] = N_ ("Running"),
    [SKERRY_STATUS_EXITED] = N_ ("Stopped"),
    [SKERRY_STATUS_PAUSED] = N_ ("Paused"),
    [SKERRY_STATUS_RESTARTING] = N_ ("Restarting"),
    [SKERRY_STATUS_REMOVING] = N_ ("Removing"),
    [SKERRY_STATUS_DEAD] = N_ ("Dead"),
  };
  static const char *const operations[] = {
    [SKERRY_OPERATION_START] = N_ ("Starting"),     [SKERRY_OPERATION_STOP] = N_ ("Stopping"),
    [SKERRY_OPERATION_RESTART] = N_ ("Restarting"), [SKERRY_OPERATION_EDIT] = N_ ("Updating"),
    [SKERRY_OPERATION_DELETE] = N_ ("Removing"),
  };

  return _ (operation != SKERRY_OPERATION_NONE ? operations[operation] : statuses[status]);
}
