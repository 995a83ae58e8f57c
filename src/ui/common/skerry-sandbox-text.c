#include "ui/common/skerry-sandbox-text.h"

#include "ui/common/skerry-core.h"
#include "ui/common/skerry-widgets.h"

#include <glib/gi18n.h>

char *
skerry_sandbox_dup_display_path (SkerrySandbox *sandbox)
{
  const char *server = skerry_sandbox_get_server_name (sandbox);
  g_autofree char *remote =
      server != NULL ? g_strconcat (server, ":", skerry_sandbox_get_project (sandbox), NULL) : NULL;

  return remote != NULL ? g_utf8_make_valid (remote, -1)
                        : skerry_dup_display_path (skerry_sandbox_get_project (sandbox));
}

const char *
skerry_sandbox_get_server_name (SkerrySandbox *sandbox)
{
  const char *id = skerry_sandbox_get_server (sandbox);
  SkerryServer *server = id != NULL ? skerry_servers_find (skerry_get_servers (), id, NULL) : NULL;

  return server != NULL ? skerry_server_get_name (server) : id;
}

char *
skerry_describe_remote_project (const char *server_name)
{
  return g_strdup_printf (_ ("The project is a folder on %s. This computer’s files and Open Folder are not available."),
                          server_name);
}

char *
skerry_describe_waiting (guint count)
{
  return count > 0 ? g_strdup_printf (ngettext ("%'u file waits", "%'u files wait", count), count) : NULL;
}

static gboolean
tell_whole_text_cb (GtkLabel *label, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  gtk_tooltip_set_text (tooltip, gtk_label_get_text (label));
  return TRUE;
}

void
skerry_show_project (GtkLabel *label, SkerrySandbox *sandbox)
{
  g_autofree char *path = skerry_sandbox_dup_display_path (sandbox);
  const char *slash = strrchr (path, '/');
  const char *last = slash != NULL ? slash + 1 : path;
  g_autofree char *parents = g_strndup (path, last - path);
  g_autofree char *markup =
      g_markup_printf_escaped ("<span alpha='66%%'>%s</span><span weight='600'>%s</span>", parents, last);

  gtk_label_set_markup (label, markup);
  /* Setting a tooltip's text asks the X server where the pointer is, which is slow for hundreds of cards. */
  if (!gtk_widget_get_has_tooltip (GTK_WIDGET (label)))
    g_signal_connect (label, "query-tooltip", G_CALLBACK (tell_whole_text_cb), NULL);
  gtk_widget_set_has_tooltip (GTK_WIDGET (label), TRUE);
}
