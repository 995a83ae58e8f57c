#include "agent/skerry-agent-marks.h"

#include "base/skerry-json.h"
#include "store/skerry-sandbox-kinds.h"
#include "store/skerry-saver.h"

/* The key of an agent's Marks. */
#define MARKS_KEY "skerry-agent-marks"
/* Of the newest sessions that have one. */
#define MAX_MARKS 100
/* An agent may touch a session once more just after its turn, as to give it a title. */
#define SETTLING_MS 30000

typedef struct
{
  SkerryAgent *agent; /* It owns the marks. */
  SkerryChatState *state;
  SkerrySaver *saver;
  JsonObject *stored;     /* Until the agent is ready. */
  GPtrArray *unexplained; /* Sessions that are held until their last message is known. */
} Marks;

static JsonNode *
describe_notice (const SkerryChatNotice *notice)
{
  /* A notice without a remedy is about something that ends with this Skerry, such as a retry. */
  if (notice == NULL || notice->retrying || (notice->remedy == SKERRY_CHAT_REMEDY_NONE && !notice->aborted))
    return NULL;
  return skerry_json_object (skerry_json_new ("text", skerry_json_string (notice->text), "detail",
                                              skerry_json_string (notice->detail), "remedy",
                                              skerry_json_int (notice->remedy), "aborted",
                                              skerry_json_boolean (notice->aborted), NULL));
}

static SkerryChatNotice *
read_notice (JsonObject *object)
{
  const char *text = skerry_json_get_string (object, "text");
  gint64 remedy = skerry_json_get_int (object, "remedy", -1);

  if (text == NULL || remedy < SKERRY_CHAT_REMEDY_NONE || remedy > SKERRY_CHAT_REMEDY_RESEND)
    return NULL;

  SkerryChatNotice *notice = g_new (SkerryChatNotice, 1);

  *notice = (SkerryChatNotice){
    .text = g_strdup (text),
    .detail = g_strdup (skerry_json_get_string (object, "detail")),
    .remedy = remedy,
    .aborted = skerry_json_get_boolean (object, "aborted", FALSE),
  };
  return notice;
}

static JsonObject *
describe_session (Marks *self, SkerryChatSession *session)
{
  if (skerry_chat_session_get_in_turn (session) || skerry_chat_session_get_wait (session).reason != SKERRY_WAIT_NONE ||
      g_ptr_array_find (self->unexplained, session, NULL))
    return skerry_json_new ("running", skerry_json_boolean (TRUE), NULL);

  JsonNode *notice = describe_notice (skerry_chat_session_get_notice (session));

  if (notice == NULL && !skerry_chat_session_get_unread (session))
    return NULL;
  return skerry_json_new ("unread", skerry_json_boolean (skerry_chat_session_get_unread (session)), "updated",
                          skerry_json_int (skerry_chat_session_get_updated (session)), "notice", notice, NULL);
}

static JsonObject *
describe (gpointer data)
{
  Marks *self = data;
  GListModel *sessions = skerry_chat_state_get_sessions (self->state);
  g_autoptr (JsonObject) record = json_object_new ();

  for (guint i = 0; i < g_list_model_get_n_items (sessions) && json_object_get_size (record) < MAX_MARKS; i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);
      JsonObject *mark = describe_session (self, session);

      if (mark != NULL)
        json_object_set_object_member (record, skerry_chat_session_get_id (session), mark);
    }
  return json_object_get_size (record) > 0 ? g_steal_pointer (&record) : NULL;
}

static gboolean
is_explainable (gconstpointer session, gconstpointer unused)
{
  return skerry_chat_session_get_loaded ((gpointer) session) ||
         skerry_chat_session_is_unfinished ((gpointer) session) || skerry_chat_session_get_deleted ((gpointer) session);
}

static void
changed_cb (Marks *self)
{
  guint position;

  /* Marking a session comes back here, so the list is searched anew each time. */
  while (g_ptr_array_find_with_equal_func (self->unexplained, NULL, is_explainable, &position))
    {
      g_autoptr (SkerryChatSession) session = g_ptr_array_steal_index (self->unexplained, position);

      if (!skerry_chat_session_is_unfinished (session) && !skerry_chat_session_get_deleted (session))
        skerry_chat_session_note_missed_ending (session);
      skerry_agent_release_session (self->agent, session);
    }
  skerry_saver_queue (self->saver, SKERRY_SAVE_SOON);
}

static void
restore_session (Marks *self, SkerryChatSession *session, JsonObject *mark)
{
  /* Another client may have gone on with the session, and then the old failure is over. */
  gboolean has_moved_on =
      skerry_chat_session_get_updated (session) - SETTLING_MS > skerry_json_get_int (mark, "updated", 0);

  if (skerry_chat_session_is_unfinished (session))
    return;
  if (skerry_json_get_boolean (mark, "running", FALSE) || has_moved_on)
    {
      g_ptr_array_add (self->unexplained, g_object_ref (session));
      skerry_agent_hold_session (self->agent, session);
    }
  else
    skerry_chat_session_restore (session, skerry_json_get_boolean (mark, "unread", FALSE),
                                 read_notice (skerry_json_get_object (mark, "notice")));
}

static void
ready_changed_cb (Marks *self)
{
  if (self->stored == NULL || !skerry_agent_get_ready (self->agent))
    return;

  g_autoptr (JsonObject) stored = g_steal_pointer (&self->stored);
  g_autoptr (GList) ids = json_object_get_members (stored);

  for (GList *id = ids; id != NULL; id = id->next)
    {
      SkerryChatSession *session = skerry_chat_state_find_session (self->state, id->data);

      if (session != NULL)
        restore_session (self, session, skerry_json_get_object (stored, id->data));
    }
  g_signal_connect_swapped (self->state, "changed", G_CALLBACK (changed_cb), self);
  changed_cb (self);
}

static void
marks_free (Marks *self)
{
  g_signal_handlers_disconnect_by_data (self->state, self);
  skerry_saver_free (self->saver);
  g_object_unref (self->state);
  g_clear_pointer (&self->stored, json_object_unref);
  g_ptr_array_unref (self->unexplained);
  g_free (self);
}

void
skerry_agent_marks_keep (SkerryAgent *agent, SkerryStore *store, const char *sandbox_id)
{
  Marks *self = g_new (Marks, 1);

  *self = (Marks){
    .agent = agent,
    .state = g_object_ref (skerry_agent_get_state (agent)),
    .saver = skerry_saver_new (store, SKERRY_MARKS_KIND, sandbox_id, SKERRY_RECORD_KIND, describe, self),
    .stored = skerry_store_dup (store, SKERRY_MARKS_KIND, sandbox_id) ?: json_object_new (),
    .unexplained = g_ptr_array_new_with_free_func (g_object_unref),
  };
  g_signal_connect_swapped (agent, "notify::ready", G_CALLBACK (ready_changed_cb), self);
  g_object_set_data_full (G_OBJECT (agent), MARKS_KEY, self, (GDestroyNotify) marks_free);
}
