#include "config.h"

#include "ui/chat/transcript/skerry-step-row.h"

#include <glib/gi18n.h>

#include "ui/chat/transcript/skerry-code-block.h"
#include "ui/chat/transcript/skerry-markdown-view.h"
#include "ui/chat/transcript/skerry-thumbnail.h"
#include "ui/common/focus/skerry-focus.h"
#include "ui/common/skerry-widgets.h"

#define OPEN_BUTTON_ROOM 30

struct _SkerryStepRow
{
  AdwBin parent_instance;

  SkerryChatPart *part;
  GtkExpander *expander;
  GtkImage *icon;
  GtkLabel *title;
  GtkLabel *failure;
  GtkBox *details;
  GtkOverlay *overlay;
  GtkWidget *open_button; /* Made once the step is known to be about a file. */
  GtkWidget *thumbnail;
  gboolean current;
  /* Made when first unfolded. */
  GtkWidget *thoughts;
  GtkWidget *diff;
  GtkWidget *input;
  GtkWidget *output;
};

G_DEFINE_FINAL_TYPE (SkerryStepRow, skerry_step_row, ADW_TYPE_BIN)

static void
show_code (SkerryStepRow *self, GtkWidget **block, const char *caption, const char *language, const char *text)
{
  if (text == NULL || *text == '\0')
    return;
  if (*block == NULL)
    {
      *block = skerry_code_block_new (caption, language);
      gtk_box_append (self->details, *block);
    }
  skerry_code_block_set_text (SKERRY_CODE_BLOCK (*block), text);
}

static void
update_details (SkerryStepRow *self)
{
  SkerryChatTool tool = skerry_chat_part_get_tool (self->part);
  const char *text = skerry_chat_part_get_text (self->part);
  int budget = G_MAXINT;

  if (skerry_chat_part_get_kind (self->part) == SKERRY_CHAT_PART_TOOL)
    {
      show_code (self, &self->input, _ ("Input"), "json", tool.input);
      show_code (self, &self->diff, _ ("Changes"), "diff", tool.diff);
      show_code (self, &self->output, _ ("Output"), NULL, text);
      /* The diff already shows this. */
      if (self->input != NULL)
        gtk_widget_set_visible (self->input, self->diff == NULL);
      return;
    }

  if (self->thoughts == NULL)
    {
      self->thoughts = skerry_markdown_view_new (TRUE);
      gtk_widget_add_css_class (self->thoughts, "dim-label");
      gtk_box_append (self->details, self->thoughts);
    }
  skerry_markdown_view_update (SKERRY_MARKDOWN_VIEW (self->thoughts), self->part, &budget);
}

static void
update_open_button (SkerryStepRow *self)
{
  SkerryChatTool tool = skerry_chat_part_get_tool (self->part);

  if (!tool.is_file || tool.subject == NULL)
    return;
  if (self->open_button == NULL)
    {
      self->open_button =
          g_object_new (GTK_TYPE_BUTTON, "icon-name", "document-edit-symbolic", "has-frame", FALSE, "halign",
                        GTK_ALIGN_END, "valign", GTK_ALIGN_START, "tooltip-text", _ ("Open in Editor"), NULL);
      gtk_widget_add_css_class (self->open_button, "open-file");
      gtk_widget_set_margin_end (gtk_expander_get_label_widget (self->expander), OPEN_BUTTON_ROOM);
      gtk_overlay_add_overlay (self->overlay, self->open_button);
    }
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->open_button), "(su)", tool.subject, tool.line);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->open_button), "sandbox.open-file");
  skerry_widget_name (self->open_button, _ ("Open %s in Editor"), tool.subject);
}

static void
update_thumbnail (SkerryStepRow *self)
{
  if (self->thumbnail != NULL)
    return;
  self->thumbnail =
      skerry_thumbnail_new_for_part (self->part, skerry_chat_part_get_tool (self->part).subject ?: _ ("Image"));
  if (self->thumbnail != NULL)
    gtk_box_append (GTK_BOX (adw_bin_get_child (ADW_BIN (self))), self->thumbnail);
}

