#include "config.h"

#include "ui/chat/skerry-chat-view.h"

#include <glib/gi18n.h>

#include "service/skerry-service.h"
#include "ui/asks/skerry-ask-slot.h"
#include "ui/chat/composer/skerry-composer.h"
#include "ui/chat/sessions/skerry-session-dialogs.h"
#include "ui/chat/sessions/skerry-sessions-panel.h"
#include "ui/chat/skerry-chat-export.h"
#include "ui/chat/skerry-chat-search-bar.h"
#include "ui/chat/skerry-going-back.h"
#include "ui/chat/skerry-todo-list.h"
#include "ui/chat/transcript/skerry-transcript.h"
#include "ui/common/focus/skerry-focus.h"
#include "ui/common/skerry-terminal.h"
#include "ui/common/skerry-toast.h"
#include "ui/compat/skerry-split-view.h"

struct _SkerryChatView
{
  SkerryChatPane parent_instance;

  SkerrySplitView *split_view;
  GtkLabel *title;
  GtkLabel *connection;
  SkerryChatSearchBar *search_bar;
  SkerryComposer *composer;

  SkerrySandbox *sandbox;
};

G_DEFINE_FINAL_TYPE (SkerryChatView, skerry_chat_view, SKERRY_TYPE_CHAT_PANE)

/* NULL when all is well. */
static const char *
describe_connection (SkerryChatView *self, SkerryConversation *conversation)
{
  SkerryAgent *agent = skerry_conversation_get_agent (conversation);

  if (skerry_conversation_get_ready (conversation) || self->sandbox == NULL)
    return NULL;
  if (skerry_sandbox_get_status (self->sandbox) != SKERRY_STATUS_RUNNING)
    return NULL;
  return agent != NULL && skerry_agent_get_ready (agent) ? _ ("From an earlier agent") : _ ("Connecting to the agent…");
}

static void
skerry_chat_view_update (SkerryChatPane *pane, SkerryConversation *conversation)
{
  static const struct
  {
    const char *name;
    SkerryAgentCapabilities needs;
  } when_ready[] = {
    { "chat.rename", SKERRY_AGENT_CAN_RENAME_SESSION },
    { "chat.delete", SKERRY_AGENT_CAN_DELETE_SESSION },
    { "chat.terminal", SKERRY_AGENT_CAN_OPEN_TERMINAL },
    { "chat.sign-in", SKERRY_AGENT_CAN_SIGN_IN },
  };
  SkerryChatView *self = SKERRY_CHAT_VIEW (pane);
  GtkWidget *widget = GTK_WIDGET (self);
  SkerryChatSession *session = skerry_conversation_get_session (conversation);
  SkerryAgent *agent = skerry_conversation_get_agent (conversation);
  gboolean ready = skerry_conversation_get_ready (conversation);
  gboolean waits = session != NULL && skerry_chat_session_get_wait (session).reason != SKERRY_WAIT_NONE;

  skerry_chat_label_show (self->title, session ? skerry_chat_session_get_title (session) : _ ("New Session"));
  skerry_chat_label_show (self->connection, describe_connection (self, conversation));

  for (gsize i = 0; i < G_N_ELEMENTS (when_ready); i++)
    gtk_widget_action_set_enabled (widget, when_ready[i].name, ready && skerry_agent_can (agent, when_ready[i].needs));
  gtk_widget_action_set_enabled (widget, "chat.abort", skerry_conversation_get_busy (conversation) || waits);
  gtk_widget_action_set_enabled (widget, "chat.go-on", ready && waits);
  gtk_widget_action_set_enabled (widget, "chat.resend", ready && !skerry_conversation_get_busy (conversation));
  gtk_widget_action_set_enabled (widget, "chat.restart", agent != NULL && skerry_agent_get_connected (agent));
  gtk_widget_action_set_enabled (widget, "chat.export", session != NULL);
  gtk_widget_action_set_enabled (widget, "chat.fork", skerry_can_go_back (conversation, SKERRY_GO_BACK_FORK));
}

static void
update_attention (SkerryChatView *self)
{
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);
  gboolean shown = gtk_widget_get_mapped (GTK_WIDGET (self));

  if (conversation != NULL)
    skerry_conversation_set_attention (conversation, shown,
                                       shown &&
                                           gtk_window_is_active (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self)))));
}

