#include "driver.h"

#include <gio/gunixinputstream.h>
#include <stdio.h>

#include "ui/compat/skerry-dialogs.h"

/* Returns whether it could be done to @widget. */
typedef gboolean (*Deed) (GtkWidget *widget, const char *text);

static GDataInputStream *input;
static GtkWidget *main_window;

static gboolean
activate_action (GtkWidget *widget, const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, " ", 2);
  g_autoptr (GVariant) parameter = words[1] ? g_variant_ref_sink (g_variant_new_string (words[1])) : NULL;

  return gtk_widget_activate_action_variant (widget, words[0], parameter);
}

static gboolean
has_text (GtkWidget *widget, const char *text)
{
  const char *own =
      GTK_IS_LABEL (widget) ? gtk_label_get_text (GTK_LABEL (widget)) : gtk_widget_get_tooltip_text (widget);

  return own != NULL && g_pattern_match_simple (text, own);
}

static gboolean
press (GtkWidget *widget, const char *text)
{
  if (!has_text (widget, text) || !gtk_widget_is_sensitive (widget))
    return FALSE;

  while (widget != NULL && !GTK_IS_BUTTON (widget) && !GTK_IS_LIST_BOX_ROW (widget))
    widget = gtk_widget_get_parent (widget);
  /* Activating a button would show it pressed for a quarter of a second. */
  if (GTK_IS_BUTTON (widget))
    g_signal_emit_by_name (widget, "clicked");
  else if (widget != NULL)
    gtk_widget_activate (widget);
  return widget != NULL;
}

static gboolean
dismiss (GtkWidget *widget, const char *text)
{
  if (!has_text (widget, text) || GTK_WIDGET (gtk_widget_get_root (widget)) == main_window)
    return FALSE;
  skerry_dialog_close (widget);
  return TRUE;
}

static gboolean
fill (GtkWidget *widget, const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, " ", 2);

  if (GTK_IS_LABEL (widget) || g_strcmp0 (gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget)), words[0]) != 0)
    return FALSE;
  if (GTK_IS_EDITABLE (widget))
    gtk_editable_set_text (GTK_EDITABLE (widget), words[1] ?: "");
  else
    gtk_text_buffer_set_text (gtk_text_view_get_buffer (GTK_TEXT_VIEW (widget)), words[1], -1);
  return TRUE;
}

static gboolean
try_within (GtkWidget *widget, Deed deed, const char *text)
{
  if (!gtk_widget_get_mapped (widget) && deed != fill)
    return FALSE;
  if (deed (widget, text))
    return TRUE;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child; child = gtk_widget_get_next_sibling (child))
    if (try_within (child, deed, text))
      return TRUE;
  return FALSE;
}

static gboolean
obey (const char *line)
{
  static const struct
  {
    const char *verb;
    Deed deed;
  } deeds[] = {
    { "do ", activate_action }, { "find ", has_text }, { "press ", press }, { "dismiss ", dismiss }, { "fill ", fill },
  };
  GListModel *windows = gtk_window_get_toplevels ();
  /* A dialog covers the windows before it. */
  g_autoptr (GtkWidget) top = g_list_model_get_item (windows, g_list_model_get_n_items (windows) - 1);

  for (gsize i = 0; i < G_N_ELEMENTS (deeds); i++)
    if (g_str_has_prefix (line, deeds[i].verb))
      return try_within (top, deeds[i].deed, line + strlen (deeds[i].verb));
  return FALSE;
}

static void read_line (void);

static void
answer_cb (gpointer done)
{
  printf ("done %d\n", GPOINTER_TO_INT (done));
  read_line ();
}

static gboolean
tick_cb (GtkWidget *window, GdkFrameClock *clock, gpointer done)
{
  g_idle_add_once (answer_cb, done);
  return G_SOURCE_REMOVE;
}

static void
line_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree char *line = g_data_input_stream_read_line_finish (input, result, NULL, NULL);

  if (line != NULL)
    gtk_widget_add_tick_callback (main_window, tick_cb, GINT_TO_POINTER (obey (line)), NULL);
}

static void
read_line (void)
{
  g_data_input_stream_read_line_async (input, G_PRIORITY_DEFAULT, NULL, line_read_cb, NULL);
}

void
driver_start (GtkWidget *window)
{
  g_autoptr (GInputStream) standard_input = g_unix_input_stream_new (fileno (stdin), FALSE);

  main_window = window;
  input = g_data_input_stream_new (standard_input);
  read_line ();
}
