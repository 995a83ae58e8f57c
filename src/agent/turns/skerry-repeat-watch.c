#include "config.h"

#include "agent/turns/skerry-repeat-watch.h"

#include <glib/gi18n.h>

#define WATCH_KEY "skerry-repeat-watch"
#define MAX_FAILING_STEPS 200
#define MAX_SUBJECT 120
/* Only this much at each end of a long output is compared. */
#define COMPARED_SIZE 8192

/* How often something has had the same outcome. */
typedef struct
{
  char *outcome;
  guint count;
} Run;

typedef struct
{
  SkerryChatState *state;  /* Weak. */
  SkerryChatMessage *step; /* The one under way. */
  GHashTable *failures;    /* A Run for each step that failed when it was last tried. */
  Run successes;
  Run broken_replies;
  char *blamed; /* What has been pointed out. */
} Watch;

static void
run_free (gpointer data)
{
  g_free (((Run *) data)->outcome);
  g_free (data);
}

static guint
run_add (Run *run, const char *outcome)
{
  if (g_strcmp0 (run->outcome, outcome) != 0)
    {
      g_free (run->outcome);
      *run = (Run){ .outcome = g_strdup (outcome) };
    }
  return ++run->count;
}

static void
reset (Watch *watch)
{
  g_hash_table_remove_all (watch->failures);
  g_clear_pointer (&watch->successes.outcome, g_free);
  g_clear_pointer (&watch->broken_replies.outcome, g_free);
  g_clear_pointer (&watch->blamed, g_free);
  g_clear_object (&watch->step);
}

static void
watch_free (gpointer data)
{
  Watch *watch = data;

  reset (watch);
  g_clear_weak_pointer (&watch->state);
  g_hash_table_unref (watch->failures);
  g_free (watch);
}

static char *
hash_texts (const char *first, const char *second)
{
  g_autofree char *both = g_strconcat (first ?: "", "\n", second, NULL);

  return g_compute_checksum_for_string (G_CHECKSUM_SHA1, both, -1);
}

/* Durations, times of day and addresses differ from one run to the next though nothing else does. Other numbers, such
 * as that of the tests that failed, are progress. */
static char *
hash_output (const char *output)
{
  static GRegex *incidental;
  gsize length = strlen (output);
  g_autofree char *ends = length <= 2 * (gsize) COMPARED_SIZE
                              ? g_strdup (output)
                              : g_strdup_printf ("%.*s%s", COMPARED_SIZE, output, output + length - COMPARED_SIZE);

  if (incidental == NULL)
    incidental = g_regex_new (
        "\\b(\\d{1,9}(\\.\\d{1,9})? ?(ms|s|secs?|seconds?)|\\d\\d:\\d\\d:\\d\\d([.,]\\d{1,9})?|0x[0-9a-f]{8,16})\\b",
        G_REGEX_RAW, 0, NULL);

  g_autofree char *steady = g_regex_replace_literal (incidental, ends, -1, 0, "", 0, NULL);

  return hash_texts (steady ?: ends, NULL);
}

/* Takes @sentence. A sub-agent's turn is part of the one that the user sees. */
static void
blame (Watch *watch, SkerryChatSession *root, const char *key, char *sentence)
{
  if (skerry_chat_session_get_repeat (root) == NULL)
    {
      g_free (watch->blamed);
      watch->blamed = g_strdup (key);
      skerry_chat_session_set_repeat (root, sentence);
    }
  g_free (sentence);
}

static void
absolve (Watch *watch, SkerryChatSession *root, const char *key)
{
  if (g_strcmp0 (watch->blamed, key) != 0)
    return;
  g_clear_pointer (&watch->blamed, g_free);
  skerry_chat_session_set_repeat (root, NULL);
}

static char *
name_step (SkerryChatTool tool)
{
  char *name = skerry_chat_clip (tool.subject ?: tool.name ?: "", MAX_SUBJECT);

  return g_strdelimit (name, "\r\n\t", ' ');
}

static void
count_failure (Watch *watch, SkerryChatSession *root, SkerryChatTool tool, const char *key, const char *output)
{
  Run *run = g_hash_table_lookup (watch->failures, key);
  g_autofree char *name = name_step (tool);

  if (run == NULL && g_hash_table_size (watch->failures) >= MAX_FAILING_STEPS)
    g_hash_table_remove_all (watch->failures);
  if (run == NULL)
    {
      run = g_new0 (Run, 1);
      g_hash_table_insert (watch->failures, g_strdup (key), run);
    }

  guint count = run_add (run, output);

  if (count == 1)
    absolve (watch, root, key);
  else if (count == SKERRY_REPEATED_FAILURES)
    blame (watch, root, key, g_strdup_printf (_ ("The agent keeps getting the same error from “%s”."), name));
}

