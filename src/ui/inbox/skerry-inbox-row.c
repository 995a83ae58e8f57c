#include "config.h"

#include "ui/inbox/skerry-inbox-row.h"

#include <glib/gi18n.h>

#include "base/skerry-values.h"
#include "service/inbox/skerry-inbox.h"
#include "service/skerry-service.h"
#include "ui/changes/skerry-turn-link.h"
#include "ui/common/skerry-widgets.h"
#include "ui/inbox/skerry-inbox-answers.h"

#define REST_MS 600

struct _SkerryInboxRow
{
  GtkListBoxRow parent_instance;

  AdwBin *emblem;
  GtkLabel *place;
  GtkLabel *topic;
  GtkWidget *dismiss_button;
  GtkLabel *title;
  GtkLabel *text;
  GtkLabel *words;
  GtkWidget *foot;
  GtkLabel *facts;
  SkerryTurnLink *link;
  GtkBox *answers;

  char *id;
  char *offer; /* As its buttons have it. */
  guint rest_timeout;
};

G_DEFINE_FINAL_TYPE (SkerryInboxRow, skerry_inbox_row, GTK_TYPE_LIST_BOX_ROW)

static SkerryInbox *
get_inbox (void)
{
  return skerry_service_get_inbox (skerry_service_get_default ());
}

/* A title that only repeats the section's heading is left out. */
static gboolean
has_telling_title (const SkerryInboxEntry *entry)
{
  return !g_str_equal (entry->title, skerry_inbox_section_get_title (entry->section)) &&
         (entry->kind != SKERRY_INBOX_JOB || entry->section == SKERRY_INBOX_FAILED);
}

static GtkWidget *
new_emblem (const SkerryInboxEntry *entry)
{
  static const char *const looks[][2] = {
    [SKERRY_INBOX_NEEDS_YOU] = { "dialog-warning-symbolic", "warning" },
    [SKERRY_INBOX_FAILED] = { "dialog-error-symbolic", "error" },
    [SKERRY_INBOX_FINISHED] = { "object-select-symbolic", "success" },
    [SKERRY_INBOX_WORKING] = { "content-loading-symbolic", "dim-label" },
  };
  const char *icon = entry->kind == SKERRY_INBOX_QUESTION ? "dialog-question-symbolic" : looks[entry->section][0];
  const char *style = looks[entry->section][1];

  if (entry->is_aborted)
    {
      icon = "media-playback-stop-symbolic";
      style = "dim-label";
    }
  return g_object_new (GTK_TYPE_IMAGE, "icon-name", icon, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION,
                       "css-classes", (const char *[]){ style, NULL }, NULL);
}

/* Each button, since GTK 4.8 does not tell a screen reader that a button is off because its box is. */
static void
enable_answers (SkerryInboxRow *self, gboolean enabled)
{
  for (GtkWidget *button = gtk_widget_get_first_child (GTK_WIDGET (self->answers)); button != NULL;
       button = gtk_widget_get_next_sibling (button))
    gtk_widget_set_sensitive (button, enabled);
}

static void
show_answers (SkerryInboxRow *self, const SkerryInboxEntry *entry)
{
  GtkWidget *button;

  while ((button = gtk_widget_get_first_child (GTK_WIDGET (self->answers))) != NULL)
    gtk_box_remove (self->answers, button);
  skerry_inbox_entry_add_answers (entry, self->answers);
  enable_answers (self, self->rest_timeout == 0);
  gtk_widget_set_visible (GTK_WIDGET (self->answers), gtk_widget_get_first_child (GTK_WIDGET (self->answers)) != NULL);
  skerry_take_string (&self->offer, g_strdup (entry->offer));
}

