#include "agent/chat/skerry-chat-message.h"

#define MAX_PARTS 200
#define EMPTY_SIZE 1024

struct _SkerryChatMessage
{
  GObject parent_instance;

  char *id;
  gboolean from_user;
  gboolean is_note;
  gint64 created;
  gboolean complete;
  gboolean broken_off;
  gboolean is_summary;
  guint64 context;
  char *error;
  GListStore *parts;
};

G_DEFINE_FINAL_TYPE (SkerryChatMessage, skerry_chat_message, G_TYPE_OBJECT)

static guint changed_signal;

static void
emit_changed (SkerryChatMessage *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
skerry_chat_message_finalize (GObject *object)
{
  SkerryChatMessage *self = SKERRY_CHAT_MESSAGE (object);

  g_free (self->id);
  g_free (self->error);
  g_object_unref (self->parts);
  G_OBJECT_CLASS (skerry_chat_message_parent_class)->finalize (object);
}

static void
skerry_chat_message_class_init (SkerryChatMessageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_chat_message_finalize;
  changed_signal =
      g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_chat_message_init (SkerryChatMessage *self)
{
  self->parts = g_list_store_new (SKERRY_TYPE_CHAT_PART);
}

SkerryChatMessage *
skerry_chat_message_new (const char *id, gboolean from_user, gint64 created)
{
  SkerryChatMessage *self = g_object_new (SKERRY_TYPE_CHAT_MESSAGE, NULL);

  self->id = g_strdup (id);
  self->from_user = from_user;
  self->created = created;
  return self;
}

SkerryChatMessage *
skerry_chat_message_new_note (const char *id, gint64 created)
{
  SkerryChatMessage *self = skerry_chat_message_new (id, TRUE, created);

  self->is_note = TRUE;
  return self;
}

gboolean
skerry_chat_message_is_note (SkerryChatMessage *self)
{
  return self->is_note;
}

const char *
skerry_chat_message_get_id (SkerryChatMessage *self)
{
  return self->id;
}

gboolean
skerry_chat_message_get_from_user (SkerryChatMessage *self)
{
  return self->from_user;
}

gint64
skerry_chat_message_get_created (SkerryChatMessage *self)
{
  return self->created;
}

gboolean
skerry_chat_message_get_complete (SkerryChatMessage *self)
{
  return self->complete;
}

void
skerry_chat_message_set_complete (SkerryChatMessage *self)
{
  self->complete = TRUE;
}

gboolean
skerry_chat_message_get_broken_off (SkerryChatMessage *self)
{
  return self->broken_off;
}

void
skerry_chat_message_set_broken_off (SkerryChatMessage *self)
{
  self->broken_off = TRUE;
}

gboolean
skerry_chat_message_is_summary (SkerryChatMessage *self)
{
  return self->is_summary;
}

void
skerry_chat_message_set_summary (SkerryChatMessage *self)
{
  self->is_summary = TRUE;
}

guint64
skerry_chat_message_get_context (SkerryChatMessage *self)
{
  return self->context;
}

void
skerry_chat_message_set_context (SkerryChatMessage *self, guint64 tokens)
{
  self->context = tokens;
}

GListModel *
skerry_chat_message_get_parts (SkerryChatMessage *self)
{
  return G_LIST_MODEL (self->parts);
}

const char *
skerry_chat_message_get_error (SkerryChatMessage *self)
{
  return self->error;
}

void
skerry_chat_message_set_error (SkerryChatMessage *self, const char *error)
{
  if (g_strcmp0 (self->error, error) == 0)
    return;
  g_free (self->error);
  self->error = skerry_chat_clip (error, SKERRY_CHAT_MAX_LABEL);
  emit_changed (self);
}

/* NULL past the end. */
static SkerryChatPart *
part_at (SkerryChatMessage *self, guint index)
{
  g_autoptr (SkerryChatPart) part = g_list_model_get_item (G_LIST_MODEL (self->parts), index);

  return part;
}

void
skerry_chat_message_append_text (SkerryChatMessage *self, GString *text)
{
  SkerryChatPart *part;

  for (guint i = 0; (part = part_at (self, i)) != NULL; i++)
    if (skerry_chat_part_get_kind (part) == SKERRY_CHAT_PART_TEXT && *skerry_chat_part_get_text (part) != '\0')
      {
        if (text->len > 0)
          g_string_append (text, "\n\n");
        g_string_append (text, skerry_chat_part_get_text (part));
      }
}

gsize
skerry_chat_message_get_size (SkerryChatMessage *self)
{
  gsize size = EMPTY_SIZE + (self->error ? strlen (self->error) : 0);
  SkerryChatPart *part;

  for (guint i = 0; (part = part_at (self, i)) != NULL; i++)
    size += skerry_chat_part_get_size (part);
  return size;
}

SkerryChatPart *
skerry_chat_message_find_part (SkerryChatMessage *self, const char *id)
{
  SkerryChatPart *part;

  for (guint i = 0; (part = part_at (self, i)) != NULL; i++)
    if (g_strcmp0 (skerry_chat_part_get_id (part), id) == 0)
      break;
  return part;
}

SkerryChatPart *
skerry_chat_message_ensure_part (SkerryChatMessage *self, const char *id, SkerryChatPartKind kind)
{
  SkerryChatPart *known = skerry_chat_message_find_part (self, id);

  if (known != NULL || id == NULL || strlen (id) > SKERRY_CHAT_MAX_LABEL ||
      g_list_model_get_n_items (G_LIST_MODEL (self->parts)) >= MAX_PARTS)
    return known;

  g_autoptr (SkerryChatPart) part = skerry_chat_part_new (id, kind);

  g_signal_connect_object (part, "changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  g_list_store_append (self->parts, part);
  emit_changed (self);
  return part;
}

void
skerry_chat_message_remove_part (SkerryChatMessage *self, const char *id)
{
  SkerryChatPart *part = skerry_chat_message_find_part (self, id);
  guint position;

  if (part != NULL && g_list_store_find (self->parts, part, &position))
    {
      g_list_store_remove (self->parts, position);
      emit_changed (self);
    }
}
