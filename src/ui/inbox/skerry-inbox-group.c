#include "config.h"

#include "ui/inbox/skerry-inbox-group.h"

#include <glib/gi18n.h>

#include "ui/common/skerry-widgets.h"
#include "ui/inbox/skerry-inbox-row.h"

#define FIRST_ROWS 10
#define MORE_ROWS 40

struct _SkerryInboxGroup
{
  GtkBox parent_instance;

  GtkListBox *list;
  GtkButton *more_button;

  SkerryInbox *inbox;
  SkerryInboxSection section;
  guint max_rows;
  gboolean narrow;
};

G_DEFINE_FINAL_TYPE (SkerryInboxGroup, skerry_inbox_group, GTK_TYPE_BOX)

static SkerryInboxRow *
row_at (SkerryInboxGroup *self, guint position)
{
  return (SkerryInboxRow *) gtk_list_box_get_row_at_index (self->list, (int) position);
}

static gboolean
has_id (gconstpointer entry, gconstpointer id)
{
  return g_str_equal (((const SkerryInboxEntry *) entry)->id, id);
}

static void
remove_row (SkerryInboxGroup *self, guint position)
{
  GtkWidget *row = GTK_WIDGET (row_at (self, position));
  SkerryInboxRow *next = row_at (self, position + 1) ?: position > 0 ? row_at (self, position - 1) : NULL;

  /* Whoever answers with the keyboard goes on from here. */
  if (next != NULL && gtk_widget_get_focus_child (GTK_WIDGET (self->list)) == row)
    gtk_widget_grab_focus (GTK_WIDGET (next));
  gtk_list_box_remove (self->list, row);
}

/* Makes the row at @position the one of @entry. Returns whether it has had to remove or add any. */
static gboolean
place_row (SkerryInboxGroup *self, guint position, const SkerryInboxEntry *entry, GPtrArray *wanted)
{
  gboolean has_moved = FALSE;
  guint index = 0;

  while (
      row_at (self, position) != NULL &&
      (!g_ptr_array_find_with_equal_func (wanted, skerry_inbox_row_get_id (row_at (self, position)), has_id, &index) ||
       index < position))
    {
      remove_row (self, position);
      has_moved = TRUE;
    }
  if (row_at (self, position) != NULL && index == position)
    return has_moved;
  gtk_list_box_insert (self->list, GTK_WIDGET (skerry_inbox_row_new (entry)), (int) position);
  return TRUE;
}

void
skerry_inbox_group_update (SkerryInboxGroup *self, gboolean narrow)
{
  const GPtrArray *entries = skerry_inbox_get_entries (self->inbox);
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();
  gboolean has_moved = FALSE;

  self->narrow = narrow;
  for (guint i = 0; i < entries->len && wanted->len < self->max_rows; i++)
    if (((SkerryInboxEntry *) entries->pdata[i])->section == self->section)
      g_ptr_array_add (wanted, entries->pdata[i]);

  for (guint i = 0; i < wanted->len; i++)
    {
      has_moved |= place_row (self, i, wanted->pdata[i], wanted);
      skerry_inbox_row_update (row_at (self, i), wanted->pdata[i], narrow);
      if (has_moved)
        skerry_inbox_row_rest (row_at (self, i));
    }
  while (row_at (self, wanted->len) != NULL)
    remove_row (self, wanted->len);

  guint n_hidden = skerry_inbox_count (self->inbox, self->section) - wanted->len;
  g_autofree char *more = g_strdup_printf (ngettext ("%u More", "%u More", n_hidden), n_hidden);

  gtk_button_set_label (self->more_button, more);
  gtk_widget_set_visible (GTK_WIDGET (self->more_button), n_hidden > 0);
  gtk_widget_set_visible (GTK_WIDGET (self), wanted->len > 0);
  if (wanted->len == 0)
    self->max_rows = FIRST_ROWS;
}

static void
more_clicked_cb (SkerryInboxGroup *self)
{
  guint first = self->max_rows;

  self->max_rows += MORE_ROWS;
  skerry_inbox_group_update (self, self->narrow);
  if (row_at (self, first) != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (row_at (self, first)));
}

static void
dismiss_clicked_cb (SkerryInboxGroup *self)
{
  skerry_inbox_dismiss_section (self->inbox, self->section);
}

static void
row_activated_cb (GtkListBox *list, SkerryInboxRow *row)
{
  g_autoptr (SkerryInboxRow) kept = g_object_ref (row);

  skerry_inbox_row_open (kept);
}

static void
skerry_inbox_group_dispose (GObject *object)
{
  g_clear_object (&SKERRY_INBOX_GROUP (object)->inbox);
  G_OBJECT_CLASS (skerry_inbox_group_parent_class)->dispose (object);
}

static void
skerry_inbox_group_class_init (SkerryInboxGroupClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = skerry_inbox_group_dispose;
}

static void
skerry_inbox_group_init (SkerryInboxGroup *self)
{
  self->max_rows = FIRST_ROWS;
}

static GtkWidget *
new_heading (SkerryInboxGroup *self, const char *title)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "spacing", 6, "height-request", 34, NULL);

  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "hexpand", TRUE,
                                               "css-classes", (const char *[]){ "heading", NULL }, NULL));
  if (self->section == SKERRY_INBOX_FAILED || self->section == SKERRY_INBOX_FINISHED)
    {
      GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Dismiss All"), "has-frame", FALSE, NULL);

      gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, title, -1);
      g_signal_connect_swapped (button, "clicked", G_CALLBACK (dismiss_clicked_cb), self);
      gtk_box_append (GTK_BOX (box), button);
    }
  return box;
}

SkerryInboxGroup *
skerry_inbox_group_new (SkerryInbox *inbox, SkerryInboxSection section)
{
  SkerryInboxGroup *self =
      g_object_new (SKERRY_TYPE_INBOX_GROUP, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
  const char *title = skerry_inbox_section_get_title (section);

  self->inbox = g_object_ref (inbox);
  self->section = section;
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                             (const char *[]){ "boxed-list", NULL }, NULL);
  self->more_button = g_object_new (GTK_TYPE_BUTTON, "has-frame", FALSE, "halign", GTK_ALIGN_CENTER, NULL);
  skerry_widget_name (self->list, "%s", title);
  g_signal_connect (self->list, "row-activated", G_CALLBACK (row_activated_cb), NULL);
  g_signal_connect_swapped (self->more_button, "clicked", G_CALLBACK (more_clicked_cb), self);
  gtk_box_append (GTK_BOX (self), new_heading (self, title));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->list));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->more_button));
  return self;
}
