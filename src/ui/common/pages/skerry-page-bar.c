#include "ui/common/pages/skerry-page-bar.h"

#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-split-view.h"

#include <glib/gi18n.h>

#define NOTICES_KEY "skerry-notices"

struct _SkerryPageBar
{
  GtkBox parent_instance;
  AdwHeaderBar *header;
  AdwWindowTitle *title;
  GtkWidget *sidebar_button;
  GtkBox *buttons;
  AdwBin *notices_bin;
  GSignalGroup *split_view_signals; /* It has a target while the bar is on screen. */
};

static void buildable_init (GtkBuildableIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryPageBar, skerry_page_bar, GTK_TYPE_BOX,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_BUILDABLE, buildable_init))

enum
{
  PROP_TITLE = 1,
  PROP_SUBTITLE,
  PROP_BACK_ACTION,
};

static GtkWidget *
add_start_button (SkerryPageBar *self, const char *icon, const char *name, const char *action)
{
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "action-name", action, "tooltip-text", name, NULL);

  skerry_widget_name (button, "%s", name);
  adw_header_bar_pack_start (self->header, button);
  return button;
}

/* Some desktops put the window's controls at the start, where the sidebar has them while it is beside the page. */
static void
update_controls (SkerryPageBar *self, GParamSpec *pspec, SkerrySplitView *split_view)
{
  adw_header_bar_set_show_start_title_buttons (self->header, skerry_split_view_get_collapsed (split_view) ||
                                                                 !skerry_split_view_get_show_sidebar (split_view));
}

static void
skerry_page_bar_map (GtkWidget *widget)
{
  SkerryPageBar *self = SKERRY_PAGE_BAR (widget);
  GtkWidget *split_view = gtk_widget_get_ancestor (widget, SKERRY_TYPE_SPLIT_VIEW);
  GtkWidget *notices = g_object_get_data (G_OBJECT (gtk_widget_get_root (widget)), NOTICES_KEY);

  g_signal_group_set_target (self->split_view_signals, split_view);
  update_controls (self, NULL, SKERRY_SPLIT_VIEW (split_view));
  if (gtk_widget_get_parent (notices) != GTK_WIDGET (self->notices_bin))
    {
      if (gtk_widget_get_parent (notices) != NULL)
        adw_bin_set_child (ADW_BIN (gtk_widget_get_parent (notices)), NULL);
      adw_bin_set_child (self->notices_bin, notices);
    }
  GTK_WIDGET_CLASS (skerry_page_bar_parent_class)->map (widget);
}

static void
skerry_page_bar_unmap (GtkWidget *widget)
{
  g_signal_group_set_target (SKERRY_PAGE_BAR (widget)->split_view_signals, NULL);
  GTK_WIDGET_CLASS (skerry_page_bar_parent_class)->unmap (widget);
}

static void
skerry_page_bar_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryPageBar *self = SKERRY_PAGE_BAR (object);
  const char *text = g_value_get_string (value);

  if (id == PROP_BACK_ACTION)
    add_start_button (self, "go-previous-symbolic", _ ("Back"), text);
  else
    g_object_set (self->title, pspec->name, text != NULL ? text : "", NULL);
}

static void
skerry_page_bar_finalize (GObject *object)
{
  g_object_unref (SKERRY_PAGE_BAR (object)->split_view_signals);
  g_object_unref (SKERRY_PAGE_BAR (object)->title);
  G_OBJECT_CLASS (skerry_page_bar_parent_class)->finalize (object);
}

static void
skerry_page_bar_add_child (GtkBuildable *buildable, GtkBuilder *builder, GObject *child, const char *type)
{
  SkerryPageBar *self = SKERRY_PAGE_BAR (buildable);

  if (g_strcmp0 (type, "title") == 0)
    adw_header_bar_set_title_widget (self->header, GTK_WIDGET (child));
  else if (g_strcmp0 (type, "start") == 0)
    adw_header_bar_pack_start (self->header, GTK_WIDGET (child));
  else
    skerry_page_bar_append (self, GTK_WIDGET (child));
}

static void
buildable_init (GtkBuildableIface *iface)
{
  iface->add_child = skerry_page_bar_add_child;
}

static void
skerry_page_bar_class_init (SkerryPageBarClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  GParamSpec *properties[] = {
    [PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, G_PARAM_WRITABLE),
    [PROP_SUBTITLE] = g_param_spec_string ("subtitle", NULL, NULL, NULL, G_PARAM_WRITABLE),
    [PROP_BACK_ACTION] = g_param_spec_string ("back-action", NULL, NULL, NULL, G_PARAM_WRITABLE),
  };

  object_class->set_property = skerry_page_bar_set_property;
  object_class->finalize = skerry_page_bar_finalize;
  widget_class->map = skerry_page_bar_map;
  widget_class->unmap = skerry_page_bar_unmap;
  for (guint id = 1; id < G_N_ELEMENTS (properties); id++)
    g_object_class_install_property (object_class, id, properties[id]);
  gtk_widget_class_set_css_name (widget_class, "skerry-page-bar");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
skerry_page_bar_init (SkerryPageBar *self)
{
  self->title = g_object_ref_sink (ADW_WINDOW_TITLE (adw_window_title_new ("", "")));
  self->header = g_object_new (ADW_TYPE_HEADER_BAR, "title-widget", self->title, NULL);
  self->sidebar_button = add_start_button (self, "sidebar-show-symbolic", _ ("Sidebar"), "win.sidebar");
  self->buttons = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  self->notices_bin = ADW_BIN (adw_bin_new ());
  self->split_view_signals = g_signal_group_new (SKERRY_TYPE_SPLIT_VIEW);
  g_signal_group_connect_swapped (self->split_view_signals, "notify", G_CALLBACK (update_controls), self);

  adw_header_bar_pack_end (self->header, GTK_WIDGET (self->buttons));
  gtk_widget_add_css_class (GTK_WIDGET (self->header), "flat");
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_widget_set_vexpand (GTK_WIDGET (self), FALSE);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->header));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->notices_bin));
}

void
skerry_page_bar_append (SkerryPageBar *self, GtkWidget *button)
{
  gtk_box_append (self->buttons, button);
}

void
skerry_page_bar_share_notices (GtkWindow *window, GtkWidget *notices)
{
  g_object_set_data (G_OBJECT (window), NOTICES_KEY, notices);
}

gboolean
skerry_page_bar_is_shared_part (GtkWidget *widget)
{
  SkerryPageBar *self = (SkerryPageBar *) gtk_widget_get_ancestor (widget, SKERRY_TYPE_PAGE_BAR);

  return self != NULL &&
         (widget == self->sidebar_button || gtk_widget_is_ancestor (widget, GTK_WIDGET (self->notices_bin)));
}
