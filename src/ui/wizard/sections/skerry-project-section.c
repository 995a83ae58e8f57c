#include "config.h"

#include "ui/wizard/sections/skerry-project-section.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "ui/common/rows/skerry-control-row.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-sandbox-text.h"
#include "ui/compat/skerry-desktop.h"
#include "ui/compat/skerry-spinner.h"

#define TYPING_PAUSE_MS 400

/* What to do with a project scan, beyond suggesting a name. */
typedef enum
{
  PURPOSE_TYPING, /* Half a path is no error yet. */
  PURPOSE_CHOSEN,
  PURPOSE_CHECK,
} Purpose;

struct _SkerryProjectSection
{
  SkerrySection parent_instance;

  AdwPreferencesGroup *group;
  GtkWidget *folder_row;
  GtkWidget *choose_button;
  GtkWidget *name_row;
  GtkWidget *spinner;
  GtkLabel *hint_label;
  GtkWidget *taken_group;
  AdwActionRow *taken_row;
  GtkActionable *open_button;

  char *profile; /* Its ID, or "". */
  char *server;  /* The ID of the other machine that the folder is on, or NULL. */

  SkerrySandbox *edited;
  GCancellable *cancellable;
  Purpose purpose;
  guint pause;
  char *path; /* Of the last good scan. */
  char *suggested_name;
  SkerryRules *hiding;
  gboolean is_surveyed; /* A survey of a large project takes seconds, so opening a step does not repeat it. */
};

enum
{
  SCANNED,
  CHECKED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (SkerryProjectSection, skerry_project_section, SKERRY_TYPE_SECTION)

static SkerrySandboxes *
get_sandboxes (void)
{
  return skerry_service_get_sandboxes (skerry_service_get_default ());
}

static void
suggest_name (SkerryProjectSection *self, const char *name)
{
  const char *typed = gtk_editable_get_text (GTK_EDITABLE (self->name_row));

  if (self->edited != NULL || (*typed != '\0' && g_strcmp0 (typed, self->suggested_name) != 0))
    return;
  if (!g_str_equal (typed, name))
    gtk_editable_set_text (GTK_EDITABLE (self->name_row), name);
  skerry_field_read (self->name_row, &self->suggested_name);
}

/* The oldest other sandbox for the folder, or NULL. An edit that keeps its folder makes no second one. */
static SkerrySandbox *
find_other_sandbox (SkerryProjectSection *self)
{
  GListModel *sandboxes = G_LIST_MODEL (get_sandboxes ());

  if (self->path == NULL ||
      (self->edited != NULL && g_str_equal (self->path, skerry_sandbox_get_project (self->edited))))
    return NULL;
  for (guint i = 0; i < g_list_model_get_n_items (sandboxes); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (sandboxes, i);

      if (g_strcmp0 (skerry_sandbox_get_project (sandbox), self->path) == 0 &&
          g_strcmp0 (skerry_sandbox_get_server (sandbox), self->server) == 0)
        return sandbox;
    }
  return NULL;
}

static void
show_other_sandbox (SkerryProjectSection *self)
{
  SkerrySandbox *other = find_other_sandbox (self);
  g_autofree char *title = NULL;

  gtk_widget_set_visible (self->taken_group, other != NULL);
  if (other == NULL)
    return;
  title = g_strdup_printf (_ ("This folder already has the sandbox “%s”"), skerry_sandbox_get_name (other));
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self->taken_row), title);
  gtk_actionable_set_action_target (self->open_button, "(ss)", skerry_sandbox_get_id (other), "");
  gtk_actionable_set_action_name (self->open_button, "app.show-sandbox");
}

/* Takes @hiding, and returns whether it differs from before. */
static gboolean
take_hiding (SkerryProjectSection *self, SkerryRules *hiding)
{
  g_autofree char *before = self->hiding != NULL ? skerry_rules_dup_fingerprint (self->hiding) : NULL;
  g_autofree char *after = skerry_rules_dup_fingerprint (hiding);

  g_clear_pointer (&self->hiding, skerry_rules_unref);
  self->hiding = hiding;
  return g_strcmp0 (before, after) != 0;
}

static void start_scan (SkerryProjectSection *self, Purpose purpose);

