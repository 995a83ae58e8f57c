#include "agent/chat/skerry-chat-history.h"

#include "agent/chat/skerry-chat-note.h"

/* How many are kept of a busy session that nobody has open, so that whoever opens it sees all of the reply that is
 * streaming. */
#define UNLOADED_MESSAGES 4
/* Makes the ID of a prompt's notes from its own. No agent's ID has a space. */
#define NOTE_SUFFIX " note"

struct _SkerryChatHistory
{
  GListStore *messages;
  GHashTable *by_id;
  GHashTable *page; /* The messages of the page being read; the value is whether each was known before. */
  char *cursor;
  gboolean loaded;
};

SkerryChatHistory *
skerry_chat_history_new (void)
{
  SkerryChatHistory *self = g_new0 (SkerryChatHistory, 1);

  self->messages = g_list_store_new (SKERRY_TYPE_CHAT_MESSAGE);
  self->by_id = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
skerry_chat_history_free (SkerryChatHistory *self)
{
  g_hash_table_unref (self->by_id);
  g_object_unref (self->messages);
  g_free (self->cursor);
  g_free (self);
}

GListModel *
skerry_chat_history_get_messages (SkerryChatHistory *self)
{
  return G_LIST_MODEL (self->messages);
}

gboolean
skerry_chat_history_get_loaded (SkerryChatHistory *self)
{
  return self->loaded;
}

const char *
skerry_chat_history_get_cursor (SkerryChatHistory *self)
{
  return self->cursor;
}

static guint
count (SkerryChatHistory *self)
{
  return g_hash_table_size (self->by_id);
}

/* NULL past the end. */
static SkerryChatMessage *
message_at (SkerryChatHistory *self, guint index)
{
  g_autoptr (SkerryChatMessage) message = g_list_model_get_item (G_LIST_MODEL (self->messages), index);

  return message;
}

static void
remove_at (SkerryChatHistory *self, guint index)
{
  g_hash_table_remove (self->by_id, skerry_chat_message_get_id (message_at (self, index)));
  g_list_store_remove (self->messages, index);
}

gsize
skerry_chat_history_get_size (SkerryChatHistory *self)
{
  gsize size = 0;

  for (guint i = 0; i < count (self); i++)
    size += skerry_chat_message_get_size (message_at (self, i));
  return size;
}

SkerryChatMessage *
skerry_chat_history_get_last (SkerryChatHistory *self)
{
  return message_at (self, count (self) - 1);
}

SkerryChatMessage *
skerry_chat_history_get_last_step (SkerryChatHistory *self)
{
  for (guint i = count (self); i > 0; i--)
    if (!skerry_chat_message_get_from_user (message_at (self, i - 1)))
      return message_at (self, i - 1);
  return NULL;
}

guint64
skerry_chat_history_get_context (SkerryChatHistory *self)
{
  for (guint i = count (self); i > 0; i--)
    {
      SkerryChatMessage *message = message_at (self, i - 1);

      if (skerry_chat_message_get_context (message) > 0 || skerry_chat_message_is_summary (message))
        return skerry_chat_message_get_context (message);
    }
  return 0;
}

gboolean
skerry_chat_history_has_prompt_after (SkerryChatHistory *self, gint64 time)
{
  for (guint i = count (self); i > 0 && skerry_chat_message_get_created (message_at (self, i - 1)) > time; i--)
    {
      SkerryChatMessage *message = message_at (self, i - 1);

      if (skerry_chat_message_get_from_user (message) && !skerry_chat_message_is_note (message) &&
          g_list_model_get_n_items (skerry_chat_message_get_parts (message)) > 0)
        return TRUE;
    }
  return FALSE;
}

SkerryChatMessage *
skerry_chat_history_find (SkerryChatHistory *self, const char *id)
{
  return id != NULL ? g_hash_table_lookup (self->by_id, id) : NULL;
}

static int
compare_age (gconstpointer a, gconstpointer b, gpointer user_data)
{
  SkerryChatMessage *first = (SkerryChatMessage *) a;
  SkerryChatMessage *second = (SkerryChatMessage *) b;

  if (skerry_chat_message_get_created (first) != skerry_chat_message_get_created (second))
    return skerry_chat_message_get_created (first) < skerry_chat_message_get_created (second) ? -1 : 1;
  return strcmp (skerry_chat_message_get_id (first), skerry_chat_message_get_id (second));
}

/* Takes @taken. */
static SkerryChatMessage *
insert (SkerryChatHistory *self, SkerryChatMessage *taken)
{
  g_autoptr (SkerryChatMessage) message = taken;

  if (self->page == NULL && self->cursor != NULL && count (self) > 0 &&
      compare_age (message, message_at (self, 0), NULL) < 0)
    return NULL;
  if (self->page == NULL && !self->loaded && count (self) >= UNLOADED_MESSAGES)
    remove_at (self, 0);

  g_hash_table_insert (self->by_id, (char *) skerry_chat_message_get_id (message), message);
  g_list_store_insert_sorted (self->messages, message, compare_age, NULL);
  return message;
}

SkerryChatMessage *
skerry_chat_history_ensure (SkerryChatHistory *self, const char *id, gboolean from_user, gint64 created)
{
  if (!skerry_chat_id_is_valid (id))
    return NULL;

  SkerryChatMessage *known = skerry_chat_history_find (self, id);
  SkerryChatMessage *message = known ? known : insert (self, skerry_chat_message_new (id, from_user, created));

  if (self->page != NULL)
    g_hash_table_insert (self->page, message, GINT_TO_POINTER (known != NULL));
  return message;
}

void
skerry_chat_history_add (SkerryChatHistory *self, SkerryChatMessage *message)
{
  g_autoptr (SkerryChatMessage) taken = message;
  SkerryChatMessage *known = skerry_chat_history_find (self, skerry_chat_message_get_id (message));
  SkerryChatMessage *kept = known ? known : insert (self, g_steal_pointer (&taken));

  if (self->page != NULL)
    g_hash_table_insert (self->page, kept, GINT_TO_POINTER (known != NULL));
}

static SkerryChatPart *
put_text (SkerryChatMessage *message, const char *part_id, const char *text)
{
  SkerryChatPart *part = skerry_chat_message_ensure_part (message, part_id, SKERRY_CHAT_PART_TEXT);

  if (part != NULL)
    skerry_chat_part_update (part, SKERRY_CHAT_PART_DONE, text);
  return part;
}

static void
put_notes (SkerryChatHistory *self, SkerryChatMessage *prompt, const char *notes)
{
  g_autofree char *id = g_strconcat (skerry_chat_message_get_id (prompt), NOTE_SUFFIX, NULL);
  SkerryChatMessage *known = skerry_chat_history_find (self, id);
  SkerryChatMessage *message =
      known ? known : insert (self, skerry_chat_message_new_note (id, skerry_chat_message_get_created (prompt)));

  if (self->page != NULL)
    g_hash_table_insert (self->page, message, GINT_TO_POINTER (known != NULL));
  if (message != NULL)
    put_text (message, "text", notes);
}

SkerryChatPart *
skerry_chat_history_put_prompt_text (SkerryChatHistory *self, SkerryChatMessage *prompt, const char *part_id,
                                     const char *text)
{
  g_autofree char *notes = NULL;
  g_autofree char *words = skerry_chat_note_split (text != NULL ? text : "", &notes);
  g_autoptr (SkerryChatMessage) kept = g_object_ref (prompt);

  if (notes != NULL)
    put_notes (self, kept, notes);
  /* Making room for the notes may have dropped the prompt. */
  if (skerry_chat_history_find (self, skerry_chat_message_get_id (kept)) == NULL || (notes != NULL && *words == '\0'))
    return NULL;
  return put_text (kept, part_id, words);
}

static void
remove_id (SkerryChatHistory *self, const char *id)
{
  SkerryChatMessage *message = skerry_chat_history_find (self, id);
  guint position;

  if (message != NULL && g_list_store_find (self->messages, message, &position))
    remove_at (self, position);
}

void
skerry_chat_history_remove (SkerryChatHistory *self, const char *id)
{
  g_autofree char *note_id = g_strconcat (id, NOTE_SUFFIX, NULL);

  remove_id (self, id);
  remove_id (self, note_id);
}

void
skerry_chat_history_begin_page (SkerryChatHistory *self)
{
  self->page = g_hash_table_new (NULL, NULL);
}

/* Drops what the newest page shows to be gone. Older messages stay if they join up with it; returns whether they do. */
static gboolean
prune (SkerryChatHistory *self, gboolean has_older)
{
  guint start = 0;

  while (start < count (self) && !g_hash_table_contains (self->page, message_at (self, start)))
    start++;

  gboolean joined =
      self->loaded && has_older && start > 0 && g_hash_table_lookup (self->page, message_at (self, start));

  for (guint i = count (self); i > (joined ? start : 0); i--)
    if (!g_hash_table_contains (self->page, message_at (self, i - 1)))
      remove_at (self, i - 1);
  return joined;
}

void
skerry_chat_history_end_page (SkerryChatHistory *self, gboolean newest, const char *cursor)
{
  if (!newest || !prune (self, cursor != NULL))
    {
      g_free (self->cursor);
      self->cursor = skerry_chat_clip (cursor, SKERRY_CHAT_MAX_LABEL);
    }
  self->loaded = TRUE;
  g_clear_pointer (&self->page, g_hash_table_unref);
}

void
skerry_chat_history_interrupt (SkerryChatHistory *self)
{
  for (guint i = 0; i < count (self); i++)
    {
      GListModel *parts = skerry_chat_message_get_parts (message_at (self, i));

      for (guint j = 0; j < g_list_model_get_n_items (parts); j++)
        {
          g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, j);

          skerry_chat_part_set_followed (part, FALSE);
        }
    }
}

void
skerry_chat_history_unload (SkerryChatHistory *self, gboolean keep_latest)
{
  self->loaded = FALSE;
  g_clear_pointer (&self->cursor, g_free);
  while (count (self) > (keep_latest ? UNLOADED_MESSAGES : 0))
    remove_at (self, 0);
}
