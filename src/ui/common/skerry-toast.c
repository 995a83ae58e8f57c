#include "ui/common/skerry-toast.h"

#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

/* A toast has one line, so a longer text also gets a button that shows all of it. */
#define MAX_SHORT_LENGTH 60
#define LAST_SHORT_KEY "skerry-last-short-toast"

static GtkWidget *
find_overlay (GtkWidget *widget)
{
  GtkWidget *overlay = gtk_widget_get_ancestor (widget, ADW_TYPE_TOAST_OVERLAY);
  GtkRoot *root = gtk_widget_get_root (widget);
  GtkWindow *parent = GTK_IS_WINDOW (root) ? gtk_window_get_transient_for (GTK_WINDOW (root)) : NULL;

  if (overlay == NULL && root != NULL)
    overlay = g_object_get_data (parent != NULL ? G_OBJECT (parent) : G_OBJECT (root), SKERRY_TOAST_OVERLAY_KEY);
  return overlay;
}

static void
details_clicked_cb (AdwToast *toast, GtkWidget *overlay)
{
  const SkerryResponse responses[] = { { "close", _ ("_Close") }, { NULL } };

  skerry_alert_async (overlay, _ ("Details"), g_object_get_data (G_OBJECT (toast), "text"), NULL, responses, NULL,
                      NULL);
}

static void
short_dismissed_cb (AdwToast *toast, GObject *overlay)
{
  if (g_object_get_data (overlay, LAST_SHORT_KEY) == toast)
    g_object_set_data (overlay, LAST_SHORT_KEY, NULL);
}

/* A toast that is pushed aside comes back later, when "1 change was accepted" would seem to answer a click on Reject.
 */
static void
replace_short_toast (GtkWidget *overlay, AdwToast *toast)
{
  g_autoptr (AdwToast) previous = g_object_steal_data (G_OBJECT (overlay), LAST_SHORT_KEY);

  if (previous != NULL)
    adw_toast_dismiss (previous);
  g_object_set_data_full (G_OBJECT (overlay), LAST_SHORT_KEY, g_object_ref (toast), g_object_unref);
  g_signal_connect_object (toast, "dismissed", G_CALLBACK (short_dismissed_cb), overlay, 0);
}

void
skerry_toast (GtkWidget *widget, const char *text)
{
  GtkWidget *overlay = find_overlay (widget);
  g_autofree char *markup = g_markup_escape_text (text, -1);
  AdwToast *toast;

  if (overlay == NULL)
    return;

  toast = adw_toast_new (g_strdelimit (markup, "\n", ' '));
  if (g_utf8_strlen (text, -1) > MAX_SHORT_LENGTH)
    {
      adw_toast_set_timeout (toast, 10);
      adw_toast_set_button_label (toast, _ ("_Details"));
      g_object_set_data_full (G_OBJECT (toast), "text", g_strdup (text), g_free);
      g_signal_connect_object (toast, "button-clicked", G_CALLBACK (details_clicked_cb), overlay, 0);
    }
  else
    {
      adw_toast_set_timeout (toast, 3);
      replace_short_toast (overlay, toast);
    }
  /* The newest goes first: it answers what the user has just done. */
  adw_toast_set_priority (toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (overlay), toast);
}

void
skerry_copy_text (GtkWidget *widget, const char *text)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
  skerry_toast (widget, _ ("Copied to clipboard"));
}
