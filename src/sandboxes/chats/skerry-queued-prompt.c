#include "config.h"

#include "sandboxes/chats/skerry-queued-prompt.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-values.h"

G_DEFINE_FINAL_TYPE (SkerryQueuedPrompt, skerry_queued_prompt, G_TYPE_OBJECT)

static void
skerry_queued_prompt_finalize (GObject *object)
{
  SkerryQueuedPrompt *self = SKERRY_QUEUED_PROMPT (object);

  g_free (self->id);
  g_free (self->session_id);
  skerry_chat_prompt_free (self->prompt);
  g_free (self->model);
  g_free (self->mode);
  g_free (self->effort);
  g_free (self->problem);
  json_array_unref (self->files);
  G_OBJECT_CLASS (skerry_queued_prompt_parent_class)->finalize (object);
}

static void
skerry_queued_prompt_class_init (SkerryQueuedPromptClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_queued_prompt_finalize;
}

static void
skerry_queued_prompt_init (SkerryQueuedPrompt *self)
{
}

SkerryQueuedPrompt *
skerry_queued_prompt_new (const char *session_id, const SkerryChatPrompt *prompt, const SkerryPromptChoice *choice)
{
  SkerryQueuedPrompt *self = g_object_new (SKERRY_TYPE_QUEUED_PROMPT, NULL);

  self->id = g_uuid_string_random ();
  self->session_id = g_strdup (session_id);
  self->prompt = skerry_chat_prompt_copy (prompt);
  self->model = g_strdup (choice->model);
  self->mode = g_strdup (choice->mode);
  self->effort = g_strdup (choice->effort);
  self->files = skerry_chat_attachments_to_json (prompt->attachments);
  return self;
}

void
skerry_queued_prompt_pause (SkerryQueuedPrompt *self, const char *problem)
{
  self->state = SKERRY_QUEUED_PAUSED;
  self->urgent = FALSE;
  skerry_take_string (&self->problem, g_strdup (problem));
}

gboolean
skerry_queued_prompt_is_on_its_way (SkerryQueuedPrompt *self)
{
  return self->state == SKERRY_QUEUED_SENDING || self->state == SKERRY_QUEUED_LEAVING;
}

gsize
skerry_queued_prompt_get_size (SkerryQueuedPrompt *self)
{
  gsize size = strlen (self->prompt->text);

  for (guint i = 0; i < self->prompt->attachments->len; i++)
    size += g_bytes_get_size (((SkerryChatAttachment *) self->prompt->attachments->pdata[i])->content);
  return size;
}

JsonObject *
skerry_queued_prompt_to_json (SkerryQueuedPrompt *self, gboolean for_store)
{
  const char *state = self->state == SKERRY_QUEUED_PAUSED         ? "paused"
                      : skerry_queued_prompt_is_on_its_way (self) ? "sending"
                                                                  : "waiting";
  JsonObject *object =
      skerry_json_new ("id", skerry_json_string (self->id), "sessionId", skerry_json_string (self->session_id),
                       "message", skerry_json_string (self->prompt->text), "state", skerry_json_string (state),
                       "problem", skerry_json_string (self->problem), "model", skerry_json_string (self->model), "mode",
                       skerry_json_string (self->mode), "effort", skerry_json_string (self->effort), NULL);

  if (!for_store)
    return object;
  json_object_set_boolean_member (object, "follows", self->follows);
  json_object_set_boolean_member (object, "leaving", self->state == SKERRY_QUEUED_LEAVING);
  json_object_set_array_member (object, "files", json_array_ref (self->files));
  if (self->prompt->mentions != NULL)
    json_object_set_member (object, "mentions", skerry_json_strv (self->prompt->mentions));
  return object;
}

SkerryQueuedPrompt *
skerry_queued_prompt_from_json (JsonObject *object)
{
  g_autoptr (GPtrArray) attachments = skerry_chat_attachments_from_json (skerry_json_get_array (object, "files"));
  g_auto (GStrv) mentions = skerry_json_dup_strv (object, "mentions");
  SkerryChatPrompt prompt = { skerry_json_get_string (object, "message"), attachments, (const char *const *) mentions };
  SkerryPromptChoice choice = { skerry_json_get_string (object, "model"), skerry_json_get_string (object, "mode"),
                                skerry_json_get_string (object, "effort") };

  if (prompt.text == NULL || skerry_json_get_string (object, "id") == NULL)
    return NULL;

  SkerryQueuedPrompt *self = skerry_queued_prompt_new (skerry_json_get_string (object, "sessionId"), &prompt, &choice);

  skerry_take_string (&self->id, g_strdup (skerry_json_get_string (object, "id")));
  self->follows = skerry_json_get_boolean (object, "follows", FALSE);
  /* To send it twice could do the work twice. */
  if (skerry_json_get_boolean (object, "leaving", FALSE))
    skerry_queued_prompt_pause (self, _ ("Skerry ended as it sent this, so the agent may have it already"));
  else if (skerry_json_get_string (object, "problem") != NULL)
    skerry_queued_prompt_pause (self, skerry_json_get_string (object, "problem"));
  return self;
}
