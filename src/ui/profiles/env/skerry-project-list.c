#include "ui/profiles/env/skerry-project-list.h"

#include "service/skerry-real-path.h"
#include "ui/common/pages/skerry-page.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-desktop.h"
#include "ui/profiles/env/skerry-project-page.h"

#include <glib/gi18n.h>

struct _SkerryProjectList
{
  AdwPreferencesGroup parent_instance;
  GtkListBox *list;
  GtkStringList *paths;

  SkerryProfiles *profiles;
};

G_DEFINE_FINAL_TYPE (SkerryProjectList, skerry_project_list, ADW_TYPE_PREFERENCES_GROUP)

static GtkWidget *
create_row (gpointer item, gpointer user_data)
{
  SkerryProjectList *self = user_data;
  const char *path = gtk_string_object_get_string (item);
  g_autoptr (SkerryEnvSet) env_set = skerry_profiles_load_env_set (self->profiles, path);
  guint n_variables = g_list_model_get_n_items (skerry_env_set_get_list (env_set, SKERRY_ENV_ITEM_VARIABLE));
  guint n_files = g_list_model_get_n_items (skerry_env_set_get_list (env_set, SKERRY_ENV_ITEM_FILE));
  g_autofree char *variables = g_strdup_printf (ngettext ("%u variable", "%u variables", n_variables), n_variables);
  g_autofree char *files = g_strdup_printf (ngettext ("%u file", "%u files", n_files), n_files);
  g_autoptr (SkerryFileChoices) choices = skerry_profiles_load_choices (self->profiles, path);
  g_autofree char *subtitle =
      g_strjoin (" · ", variables, files, skerry_file_choices_is_empty (choices) ? NULL : _ ("Rules for its files"),
                 NULL);
  g_autofree char *title = skerry_dup_display_path (path);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE, NULL);

  g_object_set (row, "title", title, "subtitle", subtitle, NULL);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), gtk_image_new_from_icon_name ("go-next-symbolic"));
  return row;
}

static void
update (SkerryProjectList *self)
{
  g_auto (GStrv) paths = skerry_profiles_list_projects (self->profiles);

  gtk_string_list_splice (self->paths, 0, g_list_model_get_n_items (G_LIST_MODEL (self->paths)),
                          (const char *const *) paths);
}

static void
row_activated_cb (SkerryProjectList *self, GtkListBoxRow *row)
{
  skerry_page_push (row, skerry_project_page_new (
                             gtk_string_list_get_string (self->paths, gtk_list_box_row_get_index (row))));
}

/* @path is NULL for a folder that is not on this computer. */
static void
open_project (GtkWidget *self, const char *path)
{
  if (gtk_widget_get_root (self) == NULL)
    return;

  if (path != NULL)
    skerry_page_push (self, skerry_project_page_new (path));
  else
    skerry_toast (self, _ ("A project must be a folder on this computer"));
}

static void
resolved_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  g_autofree char *path = skerry_real_path_finish (result);

  open_project (GTK_WIDGET (self), path);
}

static void
chosen_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GFile) folder = skerry_choose_finish (result);

  if (folder == NULL)
    return;

  if (g_file_peek_path (folder) != NULL)
    skerry_real_path_async (self, g_file_peek_path (folder), resolved_cb, NULL);
  else
    open_project (GTK_WIDGET (self), NULL);
}

static void
add_clicked_cb (SkerryProjectList *self)
{
  skerry_choose_folder_async (GTK_WIDGET (self), _ ("Choose a Project Folder"), NULL, chosen_cb, NULL);
}

static void
skerry_project_list_class_init (SkerryProjectListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-project-list.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectList, list);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectList, paths);
  gtk_widget_class_bind_template_callback (widget_class, add_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, row_activated_cb);
}

static void
skerry_project_list_init (SkerryProjectList *self)
{
  self->profiles = skerry_get_profiles ();
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_list_box_bind_model (self->list, G_LIST_MODEL (self->paths), create_row, self, NULL);
  g_signal_connect_object (self->profiles, "env-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
}
