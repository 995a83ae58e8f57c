#include "config.h"

#include "ui/asks/kinds/skerry-devcontainer-ask.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "sandboxes/devcontainer/skerry-devcontainer-offer.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/wizard/environment/skerry-project-notes.h"

/* An agent writes many files in a row, and each look reads the project. */
#define SETTLE_SECONDS 1
#define DECLINED_KEY "skerry-declined-devcontainer"
#define REVIEW_KEY "skerry-review"
#define DIALOG_WIDTH 560
#define DIALOG_HEIGHT 520

struct _SkerryDevcontainerAsk
{
  SkerryAsk parent_instance;

  SkerrySandbox *sandbox;
  SkerryDevcontainerOffer *offer;
  GCancellable *cancellable;
  guint timer;
};

G_DEFINE_FINAL_TYPE (SkerryDevcontainerAsk, skerry_devcontainer_ask, SKERRY_TYPE_ASK)

/* What a dialog shows, which is what it accepts even if the project changes meanwhile. */
typedef struct
{
  SkerryDevcontainerAsk *ask;
  SkerryDevcontainer *devcontainer;
} Review;

static guint accepted_signal;

static const SkerryDevcontainer *
get_accepted (SkerryDevcontainerAsk *self)
{
  return skerry_sandbox_get_spec (self->sandbox)->environment->devcontainer;
}

static gboolean
has_news (SkerryDevcontainerAsk *self)
{
  if (get_accepted (self) == NULL || self->offer == NULL || *self->offer->changed == NULL)
    return FALSE;

  const char *digest = self->offer->current->digest;

  return !g_str_equal (digest, get_accepted (self)->digest) &&
         g_strcmp0 (digest, g_object_get_data (G_OBJECT (self->sandbox), DECLINED_KEY)) != 0 &&
         skerry_sandbox_get_operation (self->sandbox) != SKERRY_OPERATION_EDIT;
}

static void
skerry_devcontainer_ask_describe (SkerryAsk *ask, gboolean in_chat, SkerryAskContent *content)
{
  if (!has_news (SKERRY_DEVCONTAINER_ASK (ask)))
    return;

  content->rank = SKERRY_ASK_RANK_OFFER;
  content->tone = SKERRY_ASK_QUESTION;
  content->title = g_strdup (_ ("The project’s dev container has changed"));
  skerry_ask_content_add_button (content, _ ("Re_view…"), 0, TRUE);
}

static void
found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  SkerryDevcontainerOffer *offer = skerry_devcontainer_offer_find_finish (result, &error);

  if (offer == NULL && skerry_is_cancelled (error))
    return;

  SkerryDevcontainerAsk *self = user_data;

  g_clear_pointer (&self->offer, skerry_devcontainer_offer_free);
  self->offer = offer;
  skerry_ask_changed (self);
}

static void
stop_looking (SkerryDevcontainerAsk *self)
{
  g_clear_handle_id (&self->timer, g_source_remove);
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
}

static void
look (SkerryDevcontainerAsk *self)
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
  SkerryDevcontainerAsk *self = user_data;

  self->timer = 0;
  look (self);
  return G_SOURCE_REMOVE;
}

static void
look_soon (SkerryDevcontainerAsk *self)
{
  skerry_ask_changed (self);
  if (self->timer == 0 && get_accepted (self) != NULL)
    self->timer = g_timeout_add_seconds (SETTLE_SECONDS, settled_cb, self);
}

static void
review_free (gpointer data)
{
  Review *review = data;

  g_object_unref (review->ask);
  skerry_devcontainer_free (review->devcontainer);
  g_free (review);
}

static void
rebuild_clicked_cb (GtkWidget *button, Review *review)
{
  g_signal_emit (review->ask, accepted_signal, 0, review->ask->sandbox, review->devcontainer);
  skerry_dialog_close (button);
}

static void
decline_clicked_cb (GtkWidget *button, Review *review)
{
  g_object_set_data_full (G_OBJECT (review->ask->sandbox), DECLINED_KEY, g_strdup (review->devcontainer->digest),
                          g_free);
  skerry_ask_changed (review->ask);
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
skerry_devcontainer_ask_respond (SkerryAsk *ask, int response, GtkWidget *widget)
{
  SkerryDevcontainerAsk *self = SKERRY_DEVCONTAINER_ASK (ask);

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

  *review = (Review){ g_object_ref (self), skerry_devcontainer_copy (self->offer->current) };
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
  skerry_dialog_present (widget, _ ("Changed Dev Container"), content, DIALOG_WIDTH, DIALOG_HEIGHT);
}

static void
skerry_devcontainer_ask_finalize (GObject *object)
{
  SkerryDevcontainerAsk *self = SKERRY_DEVCONTAINER_ASK (object);

  stop_looking (self);
  g_clear_pointer (&self->offer, skerry_devcontainer_offer_free);
  g_object_unref (self->sandbox);
  G_OBJECT_CLASS (skerry_devcontainer_ask_parent_class)->finalize (object);
}

static void
skerry_devcontainer_ask_class_init (SkerryDevcontainerAskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_devcontainer_ask_finalize;
  SKERRY_ASK_CLASS (klass)->describe = skerry_devcontainer_ask_describe;
  SKERRY_ASK_CLASS (klass)->respond = skerry_devcontainer_ask_respond;
  accepted_signal = g_signal_new ("accepted", SKERRY_TYPE_DEVCONTAINER_ASK, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 2, SKERRY_TYPE_SANDBOX, G_TYPE_POINTER);
}

static void
skerry_devcontainer_ask_init (SkerryDevcontainerAsk *self)
{
}

SkerryAsk *
skerry_devcontainer_ask_new (SkerrySandbox *sandbox, GtkWindow *window)
{
  SkerryDevcontainerAsk *self = g_object_new (SKERRY_TYPE_DEVCONTAINER_ASK, NULL);

  self->sandbox = g_object_ref (sandbox);
  /* The agent's changes come out through the workspace. The user's are made in another window. */
  g_signal_connect_object (skerry_sandbox_get_workspace (sandbox), "changed", G_CALLBACK (look_soon), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (window, "notify::is-active", G_CALLBACK (look_soon), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandbox, "notify::status-label", G_CALLBACK (look_soon), self, G_CONNECT_SWAPPED);
  look (self);
  return SKERRY_ASK (self);
}
