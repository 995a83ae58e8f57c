#include "config.h"

#include "ui/chat/sessions/skerry-session-row.h"

#include <glib/gi18n.h>

#include "base/skerry-amounts.h"
#include "gateway/providers/skerry-model-catalog.h"
#include "ui/common/skerry-core.h"

struct _SkerrySessionRow
{
  GtkListBoxRow parent_instance;

  SkerryChatSession *session;
  GtkLabel *title;
  GtkLabel *subtitle;
  GtkMenuButton *menu_button;
};

G_DEFINE_FINAL_TYPE (SkerrySessionRow, skerry_session_row, GTK_TYPE_LIST_BOX_ROW)

/* @reference is "provider/model", or NULL. */
static gboolean
has_price (const char *reference)
{
  g_auto (GStrv) ids = g_strsplit (reference ?: "", "/", 2);

  if (g_strv_length (ids) != 2)
    return FALSE;

  g_autoptr (SkerryAccount) account = skerry_account_new (ids[0]);
  SkerryModelInfo info;

  return skerry_ledger_find_price (skerry_get_ledger (), ids[0], ids[1]) != NULL ||
         (skerry_model_catalog_lookup (account, ids[1], NULL, &info) && info.n_prices > 0);
}

char *
skerry_describe_usage (SkerryChatUsage usage, const char *model)
{
  g_autofree char *tokens = skerry_format_amount (usage.tokens, SKERRY_UNIT_TOKENS);

  /* An agent reports a cost of zero when it has no price, and it does not know the user's own. */
  if (usage.cost == 0 && (usage.tokens == 0 || has_price (model)))
    return g_steal_pointer (&tokens);

  g_autofree char *cost = usage.cost > 0 ? skerry_format_dollars (usage.cost) : g_strdup (_ ("cost unknown"));

  return g_strjoin (" · ", tokens, cost, NULL);
}

void
skerry_session_row_update (SkerrySessionRow *self, SkerryChatState *state, SkerryWait sandbox_wait)
{
  const char *title = skerry_chat_session_get_title (self->session);
  g_autofree char *usage = skerry_describe_usage (skerry_chat_state_get_usage (state, self->session),
                                                  skerry_chat_session_get_model (self->session));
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
                 : skerry_chat_session_get_notice (self->session) ? _ ("Stopped, unread")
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
