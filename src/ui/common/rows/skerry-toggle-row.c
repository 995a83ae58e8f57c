#include "ui/common/rows/skerry-toggle-row.h"

struct _SkerryToggleRow
{
  SkerryControlRow parent_instance;

  gboolean active;
};

enum
{
  PROP_ACTIVE = 1,
  PROP_IS_SWITCH,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (SkerryToggleRow, skerry_toggle_row, SKERRY_TYPE_CONTROL_ROW)

static void
add_toggle (SkerryToggleRow *self, gboolean is_switch)
{
  AdwActionRow *row = ADW_ACTION_ROW (self);
  GtkWidget *toggle = is_switch ? gtk_switch_new () : gtk_check_button_new ();

  gtk_widget_set_valign (toggle, GTK_ALIGN_CENTER);
  g_object_bind_property (self, "active", toggle, "active", G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  (is_switch ? adw_action_row_add_suffix : adw_action_row_add_prefix) (row, toggle);
  adw_action_row_set_activatable_widget (row, toggle);
}

/* The toggle is what tells a screen reader the state. */
static gboolean
skerry_toggle_row_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (adw_action_row_get_activatable_widget (ADW_ACTION_ROW (widget)));
}

static void
skerry_toggle_row_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, SKERRY_TOGGLE_ROW (object)->active);
}

static void
skerry_toggle_row_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  (id == PROP_ACTIVE ? skerry_toggle_row_set_active : add_toggle) (SKERRY_TOGGLE_ROW (object),
                                                                   g_value_get_boolean (value));
}

static void
skerry_toggle_row_class_init (SkerryToggleRowClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = skerry_toggle_row_get_property;
  object_class->set_property = skerry_toggle_row_set_property;
  GTK_WIDGET_CLASS (klass)->grab_focus = skerry_toggle_row_grab_focus;

  properties[PROP_ACTIVE] =
      g_param_spec_boolean ("active", NULL, NULL, FALSE, G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY);
  properties[PROP_IS_SWITCH] =
      g_param_spec_boolean ("is-switch", NULL, NULL, FALSE, G_PARAM_WRITABLE | G_PARAM_CONSTRUCT_ONLY);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
skerry_toggle_row_init (SkerryToggleRow *self)
{
  adw_preferences_row_set_use_markup (ADW_PREFERENCES_ROW (self), FALSE);
}

SkerryToggleRow *
skerry_toggle_row_new (const char *title, const char *subtitle)
{
  SkerryToggleRow *self = g_object_new (SKERRY_TYPE_TOGGLE_ROW, NULL);

  /* During construction the labels may still parse markup. */
  g_object_set (self, "title", title, "subtitle", subtitle, NULL);
  return self;
}

gboolean
skerry_toggle_row_get_active (SkerryToggleRow *self)
{
  return self->active;
}

void
skerry_toggle_row_set_active (SkerryToggleRow *self, gboolean active)
{
  if (self->active == !!active)
    return;
  self->active = !!active;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ACTIVE]);
}
