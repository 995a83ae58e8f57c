#include "config.h"

#include "workspace/checkpoints/skerry-checkpoint.h"

#include <glib/gi18n.h>

#define MAX_PROMPT_CHARACTERS 80

SkerryCheckpoint *
skerry_checkpoint_copy (const SkerryCheckpoint *self)
{
  SkerryCheckpoint *copy = g_memdup2 (self, sizeof *self);

  copy->prompt = g_strdup (self->prompt);
  return copy;
}

void
skerry_checkpoint_free (SkerryCheckpoint *self)
{
  g_free (self->prompt);
  g_free (self);
}

const char *
skerry_checkpoint_kind_to_string (SkerryCheckpointKind kind)
{
  static const char *const names[] = {
    "first", "prompt", "idle", "restore", "restored", "manual", "command", "exited"
  };

  return names[kind];
}

gboolean
skerry_checkpoint_kind_from_string (const char *name, SkerryCheckpointKind *kind)
{
  for (SkerryCheckpointKind known = 0; known <= SKERRY_CHECKPOINT_EXITED; known++)
    if (g_strcmp0 (name, skerry_checkpoint_kind_to_string (known)) == 0)
      {
        *kind = known;
        return TRUE;
      }
  return FALSE;
}

gboolean
skerry_checkpoint_kind_starts_turn (SkerryCheckpointKind kind)
{
  return kind == SKERRY_CHECKPOINT_PROMPT || kind == SKERRY_CHECKPOINT_COMMAND;
}

char *
skerry_checkpoint_describe (const SkerryCheckpoint *self)
{
  static const char *const descriptions[] = {
    N_ ("First checkpoint"), N_ ("Before a prompt"), N_ ("When the agent finished"), N_ ("Before a restore"),
    N_ ("After a restore"),  N_ ("Taken by you"),    N_ ("Before a command"),        N_ ("When the command ended"),
  };

  if (self->prompt[0] != '\0')
    /* Translators: %s is the start of what the user asked of the agent. */
    return g_strdup_printf (_ ("Before “%s”"), self->prompt);
  return g_strdup (_ (descriptions[self->kind]));
}

const SkerryCheckpoint *
skerry_checkpoints_find_command (const GPtrArray *checkpoints, const char *command, gint64 time)
{
  gint64 end = G_MAXINT64;

  for (guint i = command != NULL && checkpoints != NULL ? checkpoints->len : 0; i-- > 0 && end >= time;)
    {
      const SkerryCheckpoint *checkpoint = checkpoints->pdata[i];

      if (checkpoint->kind == SKERRY_CHECKPOINT_COMMAND && checkpoint->time <= time &&
          (checkpoint->turns > 1 || g_str_equal (checkpoint->prompt, command)))
        return checkpoint;
      if (checkpoint->kind != SKERRY_CHECKPOINT_MANUAL)
        end = checkpoint->time;
    }
  return NULL;
}

char *
skerry_checkpoint_shorten_prompt (const char *prompt)
{
  g_autofree char *valid = g_utf8_make_valid (prompt != NULL ? prompt : "", -1);
  GString *line = g_string_new (NULL);
  gboolean after_space = FALSE;
  guint count = 0;

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (g_unichar_isspace (character) || g_unichar_iscntrl (character))
        {
          after_space = count > 0;
          continue;
        }
      if (count >= MAX_PROMPT_CHARACTERS)
        return g_string_free (g_string_append (line, "…"), FALSE);
      g_string_append_unichar (g_string_append (line, after_space ? " " : ""), character);
      count += 1 + after_space;
      after_space = FALSE;
    }
  return g_string_free (line, FALSE);
}
