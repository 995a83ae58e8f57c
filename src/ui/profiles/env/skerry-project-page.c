#include "ui/profiles/env/skerry-project-page.h"

#include "ui/common/pages/skerry-page.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-banner.h"
#include "ui/profiles/choices/skerry-choices-group.h"
#include "ui/profiles/env/skerry-env-set-editor.h"

#include <glib/gi18n.h>

struct _SkerryProjectPage
{
  GtkBox parent_instance;
  GtkWidget *bar;
  SkerryBanner *banner;
  SkerryEnvSetEditor *editor;
  SkerryChoicesGroup *choices_group;

  char *path;
};

G_DEFINE_FINAL_TYPE (SkerryProjectPage, skerry_project_page, GTK_TYPE_BOX)

static void
saved_cb (GObject *profiles, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryProjectPage) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *problem = NULL;

  if (!skerry_profiles_finish (SKERRY_PROFILES (profiles), result, &error))
    problem = g_strdup_printf (_ ("Not saved: %s"), error->message);
  skerry_banner_show (self->banner, problem, _ ("_Try Again"));
}

static void
save (SkerryProjectPage *self)
{
  skerry_profiles_save_env_set_async (skerry_get_profiles (), self->path, NULL,
                                      skerry_env_set_editor_get_env_set (self->editor), saved_cb, g_object_ref (self));
}

static void
load_choices (SkerryProjectPage *self)
{
  g_autoptr (SkerryFileChoices) choices = skerry_profiles_load_choices (skerry_get_profiles (), self->path);

  skerry_choices_group_load (self->choices_group, choices, FALSE, TRUE);
}

/* A rule that is refused leaves the list again, which so shows what holds. */
static void
choices_saved_cb (GObject *profiles, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryProjectPage) self = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_profiles_finish (SKERRY_PROFILES (profiles), result, &error))
    return;
  skerry_show_failure (self, _ ("Could Not Save"), error->message);
  load_choices (self);
}

static void
save_choices (SkerryProjectPage *self)
{
  skerry_profiles_save_choices_async (skerry_get_profiles (), self->path,
                                      skerry_choices_group_get_choices (self->choices_group), choices_saved_cb,
                                      g_object_ref (self));
}

static void
skerry_project_page_finalize (GObject *object)
{
  g_free (SKERRY_PROJECT_PAGE (object)->path);
  G_OBJECT_CLASS (skerry_project_page_parent_class)->finalize (object);
}

static void
skerry_project_page_class_init (SkerryProjectPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_project_page_finalize;

  g_type_ensure (SKERRY_TYPE_CHOICES_GROUP);
  g_type_ensure (SKERRY_TYPE_ENV_SET_EDITOR);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-project-page.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectPage, bar);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectPage, banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectPage, editor);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectPage, choices_group);
  gtk_widget_class_bind_template_callback (widget_class, save);
  gtk_widget_class_bind_template_callback (widget_class, save_choices);
  skerry_page_bind_back_keys (widget_class, "page.back");
}

static void
skerry_project_page_init (SkerryProjectPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
skerry_project_page_new (const char *path)
{
  SkerryProjectPage *self = g_object_new (SKERRY_TYPE_PROJECT_PAGE, NULL);
  g_autoptr (SkerryEnvSet) env_set = skerry_profiles_load_env_set (skerry_get_profiles (), path);
  g_autofree char *title = skerry_dup_display_path (path);

  self->path = g_strdup (path);
  g_object_set (self->bar, "title", title, NULL);
  skerry_env_set_editor_set_env_set (self->editor, env_set, TRUE);
  load_choices (self);
  return GTK_WIDGET (self);
}
