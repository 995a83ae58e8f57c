#include "config.h"

#include "agent/chat/skerry-chat-session.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"

#define MAX_TODOS 100
#define MAX_TITLE 400
#define MAX_USAGE 1e15

struct _SkerryChatSession
{
  GObject parent_instance;

  char *id;
  char *parent_id;
  char *title;
  char *model;
  char *mode;
  char *turn_model;
  char *turn_mode;
  char *effort; /* The user's choice, until the agent confirms it. */
  char *turn_effort;
  gint64 created;
  gint64 updated;
  SkerryChatUsage usage;
  SkerryChatNotice *notice;
  SkerryChatWait wait;
  char *repeat;
  GArray *todos;
  SkerryChatHistory *history;
  SkerrySecretSource *secret_source;
  SkerryChatPromptPhase prompt;
  guint holds;
  gboolean model_chosen;
  gboolean mode_chosen;
  gboolean running;
  gboolean busy;
  gboolean unfinished;
  gboolean stale;
  gboolean deleted;
  gboolean unread;
  gboolean watched;
};

G_DEFINE_FINAL_TYPE (SkerryChatSession, skerry_chat_session, G_TYPE_OBJECT)

enum
{
  PROP_TITLE = 1,
  PROP_BUSY,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint changed_signal;
static guint turn_ended_signal;

static void
skerry_chat_session_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryChatSession *self = SKERRY_CHAT_SESSION (object);

  if (id == PROP_TITLE)
    g_value_set_string (value, skerry_chat_session_get_title (self));
  else
    g_value_set_boolean (value, self->busy);
}

static void
skerry_chat_session_finalize (GObject *object)
{
  SkerryChatSession *self = SKERRY_CHAT_SESSION (object);

  g_free (self->id);
  g_free (self->parent_id);
  g_free (self->title);
  g_free (self->model);
  g_free (self->mode);
  g_free (self->turn_model);
  g_free (self->turn_mode);
  g_free (self->effort);
  g_free (self->turn_effort);
  g_free (self->repeat);
  g_clear_pointer (&self->notice, skerry_chat_notice_free);
  g_array_unref (self->todos);
  g_clear_object (&self->secret_source);
  skerry_chat_history_free (self->history);
  G_OBJECT_CLASS (skerry_chat_session_parent_class)->finalize (object);
}

static void
skerry_chat_session_class_init (SkerryChatSessionClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = skerry_chat_session_get_property;
  object_class->finalize = skerry_chat_session_finalize;

  properties[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  changed_signal =
      g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  turn_ended_signal =
      g_signal_new ("turn-ended", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
clear_todo (gpointer data)
{
  g_free ((char *) ((SkerryChatTodo *) data)->text);
}

static void
skerry_chat_session_init (SkerryChatSession *self)
{
  self->history = skerry_chat_history_new ();
  self->todos = g_array_new (FALSE, FALSE, sizeof (SkerryChatTodo));
  g_array_set_clear_func (self->todos, clear_todo);
}

SkerryChatSession *
skerry_chat_session_new (const char *id, const char *parent_id, gint64 created, SkerrySecretSource *secret_source)
{
  SkerryChatSession *self = g_object_new (SKERRY_TYPE_CHAT_SESSION, NULL);

  self->id = g_strdup (id);
  self->parent_id = g_strdup (parent_id);
  self->created = created;
  g_set_object (&self->secret_source, secret_source);
  self->updated = created;
  return self;
}

static void
end_turn (SkerryChatSession *self)
{
  g_signal_emit (self, turn_ended_signal, 0);
  if (self->holds == 0)
    skerry_chat_history_unload (self->history, FALSE);
}

/* A turn that will go on has no outcome to read yet. */
static void
update_unfinished (SkerryChatSession *self)
{
  gboolean unfinished = self->busy || self->wait.reason != SKERRY_WAIT_NONE;

  if (self->unfinished && !unfinished)
    {
      g_clear_pointer (&self->repeat, g_free);
      if (self->parent_id == NULL)
        self->unread = !self->watched;
    }
  self->unfinished = unfinished;
}

static void
emit_changed (SkerryChatSession *self)
{
  gboolean busy = self->running || self->prompt != SKERRY_CHAT_PROMPT_NONE;
  gboolean busy_changed = busy != self->busy;

  self->busy = busy;
  if (busy_changed && !busy)
    end_turn (self);
  update_unfinished (self);
  if (busy_changed)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BUSY]);
  g_signal_emit (self, changed_signal, 0);
}

const char *
skerry_chat_session_get_id (SkerryChatSession *self)
{
  return self->id;
}

const char *
skerry_chat_session_get_parent_id (SkerryChatSession *self)
{
  return self->parent_id;
}

const char *
skerry_chat_session_get_title (SkerryChatSession *self)
{
  return self->title != NULL && *self->title != '\0' ? self->title : _ ("Untitled Session");
}

void
skerry_chat_session_set_title (SkerryChatSession *self, const char *title)
{
  if (g_strcmp0 (self->title, title) == 0)
    return;
  g_free (self->title);
  self->title = skerry_chat_clip (title, MAX_TITLE);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TITLE]);
  emit_changed (self);
}

