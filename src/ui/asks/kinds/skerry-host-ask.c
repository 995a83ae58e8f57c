#include "config.h"

#include "ui/asks/kinds/skerry-host-ask.h"

#include <glib/gi18n.h>

#include "ui/common/rows/skerry-content-row.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-widgets.h"

/* Answers apply to the ticked hosts, and only a host that comes alone is ticked for the user. So a host that slips in
 * just before a click, or moves up after one, is never allowed unseen. */
struct _SkerryHostAsk
{
  SkerryAsk parent_instance;

  SkerryProfile *profile; /* NULL for a sandbox. */
  SkerryGuard *guard;     /* NULL for a sandbox that is not guarded. */
  GHashTable *ticked;     /* SkerryHostVisit */
  guint n_ticked_for_user;

  /* Made when there is first a list to show. */
  GtkWidget *body;
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (SkerryHostAsk, skerry_host_ask, SKERRY_TYPE_ASK)

static GPtrArray *
dup_visits (SkerryHostAsk *self, gboolean only_ticked)
{
  GPtrArray *visits = g_ptr_array_new_with_free_func (g_object_unref);
  GListModel *asks = self->guard != NULL ? skerry_guard_get_asks (self->guard) : NULL;

  for (guint i = 0; asks != NULL && i < g_list_model_get_n_items (asks); i++)
    {
      g_autoptr (SkerryHostVisit) visit = g_list_model_get_item (asks, i);

      if (!only_ticked || g_hash_table_contains (self->ticked, visit))
        g_ptr_array_add (visits, g_steal_pointer (&visit));
    }
  return visits;
}

static gboolean
is_gone (gpointer visit, gpointer value, gpointer visits)
{
  return !g_ptr_array_find (visits, visit, NULL);
}

static void
asks_changed_cb (SkerryHostAsk *self, guint position, guint removed, guint added)
{
  g_autoptr (GPtrArray) visits = dup_visits (self, FALSE);

  g_hash_table_foreach_remove (self->ticked, is_gone, visits);
  if (visits->len == 1 && added == 1 && removed == 0)
    {
      g_hash_table_add (self->ticked, g_object_ref (visits->pdata[0]));
      self->n_ticked_for_user++;
    }
  skerry_ask_changed (self);
}

static void
toggled_cb (SkerryHostAsk *self, GtkCheckButton *check)
{
  SkerryHostVisit *visit = g_object_get_data (G_OBJECT (check), "visit");

  if (gtk_check_button_get_active (check))
    g_hash_table_add (self->ticked, g_object_ref (visit));
  else
    g_hash_table_remove (self->ticked, visit);
  skerry_ask_changed (self);
}

static GtkWidget *
create_row (gpointer visit, gpointer data)
{
  SkerryHostAsk *self = data;
  const char *title = skerry_host_visit_get_title (visit);
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_START, NULL);
  GtkWidget *check =
      g_object_new (GTK_TYPE_CHECK_BUTTON, "child", label, "active", g_hash_table_contains (self->ticked, visit), NULL);

  skerry_widget_name (check, "%s", title);
  g_object_set_data_full (G_OBJECT (check), "visit", g_object_ref (visit), g_object_unref);
  g_signal_connect_object (check, "toggled", G_CALLBACK (toggled_cb), self, G_CONNECT_SWAPPED);
  return g_object_new (SKERRY_TYPE_CONTENT_ROW, "child", check, NULL);
}

static void
select_all_cb (SkerryHostAsk *self)
{
  GtkListBoxRow *row;

  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->list, i)) != NULL; i++)
    gtk_check_button_set_active (GTK_CHECK_BUTTON (gtk_list_box_row_get_child (row)), TRUE);
}

