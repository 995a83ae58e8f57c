#include "config.h"

#include "ui/detail/skerry-devcontainer-banner.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "sandboxes/devcontainer/skerry-devcontainer-offer.h"
#include "ui/compat/skerry-banner.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/wizard/environment/skerry-project-notes.h"

/* An agent writes many files in a row, and each look reads the project. */
#define SETTLE_SECONDS 1
#define DECLINED_KEY "skerry-declined-devcontainer"
#define REVIEW_KEY "skerry-review"
#define DIALOG_WIDTH 560
#define DIALOG_HEIGHT 520

struct _SkerryDevcontainerBanner
{
  AdwBin parent_instance;

  SkerrySandbox *sandbox;
  SkerryDevcontainerOffer *offer;
  GSignalGroup *sandbox_signals;
  GSignalGroup *workspace_signals;
  GCancellable *cancellable;
  guint timer;
};

G_DEFINE_FINAL_TYPE (SkerryDevcontainerBanner, skerry_devcontainer_banner, ADW_TYPE_BIN)

/* What a dialog shows, which is what it accepts even if the project changes meanwhile. */
typedef struct
{
  SkerryDevcontainerBanner *banner;
  SkerrySandbox *sandbox;
  SkerryDevcontainer *devcontainer;
} Review;

static guint accepted_signal;

static const SkerryDevcontainer *
get_accepted (SkerryDevcontainerBanner *self)
{
  return self->sandbox != NULL ? skerry_sandbox_get_spec (self->sandbox)->environment->devcontainer : NULL;
}

static gboolean
has_news (SkerryDevcontainerBanner *self)
{
  if (get_accepted (self) == NULL || self->offer == NULL || *self->offer->changed == NULL)
    return FALSE;

  const char *digest = self->offer->current->digest;

  return !g_str_equal (digest, get_accepted (self)->digest) &&
         g_strcmp0 (digest, g_object_get_data (G_OBJECT (self->sandbox), DECLINED_KEY)) != 0 &&
         skerry_sandbox_get_operation (self->sandbox) != SKERRY_OPERATION_EDIT;
}

static void
update (SkerryDevcontainerBanner *self)
{
  skerry_banner_show (SKERRY_BANNER (adw_bin_get_child (ADW_BIN (self))),
                      has_news (self) ? _ ("The project’s dev container has changed") : NULL, _ ("Re_view…"));
}

static void
found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  SkerryDevcontainerOffer *offer = skerry_devcontainer_offer_find_finish (result, &error);

  if (offer == NULL && skerry_is_cancelled (error))
    return;

  SkerryDevcontainerBanner *self = user_data;

  g_clear_pointer (&self->offer, skerry_devcontainer_offer_free);
  self->offer = offer;
  update (self);
}

static void
stop_looking (SkerryDevcontainerBanner *self)
{
  g_clear_handle_id (&self->timer, g_source_remove);
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
}

static void
look (SkerryDevcontainerBanner *self)
{
  stop_looking (self);
  if (get_accepted (self) == NULL)
    return;
  self->cancellable = g_cancellable_new ();
  skerry_devcontainer_offer_find_async (self->sandbox, self->cancellable, found_cb, self);
}

static gboolean
settled_cb (gpointer user_data)
{
  SkerryDevcontainerBanner *self = user_data;

  self->timer = 0;
  look (self);
  return G_SOURCE_REMOVE;
}

static void
look_soon (SkerryDevcontainerBanner *self)
{
  update (self);
  if (self->timer == 0 && get_accepted (self) != NULL)
    self->timer = g_timeout_add_seconds (SETTLE_SECONDS, settled_cb, self);
}

static void
review_free (gpointer data)
{
  Review *review = data;

  g_object_unref (review->banner);
  g_object_unref (review->sandbox);
  skerry_devcontainer_free (review->devcontainer);
  g_free (review);
}

static void
rebuild_clicked_cb (GtkWidget *button, Review *review)
{
  g_signal_emit (review->banner, accepted_signal, 0, review->sandbox, review->devcontainer);
  skerry_dialog_close (button);
}

static void
decline_clicked_cb (GtkWidget *button, Review *review)
{
  g_object_set_data_full (G_OBJECT (review->sandbox), DECLINED_KEY, g_strdup (review->devcontainer->digest), g_free);
  update (review->banner);
  skerry_dialog_close (button);
}

static void
append_text (GtkWidget *box, const char *text)
{
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                                               PANGO_WRAP_WORD_CHAR, "xalign", 0.0, NULL));
}

static void
append_button (GtkWidget *box, const char *label, GCallback callback, Review *review)
{
  GtkWidget *button = gtk_button_new_with_mnemonic (label);

  g_signal_connect (button, "clicked", callback, review);
  gtk_box_append (GTK_BOX (box), button);
}

static GtkWidget *
column_new (int spacing, int margin)
{
  return g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", spacing, "margin-start",
                       margin, "margin-end", margin, "margin-top", margin, "margin-bottom", margin, NULL);
}

