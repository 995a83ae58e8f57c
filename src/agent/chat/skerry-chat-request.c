#include "config.h"

#include "agent/chat/skerry-chat-request.h"

#include <glib/gi18n.h>

#include "agent/chat/skerry-chat-text.h"

#define MAX_QUESTIONS 20
#define MAX_OPTIONS 30
#define MAX_PATTERNS 50
#define MAX_PATTERN (16 * 1024)

G_DEFINE_FINAL_TYPE (SkerryChatRequest, skerry_chat_request, G_TYPE_OBJECT)

static void
clear_option (gpointer data)
{
  SkerryChatOption *option = data;

  g_free ((char *) option->label);
  g_free ((char *) option->description);
  g_free ((char *) option->value);
}

static void
clear_question (gpointer data)
{
  SkerryChatQuestion *question = data;

  g_free ((char *) question->key);
  g_free ((char *) question->header);
  g_free ((char *) question->text);
  g_array_unref (question->options);
}

static void
skerry_chat_request_finalize (GObject *object)
{
  SkerryChatRequest *self = SKERRY_CHAT_REQUEST (object);

  g_free (self->id);
  g_free (self->session_id);
  g_free (self->permission);
  g_free (self->permission_title);
  g_strfreev (self->patterns);
  g_strfreev (self->always_patterns);
  g_free (self->diff);
  g_array_unref (self->questions);
  G_OBJECT_CLASS (skerry_chat_request_parent_class)->finalize (object);
}

static void
skerry_chat_request_class_init (SkerryChatRequestClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_chat_request_finalize;
}

static void
skerry_chat_request_init (SkerryChatRequest *self)
{
  self->questions = g_array_new (FALSE, FALSE, sizeof (SkerryChatQuestion));
  g_array_set_clear_func (self->questions, clear_question);
}

static SkerryChatRequest *
request_new (const char *id, const char *session_id)
{
  if (!skerry_chat_id_is_valid (id) || !skerry_chat_id_is_valid (session_id))
    return NULL;

  SkerryChatRequest *self = g_object_new (SKERRY_TYPE_CHAT_REQUEST, NULL);

  self->id = g_strdup (id);
  self->session_id = g_strdup (session_id);
  return self;
}

/* A list that was cut ends with an ellipsis, so that the user sees that the request covers more. */
static GStrv
clip_patterns (const char *const *patterns)
{
  GPtrArray *kept = g_ptr_array_new ();

  for (guint i = 0; patterns != NULL && patterns[i] != NULL && i <= MAX_PATTERNS; i++)
    g_ptr_array_add (kept, skerry_chat_clip (i < MAX_PATTERNS ? patterns[i] : "…", MAX_PATTERN));
  g_ptr_array_add (kept, NULL);
  return (GStrv) g_ptr_array_free (kept, FALSE);
}

SkerryChatRequest *
skerry_chat_request_new_permission (const char *id, const char *session_id, const SkerryChatPermission *permission)
{
  SkerryChatRequest *self = permission->name != NULL ? request_new (id, session_id) : NULL;

  if (self == NULL)
    return NULL;

  self->permission = skerry_chat_clip (permission->name, SKERRY_CHAT_MAX_LABEL);
  self->permission_title =
      skerry_chat_clip (permission->title ? permission->title : permission->name, SKERRY_CHAT_MAX_LABEL);
  self->patterns = clip_patterns (permission->patterns);
  self->always_patterns = clip_patterns (permission->always_patterns);
  self->always_stored = permission->always_stored;
  self->diff = skerry_chat_clip (permission->diff, SKERRY_CHAT_MAX_TEXT);
  return self;
}

SkerryChatRequest *
skerry_chat_request_new_questions (const char *id, const char *session_id)
{
  return request_new (id, session_id);
}

static GArray *
clip_options (GArray *options)
{
  GArray *kept = g_array_new (FALSE, FALSE, sizeof (SkerryChatOption));

  g_array_set_clear_func (kept, clear_option);
  for (guint i = 0; i < MIN (options->len, MAX_OPTIONS); i++)
    {
      const SkerryChatOption *option = &g_array_index (options, SkerryChatOption, i);
      SkerryChatOption copy = {
        .label = skerry_chat_clip (option->label, SKERRY_CHAT_MAX_LABEL),
        .description = skerry_chat_clip (option->description, SKERRY_CHAT_MAX_LABEL),
        .value = skerry_chat_clip (option->value ? option->value : option->label, SKERRY_CHAT_MAX_LABEL),
      };

      g_array_append_val (kept, copy);
    }
  return kept;
}

gboolean
skerry_chat_request_add_question (SkerryChatRequest *self, const SkerryChatQuestion *question)
{
  g_return_val_if_fail (self->permission == NULL, FALSE);
  g_return_val_if_fail (question->options != NULL, FALSE);

  if (self->questions->len >= MAX_QUESTIONS)
    return FALSE;

  const char *header = question->header ? question->header : _ ("Question");
  SkerryChatQuestion copy = {
    .key = skerry_chat_clip (question->key ? question->key : "", SKERRY_CHAT_MAX_LABEL),
    .header = skerry_chat_clip (header, SKERRY_CHAT_MAX_LABEL),
    .text = skerry_chat_clip (question->text ? question->text : header, SKERRY_CHAT_MAX_LABEL),
    .options = clip_options (question->options),
    .multiple = question->multiple,
    .free_answer = question->free_answer,
  };

  g_array_append_val (self->questions, copy);
  return TRUE;
}

const char *
skerry_chat_request_get_title (SkerryChatRequest *self)
{
  if (self->permission != NULL)
    return self->permission_title;
  return self->questions->len > 0 ? g_array_index (self->questions, SkerryChatQuestion, 0).text : _ ("Question");
}