/* The list follows the guard after asks_changed_cb() does, so that a new row finds its tick. */
static GtkWidget *
ensure_body (SkerryHostAsk *self)
{
  if (self->body != NULL)
    return self->body;

  GtkWidget *all =
      g_object_new (GTK_TYPE_BUTTON, "label", _ ("Select All"), "has-frame", FALSE, "valign", GTK_ALIGN_START, NULL);

  g_signal_connect_object (all, "clicked", G_CALLBACK (select_all_cb), self, G_CONNECT_SWAPPED);
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "hexpand", TRUE, NULL);
  skerry_widget_name (self->list, "%s", _ ("Hosts Waiting for an Answer"));
  gtk_list_box_bind_model (self->list, skerry_guard_get_asks (self->guard), create_row, self, NULL);
  self->body = g_object_ref_sink (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  gtk_box_append (GTK_BOX (self->body), GTK_WIDGET (self->list));
  gtk_box_append (GTK_BOX (self->body), all);
  return self->body;
}

static void
drop_body (SkerryHostAsk *self)
{
  if (self->list != NULL)
    gtk_list_box_bind_model (g_steal_pointer (&self->list), NULL, NULL, NULL, NULL);
  g_clear_object (&self->body);
}

static char *
dup_title (SkerryHostAsk *self, SkerryHostVisit *lone_visit, guint count)
{
  const char *profile = self->profile != NULL ? skerry_profile_get_name (self->profile) : NULL;
  const char *host = lone_visit != NULL ? skerry_host_visit_get_title (lone_visit) : NULL;

  if (profile != NULL && host != NULL)
    return g_strdup_printf (_ ("A command in “%s” wants to reach %s"), profile, host);
  if (profile != NULL)
    return g_strdup_printf (ngettext ("Commands in “%s” want to reach %u host",
                                      "Commands in “%s” want to reach %u hosts", count),
                            profile, count);
  if (host != NULL)
    return g_strdup_printf (_ ("The agent wants to reach %s"), host);
  return g_strdup_printf (ngettext ("The agent wants to reach %u host", "The agent wants to reach %u hosts", count),
                          count);
}

static const char *
get_detail (SkerryHostAsk *self, SkerryHostVisit *lone_visit)
{
  if (lone_visit == NULL)
    return _ ("Tick the ones to answer for. An allowed host can be sent your code.");
  if (skerry_host_visit_get_verdict (lone_visit) == SKERRY_VERDICT_WAITING)
    return _ ("It waits for your answer. An allowed host can be sent your code.");
  if (self->profile != NULL)
    return _ ("It was refused for now. If you allow it, run the command again.");
  return _ ("It was refused for now. If you allow it, tell the agent to try again.");
}

static SkerryAskRank
find_rank (GPtrArray *visits)
{
  for (guint i = 0; i < visits->len; i++)
    if (skerry_host_visit_get_verdict (visits->pdata[i]) == SKERRY_VERDICT_WAITING)
      return SKERRY_ASK_RANK_CONNECTION;
  return SKERRY_ASK_RANK_REFUSED_HOST;
}

static void
skerry_host_ask_describe (SkerryAsk *ask, gboolean in_chat, SkerryAskContent *content)
{
  SkerryHostAsk *self = SKERRY_HOST_ASK (ask);
  g_autoptr (GPtrArray) visits = dup_visits (self, FALSE);
  gboolean has_ticks = g_hash_table_size (self->ticked) > 0;
  SkerryHostVisit *lone_visit = visits->len == 1 && has_ticks ? visits->pdata[0] : NULL;
  const char *here = self->profile != NULL ? _ ("Always for _This Profile") : _ ("Always for _This Sandbox");

  if (visits->len == 0)
    return;

  content->rank = find_rank (visits);
  content->tone = SKERRY_ASK_CAUTION;
  content->subject = self->n_ticked_for_user;
  content->title = dup_title (self, lone_visit, visits->len);
  content->detail = g_strdup (get_detail (self, lone_visit));
  content->body = lone_visit == NULL ? ensure_body (self) : NULL;
  content->must_be_read = TRUE;
  content->close_label = _ ("Refuse for Now");
  skerry_ask_content_add_button (content, _ ("Allow _Once"), SKERRY_ANSWER_ALLOW_ONCE, has_ticks);
  skerry_ask_content_add_button (content, here, SKERRY_ANSWER_ALLOW_HERE, has_ticks);
  skerry_ask_content_add_button (content, _ ("Always for A_ll"), SKERRY_ANSWER_ALLOW_EVERYWHERE, has_ticks);
  skerry_ask_content_add_button (content, _ ("_Deny"), SKERRY_ANSWER_DENY, has_ticks);
}

