#include "agent/archive/skerry-archiver.h"

#include "agent/archive/skerry-message-json.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "base/skerry-values.h"

/* How often the messages of a turn are saved. */
#define SAVE_SECONDS 3
/* The newest messages, which a turn may still change. */
#define RECENT_MESSAGES 4
/* Each save holds a copy of those, so an agent that ends turns faster than they are saved could fill the memory. */
#define MAX_SAVES 2

/* What the archive has of one session. */
typedef struct
{
  SkerryChatSession *session; /* NULL until the agent has listed it. */
  char *title;                /* As saved. */
  gint64 updated;             /* The session's time when it was last read to its end, or -1. */
  gint64 settled;             /* Messages from before this time are stored as they will stay. */
  gboolean must_read;
  gboolean has_news; /* In memory. */
  guint *n_saves;    /* In an rc box, which each save under way shares. */
} Copy;

struct _SkerryArchiver
{
  GObject parent_instance;

  SkerryChatArchive *archive;
  SkerryAgent *agent;
  char *sandbox_id;
  char *stamp;
  GCancellable *cancellable;
  GHashTable *copies; /* By session ID; NULL until the archive has listed them. */
  char *problem;
  int n_losses;        /* The archive's, when the copies were last right. */
  gboolean must_scrub; /* Once all has been read again with its secrets hidden. */
  guint update_source;
  guint save_source;

  /* The session that is being read, page by page. */
  SkerryChatSession *reading;
  char *cursor;
  gint64 read_from; /* When the oldest message that has been read was made. */
  gint64 will_settle;
  gint64 will_update;
};

G_DEFINE_FINAL_TYPE (SkerryArchiver, skerry_archiver, G_TYPE_OBJECT)

static void note_news (SkerryArchiver *self, Copy *copy);
static void queue_update (SkerryArchiver *self);
static void read_page (SkerryArchiver *self);

static void
copy_free (gpointer data)
{
  Copy *copy = data;

  g_clear_object (&copy->session);
  g_rc_box_release (copy->n_saves);
  g_free (copy->title);
  g_free (copy);
}

static Copy *
add_copy (SkerryArchiver *self, const char *id)
{
  Copy *copy = g_new (Copy, 1);

  *copy = (Copy){ .updated = -1, .settled = G_MININT64, .n_saves = g_rc_box_new0 (guint) };
  g_hash_table_insert (self->copies, g_strdup (id), copy);
  return copy;
}

static Copy *
find_copy (SkerryArchiver *self, SkerryChatSession *session)
{
  return g_hash_table_lookup (self->copies, skerry_chat_session_get_id (session));
}

static JsonObject *
describe (SkerryArchiver *self, Copy *copy)
{
  SkerryChatSession *session = copy->session;
  SkerryChatUsage usage = skerry_chat_state_get_usage (skerry_agent_get_state (self->agent), session);

  skerry_take_string (&copy->title, g_strdup (skerry_chat_session_get_title (session)));
  return skerry_json_new (
      "id", skerry_json_string (skerry_chat_session_get_id (session)), "title", skerry_json_string (copy->title),
      "created", skerry_json_int (skerry_chat_session_get_created (session)), "updated",
      skerry_json_int (skerry_chat_session_get_updated (session)), "tokens", skerry_json_double (usage.tokens), "cost",
      skerry_json_double (usage.cost), "model", skerry_json_string (skerry_chat_session_get_turn_model (session)),
      "mode", skerry_json_string (skerry_chat_session_get_turn_mode (session)), "effort",
      skerry_json_string (skerry_chat_session_get_turn_effort (session)), "agent",
      skerry_json_string (skerry_agent_get_kind (self->agent)->id), "stamp", skerry_json_string (self->stamp), "read",
      skerry_json_int (copy->updated), "settled", copy->settled > 0 ? skerry_json_int (copy->settled) : NULL, "whole",
      skerry_json_boolean (copy->updated >= 0 && !copy->must_read && !skerry_chat_session_get_in_turn (session)), NULL);
}

