#include "ui/detail/skerry-lazy-tab.h"

#include "sandboxes/skerry-sandbox.h"
#include "ui/common/focus/skerry-focus.h"

struct _SkerryLazyTab
{
  AdwBin parent_instance;
  GType view_type;
  SkerrySandbox *sandbox;
};

G_DEFINE_FINAL_TYPE (SkerryLazyTab, skerry_lazy_tab, ADW_TYPE_BIN)

enum
{
  PROP_VIEW_TYPE = 1,
  PROP_SANDBOX,
};

static GtkWidget *
ensure_view (SkerryLazyTab *self)
{
  if (adw_bin_get_child (ADW_BIN (self)) == NULL)
    {
      adw_bin_set_child (ADW_BIN (self), g_object_new (self->view_type, NULL));
      g_object_set (adw_bin_get_child (ADW_BIN (self)), "sandbox", self->sandbox, NULL);
    }
  return adw_bin_get_child (ADW_BIN (self));
}

static void
skerry_lazy_tab_map (GtkWidget *widget)
{
  ensure_view (SKERRY_LAZY_TAB (widget));
  GTK_WIDGET_CLASS (skerry_lazy_tab_parent_class)->map (widget);
}

static gboolean
skerry_lazy_tab_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (ensure_view (SKERRY_LAZY_TAB (widget)));
}

static void
skerry_lazy_tab_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryLazyTab *self = SKERRY_LAZY_TAB (object);
  GtkWidget *view = adw_bin_get_child (ADW_BIN (self));

  if (id == PROP_VIEW_TYPE)
    self->view_type = g_value_get_gtype (value);
  else if (g_set_object (&self->sandbox, g_value_get_object (value)) && view != NULL)
    g_object_set (view, "sandbox", self->sandbox, NULL);
}

static void
skerry_lazy_tab_dispose (GObject *object)
{
  g_clear_object (&SKERRY_LAZY_TAB (object)->sandbox);
  G_OBJECT_CLASS (skerry_lazy_tab_parent_class)->dispose (object);
}

static void
skerry_lazy_tab_class_init (SkerryLazyTabClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = skerry_lazy_tab_set_property;
  object_class->dispose = skerry_lazy_tab_dispose;
  GTK_WIDGET_CLASS (klass)->map = skerry_lazy_tab_map;
  GTK_WIDGET_CLASS (klass)->grab_focus = skerry_lazy_tab_grab_focus;
  GTK_WIDGET_CLASS (klass)->focus = skerry_bin_focus_child;
  g_object_class_install_property (object_class, PROP_VIEW_TYPE,
                                   g_param_spec_gtype ("view-type", NULL, NULL, GTK_TYPE_WIDGET, G_PARAM_WRITABLE));
  g_object_class_install_property (object_class, PROP_SANDBOX,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_WRITABLE));
}

static void
skerry_lazy_tab_init (SkerryLazyTab *self)
{
}
