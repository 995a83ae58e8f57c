#include "config.h"

#include "ui/chat/transcript/skerry-transcript.h"

#include <glib/gi18n.h>

#include "base/skerry-values.h"
#include "service/skerry-service.h"
#include "ui/chat/transcript/skerry-message-row.h"
#include "ui/chat/transcript/skerry-render-crop.h"
#include "ui/chat/transcript/skerry-transcript-row.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/text/skerry-follower.h"

/* How many messages show while the reader is at the end, and how many more each request brings. */
#define WINDOW 40
#define FEWEST_SHOWN 6
#define MAX_SPAN 400
/* How many show on each side of a message that a search has found, and the pixels above it. */
#define AROUND_FOUND 8
#define ABOVE_FOUND 48
/* Roughly, the labels made in one frame. */
#define FRAME_BUDGET 10

struct _SkerryTranscript
{
  SkerryChatPane parent_instance;

  GtkStack *stack;
  GtkScrolledWindow *scrolled_window;
  GtkWidget *column;
  GtkBox *rows;
  GtkWidget *earlier_button;
  GtkWidget *later_button;
  GtkWidget *latest_button;
  AdwStatusPage *empty_page;
  GtkWidget *working;
  GtkLabel *tool_label;

  SkerryFollower *follower;
  SkerryChatSession *session;
  GHashTable *row_of; /* Maps each message to its row, if it has one. */
  guint n_earlier;    /* Asked for and not yet shown. */
  gboolean loading;
  gboolean show_steps;
  GtkWidget *anchor; /* The row that stays in place while earlier ones appear above it. */
  double anchor_y;
  gboolean resized;

  char *sought_id;          /* Older pages are loaded until they hold this message. */
  SkerryChatMessage *found; /* Its row is marked. */
  gboolean pinned;          /* That row is kept in view while those around it are made. */
  gboolean is_settled;      /* The last update made all that it wanted to. */
  SkerryChatMessage *end;   /* The first message that is too new to have a row, or NULL. */
};

G_DEFINE_FINAL_TYPE (SkerryTranscript, skerry_transcript, SKERRY_TYPE_CHAT_PANE)

static void
remove_row (SkerryTranscript *self, GtkWidget *row)
{
  if (row == self->anchor)
    self->anchor = NULL;
  g_hash_table_remove (self->row_of, skerry_transcript_row_get_message (SKERRY_TRANSCRIPT_ROW (row)));
  gtk_box_remove (self->rows, row);
}

static GtkWidget *
row_before (SkerryTranscript *self, GtkWidget *next)
{
  return next ? gtk_widget_get_prev_sibling (next) : gtk_widget_get_last_child (GTK_WIDGET (self->rows));
}

static void
remove_rows_between (SkerryTranscript *self, GtkWidget *previous, GtkWidget *next)
{
  while (row_before (self, next) != previous)
    remove_row (self, row_before (self, next));
}

static void
follow (SkerryTranscript *self)
{
  g_clear_pointer (&self->sought_id, g_free);
  g_clear_object (&self->found);
  g_clear_object (&self->end);
  self->pinned = FALSE;
  skerry_follower_set_following (self->follower, TRUE);
  skerry_chat_pane_queue_update (self);
}

static void
set_session (SkerryTranscript *self, SkerryChatSession *session)
{
  if (self->session == session)
    return;
  if (self->session != NULL)
    g_signal_handlers_disconnect_by_data (skerry_chat_session_get_messages (self->session), self);
  if (session != NULL)
    g_signal_connect_object (skerry_chat_session_get_messages (session), "items-changed",
                             G_CALLBACK (skerry_chat_pane_queue_update), self, G_CONNECT_SWAPPED);
  g_set_object (&self->session, session);
  remove_rows_between (self, NULL, NULL);
  self->n_earlier = 0;
  follow (self);
}

/* Whether it counts towards what the transcript shows at a time. */
static gboolean
has_content (SkerryTranscript *self, SkerryChatMessage *message)
{
  return self->show_steps ? g_list_model_get_n_items (skerry_chat_message_get_parts (message)) > 0
                          : skerry_message_has_words (message);
}

/* The position of @message, or the end for NULL and for one that is gone. */
static guint
find_position (GListModel *messages, SkerryChatMessage *message)
{
  guint position;

  return message != NULL && g_list_store_find (G_LIST_STORE (messages), message, &position)
             ? position
             : g_list_model_get_n_items (messages);
}

