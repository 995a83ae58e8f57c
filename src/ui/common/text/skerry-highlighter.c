#include "ui/common/text/skerry-highlighter.h"

#include "ui/common/text/skerry-syntax.h"

struct _SkerryHighlighter
{
  GtkSourceBuffer *buffer; /* NULL while there is no language. */
};

SkerryHighlighter *
skerry_highlighter_new (void)
{
  return g_new0 (SkerryHighlighter, 1);
}

void
skerry_highlighter_free (SkerryHighlighter *self)
{
  g_clear_object (&self->buffer);
  g_free (self);
}

void
skerry_highlighter_restart (SkerryHighlighter *self, GtkSourceLanguage *language)
{
  /* GtkSourceView 5.6 can leak when a buffer is emptied and filled again. The old buffer outlives the making of the
   * new one, since the language's definition is read anew once no buffer has it. */
  G_GNUC_UNUSED g_autoptr (GtkSourceBuffer) old = g_steal_pointer (&self->buffer);

  if (language != NULL)
    self->buffer = g_object_new (GTK_SOURCE_TYPE_BUFFER, "enable-undo", FALSE, "highlight-matching-brackets", FALSE,
                                 "style-scheme", skerry_syntax_get_scheme (), "language", language, NULL);
}

/* NULL where the text has the ordinary colour. */
static char *
dup_color (const GtkTextIter *iter)
{
  g_autoptr (GSList) tags = g_slist_reverse (gtk_text_iter_get_tags (iter));

  for (GSList *each = tags; each != NULL; each = each->next)
    {
      g_autoptr (GdkRGBA) color = NULL;
      gboolean is_set = FALSE;

      g_object_get (each->data, "foreground-set", &is_set, "foreground-rgba", &color, NULL);
      if (is_set && color != NULL)
        return gdk_rgba_to_string (color);
    }
  return NULL;
}

static void
report_line (const GtkTextIter *start, guint line, SkerryColorFunc func, gpointer user_data)
{
  GtkTextIter end = *start;

  if (!gtk_text_iter_ends_line (&end))
    gtk_text_iter_forward_to_line_end (&end);
  for (GtkTextIter at = *start, next = at; gtk_text_iter_compare (&at, &end) < 0; at = next)
    {
      g_autofree char *color = dup_color (&at);

      gtk_text_iter_forward_to_tag_toggle (&next, NULL);
      if (gtk_text_iter_compare (&next, &end) > 0)
        next = end;
      if (color != NULL)
        func (line, gtk_text_iter_get_line_index (&at), gtk_text_iter_get_line_index (&next), color, user_data);
    }
}

void
skerry_highlighter_read (SkerryHighlighter *self, const char *lines, SkerryColorFunc func, gpointer user_data)
{
  if (self->buffer == NULL || *lines == '\0')
    return;

  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (self->buffer);
  int first = gtk_text_buffer_get_line_count (buffer) - 1;
  GtkTextIter start, end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert (buffer, &end, lines, -1);
  gtk_text_buffer_get_iter_at_line (buffer, &start, first);
  gtk_source_buffer_ensure_highlight (self->buffer, &start, &end);
  for (int line = first; line < gtk_text_buffer_get_line_count (buffer) - 1; line++)
    {
      gtk_text_buffer_get_iter_at_line (buffer, &start, line);
      report_line (&start, line - first, func, user_data);
    }
}