static JsonArray *
describe_messages (SkerryChatSession *session, guint most)
{
  GListModel *messages = skerry_chat_session_get_messages (session);
  guint count = g_list_model_get_n_items (messages);
  JsonArray *list = json_array_new ();

  for (guint i = count - MIN (count, most); i < count; i++)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i);

      json_array_add_object_element (list, skerry_message_to_json (message));
    }
  return list;
}

static void
note_outcome (SkerryArchiver *self, const GError *error)
{
  if (error != NULL && g_strcmp0 (error->message, self->problem) != 0)
    g_message ("%s", error->message);
  skerry_take_string (&self->problem, error != NULL ? g_strdup (error->message) : NULL);
}

static void
recent_saved_cb (GObject *archive, GAsyncResult *result, gpointer user_data)
{
  guint *n_saves = user_data;

  (*n_saves)--;
  g_rc_box_release (n_saves);
}

/* Nothing waits for this save, which must go through even if the archiver is dropped. */
static void
save_recent (SkerryArchiver *self, Copy *copy)
{
  if (copy->has_news && *copy->n_saves >= MAX_SAVES)
    {
      note_news (self, copy);
      return;
    }

  JsonArray *messages = copy->has_news ? describe_messages (copy->session, RECENT_MESSAGES) : NULL;

  copy->has_news = FALSE;
  (*copy->n_saves)++;
  skerry_chat_archive_save_async (self->archive, self->sandbox_id, describe (self, copy), messages, 0, 0, NULL,
                                  recent_saved_cb, g_rc_box_acquire (copy->n_saves));
}

static void
save_news (SkerryArchiver *self)
{
  GHashTableIter iter;
  Copy *copy;

  g_clear_handle_id (&self->save_source, g_source_remove);
  for (g_hash_table_iter_init (&iter, self->copies); g_hash_table_iter_next (&iter, NULL, (gpointer *) &copy);)
    if (copy->has_news)
      save_recent (self, copy);
}

static gboolean
save_due_cb (gpointer data)
{
  SkerryArchiver *self = data;

  self->save_source = 0;
  save_news (self);
  return G_SOURCE_REMOVE;
}

static void
end_reading (SkerryArchiver *self)
{
  g_clear_object (&self->reading);
  g_clear_pointer (&self->cursor, g_free);
  queue_update (self);
}

/* A session that could not be read is tried again after its next turn, and when the agent is next ready. */
static void
page_saved_cb (GObject *archive, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonArray) nothing = skerry_chat_archive_finish (SKERRY_CHAT_ARCHIVE (archive), result, &error);
  SkerryArchiver *self = user_data;

  if (skerry_is_cancelled (error))
    return;

  Copy *copy = find_copy (self, self->reading);

  note_outcome (self, error);
  if (copy != NULL && error != NULL)
    {
      copy->updated = -1;
      copy->settled = G_MININT64;
      save_recent (self, copy);
    }
  if (copy != NULL && error == NULL && self->cursor != NULL)
    read_page (self);
  else
    end_reading (self);
}

static void
save_page (SkerryArchiver *self, Copy *copy, SkerryChatSession *page)
{
  SkerryChatHistory *history = skerry_chat_session_get_history (page);
  g_autoptr (SkerryChatMessage) first = g_list_model_get_item (skerry_chat_history_get_messages (history), 0);
  SkerryChatMessage *last_step = skerry_chat_history_get_last_step (history);
  gint64 before = self->read_from;
  gint64 oldest = first != NULL ? skerry_chat_message_get_created (first) : before;
  const char *cursor = skerry_chat_history_get_cursor (history);
  gboolean is_start = cursor == NULL;

  if (self->will_settle == G_MININT64 && last_step != NULL)
    self->will_settle = skerry_chat_message_get_created (last_step);
  /* An agent whose pages lead nowhere would be read for ever. */
  if (oldest < copy->settled || oldest >= before)
    cursor = NULL;
  skerry_take_string (&self->cursor, g_strdup (cursor));
  self->read_from = oldest;
  if (cursor == NULL)
    {
      copy->updated = self->will_update;
      copy->settled = self->will_settle;
    }
  skerry_chat_archive_save_async (self->archive, self->sandbox_id, describe (self, copy),
                                  describe_messages (page, G_MAXUINT), is_start ? G_MININT64 : oldest, before,
                                  self->cancellable, page_saved_cb, self);
}

