#include "config.h"

#include "ui/chat/skerry-chat-search-bar.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-times.h"
#include "sandboxes/chats/skerry-chats.h"
#include "service/skerry-service.h"

#define MATCH_KEY "skerry-match"
/* More than the list shows at once, and few enough to be laid out in one frame. */
#define MATCHES_AT_A_TIME 8
#define MAX_EXCERPT_BYTES 400
#define MAX_TIME_MS (G_MAXINT64 / 1000)

struct _SkerryChatSearchBar
{
  SkerryChatPane parent_instance;

  GtkWidget *bar;
  GtkEditable *words;
  GtkToggleButton *everywhere;
  GtkWidget *scroller;
  GtkListBox *list;
  GtkLabel *remark;

  GCancellable *search; /* While one is under way. */
  gint64 last_key;      /* Of the last match listed, or 0 at the start of a search. */
  gboolean has_more;
  char *scope; /* The session that the matches are from, or "" for all. */
};

G_DEFINE_FINAL_TYPE (SkerryChatSearchBar, skerry_chat_search_bar, SKERRY_TYPE_CHAT_PANE)

static SkerrySandbox *
find_sandbox (JsonObject *match)
{
  return skerry_sandboxes_find (skerry_service_get_sandboxes (skerry_service_get_default ()),
                                skerry_json_get_string (match, "sandboxId"));
}

/* The marks become attributes, so that nothing in the text is read as markup. */
static GtkWidget *
new_excerpt (const char *marked)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  g_autofree char *line = g_strdelimit (skerry_chat_clip (marked, MAX_EXCERPT_BYTES), "\r\n\t", ' ');
  guint start = 0;

  for (const char *next = line; *next != '\0'; next++)
    if (*next == *SKERRY_MATCH_START)
      start = text->len;
    else if (*next == *SKERRY_MATCH_END)
      {
        PangoAttribute *bold = pango_attr_weight_new (PANGO_WEIGHT_BOLD);

        bold->start_index = start;
        bold->end_index = text->len;
        pango_attr_list_insert (attributes, bold);
      }
    else
      g_string_append_c (text, *next);
  return g_object_new (GTK_TYPE_LABEL, "label", text->str, "attributes", attributes, "xalign", 0.0, "ellipsize",
                       PANGO_ELLIPSIZE_END, "single-line-mode", TRUE, NULL);
}

static char *
describe_origin (SkerryChatSearchBar *self, JsonObject *match)
{
  SkerrySandbox *sandbox = find_sandbox (match);
  gint64 created = skerry_json_get_int (match, "created", 0);
  g_autofree char *moment = skerry_format_moment (CLAMP (created, 0, MAX_TIME_MS) * 1000);
  const char *speaker = skerry_json_get_boolean (match, "fromUser", FALSE) ? _ ("You") : _ ("Agent");

  if (*self->scope != '\0' || sandbox == NULL)
    return g_strjoin (" · ", speaker, moment, NULL);
  return g_strjoin (" · ", speaker, moment, skerry_sandbox_get_name (sandbox), skerry_json_get_string (match, "title"),
                    NULL);
}

static GtkWidget *
new_row (SkerryChatSearchBar *self, JsonObject *match)
{
  g_autofree char *origin = describe_origin (self, match);
  GtkWidget *excerpt = new_excerpt (skerry_json_get_string (match, "excerpt"));
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);

  gtk_box_append (GTK_BOX (box), excerpt);
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", origin, "xalign", 0.0, "ellipsize",
                                               PANGO_ELLIPSIZE_END, "single-line-mode", TRUE, "css-classes",
                                               (const char *[]){ "caption", "dim-label", NULL }, NULL));
  skerry_chat_set_accessible_name (row, gtk_label_get_text (GTK_LABEL (excerpt)));
  g_object_set_data_full (G_OBJECT (row), MATCH_KEY, json_object_ref (match), (GDestroyNotify) json_object_unref);
  return row;
}

static void
clear_matches (SkerryChatSearchBar *self)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
}

static void
found_cb (GObject *archive, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonArray) matches = skerry_chat_archive_finish (SKERRY_CHAT_ARCHIVE (archive), result, &error);
  SkerryChatSearchBar *self = user_data;

  if (skerry_is_cancelled (error))
    return;

  SkerrySandbox *sandbox = skerry_conversation_get_sandbox (skerry_chat_pane_get_conversation (self));
  const char *problem =
      error != NULL     ? error->message
      : sandbox != NULL ? skerry_chats_get_problem (skerry_service_get_chats (skerry_service_get_default ()), sandbox)
                        : NULL;

  g_clear_object (&self->search);
  /* The old matches stay until now, so that the list does not flicker with each letter. */
  if (self->last_key == 0)
    clear_matches (self);
  for (guint i = 0; i < skerry_json_length (matches); i++)
    {
      self->last_key = skerry_json_get_int (skerry_json_object_at (matches, i), "key", 0);
      gtk_list_box_append (self->list, new_row (self, skerry_json_object_at (matches, i)));
    }
  self->has_more = skerry_json_length (matches) == MATCHES_AT_A_TIME && self->last_key != 0;

  gboolean has_matches = gtk_list_box_get_row_at_index (self->list, 0) != NULL;

  gtk_widget_set_visible (self->scroller, has_matches);
  skerry_chat_label_show (self->remark, problem ?: has_matches ? NULL : _ ("No matches"));
}

static void
cancel_search (SkerryChatSearchBar *self)
{
  g_cancellable_cancel (self->search);
  g_clear_object (&self->search);
}

