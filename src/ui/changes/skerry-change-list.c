#include "config.h"

#include "ui/changes/skerry-change-list.h"

#include "ui/changes/skerry-row-factory.h"
#include "ui/common/focus/skerry-tab-stop.h"

#include <glib/gi18n.h>

struct _SkerryChangeList
{
  AdwBin parent_instance;

  GtkScrolledWindow *scroller;
  GtkListView *view;
  GtkSingleSelection *selection;
  GtkStringList *rows; /* All that each row shows, in words: its accessible name, and the way to see that it changed. */
  SkerryDiff *diff;
  GHashTable *changes; /* By the text of their row. */
  GHashTable *leaving; /* The same for the previous diff, while the rows are updated. */
  gboolean active;
  gboolean filling;
};

G_DEFINE_FINAL_TYPE (SkerryChangeList, skerry_change_list, ADW_TYPE_BIN)

static guint selected_signal;
static guint activated_signal;

const char *
skerry_change_kind_describe (SkerryChangeKind kind)
{
  static const char *const words[] = { NULL, N_ ("Added"), N_ ("Changed"), N_ ("Deleted"), N_ ("Renamed") };

  return kind != SKERRY_CHANGE_NONE ? _ (words[kind]) : "";
}

static const char *
describe_state (const SkerryChange *change)
{
  if (change->waiting == 0)
    return skerry_change_kind_describe (change->kind);
  /* Translators: A file that is kept out of the project until the user accepts it. */
  return change->is_conflict ? _ ("Conflict") : _ ("Held");
}

char *
skerry_change_dup_state (const SkerryChange *change)
{
  if (change->kind == SKERRY_CHANGE_RENAMED)
    return g_strdup_printf (_ ("Renamed from %s"), change->other_label);
  return g_strdup (describe_state (change));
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
new_name_box (const SkerryChange *change)
{
  const char *label = change->label;
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", TRUE, NULL);
  const char *slash = g_strrstr_len (label, strlen (label) - 1, "/");
  g_autofree char *folder = slash != NULL ? g_strndup (label, slash - label) : NULL;

  g_object_set (append_label (box, slash != NULL ? slash + 1 : label, ""), "xalign", 0.F, "ellipsize",
                PANGO_ELLIPSIZE_MIDDLE, NULL);
  if (folder != NULL)
    g_object_set (append_label (box, folder, "caption dim-label"), "xalign", 0.F, "ellipsize", PANGO_ELLIPSIZE_START,
                  NULL);
  if (change->kind == SKERRY_CHANGE_RENAMED)
    {
      g_autofree char *state = skerry_change_dup_state (change);

      g_object_set (append_label (box, state, "caption dim-label"), "xalign", 0.F, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                    NULL);
    }
  if (change->is_undone)
    gtk_widget_add_css_class (box, "dim-label");
  gtk_widget_set_valign (box, GTK_ALIGN_CENTER);
  return box;
}

static GtkWidget *
build_row (const char *text, GtkListItem *item, gpointer user_data)
{
  static const char *const marks[] = { "", "+", "•", "−", "→" };
  static const char *const colors[] = { "", "success", "accent", "error", "accent" };
  SkerryChangeList *self = user_data;
  const SkerryChange *change = g_hash_table_lookup (self->changes, text);

  if (change == NULL)
    change = g_hash_table_lookup (self->leaving, text);

  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9);
  GtkWidget *mark = append_label (row, marks[change->kind], "status-badge change-kind");

  gtk_widget_add_css_class (row, "change-row");
  if (!change->is_undone)
    gtk_widget_add_css_class (mark, colors[change->kind]);
  gtk_widget_set_tooltip_text (mark, skerry_change_kind_describe (change->kind));
  gtk_box_append (GTK_BOX (row), new_name_box (change));
  if (change->waiting != 0)
    {
      append_label (row, describe_state (change), "status-badge warning");
      return row;
    }
  if (change->is_undone)
    {
      append_label (row, _ ("Undone"), "status-badge");
      return row;
    }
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
  g_autofree char *state = skerry_change_dup_state (change);
  const char *remark = change->is_undone ? _ ("Undone") : change->risk;

  return g_strdup_printf ("%s, %s, +%u −%u%s%s", change->label, state, change->added, change->removed,
                          remark != NULL ? ", " : "", remark != NULL ? remark : "");
}

static const char *
get_row (SkerryChangeList *self, guint position)
{
  return gtk_string_list_get_string (self->rows, position);
}