gint64
skerry_chat_session_get_created (SkerryChatSession *self)
{
  return self->created;
}

gint64
skerry_chat_session_get_updated (SkerryChatSession *self)
{
  return self->updated;
}

void
skerry_chat_session_set_updated (SkerryChatSession *self, gint64 updated)
{
  self->updated = MAX (self->updated, updated);
}

SkerryChatUsage
skerry_chat_session_get_usage (SkerryChatSession *self)
{
  return self->usage;
}

void
skerry_chat_session_set_usage (SkerryChatSession *self, SkerryChatUsage usage)
{
  /* Written so that NaN fails too. */
  if (!(usage.tokens >= 0 && usage.tokens < MAX_USAGE && usage.cost >= 0 && usage.cost < MAX_USAGE))
    return;
  self->usage = usage;
  emit_changed (self);
}

gboolean
skerry_chat_session_get_deleted (SkerryChatSession *self)
{
  return self->deleted;
}

void
skerry_chat_session_set_deleted (SkerryChatSession *self)
{
  self->deleted = TRUE;
  emit_changed (self);
}

gboolean
skerry_chat_session_get_in_turn (SkerryChatSession *self)
{
  return self->running || self->prompt == SKERRY_CHAT_PROMPT_ACCEPTED;
}

gboolean
skerry_chat_session_get_busy (SkerryChatSession *self)
{
  return self->busy;
}

void
skerry_chat_session_set_running (SkerryChatSession *self, gboolean running)
{
  gboolean retrying = self->notice != NULL && self->notice->retrying;

  if (running == self->running && !retrying && (!running || self->prompt == SKERRY_CHAT_PROMPT_NONE))
    return;
  if (retrying || (running && !self->running))
    g_clear_pointer (&self->notice, skerry_chat_notice_free);
  if (running)
    self->prompt = SKERRY_CHAT_PROMPT_NONE;
  self->running = running;
  emit_changed (self);
}

static void
explain_ending (SkerryChatSession *self)
{
  SkerryChatMessage *last = skerry_chat_history_get_last (self->history);

  if (last == NULL || !skerry_chat_message_get_complete (last))
    skerry_chat_session_set_notice (self, skerry_chat_notice_new_cut_off ());
  else if (skerry_chat_message_get_error (last) != NULL)
    skerry_chat_session_set_notice (self, skerry_chat_notice_new_failure (0, skerry_chat_message_get_error (last)));
}

void
skerry_chat_session_restore (SkerryChatSession *self, gboolean unread, SkerryChatNotice *notice)
{
  self->unread = unread && !self->watched;
  if (notice != NULL)
    skerry_chat_session_set_notice (self, notice);
  emit_changed (self);
}

void
skerry_chat_session_note_missed_ending (SkerryChatSession *self)
{
  explain_ending (self);
  skerry_chat_session_restore (self, TRUE, NULL);
}

void
skerry_chat_session_reconcile_running (SkerryChatSession *self, gboolean running)
{
  gboolean ended = !running && skerry_chat_session_get_in_turn (self);

  if (ended && skerry_chat_session_get_loaded (self))
    explain_ending (self);
  if (ended)
    skerry_chat_session_set_prompt_phase (self, SKERRY_CHAT_PROMPT_NONE);
  if (running != self->running)
    skerry_chat_session_set_running (self, running);
}

SkerryChatPromptPhase
skerry_chat_session_get_prompt_phase (SkerryChatSession *self)
{
  return self->prompt;
}

