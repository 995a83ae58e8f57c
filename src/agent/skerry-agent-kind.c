#include "agent/skerry-agent-kind.h"

#include "agent/opencode/skerry-opencode-agent.h"
#include "agent/opencode/skerry-opencode-kind.h"

static const SkerryAgentKind kinds[] = {
  {
      .id = "opencode-1",
      .title = "OpenCode 1",
      .name = "OpenCode",
      .version = "1.19.5",
      .package = "opencode",
      .user_agent = "opencode/",
      .session_field = "X-Opencode-Session-Id",
      .capabilities = SKERRY_OPENCODE_CAPABILITIES,
      .permissions = skerry_opencode_permissions,
      .project_files = skerry_opencode_project_files,
      .plugin_folders = skerry_opencode_plugin_folders,
      .own_sources = skerry_opencode_own_sources,
      .funcs = &skerry_opencode_funcs,
      .new_agent = skerry_opencode_agent_new,
      .data = &skerry_opencode_1,
  },
  {
      .id = "opencode-2",
      .title = "OpenCode 2",
      .name = "OpenCode",
      .version = "2.2.5",
      .package = "@opencode/cli",
      .user_agent = "opencode/",
      .session_field = "X-Opencode-Session-Id",
      .capabilities = SKERRY_OPENCODE_CAPABILITIES,
      .permissions = skerry_opencode_permissions,
      .project_files = skerry_opencode_project_files,
      .plugin_folders = skerry_opencode_plugin_folders,
      .own_sources = skerry_opencode_own_sources,
      .funcs = &skerry_opencode_funcs,
      .new_agent = skerry_opencode_agent_new,
      .data = &skerry_opencode_2,
  },
};

const SkerryAgentKind *
skerry_agent_kind_list (gsize *count)
{
  if (count != NULL)
    *count = G_N_ELEMENTS (kinds);
  return kinds;
}

const SkerryAgentKind *
skerry_agent_kind_find (const char *id)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_strcmp0 (kinds[i].id, id) == 0)
      return &kinds[i];
  return NULL;
}

static gpointer
gather_permissions (gpointer data)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *all = g_array_new (FALSE, FALSE, sizeof (SkerryAgentPermission));

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    for (const SkerryAgentPermission *permission = kinds[i].permissions; permission->id != NULL; permission++)
      if (g_hash_table_add (seen, (char *) permission->id))
        g_array_append_vals (all, permission, 1);
  return all;
}

const SkerryAgentPermission *
skerry_agent_permission_list (gsize *count)
{
  static GOnce once = G_ONCE_INIT;
  GArray *all = g_once (&once, gather_permissions, NULL);

  *count = all->len;
  return &g_array_index (all, SkerryAgentPermission, 0);
}

GStrv
skerry_agent_kinds_dup_project_files (void)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GStrvBuilder) all = g_strv_builder_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    for (const char *const *name = kinds[i].project_files; *name != NULL; name++)
      if (g_hash_table_add (seen, (char *) *name))
        g_strv_builder_add (all, *name);
  return g_strv_builder_end (all);
}

char *
skerry_agent_kind_dup_install_command (const SkerryAgentKind *self)
{
  return self->funcs->dup_install_command (self);
}

GStrv
skerry_agent_kind_dup_environment (const SkerryAgentKind *self, const SkerryAgentConfig *config)
{
  return self->funcs->dup_environment (self, config);
}

GStrv
skerry_agent_kind_dup_command (const SkerryAgentKind *self)
{
  return self->funcs->dup_command (self);
}

GStrv
skerry_agent_kind_dup_terminal_command (const SkerryAgentKind *self, const char *session_id)
{
  g_return_val_if_fail (skerry_agent_kind_can (self, SKERRY_AGENT_CAN_OPEN_TERMINAL), NULL);

  return self->funcs->dup_terminal_command (self, session_id);
}

gboolean
skerry_agent_kind_is_work_request (const SkerryAgentKind *self, const char *method, const char *target)
{
  return self->funcs->is_work_request (method, target);
}

const char *const *
skerry_agent_kind_get_plugin_folders (const SkerryAgentKind *self)
{
  return self->plugin_folders;
}

char *
skerry_agent_kind_dup_settings (const SkerryAgentKind *self, const SkerryAgentSettings *settings)
{
  return self->funcs->dup_settings (self, settings);
}