static void
skerry_host_ask_respond (SkerryAsk *ask, int response, GtkWidget *widget)
{
  SkerryHostAsk *self = SKERRY_HOST_ASK (ask);
  g_autoptr (GPtrArray) visits = dup_visits (self, response != SKERRY_ASK_CLOSE);

  /* Another host has been ticked since the queue was drawn. */
  if (skerry_ask_get_content (ask)->subject != self->n_ticked_for_user)
    return;
  for (guint i = 0; i < visits->len; i++)
    skerry_guard_answer (self->guard, visits->pdata[i],
                         response == SKERRY_ASK_CLOSE ? SKERRY_ANSWER_DISMISS : (SkerryHostAnswer) response);
}

static void
set_guard (SkerryHostAsk *self, SkerryGuard *guard)
{
  GListModel *asks = guard != NULL ? skerry_guard_get_asks (guard) : NULL;

  if (guard == self->guard)
    return;
  if (self->guard != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->guard, self);
      g_signal_handlers_disconnect_by_data (skerry_guard_get_asks (self->guard), self);
    }
  drop_body (self);
  g_set_object (&self->guard, guard);
  if (guard != NULL)
    {
      skerry_ask_follow (self, guard, "judged");
      g_signal_connect_object (asks, "items-changed", G_CALLBACK (asks_changed_cb), self, G_CONNECT_SWAPPED);
    }
  asks_changed_cb (self, 0, 0, asks != NULL ? g_list_model_get_n_items (asks) : 0);
}

static void
spec_changed_cb (SkerryHostAsk *self, GParamSpec *pspec, SkerrySandbox *sandbox)
{
  gboolean guarded =
      !skerry_sandbox_get_foreign (sandbox) && skerry_sandbox_get_spec (sandbox)->network == SKERRY_NETWORK_GUARDED;

  set_guard (self, guarded ? skerry_sandbox_get_guard (sandbox) : NULL);
}

static void
skerry_host_ask_finalize (GObject *object)
{
  SkerryHostAsk *self = SKERRY_HOST_ASK (object);

  drop_body (self);
  g_hash_table_unref (self->ticked);
  g_clear_object (&self->guard);
  g_clear_object (&self->profile);
  G_OBJECT_CLASS (skerry_host_ask_parent_class)->finalize (object);
}

static void
skerry_host_ask_class_init (SkerryHostAskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_host_ask_finalize;
  SKERRY_ASK_CLASS (klass)->describe = skerry_host_ask_describe;
  SKERRY_ASK_CLASS (klass)->respond = skerry_host_ask_respond;
}

static void
skerry_host_ask_init (SkerryHostAsk *self)
{
  self->ticked = g_hash_table_new_full (NULL, NULL, g_object_unref, NULL);
}

SkerryAsk *
skerry_host_ask_new (SkerrySandbox *sandbox)
{
  SkerryHostAsk *self = g_object_new (SKERRY_TYPE_HOST_ASK, NULL);

  g_signal_connect_object (sandbox, "notify::spec", G_CALLBACK (spec_changed_cb), self, G_CONNECT_SWAPPED);
  spec_changed_cb (self, NULL, sandbox);
  return SKERRY_ASK (self);
}

SkerryAsk *
skerry_host_ask_new_for_profile (SkerryProfile *profile)
{
  SkerryHostAsk *self = g_object_new (SKERRY_TYPE_HOST_ASK, NULL);

  self->profile = g_object_ref (profile);
  set_guard (self, skerry_command_runner_get_guard (skerry_get_commands (), skerry_profile_get_id (profile)));
  return SKERRY_ASK (self);
}
