#include "config.h"

#include "ui/asks/skerry-ask-queue.h"

#include <glib/gi18n.h>

#include "ui/asks/skerry-bounded-bin.h"
#include "ui/asks/skerry-wrap-row.h"
#include "ui/common/skerry-widgets.h"

/* Buttons that have just come, or changed their meaning, take no answer for this long. That outlasts a double click,
 * and a click that was on its way to what was there before. */
#define GUARD_MS 500
/* A pointer that has moved over the queue this recently is taken to aim at it. */
#define AIMING_MS 2000

struct _SkerryAskQueue
{
  AdwBin parent_instance;

  GtkImage *icon;
  SkerryBoundedBin *bounds;
  GtkScrolledWindow *scroller;
  GtkLabel *title;
  GtkLabel *origin;
  GtkLabel *detail;
  AdwBin *body;
  GtkWidget *close_button;
  GtkWidget *foot;
  GtkWidget *pager;
  GtkLabel *position;
  GtkButton *fold_button;
  GtkWidget *hidden_note;
  SkerryWrapRow *button_row;
  GtkWidget *buttons[SKERRY_ASK_MAX_BUTTONS];

  SkerryAskList *list;
  SkerryAsk *shown;
  SkerryAsk *passed; /* The most urgent one, for as long as it is that, if the user has stepped away from it. */
  char *meaning;     /* What the buttons on show stand for. */
  guint guard_timer;
  guint aiming_timer;
  graphene_point_t pointer;
};

G_DEFINE_FINAL_TYPE (SkerryAskQueue, skerry_ask_queue, ADW_TYPE_BIN)

static const struct
{
  const char *css_class;
  const char *icon;
} tones[] = {
  [SKERRY_ASK_QUIET] = { NULL, "dialog-information-symbolic" },
  [SKERRY_ASK_QUESTION] = { "question", "dialog-information-symbolic" },
  [SKERRY_ASK_CAUTION] = { "caution", "dialog-warning-symbolic" },
  [SKERRY_ASK_FAILURE] = { "failure", "dialog-error-symbolic" },
};

static gboolean
holds_focus (gpointer widget)
{
  GtkRoot *root = gtk_widget_get_root (widget);
  GtkWidget *focus = root != NULL ? gtk_root_get_focus (root) : NULL;

  return focus != NULL && (focus == widget || gtk_widget_is_ancestor (focus, widget));
}

