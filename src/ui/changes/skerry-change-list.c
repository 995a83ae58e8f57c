#include "config.h"

#include "ui/changes/skerry-change-list.h"

#include "ui/changes/skerry-row-factory.h"
#include "ui/common/focus/skerry-tab-stop.h"

#include <glib/gi18n.h>

struct _SkerryChangeList
{
  AdwBin parent_instance;

  GtkListView *view;
  GtkSingleSelection *selection;
  GtkStringList *rows; /* All that each row shows, in words: its accessible name, and the way to see that it changed. */
  SkerryDiff *diff;
  gboolean filling;
};

G_DEFINE_FINAL_TYPE (SkerryChangeList, skerry_change_list, ADW_TYPE_BIN)

static guint selected_signal;
static guint activated_signal;

const char *
skerry_change_kind_describe (SkerryChangeKind kind)
{
  static const char *const words[] = { NULL, N_ ("Added"), N_ ("Changed"), N_ ("Deleted") };

  return kind != SKERRY_CHANGE_NONE ? _ (words[kind]) : "";
}

static GtkWidget *
append_label (GtkWidget *box, const char *text, const char *classes)
{
  g_auto (GStrv) names = g_strsplit (classes, " ", -1);
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", text, "css-classes", names, "valign", GTK_ALIGN_CENTER, NULL);

  gtk_box_append (GTK_BOX (box), label);
  return label;
}

GtkWidget *
skerry_line_counts_new (guint added, guint removed)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  g_autofree char *plus = g_strdup_printf ("+%'u", added);
  g_autofree char *minus = g_strdup_printf ("−%'u", removed);

  if (added > 0)
    append_label (box, plus, "caption-heading numeric success");
  if (removed > 0)
    append_label (box, minus, "caption-heading numeric error");
  return box;
}

static GtkWidget *
new_name_box (const char *label)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", TRUE, NULL);
  const char *slash = g_strrstr_len (label, strlen (label) - 1, "/");
  g_autofree char *folder = slash != NULL ? g_strndup (label, slash - label) : NULL;

  g_object_set (append_label (box, slash != NULL ? slash + 1 : label, ""), "xalign", 0.F, "ellipsize",
                PANGO_ELLIPSIZE_MIDDLE, NULL);
  if (folder != NULL)
    g_object_set (append_label (box, folder, "caption dim-label"), "xalign", 0.F, "ellipsize", PANGO_ELLIPSIZE_START,
                  NULL);
  gtk_widget_set_valign (box, GTK_ALIGN_CENTER);
  return box;
}

static GtkWidget *
build_row (const char *text, GtkListItem *item, gpointer user_data)
{
  static const char *const marks[] = { "", "+", "•", "−" };
  static const char *const colors[] = { "", "success", "accent", "error" };
  SkerryChangeList *self = user_data;
  const SkerryChange *change = self->diff->changes->pdata[gtk_list_item_get_position (item)];
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9);
  GtkWidget *mark = append_label (row, marks[change->kind], "status-badge change-kind");

  gtk_widget_add_css_class (row, "change-row");
  gtk_widget_add_css_class (mark, colors[change->kind]);
  gtk_widget_set_tooltip_text (mark, skerry_change_kind_describe (change->kind));
  gtk_box_append (GTK_BOX (row), new_name_box (change->label));
  if (change->risk != NULL)
    gtk_box_append (GTK_BOX (row),
                    g_object_new (GTK_TYPE_IMAGE, "icon-name", "dialog-warning-symbolic", "tooltip-text", change->risk,
                                  "css-classes", (const char *[]){ "warning", NULL }, NULL));
  gtk_box_append (GTK_BOX (row), skerry_line_counts_new (change->added, change->removed));
  return row;
}

static char *
describe_row (const SkerryChange *change)
{
  return g_strdup_printf ("%s, %s, +%u −%u%s%s", change->label, skerry_change_kind_describe (change->kind),
                          change->added, change->removed, change->risk != NULL ? ", " : "",
                          change->risk != NULL ? change->risk : "");
}