static void
find_more (SkerryChatSearchBar *self)
{
  SkerrySandbox *sandbox = skerry_conversation_get_sandbox (skerry_chat_pane_get_conversation (self));
  gboolean is_everywhere = *self->scope == '\0' || sandbox == NULL;
  SkerryChatSearch search = {
    .words = gtk_editable_get_text (self->words),
    .sandbox_id = is_everywhere ? NULL : skerry_sandbox_get_id (sandbox),
    .session_id = is_everywhere ? NULL : self->scope,
    .before = self->last_key,
    .limit = MATCHES_AT_A_TIME,
  };

  self->search = g_cancellable_new ();
  skerry_chat_archive_search_async (skerry_chats_get_archive (skerry_service_get_chats (skerry_service_get_default ())),
                                    &search, self->search, found_cb, self);
}

static const char *
find_scope (SkerryChatSearchBar *self, SkerryConversation *conversation)
{
  SkerryChatSession *session = skerry_conversation_get_session (conversation);

  return session != NULL && !gtk_toggle_button_get_active (self->everywhere) ? skerry_chat_session_get_id (session)
                                                                             : "";
}

static void
start_search (SkerryChatSearchBar *self)
{
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);

  cancel_search (self);
  self->last_key = 0;
  self->has_more = FALSE;
  g_free (self->scope);
  self->scope = g_strdup (conversation != NULL ? find_scope (self, conversation) : "");
  if (conversation != NULL && *gtk_editable_get_text (self->words) != '\0')
    {
      find_more (self);
      return;
    }
  clear_matches (self);
  gtk_widget_set_visible (self->scroller, FALSE);
  skerry_chat_label_show (self->remark, NULL);
}

static void
edge_reached_cb (SkerryChatSearchBar *self, GtkPositionType edge)
{
  if (edge == GTK_POS_BOTTOM && self->has_more && self->search == NULL)
    find_more (self);
}

static void
row_activated_cb (SkerryChatSearchBar *self, GObject *row)
{
  g_autoptr (JsonObject) match = json_object_ref (g_object_get_data (row, MATCH_KEY));
  SkerrySandbox *sandbox = find_sandbox (match);

  if (sandbox == NULL)
    return;
  skerry_conversation_open (skerry_conversation_get (sandbox), skerry_json_get_string (match, "sessionId"),
                            skerry_json_get_string (match, "messageId"));
  if (skerry_conversation_get (sandbox) != skerry_chat_pane_get_conversation (self))
    g_action_group_activate_action (G_ACTION_GROUP (g_application_get_default ()), "show-sandbox",
                                    g_variant_new ("(ss)", skerry_sandbox_get_id (sandbox), "chat"));
}

/* Enter goes from each match to the next. */
static void
next_match_cb (SkerryChatSearchBar *self)
{
  GtkListBoxRow *selected = gtk_list_box_get_selected_row (self->list);
  int position = selected != NULL ? gtk_list_box_row_get_index (selected) + 1 : 0;
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (self->list, position);
  graphene_rect_t bounds;

  if (row == NULL)
    return;
  gtk_list_box_select_row (self->list, row);
  if (gtk_widget_compute_bounds (GTK_WIDGET (row), GTK_WIDGET (self->list), &bounds))
    gtk_adjustment_clamp_page (gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (self->scroller)),
                               bounds.origin.y, bounds.origin.y + 2 * bounds.size.height);
  row_activated_cb (self, G_OBJECT (row));
}

static void
close_cb (SkerryChatSearchBar *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "chat.write", NULL);
  gtk_editable_set_text (self->words, "");
  gtk_widget_set_visible (self->bar, FALSE);
}

void
skerry_chat_search_bar_open (SkerryChatSearchBar *self, gboolean everywhere)
{
  gtk_toggle_button_set_active (self->everywhere, everywhere);
  gtk_widget_set_visible (self->bar, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->words));
  gtk_editable_select_region (self->words, 0, -1);
}

static void
skerry_chat_search_bar_update (SkerryChatPane *pane, SkerryConversation *conversation)
{
  SkerryChatSearchBar *self = SKERRY_CHAT_SEARCH_BAR (pane);

  if (g_strcmp0 (self->scope, find_scope (self, conversation)) != 0)
    start_search (self);
}

/* The matches of a search of all chats stay while one after the other is opened. */
static void
skerry_chat_search_bar_reset (SkerryChatPane *pane, SkerryConversation *next)
{
  if (next == NULL)
    cancel_search (SKERRY_CHAT_SEARCH_BAR (pane));
}

static void
skerry_chat_search_bar_dispose (GObject *object)
{
  SkerryChatSearchBar *self = SKERRY_CHAT_SEARCH_BAR (object);

  cancel_search (self);
  G_OBJECT_CLASS (skerry_chat_search_bar_parent_class)->dispose (object);
  g_clear_pointer (&self->scope, g_free);
}

static void
skerry_chat_search_bar_class_init (SkerryChatSearchBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_chat_search_bar_dispose;
  SKERRY_CHAT_PANE_CLASS (klass)->update = skerry_chat_search_bar_update;
  SKERRY_CHAT_PANE_CLASS (klass)->reset = skerry_chat_search_bar_reset;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-chat-search-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryChatSearchBar, bar);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatSearchBar, words);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatSearchBar, everywhere);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatSearchBar, scroller);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatSearchBar, list);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatSearchBar, remark);
  gtk_widget_class_bind_template_callback (widget_class, close_cb);
  gtk_widget_class_bind_template_callback (widget_class, edge_reached_cb);
  gtk_widget_class_bind_template_callback (widget_class, next_match_cb);
  gtk_widget_class_bind_template_callback (widget_class, row_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, start_search);
}

static void
skerry_chat_search_bar_init (SkerryChatSearchBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
