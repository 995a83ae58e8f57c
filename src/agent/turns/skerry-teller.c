#include "agent/turns/skerry-teller.h"

#include "agent/chat/skerry-chat-note.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "store/skerry-sandbox-kinds.h"

#define LEFT_OUT "There were more notes for you than Skerry keeps, and some are left out."

typedef struct
{
  char *session_id; /* NULL for any. */
  char *text;
  SkerryChatSession *carrier; /* The session that it is on its way to, or NULL. */
  gboolean steered;           /* That way is steering, and not a prompt. */
  gboolean needs_prompt;      /* Steering has failed. */
} Note;

struct _SkerryTeller
{
  GObject parent_instance;

  SkerryStore *store;
  char *sandbox_id;
  GPtrArray *notes;
  SkerryAgent *agent;
  GCancellable *cancellable;
  SkerryChatSession *steering; /* One at a time, so that notes arrive in order. */
  guint idle;
};

G_DEFINE_FINAL_TYPE (SkerryTeller, skerry_teller, G_TYPE_OBJECT)

static void queue_steering (SkerryTeller *self);

static void
note_free (gpointer data)
{
  Note *note = data;

  g_free (note->session_id);
  g_free (note->text);
  g_clear_object (&note->carrier);
  g_free (note);
}

static void
add_note (SkerryTeller *self, const char *session_id, const char *text)
{
  Note *note = g_new (Note, 1);

  *note = (Note){ .session_id = g_strdup (session_id), .text = g_strdup (text) };
  g_ptr_array_add (self->notes, note);
}

static void
save (SkerryTeller *self)
{
  JsonArray *list = json_array_new ();
  g_autoptr (JsonObject) record = skerry_json_new ("notes", skerry_json_array (list), NULL);

  for (guint i = 0; i < self->notes->len; i++)
    {
      const Note *note = self->notes->pdata[i];

      json_array_add_object_element (list, skerry_json_new ("session", skerry_json_string (note->session_id), "text",
                                                            skerry_json_string (note->text), NULL));
    }
  skerry_store_put_async (self->store, SKERRY_NOTES_KIND, self->sandbox_id, self->notes->len > 0 ? record : NULL, NULL,
                          NULL);
}

/* Returns the notes that wait for @session as one text, or NULL. They are then on their way until settle(). */
static char *
take_notes (SkerryTeller *self, SkerryChatSession *session, gboolean steered)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < self->notes->len; i++)
    {
      Note *note = self->notes->pdata[i];
      gboolean is_addressed = note->session_id != NULL
                                  ? g_str_equal (note->session_id, skerry_chat_session_get_id (session))
                                  : skerry_chat_session_get_parent_id (session) == NULL;

      if (!is_addressed || note->carrier != NULL || (steered && note->needs_prompt))
        continue;
      note->carrier = g_object_ref (session);
      note->steered = steered;
      g_string_append_printf (text, "%s%s", text->len > 0 ? "\n\n" : "", note->text);
    }
  return text->len > 0 ? g_strdup (text->str) : NULL;
}

static void
settle (SkerryTeller *self, SkerryChatSession *session, gboolean steered, gboolean delivered)
{
  guint count = self->notes->len;

  for (guint i = count; i > 0; i--)
    {
      Note *note = self->notes->pdata[i - 1];

      if (note->carrier != session || note->steered != steered)
        continue;
      g_clear_object (&note->carrier);
      note->needs_prompt |= steered;
      if (delivered)
        g_ptr_array_remove_index (self->notes, i - 1);
    }
  if (self->notes->len != count)
    save (self);
  queue_steering (self);
}

static void
sending_cb (SkerryTeller *self, SkerryChatSession *session, GString *prompt)
{
  g_autofree char *text = take_notes (self, session, FALSE);

  if (text != NULL)
    skerry_chat_note_append (prompt, text);
}

static void
sent_cb (SkerryTeller *self, SkerryChatSession *session, gboolean delivered)
{
  settle (self, session, FALSE, delivered);
}

static void
steered_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  gboolean delivered = skerry_agent_finish (SKERRY_AGENT (agent), result, &error);
  SkerryTeller *self = user_data;

  if (skerry_is_cancelled (error))
    return;

  g_autoptr (SkerryChatSession) session = g_steal_pointer (&self->steering);

  settle (self, session, TRUE, delivered);
}

/* Drops the notes of sessions that are gone. */
static void
prune (SkerryTeller *self)
{
  guint count = self->notes->len;

  for (guint i = count; i > 0; i--)
    {
      const Note *note = self->notes->pdata[i - 1];

      if (note->session_id != NULL &&
          skerry_chat_state_find_session (skerry_agent_get_state (self->agent), note->session_id) == NULL)
        g_ptr_array_remove_index (self->notes, i - 1);
    }
  if (self->notes->len != count)
    save (self);
}