void
skerry_chat_session_set_prompt_phase (SkerryChatSession *self, SkerryChatPromptPhase phase)
{
  if (phase == SKERRY_CHAT_PROMPT_SENDING)
    g_clear_pointer (&self->notice, skerry_chat_notice_free);
  self->prompt = phase;
  emit_changed (self);
}

const SkerryChatNotice *
skerry_chat_session_get_notice (SkerryChatSession *self)
{
  return self->notice;
}

void
skerry_chat_session_set_notice (SkerryChatSession *self, SkerryChatNotice *notice)
{
  if (self->notice != NULL && !self->notice->retrying)
    {
      skerry_chat_notice_free (notice);
      return;
    }
  g_clear_pointer (&self->notice, skerry_chat_notice_free);
  self->notice = notice;
  /* A prompt can fail before its turn begins, and then nothing else says that it is over. */
  self->prompt = SKERRY_CHAT_PROMPT_NONE;
  emit_changed (self);
}

SkerryChatWait
skerry_chat_session_get_wait (SkerryChatSession *self)
{
  return self->wait;
}

void
skerry_chat_session_set_wait (SkerryChatSession *self, SkerryChatWait wait)
{
  if (wait.reason == self->wait.reason && wait.until == self->wait.until)
    return;
  self->wait = wait;
  if (wait.reason != SKERRY_WAIT_NONE)
    self->unread = FALSE;
  emit_changed (self);
}

gboolean
skerry_chat_session_is_unfinished (SkerryChatSession *self)
{
  return self->busy || self->wait.reason != SKERRY_WAIT_NONE;
}

const char *
skerry_chat_session_get_repeat (SkerryChatSession *self)
{
  return self->repeat;
}

void
skerry_chat_session_set_repeat (SkerryChatSession *self, const char *repeat)
{
  if (g_strcmp0 (self->repeat, repeat) == 0)
    return;
  g_free (self->repeat);
  self->repeat = skerry_chat_clip (repeat, SKERRY_CHAT_MAX_LABEL);
  emit_changed (self);
}

void
skerry_chat_session_fail_to_load (SkerryChatSession *self)
{
  skerry_chat_history_begin_page (self->history);
  skerry_chat_history_end_page (self->history, FALSE, NULL);
  skerry_chat_session_set_notice (self, skerry_chat_notice_new_unreadable ());
}

GArray *
skerry_chat_session_get_todos (SkerryChatSession *self)
{
  return self->todos;
}

void
skerry_chat_session_set_todos (SkerryChatSession *self, GArray *todos)
{
  g_array_set_size (self->todos, 0);
  for (guint i = 0; i < todos->len && self->todos->len < MAX_TODOS; i++)
    {
      const SkerryChatTodo *todo = &g_array_index (todos, SkerryChatTodo, i);
      SkerryChatTodo copy = { skerry_chat_clip (todo->text, MAX_TITLE), todo->status };

      if (copy.text != NULL)
        g_array_append_val (self->todos, copy);
    }
  emit_changed (self);
}

JsonObject *
skerry_chat_session_to_json (SkerryChatSession *self)
{
  g_auto (GStrv) model = g_strsplit (self->model ? self->model : "", "/", 2);
  JsonObject *times =
      skerry_json_new ("created", skerry_json_int (self->created), "updated", skerry_json_int (self->updated), NULL);

  return skerry_json_new ("id", skerry_json_string (self->id), "title",
                          skerry_json_string (skerry_chat_session_get_title (self)), "time", skerry_json_object (times),
                          "cost", skerry_json_double (self->usage.cost), "tokens",
                          skerry_json_int ((gint64) self->usage.tokens), "busy", skerry_json_boolean (self->busy),
                          "waitingFor", skerry_json_string (skerry_wait_to_string (self->wait.reason)), "provider",
                          skerry_json_string (model[0]), "model", skerry_json_string (model[0] ? model[1] : NULL),
                          NULL);
}

const char *
skerry_chat_session_get_model (SkerryChatSession *self)
{
  return self->model;
}

const char *
skerry_chat_session_get_mode (SkerryChatSession *self)
{
  return self->mode;
}

const char *
skerry_chat_session_get_turn_model (SkerryChatSession *self)
{
  return self->turn_model;
}

const char *
skerry_chat_session_get_turn_mode (SkerryChatSession *self)
{
  return self->turn_mode;
}

gboolean
skerry_chat_session_get_model_chosen (SkerryChatSession *self)
{
  return self->model_chosen;
}