static void
set_class (gpointer widget, const char *name, gboolean wanted)
{
  if (name != NULL)
    (wanted ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (widget, name);
}

/* Setting the same text would drop the selection. */
static void
show_text (GtkLabel *label, const char *text)
{
  if (text == NULL || !g_str_equal (text, gtk_label_get_text (label)))
    skerry_show_text (label, text);
}

static void
update_foot (SkerryAskQueue *self)
{
  if (self->shown == NULL)
    return;

  const SkerryAskContent *content = skerry_ask_get_content (self->shown);
  gboolean overflows = skerry_bounded_bin_get_overflows (self->bounds);
  gboolean unfolded = skerry_bounded_bin_get_unfolded (self->bounds);
  GPtrArray *open = skerry_ask_list_get_open (self->list);
  guint index = 0;

  g_ptr_array_find (open, self->shown, &index);

  /* Translators: which of the things that need an answer is shown, as in "1 of 3". */
  g_autofree char *position = g_strdup_printf (C_ ("asks", "%u of %u"), index + 1, open->len);

  show_text (self->position, position);
  gtk_widget_set_visible (self->pager, open->len > 1);
  gtk_button_set_label (self->fold_button, unfolded ? _ ("S_how Less") : _ ("S_how More"));
  gtk_widget_set_visible (GTK_WIDGET (self->fold_button), overflows || unfolded);
  gtk_widget_set_visible (self->hidden_note, overflows && content->must_be_read);
  gtk_widget_set_visible (self->foot, open->len > 1 || overflows || unfolded || content->n_buttons > 0);
}

static void
update_buttons (SkerryAskQueue *self)
{
  const SkerryAskContent *content = skerry_ask_get_content (self->shown);

  for (guint i = 0; i < SKERRY_ASK_MAX_BUTTONS; i++)
    {
      const SkerryAskButton *button = &content->buttons[i];
      gboolean enabled = button->enabled && self->guard_timer == 0;

      gtk_widget_set_visible (self->buttons[i], i < content->n_buttons);
      if (g_strcmp0 (gtk_button_get_label (GTK_BUTTON (self->buttons[i])), button->label ?: "") != 0)
        gtk_button_set_label (GTK_BUTTON (self->buttons[i]), button->label ?: "");
      gtk_widget_set_sensitive (self->buttons[i], enabled);
      /* GTK tells a screen reader only of a widget's own state, and not of its parent's. */
      gtk_widget_set_sensitive (gtk_button_get_child (GTK_BUTTON (self->buttons[i])), enabled);
      set_class (self->buttons[i], "suggested-action", button->suggested);
    }

  gtk_widget_set_visible (self->close_button, content->close_label != NULL);
  gtk_widget_set_sensitive (self->close_button, self->guard_timer == 0);
  if (content->close_label != NULL &&
      g_strcmp0 (gtk_widget_get_tooltip_text (self->close_button), content->close_label))
    {
      gtk_widget_set_tooltip_text (self->close_button, content->close_label);
      skerry_widget_name (self->close_button, "%s", content->close_label);
    }
}

static void
guard_ended_cb (gpointer user_data)
{
  SkerryAskQueue *self = user_data;

  self->guard_timer = 0;
  if (self->shown != NULL)
    update_buttons (self);
}

/* The focus leaves the buttons too, so that a second Enter answers nothing. */
static void
begin_guard (SkerryAskQueue *self)
{
  if (holds_focus (self->button_row) || holds_focus (self->close_button))
    gtk_widget_grab_focus (GTK_WIDGET (self->scroller));
  g_clear_handle_id (&self->guard_timer, g_source_remove);
  self->guard_timer = g_timeout_add_once (GUARD_MS, guard_ended_cb, self);
}

static char *
dup_meaning (const SkerryAskContent *content)
{
  GString *meaning = g_string_new (NULL);

  g_string_printf (meaning, "%u", content->subject);
  for (guint i = 0; i < content->n_buttons; i++)
    g_string_append_printf (meaning, "\n%s", content->buttons[i].label);
  return g_string_free (meaning, FALSE);
}

static void
show_content (SkerryAskQueue *self, const SkerryAskContent *content)
{
  for (gsize i = 0; i < G_N_ELEMENTS (tones); i++)
    set_class (self, tones[i].css_class, i == content->tone);
  if (g_strcmp0 (gtk_image_get_icon_name (self->icon), tones[content->tone].icon) != 0)
    gtk_image_set_from_icon_name (self->icon, tones[content->tone].icon);
  set_class (self->title, "heading", !content->is_sentence);
  show_text (self->title, content->title);
  show_text (self->origin, content->origin);
  show_text (self->detail, content->detail);
  update_buttons (self);
  update_foot (self);
}

/* @ask may be NULL. One that the user stepped to comes as no surprise, and needs no guard. */
static void
show (SkerryAskQueue *self, SkerryAsk *ask, gboolean stepped)
{
  const SkerryAskContent *content = ask != NULL ? skerry_ask_get_content (ask) : NULL;
  GtkWidget *body = content != NULL ? content->body : NULL;
  g_autofree char *meant = g_steal_pointer (&self->meaning);
  gboolean is_other = ask != self->shown;

  if (body != adw_bin_get_child (self->body))
    {
      if (ask != NULL && holds_focus (self->body))
        gtk_widget_grab_focus (GTK_WIDGET (self->scroller));
      adw_bin_set_child (self->body, body);
    }
  g_set_object (&self->shown, ask);
  gtk_widget_set_visible (GTK_WIDGET (self), ask != NULL);
  if (is_other)
    {
      skerry_bounded_bin_set_unfolded (self->bounds, FALSE);
      gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);
    }
  if (content == NULL)
    return;

  self->meaning = dup_meaning (content);
  if (!stepped && (is_other || g_strcmp0 (meant, self->meaning) != 0))
    begin_guard (self);
  show_content (self, content);
}

/* Whether the ask on show makes way for @first. A question on which work waits stays until it is answered, since the
 * user may be reading it. */
static gboolean
gives_way (SkerryAskQueue *self, SkerryAsk *first)
{
  SkerryAskRank rank = skerry_ask_get_content (self->shown)->rank;
  SkerryAskRank first_rank = skerry_ask_get_content (first)->rank;

  if (first == self->passed || first_rank == rank || self->aiming_timer != 0 || holds_focus (self->body))
    return FALSE;
  return rank > SKERRY_ASK_RANK_OTHER_REQUEST || first_rank == SKERRY_ASK_RANK_BROKEN_AGENT;
}

static void
list_changed_cb (SkerryAskQueue *self, gboolean moved)
{
  GPtrArray *open = skerry_ask_list_get_open (self->list);
  SkerryAsk *first = open->len > 0 ? open->pdata[0] : NULL;

  if (moved || first != self->passed)
    g_clear_object (&self->passed);

  gboolean stays = !moved && first != NULL && g_ptr_array_find (open, self->shown, NULL) && !gives_way (self, first);

  show (self, stays ? self->shown : first, FALSE);
}

static void
reconsider (SkerryAskQueue *self)
{
  if (self->list != NULL)
    skerry_ask_list_queue_update (self->list);
}