static char *
dup_title (SkerryChatPart *part)
{
  if (skerry_chat_part_get_kind (part) == SKERRY_CHAT_PART_TOOL)
    return skerry_chat_part_describe_call (part);
  return g_strdup (skerry_chat_part_get_kind (part) == SKERRY_CHAT_PART_REASONING
                       ? _ ("Reasoning")
                       : _ ("Summary of the conversation so far"));
}

static void
refresh (SkerryStepRow *self)
{
  static const char *const statuses[][3] = {
    [SKERRY_CHAT_PART_RUNNING] = { N_ ("Running"), "content-loading-symbolic", "dim-label" },
    [SKERRY_CHAT_PART_DONE] = { N_ ("Done"), "object-select-symbolic", "success" },
    [SKERRY_CHAT_PART_FAILED] = { N_ ("Failed"), "dialog-warning-symbolic", "error" },
  };
  g_autofree char *failure = skerry_chat_part_describe_failure (self->part);
  const char *const *status = statuses[failure ? SKERRY_CHAT_PART_FAILED : skerry_chat_part_get_status (self->part)];
  g_autofree char *title = dup_title (self->part);

  self->current = TRUE;
  skerry_chat_label_show (self->failure, failure);
  gtk_label_set_text (self->title, title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->expander), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, _ (status[0]), -1);
  g_object_set (self->icon, "icon-name", status[1], "css-classes", (const char *[]){ status[2], NULL }, NULL);
  update_open_button (self);
  update_thumbnail (self);
  if (gtk_expander_get_expanded (self->expander))
    update_details (self);
}

void
skerry_step_row_update (SkerryStepRow *self)
{
  if (!self->current)
    refresh (self);
}

static void
part_changed_cb (SkerryStepRow *self)
{
  self->current = FALSE;
}

SkerryChatPart *
skerry_step_row_get_part (SkerryStepRow *self)
{
  return self->part;
}

static void
skerry_step_row_finalize (GObject *object)
{
  g_object_unref (SKERRY_STEP_ROW (object)->part);
  G_OBJECT_CLASS (skerry_step_row_parent_class)->finalize (object);
}

static void
skerry_step_row_class_init (SkerryStepRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_step_row_finalize;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "skerry-step");
}

static void
skerry_step_row_init (SkerryStepRow *self)
{
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *column = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);

  self->icon = g_object_new (GTK_TYPE_IMAGE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  self->title = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "css-classes",
                              (const char *[]){ "dim-label", NULL }, NULL);
  self->failure = g_object_new (GTK_TYPE_LABEL, "css-classes", (const char *[]){ "error", NULL }, NULL);
  self->details = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, "margin-top", 6,
                                "margin-start", 18, NULL);
  gtk_box_append (GTK_BOX (line), GTK_WIDGET (self->icon));
  gtk_box_append (GTK_BOX (line), GTK_WIDGET (self->title));
  gtk_box_append (GTK_BOX (line), GTK_WIDGET (self->failure));
  self->expander = g_object_new (GTK_TYPE_EXPANDER, "label-widget", line, "child", self->details, NULL);
  skerry_expander_guard_focus (self->expander);
  g_signal_connect_swapped (self->expander, "notify::expanded", G_CALLBACK (refresh), self);
  self->overlay = g_object_new (GTK_TYPE_OVERLAY, "child", self->expander, NULL);
  gtk_box_append (GTK_BOX (column), GTK_WIDGET (self->overlay));
  adw_bin_set_child (ADW_BIN (self), column);
}

GtkWidget *
skerry_step_row_new (SkerryChatPart *part)
{
  SkerryStepRow *self = g_object_new (SKERRY_TYPE_STEP_ROW, NULL);

  self->part = g_object_ref (part);
  g_signal_connect_object (part, "changed", G_CALLBACK (part_changed_cb), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
