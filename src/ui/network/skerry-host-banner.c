#include "config.h"

#include "ui/network/skerry-host-banner.h"

#include <glib/gi18n.h>

#include "ui/common/rows/skerry-content-row.h"
#include "ui/network/skerry-host-answers.h"

/* Answers apply to the ticked hosts, and only a host that comes alone is ticked for the user. So a host that slips in
 * just before a click, or moves up after one, is never allowed unseen. */
struct _SkerryHostBanner
{
  SkerryGuardBin parent_instance;

  GtkRevealer *revealer;
  GtkLabel *heading;
  GtkLabel *detail;
  GtkWidget *all_button;
  GtkButton *here_button;
  GtkWidget *scroller;
  GtkListBox *list;

  GListModel *asks;
  GHashTable *ticked; /* SkerryHostVisit */
  GSignalGroup *lone_visit;
};

G_DEFINE_FINAL_TYPE (SkerryHostBanner, skerry_host_banner, SKERRY_TYPE_GUARD_BIN)

static guint
count_asks (SkerryHostBanner *self)
{
  return self->asks != NULL ? g_list_model_get_n_items (self->asks) : 0;
}

static GPtrArray *
dup_asks (SkerryHostBanner *self, gboolean only_ticked)
{
  GPtrArray *visits = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < count_asks (self); i++)
    {
      g_autoptr (SkerryHostVisit) visit = g_list_model_get_item (self->asks, i);

      if (!only_ticked || g_hash_table_contains (self->ticked, visit))
        g_ptr_array_add (visits, g_steal_pointer (&visit));
    }
  return visits;
}

static char *
dup_heading (SkerryHostBanner *self, SkerryHostVisit *lone_visit)
{
  SkerryProfile *profile = skerry_guard_bin_get_profile (self);
  const char *host = lone_visit != NULL ? skerry_host_visit_get_title (lone_visit) : NULL;
  guint count = count_asks (self);

  if (profile != NULL && host != NULL)
    return g_strdup_printf (_ ("A command in “%s” wants to reach %s"), skerry_profile_get_name (profile), host);
  if (profile != NULL)
    return g_strdup_printf (ngettext ("Commands in “%s” want to reach %u host",
                                      "Commands in “%s” want to reach %u hosts", count),
                            skerry_profile_get_name (profile), count);
  if (host != NULL)
    return g_strdup_printf (_ ("The agent wants to reach %s"), host);
  return g_strdup_printf (ngettext ("The agent wants to reach %u host", "The agent wants to reach %u hosts", count),
                          count);
}

static void
update (SkerryHostBanner *self)
{
  g_autoptr (GPtrArray) ticked = dup_asks (self, TRUE);
  guint count = count_asks (self);
  gboolean alone = count == 1 && ticked->len == 1;
  g_autofree char *heading = dup_heading (self, alone ? ticked->pdata[0] : NULL);

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "hosts.answer", ticked->len > 0);
  g_signal_group_set_target (self->lone_visit, alone ? ticked->pdata[0] : NULL);
  gtk_revealer_set_reveal_child (self->revealer, count > 0);
  if (count == 0)
    return;

  gtk_label_set_text (self->heading, heading);
  if (!alone)
    gtk_label_set_text (self->detail, _ ("Tick the ones to answer for. An allowed host can be sent your code."));
  else if (skerry_host_visit_get_verdict (ticked->pdata[0]) == SKERRY_VERDICT_WAITING)
    gtk_label_set_text (self->detail, _ ("It waits for your answer. An allowed host can be sent your code."));
  else if (skerry_guard_bin_get_profile (self) != NULL)
    gtk_label_set_text (self->detail, _ ("It was refused for now. If you allow it, run the command again."));
  else
    gtk_label_set_text (self->detail, _ ("It was refused for now. If you allow it, tell the agent to try again."));
  gtk_widget_set_visible (self->scroller, !alone);
  gtk_widget_set_visible (self->all_button, !alone);
}

static gboolean
is_gone (gpointer visit, gpointer value, gpointer asks)
{
  return !g_ptr_array_find (asks, visit, NULL);
}

static void
asks_changed_cb (SkerryHostBanner *self, guint position, guint removed, guint added)
{
  g_autoptr (GPtrArray) asks = dup_asks (self, FALSE);

  g_hash_table_foreach_remove (self->ticked, is_gone, asks);
  if (asks->len == 1 && added == 1 && removed == 0)
    g_hash_table_add (self->ticked, g_object_ref (asks->pdata[0]));
  update (self);
}