static void
aiming_ended_cb (gpointer user_data)
{
  SKERRY_ASK_QUEUE (user_data)->aiming_timer = 0;
  reconsider (user_data);
}

/* GTK also reports the motion of a pointer at rest, whenever the window's layout changes. */
static void
pointer_moved_cb (SkerryAskQueue *self, double x, double y)
{
  graphene_point_t pointer = GRAPHENE_POINT_INIT ((float) x, (float) y);

  if (graphene_point_equal (&pointer, &self->pointer))
    return;
  self->pointer = pointer;
  g_clear_handle_id (&self->aiming_timer, g_source_remove);
  self->aiming_timer = g_timeout_add_once (AIMING_MS, aiming_ended_cb, self);
}

static void
step (SkerryAskQueue *self, gboolean forward)
{
  GPtrArray *open = skerry_ask_list_get_open (self->list);
  guint index;

  if (!g_ptr_array_find (open, self->shown, &index))
    return;
  g_set_object (&self->passed, open->pdata[0]);
  show (self, open->pdata[(index + (forward ? 1 : open->len - 1)) % open->len], TRUE);
}

static void
previous_clicked_cb (SkerryAskQueue *self)
{
  step (self, FALSE);
}

static void
next_clicked_cb (SkerryAskQueue *self)
{
  step (self, TRUE);
}

static void
fold_clicked_cb (SkerryAskQueue *self)
{
  skerry_bounded_bin_set_unfolded (self->bounds, !skerry_bounded_bin_get_unfolded (self->bounds));
}

static int
find_response (SkerryAskQueue *self, GtkWidget *button)
{
  for (guint i = 0; i < SKERRY_ASK_MAX_BUTTONS; i++)
    if (button == self->buttons[i])
      return skerry_ask_get_content (self->shown)->buttons[i].response;
  return SKERRY_ASK_CLOSE;
}

static void
answer_clicked_cb (SkerryAskQueue *self, GtkWidget *button)
{
  /* A button that a key presses is clicked a moment later, whatever has become of it. */
  if (self->shown == NULL || !gtk_widget_get_visible (button) || !gtk_widget_get_sensitive (button))
    return;

  g_autoptr (SkerryAsk) ask = g_object_ref (self->shown);
  int response = find_response (self, button);

  /* Outside the chat there is no such action. */
  gtk_widget_activate_action (GTK_WIDGET (self), "chat.write", NULL);
  begin_guard (self);
  update_buttons (self);
  skerry_ask_respond (ask, response, GTK_WIDGET (self));
}

static void
skerry_ask_queue_dispose (GObject *object)
{
  SkerryAskQueue *self = SKERRY_ASK_QUEUE (object);

  g_clear_handle_id (&self->guard_timer, g_source_remove);
  g_clear_handle_id (&self->aiming_timer, g_source_remove);
  g_clear_object (&self->shown);
  g_clear_object (&self->passed);
  g_clear_object (&self->list);
  g_clear_pointer (&self->meaning, g_free);
  G_OBJECT_CLASS (skerry_ask_queue_parent_class)->dispose (object);
}

static void
skerry_ask_queue_class_init (SkerryAskQueueClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_ask_queue_dispose;

  g_type_ensure (SKERRY_TYPE_BOUNDED_BIN);
  g_type_ensure (SKERRY_TYPE_WRAP_ROW);
  gtk_widget_class_set_css_name (widget_class, "skerry-ask-queue");
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-ask-queue.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, icon);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, bounds);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, scroller);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, title);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, origin);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, detail);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, body);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, close_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, foot);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, pager);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, position);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, fold_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, hidden_note);
  gtk_widget_class_bind_template_child (widget_class, SkerryAskQueue, button_row);
  gtk_widget_class_bind_template_callback (widget_class, answer_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, fold_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, next_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, pointer_moved_cb);
  gtk_widget_class_bind_template_callback (widget_class, previous_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, reconsider);
  gtk_widget_class_bind_template_callback (widget_class, update_foot);
}

static void
skerry_ask_queue_init (SkerryAskQueue *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  for (guint i = 0; i < SKERRY_ASK_MAX_BUTTONS; i++)
    {
      self->buttons[i] = g_object_new (GTK_TYPE_BUTTON, "use-underline", TRUE, "focus-on-click", FALSE, NULL);
      g_signal_connect_swapped (self->buttons[i], "clicked", G_CALLBACK (answer_clicked_cb), self);
      skerry_wrap_row_append (self->button_row, self->buttons[i]);
    }

  self->list = skerry_ask_list_new ();
  g_signal_connect_object (self->list, "changed", G_CALLBACK (list_changed_cb), self, G_CONNECT_SWAPPED);
}

SkerryAskList *
skerry_ask_queue_get_list (SkerryAskQueue *self)
{
  return self->list;
}
