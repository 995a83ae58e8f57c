#include "sandboxes/turns/skerry-turn-log.h"

#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "store/skerry-sandbox-kinds.h"
#include "store/skerry-saver.h"

/* The sandbox's own record is an index of its sessions. Each session has one of this kind, with the ID
 * "SANDBOX/SESSION", so that neither starting Skerry nor ending a turn takes longer as the log grows. */
#define SESSION_KIND "session-turns"

typedef struct
{
  char *id;
  guint n_turns;
  gboolean is_dirty;

  /* These are set once it has been read. */
  GPtrArray *turns;
  SkerryUsage forgotten;
  GHashTable *endings; /* By the ID of the last message. NULL whenever it would be out of date. */
} Session;

struct _SkerryTurnLog
{
  GObject parent_instance;

  SkerryStore *store;
  char *sandbox_id;
  SkerrySaver *saver;
  GPtrArray *sessions; /* In the order in which their turns last began. */
  GHashTable *by_id;
};

G_DEFINE_FINAL_TYPE (SkerryTurnLog, skerry_turn_log, G_TYPE_OBJECT)

enum
{
  CHANGED,
  WORKING,
  ENDED,
  READ,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void
session_free (gpointer data)
{
  Session *session = data;

  g_free (session->id);
  g_clear_pointer (&session->turns, g_ptr_array_unref);
  g_clear_pointer (&session->endings, g_hash_table_unref);
  g_free (session);
}

static Session *
add_session (SkerryTurnLog *self, const char *id)
{
  Session *session = g_new0 (Session, 1);

  session->id = g_strdup (id);
  g_ptr_array_add (self->sessions, session);
  g_hash_table_insert (self->by_id, session->id, session);
  return session;
}

static char *
dup_key (SkerryTurnLog *self, const Session *session)
{
  return g_strconcat (self->sandbox_id, "/", session->id, NULL);
}

static void
remove_session (SkerryTurnLog *self, Session *session)
{
  g_autofree char *key = dup_key (self, session);

  skerry_store_put_async (self->store, SESSION_KIND, key, NULL, NULL, NULL);
  g_hash_table_remove (self->by_id, session->id);
  g_ptr_array_remove (self->sessions, session);
}

static void
read_session (SkerryTurnLog *self, Session *session)
{
  if (session->turns != NULL)
    return;

  g_autofree char *key = dup_key (self, session);
  g_autoptr (JsonObject) stored = skerry_store_dup (self->store, SESSION_KIND, key);
  JsonArray *turns = skerry_json_get_array (stored, "turns");

  session->turns = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_turn_record_unref);
  session->forgotten = skerry_usage_from_json (skerry_json_get_object (stored, "forgotten"));
  for (guint i = 0; i < skerry_json_length (turns); i++)
    {
      SkerryTurnRecord *record = skerry_turn_record_from_json (skerry_json_object_at (turns, i), session->id,
                                                               skerry_json_get_string (stored, "title") ?: "");

      if (record != NULL)
        g_ptr_array_add (session->turns, record);
    }
  session->n_turns = session->turns->len;
}

static Session *
find_session (SkerryTurnLog *self, const char *id)
{
  Session *session = id != NULL ? g_hash_table_lookup (self->by_id, id) : NULL;

  if (session != NULL)
    read_session (self, session);
  return session;
}

/* A session with a current record is read at the start, so this finds all of those. */
static Session *
peek_session (SkerryTurnLog *self, const char *id)
{
  Session *session = g_hash_table_lookup (self->by_id, id);

  return session != NULL && session->turns != NULL ? session : NULL;
}

static SkerryTurnRecord *
get_last (const Session *session)
{
  return session != NULL && session->turns->len > 0 ? session->turns->pdata[session->turns->len - 1] : NULL;
}

static gboolean
is_current (gconstpointer data, gconstpointer unused)
{
  const SkerryTurnRecord *record = data;

  return record->outcome == SKERRY_TURN_OPEN || record->unread || record->needs_count;
}

