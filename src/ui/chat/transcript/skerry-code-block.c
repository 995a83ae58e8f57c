#include "config.h"

#include "ui/chat/transcript/skerry-code-block.h"

#include <glib/gi18n.h>

#include "ui/chat/skerry-chat-pane.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/text/skerry-code-view.h"

/* Laying out a longer line, or more text, would stall the window. Copy still gives all of it. */
#define MAX_LINE 2000
#define MAX_SHOWN (100 * 1000)

struct _SkerryCodeBlock
{
  GtkBox parent_instance;

  SkerryCodeView *view;
  char *text;
};

G_DEFINE_FINAL_TYPE (SkerryCodeBlock, skerry_code_block, GTK_TYPE_BOX)

static char *
shorten (const char *text)
{
  GString *shown = g_string_new (NULL);

  while (*text != '\0' && shown->len < MAX_SHOWN)
    {
      gsize length = strcspn (text, "\n");
      const char *end;

      g_utf8_validate_len (text, MIN (length, MAX_LINE), &end);
      g_string_append_len (shown, text, end - text);
      if (length > MAX_LINE)
        g_string_append (shown, "…");
      text += length;
      if (*text == '\n')
        g_string_append_c (shown, *text++);
    }
  if (*text != '\0')
    g_string_append (shown, "…");
  return g_strchomp (g_string_free (shown, FALSE));
}

void
skerry_code_block_set_text (SkerryCodeBlock *self, const char *text)
{
  if (g_strcmp0 (self->text, text) == 0)
    return;

  g_autofree char *shown = shorten (text);

  g_free (self->text);
  self->text = g_strdup (text);
  skerry_code_view_set_text (self->view, shown);
}

static void
copy_clicked_cb (SkerryCodeBlock *self)
{
  skerry_copy_text (GTK_WIDGET (self), self->text);
}

/* Setting a tooltip's text would ask the display server where the pointer is, and wait. */
static gboolean
query_tooltip_cb (GtkWidget *button, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  gtk_tooltip_set_text (tooltip, _ ("Copy"));
  return TRUE;
}

static void
skerry_code_block_finalize (GObject *object)
{
  g_free (SKERRY_CODE_BLOCK (object)->text);
  G_OBJECT_CLASS (skerry_code_block_parent_class)->finalize (object);
}

static void
skerry_code_block_class_init (SkerryCodeBlockClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_code_block_finalize;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "skerry-code-block");
}

static void
skerry_code_block_init (SkerryCodeBlock *self)
{
  self->text = g_strdup ("");
}

GtkWidget *
skerry_code_block_new (const char *caption, const char *language)
{
  SkerryCodeBlock *self = g_object_new (SKERRY_TYPE_CODE_BLOCK, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  const char *name = caption && *caption ? caption : _ ("Code");
  GtkWidget *header = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *copy =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "edit-copy-symbolic", "has-frame", FALSE, "has-tooltip", TRUE, NULL);

  skerry_chat_set_accessible_name (copy, _ ("Copy Code"));
  g_signal_connect (copy, "query-tooltip", G_CALLBACK (query_tooltip_cb), NULL);
  g_signal_connect_swapped (copy, "clicked", G_CALLBACK (copy_clicked_cb), self);
  gtk_box_append (GTK_BOX (header),
                  g_object_new (GTK_TYPE_LABEL, "label", name, "ellipsize", PANGO_ELLIPSIZE_END, "hexpand", TRUE,
                                "xalign", 0.0, "css-classes", (const char *[]){ "caption", "dim-label", NULL }, NULL));
  gtk_box_append (GTK_BOX (header), copy);
  self->view = g_object_new (SKERRY_TYPE_CODE_VIEW, "language", language, "label", name, NULL);
  gtk_box_append (GTK_BOX (self), header);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->view));
  return GTK_WIDGET (self);
}