/* Replaces only the rows between the first and the last that differ, so that scrolling and focus mostly stay. */
static void
update_rows (SkerryChangeList *self, GPtrArray *texts)
{
  guint old_count = g_list_model_get_n_items (G_LIST_MODEL (self->rows));
  guint common = MIN (old_count, texts->len);
  guint head = 0;
  guint tail = 0;

  while (head < common && g_str_equal (gtk_string_list_get_string (self->rows, head), texts->pdata[head]))
    head++;
  while (head + tail < common && g_str_equal (gtk_string_list_get_string (self->rows, old_count - 1 - tail),
                                              texts->pdata[texts->len - 1 - tail]))
    tail++;

  g_ptr_array_set_size (texts, texts->len - tail);
  g_ptr_array_add (texts, NULL);
  gtk_string_list_splice (self->rows, head, old_count - head - tail, (const char **) texts->pdata + head);
}

void
skerry_change_list_set_diff (SkerryChangeList *self, SkerryDiff *diff)
{
  const SkerryChange *selected = skerry_change_list_get_selected (self);
  g_autoptr (SkerryDiff) previous = self->diff;
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  guint position = 0;

  self->diff = diff != NULL ? skerry_diff_ref (diff) : NULL;
  for (guint i = 0; diff != NULL && i < diff->changes->len; i++)
    {
      const SkerryChange *change = diff->changes->pdata[i];

      g_ptr_array_add (texts, describe_row (change));
      if (selected != NULL && g_str_equal (change->path, selected->path))
        position = i;
    }

  self->filling = TRUE;
  update_rows (self, texts);
  gtk_single_selection_set_selected (self->selection, position);
  self->filling = FALSE;
  g_signal_emit (self, selected_signal, 0);
}

const SkerryChange *
skerry_change_list_get_selected (SkerryChangeList *self)
{
  guint position = gtk_single_selection_get_selected (self->selection);

  return self->diff != NULL && position < self->diff->changes->len ? self->diff->changes->pdata[position] : NULL;
}

void
skerry_change_list_set_narrow (SkerryChangeList *self, gboolean narrow)
{
  gtk_list_view_set_single_click_activate (self->view, narrow);
}

static void
selected_cb (SkerryChangeList *self)
{
  if (!self->filling)
    g_signal_emit (self, selected_signal, 0);
}

static void
activate_cb (SkerryChangeList *self, guint position)
{
  gtk_single_selection_set_selected (self->selection, position);
  g_signal_emit (self, activated_signal, 0);
}

static void
skerry_change_list_finalize (GObject *object)
{
  g_clear_pointer (&SKERRY_CHANGE_LIST (object)->diff, skerry_diff_unref);
  G_OBJECT_CLASS (skerry_change_list_parent_class)->finalize (object);
}

static void
skerry_change_list_class_init (SkerryChangeListClass *klass)
{
  GType type = SKERRY_TYPE_CHANGE_LIST;

  G_OBJECT_CLASS (klass)->finalize = skerry_change_list_finalize;
  selected_signal = g_signal_new ("selected", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  activated_signal = g_signal_new ("activated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_change_list_init (SkerryChangeList *self)
{
  GtkListItemFactory *factory = skerry_row_factory_new (build_row, self);

  self->rows = gtk_string_list_new (NULL);
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->rows));
  self->view = GTK_LIST_VIEW (gtk_list_view_new (GTK_SELECTION_MODEL (self->selection), factory));
  g_signal_connect_object (self->selection, "notify::selected", G_CALLBACK (selected_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (activate_cb), self);
  gtk_widget_add_css_class (GTK_WIDGET (self->view), "navigation-sidebar");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Changed Files"), -1);

  GtkWidget *scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "child", self->view, NULL);

  adw_bin_set_child (ADW_BIN (self), skerry_tab_stop_new (scroller));
}