static void
write_session (SkerryTurnLog *self, Session *session)
{
  g_autofree char *key = dup_key (self, session);
  JsonArray *turns = json_array_new ();
  JsonObject *forgotten = json_object_new ();
  const SkerryTurnRecord *last = get_last (session);
  g_autoptr (JsonObject) stored =
      skerry_json_new ("title", skerry_json_string (last != NULL ? last->session_title : NULL), "forgotten",
                       skerry_json_object (forgotten), "turns", skerry_json_array (turns), NULL);

  skerry_usage_write_json (&session->forgotten, forgotten);
  for (guint i = 0; i < session->turns->len; i++)
    json_array_add_object_element (turns, skerry_turn_record_to_json (session->turns->pdata[i]));
  skerry_store_put_async (self->store, SESSION_KIND, key, stored, NULL, NULL);
  session->is_dirty = FALSE;
}

/* Gives the index, and first writes the sessions that have changed, so that they share its pace. */
static JsonObject *
save_cb (gpointer data)
{
  SkerryTurnLog *self = data;

  if (self->sessions->len == 0)
    return NULL;

  JsonArray *index = json_array_new ();

  for (guint i = 0; i < self->sessions->len; i++)
    {
      Session *session = self->sessions->pdata[i];
      gboolean current =
          session->turns != NULL && g_ptr_array_find_with_equal_func (session->turns, NULL, is_current, NULL);

      if (session->turns != NULL && session->is_dirty)
        write_session (self, session);
      json_array_add_object_element (index, skerry_json_new ("id", skerry_json_string (session->id), "turns",
                                                             skerry_json_int (session->n_turns), "current",
                                                             current ? skerry_json_boolean (TRUE) : NULL, NULL));
    }
  return skerry_json_new ("sessions", skerry_json_array (index), NULL);
}

/* @session is NULL if only the index has changed. */
static void
note_change (SkerryTurnLog *self, Session *session)
{
  if (session != NULL)
    {
      session->is_dirty = TRUE;
      g_clear_pointer (&session->endings, g_hash_table_unref);
    }
  skerry_saver_queue (self->saver, SKERRY_SAVE_SOON);
  g_signal_emit (self, signals[CHANGED], 0);
}

SkerryTurnRecord *
skerry_turn_log_find_ending (SkerryTurnLog *self, const char *session_id, const char *message_id)
{
  Session *session = find_session (self, session_id);

  if (session == NULL || message_id == NULL)
    return NULL;
  if (session->endings == NULL)
    {
      session->endings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
      for (guint i = 0; i < session->turns->len; i++)
        {
          SkerryTurnRecord *record = session->turns->pdata[i];

          if (record->outcome != SKERRY_TURN_OPEN && record->last_message_id != NULL)
            g_hash_table_insert (session->endings, g_strdup (record->last_message_id), record);
        }
    }
  return g_hash_table_lookup (session->endings, message_id);
}

guint
skerry_turn_log_find_checkpoint (SkerryTurnLog *self, const char *session_id, const char *prompt_id)
{
  Session *session = find_session (self, session_id);

  for (guint i = 0; session != NULL && prompt_id != NULL && i < session->turns->len; i++)
    if (skerry_turn_record_has_prompt (session->turns->pdata[i], prompt_id))
      return skerry_turn_record_get_checkpoint (session->turns->pdata[i]);
  return 0;
}

SkerryUsage
skerry_turn_log_get_usage (SkerryTurnLog *self, const char *session_id)
{
  Session *session = find_session (self, session_id);
  SkerryUsage usage = session != NULL ? session->forgotten : (SkerryUsage){ 0 };

  for (guint i = 0; session != NULL && i < session->turns->len; i++)
    skerry_usage_add (&usage, &((SkerryTurnRecord *) session->turns->pdata[i])->usage);
  return usage;
}

const GPtrArray *
skerry_turn_log_get_turns (SkerryTurnLog *self, const char *session_id)
{
  Session *session = find_session (self, session_id);

  return get_last (session) != NULL ? session->turns : NULL;
}

SkerryTurnRecord *
skerry_turn_log_get_latest (SkerryTurnLog *self, const char *session_id)
{
  return get_last (find_session (self, session_id));
}