static void
page_read_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryChatSession) page = skerry_agent_read_page_finish (SKERRY_AGENT (agent), result, &error);
  SkerryArchiver *self = user_data;

  if (skerry_is_cancelled (error))
    return;

  Copy *copy = find_copy (self, self->reading);

  if (copy != NULL && page != NULL && !skerry_chat_session_get_deleted (self->reading))
    save_page (self, copy, page);
  else
    end_reading (self);
}

static void
read_page (SkerryArchiver *self)
{
  skerry_agent_read_page_async (self->agent, self->reading, self->cursor, self->cancellable, page_read_cb, self);
}

static void
begin_reading (SkerryArchiver *self, Copy *copy)
{
  self->reading = g_object_ref (copy->session);
  self->read_from = G_MAXINT64;
  self->will_settle = G_MININT64;
  self->will_update = skerry_chat_session_get_updated (copy->session);
  copy->must_read = FALSE;
  copy->updated = -1;
  read_page (self);
}

static void
turn_ended_cb (SkerryArchiver *self, SkerryChatSession *session)
{
  Copy *copy = find_copy (self, session);

  if (copy == NULL)
    return;
  copy->must_read = copy->has_news = TRUE;
  save_recent (self, copy);
  queue_update (self);
}

static void
note_news (SkerryArchiver *self, Copy *copy)
{
  copy->has_news = TRUE;
  if (self->save_source == 0)
    self->save_source = g_timeout_add_seconds (SAVE_SECONDS, save_due_cb, self);
}

static Copy *
follow (SkerryArchiver *self, SkerryChatSession *session)
{
  Copy *copy = find_copy (self, session) ?: add_copy (self, skerry_chat_session_get_id (session));

  if (copy->session == session)
    return copy;
  g_set_object (&copy->session, session);
  copy->must_read = copy->updated != skerry_chat_session_get_updated (session);
  g_signal_connect_object (session, "turn-ended", G_CALLBACK (turn_ended_cb), self, G_CONNECT_SWAPPED);
  return copy;
}

static gboolean
drop_if_gone (gpointer id, gpointer value, gpointer data)
{
  SkerryArchiver *self = data;

  if (skerry_chat_state_find_session (skerry_agent_get_state (self->agent), id) != NULL)
    return FALSE;
  skerry_chat_archive_remove (self->archive, self->sandbox_id, id);
  return TRUE;
}

static void
forget_progress (gpointer id, gpointer value, gpointer data)
{
  Copy *copy = value;

  copy->updated = -1;
  copy->settled = G_MININT64;
  copy->must_read = TRUE;
}

static void
update (gpointer data)
{
  SkerryArchiver *self = data;
  GListModel *sessions = skerry_chat_state_get_sessions (skerry_agent_get_state (self->agent));

  self->update_source = 0;
  if (self->copies == NULL || !skerry_agent_get_ready (self->agent))
    return;
  if (self->reading == NULL && self->n_losses != skerry_chat_archive_count_losses (self->archive))
    {
      self->n_losses = skerry_chat_archive_count_losses (self->archive);
      g_hash_table_foreach (self->copies, forget_progress, NULL);
    }
  g_hash_table_foreach_remove (self->copies, drop_if_gone, self);
  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);
      Copy *copy = follow (self, session);

      if (skerry_chat_session_get_in_turn (session))
        note_news (self, copy);
      if (copy->must_read && self->reading == NULL)
        begin_reading (self, copy);
      else if (!copy->must_read && g_strcmp0 (copy->title, skerry_chat_session_get_title (session)) != 0)
        save_recent (self, copy);
    }
  if (self->must_scrub && self->reading == NULL)
    {
      self->must_scrub = FALSE;
      skerry_chat_archive_scrub (self->archive);
    }
}

static void
queue_update (SkerryArchiver *self)
{
  if (self->update_source == 0)
    self->update_source = skerry_call_soon (update, self);
}