static void
scanned_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryProjectScan) scan = skerry_sandboxes_scan_project_finish (SKERRY_SANDBOXES (source), result, &error);
  SkerryProjectSection *self = user_data;

  if (skerry_is_cancelled (error))
    return;

  gtk_widget_set_visible (self->spinner, FALSE);
  if (scan != NULL)
    {
      gboolean moved = g_strcmp0 (self->path, scan->path) != 0;
      /* What was let in from one folder must not be read from another. */
      gboolean is_stale = moved && take_hiding (self, skerry_rules_new ());

      self->is_surveyed = !moved || (scan->survey != NULL && !is_stale);
      if (!self->is_surveyed)
        {
          start_scan (self, self->purpose);
          return;
        }
      g_free (self->path);
      self->path = g_strdup (scan->path);
      /* A suggestion must not land in the middle of what is being typed. */
      if (self->purpose != PURPOSE_TYPING || gtk_widget_get_focus_child (self->name_row) == NULL)
        suggest_name (self, scan->suggested_name);
      gtk_widget_set_visible (GTK_WIDGET (self->hint_label), FALSE);
      show_other_sandbox (self);
      g_signal_emit (self, signals[SCANNED], 0, scan, moved);
    }
  if (self->purpose != PURPOSE_TYPING)
    skerry_field_report (self->folder_row, error);
  if (self->purpose == PURPOSE_CHECK)
    g_signal_emit (self, signals[CHECKED], 0, scan != NULL);
}

static void
stop_scan (SkerryProjectSection *self)
{
  g_clear_handle_id (&self->pause, g_source_remove);
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
}

static void
start_scan (SkerryProjectSection *self, Purpose purpose)
{
  stop_scan (self);
  self->cancellable = g_cancellable_new ();
  self->purpose = purpose;
  gtk_widget_set_visible (self->spinner, !self->is_surveyed);
  skerry_sandboxes_scan_project_async (get_sandboxes (), self->profile, self->edited,
                                       gtk_editable_get_text (GTK_EDITABLE (self->folder_row)), self->hiding,
                                       !self->is_surveyed, self->cancellable, scanned_cb, self);
}

static void
paused_cb (gpointer data)
{
  SkerryProjectSection *self = data;

  self->pause = 0;
  start_scan (self, PURPOSE_TYPING);
}

static void
folder_changed_cb (SkerryProjectSection *self)
{
  stop_scan (self);
  gtk_widget_set_visible (self->spinner, FALSE);
  gtk_widget_set_visible (self->taken_group, FALSE);
  self->is_surveyed = FALSE;
  self->pause = g_timeout_add_once (TYPING_PAUSE_MS, paused_cb, self);
}

static void
chosen_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GFile) folder = skerry_choose_finish (result);

  if (folder != NULL && gtk_widget_get_root (GTK_WIDGET (source)) != NULL)
    {
      g_autofree char *path = g_file_get_parse_name (folder);

      skerry_project_section_set_folder (SKERRY_PROJECT_SECTION (source), path);
    }
}

static void
choose_cb (SkerryProjectSection *self)
{
  g_autoptr (GFile) current = self->path != NULL ? g_file_new_for_path (self->path) : NULL;

  skerry_choose_folder_async (GTK_WIDGET (self), _ ("Choose a Project Folder"), current, chosen_cb, NULL);
}

/* @server is the name of another machine, or NULL. */
static void
set_location (SkerryProjectSection *self, const char *profile, const char *server)
{
  g_autofree char *remote = server != NULL ? skerry_describe_remote_project (server) : NULL;
  g_autofree char *description = g_markup_escape_text (
      remote != NULL
          ? remote
          : _ ("The agent works on a copy of this folder. Changes flow both ways, and you can undo the agent’s."),
      -1);

  g_free (self->profile);
  self->profile = g_strdup (profile);
  adw_preferences_group_set_description (self->group, description);
  gtk_label_set_text (self->hint_label, remote != NULL
                                            ? _ ("Type the folder’s path on that machine.")
                                            : _ ("Choose a folder, type its path, or drop it on the window."));
  gtk_widget_set_visible (self->choose_button, server == NULL);
}

static void
skerry_project_section_inherit (SkerrySection *section, const SkerryProfileSnapshot *profile)
{
  SkerryProjectSection *self = SKERRY_PROJECT_SECTION (section);
  const char *server = profile != NULL && profile->remote ? profile->server_name : NULL;

  if (self->edited != NULL)
    server = skerry_sandbox_get_server_name (self->edited);
  else if (server != NULL || !gtk_widget_get_visible (self->choose_button))
    {
      /* The same path is another folder there. */
      g_clear_pointer (&self->path, g_free);
      skerry_take_string (&self->server, server != NULL ? g_strdup (profile->server) : NULL);
      skerry_field_set_error (self->folder_row, NULL);
      gtk_widget_set_visible (GTK_WIDGET (self->hint_label), TRUE);
      folder_changed_cb (self);
    }
  set_location (self, profile != NULL ? profile->id : "", server);
}