/* Lets @wanted more messages from @position on show, with the steps that follow them. */
static void
extend_end (SkerryTranscript *self, GListModel *messages, guint position, guint wanted)
{
  g_clear_object (&self->end);
  for (guint i = position; self->end == NULL && i < g_list_model_get_n_items (messages); i++)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i);

      if (i - position >= MAX_SPAN || (has_content (self, message) && wanted-- == 0))
        self->end = g_steal_pointer (&message);
    }
}

/* Goes back from @end until @wanted messages have something to show, and counts that down. Most steps of a long turn
 * are only tool calls. */
static guint
go_back (SkerryTranscript *self, GListModel *messages, guint end, guint *wanted)
{
  guint start = end;

  for (; start > 0 && *wanted > 0 && end - start < MAX_SPAN; start--)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, start - 1);

      *wanted -= has_content (self, message) ? 1 : 0;
    }
  return start;
}

/* The position of the first message that has a row or, while the reader is at the end, that should. */
static guint
find_start (SkerryTranscript *self, GListModel *messages)
{
  if (self->pinned)
    return go_back (self, messages, find_position (messages, self->found), &(guint){ AROUND_FOUND });

  guint end = find_position (messages, self->end);
  guint newest = self->end != NULL ? end : go_back (self, messages, end, &(guint){ WINDOW });

  for (guint i = 0; i < newest && (self->end != NULL || !skerry_follower_get_following (self->follower)); i++)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i);

      if (g_hash_table_contains (self->row_of, message))
        return i;
    }
  return newest;
}

static void
older_loaded_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryTranscript) self = user_data;
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);

  self->loading = FALSE;
  if (g_task_had_error (G_TASK (result)))
    g_clear_pointer (&self->sought_id, g_free);
  else
    skerry_chat_pane_queue_update (self);
  if (conversation != NULL)
    skerry_conversation_report_cb (agent, result, g_object_ref (conversation));
}

static void
load_older (SkerryTranscript *self)
{
  self->loading = TRUE;
  skerry_agent_load_older_async (skerry_conversation_get_source (skerry_chat_pane_get_conversation (self)),
                                 self->session, NULL, older_loaded_cb, g_object_ref (self));
}

static gboolean
is_nearly_empty (SkerryTranscript *self, GListModel *messages)
{
  guint count = g_list_model_get_n_items (messages);
  guint missing = FEWEST_SHOWN;

  return go_back (self, messages, count, &missing) == 0 && missing > 0 && count < MAX_SPAN;
}

/* Steps are gathered from the newest back, and go to the row of the words before them. Returns those for @message's
 * row, or NULL. */
static GPtrArray *
gather_steps (SkerryChatMessage *message, gboolean is_first, GPtrArray **gathered)
{
  GListModel *parts = skerry_chat_message_get_parts (message);
  guint count = g_list_model_get_n_items (parts);
  guint first_words = 0;
  GPtrArray *own = NULL;

  for (; first_words < count; first_words++)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, first_words);

      if (skerry_message_part_is_words (message, part))
        break;
    }
  /* A message with only an error has it after its steps. */
  if (first_words == count && skerry_message_has_words (message))
    own = g_steal_pointer (gathered);
  for (guint i = count; i > 0; i--)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i - 1);

      if (i - 1 == first_words)
        own = g_steal_pointer (gathered);
      if (!skerry_message_part_is_step (message, part))
        continue;
      if (*gathered == NULL)
        *gathered = g_ptr_array_new ();
      g_ptr_array_insert (*gathered, 0, part);
    }
  return own == NULL && is_first ? g_steal_pointer (gathered) : own;
}

