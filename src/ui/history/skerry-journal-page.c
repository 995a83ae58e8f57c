#include "ui/history/skerry-journal-page.h"

#include "ui/changes/skerry-changes-view.h"
#include "ui/changes/skerry-journal-watcher.h"
#include "ui/common/pages/skerry-page-bar.h"
#include "ui/common/pages/skerry-page.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/history/skerry-journal-text.h"

#include <glib/gi18n.h>

struct _SkerryJournalPage
{
  GtkBox parent_instance;

  char *id;
};

G_DEFINE_FINAL_TYPE (SkerryJournalPage, skerry_journal_page, GTK_TYPE_BOX)

static void
remove_answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryJournalPage *self = SKERRY_JOURNAL_PAGE (source);

  if (!skerry_confirm_finish (result))
    return;
  skerry_page_pop (self);
  skerry_journal_watcher_erase (skerry_journal_watcher_get (), self->id);
}

static void
remove_clicked_cb (GtkWidget *self)
{
  skerry_confirm_async (
      self, _ ("Remove This History?"),
      _ ("The project is not touched. The earlier versions of its files go for good, and so do the files that wait."),
      NULL, _ ("_Remove"), ADW_RESPONSE_DESTRUCTIVE, remove_answered_cb, NULL);
}

static void
skerry_journal_page_finalize (GObject *object)
{
  g_free (SKERRY_JOURNAL_PAGE (object)->id);
  G_OBJECT_CLASS (skerry_journal_page_parent_class)->finalize (object);
}

static void
skerry_journal_page_class_init (SkerryJournalPageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_journal_page_finalize;
  skerry_page_bind_back_keys (GTK_WIDGET_CLASS (klass), "page.back");
}

static void
skerry_journal_page_init (SkerryJournalPage *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
}

GtkWidget *
skerry_journal_page_new (const SkerryJournalInfo *info)
{
  SkerryJournalPage *self = g_object_new (SKERRY_TYPE_JOURNAL_PAGE, NULL);
  g_autoptr (SkerryHistory) history = skerry_history_obtain (info->id);
  g_autofree char *title = skerry_journal_info_dup_title (info);
  g_autofree char *subtitle = skerry_journal_info_dup_subtitle (info);
  GtkWidget *bar =
      g_object_new (SKERRY_TYPE_PAGE_BAR, "title", title, "subtitle", subtitle, "back-action", "page.back", NULL);

  self->id = g_strdup (info->id);
  /* The journal of a folder may be in use by a command at any moment. */
  if (info->origin == SKERRY_ORIGIN_AGENT)
    {
      GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "tooltip-text",
                                        _ ("Remove History"), "valign", GTK_ALIGN_CENTER, NULL);

      skerry_widget_name (button, "%s", _ ("Remove History"));
      g_signal_connect_swapped (button, "clicked", G_CALLBACK (remove_clicked_cb), self);
      skerry_page_bar_append (SKERRY_PAGE_BAR (bar), button);
    }
  gtk_box_append (GTK_BOX (self), bar);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (skerry_changes_view_new (history)));
  return GTK_WIDGET (self);
}