static void
skerry_chat_view_reset (SkerryChatPane *pane, SkerryConversation *next)
{
  SkerryConversation *previous = skerry_chat_pane_get_conversation (pane);

  if (previous != NULL)
    skerry_conversation_set_attention (previous, FALSE, FALSE);
  if (next != NULL)
    g_signal_connect_object (next, "failed", G_CALLBACK (skerry_toast), pane, G_CONNECT_SWAPPED);
}

static void
write_message (SkerryChatView *self)
{
  if (skerry_split_view_get_collapsed (self->split_view))
    skerry_split_view_set_show_sidebar (self->split_view, FALSE);
  gtk_widget_grab_focus (GTK_WIDGET (self->composer));
}

/* These need no agent. */
static void
view_action_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryChatView *self = SKERRY_CHAT_VIEW (widget);
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);
  SkerryChatSession *session = conversation ? skerry_conversation_get_session (conversation) : NULL;

  if (conversation == NULL)
    return;
  if (g_str_has_prefix (name, "chat.search"))
    skerry_chat_search_bar_open (self->search_bar, g_str_equal (name, "chat.search-all") || session == NULL);
  else if (g_str_equal (name, "chat.export") && session != NULL)
    skerry_export_session (SKERRY_CHAT_PANE (self), session);
  else
    {
      if (g_str_equal (name, "chat.new-session"))
        skerry_conversation_begin_session (conversation);
      write_message (self);
    }
}

static void
action_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryChatView *self = SKERRY_CHAT_VIEW (widget);
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);
  SkerryAgent *agent = conversation ? skerry_conversation_get_agent (conversation) : NULL;

  if (agent == NULL)
    return;
  if (g_str_equal (name, "chat.abort"))
    skerry_conversation_abort (conversation);
  else if (g_str_equal (name, "chat.go-on"))
    skerry_sandbox_go_on (self->sandbox, skerry_conversation_get_session (conversation));
  else if (g_str_equal (name, "chat.resend"))
    skerry_conversation_resend (conversation);
  else if (g_str_equal (name, "chat.choose-model"))
    skerry_composer_choose_model (self->composer);
  else if (g_str_equal (name, "chat.fork"))
    skerry_go_back (SKERRY_CHAT_PANE (self), NULL, SKERRY_GO_BACK_FORK);
  else if (g_str_equal (name, "chat.sign-in"))
    skerry_ask_sign_in_inside (SKERRY_CHAT_PANE (self));
  else if (g_str_equal (name, "chat.restart"))
    skerry_ask_restart_agent (SKERRY_CHAT_PANE (self));
  else
    skerry_agent_restart_async (agent, NULL, skerry_conversation_report_cb, g_object_ref (conversation));
}

/* The parameter is a session's ID, or empty for the chosen one. */
static void
session_action_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryChatView *self = SKERRY_CHAT_VIEW (widget);
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);
  SkerryChatState *state = conversation ? skerry_agent_get_state (skerry_conversation_get_source (conversation)) : NULL;
  const char *id = g_variant_get_string (parameter, NULL);

  if (state == NULL)
    return;

  SkerryChatSession *session =
      *id ? skerry_chat_state_find_session (state, id) : skerry_conversation_get_session (conversation);

  if (g_str_equal (name, "chat.terminal"))
    skerry_open_terminal (widget, self->sandbox, session ? skerry_chat_session_get_id (session) : NULL);
  else if (session != NULL && g_str_equal (name, "chat.rename"))
    skerry_ask_rename_session (SKERRY_CHAT_PANE (self), session);
  else if (session != NULL)
    skerry_ask_delete_session (SKERRY_CHAT_PANE (self), session);
}

static gboolean
dropped_cb (SkerryChatView *self, const GValue *value)
{
  skerry_composer_attach (self->composer, value);
  write_message (self);
  return TRUE;
}

static gboolean
skerry_chat_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (SKERRY_CHAT_VIEW (widget)->composer));
}

static void
skerry_chat_view_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_chat_view_parent_class)->map (widget);
  g_signal_connect_swapped (gtk_widget_get_root (widget), "notify::is-active", G_CALLBACK (update_attention), widget);
  update_attention (SKERRY_CHAT_VIEW (widget));
}

static void
skerry_chat_view_unmap (GtkWidget *widget)
{
  g_signal_handlers_disconnect_by_func (gtk_widget_get_root (widget), update_attention, widget);
  GTK_WIDGET_CLASS (skerry_chat_view_parent_class)->unmap (widget);
  update_attention (SKERRY_CHAT_VIEW (widget));
}

