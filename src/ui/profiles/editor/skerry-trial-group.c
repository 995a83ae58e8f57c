#include "ui/profiles/editor/skerry-trial-group.h"

#include "base/skerry-error.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-widgets.h"
#include "ui/common/text/skerry-console.h"
#include "ui/profiles/skerry-image-status.h"

#include <glib/gi18n.h>

struct _SkerryTrialGroup
{
  AdwPreferencesGroup parent_instance;
  AdwActionRow *image_row;
  GtkLabel *status_label;
  GtkButton *prepare_button;
  GtkWidget *log_row;
  SkerryConsole *log;
  GtkWidget *spinner;
  GtkButton *test_button;
  GtkWidget *result_row;
  GtkLabel *result_label;

  SkerryProfile *profile;
  SkerryProfileImage *image;
  GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE (SkerryTrialGroup, skerry_trial_group, ADW_TYPE_PREFERENCES_GROUP)

static void
update_image (SkerryTrialGroup *self)
{
  const char *detail = self->image != NULL ? skerry_profile_image_get_detail (self->image) : NULL;
  gboolean failed = self->image != NULL && skerry_profile_image_get_state (self->image) == SKERRY_IMAGE_FAILED;
  const char *log = failed ? skerry_profile_image_get_log (self->image) : NULL;

  skerry_show_image_status (self->status_label, self->image);
  adw_action_row_set_subtitle (self->image_row, detail != NULL ? detail : _ ("Pulls and builds ahead of use"));
  gtk_widget_set_visible (self->log_row,
                          log != NULL && *log != '\0' && gtk_widget_get_visible (GTK_WIDGET (self->image_row)));
  skerry_console_clear (self->log);
  if (log != NULL)
    skerry_console_append (self->log, log);
}

static void
show_result (SkerryTrialGroup *self, const char *text, const char *style)
{
  gtk_label_set_text (self->result_label, text);
  gtk_widget_set_css_classes (GTK_WIDGET (self->result_label), (const char *[]){ "card-body", style, NULL });
  skerry_widget_name (self->result_row, "%s", text);
  gtk_widget_set_visible (self->result_row, TRUE);
}

/* The image's status shows how a build went, so report only a refusal to start one. */
static void
prepared_cb (GObject *commands, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryTrialGroup) self = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_command_runner_finish (SKERRY_COMMAND_RUNNER (commands), result, &error) &&
      !skerry_is_cancelled (error) && skerry_profile_image_get_state (self->image) != SKERRY_IMAGE_FAILED)
    show_result (self, error->message, "error");
}

static void
tested_cb (GObject *commands, GAsyncResult *result, gpointer user_data)
{
  SkerryTrialGroup *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *output = skerry_command_runner_test_finish (SKERRY_COMMAND_RUNNER (commands), result, &error);

  if (skerry_is_cancelled (error))
    return;
  gtk_widget_set_visible (self->spinner, FALSE);
  show_result (self, output != NULL ? g_strchomp (output) : error->message, output != NULL ? "monospace" : "error");
}

static void
skerry_trial_group_dispose (GObject *object)
{
  SkerryTrialGroup *self = SKERRY_TRIAL_GROUP (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->image);
  g_clear_object (&self->profile);
  G_OBJECT_CLASS (skerry_trial_group_parent_class)->dispose (object);
}

static void
skerry_trial_group_class_init (SkerryTrialGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_trial_group_dispose;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-trial-group.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryTrialGroup, image_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTrialGroup, status_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryTrialGroup, prepare_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryTrialGroup, log_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTrialGroup, log);
  gtk_widget_class_bind_template_child (widget_class, SkerryTrialGroup, spinner);
  gtk_widget_class_bind_template_child (widget_class, SkerryTrialGroup, test_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryTrialGroup, result_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryTrialGroup, result_label);
}

static void
skerry_trial_group_init (SkerryTrialGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
skerry_trial_group_update (SkerryTrialGroup *self, SkerryProfile *profile, gboolean unsaved, gboolean has_image)
{
  if (g_set_object (&self->profile, profile))
    {
      g_set_object (&self->image,
                    skerry_command_runner_get_image (skerry_get_commands (), skerry_profile_get_id (profile)));
      g_signal_connect_object (self->image, "notify", G_CALLBACK (update_image), self, G_CONNECT_SWAPPED);
    }
  gtk_button_set_label (self->prepare_button, unsaved ? _ ("Save and _Prepare") : _ ("_Prepare"));
  gtk_button_set_label (self->test_button, unsaved ? _ ("Save and _Test") : _ ("_Test"));
  gtk_widget_set_visible (GTK_WIDGET (self->image_row), has_image);
  update_image (self);
}

void
skerry_trial_group_prepare (SkerryTrialGroup *self)
{
  gtk_widget_set_visible (self->result_row, FALSE);
  skerry_command_runner_prepare_async (skerry_get_commands (), skerry_profile_get_id (self->profile), prepared_cb,
                                       g_object_ref (self));
}

void
skerry_trial_group_test (SkerryTrialGroup *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  self->cancellable = g_cancellable_new ();
  gtk_widget_set_visible (self->spinner, TRUE);
  gtk_widget_set_visible (self->result_row, FALSE);
  skerry_command_runner_test_async (skerry_get_commands (), skerry_profile_get_id (self->profile), self->cancellable,
                                    tested_cb, self);
}
