#include "rig.h"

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

static gboolean
rig_connect (Rig *self, SkerryJournal *journal, GError **error)
{
  const char *folders[] = { [SKERRY_SIDE_PROJECT] = self->project->folder, [SKERRY_SIDE_COPY] = self->copy };

  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    {
      self->ends[side] = skerry_endpoint_new_local (folders[side], NULL, error);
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
