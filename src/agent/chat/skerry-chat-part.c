#include "config.h"

#include "agent/chat/skerry-chat-part.h"

#include <glib/gi18n.h>

#include "agent/chat/skerry-chat-prompt.h"

/* What a part costs with no text, so that a flood of empty ones counts too. */
#define EMPTY_SIZE 512

struct _SkerryChatPart
{
  GObject parent_instance;

  char *id;
  SkerryChatPartKind kind;
  SkerryChatPartStatus status;
  GString *text;
  gboolean followed;
  SkerryMasker *masker; /* While deltas come, if there is anything to hide. */
  char *tool_name;
  char *subject;
  char *input;
  char *diff;
  int exit_status;
  gboolean is_file;
  guint line;
  SkerryChatToolKind tool_kind;
  char *mime;
  GBytes *base64;
};

G_DEFINE_FINAL_TYPE (SkerryChatPart, skerry_chat_part, G_TYPE_OBJECT)

static guint changed_signal;

static void
skerry_chat_part_finalize (GObject *object)
{
  SkerryChatPart *self = SKERRY_CHAT_PART (object);

  g_free (self->id);
  g_string_free (self->text, TRUE);
  g_clear_pointer (&self->masker, skerry_masker_free);
  g_free (self->tool_name);
  g_free (self->subject);
  g_free (self->input);
  g_free (self->diff);
  g_free (self->mime);
  g_clear_pointer (&self->base64, g_bytes_unref);
  G_OBJECT_CLASS (skerry_chat_part_parent_class)->finalize (object);
}