/* Works from the newest up, so that what is on screen comes first when a frame is too short for all. */
static void
update_rows (SkerryTranscript *self, GListModel *messages)
{
  guint shown = find_start (self, messages);
  guint start = go_back (self, messages, shown, &(guint){ self->n_earlier });
  guint end = find_position (messages, self->end);
  int budget = FRAME_BUDGET;
  gboolean done = TRUE;
  GtkWidget *next = NULL;
  g_autoptr (GPtrArray) gathered = NULL;

  if (start < shown)
    self->n_earlier = 0;
  if (end == g_list_model_get_n_items (messages))
    g_clear_object (&self->end);
  for (guint i = end; i > start; i--)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i - 1);
      g_autoptr (GPtrArray) steps = gather_steps (message, i - 1 == start, &gathered);
      GtkWidget *row = g_hash_table_lookup (self->row_of, message);

      if (row == NULL)
        {
          row = skerry_transcript_row_new (message, SKERRY_CHAT_PANE (self));
          gtk_box_insert_child_after (self->rows, row, row_before (self, next));
          g_hash_table_insert (self->row_of, message, row);
        }
      remove_rows_between (self, row, next);
      (message == self->found ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (row, "found");
      done &=
          budget > 0 && skerry_transcript_row_update (SKERRY_TRANSCRIPT_ROW (row), steps, self->show_steps, &budget);
      next = row;
    }
  remove_rows_between (self, NULL, next);

  self->is_settled = done;
  gtk_widget_set_visible (self->earlier_button, done && (start > 0 || skerry_chat_session_has_older (self->session)));
  gtk_widget_set_visible (self->later_button, self->end != NULL);
  if (!done)
    skerry_chat_pane_queue_update (self);
}

/* A step has no row of its own, so the words before it stand for it. */
static void
go_to (SkerryTranscript *self, GListModel *messages, SkerryChatMessage *message)
{
  guint position = go_back (self, messages, find_position (messages, message) + 1, &(guint){ 1 });

  g_clear_object (&self->found);
  self->found = g_list_model_get_item (messages, position);
  self->pinned = TRUE;
  self->anchor = NULL;
  extend_end (self, messages, position + 1, AROUND_FOUND);
  skerry_follower_set_following (self->follower, FALSE);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static void
seek (SkerryTranscript *self, SkerryConversation *conversation)
{
  char *sought_id = skerry_conversation_take_sought (conversation);

  if (sought_id != NULL)
    skerry_take_string (&self->sought_id, sought_id);
  if (self->sought_id == NULL || self->loading || !skerry_chat_session_get_loaded (self->session))
    return;

  SkerryChatMessage *message =
      skerry_chat_history_find (skerry_chat_session_get_history (self->session), self->sought_id);

  if (message == NULL && skerry_chat_session_has_older (self->session))
    {
      load_older (self);
      return;
    }
  g_clear_pointer (&self->sought_id, g_free);
  if (message != NULL)
    go_to (self, skerry_chat_session_get_messages (self->session), message);
  else
    skerry_toast (GTK_WIDGET (self), _ ("That message is no longer in the session"));
}

static SkerryChatSession *
find_other_worker (SkerryTranscript *self, SkerryConversation *conversation)
{
  GListModel *sessions =
      skerry_chat_state_get_sessions (skerry_agent_get_state (skerry_conversation_get_source (conversation)));

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);

      if (session != self->session && skerry_chat_session_is_unfinished (session))
        return session;
    }
  return NULL;
}

static void
update_empty_page (SkerryTranscript *self, SkerryConversation *conversation)
{
  SkerryChatSession *other = find_other_worker (self, conversation);
  g_autofree char *text =
      other != NULL
          ? g_markup_printf_escaped (_ ("“%s” is still at work in this sandbox. The two sessions will share the "
                                        "same files."),
                                     skerry_chat_session_get_title (other))
          : g_markup_escape_text (_ ("It works on this project, inside the sandbox."), -1);

  adw_status_page_set_description (self->empty_page, text);
}

static void
update_working (SkerryTranscript *self, SkerryConversation *conversation)
{
  SkerryChatPart *tool = skerry_conversation_get_running_tool (conversation);
  g_autofree char *step = tool && !self->show_steps ? skerry_chat_part_describe_call (tool) : NULL;
  SkerryWait sandbox_wait = skerry_sandbox_get_waiting (skerry_conversation_get_sandbox (conversation));
  gboolean waiting =
      self->session != NULL &&
      (skerry_chat_state_is_waiting (skerry_agent_get_state (skerry_conversation_get_source (conversation)),
                                     self->session) ||
       sandbox_wait == SKERRY_WAIT_HOST || sandbox_wait == SKERRY_WAIT_BUDGET ||
       skerry_chat_session_get_wait (self->session).reason != SKERRY_WAIT_NONE);

  gtk_widget_set_visible (self->working, skerry_conversation_get_busy (conversation) && !waiting && self->end == NULL &&
                                             !skerry_conversation_get_held (conversation));
  skerry_chat_label_show (self->tool_label, step);
}

static void
update_latest_button (SkerryTranscript *self)
{
  gtk_widget_set_visible (self->latest_button, self->end != NULL || !skerry_follower_get_following (self->follower));
}

