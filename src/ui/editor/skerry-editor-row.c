#include "config.h"

#include "ui/editor/skerry-editor-row.h"

#include <glib/gi18n.h>

#include "base/skerry-thread.h"
#include "service/skerry-service.h"
#include "ui/editor/skerry-editors.h"

struct _SkerryEditorRow
{
  AdwComboRow parent_instance;

  GPtrArray *ids; /* The preference that each choice stands for. */
};

G_DEFINE_FINAL_TYPE (SkerryEditorRow, skerry_editor_row, ADW_TYPE_COMBO_ROW)

static GSettings *
get_settings (void)
{
  return skerry_service_get_settings (skerry_service_get_default ());
}

static void
selected_cb (SkerryEditorRow *self)
{
  guint selected = adw_combo_row_get_selected (ADW_COMBO_ROW (self));

  if (selected < self->ids->len)
    g_settings_set_string (get_settings (), SKERRY_EDITOR_KEY, self->ids->pdata[selected]);
}

/* Takes @name. */
static void
add_choice (SkerryEditorRow *self, GtkStringList *names, const char *id, char *name)
{
  g_ptr_array_add (self->ids, g_strdup (id));
  gtk_string_list_take (names, name);
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryEditorRow *self = SKERRY_EDITOR_ROW (source);
  g_autoptr (GPtrArray) editors = g_task_propagate_pointer (G_TASK (result), NULL);

  if (gtk_widget_get_root (GTK_WIDGET (self)) == NULL)
    return;

  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);
  g_autofree char *chosen = g_settings_get_string (get_settings (), SKERRY_EDITOR_KEY);
  guint selected = self->ids->len;

  add_choice (self, names, "",
              /* Translators: %s is the name of the editor that Skerry chooses by itself. */
              editors->len > 0 ? g_strdup_printf (_ ("Automatic (%s)"), g_app_info_get_name (editors->pdata[0]))
                               : g_strdup (_ ("None Is Installed")));
  for (guint i = 0; i < editors->len; i++)
    add_choice (self, names, g_app_info_get_id (editors->pdata[i]), g_strdup (g_app_info_get_name (editors->pdata[i])));
  if (!g_ptr_array_find_with_equal_func (self->ids, chosen, g_str_equal, &selected))
    {
      selected = self->ids->len;
      add_choice (self, names, chosen, g_strdup_printf (_ ("%s (Not Installed)"), chosen));
    }
  g_object_set (self, "model", names, "selected", selected, NULL);
  g_signal_connect (self, "notify::selected", G_CALLBACK (selected_cb), NULL);
}

static void
list_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_pointer (task, skerry_editors_list (), (GDestroyNotify) g_ptr_array_unref);
}

static void
skerry_editor_row_finalize (GObject *object)
{
  g_ptr_array_unref (SKERRY_EDITOR_ROW (object)->ids);
  G_OBJECT_CLASS (skerry_editor_row_parent_class)->finalize (object);
}

static void
skerry_editor_row_class_init (SkerryEditorRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_editor_row_finalize;
}

static void
skerry_editor_row_init (SkerryEditorRow *self)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, listed_cb, NULL);

  self->ids = g_ptr_array_new_with_free_func (g_free);
  skerry_task_run_in_thread (task, list_in_thread);
}
