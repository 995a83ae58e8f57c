#include "config.h"

#include "ui/network/skerry-visit-row.h"

#include <glib/gi18n.h>

#include "base/skerry-times.h"
#include "gateway/guard/skerry-host-answers.h"

struct _SkerryVisitRow
{
  AdwActionRow parent_instance;

  GtkLabel *verdict_label;
  GtkMenuButton *menu_button;
  GMenuModel *menu;

  SkerryHostVisit *visit;
  SkerryGuard *guard;
};

G_DEFINE_FINAL_TYPE (SkerryVisitRow, skerry_visit_row, ADW_TYPE_ACTION_ROW)

static const char *
get_style (SkerryVerdict verdict)
{
  switch (verdict)
    {
    case SKERRY_VERDICT_ALLOWED:
    case SKERRY_VERDICT_ALLOWED_ONCE:
      return "success";
    case SKERRY_VERDICT_DENIED:
    case SKERRY_VERDICT_PRIVATE:
    case SKERRY_VERDICT_UPLOAD_REFUSED:
      return "error";
    default:
      return "warning";
    }
}

static char *
format_time (GDateTime *time)
{
  return skerry_format_exact_moment (skerry_date_time_to_us (time));
}

static void
update (SkerryVisitRow *self)
{
  guint attempts = skerry_host_visit_get_attempts (self->visit);
  const char *pattern = skerry_host_visit_get_pattern (self->visit);
  const char *style = get_style (skerry_host_visit_get_verdict (self->visit));
  g_autofree char *first = format_time (skerry_host_visit_get_first_time (self->visit));
  g_autofree char *last = format_time (skerry_host_visit_get_last_time (self->visit));
  g_autofree char *sent = g_format_size (skerry_host_visit_get_bytes_sent (self->visit));
  g_autofree char *received = g_format_size (skerry_host_visit_get_bytes_received (self->visit));
  g_autofree char *since = g_strdup_printf (_ ("First tried %s"), first);
  g_autoptr (GString) subtitle = g_string_new (NULL);

  g_string_printf (subtitle,
                   ngettext ("%s · %'u attempt · %s sent · %s received", "%s · %'u attempts · %s sent · %s received",
                             attempts),
                   last, attempts, sent, received);
  if (!g_str_equal (pattern, skerry_host_visit_get_title (self->visit)))
    {
      g_string_append_c (subtitle, '\n');
      g_string_append_printf (subtitle, _ ("Allowing it opens %s"), pattern);
    }
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), subtitle->str);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), since);
  /* A private address needs a rule. */
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "visit.allow-once",
                                 skerry_host_visit_get_verdict (self->visit) != SKERRY_VERDICT_PRIVATE);
  gtk_label_set_text (self->verdict_label, skerry_host_visit_get_verdict_label (self->visit));
  gtk_widget_set_css_classes (GTK_WIDGET (self->verdict_label),
                              (const char *[]){ "verdict", "caption-heading", style, NULL });
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  skerry_host_visit_get_verdict_label (self->visit), -1);
}

static void
answer_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryVisitRow *self = SKERRY_VISIT_ROW (widget);

  skerry_guard_answer (self->guard, self->visit,
                       skerry_host_answer_from_string (g_variant_get_string (parameter, NULL)));
}

/* Hundreds of rows would otherwise each build a popover that nobody opens. */
static void
create_popup_cb (GtkMenuButton *button, gpointer data)
{
  if (gtk_menu_button_get_popover (button) == NULL)
    gtk_menu_button_set_menu_model (button, SKERRY_VISIT_ROW (data)->menu);
}

static void
skerry_visit_row_dispose (GObject *object)
{
  SkerryVisitRow *self = SKERRY_VISIT_ROW (object);

  g_clear_object (&self->visit);
  g_clear_object (&self->guard);

  G_OBJECT_CLASS (skerry_visit_row_parent_class)->dispose (object);
}

static void
skerry_visit_row_class_init (SkerryVisitRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_visit_row_dispose;

  gtk_widget_class_install_action (widget_class, "visit.answer", "s", answer_activated);
  gtk_widget_class_install_action (widget_class, "visit.allow-once", "s", answer_activated);
  gtk_widget_class_install_action (widget_class, "visit.allow-for-sandbox", "s", answer_activated);
  gtk_widget_class_install_action (widget_class, "visit.allow-for-profile", "s", answer_activated);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-visit-row.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryVisitRow, verdict_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryVisitRow, menu_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryVisitRow, menu);
}

static void
skerry_visit_row_init (SkerryVisitRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_create_popup_func (self->menu_button, create_popup_cb, self, NULL);
}

GtkWidget *
skerry_visit_row_new (SkerryHostVisit *visit, SkerryGuard *guard, gboolean of_profile)
{
  SkerryVisitRow *self = g_object_new (SKERRY_TYPE_VISIT_ROW, "title", skerry_host_visit_get_title (visit), NULL);
  g_autofree char *label = g_strdup_printf (_ ("Allow or Deny %s"), skerry_host_visit_get_title (visit));

  self->visit = g_object_ref (visit);
  self->guard = g_object_ref (guard);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->menu_button), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  g_signal_connect_object (visit, "notify", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), of_profile ? "visit.allow-for-sandbox" : "visit.allow-for-profile",
                                 FALSE);
  update (self);
  return GTK_WIDGET (self);
}