static void
toggled_cb (SkerryHostBanner *self, GtkCheckButton *check)
{
  SkerryHostVisit *visit = g_object_get_data (G_OBJECT (check), "visit");

  if (gtk_check_button_get_active (check))
    g_hash_table_add (self->ticked, g_object_ref (visit));
  else
    g_hash_table_remove (self->ticked, visit);
  update (self);
}

static GtkWidget *
create_row (gpointer visit, gpointer data)
{
  SkerryHostBanner *self = data;
  const char *title = skerry_host_visit_get_title (visit);
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_START, NULL);
  GtkWidget *check =
      g_object_new (GTK_TYPE_CHECK_BUTTON, "child", label, "active", g_hash_table_contains (self->ticked, visit), NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (check), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  g_object_set_data_full (G_OBJECT (check), "visit", g_object_ref (visit), g_object_unref);
  g_signal_connect_swapped (check, "toggled", G_CALLBACK (toggled_cb), self);
  return g_object_new (SKERRY_TYPE_CONTENT_ROW, "child", check, NULL);
}

static void
select_all_cb (SkerryHostBanner *self)
{
  GtkListBoxRow *row;

  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->list, i)) != NULL; i++)
    gtk_check_button_set_active (GTK_CHECK_BUTTON (gtk_list_box_row_get_child (row)), TRUE);
}

static void
answer (SkerryHostBanner *self, SkerryHostAnswer given)
{
  g_autoptr (GPtrArray) visits = dup_asks (self, given != SKERRY_ANSWER_DISMISS);

  for (guint i = 0; i < visits->len; i++)
    skerry_guard_answer (skerry_guard_bin_get_guard (self), visits->pdata[i], given);
}

static void
answer_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  answer (SKERRY_HOST_BANNER (widget), skerry_host_answer_from_string (g_variant_get_string (parameter, NULL)));
}

static void
dismiss_cb (SkerryHostBanner *self)
{
  answer (self, SKERRY_ANSWER_DISMISS);
}

static void
skerry_host_banner_changed (SkerryGuardBin *bin, SkerrySandbox *sandbox)
{
  SkerryHostBanner *self = SKERRY_HOST_BANNER (bin);
  SkerryGuard *guard = skerry_guard_bin_get_guard (self);
  GListModel *asks = guard != NULL ? skerry_guard_get_asks (guard) : NULL;

  if (skerry_guard_bin_get_profile (self) != NULL)
    gtk_button_set_label (self->here_button, _ ("Always for _This Profile"));
  if (self->asks != NULL)
    g_signal_handlers_disconnect_by_func (self->asks, asks_changed_cb, self);
  g_set_object (&self->asks, asks);
  /* Connected before the list is, so that a new row finds its tick. */
  if (self->asks != NULL)
    g_signal_connect_object (self->asks, "items-changed", G_CALLBACK (asks_changed_cb), self, G_CONNECT_SWAPPED);
  asks_changed_cb (self, 0, 0, count_asks (self));
  gtk_list_box_bind_model (self->list, self->asks, self->asks != NULL ? create_row : NULL, self, NULL);
}

static void
skerry_host_banner_finalize (GObject *object)
{
  SkerryHostBanner *self = SKERRY_HOST_BANNER (object);

  g_clear_object (&self->asks);
  g_clear_object (&self->lone_visit);
  g_hash_table_unref (self->ticked);

  G_OBJECT_CLASS (skerry_host_banner_parent_class)->finalize (object);
}

static void
skerry_host_banner_class_init (SkerryHostBannerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_host_banner_finalize;
  SKERRY_GUARD_BIN_CLASS (klass)->changed = skerry_host_banner_changed;

  gtk_widget_class_install_action (widget_class, "hosts.answer", "s", answer_activated);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-host-banner.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryHostBanner, revealer);
  gtk_widget_class_bind_template_child (widget_class, SkerryHostBanner, heading);
  gtk_widget_class_bind_template_child (widget_class, SkerryHostBanner, detail);
  gtk_widget_class_bind_template_child (widget_class, SkerryHostBanner, all_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryHostBanner, here_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryHostBanner, scroller);
  gtk_widget_class_bind_template_child (widget_class, SkerryHostBanner, list);
  gtk_widget_class_bind_template_callback (widget_class, dismiss_cb);
  gtk_widget_class_bind_template_callback (widget_class, select_all_cb);
}

static void
skerry_host_banner_init (SkerryHostBanner *self)
{
  self->ticked = g_hash_table_new_full (NULL, NULL, g_object_unref, NULL);
  self->lone_visit = g_signal_group_new (SKERRY_TYPE_HOST_VISIT);
  g_signal_group_connect_object (self->lone_visit, "notify::verdict", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  gtk_widget_init_template (GTK_WIDGET (self));
}
