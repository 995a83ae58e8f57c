#include "ui/common/text/skerry-code-view.h"

#include <gtksourceview/gtksource.h>

struct _SkerryCodeView
{
  AdwBin parent_instance;
  GtkScrolledWindow *scrolled_window;
  GtkWidget *view;
  GtkSourceBuffer *buffer;
};

G_DEFINE_FINAL_TYPE (SkerryCodeView, skerry_code_view, ADW_TYPE_BIN)

enum
{
  PROP_TEXT = 1,
  PROP_LANGUAGE,
  PROP_LABEL,
  PROP_SCROLLS,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

/* Names on fences that are neither GtkSourceView's ID nor a file extension. */
static const char *const aliases[][2] = {
  { "bash", "sh" },       { "shell", "sh" },      { "zsh", "sh" },         { "console", "sh" },
  { "javascript", "js" }, { "c++", "cpp" },       { "csharp", "c-sharp" }, { "python", "python3" },
  { "golang", "go" },     { "make", "makefile" }, { "tsx", "typescript" }, { "dockerfile", "docker" },
  { "jsonc", "json" },
};

static GtkSourceLanguage *
find_language (const char *name)
{
  GtkSourceLanguageManager *manager = gtk_source_language_manager_get_default ();
  g_autofree char *id = g_ascii_strdown (name, -1);
  g_autofree char *file_name = strchr (name, '.') != NULL ? g_path_get_basename (name) : g_strconcat ("a.", id, NULL);
  GtkSourceLanguage *language;

  for (gsize i = 0; i < G_N_ELEMENTS (aliases); i++)
    if (g_str_equal (id, aliases[i][0]))
      return gtk_source_language_manager_get_language (manager, aliases[i][1]);

  language = gtk_source_language_manager_get_language (manager, id);
  return language != NULL ? language : gtk_source_language_manager_guess_language (manager, file_name, NULL);
}

static void
tint_changed_lines (SkerryCodeView *self, int first_line)
{
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (self->buffer);
  GtkSourceLanguage *language = gtk_source_buffer_get_language (self->buffer);
  GtkTextIter line, next;

  if (language == NULL || !g_str_equal (gtk_source_language_get_id (language), "diff"))
    return;

  gtk_text_buffer_get_iter_at_line (buffer, &line, first_line);
  for (next = line; !gtk_text_iter_is_end (&line); line = next)
    {
      gunichar mark = gtk_text_iter_get_char (&line);

      gtk_text_iter_forward_line (&next);
      if (mark == '+' || mark == '-')
        gtk_text_buffer_apply_tag_by_name (buffer, mark == '+' ? "added" : "removed", &line, &next);
    }
}

static void
update_scheme (SkerryCodeView *self)
{
  const char *id = adw_style_manager_get_dark (adw_style_manager_get_default ()) ? "Adwaita-dark" : "Adwaita";

  gtk_source_buffer_set_style_scheme (
      self->buffer, gtk_source_style_scheme_manager_get_scheme (gtk_source_style_scheme_manager_get_default (), id));
}

static void
skerry_code_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryCodeView *self = SKERRY_CODE_VIEW (object);

  if (id == PROP_TEXT)
    skerry_code_view_set_text (self, g_value_get_string (value));
  else if (id == PROP_LANGUAGE)
    skerry_code_view_set_language (self, g_value_get_string (value));
  else if (id == PROP_LABEL)
    gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                    g_value_get_string (value), -1);
  else
    gtk_scrolled_window_set_policy (self->scrolled_window, GTK_POLICY_AUTOMATIC,
                                    g_value_get_boolean (value) ? GTK_POLICY_AUTOMATIC : GTK_POLICY_NEVER);
}

static void
skerry_code_view_class_init (SkerryCodeViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  gtk_source_init ();
  object_class->set_property = skerry_code_view_set_property;
  properties[PROP_TEXT] = g_param_spec_string ("text", NULL, NULL, NULL, G_PARAM_WRITABLE);
  properties[PROP_LANGUAGE] = g_param_spec_string ("language", NULL, NULL, NULL, G_PARAM_WRITABLE);
  properties[PROP_LABEL] = g_param_spec_string ("label", NULL, NULL, NULL, G_PARAM_WRITABLE);
  properties[PROP_SCROLLS] = g_param_spec_boolean ("scrolls", NULL, NULL, FALSE, G_PARAM_WRITABLE);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "skerry-code-view");
}

static void
skerry_code_view_init (SkerryCodeView *self)
{
  self->view =
      g_object_new (GTK_SOURCE_TYPE_VIEW, "editable", FALSE, "cursor-visible", FALSE, "monospace", TRUE, "tab-width", 4,
                    "left-margin", 12, "right-margin", 12, "top-margin", 9, "bottom-margin", 9, NULL);
  self->buffer = GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->view)));
  g_object_set (self->buffer, "enable-undo", FALSE, "highlight-matching-brackets", FALSE, NULL);
  gtk_text_buffer_create_tag (GTK_TEXT_BUFFER (self->buffer), "added", "paragraph-background", "rgba(46,194,126,0.16)",
                              NULL);
  gtk_text_buffer_create_tag (GTK_TEXT_BUFFER (self->buffer), "removed", "paragraph-background", "rgba(224,27,36,0.14)",
                              NULL);
  self->scrolled_window =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "vscrollbar-policy", GTK_POLICY_NEVER, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->scrolled_window));

  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (update_scheme), self,
                           G_CONNECT_SWAPPED);
  update_scheme (self);
}

void
skerry_code_view_set_text (SkerryCodeView *self, const char *text)
{
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (self->buffer);
  g_autofree char *shown = skerry_code_view_dup_text (self);
  gboolean extends = text != NULL && g_str_has_prefix (text, shown);
  int first_changed = extends ? gtk_text_buffer_get_line_count (buffer) - 1 : 0;
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  if (extends)
    gtk_text_buffer_insert (buffer, &end, text + strlen (shown), -1);
  else
    gtk_text_buffer_set_text (buffer, text != NULL ? text : "", -1);
  tint_changed_lines (self, first_changed);
}

char *
skerry_code_view_dup_text (SkerryCodeView *self)
{
  char *text = NULL;

  g_object_get (self->buffer, "text", &text, NULL);
  return text;
}

void
skerry_code_view_set_language (SkerryCodeView *self, const char *language)
{
  gtk_source_buffer_set_language (self->buffer,
                                  language != NULL && *language != '\0' ? find_language (language) : NULL);
  tint_changed_lines (self, 0);
}
