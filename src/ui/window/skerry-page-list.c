#include "ui/window/skerry-page-list.h"

#include "ui/budget/skerry-usage-page.h"
#include "ui/changes/skerry-journal-watcher.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-sandbox-text.h"
#include "ui/common/skerry-widgets.h"
#include "ui/history/skerry-history-page.h"
#include "ui/jobs/skerry-jobs-page.h"
#include "ui/profiles/skerry-profiles-page.h"
#include "ui/servers/skerry-servers-page.h"

#include <glib/gi18n.h>

static const struct
{
  const char *name;
  const char *title;
  const char *icon;
  GType (*get_type) (void);
} pages[] = {
  { "profiles", N_ ("Profiles"), "skerry-run-terminal-symbolic", skerry_profiles_page_get_type },
  { "jobs", N_ ("Jobs"), "system-run-symbolic", skerry_jobs_page_get_type },
  { "servers", N_ ("Servers"), "network-server-symbolic", skerry_servers_page_get_type },
  { "history", N_ ("History"), "document-open-recent-symbolic", skerry_history_page_get_type },
  { "usage", N_ ("Usage"), "skerry-usage-symbolic", skerry_usage_page_get_type },
};

struct _SkerryPageList
{
  GtkBox parent_instance;
  GtkWidget *buttons[G_N_ELEMENTS (pages)];
  GtkLabel *jobs_badge;
  GtkLabel *history_badge;
};

G_DEFINE_FINAL_TYPE (SkerryPageList, skerry_page_list, GTK_TYPE_BOX)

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
  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      gboolean current = pages[i].get_type () == type;

      (current ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (self->buttons[i], "current");
      gtk_accessible_update_property (GTK_ACCESSIBLE (self->buttons[i]), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                      current ? _ ("Current page") : "", -1);
    }
}
