#include "ui/history/skerry-history-page.h"

#include "ui/changes/skerry-journal-watcher.h"
#include "ui/common/skerry-sandbox-text.h"
#include "ui/common/skerry-widgets.h"
#include "ui/history/skerry-journal-page.h"
#include "ui/history/skerry-journal-text.h"

#define ID_KEY "skerry-journal-id"
#define BADGE_KEY "skerry-journal-badge"

struct _SkerryHistoryPage
{
  SkerryPage parent_instance;
  GtkWidget *empty_page;
  GtkWidget *lists;
  GtkWidget *folder_group;
  GtkListBox *folder_list;
  GtkWidget *deleted_group;
  GtkListBox *deleted_list;

  GHashTable *rows; /* By the journal's ID. */
};

G_DEFINE_FINAL_TYPE (SkerryHistoryPage, skerry_history_page, SKERRY_TYPE_PAGE)

static GtkWidget *
create_row (const char *id)
{
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE, NULL);
  GtkWidget *badge = g_object_new (GTK_TYPE_LABEL, "valign", GTK_ALIGN_CENTER, NULL);

  g_object_set_data_full (G_OBJECT (row), ID_KEY, g_strdup (id), g_free);
  g_object_set_data (G_OBJECT (row), BADGE_KEY, badge);
  adw_action_row_add_suffix (row, badge);
  adw_action_row_add_suffix (row, gtk_image_new_from_icon_name ("go-next-symbolic"));
  return GTK_WIDGET (row);
}

static void
fill_row (GtkWidget *row, const SkerryJournalInfo *info)
{
  g_autofree char *title = skerry_journal_info_dup_title (info);
  g_autofree char *subtitle = skerry_journal_info_dup_subtitle (info);
  g_autofree char *waiting = skerry_describe_waiting (info->waiting);
  g_autofree char *description = g_strjoin (" · ", subtitle, waiting, NULL);

  g_object_set (row, "title", title, "subtitle", subtitle, NULL);
  skerry_show_badge (g_object_get_data (G_OBJECT (row), BADGE_KEY), waiting, "warning");
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
}

/* A new row goes on top. The others keep their order, so that commands in two folders do not keep swapping them. */
static void
update (SkerryHistoryPage *self)
{
  GPtrArray *journals = skerry_journal_watcher_get_journals (skerry_journal_watcher_get ());
  g_autoptr (GHashTable) gone = self->rows;
  GHashTableIter iter;
  GtkWidget *row;

  self->rows = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = journals != NULL ? journals->len : 0; i-- > 0;)
    {
      const SkerryJournalInfo *info = journals->pdata[i];

      if (!skerry_journal_info_is_apart (info))
        continue;
      if (!g_hash_table_steal_extended (gone, info->id, NULL, (gpointer *) &row))
        {
          row = create_row (info->id);
          gtk_list_box_prepend (info->origin == SKERRY_ORIGIN_COMMANDS ? self->folder_list : self->deleted_list, row);
        }
      g_hash_table_insert (self->rows, g_object_get_data (G_OBJECT (row), ID_KEY), row);
      fill_row (row, info);
    }
  for (g_hash_table_iter_init (&iter, gone); g_hash_table_iter_next (&iter, NULL, (gpointer *) &row);)
    gtk_list_box_remove (GTK_LIST_BOX (gtk_widget_get_parent (row)), row);

  gtk_widget_set_visible (self->folder_group, gtk_list_box_get_row_at_index (self->folder_list, 0) != NULL);
  gtk_widget_set_visible (self->deleted_group, gtk_list_box_get_row_at_index (self->deleted_list, 0) != NULL);
  gtk_widget_set_visible (self->lists, g_hash_table_size (self->rows) > 0);
  gtk_widget_set_visible (self->empty_page, journals != NULL && g_hash_table_size (self->rows) == 0);
}

void
skerry_history_page_open (SkerryHistoryPage *self, const char *id)
{
  GPtrArray *journals = skerry_journal_watcher_get_journals (skerry_journal_watcher_get ());
  GtkWidget *row = g_hash_table_lookup (self->rows, id);

  for (guint i = 0; row != NULL && i < journals->len; i++)
    if (g_str_equal (((SkerryJournalInfo *) journals->pdata[i])->id, id))
      skerry_page_push (row, skerry_journal_page_new (journals->pdata[i]));
}

static void
row_activated_cb (SkerryHistoryPage *self, GObject *row)
{
  skerry_history_page_open (self, g_object_get_data (row, ID_KEY));
}

static void
mapped_cb (GtkWidget *widget)
{
  skerry_journal_watcher_follow (skerry_journal_watcher_get (), TRUE);
}

static void
unmapped_cb (GtkWidget *widget)
{
  skerry_journal_watcher_follow (skerry_journal_watcher_get (), FALSE);
}

static void
skerry_history_page_finalize (GObject *object)
{
  g_hash_table_unref (SKERRY_HISTORY_PAGE (object)->rows);
  G_OBJECT_CLASS (skerry_history_page_parent_class)->finalize (object);
}

static void
skerry_history_page_class_init (SkerryHistoryPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_history_page_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-history-page.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryHistoryPage, empty_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryHistoryPage, lists);
  gtk_widget_class_bind_template_child (widget_class, SkerryHistoryPage, folder_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryHistoryPage, folder_list);
  gtk_widget_class_bind_template_child (widget_class, SkerryHistoryPage, deleted_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryHistoryPage, deleted_list);
  gtk_widget_class_bind_template_callback (widget_class, row_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, mapped_cb);
  gtk_widget_class_bind_template_callback (widget_class, unmapped_cb);
}

static void
skerry_history_page_init (SkerryHistoryPage *self)
{
  self->rows = g_hash_table_new (g_str_hash, g_str_equal);
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_object (skerry_journal_watcher_get (), "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
}
