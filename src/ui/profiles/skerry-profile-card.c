#include "ui/profiles/skerry-profile-card.h"

#include "ui/common/pages/skerry-page.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/network/skerry-network-view.h"
#include "ui/profiles/editor/skerry-profile-editor.h"
#include "ui/profiles/skerry-avatar.h"
#include "ui/profiles/skerry-image-status.h"

#include <glib/gi18n.h>

struct _SkerryProfileCard
{
  GtkListBoxRow parent_instance;
  SkerryAvatar *avatar;
  GtkLabel *name_label;
  GtkLabel *id_label;
  GtkWidget *lock_icon;
  GtkLabel *description_label;
  GtkLabel *summary_label;
  GtkLabel *image_label;
  GtkLabel *server_label;
  GtkSwitch *toggle;
  GtkWidget *menu_button;

  SkerryProfile *profile;
  SkerryProfileImage *image;
  GSignalGroup *server_signals;
  gboolean switching;
};

G_DEFINE_FINAL_TYPE (SkerryProfileCard, skerry_profile_card, GTK_TYPE_LIST_BOX_ROW)

static const char *
get_id (SkerryProfileCard *self)
{
  return skerry_profile_get_id (self->profile);
}

static void
update_badges (SkerryProfileCard *self)
{
  SkerryProfileSnapshot *profile = skerry_profile_get_snapshot (self->profile);
  SkerryServer *server = skerry_servers_find (skerry_get_servers (), profile->server, NULL);
  g_autofree char *problem = NULL;

  if (server != NULL && skerry_server_is_broken (server))
    /* Translators: %s is a state, such as “Unreachable” or “Key Missing”. */
    problem = g_strdup_printf (_ ("Server: %s"), skerry_server_get_state_label (server));
  g_signal_group_set_target (self->server_signals, server);
  skerry_show_badge (self->server_label, problem, "error");
  if (profile->host_folder != NULL)
    skerry_show_badge (self->image_label, _ ("No Container"), "warning");
  else
    skerry_show_image_status (self->image_label, self->image);
}

static void
update_actions (SkerryProfileCard *self)
{
  GListModel *profiles = G_LIST_MODEL (skerry_get_profiles ());
  g_autoptr (SkerryProfile) first = g_list_model_get_item (profiles, 0);
  g_autoptr (SkerryProfile) last = g_list_model_get_item (profiles, g_list_model_get_n_items (profiles) - 1);
  SkerryProfileSnapshot *profile = skerry_profile_get_snapshot (self->profile);
  GtkWidget *widget = GTK_WIDGET (self);

  gtk_widget_action_set_enabled (widget, "profile.move-up", self->profile != first);
  gtk_widget_action_set_enabled (widget, "profile.move-down", self->profile != last);
  gtk_widget_action_set_enabled (widget, "profile.delete", skerry_profile_get_deletable (self->profile));
  gtk_widget_action_set_enabled (widget, "profile.hosts",
                                 profile->network == SKERRY_NETWORK_GUARDED && profile->host_folder == NULL);
}

static void
update (SkerryProfileCard *self)
{
  SkerryProfileSnapshot *profile = skerry_profile_get_snapshot (self->profile);
  g_autofree char *summary = skerry_profile_snapshot_summarize (profile);

  skerry_avatar_show (self->avatar, profile->name, skerry_profile_get_emoji (self->profile),
                      skerry_profile_get_picture (self->profile));
  gtk_label_set_text (self->name_label, profile->name);
  gtk_label_set_text (self->id_label, profile->id);
  gtk_widget_set_visible (self->lock_icon, profile->locked);
  skerry_show_text (self->description_label, profile->description);
  gtk_label_set_text (self->summary_label, summary);
  if (!self->switching)
    gtk_switch_set_active (self->toggle, profile->enabled);
  (profile->enabled ? gtk_widget_remove_css_class : gtk_widget_add_css_class) (GTK_WIDGET (self), "off");

  skerry_widget_name (self, "%s", profile->name);
  skerry_widget_name (self->toggle, _ ("Use %s"), profile->name);
  skerry_widget_name (self->menu_button, _ ("Actions for %s"), profile->name);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, summary, -1);
  update_badges (self);
  update_actions (self);
}

static void
switched_cb (GObject *profiles, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryProfileCard) self = user_data;
  g_autoptr (GError) error = NULL;

  self->switching = FALSE;
  if (!skerry_profiles_finish (SKERRY_PROFILES (profiles), result, &error))
    skerry_show_failure (self,
                         skerry_profile_get_enabled (self->profile) ? _ ("Could Not Turn the Profile Off")
                                                                    : _ ("Could Not Turn the Profile On"),
                         error->message);
  update (self);
}

static void
set_enabled (SkerryProfileCard *self, gboolean enabled)
{
  skerry_profiles_set_enabled_async (skerry_get_profiles (), get_id (self), enabled, switched_cb, g_object_ref (self));
}

static void
turn_off_answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryProfileCard *self = SKERRY_PROFILE_CARD (source);

  self->switching = skerry_confirm_finish (result);
  if (self->switching)
    set_enabled (self, FALSE);
  else
    update (self);
}

static void
toggled_cb (SkerryProfileCard *self)
{
  gboolean wanted = gtk_switch_get_active (self->toggle);
  guint n_jobs = wanted ? 0 : skerry_job_list_count_running (skerry_get_jobs (), get_id (self));
  g_autofree char *heading = g_strdup_printf (_ ("Turn Off “%s”?"), skerry_profile_get_name (self->profile));
  g_autofree char *body =
      g_strdup_printf (ngettext ("%u running job will be stopped.", "%u running jobs will be stopped.", n_jobs),
                       n_jobs);

  if (!self->switching && wanted == skerry_profile_get_enabled (self->profile))
    return;

  self->switching = TRUE;
  if (n_jobs > 0)
    skerry_confirm_async (GTK_WIDGET (self), heading, body, NULL, _ ("_Turn Off"), ADW_RESPONSE_DESTRUCTIVE,
                          turn_off_answered_cb, NULL);
  else
    set_enabled (self, wanted);
}