/* This also reaches a turn that was begun in the terminal, whose prompt never passed through Skerry. */
static gboolean
steer_cb (gpointer data)
{
  SkerryTeller *self = data;

  self->idle = 0;
  if (!skerry_agent_get_ready (self->agent))
    return G_SOURCE_REMOVE;
  prune (self);
  if (!skerry_agent_can (self->agent, SKERRY_AGENT_CAN_STEER))
    return G_SOURCE_REMOVE;

  g_autoptr (GPtrArray) sessions = skerry_chat_state_dup_all_sessions (skerry_agent_get_state (self->agent));

  for (guint i = 0; i < sessions->len && self->steering == NULL; i++)
    {
      SkerryChatSession *session = sessions->pdata[i];
      g_autofree char *text = skerry_chat_session_get_in_turn (session) ? take_notes (self, session, TRUE) : NULL;

      if (text == NULL)
        continue;
      self->steering = g_object_ref (session);
      skerry_agent_steer_async (self->agent, session, text, self->cancellable, steered_cb, self);
    }
  return G_SOURCE_REMOVE;
}

static void
queue_steering (SkerryTeller *self)
{
  if (self->idle == 0 && self->agent != NULL && self->notes->len > 0)
    self->idle = g_idle_add_full (G_PRIORITY_DEFAULT, steer_cb, self, NULL);
}

void
skerry_teller_tell (SkerryTeller *self, const char *session_id, const char *note)
{
  g_return_if_fail (note != NULL && *note != '\0');

  for (guint i = 0; i < self->notes->len; i++)
    {
      const Note *known = self->notes->pdata[i];

      if (g_strcmp0 (known->session_id, session_id) == 0 && g_str_equal (known->text, note))
        return;
    }

  if (self->notes->len >= SKERRY_TELLER_MAX_NOTES)
    {
      Note *first = self->notes->pdata[0];

      g_free (first->text);
      first->text = g_strdup (LEFT_OUT);
      g_ptr_array_remove_index (self->notes, 1);
    }
  add_note (self, session_id, note);
  save (self);
  queue_steering (self);
}

static void
leave_agent (SkerryTeller *self)
{
  if (self->agent == NULL)
    return;
  g_signal_handlers_disconnect_by_data (self->agent, self);
  g_signal_handlers_disconnect_by_data (skerry_agent_get_state (self->agent), self);
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_handle_id (&self->idle, g_source_remove);
  g_clear_object (&self->steering);
  for (guint i = 0; i < self->notes->len; i++)
    g_clear_object (&((Note *) self->notes->pdata[i])->carrier);
  g_clear_object (&self->agent);
}

void
skerry_teller_set_agent (SkerryTeller *self, SkerryAgent *agent)
{
  leave_agent (self);
  self->agent = g_object_ref (agent);
  self->cancellable = g_cancellable_new ();
  g_signal_connect_swapped (agent, "sending", G_CALLBACK (sending_cb), self);
  g_signal_connect_swapped (agent, "sent", G_CALLBACK (sent_cb), self);
  g_signal_connect_swapped (agent, "notify::ready", G_CALLBACK (queue_steering), self);
  g_signal_connect_swapped (skerry_agent_get_state (agent), "changed", G_CALLBACK (queue_steering), self);
}

static void
skerry_teller_finalize (GObject *object)
{
  SkerryTeller *self = SKERRY_TELLER (object);

  leave_agent (self);
  g_ptr_array_unref (self->notes);
  g_object_unref (self->store);
  g_free (self->sandbox_id);
  G_OBJECT_CLASS (skerry_teller_parent_class)->finalize (object);
}

static void
skerry_teller_class_init (SkerryTellerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_teller_finalize;
}

static void
skerry_teller_init (SkerryTeller *self)
{
  self->notes = g_ptr_array_new_with_free_func (note_free);
}

SkerryTeller *
skerry_teller_new (SkerryStore *store, const char *sandbox_id)
{
  SkerryTeller *self = g_object_new (SKERRY_TYPE_TELLER, NULL);
  g_autoptr (JsonObject) record = skerry_store_dup (store, SKERRY_NOTES_KIND, sandbox_id);
  JsonArray *list = skerry_json_get_array (record, "notes");

  self->store = g_object_ref (store);
  self->sandbox_id = g_strdup (sandbox_id);
  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      JsonObject *note = skerry_json_object_at (list, i);

      if (skerry_json_get_string (note, "text") != NULL)
        add_note (self, skerry_json_get_string (note, "session"), skerry_json_get_string (note, "text"));
    }
  return self;
}
