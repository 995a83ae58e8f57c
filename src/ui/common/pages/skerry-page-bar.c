#include "ui/common/pages/skerry-page-bar.h"

#include "ui/common/skerry-widgets.h"

#include <glib/gi18n.h>

struct _SkerryPageBar
{
  GtkBox parent_instance;
  GtkLabel *title;
  GtkLabel *subtitle;
};

G_DEFINE_FINAL_TYPE (SkerryPageBar, skerry_page_bar, GTK_TYPE_BOX)

enum
{
  PROP_TITLE = 1,
  PROP_SUBTITLE,
  PROP_BACK_ACTION,
};

static void
add_back_button (SkerryPageBar *self, const char *action)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "go-previous-symbolic", "action-name", action,
                                    "tooltip-text", _ ("Back"), "valign", GTK_ALIGN_CENTER, NULL);

  skerry_widget_name (button, "%s", _ ("Back"));
  gtk_widget_add_css_class (GTK_WIDGET (self), "with-back");
  gtk_box_prepend (GTK_BOX (self), button);
}

static void
skerry_page_bar_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryPageBar *self = SKERRY_PAGE_BAR (object);

  if (id == PROP_BACK_ACTION)
    add_back_button (self, g_value_get_string (value));
  else
    skerry_show_text (id == PROP_TITLE ? self->title : self->subtitle, g_value_get_string (value));
}

static void
skerry_page_bar_class_init (SkerryPageBarClass *klass)
{
  GParamSpec *properties[] = {
    [PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, G_PARAM_WRITABLE),
    [PROP_SUBTITLE] = g_param_spec_string ("subtitle", NULL, NULL, NULL, G_PARAM_WRITABLE),
    [PROP_BACK_ACTION] = g_param_spec_string ("back-action", NULL, NULL, NULL, G_PARAM_WRITABLE),
  };

  G_OBJECT_CLASS (klass)->set_property = skerry_page_bar_set_property;
  for (guint id = 1; id < G_N_ELEMENTS (properties); id++)
    g_object_class_install_property (G_OBJECT_CLASS (klass), id, properties[id]);
}

static GtkLabel *
add_label (GtkBox *box, const char *style)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, "single-line-mode",
                                   TRUE, "visible", FALSE, NULL);

  gtk_widget_add_css_class (label, style);
  gtk_box_append (box, label);
  return GTK_LABEL (label);
}

static void
skerry_page_bar_init (SkerryPageBar *self)
{
  GtkBox *titles = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", TRUE, "valign",
                                 GTK_ALIGN_CENTER, NULL);

  self->title = add_label (titles, "title-4");
  self->subtitle = add_label (titles, "caption");
  gtk_widget_add_css_class (GTK_WIDGET (self->subtitle), "dim-label");
  gtk_widget_add_css_class (GTK_WIDGET (self), "toolbar");
  gtk_widget_add_css_class (GTK_WIDGET (self), "page-bar");
  gtk_widget_add_css_class (GTK_WIDGET (self), "underlined");
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (titles));
}