gboolean
skerry_chat_session_get_mode_chosen (SkerryChatSession *self)
{
  return self->mode_chosen;
}

static void
replace_choice (char **member, const char *value)
{
  char *copy = skerry_chat_clip (value ? value : *member, SKERRY_CHAT_MAX_LABEL);

  g_free (*member);
  *member = copy;
}

void
skerry_chat_session_choose (SkerryChatSession *self, const char *model, const char *mode)
{
  self->model_chosen |= model != NULL;
  self->mode_chosen |= mode != NULL;
  replace_choice (&self->model, model);
  replace_choice (&self->mode, mode);
  emit_changed (self);
}

void
skerry_chat_session_report_choice (SkerryChatSession *self, const char *model, const char *mode)
{
  replace_choice (&self->turn_model, model);
  replace_choice (&self->turn_mode, mode);
  /* Once the agent agrees with the user's choice, a switch made in the terminal shows here again. */
  self->model_chosen &= g_strcmp0 (model, self->model) != 0;
  self->mode_chosen &= g_strcmp0 (mode, self->mode) != 0;
  replace_choice (&self->model, self->model_chosen ? NULL : model);
  replace_choice (&self->mode, self->mode_chosen ? NULL : mode);
  emit_changed (self);
}

const char *
skerry_chat_session_get_effort (SkerryChatSession *self)
{
  return self->effort ?: skerry_chat_session_get_turn_effort (self);
}

const char *
skerry_chat_session_get_turn_effort (SkerryChatSession *self)
{
  return self->turn_effort ?: "";
}

void
skerry_chat_session_choose_effort (SkerryChatSession *self, const char *effort)
{
  replace_choice (&self->effort, effort);
  emit_changed (self);
}

void
skerry_chat_session_report_effort (SkerryChatSession *self, const char *effort)
{
  replace_choice (&self->turn_effort, effort);
  if (g_strcmp0 (self->effort, self->turn_effort) == 0)
    g_clear_pointer (&self->effort, g_free);
}

gboolean
skerry_chat_session_get_unread (SkerryChatSession *self)
{
  return self->unread;
}

gboolean
skerry_chat_session_get_watched (SkerryChatSession *self)
{
  return self->watched;
}

void
skerry_chat_session_set_watched (SkerryChatSession *self, gboolean watched)
{
  if (self->watched == watched)
    return;
  self->watched = watched;
  self->unread = FALSE;
  emit_changed (self);
}

GListModel *
skerry_chat_session_get_messages (SkerryChatSession *self)
{
  return skerry_chat_history_get_messages (self->history);
}

gboolean
skerry_chat_session_get_loaded (SkerryChatSession *self)
{
  return skerry_chat_history_get_loaded (self->history);
}

gboolean
skerry_chat_session_has_older (SkerryChatSession *self)
{
  return skerry_chat_history_get_cursor (self->history) != NULL;
}

SkerrySecrets *
skerry_chat_session_get_secrets (SkerryChatSession *self)
{
  return self->secret_source != NULL ? skerry_secret_source_peek (self->secret_source) : NULL;
}

SkerryChatHistory *
skerry_chat_session_get_history (SkerryChatSession *self)
{
  return self->history;
}

gboolean
skerry_chat_session_hold (SkerryChatSession *self)
{
  self->holds++;
  if (self->holds > 1)
    return FALSE;
  skerry_chat_history_unload (self->history, self->busy);
  return TRUE;
}

void
skerry_chat_session_release (SkerryChatSession *self)
{
  g_return_if_fail (self->holds > 0);

  self->holds--;
  if (self->holds == 0)
    skerry_chat_history_unload (self->history, self->busy);
}

gboolean
skerry_chat_session_get_held (SkerryChatSession *self)
{
  return self->holds > 0;
}

gboolean
skerry_chat_session_get_stale (SkerryChatSession *self)
{
  return self->stale;
}

void
skerry_chat_session_set_stale (SkerryChatSession *self, gboolean stale)
{
  self->stale = stale;
}

void
skerry_chat_session_begin_page (SkerryChatSession *self)
{
  skerry_chat_history_begin_page (self->history);
}

void
skerry_chat_session_end_page (SkerryChatSession *self, gboolean newest, const char *cursor)
{
  skerry_chat_history_end_page (self->history, newest, cursor);
  emit_changed (self);
}
