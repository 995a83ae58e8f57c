#include "ui/logs/skerry-log-rows.h"

#include "base/skerry-times.h"
#include "ui/common/style/skerry-style.h"
#include "ui/common/text/skerry-console.h"
#include "ui/compat/skerry-desktop.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/logs/skerry-log-model.h"

#include <glib/gi18n.h>

#define MAX_SHOWN_CHARACTERS 400

/* A list view measures 200 rows for every batch of lines. With labels, which lay their text out several times to find
 * their smallest width, a flood of lines would stall the window. */
struct _SkerryLogRow
{
  GtkWidget parent_instance;
  char *time;
  char *message;
  int cell_width;
  int cell_height;
};

G_DEFINE_FINAL_TYPE (SkerryLogRow, skerry_log_row, GTK_TYPE_WIDGET)

static char *
format_time (const SkerryLogLine *line)
{
  return skerry_format_exact_moment (line->time / 1000);
}

static char *
shorten (const SkerryLogLine *line)
{
  const char *end = line->message;

  for (int i = 0; i < MAX_SHOWN_CHARACTERS && *end != '\0'; i++)
    end = g_utf8_next_char (end);
  return g_strdup_printf ("%.*s%s", (int) (end - line->message), line->message, *end != '\0' ? "…" : "");
}

static int
get_time_width (SkerryLogRow *self)
{
  return (int) (g_utf8_strlen (self->time, -1) + 1) * self->cell_width;
}

static PangoLayout *
lay_out_message (SkerryLogRow *self, int row_width)
{
  PangoLayout *layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), self->message);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_wrap (layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_width (layout, MAX (row_width - get_time_width (self), self->cell_width) * PANGO_SCALE);
  return layout;
}

static GtkSizeRequestMode
skerry_log_row_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
skerry_log_row_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
                        int *minimum_baseline, int *natural_baseline)
{
  SkerryLogRow *self = SKERRY_LOG_ROW (widget);
  g_autoptr (PangoLayout) layout = NULL;

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    return;

  if (self->cell_width == 0)
    {
      g_autoptr (PangoLayout) cell = gtk_widget_create_pango_layout (widget, "0");

      pango_layout_get_pixel_size (cell, &self->cell_width, &self->cell_height);
    }

  *minimum = self->cell_height;
  /* The font is monospaced, and no character is wider than its bytes, tabs aside. */
  if (for_size >= 0 && (get_time_width (self) + (int) strlen (self->message) * self->cell_width > for_size ||
                        strchr (self->message, '\t') != NULL))
    {
      layout = lay_out_message (self, for_size);
      pango_layout_get_pixel_size (layout, NULL, minimum);
    }
  *natural = *minimum = MAX (*minimum, self->cell_height);
}

static void
skerry_log_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  SkerryLogRow *self = SKERRY_LOG_ROW (widget);
  g_autoptr (PangoLayout) time = gtk_widget_create_pango_layout (widget, self->time);
  g_autoptr (PangoLayout) message = lay_out_message (self, gtk_widget_get_width (widget));
  GdkRGBA color, dim;

  skerry_widget_get_color (widget, &color);
  dim = color;
  dim.alpha *= SKERRY_DIM_OPACITY;
  gtk_snapshot_append_layout (snapshot, time, &dim);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (get_time_width (self), 0));
  gtk_snapshot_append_layout (snapshot, message, &color);
}

static void
skerry_log_row_system_setting_changed (GtkWidget *widget, GtkSystemSetting setting)
{
  SKERRY_LOG_ROW (widget)->cell_width = 0;
  gtk_widget_queue_resize (widget);
  GTK_WIDGET_CLASS (skerry_log_row_parent_class)->system_setting_changed (widget, setting);
}

static void
skerry_log_row_finalize (GObject *object)
{
  g_free (SKERRY_LOG_ROW (object)->time);
  g_free (SKERRY_LOG_ROW (object)->message);
  G_OBJECT_CLASS (skerry_log_row_parent_class)->finalize (object);
}

static void
skerry_log_row_class_init (SkerryLogRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_log_row_finalize;
  widget_class->get_request_mode = skerry_log_row_get_request_mode;
  widget_class->measure = skerry_log_row_measure;
  widget_class->snapshot = skerry_log_row_snapshot;
  widget_class->system_setting_changed = skerry_log_row_system_setting_changed;
}

static void
skerry_log_row_init (SkerryLogRow *self)
{
  self->time = g_strdup ("");
  self->message = g_strdup ("");
}

static void
setup_cb (GtkListItemFactory *factory, GtkListItem *item)
{
  gtk_list_item_set_child (item, g_object_new (skerry_log_row_get_type (), NULL));
}

static void
bind_cb (GtkListItemFactory *factory, GtkListItem *item)
{
  const SkerryLogLine *line = skerry_log_item_get_line (gtk_list_item_get_item (item));
  GtkWidget *widget = gtk_list_item_get_child (item);
  SkerryLogRow *self = SKERRY_LOG_ROW (widget);

  g_free (self->time);
  g_free (self->message);
  self->time = format_time (line);
  self->message = shorten (line);
  gtk_widget_queue_resize (widget);
  gtk_accessible_update_property (GTK_ACCESSIBLE (gtk_widget_get_parent (widget)), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  self->message, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, self->time, -1);
}

GtkListItemFactory *
skerry_log_rows_new (void)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();

  g_signal_connect (factory, "setup", G_CALLBACK (setup_cb), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cb), NULL);
  return factory;
}

void
skerry_log_rows_present (GtkWidget *parent, const SkerryLogLine *line)
{
  SkerryConsole *console = g_object_new (SKERRY_TYPE_CONSOLE, "label", _ ("Log Line"), NULL);
  g_autofree char *time = format_time (line);

  skerry_console_append (console, line->message);
  skerry_dialog_present (parent, time, GTK_WIDGET (console), 560, 400);
}
