#include "ui/common/text/skerry-code-view.h"

#include "base/skerry-values.h"
#include "ui/common/text/skerry-diff-view.h"
#include "ui/common/text/skerry-reading-menu.h"
#include "ui/common/text/skerry-syntax.h"

struct _SkerryCodeView
{
  AdwBin parent_instance;
  GtkScrolledWindow *scrolled_window;
  GtkWidget *view; /* A GtkSourceView, or a SkerryDiffView. */
  char *label;
  gboolean scrolls;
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

static void
update_scheme (GtkSourceBuffer *buffer)
{
  gtk_source_buffer_set_style_scheme (buffer, skerry_syntax_get_scheme ());
}

static GtkWidget *
new_source_view (void)
{
  GtkTextView *view =
      g_object_new (GTK_SOURCE_TYPE_VIEW, "editable", FALSE, "cursor-visible", FALSE, "monospace", TRUE, "tab-width", 4,
                    "left-margin", 12, "right-margin", 12, "top-margin", 9, "bottom-margin", 9, NULL);
  GtkSourceBuffer *buffer = GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (view));

  g_object_set (buffer, "enable-undo", FALSE, "highlight-matching-brackets", FALSE, NULL);
  skerry_reading_menu_install (view);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (update_scheme), buffer,
                           G_CONNECT_SWAPPED);
  update_scheme (buffer);
  return GTK_WIDGET (view);
}

static void
update_view (SkerryCodeView *self)
{
  gtk_scrolled_window_set_policy (self->scrolled_window,
                                  SKERRY_IS_DIFF_VIEW (self->view) ? GTK_POLICY_EXTERNAL : GTK_POLICY_AUTOMATIC,
                                  self->scrolls ? GTK_POLICY_AUTOMATIC : GTK_POLICY_NEVER);
  if (self->label != NULL)
    gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, self->label, -1);
}

static void
set_view (SkerryCodeView *self, GtkWidget *view)
{
  self->view = view;
  gtk_scrolled_window_set_child (self->scrolled_window, view);
  update_view (self);
}

static GtkTextBuffer *
get_buffer (SkerryCodeView *self)
{
  return gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->view));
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
    skerry_take_string (&self->label, g_value_dup_string (value));
  else
    self->scrolls = g_value_get_boolean (value);
  update_view (self);
}

static void
skerry_code_view_finalize (GObject *object)
{
  g_free (SKERRY_CODE_VIEW (object)->label);
  G_OBJECT_CLASS (skerry_code_view_parent_class)->finalize (object);
}

static void
skerry_code_view_class_init (SkerryCodeViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  skerry_syntax_init ();
  object_class->finalize = skerry_code_view_finalize;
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
  self->scrolled_window = GTK_SCROLLED_WINDOW (gtk_scrolled_window_new ());
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->scrolled_window));
  set_view (self, new_source_view ());
}

void
skerry_code_view_set_text (SkerryCodeView *self, const char *text)
{
  if (SKERRY_IS_DIFF_VIEW (self->view))
    {
      skerry_diff_view_set_patch (SKERRY_DIFF_VIEW (self->view), text, NULL);
      return;
    }

  g_autofree char *shown = skerry_code_view_dup_text (self);
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (get_buffer (self), &end);
  if (text != NULL && g_str_has_prefix (text, shown))
    gtk_text_buffer_insert (get_buffer (self), &end, text + strlen (shown), -1);
  else
    gtk_text_buffer_set_text (get_buffer (self), text != NULL ? text : "", -1);
}

char *
skerry_code_view_dup_text (SkerryCodeView *self)
{
  char *text = NULL;

  if (SKERRY_IS_DIFF_VIEW (self->view))
    return g_strdup (skerry_diff_view_get_patch (SKERRY_DIFF_VIEW (self->view)));
  g_object_get (get_buffer (self), "text", &text, NULL);
  return text;
}

void
skerry_code_view_set_language (SkerryCodeView *self, const char *name)
{
  GtkSourceLanguage *language = skerry_syntax_find_language (name);
  gboolean is_diff = language != NULL && g_str_equal (gtk_source_language_get_id (language), "diff");

  if (is_diff != SKERRY_IS_DIFF_VIEW (self->view))
    {
      g_autofree char *text = skerry_code_view_dup_text (self);

      set_view (self, is_diff ? g_object_new (SKERRY_TYPE_DIFF_VIEW, NULL) : new_source_view ());
      skerry_code_view_set_text (self, text);
    }
  if (!is_diff)
    gtk_source_buffer_set_language (GTK_SOURCE_BUFFER (get_buffer (self)), language);
}
