#include "config.h"

#include "ui/setup/skerry-script-badge.h"

#include <glib/gi18n.h>

#include "sandboxes/setup/skerry-setup.h"
#include "ui/common/skerry-widgets.h"

struct _SkerryScriptBadge
{
  AdwBin parent_instance;

  GtkWidget *button;
  GtkLabel *label;
  GSignalGroup *setup_signals;
};

G_DEFINE_FINAL_TYPE (SkerryScriptBadge, skerry_script_badge, ADW_TYPE_BIN)

static void
update (SkerryScriptBadge *self)
{
  /* The first that either script is in is shown. */
  static const struct
  {
    SkerryScriptState state;
    const char *style;
  } looks[] = { { SKERRY_SCRIPT_RUNNING, "accent" },
                { SKERRY_SCRIPT_FAILED, "error" },
                { SKERRY_SCRIPT_WAITING, NULL } };
  g_autoptr (SkerrySetup) setup = g_signal_group_dup_target (self->setup_signals);
  SkerryScript *script = NULL;

  for (gsize i = 0; setup != NULL && script == NULL && i < G_N_ELEMENTS (looks); i++)
    {
      script = skerry_setup_find_script (setup, looks[i].state);
      if (script == NULL)
        continue;

      SkerryScriptKind kind = skerry_script_get_kind (script);

      skerry_show_badge (self->label, skerry_script_state_get_label (looks[i].state, kind), looks[i].style);
      skerry_widget_name (self->button, "%s", gtk_label_get_text (self->label));
      gtk_actionable_set_action_name (GTK_ACTIONABLE (self->button),
                                      kind == SKERRY_SCRIPT_SETUP ? "detail.show-setup" : "detail.show-check");
    }
  gtk_widget_set_visible (GTK_WIDGET (self), script != NULL);
}

static void
skerry_script_badge_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryScriptBadge *self = SKERRY_SCRIPT_BADGE (object);
  SkerrySandbox *sandbox = g_value_get_object (value);

  g_signal_group_set_target (self->setup_signals, sandbox != NULL ? skerry_setup_get (sandbox) : NULL);
  update (self);
}

static void
skerry_script_badge_dispose (GObject *object)
{
  g_clear_object (&SKERRY_SCRIPT_BADGE (object)->setup_signals);
  G_OBJECT_CLASS (skerry_script_badge_parent_class)->dispose (object);
}

static void
skerry_script_badge_class_init (SkerryScriptBadgeClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = skerry_script_badge_set_property;
  object_class->dispose = skerry_script_badge_dispose;
  g_object_class_install_property (object_class, 1,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_WRITABLE));
}

static void
skerry_script_badge_init (SkerryScriptBadge *self)
{
  self->label = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", 13, NULL);
  self->button = g_object_new (GTK_TYPE_BUTTON, "child", self->label, "valign", GTK_ALIGN_CENTER, "has-frame", FALSE,
                               "tooltip-text", _ ("Show Log"), NULL);
  gtk_widget_add_css_class (self->button, "script-badge");
  adw_bin_set_child (ADW_BIN (self), self->button);
  self->setup_signals = g_signal_group_new (SKERRY_TYPE_SETUP);
  g_signal_group_connect_swapped (self->setup_signals, "changed", G_CALLBACK (update), self);
  update (self);
}
