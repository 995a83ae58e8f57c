#include "rig.h"

#include <gio/gunixsocketaddress.h>

Rig *
rig_new (const char *project, const char *copy)
{
  Rig *self = g_new (Rig, 1);

  *self = (Rig){ skerry_project_new_local (project), g_strdup (copy), skerry_rules_new () };
  return self;
}

void
rig_disconnect (Rig *self)
{
  g_clear_pointer (&self->sync, skerry_sync_free);
  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    g_clear_pointer (&self->ends[side], skerry_endpoint_free);
}

void
rig_free (Rig *self)
{
  rig_disconnect (self);
  skerry_project_unref (self->project);
  skerry_rules_unref (self->rules);
  g_free (self->copy);
  g_free (self);
}

static void
ignore_progress (const char *stage, double fraction, gpointer user_data)
{
}

static SkerryEndpoint *
open_end (const char *path, GError **error)
{
  if (!g_str_has_suffix (path, ".sock"))
    return skerry_endpoint_new_local (path, NULL, error);

  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  g_autoptr (GSocketConnection) connection =
      g_socket_client_connect (client, G_SOCKET_CONNECTABLE (address), NULL, error);

  return connection != NULL ? skerry_endpoint_new (G_IO_STREAM (connection), NULL, error) : NULL;
}

static gboolean
rig_connect (Rig *self, SkerryJournal *journal, GError **error)
{
  const char *folders[] = { [SKERRY_SIDE_PROJECT] = self->project->folder, [SKERRY_SIDE_COPY] = self->copy };

  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    {
      self->ends[side] = open_end (folders[side], error);
      if (self->ends[side] == NULL)
        return FALSE;
    }
  self->sync =
      skerry_sync_new (&(SkerrySyncSetup){ self->project, self->rules, journal, self->ends[SKERRY_SIDE_PROJECT],
                                           self->ends[SKERRY_SIDE_COPY], NULL, ignore_progress });
  return TRUE;
}

gboolean
rig_run (Rig *self, SkerryJournal *journal, SkerryBarrier barrier, GError **error)
{
  if ((self->sync != NULL || rig_connect (self, journal, error)) && skerry_sync_run (self->sync, barrier, error))
    return TRUE;
  rig_disconnect (self);
  return FALSE;
}
