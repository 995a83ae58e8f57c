#include "config.h"

#include "ui/chat/composer/skerry-context-meter.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/skerry-amounts.h"

#define NEARLY_FULL 0.8

struct _SkerryContextMeter
{
  SkerryChatPane parent_instance;

  GtkMenuButton *button;
  GtkProgressBar *bar;
  GtkLabel *percent;
  GtkLabel *figures;
  GtkWidget *compact_button;
};

G_DEFINE_FINAL_TYPE (SkerryContextMeter, skerry_context_meter, SKERRY_TYPE_CHAT_PANE)

static void
skerry_context_meter_update (SkerryChatPane *pane, SkerryConversation *conversation)
{
  SkerryContextMeter *self = SKERRY_CONTEXT_METER (pane);
  SkerryChatSession *session = skerry_conversation_get_session (conversation);
  const SkerryChatModel *model = skerry_conversation_get_model (conversation);
  guint64 used = session ? skerry_chat_history_get_context (skerry_chat_session_get_history (session)) : 0;

  gtk_widget_set_visible (GTK_WIDGET (self->button), used > 0 && model != NULL);
  if (used == 0 || model == NULL)
    return;

  SkerryChatCatalog *catalog = skerry_chat_state_get_catalog (skerry_conversation_get_state (conversation));
  double size = model->context > 0 ? (double) model->context : INFINITY;
  double share = MIN ((double) used / size, 1);
  g_autofree char *figures = skerry_format_share ((double) used, size, SKERRY_UNIT_TOKENS);
  g_autofree char *name = g_strdup_printf (_ ("Context: %s"), figures);
  /* Translators: a percentage. */
  g_autofree char *percent = model->context > 0 ? g_strdup_printf (_ ("%d%%"), (int) (share * 100)) : g_strdup (name);

  gtk_widget_set_visible (self->compact_button,
                          skerry_chat_catalog_find_command (catalog, "/" SKERRY_CHAT_COMPACT, NULL) != NULL);
  if (g_str_equal (figures, gtk_label_get_text (self->figures)))
    return;
  gtk_label_set_text (self->figures, figures);
  gtk_label_set_text (self->percent, percent);
  gtk_widget_set_visible (GTK_WIDGET (self->bar), model->context > 0);
  gtk_progress_bar_set_fraction (self->bar, share);
  (share >= NEARLY_FULL ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (GTK_WIDGET (self->percent),
                                                                                   "warning");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->button), name);
  skerry_chat_set_accessible_name (self->button, name);
}

static void
compact_cb (SkerryContextMeter *self)
{
  gtk_menu_button_popdown (self->button);
  skerry_conversation_send_text (skerry_chat_pane_get_conversation (self), "/" SKERRY_CHAT_COMPACT);
}

static void
skerry_context_meter_class_init (SkerryContextMeterClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  SKERRY_CHAT_PANE_CLASS (klass)->update = skerry_context_meter_update;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-context-meter.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryContextMeter, button);
  gtk_widget_class_bind_template_child (widget_class, SkerryContextMeter, bar);
  gtk_widget_class_bind_template_child (widget_class, SkerryContextMeter, percent);
  gtk_widget_class_bind_template_child (widget_class, SkerryContextMeter, figures);
  gtk_widget_class_bind_template_child (widget_class, SkerryContextMeter, compact_button);
  gtk_widget_class_bind_template_callback (widget_class, compact_cb);
}

static void
skerry_context_meter_init (SkerryContextMeter *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
