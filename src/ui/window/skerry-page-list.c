#include "ui/window/skerry-page-list.h"

#include "ui/budget/skerry-usage-page.h"
#include "ui/changes/skerry-journal-watcher.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-sandbox-text.h"
#include "ui/common/skerry-widgets.h"
#include "ui/history/skerry-history-page.h"
#include "ui/history/skerry-journal-text.h"
#include "ui/jobs/skerry-jobs-page.h"
#include "ui/profiles/skerry-profiles-page.h"
#include "ui/servers/skerry-servers-page.h"

#include <glib/gi18n.h>

static gboolean
is_any_journal (gboolean (*matches) (const SkerryJournalInfo *info))
{
  GPtrArray *journals = skerry_journal_watcher_get_journals (skerry_journal_watcher_get ());

  for (guint i = 0; journals != NULL && i < journals->len; i++)
    if (matches (journals->pdata[i]))
      return TRUE;
  return FALSE;
}

static gboolean
is_of_commands (const SkerryJournalInfo *info)
{
  return info->origin == SKERRY_ORIGIN_COMMANDS;
}

/* Everybody has the profile `general`, which matters only once a command has run in it. */
static gboolean
has_profiles (void)
{
  return g_list_model_get_n_items (G_LIST_MODEL (skerry_get_profiles ())) > 1 || is_any_journal (is_of_commands);
}

static gboolean
has_jobs (void)
{
  return g_list_model_get_n_items (G_LIST_MODEL (skerry_get_jobs ())) > 0;
}

/* The first is this computer. */
static gboolean
has_servers (void)
{
  return g_list_model_get_n_items (G_LIST_MODEL (skerry_get_servers ())) > 1;
}

static gboolean
has_history (void)
{
  return is_any_journal (skerry_journal_info_is_apart);
}

static gboolean
has_usage (void)
{
  return !skerry_ledger_is_empty (skerry_get_ledger ());
}

static const struct
{
  const char *name;
  const char *title;
  const char *icon;
  GType (*get_type) (void);
  gboolean (*applies) (void);
} pages[] = {
  { "profiles", N_ ("Profiles"), "skerry-run-terminal-symbolic", skerry_profiles_page_get_type, has_profiles },
  { "jobs", N_ ("Jobs"), "system-run-symbolic", skerry_jobs_page_get_type, has_jobs },
  { "servers", N_ ("Servers"), "network-server-symbolic", skerry_servers_page_get_type, has_servers },
  { "history", N_ ("History"), "document-open-recent-symbolic", skerry_history_page_get_type, has_history },
  { "usage", N_ ("Usage"), "skerry-usage-symbolic", skerry_usage_page_get_type, has_usage },
};

struct _SkerryPageList
{
  GtkBox parent_instance;
  GtkWidget *buttons[G_N_ELEMENTS (pages)];
  GtkLabel *jobs_badge;
  GtkLabel *history_badge;
  GType current;
};

G_DEFINE_FINAL_TYPE (SkerryPageList, skerry_page_list, GTK_TYPE_BOX)

static void
update_buttons (SkerryPageList *self)
{
  gboolean shows_any = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      gboolean shows = pages[i].get_type () == self->current || pages[i].applies ();

      gtk_widget_set_visible (self->buttons[i], shows);
      shows_any |= shows;
    }
  gtk_widget_set_visible (GTK_WIDGET (self), shows_any);
}

static void
update_badge (SkerryPageList *self)
{
  guint count = skerry_job_list_count_running (skerry_get_jobs (), NULL);
  g_autofree char *text = count > 0 ? g_strdup_printf (ngettext ("%u running", "%u running", count), count) : NULL;

  skerry_show_badge (self->jobs_badge, text, "accent");
}

static void
update_history_badge (SkerryPageList *self)
{
  GPtrArray *journals = skerry_journal_watcher_get_journals (skerry_journal_watcher_get ());
  guint count = 0;

  for (guint i = 0; journals != NULL && i < journals->len; i++)
    {
      const SkerryJournalInfo *info = journals->pdata[i];

      if (info->origin == SKERRY_ORIGIN_COMMANDS && info->retired == 0)
        count += info->waiting;
    }

  g_autofree char *text = skerry_describe_waiting (count);

  skerry_show_badge (self->history_badge, text, "warning");
}

static void
skerry_page_list_class_init (SkerryPageListClass *klass)
{
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "skerry-page-list");
}

static void
watch_contents (SkerryPageList *self)
{
  const struct
  {
    gpointer object;
    const char *signal;
  } sources[] = {
    { skerry_get_profiles (), "items-changed" },  { skerry_get_jobs (), "items-changed" },
    { skerry_get_servers (), "items-changed" },   { skerry_get_ledger (), "changed" },
    { skerry_journal_watcher_get (), "changed" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++)
    g_signal_connect_object (sources[i].object, sources[i].signal, G_CALLBACK (update_buttons), self,
                             G_CONNECT_SWAPPED);
}

static void
skerry_page_list_init (SkerryPageList *self)
{
  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL);
  self->jobs_badge = g_object_new (GTK_TYPE_LABEL, "valign", GTK_ALIGN_CENTER, NULL);
  self->history_badge = g_object_new (GTK_TYPE_LABEL, "valign", GTK_ALIGN_CENTER, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));

      gtk_box_append (box, gtk_image_new_from_icon_name (pages[i].icon));
      gtk_box_append (box,
                      g_object_new (GTK_TYPE_LABEL, "label", _ (pages[i].title), "xalign", 0.0, "hexpand", TRUE, NULL));
      if (pages[i].get_type == skerry_jobs_page_get_type)
        gtk_box_append (box, GTK_WIDGET (self->jobs_badge));
      if (pages[i].get_type == skerry_history_page_get_type)
        gtk_box_append (box, GTK_WIDGET (self->history_badge));
      self->buttons[i] = g_object_new (GTK_TYPE_BUTTON, "child", box, "has-frame", FALSE, "action-target",
                                       g_variant_new_string (pages[i].name), "action-name", "app.show-page", NULL);
      skerry_widget_name (self->buttons[i], "%s", _ (pages[i].title));
      gtk_box_append (GTK_BOX (self), self->buttons[i]);
    }
  g_signal_connect_object (skerry_get_jobs (), "notify::n-running", G_CALLBACK (update_badge), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_journal_watcher_get (), "changed", G_CALLBACK (update_history_badge), self,
                           G_CONNECT_SWAPPED);
  watch_contents (self);
  update_badge (self);
  update_history_badge (self);
}

GType
skerry_page_list_find (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    if (g_str_equal (pages[i].name, name))
      return pages[i].get_type ();
  return G_TYPE_INVALID;
}

void
skerry_page_list_set_current (SkerryPageList *self, GType type)
{
  self->current = type;
  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    skerry_mark_current_page (self->buttons[i], pages[i].get_type () == type);
  update_buttons (self);
}
