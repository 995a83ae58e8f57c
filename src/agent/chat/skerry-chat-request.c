#include "config.h"

#include <glib/gi18n.h>

#include "agent/skerry-agent-kind.h"
#include "agent/skerry-chat-private.h"

#define MAX_QUESTIONS 20
#define MAX_OPTIONS 30

G_DEFINE_FINAL_TYPE (SkerryChatRequest, skerry_chat_request, G_TYPE_OBJECT)

static void
clear_option (gpointer data)
{
  SkerryChatOption *option = data;

  g_free (option->label);
  g_free (option->description);
  g_free (option->value);
}

static void
clear_question (gpointer data)
{
  SkerryChatQuestion *question = data;

  g_free (question->key);
  g_free (question->header);
  g_free (question->text);
  g_array_unref (question->options);
}

static void
skerry_chat_request_finalize (GObject *object)
{
  SkerryChatRequest *self = SKERRY_CHAT_REQUEST (object);

  g_free (self->id);
  g_free (self->session_id);
  g_free (self->permission);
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

SkerryChatRequest *
skerry_chat_request_new (const char *id, const char *session_id)
{
  if (!skerry_chat_id_is_valid (id) || !skerry_chat_id_is_valid (session_id))
    return NULL;

  SkerryChatRequest *self = g_object_new (SKERRY_TYPE_CHAT_REQUEST, NULL);

  self->id = g_strdup (id);
  self->session_id = g_strdup (session_id);
  return self;
}

SkerryChatQuestion *
skerry_chat_request_add_question (SkerryChatRequest *self, const char *key, const char *header, const char *text)
{
  if (self->questions->len >= MAX_QUESTIONS)
    return NULL;

  const char *title = header ? header : _ ("Question");
  SkerryChatQuestion question = {
    .key = skerry_chat_clip (key ? key : "", SKERRY_CHAT_MAX_LABEL),
    .header = skerry_chat_clip (title, SKERRY_CHAT_MAX_LABEL),
    .text = skerry_chat_clip (text ? text : title, SKERRY_CHAT_MAX_LABEL),
    .options = g_array_new (FALSE, FALSE, sizeof (SkerryChatOption)),
  };

  g_array_set_clear_func (question.options, clear_option);
  g_array_append_val (self->questions, question);
  return &g_array_index (self->questions, SkerryChatQuestion, self->questions->len - 1);
}

void
skerry_chat_question_add_option (SkerryChatQuestion *self, const char *label, const char *description,
                                 const char *value)
{
  if (label == NULL || self->options->len >= MAX_OPTIONS)
    return;

  SkerryChatOption option = {
    .label = skerry_chat_clip (label, SKERRY_CHAT_MAX_LABEL),
    .description = skerry_chat_clip (description, SKERRY_CHAT_MAX_LABEL),
    .value = skerry_chat_clip (value ? value : label, SKERRY_CHAT_MAX_LABEL),
  };

  g_array_append_val (self->options, option);
}

const char *
skerry_chat_request_get_title (SkerryChatRequest *self)
{
  gsize count;
  const SkerryAgentPermission *known = skerry_agent_permission_list (&count);

  if (self->permission == NULL)
    return self->questions->len > 0 ? g_array_index (self->questions, SkerryChatQuestion, 0).text : _ ("Question");
  for (gsize i = 0; i < count; i++)
    if (g_str_equal (known[i].id, self->permission))
      return _ (known[i].title);
  return self->permission;
}