/* Neither button is the default, since the change may be the agent's and has to be read first. */
static void
review_clicked_cb (SkerryDevcontainerBanner *self)
{
  if (!has_news (self))
    return;

  g_autofree char *files = g_strjoinv (", ", self->offer->changed);
  g_autofree char *changed = g_strdup_printf (_ ("Changed since you accepted it: %s"), files);
  Review *review = g_new (Review, 1);
  GtkWidget *content = column_new (0, 0);
  GtkWidget *page = column_new (12, 18);
  GtkWidget *buttons = g_object_new (GTK_TYPE_BOX, "spacing", 12, "homogeneous", TRUE, "margin-start", 18, "margin-end",
                                     18, "margin-top", 12, "margin-bottom", 12, NULL);
  SkerryProjectNotes *notes = g_object_new (SKERRY_TYPE_PROJECT_NOTES, NULL);

  *review =
      (Review){ g_object_ref (self), g_object_ref (self->sandbox), skerry_devcontainer_copy (self->offer->current) };
  g_object_set_data_full (G_OBJECT (content), REVIEW_KEY, review, review_free);

  append_text (page, changed);
  append_text (page,
               _ ("The agent can make such changes, and a build reaches the internet without the guard. Rebuilding "
                  "ends running commands, and keeps the project, chats and data."));
  skerry_project_notes_show_devcontainer (notes, review->devcontainer);
  gtk_box_append (GTK_BOX (page), GTK_WIDGET (notes));
  append_button (buttons, _ ("_Keep Current"), G_CALLBACK (decline_clicked_cb), review);
  append_button (buttons, _ ("_Rebuild"), G_CALLBACK (rebuild_clicked_cb), review);
  gtk_box_append (GTK_BOX (content), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                                                   "vexpand", TRUE, "child", page, NULL));
  gtk_box_append (GTK_BOX (content), gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  gtk_box_append (GTK_BOX (content), buttons);
  skerry_dialog_present (GTK_WIDGET (self), _ ("Changed Dev Container"), content, DIALOG_WIDTH, DIALOG_HEIGHT);
}

static void
skerry_devcontainer_banner_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryDevcontainerBanner *self = SKERRY_DEVCONTAINER_BANNER (object);

  if (!g_set_object (&self->sandbox, g_value_get_object (value)))
    return;
  g_signal_group_set_target (self->sandbox_signals, self->sandbox);
  g_signal_group_set_target (self->workspace_signals,
                             self->sandbox != NULL ? skerry_sandbox_get_workspace (self->sandbox) : NULL);
  g_clear_pointer (&self->offer, skerry_devcontainer_offer_free);
  update (self);
  look (self);
}

static void
skerry_devcontainer_banner_root (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_devcontainer_banner_parent_class)->root (widget);
  g_signal_connect_swapped (gtk_widget_get_root (widget), "notify::is-active", G_CALLBACK (look_soon), widget);
}

static void
skerry_devcontainer_banner_unroot (GtkWidget *widget)
{
  g_signal_handlers_disconnect_by_func (gtk_widget_get_root (widget), look_soon, widget);
  GTK_WIDGET_CLASS (skerry_devcontainer_banner_parent_class)->unroot (widget);
}

static void
skerry_devcontainer_banner_dispose (GObject *object)
{
  SkerryDevcontainerBanner *self = SKERRY_DEVCONTAINER_BANNER (object);

  stop_looking (self);
  g_clear_object (&self->sandbox_signals);
  g_clear_object (&self->workspace_signals);
  g_clear_object (&self->sandbox);
  g_clear_pointer (&self->offer, skerry_devcontainer_offer_free);
  G_OBJECT_CLASS (skerry_devcontainer_banner_parent_class)->dispose (object);
}

static void
skerry_devcontainer_banner_class_init (SkerryDevcontainerBannerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = skerry_devcontainer_banner_set_property;
  object_class->dispose = skerry_devcontainer_banner_dispose;
  GTK_WIDGET_CLASS (klass)->root = skerry_devcontainer_banner_root;
  GTK_WIDGET_CLASS (klass)->unroot = skerry_devcontainer_banner_unroot;
  g_object_class_install_property (object_class, 1,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_WRITABLE));
  accepted_signal = g_signal_new ("accepted", SKERRY_TYPE_DEVCONTAINER_BANNER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 2, SKERRY_TYPE_SANDBOX, G_TYPE_POINTER);
}

static void
skerry_devcontainer_banner_init (SkerryDevcontainerBanner *self)
{
  GtkWidget *banner = g_object_new (SKERRY_TYPE_BANNER, NULL);

  adw_bin_set_child (ADW_BIN (self), banner);
  g_signal_connect_swapped (banner, "button-clicked", G_CALLBACK (review_clicked_cb), self);

  /* The agent's changes come out through the workspace. The user's are made in another window. */
  self->workspace_signals = g_signal_group_new (SKERRY_TYPE_WORKSPACE);
  g_signal_group_connect_swapped (self->workspace_signals, "changed", G_CALLBACK (look_soon), self);
  self->sandbox_signals = g_signal_group_new (SKERRY_TYPE_SANDBOX);
  g_signal_group_connect_swapped (self->sandbox_signals, "notify::status-label", G_CALLBACK (look_soon), self);
}