/* Replaces each run of rows that differs and leaves the others alone, so that scrolling and focus stay. */
static void
update_rows (SkerryChangeList *self, GPtrArray *texts)
{
  for (guint at = 0; at < texts->len || get_row (self, at) != NULL;)
    {
      guint removed = 0;
      guint added = 0;

      if (at < texts->len && g_strcmp0 (get_row (self, at), texts->pdata[at]) == 0)
        {
          at++;
          continue;
        }
      while (get_row (self, at + removed) != NULL &&
             !g_hash_table_contains (self->changes, get_row (self, at + removed)))
        removed++;
      while (at + added < texts->len && !g_hash_table_contains (self->leaving, texts->pdata[at + added]))
        added++;
      /* A row has moved, or two read the same. */
      if (removed + added == 0)
        {
          removed = get_row (self, at) != NULL;
          added = at < texts->len;
        }

      g_autofree const char **additions = g_new0 (const char *, added + 1);

      for (guint i = 0; i < added; i++)
        additions[i] = texts->pdata[at + i];
      gtk_string_list_splice (self->rows, at, removed, additions);
      at += added;
    }
}

/* Selects the row at @position, or the last if there are not that many. */
static void
select_near (SkerryChangeList *self, guint position)
{
  guint count = g_list_model_get_n_items (G_LIST_MODEL (self->rows));

  self->filling = TRUE;
  gtk_single_selection_set_selected (self->selection,
                                     self->active && count > 0 ? MIN (position, count - 1) : GTK_INVALID_LIST_POSITION);
  self->filling = FALSE;
}

/* A path can have several conflicts, and a held file gets a new ID whenever it is written. */
static guint
find_again (SkerryDiff *diff, const SkerryChange *wanted, guint otherwise)
{
  for (guint i = 0; i < diff->changes->len; i++)
    {
      const SkerryChange *change = diff->changes->pdata[i];

      if (!g_str_equal (change->path, wanted->path))
        continue;
      if (change->waiting == wanted->waiting)
        return i;
      otherwise = i;
    }
  return otherwise;
}

void
skerry_change_list_set_diff (SkerryChangeList *self, SkerryDiff *diff)
{
  const SkerryChange *selected = skerry_change_list_get_selected (self);
  guint position = selected != NULL && diff != NULL
                       ? find_again (diff, selected, gtk_single_selection_get_selected (self->selection))
                       : 0;
  g_autoptr (SkerryDiff) previous = self->diff;
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);

  self->diff = diff != NULL ? skerry_diff_ref (diff) : NULL;
  self->leaving = self->changes;
  self->changes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; diff != NULL && i < diff->changes->len; i++)
    {
      g_ptr_array_add (texts, describe_row (diff->changes->pdata[i]));
      g_hash_table_insert (self->changes, g_strdup (texts->pdata[i]), diff->changes->pdata[i]);
    }

  self->filling = TRUE;
  update_rows (self, texts);
  g_clear_pointer (&self->leaving, g_hash_table_unref);
  select_near (self, position);
}

void
skerry_change_list_set_active (SkerryChangeList *self, gboolean active)
{
  self->active = active;
  if (!active || skerry_change_list_get_selected (self) == NULL)
    select_near (self, 0);
}

void
skerry_change_list_limit_height (SkerryChangeList *self, int height)
{
  g_object_set (self->scroller, "propagate-natural-height", TRUE, "max-content-height", height, NULL);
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
skerry_change_list_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (SKERRY_CHANGE_LIST (object)->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  g_value_get_string (value), -1);
}

static void
skerry_change_list_finalize (GObject *object)
{
  g_hash_table_unref (SKERRY_CHANGE_LIST (object)->changes);
  g_clear_pointer (&SKERRY_CHANGE_LIST (object)->diff, skerry_diff_unref);
  G_OBJECT_CLASS (skerry_change_list_parent_class)->finalize (object);
}

static void
skerry_change_list_class_init (SkerryChangeListClass *klass)
{
  GType type = SKERRY_TYPE_CHANGE_LIST;

  G_OBJECT_CLASS (klass)->finalize = skerry_change_list_finalize;
  G_OBJECT_CLASS (klass)->set_property = skerry_change_list_set_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
                                   g_param_spec_string ("label", NULL, NULL, NULL, G_PARAM_WRITABLE));
  selected_signal = g_signal_new ("selected", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  activated_signal = g_signal_new ("activated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_change_list_init (SkerryChangeList *self)
{
  GtkListItemFactory *factory = skerry_row_factory_new (build_row, self);

  self->rows = gtk_string_list_new (NULL);
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->rows));
  gtk_single_selection_set_autoselect (self->selection, FALSE);
  self->changes = g_hash_table_new (g_str_hash, g_str_equal);
  self->view = GTK_LIST_VIEW (gtk_list_view_new (GTK_SELECTION_MODEL (self->selection), factory));
  g_signal_connect_object (self->selection, "notify::selected", G_CALLBACK (selected_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (activate_cb), self);
  gtk_widget_add_css_class (GTK_WIDGET (self->view), "navigation-sidebar");
  self->scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "child", self->view, NULL);
  adw_bin_set_child (ADW_BIN (self), skerry_tab_stop_new (GTK_WIDGET (self->scroller)));
}
