#include "config.h"

#include "ui/chat/transcript/skerry-markdown-view.h"

#include <glib/gi18n.h>

#include "ui/chat/skerry-chat-pane.h"
#include "ui/chat/transcript/skerry-code-block.h"
#include "ui/chat/transcript/skerry-markdown-document.h"
#include "ui/compat/skerry-desktop.h"

#define INDENT 22
#define SPACING 4
/* GTK lays out and draws a box whole when a child changes, but reuses the boxes inside it that did not. */
#define BLOCKS_PER_GROUP 32
/* A label finds its least width by wrapping to it, which is slow when that means a line for each letter. */
#define MIN_CHARS 16
#define CODE_COST 4
#define BYTES_PER_COST 400

struct _SkerryMarkdownView
{
  GtkBox parent_instance;

  SkerryMarkdownDocument *document;
  GPtrArray *contents; /* The label, code block or grid of each block that is shown. */
  guint n_current;     /* How many of those, from the start, show their block as it is now. */
};

G_DEFINE_FINAL_TYPE (SkerryMarkdownView, skerry_markdown_view, GTK_TYPE_BOX)

static gboolean
link_activated_cb (GtkWidget *label, const char *uri)
{
  if (!gtk_widget_activate_action (label, "sandbox.open-link", "s", uri))
    skerry_open_uri (label, uri);
  return GDK_EVENT_STOP;
}

static GtkWidget *
new_label (const char *css_class)
{
  static GMenu *menu;
  GtkWidget *label = skerry_chat_label_new (NULL, css_class);

  if (menu == NULL)
    {
      menu = g_menu_new ();
      g_menu_append (menu, _ ("Copy _Message"), "message.copy");
    }
  g_object_set (label, "selectable", TRUE, "extra-menu", menu, NULL);
  g_signal_connect (label, "activate-link", G_CALLBACK (link_activated_cb), NULL);
  return label;
}

static void
fill_table (GtkGrid *grid, const SkerryBlock *block)
{
  g_auto (GStrv) cells = g_strsplit (block->text->str, SKERRY_BLOCK_CELL_END, -1);
  int n_columns = block->detail ? strlen (block->detail) : 0;

  for (int i = 0; n_columns > 0 && cells[i] != NULL && cells[i + 1] != NULL; i++)
    {
      GtkWidget *label = gtk_grid_get_child_at (grid, i % n_columns, i / n_columns);
      char alignment = block->detail[i % n_columns];

      if (label == NULL)
        {
          label = new_label (i < n_columns ? "first-row" : NULL);
          gtk_label_set_xalign (GTK_LABEL (label), alignment == 'r' ? 1 : alignment == 'c' ? 0.5F : 0);
          gtk_label_set_yalign (GTK_LABEL (label), 0);
          gtk_grid_attach (grid, label, i % n_columns, i / n_columns, 1, 1);
        }
      if (!g_str_equal (gtk_label_get_label (GTK_LABEL (label)), cells[i]))
        gtk_label_set_markup (GTK_LABEL (label), cells[i]);
    }
}

static GtkWidget *
new_content (const SkerryBlock *block)
{
  GtkWidget *content;

  switch (block->kind)
    {
    case SKERRY_BLOCK_HEADING:
      return new_label (*block->detail == '1' ? "title-3" : *block->detail == '2' ? "title-4" : "heading");
    case SKERRY_BLOCK_CODE:
      return skerry_code_block_new (block->detail, block->detail);
    case SKERRY_BLOCK_TABLE:
      content = g_object_new (GTK_TYPE_GRID, "halign", GTK_ALIGN_START, NULL);
      gtk_widget_add_css_class (content, "chat-table");
      return content;
    case SKERRY_BLOCK_RULE:
      return gtk_separator_new (GTK_ORIENTATION_HORIZONTAL);
    default:
      return new_label (NULL);
    }
}