static void
skerry_transcript_update (SkerryChatPane *pane, SkerryConversation *conversation)
{
  SkerryTranscript *self = SKERRY_TRANSCRIPT (pane);
  gboolean can_load = skerry_agent_get_ready (skerry_conversation_get_source (conversation));
  const char *page = can_load ? "empty" : "loading";

  set_session (self, skerry_conversation_get_session (conversation));
  if (self->session != NULL && can_load)
    seek (self, conversation);
  if (self->session != NULL)
    update_rows (self, skerry_chat_session_get_messages (self->session));
  update_working (self, conversation);
  update_latest_button (self);
  if (self->session != NULL && !self->loading && can_load && skerry_chat_session_has_older (self->session) &&
      is_nearly_empty (self, skerry_chat_session_get_messages (self->session)))
    load_older (self);

  if (g_hash_table_size (self->row_of) > 0 || skerry_conversation_get_busy (conversation))
    page = self->sought_id == NULL ? "messages" : "loading";
  else if (self->session != NULL && !skerry_chat_session_get_loaded (self->session))
    page = "loading";
  else
    update_empty_page (self, conversation);
  gtk_stack_set_visible_child_name (self->stack, page);
}

static double
measure_anchor (SkerryTranscript *self)
{
  graphene_point_t origin = { 0 };

  return gtk_widget_compute_point (self->anchor, self->column, &GRAPHENE_POINT_INIT (0, 0), &origin) ? origin.y : 0;
}

static void
height_changed_cb (SkerryTranscript *self)
{
  self->resized = TRUE;
}

static void
scroll_to_found (SkerryTranscript *self, GtkAdjustment *adjustment)
{
  self->anchor = g_hash_table_lookup (self->row_of, self->found);
  if (self->anchor != NULL)
    {
      self->anchor_y = measure_anchor (self);
      gtk_adjustment_set_value (adjustment, MAX (1, self->anchor_y - ABOVE_FOUND));
      skerry_follower_set_following (self->follower, FALSE);
    }
  self->pinned = self->anchor != NULL && !self->is_settled;
}

/* Scrolling between layout and painting shows new text in the frame that made it, rather than in the next. */
static void
laid_out_cb (SkerryTranscript *self)
{
  GtkAdjustment *adjustment = gtk_scrolled_window_get_vadjustment (self->scrolled_window);

  if (self->pinned)
    scroll_to_found (self, adjustment);
  if (!self->resized)
    return;

  self->resized = FALSE;
  if (skerry_follower_get_following (self->follower))
    {
      self->anchor = NULL;
      gtk_adjustment_set_value (adjustment, gtk_adjustment_get_upper (adjustment));
    }
  else if (self->anchor != NULL)
    {
      double y = measure_anchor (self);

      gtk_adjustment_set_value (adjustment, gtk_adjustment_get_value (adjustment) + y - self->anchor_y);
      self->anchor_y = y;
    }
}

static void
show_earlier (SkerryTranscript *self)
{
  if (self->loading || self->session == NULL || !gtk_widget_get_visible (self->earlier_button))
    return;

  skerry_follower_set_following (self->follower, FALSE);
  self->n_earlier = WINDOW;
  self->anchor = gtk_widget_get_first_child (GTK_WIDGET (self->rows));
  while (self->anchor != NULL && !gtk_widget_get_visible (self->anchor))
    self->anchor = gtk_widget_get_next_sibling (self->anchor);
  if (self->anchor != NULL)
    self->anchor_y = measure_anchor (self);

  if (find_start (self, skerry_chat_session_get_messages (self->session)) == 0)
    load_older (self);
  skerry_chat_pane_queue_update (self);
}

static void
show_later (SkerryTranscript *self)
{
  GListModel *messages = skerry_chat_session_get_messages (self->session);

  extend_end (self, messages, find_position (messages, self->end), WINDOW);
  skerry_follower_set_following (self->follower, FALSE);
  skerry_chat_pane_queue_update (self);
}

static void
scrolled_cb (SkerryTranscript *self, GtkAdjustment *adjustment)
{
  gboolean at_end = skerry_follower_get_following (self->follower);

  if (self->pinned)
    return;
  if (at_end && self->end != NULL)
    show_later (self);
  else if (!at_end && gtk_adjustment_get_value (adjustment) <= 0)
    show_earlier (self);
}