GStrv
skerry_turn_log_dup_sessions (SkerryTurnLog *self)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

  for (guint i = 0; i < self->sessions->len; i++)
    g_strv_builder_add (ids, ((Session *) self->sessions->pdata[i])->id);
  return g_strv_builder_end (ids);
}

SkerryTurnRecord *
skerry_turn_log_find_open (SkerryTurnLog *self, const char *session_id)
{
  SkerryTurnRecord *last = get_last (peek_session (self, session_id));

  return last != NULL && last->outcome == SKERRY_TURN_OPEN ? last : NULL;
}

GPtrArray *
skerry_turn_log_dup_current (SkerryTurnLog *self)
{
  GPtrArray *current = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_turn_record_unref);

  for (guint i = 0; i < self->sessions->len; i++)
    {
      const GPtrArray *turns = ((Session *) self->sessions->pdata[i])->turns;

      for (guint j = 0; turns != NULL && j < turns->len; j++)
        if (is_current (turns->pdata[j], NULL))
          g_ptr_array_add (current, skerry_turn_record_ref (turns->pdata[j]));
    }
  return current;
}

void
skerry_turn_log_mark_read (SkerryTurnLog *self, const char *session_id)
{
  Session *session = peek_session (self, session_id);
  gboolean was_unread = FALSE;

  for (guint i = 0; session != NULL && i < session->turns->len; i++)
    {
      SkerryTurnRecord *record = session->turns->pdata[i];

      was_unread |= record->unread;
      record->unread = FALSE;
    }
  if (!was_unread)
    return;
  note_change (self, session);
  g_signal_emit (self, signals[READ], 0, session_id);
}

/* Keeps the log within its limits. The last session is the one that has just grown. */
static void
make_room (SkerryTurnLog *self)
{
  Session *last = self->sessions->pdata[self->sessions->len - 1];
  guint64 total = 0;

  if (last->turns->len > SKERRY_TURN_LOG_MAX_SESSION_TURNS)
    {
      skerry_usage_add (&last->forgotten, &((SkerryTurnRecord *) last->turns->pdata[0])->usage);
      g_ptr_array_remove_index (last->turns, 0);
    }
  last->n_turns = last->turns->len;

  for (guint i = 0; i < self->sessions->len; i++)
    total += ((Session *) self->sessions->pdata[i])->n_turns;
  while (self->sessions->pdata[0] != last &&
         (total > SKERRY_TURN_LOG_MAX_TURNS || self->sessions->len > SKERRY_TURN_LOG_MAX_SESSIONS))
    {
      total -= ((Session *) self->sessions->pdata[0])->n_turns;
      remove_session (self, self->sessions->pdata[0]);
    }
}

SkerryTurnRecord *
skerry_turn_log_begin (SkerryTurnLog *self, const char *session_id, const char *session_title)
{
  Session *session = g_hash_table_lookup (self->by_id, session_id) ?: add_session (self, session_id);
  SkerryTurnRecord *record = skerry_turn_record_new (session_id, session_title);
  guint position = 0;

  read_session (self, session);
  g_ptr_array_add (session->turns, record);
  g_ptr_array_find (self->sessions, session, &position);
  g_ptr_array_add (self->sessions, g_ptr_array_steal_index (self->sessions, position));
  make_room (self);
  note_change (self, session);
  g_signal_emit (self, signals[WORKING], 0, record);
  return record;
}

void
skerry_turn_log_go_on (SkerryTurnLog *self, SkerryTurnRecord *record)
{
  g_signal_emit (self, signals[WORKING], 0, record);
}

void
skerry_turn_log_end (SkerryTurnLog *self, SkerryTurnRecord *record, SkerryTurnOutcome outcome)
{
  g_return_if_fail (record->outcome == SKERRY_TURN_OPEN && outcome != SKERRY_TURN_OPEN);

  record->outcome = outcome;
  record->needs_count = TRUE;
  skerry_turn_log_update (self, record);
  g_signal_emit (self, signals[ENDED], 0, record);
}

