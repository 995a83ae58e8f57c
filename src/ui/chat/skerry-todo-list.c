#include "config.h"

#include "ui/chat/skerry-todo-list.h"

#include <glib/gi18n.h>

#include "ui/common/focus/skerry-focus.h"

struct _SkerryTodoList
{
  SkerryChatPane parent_instance;

  GtkWidget *expander;
  GtkLabel *summary;
  GtkBox *items;
  GString *shown; /* The statuses and texts that the rows were made from. */
};

G_DEFINE_FINAL_TYPE (SkerryTodoList, skerry_todo_list, SKERRY_TYPE_CHAT_PANE)

static GtkWidget *
new_item (const SkerryChatTodo *todo)
{
  static const char *const statuses[][2] = {
    [SKERRY_CHAT_TODO_PENDING] = { N_ ("To do"), "checkbox-symbolic" },
    [SKERRY_CHAT_TODO_ACTIVE] = { N_ ("In progress"), "media-playback-start-symbolic" },
    [SKERRY_CHAT_TODO_DONE] = { N_ ("Done"), "checkbox-checked-symbolic" },
    [SKERRY_CHAT_TODO_CANCELLED] = { N_ ("Cancelled"), "action-unavailable-symbolic" },
  };
  GtkWidget *item = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9);
  GtkWidget *icon = gtk_image_new_from_icon_name (statuses[todo->status][1]);

  skerry_chat_set_accessible_name (icon, _ (statuses[todo->status][0]));
  gtk_box_append (GTK_BOX (item), icon);
  gtk_box_append (GTK_BOX (item), skerry_chat_label_new (todo->text, NULL));
  if (todo->status >= SKERRY_CHAT_TODO_DONE)
    gtk_widget_add_css_class (item, "dim-label");
  return item;
}

static void
fill (SkerryTodoList *self, GArray *todos)
{
  const char *active = NULL;
  guint n_done = 0;

  skerry_chat_box_clear (self->items);
  for (guint i = 0; i < todos->len; i++)
    {
      const SkerryChatTodo *todo = &g_array_index (todos, SkerryChatTodo, i);

      gtk_box_append (self->items, new_item (todo));
      n_done += todo->status == SKERRY_CHAT_TODO_DONE;
      if (todo->status == SKERRY_CHAT_TODO_ACTIVE)
        active = todo->text;
    }

  g_autofree char *count = g_strdup_printf (_ ("To-Do List: %u of %u done"), n_done, todos->len);
  g_autofree char *summary = g_strjoin (" · ", count, active, NULL);

  gtk_label_set_text (self->summary, summary);
  skerry_chat_set_accessible_name (self->expander, summary);
}

static void
skerry_todo_list_update (SkerryChatPane *pane, SkerryConversation *conversation)
{
  SkerryTodoList *self = SKERRY_TODO_LIST (pane);
  SkerryChatSession *session = skerry_conversation_get_session (conversation);
  GArray *todos = session ? skerry_chat_session_get_todos (session) : NULL;
  g_autoptr (GString) now = g_string_new (NULL);

  for (guint i = 0; todos != NULL && i < todos->len; i++)
    g_string_append_printf (now, "%d%s\n", g_array_index (todos, SkerryChatTodo, i).status,
                            g_array_index (todos, SkerryChatTodo, i).text);
  gtk_widget_set_visible (self->expander, now->len > 0);
  if (todos != NULL && !g_string_equal (now, self->shown))
    {
      g_string_assign (self->shown, now->str);
      fill (self, todos);
    }
}

static void
skerry_todo_list_finalize (GObject *object)
{
  g_string_free (SKERRY_TODO_LIST (object)->shown, TRUE);
  G_OBJECT_CLASS (skerry_todo_list_parent_class)->finalize (object);
}

static void
skerry_todo_list_class_init (SkerryTodoListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_todo_list_finalize;
  SKERRY_CHAT_PANE_CLASS (klass)->update = skerry_todo_list_update;
}

static void
skerry_todo_list_init (SkerryTodoList *self)
{
  self->shown = g_string_new (NULL);
  self->summary = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "single-line-mode", TRUE, NULL);
  self->items =
      g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, "margin-top", 9, NULL);

  GtkWidget *scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->items, "hscrollbar-policy", GTK_POLICY_NEVER,
                    "propagate-natural-height", TRUE, "max-content-height", 160, NULL);

  self->expander =
      g_object_new (GTK_TYPE_EXPANDER, "label-widget", self->summary, "child", scroller, "visible", FALSE, NULL);
  skerry_expander_guard_focus (GTK_EXPANDER (self->expander));
  gtk_widget_add_css_class (self->expander, "chat-todos");
  adw_bin_set_child (ADW_BIN (self), self->expander);
}
