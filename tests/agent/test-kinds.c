/* Every row in the table of kinds is whole, and its class has the methods that its capabilities promise. */

#include "agent/skerry-agent.h"

static SkerrySecrets *
look_up_nothing (GObject *keeper, const char *holder, GError **error)
{
  return skerry_secrets_new ();
}

static void
test_class (gconstpointer data)
{
  const SkerryAgentKind *kind = data;
  g_autoptr (SkerryLink) link = skerry_link_new ();
  g_autoptr (SkerrySecretSource) source = skerry_secret_source_new (look_up_nothing, G_OBJECT (link), "");
  SkerryAgent *agent = skerry_agent_new (kind, link, "password", source);
  SkerryAgentClass *klass = SKERRY_AGENT_GET_CLASS (agent);

  g_assert_true (skerry_agent_get_kind (agent) == kind);
  g_assert_true (skerry_agent_kind_find (kind->id) == kind);
  g_assert_false (skerry_agent_get_ready (agent));
  g_assert_true (klass->reload && klass->refresh && klass->restart && klass->create_session && klass->export_session);
  g_assert_true (klass->send && klass->abort && klass->decide);

  g_assert_true (klass->rename_session || !skerry_agent_can (agent, SKERRY_AGENT_CAN_RENAME_SESSION));
  g_assert_true (klass->delete_session || !skerry_agent_can (agent, SKERRY_AGENT_CAN_DELETE_SESSION));
  g_assert_true (klass->steer || !skerry_agent_can (agent, SKERRY_AGENT_CAN_STEER));
  g_assert_true (klass->find_files || !skerry_agent_can (agent, SKERRY_AGENT_CAN_FIND_FILES));
  g_assert_true (klass->get_server || !skerry_agent_can (agent, SKERRY_AGENT_CAN_SERVE_HTTP));
  g_assert_true (kind->funcs->dup_terminal_command || !skerry_agent_can (agent, SKERRY_AGENT_CAN_OPEN_TERMINAL));
  g_assert_finalize_object (agent);
}

static void
test_merged_lists (gconstpointer data)
{
  const SkerryAgentKind *kind = data;
  g_auto (GStrv) files = skerry_agent_kinds_dup_project_files ();
  gsize n_permissions;
  const SkerryAgentPermission *permissions = skerry_agent_permission_list (&n_permissions);

  for (const char *const *name = kind->project_files; *name != NULL; name++)
    {
      guint times = 0;

      for (char **file = files; *file != NULL; file++)
        times += g_str_equal (*file, *name);
      g_assert_cmpuint (times, ==, 1);
    }
  for (const SkerryAgentPermission *permission = kind->permissions; permission->id != NULL; permission++)
    {
      guint times = 0;

      for (gsize i = 0; i < n_permissions; i++)
        times += g_str_equal (permissions[i].id, permission->id);
      g_assert_cmpuint (times, ==, 1);
    }
}

int
main (int argc, char **argv)
{
  gsize count;
  const SkerryAgentKind *kinds = skerry_agent_kind_list (&count);

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < count; i++)
    {
      g_autofree char *class_path = g_strdup_printf ("/%s/class", kinds[i].id);
      g_autofree char *lists_path = g_strdup_printf ("/%s/merged-lists", kinds[i].id);

      g_test_add_data_func (class_path, &kinds[i], test_class);
      g_test_add_data_func (lists_path, &kinds[i], test_merged_lists);
    }
  return g_test_run ();
}
