#include "store/skerry-saver.h"

#define SHORTEST_SPAN G_TIME_SPAN_SECOND
#define LONGEST_SPAN (30 * G_TIME_SPAN_SECOND)

struct _SkerrySaver
{
  SkerryStore *store;
  char *kind;
  char *id;
  char *owner_kind;
  SkerrySaverFunc describe;
  gpointer user_data;

  gboolean erased;
  JsonObject *written; /* What it last asked the store to keep, which may be nothing. */
  gint64 written_at;
  gint64 due_at;
  guint timeout;
};

SkerrySaver *
skerry_saver_new (SkerryStore *store, const char *kind, const char *id, const char *owner_kind,
                  SkerrySaverFunc describe, gpointer user_data)
{
  SkerrySaver *self = g_new (SkerrySaver, 1);

  *self =
      (SkerrySaver){ g_object_ref (store), g_strdup (kind), g_strdup (id), g_strdup (owner_kind), describe, user_data };
  return self;
}

static gboolean
is_unwanted (SkerrySaver *self)
{
  return self->erased || (self->owner_kind != NULL && !skerry_store_contains (self->store, self->owner_kind, self->id));
}

/* The store shows a write only once that is on disk, so after the first it cannot say what it is going to have. */
static gboolean
is_news (SkerrySaver *self, JsonObject *record)
{
  if ((record != NULL) != skerry_store_contains (self->store, self->kind, self->id))
    return TRUE;
  if (self->written_at == 0 && record != NULL)
    self->written = skerry_store_dup (self->store, self->kind, self->id);
  return record != NULL && self->written != NULL ? !json_object_equal (record, self->written) : record != self->written;
}

static void
save (SkerrySaver *self)
{
  g_autoptr (JsonObject) record = is_unwanted (self) ? NULL : self->describe (self->user_data);

  g_clear_handle_id (&self->timeout, g_source_remove);
  if (is_news (self, record))
    skerry_store_put_async (self->store, self->kind, self->id, record, NULL, NULL);
  self->written_at = g_get_monotonic_time ();
  g_clear_pointer (&self->written, json_object_unref);
  self->written = g_steal_pointer (&record);
}

static void
due_cb (gpointer data)
{
  SkerrySaver *self = data;

  self->timeout = 0;
  save (self);
}

void
skerry_saver_queue (SkerrySaver *self, SkerrySaveUrgency urgency)
{
  gint64 now = g_get_monotonic_time ();
  gint64 due_at = urgency == SKERRY_SAVE_SOON ? MAX (now, self->written_at + SHORTEST_SPAN) : now + LONGEST_SPAN;

  if (urgency == SKERRY_SAVE_NOW)
    {
      save (self);
      return;
    }
  if (self->timeout != 0 && self->due_at <= due_at)
    return;
  g_clear_handle_id (&self->timeout, g_source_remove);
  self->due_at = due_at;
  self->timeout = g_timeout_add_once ((due_at - now) / G_TIME_SPAN_MILLISECOND, due_cb, self);
}

void
skerry_saver_erase (SkerrySaver *self)
{
  self->erased = TRUE;
  save (self);
}

void
skerry_saver_free (SkerrySaver *self)
{
  /* A write may have come just after the owner was deleted. */
  if (self->timeout != 0 || is_unwanted (self))
    save (self);
  g_clear_pointer (&self->written, json_object_unref);
  g_object_unref (self->store);
  g_free (self->kind);
  g_free (self->id);
  g_free (self->owner_kind);
  g_free (self);
}