static void
skerry_chat_part_class_init (SkerryChatPartClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_chat_part_finalize;
  changed_signal =
      g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_chat_part_init (SkerryChatPart *self)
{
  self->text = g_string_new (NULL);
}

SkerryChatPart *
skerry_chat_part_new (const char *id, SkerryChatPartKind kind)
{
  SkerryChatPart *self = g_object_new (SKERRY_TYPE_CHAT_PART, NULL);

  self->id = g_strdup (id);
  self->kind = kind;
  return self;
}

const char *
skerry_chat_part_get_id (SkerryChatPart *self)
{
  return self->id;
}

SkerryChatPartKind
skerry_chat_part_get_kind (SkerryChatPart *self)
{
  return self->kind;
}

SkerryChatPartStatus
skerry_chat_part_get_status (SkerryChatPart *self)
{
  return self->status;
}

const char *
skerry_chat_part_get_text (SkerryChatPart *self)
{
  return self->text->str;
}

SkerryChatTool
skerry_chat_part_get_tool (SkerryChatPart *self)
{
  return (SkerryChatTool){ self->tool_name,   self->subject, self->input, self->diff,
                           self->exit_status, self->is_file, self->line,  self->tool_kind };
}

SkerryChatFile
skerry_chat_part_get_file (SkerryChatPart *self)
{
  return (SkerryChatFile){ self->mime, self->base64 };
}

void
skerry_chat_part_set_file (SkerryChatPart *self, const char *mime, const char *base64)
{
  if (self->base64 != NULL || mime == NULL || base64 == NULL || strlen (base64) / 4 * 3 > SKERRY_CHAT_MAX_ATTACHED + 2)
    return;
  self->mime = skerry_chat_clip (mime, SKERRY_CHAT_MAX_LABEL);
  self->base64 = g_bytes_new (base64, strlen (base64) + 1);
  g_signal_emit (self, changed_signal, 0);
}

gboolean
skerry_chat_part_has_failed (SkerryChatPart *self)
{
  return self->status == SKERRY_CHAT_PART_FAILED || self->exit_status != 0;
}

char *
skerry_chat_part_describe_failure (SkerryChatPart *self)
{
  if (self->exit_status != 0)
    return g_strdup_printf (_ ("exit code %d"), self->exit_status);
  return self->status == SKERRY_CHAT_PART_FAILED ? g_strdup (_ ("failed")) : NULL;
}

char *
skerry_chat_part_describe_call (SkerryChatPart *self)
{
  return g_strdelimit (g_strjoin (": ", self->tool_name ?: _ ("Tool"), self->subject, NULL), "\r\n", ' ');
}

gsize
skerry_chat_part_get_size (SkerryChatPart *self)
{
  const char *others[] = { self->id, self->tool_name, self->subject, self->input, self->diff };
  gsize size = EMPTY_SIZE + self->text->allocated_len + (self->base64 ? g_bytes_get_size (self->base64) : 0);

  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    size += others[i] ? strlen (others[i]) : 0;
  return size;
}

static void
append_masked (SkerryChatPart *self, const char *delta, gboolean is_last)
{
  const guint8 *data = (const guint8 *) delta;
  gsize length = strlen (delta);

  if (self->masker != NULL)
    skerry_masker_filter (self->masker, &data, &length, is_last);
  g_string_append_len (self->text, (const char *) data, (gssize) length);
}

void
skerry_chat_part_update (SkerryChatPart *self, SkerryChatPartStatus status, const char *text)
{
  g_autofree char *clipped = skerry_chat_clip (text, SKERRY_CHAT_MAX_TEXT);
  gboolean new_text = clipped != NULL && *clipped != '\0' && !g_str_equal (clipped, self->text->str);

  if (status == SKERRY_CHAT_PART_RUNNING && self->status != SKERRY_CHAT_PART_RUNNING)
    return;
  if (status == self->status && !new_text)
    return;

  self->status = status;
  if (new_text)
    g_string_assign (self->text, clipped);
  else
    append_masked (self, "", TRUE);
  g_clear_pointer (&self->masker, skerry_masker_free);
  g_signal_emit (self, changed_signal, 0);
}

static gboolean
replace_text (char **member, const char *text, gsize limit)
{
  g_autofree char *clipped = skerry_chat_clip (text, limit);

  if (clipped == NULL || g_strcmp0 (*member, clipped) == 0)
    return FALSE;
  g_free (*member);
  *member = g_steal_pointer (&clipped);
  return TRUE;
}

void
skerry_chat_part_set_tool (SkerryChatPart *self, const SkerryChatTool *tool)
{
  gboolean changed = replace_text (&self->tool_name, tool->name, SKERRY_CHAT_MAX_LABEL);

  changed |= replace_text (&self->subject, tool->subject, SKERRY_CHAT_MAX_LABEL);
  changed |= replace_text (&self->input, tool->input, SKERRY_CHAT_MAX_TEXT);
  changed |= replace_text (&self->diff, tool->diff, SKERRY_CHAT_MAX_TEXT);
  changed |= tool->exit_status != 0 && tool->exit_status != self->exit_status;
  self->exit_status = tool->exit_status ?: self->exit_status;
  self->tool_kind = tool->kind ?: self->tool_kind;
  self->is_file |= tool->is_file;
  self->line = tool->line ?: self->line;
  if (changed)
    g_signal_emit (self, changed_signal, 0);
}

void
skerry_chat_part_set_followed (SkerryChatPart *self, gboolean followed)
{
  /* A step that is tried again starts its text anew. */
  if (followed && self->status == SKERRY_CHAT_PART_RUNNING)
    g_string_truncate (self->text, 0);
  g_clear_pointer (&self->masker, skerry_masker_free);
  self->followed = followed;
}

void
skerry_chat_part_append (SkerryChatPart *self, const char *delta, SkerrySecrets *secrets)
{
  if (delta == NULL || !self->followed || self->status != SKERRY_CHAT_PART_RUNNING)
    return;
  if (self->text->len + strlen (delta) > SKERRY_CHAT_MAX_TEXT)
    {
      skerry_chat_part_set_followed (self, FALSE);
      return;
    }
  if (self->masker == NULL && secrets != NULL && !skerry_secrets_is_empty (secrets))
    self->masker = skerry_masker_new (secrets);
  append_masked (self, delta, FALSE);
  g_signal_emit (self, changed_signal, 0);
}
