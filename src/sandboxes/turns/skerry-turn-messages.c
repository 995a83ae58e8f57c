#include "sandboxes/turns/skerry-turn-messages.h"

#include "base/skerry-values.h"

#define MAX_PROMPTS 100
#define MAX_REASON 600
/* Only so much of a reply is tidied, which leaves room for marks and indentation. */
#define MAX_SOURCE (4 * SKERRY_TURN_MAX_WORDS)

gboolean
skerry_message_is_prompt (SkerryChatMessage *message)
{
  return skerry_chat_message_get_from_user (message) && !skerry_chat_message_is_note (message) &&
         g_list_model_get_n_items (skerry_chat_message_get_parts (message)) > 0;
}

gboolean
skerry_turn_add_message (SkerryTurnRecord *record, SkerryChatMessage *message)
{
  const char *id = skerry_chat_message_get_id (message);
  gint64 created = skerry_chat_message_get_created (message);
  gboolean is_new_prompt = skerry_message_is_prompt (message) && !skerry_turn_record_has_prompt (record, id) &&
                           record->prompt_ids->len < MAX_PROMPTS;

  if (is_new_prompt)
    g_ptr_array_add (record->prompt_ids, g_strdup (id));
  /* A history orders messages of the same time by ID. */
  if (record->last_message_id != NULL && created == record->last_created && strcmp (id, record->last_message_id) <= 0)
    return is_new_prompt;

  if (record->last_message_id == NULL)
    record->first_created = created;
  skerry_take_string (&record->last_message_id, g_strdup (id));
  record->last_created = created;
  return TRUE;
}

/* The turn's newest step among the first *@end messages, or NULL. It moves @end to before that step. */
static SkerryChatMessage *
find_step (const SkerryTurnRecord *record, GListModel *messages, guint *end)
{
  while (*end > 0 && record->last_message_id != NULL)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, --*end);
      gint64 created = skerry_chat_message_get_created (message);

      if (created < record->first_created)
        break;
      if (created <= record->last_created && !skerry_chat_message_get_from_user (message))
        return message;
    }
  return NULL;
}

char *
skerry_turn_dup_words (const char *markdown, SkerrySecrets *secrets)
{
  static GRegex *marks;
  static GRegex *spaces;

  if (marks == NULL)
    {
      marks = g_regex_new ("^ *(?:```.*|#{1,6} )|(?<!\\w)\\*\\*(\\w[^*\\n]*)\\*\\*", G_REGEX_MULTILINE, 0, NULL);
      spaces = g_regex_new ("[\\s\\p{Cc}\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}]+", 0, 0, NULL);
    }

  g_autofree char *start = skerry_chat_clip (markdown, MAX_SOURCE);
  g_autofree char *valid = g_utf8_make_valid (start, -1);
  g_autofree char *plain = g_regex_replace (marks, valid, -1, 0, "\\1", 0, NULL);
  g_autofree char *line = g_regex_replace_literal (spaces, plain ?: valid, -1, 0, " ", 0, NULL);

  if (line == NULL || *g_strstrip (line) == '\0')
    return NULL;

  /* The agent's text is masked already, but taking marks out may have joined the pieces of a secret. */
  g_autofree char *masked = secrets != NULL ? skerry_secrets_mask_text (secrets, line) : NULL;

  return skerry_chat_clip (masked ?: line, SKERRY_TURN_MAX_WORDS);
}

void
skerry_turn_read_words (SkerryTurnRecord *record, SkerryChatSession *session)
{
  GListModel *messages = skerry_chat_session_get_messages (session);
  guint end = g_list_model_get_n_items (messages);
  SkerryChatMessage *step;

  while ((step = find_step (record, messages, &end)) != NULL)
    {
      g_autoptr (GString) text = g_string_new (NULL);

      skerry_chat_message_append_text (step, text);

      char *words = text->len > 0 ? skerry_turn_dup_words (text->str, skerry_chat_session_get_secrets (session)) : NULL;

      if (words != NULL)
        {
          skerry_take_string (&record->words, words);
          return;
        }
    }
}

char *
skerry_turn_dup_reason (const SkerryChatNotice *notice)
{
  g_autofree char *whole =
      notice->detail != NULL ? g_strdup_printf ("%s (%s)", notice->text, notice->detail) : g_strdup (notice->text);

  return skerry_chat_clip (whole, MAX_REASON);
}

static gboolean
has_unfinished_part (SkerryChatMessage *step)
{
  GListModel *parts = skerry_chat_message_get_parts (step);

  for (guint i = 0; i < g_list_model_get_n_items (parts); i++)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i);

      if (skerry_chat_part_get_status (part) != SKERRY_CHAT_PART_DONE)
        return TRUE;
    }
  return FALSE;
}

/* Takes @notice. */
static SkerryTurnOutcome
fail (SkerryTurnRecord *record, SkerryChatNotice *notice)
{
  skerry_take_string (&record->reason, skerry_turn_dup_reason (notice));
  skerry_chat_notice_free (notice);
  return SKERRY_TURN_FAILED;
}

SkerryTurnOutcome
skerry_turn_judge (SkerryTurnRecord *record, SkerryChatSession *session, const SkerryChatNotice *notice,
                   gboolean is_missed)
{
  GListModel *messages = skerry_chat_session_get_messages (session);
  SkerryChatMessage *step = find_step (record, messages, &(guint){ g_list_model_get_n_items (messages) });
  gboolean is_complete = step != NULL && skerry_chat_message_get_complete (step);

  if (notice != NULL && notice->aborted)
    {
      g_clear_pointer (&record->reason, g_free);
      return SKERRY_TURN_ABORTED;
    }
  /* A notice without a remedy is about something else, such as messages that cannot be loaded. */
  if (notice != NULL && notice->remedy != SKERRY_CHAT_REMEDY_NONE)
    skerry_take_string (&record->reason, skerry_turn_dup_reason (notice));
  if (record->reason != NULL)
    return SKERRY_TURN_FAILED;
  if (step != NULL && skerry_chat_message_get_error (step) != NULL)
    return fail (record, skerry_chat_notice_new_failure (0, skerry_chat_message_get_error (step)));
  if (is_missed && !is_complete)
    return fail (record, skerry_chat_notice_new_cut_off ());
  /* Rejecting a permission ends the turn in the middle of a step, without a notice. */
  return step != NULL && !is_complete && has_unfinished_part (step) ? SKERRY_TURN_ABORTED : SKERRY_TURN_FINISHED;
}
