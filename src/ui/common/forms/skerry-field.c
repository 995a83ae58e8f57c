#include "ui/common/forms/skerry-field.h"

#include "ui/common/rows/skerry-content-row.h"

#define ERROR_ROW_KEY "skerry-error-row"
#define INPUT_KEY "skerry-input"
/* Room to show around a field that is scrolled to, enough for its error. */
#define SCROLL_MARGIN 96

static gpointer
get_input (gpointer row)
{
  gpointer input = g_object_get_data (row, INPUT_KEY);

  return input != NULL ? input : row;
}

/* What has the "text" property and the "changed" signal, or NULL. */
static gpointer
get_text_holder (gpointer row)
{
  gpointer input = get_input (row);

  if (GTK_IS_TEXT_VIEW (input))
    return gtk_text_view_get_buffer (input);
  return GTK_IS_EDITABLE (input) ? input : NULL;
}

void
skerry_field_set_input (GtkWidget *row, GtkWidget *input)
{
  g_object_set_data (G_OBJECT (row), INPUT_KEY, input);
}

void
skerry_field_set_text (gpointer row, const char *text)
{
  g_object_set (get_text_holder (row), "text", text != NULL ? text : "", NULL);
}

char *
skerry_field_dup_text (gpointer row)
{
  char *text = NULL;

  g_object_get (get_text_holder (row), "text", &text, NULL);
  return text;
}

void
skerry_field_set_editable (gpointer row, gboolean editable)
{
  g_object_set (get_input (row), get_text_holder (row) != NULL ? "editable" : "sensitive", editable, NULL);
}

void
skerry_field_watch (gpointer row, GCallback callback, gpointer object)
{
  g_signal_connect_object (get_text_holder (row), "changed", callback, object, G_CONNECT_SWAPPED);
}

static void
describe (GtkWidget *row, const char *message)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  message != NULL ? message : "", -1);
  gtk_accessible_update_state (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_STATE_INVALID,
                               message != NULL ? GTK_ACCESSIBLE_INVALID_TRUE : GTK_ACCESSIBLE_INVALID_FALSE, -1);
}

static void
edited_cb (GtkWidget *row)
{
  skerry_field_set_error (row, NULL);
}

void
skerry_field_set_error (GtkWidget *row, const char *message)
{
  GtkListBox *list = GTK_LIST_BOX (gtk_widget_get_parent (row));
  GtkWidget *error_row = g_object_steal_data (G_OBJECT (row), ERROR_ROW_KEY);
  GtkWidget *expander = gtk_widget_get_ancestor (GTK_WIDGET (list), ADW_TYPE_EXPANDER_ROW);
  GtkWidget *label;

  if (error_row != NULL)
    {
      if (get_text_holder (row) != NULL)
        g_signal_handlers_disconnect_by_func (get_text_holder (row), edited_cb, row);
      gtk_list_box_remove (list, error_row);
      gtk_widget_remove_css_class (row, "error");
    }
  describe (get_input (row), message);
  if (message == NULL)
    return;

  label = g_object_new (GTK_TYPE_LABEL, "label", message, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign",
                        0.0, "lines", 6, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  error_row = g_object_new (SKERRY_TYPE_CONTENT_ROW, "child", label, NULL);
  gtk_widget_add_css_class (error_row, "field-error");
  gtk_list_box_insert (list, error_row, gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row)) + 1);
  g_object_set_data (G_OBJECT (row), ERROR_ROW_KEY, error_row);
  gtk_widget_add_css_class (row, "error");
  if (get_text_holder (row) != NULL)
    skerry_field_watch (row, G_CALLBACK (edited_cb), row);
  if (expander != NULL)
    adw_expander_row_set_expanded (ADW_EXPANDER_ROW (expander), TRUE);
}

gboolean
skerry_field_report (GtkWidget *row, const GError *error)
{
  skerry_field_set_error (row, error != NULL ? error->message : NULL);
  return error == NULL;
}

GtkWidget *
skerry_field_find_error (GtkWidget *widget)
{
  GtkWidget *found = g_object_get_data (G_OBJECT (widget), ERROR_ROW_KEY) != NULL ? widget : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); found == NULL && child != NULL;
       child = gtk_widget_get_next_sibling (child))
    found = skerry_field_find_error (child);
  return found;
}

/* Where a field lies is known only once its page, and its error, have been laid out. */
static gboolean
scroll_to_row_cb (GtkWidget *row, GdkFrameClock *clock, gpointer data)
{
  GtkWidget *viewport = gtk_widget_get_ancestor (row, GTK_TYPE_VIEWPORT);
  int *frames_to_wait = data;
  graphene_rect_t bounds;

  if (--*frames_to_wait > 0)
    return G_SOURCE_CONTINUE;
  if (viewport != NULL && gtk_widget_compute_bounds (row, gtk_viewport_get_child (GTK_VIEWPORT (viewport)), &bounds))
    gtk_adjustment_clamp_page (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (viewport)),
                               bounds.origin.y - SCROLL_MARGIN, bounds.origin.y + bounds.size.height + SCROLL_MARGIN);
  return G_SOURCE_REMOVE;
}

gboolean
skerry_field_focus_error (GtkWidget *widget)
{
  GtkWidget *row = skerry_field_find_error (widget);
  const int frames_to_wait = 2;

  if (row == NULL)
    return FALSE;
  gtk_widget_add_tick_callback (row, scroll_to_row_cb, g_memdup2 (&frames_to_wait, sizeof frames_to_wait), g_free);
  if (!gtk_widget_grab_focus (row))
    gtk_widget_child_focus (row, GTK_DIR_TAB_FORWARD);
  return TRUE;
}

void
skerry_field_clear_errors (GtkWidget *widget)
{
  GtkWidget *row;

  while ((row = skerry_field_find_error (widget)) != NULL)
    skerry_field_set_error (row, NULL);
}

void
skerry_field_read (gpointer editable, char **target)
{
  g_free (*target);
  *target = g_strdup (gtk_editable_get_text (editable));
}

void
skerry_field_read_list (gpointer editable, const char *separators, GStrv *target)
{
  g_auto (GStrv) parts = g_strsplit_set (gtk_editable_get_text (editable), separators, -1);
  g_autoptr (GStrvBuilder) values = g_strv_builder_new ();

  for (char **part = parts; *part != NULL; part++)
    if (*g_strstrip (*part) != '\0')
      g_strv_builder_add (values, *part);
  g_strfreev (*target);
  *target = g_strv_builder_end (values);
}

void
skerry_field_write_list (gpointer editable, const char *separator, GStrv values)
{
  g_autofree char *text = g_strjoinv (separator, values);

  gtk_editable_set_text (editable, text);
}
