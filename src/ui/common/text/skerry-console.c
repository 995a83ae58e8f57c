#include "ui/common/text/skerry-console.h"

#include "ui/common/text/skerry-follower.h"
#include "ui/common/text/skerry-reading-menu.h"

#define MAX_CHARACTERS 300000
/* Laying out one endless line costs more with every addition. */
#define MAX_LINE_LENGTH 2000

struct _SkerryConsole
{
  AdwBin parent_instance;
  GtkWidget *view;
  GtkTextBuffer *buffer;
  SkerryFollower *follower;
  guint column;
};

G_DEFINE_FINAL_TYPE (SkerryConsole, skerry_console, ADW_TYPE_BIN)

static void
skerry_console_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (SKERRY_CONSOLE (object)->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  g_value_get_string (value), -1);
}

static void
skerry_console_dispose (GObject *object)
{
  g_clear_object (&SKERRY_CONSOLE (object)->follower);
  G_OBJECT_CLASS (skerry_console_parent_class)->dispose (object);
}

static void
skerry_console_class_init (SkerryConsoleClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = skerry_console_set_property;
  object_class->dispose = skerry_console_dispose;
  g_object_class_install_property (object_class, 1, g_param_spec_string ("label", NULL, NULL, NULL, G_PARAM_WRITABLE));
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "skerry-console");
}

static void
skerry_console_init (SkerryConsole *self)
{
  GtkWidget *scrolled_window = gtk_scrolled_window_new ();

  self->view = g_object_new (GTK_TYPE_TEXT_VIEW, "editable", FALSE, "cursor-visible", FALSE, "monospace", TRUE,
                             "wrap-mode", GTK_WRAP_WORD_CHAR, "left-margin", 12, "right-margin", 12, "top-margin", 12,
                             "bottom-margin", 12, NULL);
  self->buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->view));
  gtk_text_buffer_set_enable_undo (self->buffer, FALSE);
  skerry_reading_menu_install (GTK_TEXT_VIEW (self->view));
  gtk_scrolled_window_set_child (GTK_SCROLLED_WINDOW (scrolled_window), self->view);
  self->follower = skerry_follower_new (GTK_SCROLLED_WINDOW (scrolled_window));
  adw_bin_set_child (ADW_BIN (self), scrolled_window);
}

void
skerry_console_append (SkerryConsole *self, const char *text)
{
  glong skipped = MAX (g_utf8_strlen (text, -1) - MAX_CHARACTERS, 0);
  g_autoptr (GString) broken = g_string_new (NULL);
  GtkTextIter start, end;
  int excess;

  for (const char *p = g_utf8_offset_to_pointer (text, skipped); *p != '\0'; p = g_utf8_next_char (p))
    {
      if (*p != '\n' && self->column == MAX_LINE_LENGTH)
        g_string_append_c (broken, '\n');
      self->column = *p == '\n' ? 0 : self->column % MAX_LINE_LENGTH + 1;
      g_string_append_unichar (broken, g_utf8_get_char (p));
    }
  gtk_text_buffer_get_end_iter (self->buffer, &end);
  gtk_text_buffer_insert (self->buffer, &end, broken->str, broken->len);

  excess = gtk_text_buffer_get_char_count (self->buffer) - MAX_CHARACTERS;
  if (excess > 0)
    {
      gtk_text_buffer_get_start_iter (self->buffer, &start);
      gtk_text_buffer_get_iter_at_offset (self->buffer, &end, excess);
      gtk_text_iter_forward_line (&end);
      gtk_text_buffer_delete (self->buffer, &start, &end);
    }
}

void
skerry_console_clear (SkerryConsole *self)
{
  self->column = 0;
  gtk_text_buffer_set_text (self->buffer, "", 0);
  skerry_follower_set_following (self->follower, TRUE);
}

char *
skerry_console_dup_text (SkerryConsole *self)
{
  char *text = NULL;

  g_object_get (self->buffer, "text", &text, NULL);
  return text;
}