static void
append_block (SkerryMarkdownView *self, const SkerryBlock *block)
{
  GtkWidget *content = new_content (block);
  GtkWidget *outer = content;
  gboolean is_item = block->kind == SKERRY_BLOCK_TEXT && block->detail != NULL;

  /* A prompt's bubble is only as wide as its text. */
  if (GTK_IS_LABEL (content) && !self->document->plain)
    gtk_label_set_width_chars (GTK_LABEL (content), MIN_CHARS);
  if (is_item)
    {
      /* A box would ask the label how wide it must be for its height, which takes it many layouts. */
      outer = g_object_new (GTK_TYPE_GRID, "column-spacing", 6, NULL);
      gtk_grid_attach (GTK_GRID (outer),
                       g_object_new (GTK_TYPE_LABEL, "label", block->detail, "valign", GTK_ALIGN_START, "width-request",
                                     INDENT - 6, "xalign", 1.0, NULL),
                       0, 0, 1, 1);
      gtk_grid_attach (GTK_GRID (outer), content, 1, 0, 1, 1);
    }
  else if (self->contents->len > 0)
    gtk_widget_add_css_class (outer, "spaced");
  if (block->quoted)
    gtk_widget_add_css_class (outer, "quoted");
  gtk_widget_set_margin_start (outer, MIN (block->indent - is_item, 6) * INDENT);
  if (self->contents->len % BLOCKS_PER_GROUP == 0)
    gtk_box_append (GTK_BOX (self), gtk_box_new (GTK_ORIENTATION_VERTICAL, SPACING));
  gtk_box_append (GTK_BOX (gtk_widget_get_last_child (GTK_WIDGET (self))), outer);
  g_ptr_array_add (self->contents, content);
}

static void
remove_last_block (SkerryMarkdownView *self)
{
  GtkWidget *group = gtk_widget_get_last_child (GTK_WIDGET (self));

  g_ptr_array_remove_index (self->contents, self->contents->len - 1);
  if (self->contents->len % BLOCKS_PER_GROUP == 0)
    gtk_box_remove (GTK_BOX (self), group);
  else
    gtk_box_remove (GTK_BOX (group), gtk_widget_get_last_child (group));
}

static void
fill_block (GtkWidget *content, const SkerryBlock *block)
{
  if (block->kind == SKERRY_BLOCK_CODE)
    skerry_code_block_set_text (SKERRY_CODE_BLOCK (content), block->text->str);
  else if (block->kind == SKERRY_BLOCK_TABLE)
    fill_table (GTK_GRID (content), block);
  else if (block->kind != SKERRY_BLOCK_RULE)
    gtk_label_set_markup (GTK_LABEL (content), block->text->str);
}

gboolean
skerry_markdown_view_update (SkerryMarkdownView *self, SkerryChatPart *part, int *budget)
{
  SkerryMarkdownChange change =
      skerry_markdown_document_update (self->document, skerry_chat_part_get_text (part),
                                       skerry_chat_part_get_status (part) != SKERRY_CHAT_PART_RUNNING);
  GArray *blocks = self->document->blocks;

  self->n_current = MIN (self->n_current, change.n_equal);
  while (self->contents->len > change.n_alike)
    remove_last_block (self);

  for (; *budget > 0 && self->n_current < blocks->len; self->n_current++)
    {
      const SkerryBlock *block = &g_array_index (blocks, SkerryBlock, self->n_current);

      if (self->n_current == self->contents->len)
        append_block (self, block);
      fill_block (g_ptr_array_index (self->contents, self->n_current), block);
      *budget -= (block->kind == SKERRY_BLOCK_CODE ? CODE_COST : 1) + (int) (block->text->len / BYTES_PER_COST);
    }
  return self->n_current == blocks->len;
}

static void
skerry_markdown_view_finalize (GObject *object)
{
  SkerryMarkdownView *self = SKERRY_MARKDOWN_VIEW (object);

  skerry_markdown_document_free (self->document);
  g_ptr_array_unref (self->contents);
  G_OBJECT_CLASS (skerry_markdown_view_parent_class)->finalize (object);
}

static void
skerry_markdown_view_class_init (SkerryMarkdownViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_markdown_view_finalize;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "skerry-markdown");
}

static void
skerry_markdown_view_init (SkerryMarkdownView *self)
{
  self->contents = g_ptr_array_new ();
}

GtkWidget *
skerry_markdown_view_new (gboolean plain)
{
  SkerryMarkdownView *self =
      g_object_new (SKERRY_TYPE_MARKDOWN_VIEW, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", SPACING, NULL);

  self->document = skerry_markdown_document_new (plain);
  return GTK_WIDGET (self);
}