static void
show_steps_changed_cb (SkerryTranscript *self, const char *key, GSettings *settings)
{
  self->show_steps = g_settings_get_boolean (settings, key);
  skerry_chat_pane_queue_update (self);
}

static void
skerry_transcript_reset (SkerryChatPane *pane, SkerryConversation *next)
{
  set_session (SKERRY_TRANSCRIPT (pane), NULL);
  if (next != NULL)
    g_signal_connect_object (next, "sent", G_CALLBACK (follow), pane, G_CONNECT_SWAPPED);
}

static void
skerry_transcript_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_transcript_parent_class)->map (widget);
  g_signal_connect_object (gtk_widget_get_frame_clock (widget), "layout", G_CALLBACK (laid_out_cb), widget,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void
skerry_transcript_unmap (GtkWidget *widget)
{
  g_signal_handlers_disconnect_by_func (gtk_widget_get_frame_clock (widget), laid_out_cb, widget);
  GTK_WIDGET_CLASS (skerry_transcript_parent_class)->unmap (widget);
}

static void
skerry_transcript_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  GtkSnapshot *whole = gtk_snapshot_new ();
  graphene_rect_t area = GRAPHENE_RECT_INIT (0, 0, gtk_widget_get_width (widget), gtk_widget_get_height (widget));

  GTK_WIDGET_CLASS (skerry_transcript_parent_class)->snapshot (widget, whole);

  g_autoptr (GskRenderNode) node = gtk_snapshot_free_to_node (whole);
  g_autoptr (GskRenderNode) visible = node ? skerry_render_node_crop (node, &area) : NULL;

  if (visible != NULL)
    gtk_snapshot_append_node (snapshot, visible);
}

static void
skerry_transcript_dispose (GObject *object)
{
  SkerryTranscript *self = SKERRY_TRANSCRIPT (object);

  self->anchor = NULL;
  g_clear_pointer (&self->sought_id, g_free);
  g_clear_object (&self->found);
  g_clear_object (&self->end);
  g_clear_object (&self->follower);
  g_clear_object (&self->session);
  g_clear_pointer (&self->row_of, g_hash_table_unref);
  G_OBJECT_CLASS (skerry_transcript_parent_class)->dispose (object);
}

static void
skerry_transcript_class_init (SkerryTranscriptClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_transcript_dispose;
  widget_class->map = skerry_transcript_map;
  widget_class->unmap = skerry_transcript_unmap;
  widget_class->snapshot = skerry_transcript_snapshot;
  SKERRY_CHAT_PANE_CLASS (klass)->update = skerry_transcript_update;
  SKERRY_CHAT_PANE_CLASS (klass)->reset = skerry_transcript_reset;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-transcript.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryTranscript, stack);
  gtk_widget_class_bind_template_child (widget_class, SkerryTranscript, scrolled_window);
  gtk_widget_class_bind_template_child (widget_class, SkerryTranscript, column);
  gtk_widget_class_bind_template_child (widget_class, SkerryTranscript, rows);
  gtk_widget_class_bind_template_child (widget_class, SkerryTranscript, earlier_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryTranscript, later_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryTranscript, latest_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryTranscript, empty_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryTranscript, working);
  gtk_widget_class_bind_template_child (widget_class, SkerryTranscript, tool_label);
  gtk_widget_class_bind_template_callback (widget_class, follow);
  gtk_widget_class_bind_template_callback (widget_class, show_earlier);
  gtk_widget_class_bind_template_callback (widget_class, show_later);
}

static void
skerry_transcript_init (SkerryTranscript *self)
{
  GSettings *settings = skerry_service_get_settings (skerry_service_get_default ());

  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_object (settings, "changed::show-steps", G_CALLBACK (show_steps_changed_cb), self,
                           G_CONNECT_SWAPPED);
  show_steps_changed_cb (self, "show-steps", settings);
  self->row_of = g_hash_table_new (NULL, NULL);
  self->follower = skerry_follower_new (self->scrolled_window);
  g_signal_connect_object (self->follower, "notify::following", G_CALLBACK (update_latest_button), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (gtk_scrolled_window_get_vadjustment (self->scrolled_window), "changed",
                           G_CALLBACK (height_changed_cb), self, G_CONNECT_SWAPPED);
  /* After the follower, which must have seen the reader leave the end even if that was in one jump. */
  g_signal_connect_object (gtk_scrolled_window_get_vadjustment (self->scrolled_window), "value-changed",
                           G_CALLBACK (scrolled_cb), self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}
