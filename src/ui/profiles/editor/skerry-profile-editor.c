#include "ui/profiles/editor/skerry-profile-editor.h"

#include "commands/skerry-profile-image.h"
#include "ui/common/pages/skerry-page.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/profiles/editor/skerry-profile-fields.h"

#include <glib/gi18n.h>

/* What to do once the settings are saved. */
typedef enum
{
  THEN_LEAVE,
  THEN_PREPARE,
  THEN_TEST,
} Sequel;

struct _SkerryProfileEditor
{
  GtkBox parent_instance;
  GtkWidget *bar;
  GtkButton *save_button;
  GtkWidget *locked_banner;
  SkerryProfileFields *fields;

  SkerryProfile *profile;
  gboolean changed;
  SkerryProfileDraft *saving;
  gboolean loses_jobs; /* The user has agreed to that. */
  Sequel sequel;
};

G_DEFINE_FINAL_TYPE (SkerryProfileEditor, skerry_profile_editor, GTK_TYPE_BOX)

static gboolean
is_unsaved (SkerryProfileEditor *self)
{
  return self->changed || self->profile == NULL;
}

static void
update (SkerryProfileEditor *self)
{
  gboolean locked = self->profile != NULL && skerry_profile_get_locked (self->profile);

  g_object_set (self->bar, "title", self->profile != NULL ? skerry_profile_get_name (self->profile) : _ ("New Profile"),
                "subtitle", self->changed && self->profile != NULL ? _ ("Unsaved changes") : NULL, NULL);
  g_object_set (self->save_button, "label", self->profile != NULL ? _ ("_Save") : _ ("C_reate"), "visible", !locked,
                NULL);
  g_object_set (self->locked_banner, "revealed", locked, NULL);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "editor.save", is_unsaved (self));
  skerry_trial_group_update (skerry_profile_fields_get_trial_group (self->fields), self->profile, is_unsaved (self),
                             skerry_profile_fields_get_has_container (self->fields));
}

static void
load (SkerryProfileEditor *self)
{
  self->changed = FALSE;
  skerry_profile_fields_load (self->fields, self->profile);
  update (self);
}

static void
fields_changed_cb (SkerryProfileEditor *self)
{
  self->changed = TRUE;
  update (self);
}

/* Through the API, for one. */
static void
profile_changed_cb (SkerryProfileEditor *self)
{
  if (!self->changed)
    load (self);
}

static void
profile_removed_cb (SkerryProfileEditor *self, SkerryProfile *profile)
{
  if (profile == self->profile)
    skerry_page_pop (self);
}

static void
set_profile (SkerryProfileEditor *self, SkerryProfile *profile)
{
  if (g_set_object (&self->profile, profile))
    g_signal_connect_object (profile, "changed", G_CALLBACK (profile_changed_cb), self, G_CONNECT_SWAPPED);
  load (self);
}

static void
go_on (SkerryProfileEditor *self)
{
  SkerryTrialGroup *trial_group = skerry_profile_fields_get_trial_group (self->fields);

  if (self->sequel == THEN_LEAVE)
    skerry_page_pop (self);
  else
    (self->sequel == THEN_PREPARE ? skerry_trial_group_prepare : skerry_trial_group_test) (trial_group);
}

static void
saved_cb (GObject *profiles, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryProfileEditor) self = user_data;
  g_autoptr (SkerryProfileDraft) draft = g_steal_pointer (&self->saving);
  const char *id = draft->text[SKERRY_PROFILE_ID];
  g_autoptr (GError) error = NULL;

  if (!skerry_profiles_finish (SKERRY_PROFILES (profiles), result, &error))
    {
      if (!skerry_profile_fields_show_error (self->fields, error))
        skerry_show_failure (self, _ ("Could Not Save"), error->message);
      return;
    }

  if (self->loses_jobs)
    skerry_command_runner_allow_replacing (skerry_get_commands (), id);
  set_profile (self, skerry_profiles_find (SKERRY_PROFILES (profiles), id));
  go_on (self);
}

static void
store (SkerryProfileEditor *self)
{
  (self->profile != NULL ? skerry_profiles_save_async : skerry_profiles_add_async) (skerry_get_profiles (),
                                                                                    self->saving, saved_cb,
                                                                                    g_object_ref (self));
}

static void
loss_answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryProfileEditor *self = SKERRY_PROFILE_EDITOR (source);

  if (skerry_confirm_finish (result))
    store (self);
  else
    g_clear_pointer (&self->saving, skerry_profile_draft_free);
}

/* On another server, the jobs finish where they are. */
static gboolean
replaces_containers (SkerryProfileEditor *self)
{
  g_autoptr (SkerryProfileSnapshot) new = skerry_profiles_preview (skerry_get_profiles (), self->saving, NULL);
  SkerryProfileSnapshot *old = skerry_profile_get_snapshot (self->profile);
  g_autofree char *old_image = skerry_profile_image_dup_name (old);
  g_autofree char *new_image = skerry_profile_image_dup_name (new);

  if (old->host_folder != NULL || !g_str_equal (old->server, new->server))
    return FALSE;
  return !g_str_equal (old_image, new_image) || old->network != new->network || old->cpus != new->cpus ||
         old->memory != new->memory || g_strcmp0 (old->persistent_path, new->persistent_path) != 0 ||
         !skerry_shared_folders_equal (old->choices->shared_folders, new->choices->shared_folders) ||
         skerry_profile_fields_get_env_set_changed (self->fields);
}

