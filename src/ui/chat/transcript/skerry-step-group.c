#include "ui/chat/transcript/skerry-step-group.h"

#include "ui/chat/transcript/skerry-step-row.h"
#include "ui/chat/transcript/skerry-step-summary.h"
#include "ui/common/focus/skerry-focus.h"

struct _SkerryStepGroup
{
  AdwBin parent_instance;

  GtkExpander *expander;
  GtkLabel *summary;
  GtkLabel *failures;
  GtkBox *rows; /* Filled when first unfolded. */
  guint digest; /* Of all that the line says. */
  gboolean show_steps;
};

G_DEFINE_FINAL_TYPE (SkerryStepGroup, skerry_step_group, ADW_TYPE_BIN)

static void
update_line (SkerryStepGroup *self, GPtrArray *steps)
{
  guint digest = 1;

  for (guint i = 0; i < steps->len; i++)
    digest = digest * 131 + skerry_chat_part_get_tool (steps->pdata[i]).kind * 8 +
             skerry_chat_part_get_kind (steps->pdata[i]) * 2 + skerry_chat_part_has_failed (steps->pdata[i]);
  if (digest == self->digest)
    return;

  g_autofree char *summary = skerry_summarize_steps (steps);
  g_autofree char *failures = skerry_summarize_failures (steps);
  g_autofree char *name = g_strjoin (" · ", summary, failures, NULL);

  self->digest = digest;
  skerry_chat_label_show (self->summary, summary);
  skerry_chat_label_show (self->failures, failures);
  skerry_chat_set_accessible_name (self->expander, name);
}

static void
remove_from (SkerryStepGroup *self, GtkWidget *row)
{
  while (row != NULL)
    {
      GtkWidget *next = gtk_widget_get_next_sibling (row);

      gtk_box_remove (self->rows, row);
      row = next;
    }
}

static gboolean
update_rows (SkerryStepGroup *self, GPtrArray *steps, int *budget)
{
  GtkWidget *row = gtk_widget_get_first_child (GTK_WIDGET (self->rows));

  for (guint i = 0; i < steps->len; i++)
    {
      if (row == NULL || skerry_step_row_get_part (SKERRY_STEP_ROW (row)) != steps->pdata[i])
        {
          remove_from (self, row);
          if (*budget <= 0)
            return FALSE;
          row = skerry_step_row_new (steps->pdata[i]);
          gtk_box_append (self->rows, row);
          (*budget)--;
        }
      skerry_step_row_update (SKERRY_STEP_ROW (row));
      row = gtk_widget_get_next_sibling (row);
    }
  remove_from (self, row);
  return TRUE;
}

gboolean
skerry_step_group_update (SkerryStepGroup *self, GPtrArray *steps, gboolean show_steps, int *budget)
{
  if (show_steps != self->show_steps)
    gtk_expander_set_expanded (self->expander, show_steps);
  self->show_steps = show_steps;
  update_line (self, steps);
  return !gtk_expander_get_expanded (self->expander) || update_rows (self, steps, budget);
}

static void
skerry_step_group_class_init (SkerryStepGroupClass *klass)
{
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "skerry-steps");
}

static void
skerry_step_group_init (SkerryStepGroup *self)
{
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9);

  self->summary = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "css-classes",
                                (const char *[]){ "dim-label", NULL }, NULL);
  self->failures = g_object_new (GTK_TYPE_LABEL, "css-classes", (const char *[]){ "error", NULL }, NULL);
  self->rows = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, "margin-top", 6,
                             "margin-start", 18, NULL);
  gtk_box_append (GTK_BOX (line), GTK_WIDGET (self->summary));
  gtk_box_append (GTK_BOX (line), GTK_WIDGET (self->failures));
  self->expander = g_object_new (GTK_TYPE_EXPANDER, "label-widget", line, "child", self->rows, NULL);
  skerry_expander_guard_focus (self->expander);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->expander));
}

GtkWidget *
skerry_step_group_new (SkerryChatPane *pane)
{
  SkerryStepGroup *self = g_object_new (SKERRY_TYPE_STEP_GROUP, NULL);

  g_signal_connect_object (self->expander, "notify::expanded", G_CALLBACK (skerry_chat_pane_queue_update), pane,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
