#include "config.h"

#include "ui/chat/sessions/skerry-session-row.h"

#include <glib/gi18n.h>

#include "base/skerry-amounts.h"

struct _SkerrySessionRow
{
  GtkListBoxRow parent_instance;

  SkerryChatSession *session;
  GtkLabel *title;
  GtkLabel *subtitle;
  GtkMenuButton *menu_button;
};

G_DEFINE_FINAL_TYPE (SkerrySessionRow, skerry_session_row, GTK_TYPE_LIST_BOX_ROW)

/* As the gateway metered it. Of a session that it has not seen whole, only the agent's estimate is known. */
static char *
describe_usage (SkerrySessionRow *self, SkerrySandbox *sandbox, SkerryChatState *state)
{
  SkerryChatUsage estimate = skerry_chat_state_get_usage (state, self->session);
  SkerryUsage metered = sandbox != NULL ? skerry_turn_log_get_usage (skerry_sandbox_get_turn_log (sandbox),
                                                                     skerry_chat_session_get_id (self->session))
                                        : (SkerryUsage){ 0 };
  double count = (double) skerry_token_counts_sum (&metered.tokens);
  gboolean is_metered = count >= estimate.tokens;
  double dollars = is_metered ? metered.dollars : estimate.cost;
  g_autofree char *tokens = skerry_format_amount (MAX (count, estimate.tokens), SKERRY_UNIT_TOKENS);

  /* An agent reports a cost of zero when it has no price. */
  if (dollars == 0)
    return g_strjoin (" · ", tokens, !is_metered || metered.unpriced_tokens > 0 ? _ ("cost unknown") : NULL, NULL);

  g_autofree char *cost = skerry_format_cost (dollars, is_metered ? (double) metered.unpriced_tokens : 0);

  return g_strjoin (" · ", tokens, cost, NULL);
}

void
skerry_session_row_update (SkerrySessionRow *self, SkerryConversation *conversation)
{
  SkerryChatState *state = skerry_agent_get_state (skerry_conversation_get_source (conversation));
  const char *title = skerry_chat_session_get_title (self->session);
  g_autofree char *usage = describe_usage (self, skerry_conversation_get_sandbox (conversation), state);
  SkerryWait sandbox_wait = skerry_sandbox_get_waiting (skerry_conversation_get_sandbox (conversation));
  const char *subtitle = usage;
  const char *style = "dim-label";

  if (skerry_chat_state_is_waiting (state, self->session))
    {
      subtitle = _ ("Waiting for you");
      style = "warning";
    }
  else if (skerry_chat_session_get_wait (self->session).reason != SKERRY_WAIT_NONE)
    subtitle = skerry_wait_get_label (skerry_chat_session_get_wait (self->session).reason);
  else if (skerry_chat_session_get_busy (self->session) &&
           (sandbox_wait == SKERRY_WAIT_HOST || sandbox_wait == SKERRY_WAIT_BUDGET))
    subtitle = skerry_wait_get_label (sandbox_wait);
  else if (skerry_chat_session_get_busy (self->session) || skerry_chat_session_get_unread (self->session))
    {
      subtitle = skerry_chat_session_get_busy (self->session)     ? _ ("Working")
                 : skerry_chat_session_get_notice (self->session) ? _ ("Failed, unread")
                                                                  : _ ("Finished, unread");
      style = "accent";
    }

  if (!g_str_equal (title, gtk_label_get_text (self->title)))
    {
      g_autofree char *menu_name = g_strdup_printf (_ ("Actions for %s"), title);

      gtk_label_set_text (self->title, title);
      skerry_chat_set_accessible_name (self, title);
      skerry_chat_set_accessible_name (self->menu_button, menu_name);
    }
  if (!g_str_equal (subtitle, gtk_label_get_text (self->subtitle)))
    g_object_set (self->subtitle, "label", subtitle, "css-classes", (const char *[]){ "caption", style, NULL }, NULL);
}

static void
create_menu (GtkMenuButton *button, gpointer user_data)
{
  static const char *const items[][2] = {
    { N_ ("Open in _Terminal"), "chat.terminal" },
    { N_ ("_Rename…"), "chat.rename" },
    { N_ ("_Delete…"), "chat.delete" },
  };
  SkerrySessionRow *self = user_data;
  g_autoptr (GMenu) menu = g_menu_new ();

  if (gtk_menu_button_get_menu_model (button) != NULL)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (items); i++)
    {
      g_autoptr (GMenuItem) item = g_menu_item_new (_ (items[i][0]), NULL);

      g_menu_item_set_action_and_target (item, items[i][1], "s", skerry_chat_session_get_id (self->session));
      g_menu_append_item (menu, item);
    }
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static void
skerry_session_row_finalize (GObject *object)
{
  g_object_unref (SKERRY_SESSION_ROW (object)->session);
  G_OBJECT_CLASS (skerry_session_row_parent_class)->finalize (object);
}

static void
skerry_session_row_class_init (SkerrySessionRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_session_row_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-session-row.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionRow, title);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionRow, subtitle);
  gtk_widget_class_bind_template_child (widget_class, SkerrySessionRow, menu_button);
}

static void
skerry_session_row_init (SkerrySessionRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_create_popup_func (self->menu_button, create_menu, self, NULL);
}

GtkWidget *
skerry_session_row_new (SkerryChatSession *session)
{
  SkerrySessionRow *self = g_object_new (SKERRY_TYPE_SESSION_ROW, NULL);

  self->session = g_object_ref (session);
  return GTK_WIDGET (self);
}

SkerryChatSession *
skerry_session_row_get_session (SkerrySessionRow *self)
{
  return self->session;
}