void
skerry_turn_log_update (SkerryTurnLog *self, SkerryTurnRecord *record)
{
  Session *session = peek_session (self, record->session_id);

  if (session != NULL)
    note_change (self, session);
}

void
skerry_turn_log_set_title (SkerryTurnLog *self, const char *session_id, const char *title)
{
  Session *session = peek_session (self, session_id);

  if (get_last (session) == NULL || g_str_equal (get_last (session)->session_title, title))
    return;
  for (guint i = 0; i < session->turns->len; i++)
    skerry_take_string (&((SkerryTurnRecord *) session->turns->pdata[i])->session_title, g_strdup (title));
  note_change (self, session);
}

void
skerry_turn_log_forget_session (SkerryTurnLog *self, const char *session_id)
{
  Session *session = g_hash_table_lookup (self->by_id, session_id);

  if (session == NULL)
    return;
  remove_session (self, session);
  note_change (self, NULL);
}

void
skerry_turn_log_flush (SkerryTurnLog *self)
{
  skerry_saver_queue (self->saver, SKERRY_SAVE_NOW);
}

void
skerry_turn_log_erase (SkerryTurnLog *self)
{
  while (self->sessions->len > 0)
    remove_session (self, self->sessions->pdata[0]);
  skerry_saver_erase (self->saver);
  g_signal_emit (self, signals[CHANGED], 0);
}

void
skerry_turn_logs_sweep (SkerryStore *store)
{
  g_auto (GStrv) keys = skerry_store_dup_ids (store, SESSION_KIND);

  for (char **key = keys; *key != NULL; key++)
    {
      g_autofree char *sandbox_id = g_strndup (*key, strcspn (*key, "/"));

      if (!skerry_store_contains (store, SKERRY_TURNS_KIND, sandbox_id))
        skerry_store_put_async (store, SESSION_KIND, *key, NULL, NULL, NULL);
    }
}

static void
skerry_turn_log_finalize (GObject *object)
{
  SkerryTurnLog *self = SKERRY_TURN_LOG (object);

  skerry_saver_free (self->saver);
  g_hash_table_unref (self->by_id);
  g_ptr_array_unref (self->sessions);
  g_object_unref (self->store);
  g_free (self->sandbox_id);
  G_OBJECT_CLASS (skerry_turn_log_parent_class)->finalize (object);
}

static void
skerry_turn_log_class_init (SkerryTurnLogClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_turn_log_finalize;
  signals[CHANGED] = g_signal_new ("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[WORKING] =
      g_signal_new ("working", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  signals[ENDED] = g_signal_new ("ended", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  signals[READ] = g_signal_new ("read", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
skerry_turn_log_init (SkerryTurnLog *self)
{
  self->sessions = g_ptr_array_new_with_free_func (session_free);
  self->by_id = g_hash_table_new (g_str_hash, g_str_equal);
}

SkerryTurnLog *
skerry_turn_log_new (SkerryStore *store, const char *sandbox_id)
{
  SkerryTurnLog *self = g_object_new (SKERRY_TYPE_TURN_LOG, NULL);
  g_autoptr (JsonObject) stored = skerry_store_dup (store, SKERRY_TURNS_KIND, sandbox_id);
  JsonArray *index = skerry_json_get_array (stored, "sessions");

  self->store = g_object_ref (store);
  self->sandbox_id = g_strdup (sandbox_id);
  self->saver = skerry_saver_new (store, SKERRY_TURNS_KIND, sandbox_id, SKERRY_RECORD_KIND, save_cb, self);
  for (guint i = 0; i < skerry_json_length (index); i++)
    {
      JsonObject *entry = skerry_json_object_at (index, i);
      const char *id = skerry_json_get_string (entry, "id");
      gint64 n_turns = skerry_json_get_int (entry, "turns", 0);

      if (id == NULL || g_hash_table_contains (self->by_id, id))
        continue;

      Session *session = add_session (self, id);

      session->n_turns = CLAMP (n_turns, 0, SKERRY_TURN_LOG_MAX_SESSION_TURNS);
      if (skerry_json_get_boolean (entry, "current", FALSE))
        read_session (self, session);
    }
  return self;
}
