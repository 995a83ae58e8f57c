#include "config.h"

#include "ui/wizard/environment/skerry-project-notes.h"

#include <glib/gi18n.h>

#include "ui/wizard/environment/skerry-rows.h"

struct _SkerryProjectNotes
{
  GtkBox parent_instance;

  GtkWidget *devcontainer_group; /* Each is NULL while it has nothing to say. */
  GtkWidget *compose_group;
};

G_DEFINE_FINAL_TYPE (SkerryProjectNotes, skerry_project_notes, GTK_TYPE_BOX)

static void
skerry_project_notes_class_init (SkerryProjectNotesClass *klass)
{
}

static void
skerry_project_notes_init (SkerryProjectNotes *self)
{
  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 24, "visible", FALSE, NULL);
}

static void
replace_group (SkerryProjectNotes *self, GtkWidget **place, GtkWidget *group)
{
  if (*place != NULL)
    gtk_box_remove (GTK_BOX (self), *place);
  *place = group;
  if (group != NULL)
    gtk_box_insert_child_after (GTK_BOX (self), group, place == &self->compose_group ? self->devcontainer_group : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self), self->devcontainer_group != NULL || self->compose_group != NULL);
}

static AdwExpanderRow *
add_expander (GtkWidget *group, const char *title, guint count, gboolean expanded)
{
  g_autofree char *subtitle = g_strdup_printf (ngettext ("%u setting", "%u settings", count), count);
  GtkWidget *row =
      g_object_new (ADW_TYPE_EXPANDER_ROW, "title", title, "subtitle", subtitle, "expanded", expanded, NULL);

  adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), row);
  return ADW_EXPANDER_ROW (row);
}

static void
add_entries (GtkWidget *group, const char *title, GPtrArray *entries)
{
  AdwExpanderRow *expander = entries->len > 0 ? add_expander (group, title, entries->len, TRUE) : NULL;

  for (guint i = 0; i < entries->len; i++)
    {
      const SkerryDevcontainerEntry *entry = entries->pdata[i];

      adw_expander_row_add_row (expander, skerry_note_row_new (entry->name, entry->text));
    }
}

void
skerry_project_notes_show_devcontainer (SkerryProjectNotes *self, const SkerryDevcontainer *devcontainer)
{
  GtkWidget *group = NULL;

  if (devcontainer != NULL)
    {
      group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", _ ("Dev Container"), "description",
                            devcontainer->builds_online
                                ? _ ("Its build runs in the container engine, with an open network.")
                                : _ ("Nothing in it runs on this computer, or reaches your files and variables."),
                            NULL);
      add_entries (group, _ ("Used"), devcontainer->used);
      add_entries (group, _ ("Ignored"), devcontainer->ignored);
    }
  replace_group (self, &self->devcontainer_group, group);
}

void
skerry_project_notes_show_compose (SkerryProjectNotes *self, const SkerryComposeOffer *offer)
{
  GtkWidget *group = NULL;

  if (offer != NULL && *offer->ignored != NULL)
    {
      AdwExpanderRow *expander;

      group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", _ ("Compose File"), NULL);
      expander = add_expander (group, _ ("Ignored"), g_strv_length (offer->ignored), FALSE);
      for (char **note = offer->ignored; *note != NULL; note++)
        adw_expander_row_add_row (expander, skerry_note_row_new (*note, NULL));
    }
  replace_group (self, &self->compose_group, group);
}