/* What is in memory is all that can be had of a turn that a stop cuts off. */
static void
ready_changed_cb (SkerryArchiver *self)
{
  GHashTableIter iter;
  Copy *copy;

  if (self->copies == NULL)
    return;
  for (g_hash_table_iter_init (&iter, self->copies); g_hash_table_iter_next (&iter, NULL, (gpointer *) &copy);)
    if (copy->session != NULL)
      {
        copy->has_news |= skerry_chat_session_get_in_turn (copy->session);
        if (skerry_agent_get_ready (self->agent))
          copy->must_read |= copy->updated != skerry_chat_session_get_updated (copy->session);
      }
  save_news (self);
  queue_update (self);
}

/* The sessions of another kind of agent stay in the archive, though this one does not list them. */
static void
listed_cb (GObject *archive, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonArray) sessions = skerry_chat_archive_finish (SKERRY_CHAT_ARCHIVE (archive), result, &error);
  SkerryArchiver *self = user_data;

  if (skerry_is_cancelled (error))
    return;
  note_outcome (self, error);
  self->n_losses = skerry_chat_archive_count_losses (self->archive);
  self->copies = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, copy_free);
  for (guint i = 0; i < skerry_json_length (sessions); i++)
    {
      JsonObject *stored = skerry_json_object_at (sessions, i);
      const char *id = skerry_json_get_string (stored, "id");
      gboolean is_outdated = g_strcmp0 (skerry_json_get_string (stored, "stamp"), self->stamp) != 0;

      if (id == NULL ||
          g_strcmp0 (skerry_json_get_string (stored, "agent"), skerry_agent_get_kind (self->agent)->id) != 0)
        continue;

      Copy *copy = add_copy (self, id);

      copy->title = g_strdup (skerry_json_get_string (stored, "title"));
      self->must_scrub |= is_outdated;
      if (is_outdated)
        continue;
      copy->updated = skerry_json_get_boolean (stored, "whole", FALSE) ? skerry_json_get_int (stored, "read", -1) : -1;
      copy->settled = skerry_json_get_int (stored, "settled", G_MININT64);
    }
  queue_update (self);
}

const char *
skerry_archiver_get_problem (SkerryArchiver *self)
{
  return self->problem;
}

static void
skerry_archiver_finalize (GObject *object)
{
  SkerryArchiver *self = SKERRY_ARCHIVER (object);

  g_cancellable_cancel (self->cancellable);
  g_object_unref (self->cancellable);
  g_clear_handle_id (&self->update_source, g_source_remove);
  g_clear_handle_id (&self->save_source, g_source_remove);
  g_clear_pointer (&self->copies, g_hash_table_unref);
  g_clear_object (&self->reading);
  g_object_unref (self->agent);
  g_object_unref (self->archive);
  g_free (self->cursor);
  g_free (self->sandbox_id);
  g_free (self->stamp);
  g_free (self->problem);
  G_OBJECT_CLASS (skerry_archiver_parent_class)->finalize (object);
}

static void
skerry_archiver_class_init (SkerryArchiverClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_archiver_finalize;
}

static void
skerry_archiver_init (SkerryArchiver *self)
{
  self->cancellable = g_cancellable_new ();
}

SkerryArchiver *
skerry_archiver_new (SkerryChatArchive *archive, const char *sandbox_id, SkerryAgent *agent, const char *stamp)
{
  SkerryArchiver *self = g_object_new (SKERRY_TYPE_ARCHIVER, NULL);

  self->archive = g_object_ref (archive);
  self->agent = g_object_ref (agent);
  self->sandbox_id = g_strdup (sandbox_id);
  self->stamp = g_strdup (stamp);
  g_signal_connect_object (agent, "notify::ready", G_CALLBACK (ready_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_agent_get_state (agent), "changed", G_CALLBACK (queue_update), self,
                           G_CONNECT_SWAPPED);
  skerry_chat_archive_list_sessions_async (archive, sandbox_id, self->cancellable, listed_cb, self);
  return self;
}
