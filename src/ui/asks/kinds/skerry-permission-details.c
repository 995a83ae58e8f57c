#include "config.h"

#include "ui/asks/kinds/skerry-permission-details.h"

#include <glib/gi18n.h>

#include "ui/chat/skerry-chat-pane.h"
#include "ui/common/skerry-toast.h"

/* Laying out more of a diff would stall the window. A run is the lines of one kind that follow each other. */
#define MAX_DIFF_BYTES (50 * 1000)
#define MAX_RUNS 300

static char *
describe_always (SkerryChatRequest *request)
{
  g_autofree char *patterns = g_strjoinv ("”, “", request->always_patterns);
  g_autofree char *scope =
      g_str_equal (patterns, "*") ? g_strdup (_ ("every request of this kind")) : g_strdup_printf ("“%s”", patterns);

  /* Translators: %s is "every request of this kind", or patterns such as “git *”. */
  return g_strdup_printf (request->always_stored
                              ? _ ("Always Allow covers %s in all sessions, for as long as this sandbox exists.")
                              : _ ("Always Allow covers %s in all sessions, until the agent is restarted."),
                          scope);
}

/* Pango would put a hyphen where it breaks a word, which would read as part of a command. */
static GtkWidget *
code_label_new (const char *text, const char *css_class)
{
  GtkWidget *label = skerry_chat_label_new (text, css_class);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  gtk_label_set_attributes (GTK_LABEL (label), attributes);
  gtk_widget_add_css_class (label, "monospace");
  return label;
}

static const char *
get_line_class (const char *line)
{
  if (*line == '+')
    return "added";
  return *line == '-' ? "removed" : NULL;
}

/* Gives the newline that ends the run at @start, or @end. */
static const char *
find_run_end (const char *start, const char *end)
{
  for (const char *at = start; at < end; at++)
    if (*at == '\n' && (at + 1 == end || g_strcmp0 (get_line_class (at + 1), get_line_class (start)) != 0))
      return at;
  return end;
}

/* Gives what is left of @diff. */
static const char *
append_runs (GtkBox *box, const char *diff)
{
  const char *end;

  g_utf8_validate_len (diff, MIN (strlen (diff), MAX_DIFF_BYTES), &end);
  for (guint i = 0; i < MAX_RUNS && diff < end; i++)
    {
      const char *run_end = find_run_end (diff, end);
      g_autofree char *text = g_strndup (diff, run_end - diff);

      gtk_box_append (box, code_label_new (text, get_line_class (diff)));
      diff = *run_end == '\n' ? run_end + 1 : run_end;
    }
  return diff;
}

static guint
count_lines (const char *text)
{
  guint count = 0;

  for (; *text != '\0'; text++)
    count += *text == '\n' || text[1] == '\0';
  return count;
}

static void
copy_clicked_cb (GtkWidget *button, SkerryChatRequest *request)
{
  skerry_copy_text (button, request->diff);
}

static void
append_diff (GtkBox *box, SkerryChatRequest *request)
{
  GtkBox *lines = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  GtkWidget *copy = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Copy the Change"), "halign", GTK_ALIGN_START, NULL);
  guint n_left = count_lines (append_runs (lines, request->diff));
  g_autofree char *warning =
      g_strdup_printf (ngettext ("The change is too long to show: %u line is missing below. Copy it to read it all.",
                                 "The change is too long to show: %u lines are missing below. Copy it to read it all.",
                                 n_left),
                       n_left);

  if (n_left > 0)
    gtk_box_append (box, skerry_chat_label_new (warning, "caption-heading"));
  gtk_widget_add_css_class (GTK_WIDGET (lines), "ask-diff");
  gtk_box_append (box, GTK_WIDGET (lines));
  g_signal_connect_object (copy, "clicked", G_CALLBACK (copy_clicked_cb), request, 0);
  gtk_box_append (box, copy);
}

GtkWidget *
skerry_permission_details_new (SkerryChatRequest *request)
{
  GtkBox *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL);
  g_autofree char *always = *request->always_patterns != NULL ? describe_always (request) : NULL;

  for (char **pattern = request->patterns; *pattern != NULL; pattern++)
    {
      GtkWidget *label = code_label_new (*pattern, NULL);

      gtk_label_set_selectable (GTK_LABEL (label), TRUE);
      gtk_box_append (box, label);
    }
  if (always != NULL)
    gtk_box_append (box, skerry_chat_label_new (always, "caption"));
  if (request->diff != NULL)
    append_diff (box, request);
  return GTK_WIDGET (box);
}
