#include "ui/profiles/skerry-profiles-page.h"

#include "ui/common/skerry-core.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-banner.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/profiles/editor/skerry-profile-editor.h"
#include "ui/profiles/env/skerry-project-list.h"
#include "ui/profiles/skerry-assistant-group.h"
#include "ui/profiles/skerry-instruction-form.h"
#include "ui/profiles/skerry-profile-card.h"
#include "ui/profiles/skerry-transfer-flow.h"

#include <glib/gi18n.h>

struct _SkerryProfilesPage
{
  SkerryPage parent_instance;
  GtkWidget *new_button;
  SkerryBanner *problem_banner;
  GtkListBox *cards;
  AdwActionRow *defaults_row;
};

G_DEFINE_FINAL_TYPE (SkerryProfilesPage, skerry_profiles_page, SKERRY_TYPE_PAGE)

static GtkWidget *
create_card (gpointer profile, gpointer user_data)
{
  return skerry_profile_card_new (profile);
}

static void
card_activated_cb (SkerryProfilesPage *self, GtkWidget *card)
{
  gtk_widget_activate_action (card, "profile.settings", NULL);
}

static void
show_problem (SkerryProfilesPage *self)
{
  skerry_banner_show (self->problem_banner, skerry_profiles_get_problem (skerry_get_profiles ()), NULL);
}

static void
show_defaults (SkerryProfilesPage *self)
{
  g_autoptr (SkerryProfileDraft) blank = skerry_profile_draft_new ();
  g_autoptr (SkerryProfileSnapshot) defaults = skerry_profiles_preview (skerry_get_profiles (), blank, NULL);
  g_autofree char *summary = skerry_profile_snapshot_summarize (defaults);
  g_autofree char *text = g_strjoin (" · ", defaults->environment->base_image, summary, NULL);

  adw_action_row_set_subtitle (self->defaults_row, text);
}

static void
new_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_page_push (SKERRY_PROFILES_PAGE (widget)->new_button, skerry_profile_editor_new (NULL));
}

static void
instruction_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_instruction_form_present (widget);
}

static void
transfer_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  (g_str_equal (name, "profiles.import") ? skerry_import_profiles : skerry_export_profiles) (widget);
}

static void
containers_removed_cb (GObject *commands, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) self = user_data;
  g_autoptr (GError) error = NULL;

  gtk_widget_action_set_enabled (self, "profiles.remove-containers", TRUE);
  if (skerry_command_runner_finish (SKERRY_COMMAND_RUNNER (commands), result, &error))
    skerry_toast (self, _ ("Command containers removed"));
  else
    skerry_show_failure (self, _ ("Could Not Remove the Containers"), error->message);
}

static void
remove_answered_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  if (!skerry_confirm_finish (result))
    return;
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "profiles.remove-containers", FALSE);
  skerry_command_runner_remove_containers_async (skerry_get_commands (), containers_removed_cb, g_object_ref (self));
}

static void
remove_containers_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_confirm_async (widget, _ ("Remove Sandbox Containers?"),
                        _ ("Every command container is deleted with what was installed in it, and the jobs in them are "
                           "lost. Agent sandboxes, projects and persistent folders stay."),
                        NULL, _ ("_Remove"), ADW_RESPONSE_DESTRUCTIVE, remove_answered_cb, NULL);
}

static void
skerry_profiles_page_class_init (SkerryProfilesPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (SKERRY_TYPE_ASSISTANT_GROUP);
  g_type_ensure (SKERRY_TYPE_PROJECT_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-profiles-page.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryProfilesPage, new_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfilesPage, problem_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfilesPage, cards);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfilesPage, defaults_row);
  gtk_widget_class_bind_template_callback (widget_class, card_activated_cb);
  gtk_widget_class_install_action (widget_class, "profiles.new", NULL, new_activated);
  gtk_widget_class_install_action (widget_class, "profiles.instruction", NULL, instruction_activated);
  gtk_widget_class_install_action (widget_class, "profiles.import", NULL, transfer_activated);
  gtk_widget_class_install_action (widget_class, "profiles.export", NULL, transfer_activated);
  gtk_widget_class_install_action (widget_class, "profiles.remove-containers", NULL, remove_containers_activated);
}

static void
skerry_profiles_page_init (SkerryProfilesPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_list_box_bind_model (self->cards, G_LIST_MODEL (skerry_get_profiles ()), create_card, NULL, NULL);
  g_signal_connect_object (skerry_get_profiles (), "notify::problem", G_CALLBACK (show_problem), self,
                           G_CONNECT_SWAPPED);
  show_problem (self);
  show_defaults (self);
}