void
skerry_inbox_row_update (SkerryInboxRow *self, const SkerryInboxEntry *entry, gboolean narrow)
{
  g_autofree char *text = skerry_inbox_entry_dup_text (entry);
  g_autofree char *facts = skerry_inbox_entry_dup_facts (entry);
  g_autofree char *files = skerry_inbox_entry_dup_files (entry);
  g_autofree char *name = g_strjoin (", ", entry->place, entry->topic, NULL);
  /* A job's files are in its own view. */
  g_autofree char *line = g_strjoin (" · ", facts, entry->checkpoint == 0 ? files : NULL, NULL);

  gtk_label_set_text (self->place, entry->place);
  skerry_show_text (self->topic, entry->topic);
  skerry_show_text (self->title, has_telling_title (entry) ? entry->title : NULL);
  /* Setting it again would lose what the user has selected. */
  if (g_strcmp0 (gtk_label_get_text (self->text), text) != 0 || *text == '\0')
    skerry_show_text (self->text, text);
  skerry_show_text (self->words, entry->words);
  gtk_label_set_text (self->facts, line);
  g_object_set (self->facts, "wrap", narrow, "ellipsize", narrow ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END, NULL);
  skerry_turn_link_set (self->link, entry->sandbox_id, entry->checkpoint, entry->checkpoint != 0 ? files : NULL);
  if (g_strcmp0 (self->offer, entry->offer) != 0)
    show_answers (self, entry);
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self->foot),
                                  narrow ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL);
  gtk_widget_set_visible (self->dismiss_button, skerry_inbox_entry_can_dismiss (entry));
  skerry_widget_name (self->dismiss_button, _ ("Dismiss %s"), name);
  skerry_widget_name (self, "%s: %s", name, entry->title);
}

static void
rested_cb (gpointer data)
{
  SkerryInboxRow *self = data;

  self->rest_timeout = 0;
  enable_answers (self, TRUE);
}

void
skerry_inbox_row_rest (SkerryInboxRow *self)
{
  g_clear_handle_id (&self->rest_timeout, g_source_remove);
  if (gtk_widget_get_focus_child (GTK_WIDGET (self->answers)) != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (self));
  enable_answers (self, FALSE);
  self->rest_timeout = g_timeout_add_once (REST_MS, rested_cb, self);
}

void
skerry_inbox_row_open (SkerryInboxRow *self)
{
  const SkerryInboxEntry *entry = skerry_inbox_find (get_inbox (), self->id);

  if (entry != NULL)
    skerry_inbox_entry_open (entry, GTK_WIDGET (self));
}

const char *
skerry_inbox_row_get_id (SkerryInboxRow *self)
{
  return self->id;
}

static void
dismiss_clicked_cb (SkerryInboxRow *self)
{
  g_autofree char *id = g_strdup (self->id);

  skerry_inbox_dismiss (get_inbox (), id, NULL);
}

static void
skerry_inbox_row_dispose (GObject *object)
{
  SkerryInboxRow *self = SKERRY_INBOX_ROW (object);

  g_clear_handle_id (&self->rest_timeout, g_source_remove);
  g_clear_pointer (&self->id, g_free);
  g_clear_pointer (&self->offer, g_free);
  G_OBJECT_CLASS (skerry_inbox_row_parent_class)->dispose (object);
}

static void
skerry_inbox_row_class_init (SkerryInboxRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_inbox_row_dispose;
  g_type_ensure (SKERRY_TYPE_TURN_LINK);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-inbox-row.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxRow, emblem);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxRow, place);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxRow, topic);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxRow, dismiss_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxRow, title);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxRow, text);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxRow, words);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxRow, foot);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxRow, facts);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxRow, link);
  gtk_widget_class_bind_template_child (widget_class, SkerryInboxRow, answers);
  gtk_widget_class_bind_template_callback (widget_class, dismiss_clicked_cb);
}

static void
skerry_inbox_row_init (SkerryInboxRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

SkerryInboxRow *
skerry_inbox_row_new (const SkerryInboxEntry *entry)
{
  SkerryInboxRow *self = g_object_new (SKERRY_TYPE_INBOX_ROW, NULL);

  self->id = g_strdup (entry->id);
  adw_bin_set_child (self->emblem, new_emblem (entry));
  if (entry->kind == SKERRY_INBOX_PERMISSION)
    g_object_set (self->text, "selectable", TRUE, "css-classes", (const char *[]){ "monospace", "request", NULL },
                  NULL);
  else if (entry->kind != SKERRY_INBOX_QUESTION && has_telling_title (entry))
    gtk_widget_add_css_class (GTK_WIDGET (self->text), "dim-label");
  show_answers (self, entry);
  return self;
}
