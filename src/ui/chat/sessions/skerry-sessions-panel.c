#include "config.h"

#include "ui/chat/sessions/skerry-sessions-panel.h"

#include <glib/gi18n.h>

#include "ui/chat/sessions/skerry-session-row.h"
#include "ui/chat/transcript/skerry-step-row.h"
#include "ui/common/focus/skerry-focus.h"

#define ROWS_AT_A_TIME 50

struct _SkerrySessionsPanel
{
  SkerryChatPane parent_instance;

  GtkEditable *search;
  GtkListBox *list;
  GtkLabel *placeholder;
  GtkFilterListModel *matches;
  GtkSliceListModel *slice;
  GtkLabel *model;
  GtkLabel *session_usage;
  GtkLabel *sandbox_usage;
  GtkExpander *debug;
  GtkLabel *version;
  GtkLabel *session_id;
  GtkLabel *tool;
  GtkLabel *error;

  GSignalGroup *messages;
  GSignalGroup *last_message;
};

G_DEFINE_FINAL_TYPE (SkerrySessionsPanel, skerry_sessions_panel, SKERRY_TYPE_CHAT_PANE)

static void
update_rows (SkerrySessionsPanel *self, SkerryChatState *state, SkerryChatSession *chosen)
{
  SkerrySandbox *sandbox = skerry_conversation_get_sandbox (skerry_chat_pane_get_conversation (self));
  GtkListBoxRow *selected = NULL;
  GtkListBoxRow *row;

  gtk_filter_list_model_set_model (self->matches, state ? skerry_chat_state_get_sessions (state) : NULL);
  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->list, i)) != NULL; i++)
    {
      skerry_session_row_update (SKERRY_SESSION_ROW (row), state, skerry_sandbox_get_waiting (sandbox));
      if (skerry_session_row_get_session (SKERRY_SESSION_ROW (row)) == chosen)
        selected = row;
    }
  if (selected != gtk_list_box_get_selected_row (self->list))
    gtk_list_box_select_row (self->list, selected);
  skerry_chat_label_show (self->placeholder,
                          *gtk_editable_get_text (self->search) ? _ ("No matching sessions") : _ ("No sessions yet"));
}

static void
show_value (GtkLabel *label, const char *value)
{
  skerry_chat_label_show (label, value ? value : _ ("None"));
}

static void
show_usage (GtkLabel *label, SkerryChatState *state, SkerryChatSession *session, SkerryChatSession *current)
{
  g_autofree char *text =
      skerry_describe_usage (state ? skerry_chat_state_get_usage (state, session) : (SkerryChatUsage){ 0 },
                             current ? skerry_chat_session_get_model (current) : NULL);

  show_value (label, text);
}

static void
update_debug (SkerrySessionsPanel *self, SkerryConversation *conversation, SkerryChatSession *session)
{
  SkerryAgent *agent = skerry_conversation_get_agent (conversation);
  SkerryChatPart *tool = skerry_conversation_get_running_tool (conversation);
  const SkerryChatNotice *notice = session ? skerry_chat_session_get_notice (session) : NULL;
  GListModel *messages = session ? skerry_chat_session_get_messages (session) : NULL;
  g_autoptr (SkerryChatMessage) last =
      messages ? g_list_model_get_item (messages, g_list_model_get_n_items (messages) - 1) : NULL;
  g_autofree char *step = tool ? skerry_describe_tool (tool) : NULL;
  const SkerryAgentKind *kind = agent ? skerry_agent_get_kind (agent) : NULL;
  g_autofree char *version = kind ? g_strconcat (kind->name, " ", kind->version, NULL) : NULL;
  const char *error = agent ? skerry_agent_get_problem (agent) : NULL;

  if (error == NULL && notice != NULL)
    error = notice->detail ? notice->detail : notice->text;
  if (error == NULL && last != NULL)
    error = skerry_chat_message_get_error (last);

  g_signal_group_set_target (self->messages, messages);
  g_signal_group_set_target (self->last_message, last);
  show_value (self->version, version);
  show_value (self->session_id, session ? skerry_chat_session_get_id (session) : NULL);
  show_value (self->tool, step);
  show_value (self->error, error);
}