static void
skerry_chat_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_object (value, SKERRY_CHAT_VIEW (object)->sandbox);
}

static void
skerry_chat_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryChatView *self = SKERRY_CHAT_VIEW (object);

  if (g_set_object (&self->sandbox, g_value_get_object (value)))
    {
      g_object_set (self, "conversation", self->sandbox ? skerry_conversation_get (self->sandbox) : NULL, NULL);
      update_attention (self);
    }
}

static void
skerry_chat_view_dispose (GObject *object)
{
  g_clear_object (&SKERRY_CHAT_VIEW (object)->sandbox);
  G_OBJECT_CLASS (skerry_chat_view_parent_class)->dispose (object);
}

static void
install_actions (GtkWidgetClass *widget_class)
{
  static const char *const of_view[] = { "chat.write", "chat.new-session", "chat.search", "chat.search-all",
                                         "chat.export" };
  static const char *const plain[] = { "chat.abort",   "chat.resend",  "chat.choose-model", "chat.fork",
                                       "chat.sign-in", "chat.restart", "chat.restart-now",  "chat.go-on" };
  static const char *const of_session[] = { "chat.terminal", "chat.rename", "chat.delete" };

  for (gsize i = 0; i < G_N_ELEMENTS (of_view); i++)
    gtk_widget_class_install_action (widget_class, of_view[i], NULL, view_action_activated);
  for (gsize i = 0; i < G_N_ELEMENTS (plain); i++)
    gtk_widget_class_install_action (widget_class, plain[i], NULL, action_activated);
  for (gsize i = 0; i < G_N_ELEMENTS (of_session); i++)
    gtk_widget_class_install_action (widget_class, of_session[i], "s", session_action_activated);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, GDK_SHIFT_MASK, "chat.abort", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_f, GDK_CONTROL_MASK, "chat.search", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_f, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "chat.search-all",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_n, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "chat.new-session",
                                       NULL);
}

static void
skerry_chat_view_class_init (SkerryChatViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = skerry_chat_view_get_property;
  object_class->set_property = skerry_chat_view_set_property;
  object_class->dispose = skerry_chat_view_dispose;
  widget_class->grab_focus = skerry_chat_view_grab_focus;
  widget_class->focus = skerry_bin_focus_child;
  widget_class->map = skerry_chat_view_map;
  widget_class->unmap = skerry_chat_view_unmap;
  SKERRY_CHAT_PANE_CLASS (klass)->update = skerry_chat_view_update;
  SKERRY_CHAT_PANE_CLASS (klass)->reset = skerry_chat_view_reset;

  g_object_class_install_property (object_class, 1,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_READWRITE));
  install_actions (widget_class);

  g_type_ensure (SKERRY_TYPE_ASK_SLOT);
  g_type_ensure (SKERRY_TYPE_COMPOSER);
  g_type_ensure (SKERRY_TYPE_SESSIONS_PANEL);
  g_type_ensure (SKERRY_TYPE_CHAT_SEARCH_BAR);
  g_type_ensure (SKERRY_TYPE_TODO_LIST);
  g_type_ensure (SKERRY_TYPE_TRANSCRIPT);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-chat-view.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryChatView, split_view);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatView, title);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatView, search_bar);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatView, connection);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatView, composer);
  gtk_widget_class_bind_template_callback (widget_class, write_message);
}

static void
skerry_chat_view_init (SkerryChatView *self)
{
  g_autoptr (GSimpleActionGroup) preferences = g_simple_action_group_new ();
  g_autoptr (GAction) show_steps =
      g_settings_create_action (skerry_service_get_settings (skerry_service_get_default ()), "show-steps");
  GtkDropTarget *target = gtk_drop_target_new (G_TYPE_INVALID, GDK_ACTION_COPY);

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action (G_ACTION_MAP (preferences), show_steps);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "preferences", G_ACTION_GROUP (preferences));

  /* Before the text view, which would take a file as its address. */
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (target), GTK_PHASE_CAPTURE);
  gtk_drop_target_set_gtypes (target, (GType[]){ GDK_TYPE_FILE_LIST, GDK_TYPE_TEXTURE }, 2);
  g_signal_connect_swapped (target, "drop", G_CALLBACK (dropped_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (adw_bin_get_child (ADW_BIN (self))), GTK_EVENT_CONTROLLER (target));
}