static void
skerry_project_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryProjectSection *self = SKERRY_PROJECT_SECTION (section);

  g_set_object (&self->edited, edited);
  skerry_take_string (&self->server, edited != NULL ? g_strdup (skerry_sandbox_get_server (edited)) : NULL);
  skerry_project_section_set_hiding (self, spec);
  self->is_surveyed = FALSE;
  set_location (self, spec->profile, edited != NULL ? skerry_sandbox_get_server_name (edited) : NULL);
  g_free (self->path);
  self->path = edited != NULL ? g_strdup (spec->project) : NULL;
  gtk_editable_set_text (GTK_EDITABLE (self->folder_row), spec->project);
  gtk_editable_set_text (GTK_EDITABLE (self->name_row), spec->name);
}

static gboolean
skerry_project_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryProjectSection *self = SKERRY_PROJECT_SECTION (section);
  g_autoptr (GError) error = NULL;

  g_free (spec->project);
  spec->project = g_strdup (self->path != NULL ? self->path : "");
  skerry_field_read (self->name_row, &spec->name);
  if (skerry_spec_check_field (spec, SKERRY_SPEC_NAME, &error))
    skerry_sandboxes_check_name (get_sandboxes (), spec->name, self->edited, &error);
  return skerry_field_report (self->name_row, error);
}

static void
skerry_project_section_append_typed (SkerrySection *section, GString *text)
{
  SkerryProjectSection *self = SKERRY_PROJECT_SECTION (section);

  g_string_append_printf (text, "%s\n%s\n", gtk_editable_get_text (GTK_EDITABLE (self->folder_row)),
                          gtk_editable_get_text (GTK_EDITABLE (self->name_row)));
}

static void
skerry_project_section_dispose (GObject *object)
{
  SkerryProjectSection *self = SKERRY_PROJECT_SECTION (object);

  stop_scan (self);
  g_clear_object (&self->edited);
  g_clear_pointer (&self->path, g_free);
  g_clear_pointer (&self->profile, g_free);
  g_clear_pointer (&self->server, g_free);
  g_clear_pointer (&self->suggested_name, g_free);
  g_clear_pointer (&self->hiding, skerry_rules_unref);

  G_OBJECT_CLASS (skerry_project_section_parent_class)->dispose (object);
}

static void
skerry_project_section_class_init (SkerryProjectSectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_project_section_dispose;
  SKERRY_SECTION_CLASS (klass)->load = skerry_project_section_load;
  SKERRY_SECTION_CLASS (klass)->inherit = skerry_project_section_inherit;
  SKERRY_SECTION_CLASS (klass)->save = skerry_project_section_save;
  SKERRY_SECTION_CLASS (klass)->append_typed = skerry_project_section_append_typed;

  signals[SCANNED] = g_signal_new ("scanned", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                   G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_BOOLEAN);
  signals[CHECKED] = g_signal_new ("checked", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                   G_TYPE_NONE, 1, G_TYPE_BOOLEAN);

  g_type_ensure (SKERRY_TYPE_CONTROL_ROW);
  g_type_ensure (SKERRY_TYPE_SPINNER);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-project-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectSection, folder_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectSection, name_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectSection, group);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectSection, choose_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectSection, hint_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectSection, spinner);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectSection, taken_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectSection, taken_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryProjectSection, open_button);
  gtk_widget_class_bind_template_callback (widget_class, choose_cb);
  gtk_widget_class_bind_template_callback (widget_class, folder_changed_cb);
}

static void
skerry_project_section_init (SkerryProjectSection *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_PROJECT, self->folder_row);
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_NAME, self->name_row);
  g_signal_connect_object (get_sandboxes (), "items-changed", G_CALLBACK (show_other_sandbox), self, G_CONNECT_SWAPPED);
}

void
skerry_project_section_set_folder (SkerryProjectSection *self, const char *path)
{
  gtk_editable_set_text (GTK_EDITABLE (self->folder_row), path);
  start_scan (self, PURPOSE_CHOSEN);
}

gboolean
skerry_project_section_set_hiding (SkerryProjectSection *self, const SkerrySpec *spec)
{
  return take_hiding (self, skerry_spec_dup_hiding (spec));
}

gboolean
skerry_project_section_is_taken (SkerryProjectSection *self)
{
  return find_other_sandbox (self) != NULL;
}

void
skerry_project_section_check (SkerryProjectSection *self)
{
  start_scan (self, PURPOSE_CHECK);
}
