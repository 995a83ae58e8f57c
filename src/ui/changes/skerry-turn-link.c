#include "config.h"

#include "ui/changes/skerry-turn-link.h"

#include <glib/gi18n.h>

#include "base/skerry-values.h"
#include "sandboxes/changes/skerry-changes.h"
#include "service/skerry-service.h"
#include "ui/common/skerry-toast.h"

/* The tab may not exist yet, so the request waits for it on the sandbox. */
#define REQUEST_KEY "skerry-requested-turn"

struct _SkerryTurnLink
{
  GtkButton parent_instance;

  char *sandbox_id;
  guint checkpoint;
};

G_DEFINE_FINAL_TYPE (SkerryTurnLink, skerry_turn_link, GTK_TYPE_BUTTON)

/* The tab shows the newest turn in place of one that has expired, which must not pass for it. */
static void
listed_cb (GObject *history, GAsyncResult *result, gpointer checkpoint)
{
  g_autoptr (GPtrArray) checkpoints = skerry_history_list_finish (SKERRY_HISTORY (history), result, NULL);
  GtkWindow *window = gtk_application_get_active_window (GTK_APPLICATION (g_application_get_default ()));

  if (checkpoints == NULL || window == NULL)
    return;
  for (guint i = 0; i < checkpoints->len; i++)
    if (((SkerryCheckpoint *) checkpoints->pdata[i])->id == GPOINTER_TO_UINT (checkpoint))
      return;
  skerry_toast (GTK_WIDGET (window), _ ("That turn’s changes are no longer kept"));
}

static void
skerry_turn_link_clicked (GtkButton *button)
{
  SkerryTurnLink *self = SKERRY_TURN_LINK (button);
  SkerryService *service = skerry_service_get_default ();
  SkerrySandbox *sandbox = skerry_sandboxes_find (skerry_service_get_sandboxes (service), self->sandbox_id);

  if (sandbox == NULL)
    return;
  g_object_set_data (G_OBJECT (sandbox), REQUEST_KEY, GUINT_TO_POINTER (self->checkpoint));
  skerry_history_list_async (skerry_changes_get_history (skerry_service_get_changes (service), sandbox), NULL,
                             listed_cb, GUINT_TO_POINTER (self->checkpoint));
  gtk_widget_activate_action (GTK_WIDGET (self), "app.show-sandbox", "(ss)", self->sandbox_id, "changes");
}

guint
skerry_turn_link_take_request (SkerrySandbox *sandbox)
{
  return sandbox != NULL ? GPOINTER_TO_UINT (g_object_steal_data (G_OBJECT (sandbox), REQUEST_KEY)) : 0;
}

void
skerry_turn_link_set (SkerryTurnLink *self, const char *sandbox_id, guint checkpoint, const char *label)
{
  skerry_take_string (&self->sandbox_id, g_strdup (sandbox_id));
  self->checkpoint = checkpoint;
  if (label != NULL && g_strcmp0 (gtk_button_get_label (GTK_BUTTON (self)), label) != 0)
    gtk_button_set_label (GTK_BUTTON (self), label);
  gtk_widget_set_visible (GTK_WIDGET (self), label != NULL);
}

static void
skerry_turn_link_finalize (GObject *object)
{
  g_free (SKERRY_TURN_LINK (object)->sandbox_id);
  G_OBJECT_CLASS (skerry_turn_link_parent_class)->finalize (object);
}

static void
skerry_turn_link_class_init (SkerryTurnLinkClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_turn_link_finalize;
  GTK_BUTTON_CLASS (klass)->clicked = skerry_turn_link_clicked;
}

static void
skerry_turn_link_init (SkerryTurnLink *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  gtk_button_set_has_frame (GTK_BUTTON (self), FALSE);
  gtk_widget_add_css_class (widget, "turn-link");
  gtk_widget_set_valign (widget, GTK_ALIGN_CENTER);
  gtk_widget_set_cursor_from_name (widget, "pointer");
  gtk_widget_set_tooltip_text (widget, _ ("Show in Changes"));
}

GtkWidget *
skerry_turn_link_new (void)
{
  return g_object_new (SKERRY_TYPE_TURN_LINK, "visible", FALSE, NULL);
}
