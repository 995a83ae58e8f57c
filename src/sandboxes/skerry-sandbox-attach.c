/* What Skerry runs beside a running sandbox: its link, gateway and agent client, and the watch on its hidden files. */
#include "sandboxes/skerry-plan.h"
#include "sandboxes/skerry-sandbox-private.h"

#define MAX_COUNTERS 4096

SkerryGuard *
skerry_sandbox_get_guard (SkerrySandbox *self)
{
  if (self->guard == NULL && !skerry_record_is_foreign (self->record))
    {
      g_autoptr (SkerryHostRules) rules =
          skerry_host_rules_new (self->context.store, self->record->id,
                                 (const char *const *) self->record->spec->allowed_hosts);

      self->guard = skerry_guard_new (rules, self->context.shared_rules);
    }
  return self->guard;
}

static void
counters_read_cb (GObject *link, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerrySandbox) self = user_data;
  int status;
  g_autoptr (GBytes) counters = skerry_link_capture_finish (SKERRY_LINK (link), result, &status, NULL);

  if (counters != NULL && status == 0)
    {
      self->out_of_memory = TRUE;
      skerry_sandbox_update (self);
    }
}

/* Podman sends no event when the kernel kills for memory, so the kernel's count is read when the agent is done or lost.
 */
static void
agent_changed_cb (SkerrySandbox *self, GParamSpec *pspec, SkerryAgent *agent)
{
  const char *command[] = {
    "grep", "-qs", "^oom_kill [1-9]", "/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control", NULL
  };
  gboolean holds;

  g_object_get (agent, pspec->name, &holds, NULL);
  if (!holds && self->attached_id != NULL && skerry_link_get_connected (self->link))
    skerry_link_capture_async (self->link, command, MAX_COUNTERS, NULL, counters_read_cb, g_object_ref (self));
}

/* Another machine's files cannot be watched, so their covers are checked as each turn begins and ends. */
static void
turn_changed_cb (SkerrySandbox *self)
{
  if (skerry_sandbox_get_server (self) != NULL && g_hash_table_size (self->record->spec->hidden) > 0 &&
      self->attached_id != NULL)
    g_signal_emit_by_name (self, "hidden-file-changed");
}

static void
hidden_file_changed_cb (SkerrySandbox *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (event == G_FILE_MONITOR_EVENT_CREATED)
    g_signal_emit_by_name (self, "hidden-file-changed");
}

static void
watch_hidden_files (SkerrySandbox *self)
{
  g_autoptr (GList) hidden = skerry_spec_list_hidden (self->record->spec);

  self->hidden_monitors = g_ptr_array_new_with_free_func (g_object_unref);
  for (GList *path = hidden; path != NULL && skerry_sandbox_get_server (self) == NULL; path = path->next)
    {
      g_autoptr (GFile) file = g_file_new_build_filename (self->record->spec->project, path->data, NULL);
      GFileMonitor *monitor = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, NULL);

      if (monitor == NULL)
        continue;
      g_signal_connect_object (monitor, "changed", G_CALLBACK (hidden_file_changed_cb), self, G_CONNECT_SWAPPED);
      g_ptr_array_add (self->hidden_monitors, monitor);
    }
}

void
skerry_sandbox_attach (SkerrySandbox *self)
{
  const SkerryRecord *record = self->record;

  if (self->attached_id != NULL || self->status != SKERRY_STATUS_RUNNING || skerry_record_is_foreign (record))
    return;

  g_object_freeze_notify (G_OBJECT (self));
  if (self->link == NULL)
    {
      self->link = skerry_link_new ();
      self->gateway =
          skerry_gateway_new (record->id, self->link, self->context.keyring, skerry_sandbox_get_guard (self));
      g_object_notify (G_OBJECT (self), "link");
    }
  if (self->agent == NULL || skerry_agent_get_kind (self->agent) != record->spec->agent)
    {
      g_clear_object (&self->agent);
      self->agent = skerry_agent_new (record->spec->agent, self->link, skerry_plan_get_agent_password (record));
      skerry_agent_keep_requests (self->agent, self->context.store, record->id);
      g_signal_connect_object (self->agent, "notify::ready", G_CALLBACK (agent_changed_cb), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (self->agent, "notify::busy", G_CALLBACK (agent_changed_cb), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (self->agent, "notify::busy", G_CALLBACK (turn_changed_cb), self, G_CONNECT_SWAPPED);
      g_object_notify (G_OBJECT (self), "agent");
    }

  skerry_guard_set_package_sources (self->guard, (const char *const *) record->package_sources);
  skerry_gateway_configure (self->gateway, record->spec->accounts, record->spec->network);
  self->attached_id = g_strdup (self->container_id);
  skerry_link_attach (self->link, self->docker, self->container_id);
  watch_hidden_files (self);
  g_object_thaw_notify (G_OBJECT (self));
}

void
skerry_sandbox_detach (SkerrySandbox *self)
{
  if (self->attached_id == NULL)
    return;
  g_clear_pointer (&self->attached_id, g_free);
  g_clear_pointer (&self->hidden_monitors, g_ptr_array_unref);
  skerry_link_detach (self->link);
}