static void
settings_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_page_push (widget, skerry_profile_editor_new (SKERRY_PROFILE_CARD (widget)->profile));
}

static void
hosts_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryProfile *profile = SKERRY_PROFILE_CARD (widget)->profile;

  skerry_dialog_present (widget, skerry_profile_get_name (profile),
                         g_object_new (SKERRY_TYPE_NETWORK_VIEW, "profile", profile, NULL), 600, 640);
}

/* The card that asked is gone by then, so the focus goes to the one that took its place or now shows the profile. */
typedef struct
{
  GtkListBox *list;
  int position;
} Change;

static Change *
change_new (SkerryProfileCard *self, int places)
{
  Change change = { g_object_ref (GTK_LIST_BOX (gtk_widget_get_parent (GTK_WIDGET (self)))),
                    MAX (gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (self)) + places, 0) };

  return g_memdup2 (&change, sizeof change);
}

static void
changed_cb (GObject *profiles, GAsyncResult *result, gpointer user_data)
{
  g_autofree Change *change = user_data;
  g_autoptr (GtkListBox) list = change->list;
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (list, change->position);
  g_autoptr (GError) error = NULL;

  if (!skerry_profiles_finish (SKERRY_PROFILES (profiles), result, &error))
    skerry_show_failure (list, _ ("Could Not Save"), error->message);
  else if (row != NULL && gtk_widget_get_mapped (GTK_WIDGET (list)))
    gtk_widget_grab_focus (GTK_WIDGET (row));
}

static void
move_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryProfileCard *self = SKERRY_PROFILE_CARD (widget);
  int places = g_str_equal (name, "profile.move-up") ? -1 : 1;

  skerry_profiles_move_async (skerry_get_profiles (), get_id (self), places, changed_cb, change_new (self, places));
}

static void
delete_answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryProfileCard *self = SKERRY_PROFILE_CARD (source);

  if (skerry_confirm_finish (result) && gtk_widget_get_parent (GTK_WIDGET (self)) != NULL)
    skerry_profiles_delete_async (skerry_get_profiles (), get_id (self), changed_cb, change_new (self, -1));
}

static void
delete_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryProfileCard *self = SKERRY_PROFILE_CARD (widget);
  guint n_jobs = skerry_job_list_count_running (skerry_get_jobs (), get_id (self));
  g_autofree char *heading = g_strdup_printf (_ ("Delete “%s”?"), skerry_profile_get_name (self->profile));
  g_autoptr (GString) body =
      g_string_new (_ ("Its instruction, variables, files and command containers go for good. Its "
                       "persistent folder is kept; to erase that, use Empty in its settings first."));

  if (n_jobs > 0)
    g_string_append_printf (g_string_append (body, "\n\n"),
                            ngettext ("%u running job will be lost.", "%u running jobs will be lost.", n_jobs), n_jobs);
  skerry_confirm_async (widget, heading, body->str, NULL, _ ("_Delete"), ADW_RESPONSE_DESTRUCTIVE, delete_answered_cb,
                        NULL);
}

static void
skerry_profile_card_finalize (GObject *object)
{
  SkerryProfileCard *self = SKERRY_PROFILE_CARD (object);

  g_clear_object (&self->server_signals);
  g_clear_object (&self->image);
  g_clear_object (&self->profile);
  G_OBJECT_CLASS (skerry_profile_card_parent_class)->finalize (object);
}

static void
skerry_profile_card_class_init (SkerryProfileCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_profile_card_finalize;

  g_type_ensure (SKERRY_TYPE_AVATAR);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-profile-card.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileCard, avatar);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileCard, name_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileCard, id_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileCard, lock_icon);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileCard, description_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileCard, summary_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileCard, image_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileCard, server_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileCard, toggle);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileCard, menu_button);
  gtk_widget_class_bind_template_callback (widget_class, toggled_cb);
  gtk_widget_class_install_action (widget_class, "profile.settings", NULL, settings_activated);
  gtk_widget_class_install_action (widget_class, "profile.hosts", NULL, hosts_activated);
  gtk_widget_class_install_action (widget_class, "profile.move-up", NULL, move_activated);
  gtk_widget_class_install_action (widget_class, "profile.move-down", NULL, move_activated);
  gtk_widget_class_install_action (widget_class, "profile.delete", NULL, delete_activated);
}

static void
skerry_profile_card_init (SkerryProfileCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->server_signals = g_signal_group_new (SKERRY_TYPE_SERVER);
  g_signal_group_connect_object (self->server_signals, "notify::state", G_CALLBACK (update_badges), self,
                                 G_CONNECT_SWAPPED);
}

GtkWidget *
skerry_profile_card_new (SkerryProfile *profile)
{
  SkerryProfileCard *self = g_object_new (SKERRY_TYPE_PROFILE_CARD, NULL);

  self->profile = g_object_ref (profile);
  self->image = g_object_ref (skerry_command_runner_get_image (skerry_get_commands (), get_id (self)));
  g_signal_connect_object (profile, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->image, "notify::state", G_CALLBACK (update_badges), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_get_profiles (), "items-changed", G_CALLBACK (update_actions), self,
                           G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}