static void
count_tool (Watch *watch, SkerryChatSession *root, SkerryChatPart *part)
{
  SkerryChatTool tool = skerry_chat_part_get_tool (part);
  gboolean failed = skerry_chat_part_has_failed (part);
  /* The rest of a command's input is a description, which the model words anew each time. */
  g_autofree char *key = hash_texts (tool.name, tool.subject ?: tool.input);
  g_autofree char *output = hash_output (skerry_chat_part_get_text (part));
  g_autofree char *input = hash_texts (key, tool.input);
  g_autofree char *whole = hash_texts (input, output);
  g_autofree char *name = name_step (tool);
  guint count = run_add (&watch->successes, whole);

  if (count == 1)
    absolve (watch, root, "successes");
  if (failed)
    {
      count_failure (watch, root, tool, key, output);
      return;
    }

  g_hash_table_remove (watch->failures, key);
  absolve (watch, root, key);
  if (count == SKERRY_REPEATED_STEPS)
    blame (watch, root, "successes",
           g_strdup_printf (_ ("The agent keeps repeating “%s”, with the same result."), name));
}

static void
count_step (Watch *watch, SkerryChatSession *root, SkerryChatMessage *step)
{
  GListModel *parts = skerry_chat_message_get_parts (step);

  if (!skerry_chat_message_get_broken_off (step))
    {
      watch->broken_replies.count = 0;
      absolve (watch, root, "replies");
    }
  else if (run_add (&watch->broken_replies, "") == SKERRY_REPEATED_FAILURES)
    blame (watch, root, "replies",
           g_strdup (_ ("The model’s replies keep breaking off, and the agent keeps asking again.")));

  for (guint i = 0; i < g_list_model_get_n_items (parts); i++)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i);

      if (skerry_chat_part_get_kind (part) == SKERRY_CHAT_PART_TOOL &&
          skerry_chat_part_get_status (part) != SKERRY_CHAT_PART_RUNNING)
        count_tool (watch, root, part);
    }
}

/* A step is counted when the next begins, since it has ended by then. Pages that are loaded bring only older ones. */
static void
messages_changed_cb (SkerryChatSession *session)
{
  Watch *watch = g_object_get_data (G_OBJECT (session), WATCH_KEY);
  SkerryChatMessage *last = skerry_chat_history_get_last_step (skerry_chat_session_get_history (session));

  if (last == NULL || watch->state == NULL || !skerry_chat_session_get_busy (session))
    return;

  gboolean is_same =
      watch->step != NULL && g_str_equal (skerry_chat_message_get_id (last), skerry_chat_message_get_id (watch->step));

  if (watch->step != NULL && !is_same &&
      skerry_chat_message_get_created (last) < skerry_chat_message_get_created (watch->step))
    return;

  g_autoptr (SkerryChatMessage) ended = watch->step;
  SkerryChatSession *root = skerry_chat_state_find_root (watch->state, skerry_chat_session_get_id (session));

  watch->step = g_object_ref (last);
  if (ended != NULL && !is_same && root != NULL)
    count_step (watch, root, ended);
}

static void
turn_ended_cb (SkerryChatSession *session)
{
  Watch *watch = g_object_get_data (G_OBJECT (session), WATCH_KEY);
  SkerryChatSession *root =
      watch->state != NULL ? skerry_chat_state_find_root (watch->state, skerry_chat_session_get_id (session)) : NULL;

  if (root != NULL && root != session && watch->blamed != NULL)
    skerry_chat_session_set_repeat (root, NULL);
  reset (watch);
}

static void
session_added_cb (SkerryChatState *state, SkerryChatSession *session)
{
  Watch *watch = g_new0 (Watch, 1);

  g_set_weak_pointer (&watch->state, state);
  watch->failures = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, run_free);
  g_object_set_data_full (G_OBJECT (session), WATCH_KEY, watch, watch_free);
  g_signal_connect_object (skerry_chat_session_get_messages (session), "items-changed",
                           G_CALLBACK (messages_changed_cb), session, G_CONNECT_SWAPPED);
  g_signal_connect (session, "turn-ended", G_CALLBACK (turn_ended_cb), NULL);
}

void
skerry_repeat_watch_attach (SkerryChatState *state)
{
  g_signal_connect (state, "session-added", G_CALLBACK (session_added_cb), NULL);
}