static void
skerry_sessions_panel_update (SkerryChatPane *pane, SkerryConversation *conversation)
{
  SkerrySessionsPanel *self = SKERRY_SESSIONS_PANEL (pane);
  SkerryChatState *state = skerry_conversation_get_state (conversation);
  SkerryChatSession *session = skerry_conversation_get_session (conversation);
  const SkerryChatModel *model = skerry_conversation_get_model (conversation);

  update_rows (self, state, session);
  show_value (self->model, model ? model->title : NULL);
  show_usage (self->session_usage, session ? state : NULL, session, session);
  show_usage (self->sandbox_usage, state, NULL, session);
  /* This runs for each piece of a reply, so skip it while the panel is hidden. */
  if (gtk_expander_get_expanded (self->debug))
    update_debug (self, conversation, session);
  else
    {
      g_signal_group_set_target (self->messages, NULL);
      g_signal_group_set_target (self->last_message, NULL);
    }
}

static void
skerry_sessions_panel_reset (SkerryChatPane *pane, SkerryConversation *next)
{
  SkerrySessionsPanel *self = SKERRY_SESSIONS_PANEL (pane);

  gtk_filter_list_model_set_model (self->matches, NULL);
  gtk_slice_list_model_set_size (self->slice, ROWS_AT_A_TIME);
  gtk_editable_set_text (self->search, "");
}

static void
row_activated_cb (SkerrySessionsPanel *self, SkerrySessionRow *row)
{
  skerry_conversation_select (skerry_chat_pane_get_conversation (self), skerry_session_row_get_session (row));
  g_signal_emit_by_name (self, "picked");
}

static void
edge_reached_cb (SkerrySessionsPanel *self, GtkPositionType edge)
{
  if (edge == GTK_POS_BOTTOM)
    gtk_slice_list_model_set_size (self->slice, g_list_model_get_n_items (G_LIST_MODEL (self->slice)) + ROWS_AT_A_TIME);
}

static void
search_changed_cb (SkerrySessionsPanel *self)
{
  g_autofree char *words = g_strstrip (g_strdup (gtk_editable_get_text (self->search)));

  gtk_string_filter_set_search (GTK_STRING_FILTER (gtk_filter_list_model_get_filter (self->matches)), words);
  skerry_chat_pane_queue_update (self);
}

static GtkWidget *
create_row (gpointer session, gpointer user_data)
{
  skerry_chat_pane_queue_update (user_data);
  return skerry_session_row_new (session);
}

static void
skerry_sessions_panel_dispose (GObject *object)
{
  SkerrySessionsPanel *self = SKERRY_SESSIONS_PANEL (object);

  g_clear_object (&self->messages);
  g_clear_object (&self->last_message);
  G_OBJECT_CLASS (skerry_sessions_panel_parent_class)->dispose (object);
}

static void
skerry_sessions_panel_class_init (SkerrySessionsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_sessions_panel_dispose;
  SKERRY_CHAT_PANE_CLASS (klass)->update = skerry_sessions_panel_update;
  SKERRY_CHAT_PANE_CLASS (klass)->reset = skerry_sessions_panel_reset;
  g_signal_new ("picked", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  g_type_ensure (SKERRY_TYPE_CHAT_SESSION);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-sessions-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, search);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, list);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, placeholder);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, matches);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, slice);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, model);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, session_usage);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, sandbox_usage);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, debug);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, version);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, session_id);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, tool);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionsPanel, error);
  gtk_widget_class_bind_template_callback (widget_class, edge_reached_cb);
  gtk_widget_class_bind_template_callback (widget_class, row_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, search_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, skerry_chat_pane_queue_update);
}

static void
skerry_sessions_panel_init (SkerrySessionsPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_expander_guard_focus (self->debug);
  gtk_list_box_bind_model (self->list, G_LIST_MODEL (self->slice), create_row, self, NULL);

  self->messages = g_signal_group_new (G_TYPE_LIST_STORE);
  self->last_message = g_signal_group_new (SKERRY_TYPE_CHAT_MESSAGE);
  g_signal_group_connect_swapped (self->messages, "items-changed", G_CALLBACK (skerry_chat_pane_queue_update), self);
  g_signal_group_connect_swapped (self->last_message, "changed", G_CALLBACK (skerry_chat_pane_queue_update), self);
}