static void
save (SkerryProfileEditor *self, Sequel sequel)
{
  g_autofree char *body = NULL;
  guint n_jobs;

  if (self->saving != NULL)
    return;
  self->sequel = sequel;
  if (!is_unsaved (self))
    go_on (self);
  else if ((self->saving = skerry_profile_fields_check (self->fields)) != NULL)
    {
      n_jobs = skerry_job_list_count_running (skerry_get_jobs (), self->saving->text[SKERRY_PROFILE_ID]);
      body = g_strdup_printf (ngettext ("These changes replace the container when it is next used. %u job is running, "
                                        "and is lost unless it has finished by then.",
                                        "These changes replace the container when it is next used. %u jobs are "
                                        "running, and are lost unless they have finished by then.",
                                        n_jobs),
                              n_jobs);
      self->loses_jobs = self->profile != NULL && n_jobs > 0 && replaces_containers (self);
      if (self->loses_jobs)
        skerry_confirm_async (GTK_WIDGET (self), _ ("Replace the Container?"), body, NULL, _ ("_Save Anyway"),
                              ADW_RESPONSE_DESTRUCTIVE, loss_answered_cb, NULL);
      else
        store (self);
    }
}

static void
save_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  save (SKERRY_PROFILE_EDITOR (widget), g_str_equal (name, "editor.prepare") ? THEN_PREPARE
                                        : g_str_equal (name, "editor.test")  ? THEN_TEST
                                                                             : THEN_LEAVE);
}

static void
leave_answered_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  const char *response = skerry_alert_finish (result);

  if (g_str_equal (response, "save"))
    save (SKERRY_PROFILE_EDITOR (self), THEN_LEAVE);
  else if (g_str_equal (response, "discard"))
    skerry_page_pop (self);
}

static void
back_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  const SkerryResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "discard", _ ("_Discard"), ADW_RESPONSE_DESTRUCTIVE },
    { "save", _ ("_Save"), ADW_RESPONSE_SUGGESTED },
    { NULL },
  };

  if (SKERRY_PROFILE_EDITOR (widget)->changed)
    skerry_alert_async (widget, _ ("Save Changes?"), _ ("Changes that are not saved are lost."), NULL, responses,
                        leave_answered_cb, NULL);
  else
    skerry_page_pop (widget);
}

static void
emptied_cb (GObject *commands, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) page = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_command_runner_finish (SKERRY_COMMAND_RUNNER (commands), result, &error))
    skerry_toast (page, _ ("The persistent folder is empty"));
  else
    skerry_show_failure (page, _ ("Could Not Empty the Folder"), error->message);
}

static void
empty_answered_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  GtkWidget *page = gtk_widget_get_parent (GTK_WIDGET (self));

  if (skerry_confirm_finish (result) && page != NULL)
    skerry_command_runner_empty_async (skerry_get_commands (),
                                       skerry_profile_get_id (SKERRY_PROFILE_EDITOR (self)->profile), emptied_cb,
                                       g_object_ref (page));
}

static void
empty_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_confirm_async (widget, _ ("Empty the Persistent Folder?"),
                        _ ("Everything in it is erased for good, in every sandbox of this profile."), NULL,
                        _ ("_Empty"), ADW_RESPONSE_DESTRUCTIVE, empty_answered_cb, NULL);
}

static gboolean
skerry_profile_editor_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (SKERRY_PROFILE_EDITOR (widget)->fields));
}

static void
skerry_profile_editor_finalize (GObject *object)
{
  g_clear_object (&SKERRY_PROFILE_EDITOR (object)->profile);
  G_OBJECT_CLASS (skerry_profile_editor_parent_class)->finalize (object);
}

static void
skerry_profile_editor_class_init (SkerryProfileEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_profile_editor_finalize;
  widget_class->grab_focus = skerry_profile_editor_grab_focus;

  g_type_ensure (SKERRY_TYPE_PROFILE_FIELDS);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-profile-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileEditor, bar);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileEditor, save_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileEditor, locked_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileEditor, fields);
  gtk_widget_class_bind_template_callback (widget_class, fields_changed_cb);
  gtk_widget_class_install_action (widget_class, "editor.save", NULL, save_activated);
  gtk_widget_class_install_action (widget_class, "editor.prepare", NULL, save_activated);
  gtk_widget_class_install_action (widget_class, "editor.test", NULL, save_activated);
  gtk_widget_class_install_action (widget_class, "editor.empty", NULL, empty_activated);
  gtk_widget_class_install_action (widget_class, "editor.back", NULL, back_activated);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_s, GDK_CONTROL_MASK, "editor.save", NULL);
  skerry_page_bind_back_keys (widget_class, "editor.back");
}

static void
skerry_profile_editor_init (SkerryProfileEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_object (skerry_get_profiles (), "removed", G_CALLBACK (profile_removed_cb), self, G_CONNECT_SWAPPED);
}

GtkWidget *
skerry_profile_editor_new (SkerryProfile *profile)
{
  SkerryProfileEditor *self = g_object_new (SKERRY_TYPE_PROFILE_EDITOR, NULL);

  set_profile (self, profile);
  return GTK_WIDGET (self);
}
