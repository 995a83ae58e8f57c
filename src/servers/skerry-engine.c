#include "config.h"

#include "servers/skerry-engine.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"

#define RETRY_SECONDS 2

struct _SkerryEngine
{
  GObject parent_instance;

  GSettings *settings; /* NULL for another machine's. */
  SkerryEngineSearch *found;
  GCancellable *cancellable; /* Of the search, the event stream or the ping, whichever is under way. */
  guint retry_source;
  gint64 watched_at; /* When the event stream was last opened, on the monotonic clock. */
};

enum
{
  PROP_0,
  PROP_STATE,
  PROP_RUNTIME,
  PROP_ADDRESS,
  PROP_REASON,
  PROP_DETAIL,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint event_signal;
static guint looked_signal;
static guint wanted_signal;

G_DEFINE_FINAL_TYPE (SkerryEngine, skerry_engine, G_TYPE_OBJECT)

static void watch (SkerryEngine *self, SkerryRuntime *runtime);

static void
stop_looking (SkerryEngine *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_handle_id (&self->retry_source, g_source_remove);
}

static gboolean
retry_cb (gpointer user_data)
{
  SkerryEngine *self = user_data;

  self->retry_source = 0;
  skerry_engine_retry (self);
  return G_SOURCE_REMOVE;
}

static void
set_found (SkerryEngine *self, SkerryEngineSearch *found)
{
  g_autoptr (SkerryEngineSearch) old = self->found;
  gboolean changed[N_PROPS] = {
    [PROP_STATE] = old->state != found->state,
    [PROP_RUNTIME] = old->runtime != found->runtime,
    [PROP_ADDRESS] = g_strcmp0 (old->address, found->address) != 0,
    [PROP_REASON] = g_strcmp0 (old->reason, found->reason) != 0,
    [PROP_DETAIL] = g_strcmp0 (old->detail, found->detail) != 0,
  };

  self->found = found;
  if (found->runtime == NULL && self->settings != NULL)
    self->retry_source = g_timeout_add_seconds (RETRY_SECONDS, retry_cb, self);
  for (guint i = PROP_STATE; i < N_PROPS; i++)
    if (changed[i])
      g_object_notify_by_pspec (G_OBJECT (self), properties[i]);
  g_signal_emit (self, looked_signal, 0);
}

static void
lose_engine (SkerryEngine *self)
{
  SkerryEngineSearch *lost = g_new (SkerryEngineSearch, 1);

  *lost = (SkerryEngineSearch){ SKERRY_ENGINE_NOT_RUNNING, NULL, g_strdup (self->found->address),
                                g_strdup (self->found->reason), g_strdup (_ ("The engine closed the connection.")) };
  set_found (self, lost);
}

static void
event_cb (const SkerryRuntimeEvent *event, gpointer self)
{
  g_signal_emit (self, event_signal, 0, event);
}

static void
reopen_cb (gpointer user_data)
{
  SkerryEngine *self = user_data;

  self->retry_source = 0;
  watch (self, self->found->runtime);
  /* Events may have been missed, so listeners must read everything again. */
  event_cb (&(SkerryRuntimeEvent){ SKERRY_EVENT_CHANGED, "", g_get_real_time () }, self);
}

static void
pinged_cb (GObject *runtime, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  gboolean answers = g_task_propagate_boolean (G_TASK (result), &error);

  if (skerry_is_cancelled (error))
    return;

  SkerryEngine *self = user_data;
  /* A stream that always ends at once must not make a busy loop. */
  gint64 pause = self->watched_at + RETRY_SECONDS * G_TIME_SPAN_SECOND - g_get_monotonic_time ();

  if (answers)
    self->retry_source = g_timeout_add_once (MAX (pause, 0) / G_TIME_SPAN_MILLISECOND, reopen_cb, self);
  else
    lose_engine (self);
}

static void
ping_in_thread (GTask *task, gpointer runtime, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, skerry_runtime_ping (runtime, cancellable, NULL));
}

/* Podman ends the stream while it is alive and well, so the engine is lost only if it no longer answers. */
static void
watch_ended_cb (GObject *runtime, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  skerry_runtime_watch_finish (SKERRY_RUNTIME (runtime), result, &error);
  if (skerry_is_cancelled (error))
    return;
  g_debug ("The engine's events ended: %s", error != NULL ? error->message : "it closed the connection");

  SkerryEngine *self = user_data;
  g_autoptr (GTask) task = g_task_new (runtime, self->cancellable, pinged_cb, self);

  skerry_task_run_in_thread (task, ping_in_thread);
}

static void
watch (SkerryEngine *self, SkerryRuntime *runtime)
{
  self->watched_at = g_get_monotonic_time ();
  skerry_runtime_watch_async (runtime, event_cb, self->cancellable, watch_ended_cb, self);
}

static void
take_found (SkerryEngine *self, SkerryEngineSearch *found)
{
  if (found->runtime != NULL)
    watch (self, found->runtime);
  set_found (self, found);
}

static void
searched_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryEngineSearch *found = g_task_propagate_pointer (G_TASK (result), NULL);

  if (found != NULL)
    take_found (user_data, found);
}

void
skerry_engine_set_remote (SkerryEngine *self, const char *address, SkerryRuntime *runtime, const char *detail)
{
  if (runtime != NULL && runtime == self->found->runtime)
    return;

  SkerryEngineSearch *found = g_new (SkerryEngineSearch, 1);
  SkerryEngineState state = runtime != NULL  ? SKERRY_ENGINE_READY
                            : detail != NULL ? SKERRY_ENGINE_NOT_RUNNING
                                             : SKERRY_ENGINE_CONNECTING;

  *found = (SkerryEngineSearch){ state, runtime != NULL ? g_object_ref (runtime) : NULL, g_strdup (address), NULL,
                                 g_strdup (detail) };
  stop_looking (self);
  self->cancellable = g_cancellable_new ();
  take_found (self, found);
}

static void
search_in_thread (GTask *task, gpointer source, gpointer preference, GCancellable *cancellable)
{
  g_task_return_pointer (task, skerry_engine_search_run (preference, cancellable),
                         (GDestroyNotify) skerry_engine_search_free);
}

void
skerry_engine_retry (SkerryEngine *self)
{
  if (self->settings == NULL)
    {
      g_signal_emit (self, wanted_signal, 0);
      return;
    }

  stop_looking (self);
  self->cancellable = g_cancellable_new ();

  g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, searched_cb, self);

  g_task_set_task_data (task, g_settings_get_string (self->settings, "engine"), g_free);
  skerry_task_run_in_thread (task, search_in_thread);
}

static void
skerry_engine_dispose (GObject *object)
{
  SkerryEngine *self = SKERRY_ENGINE (object);

  stop_looking (self);
  g_clear_object (&self->settings);

  G_OBJECT_CLASS (skerry_engine_parent_class)->dispose (object);
}

static void
skerry_engine_finalize (GObject *object)
{
  skerry_engine_search_free (SKERRY_ENGINE (object)->found);

  G_OBJECT_CLASS (skerry_engine_parent_class)->finalize (object);
}

static void
skerry_engine_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const SkerryEngineSearch *found = SKERRY_ENGINE (object)->found;

  switch (id)
    {
    case PROP_STATE:
      g_value_set_enum (value, found->state);
      break;
    case PROP_RUNTIME:
      g_value_set_object (value, found->runtime);
      break;
    case PROP_ADDRESS:
      g_value_set_string (value, found->address);
      break;
    case PROP_REASON:
      g_value_set_string (value, found->reason);
      break;
    case PROP_DETAIL:
      g_value_set_string (value, found->detail);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
skerry_engine_class_init (SkerryEngineClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->dispose = skerry_engine_dispose;
  object_class->finalize = skerry_engine_finalize;
  object_class->get_property = skerry_engine_get_property;

  properties[PROP_STATE] = g_param_spec_enum ("state", NULL, NULL, SKERRY_TYPE_ENGINE_STATE, 0, flags);
  properties[PROP_RUNTIME] = g_param_spec_object ("runtime", NULL, NULL, SKERRY_TYPE_RUNTIME, flags);
  properties[PROP_ADDRESS] = g_param_spec_string ("address", NULL, NULL, NULL, flags);
  properties[PROP_REASON] = g_param_spec_string ("reason", NULL, NULL, NULL, flags);
  properties[PROP_DETAIL] = g_param_spec_string ("detail", NULL, NULL, NULL, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  event_signal = g_signal_new ("event", SKERRY_TYPE_ENGINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                               G_TYPE_POINTER);
  looked_signal = g_signal_new ("looked", SKERRY_TYPE_ENGINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  wanted_signal = g_signal_new ("wanted", SKERRY_TYPE_ENGINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_engine_init (SkerryEngine *self)
{
  self->found = g_new0 (SkerryEngineSearch, 1);
}

SkerryEngine *
skerry_engine_new (GSettings *settings)
{
  SkerryEngine *self = g_object_new (SKERRY_TYPE_ENGINE, NULL);

  self->settings = g_object_ref (settings);
  g_signal_connect_object (settings, "changed::engine", G_CALLBACK (skerry_engine_retry), self, G_CONNECT_SWAPPED);
  skerry_engine_retry (self);
  return self;
}

SkerryEngine *
skerry_engine_new_remote (void)
{
  return g_object_new (SKERRY_TYPE_ENGINE, NULL);
}

SkerryEngineState
skerry_engine_get_state (SkerryEngine *self)
{
  return self->found->state;
}

SkerryRuntime *
skerry_engine_get_runtime (SkerryEngine *self)
{
  return self->found->runtime;
}

const char *
skerry_engine_get_address (SkerryEngine *self)
{
  return self->found->address;
}

const char *
skerry_engine_get_reason (SkerryEngine *self)
{
  return self->found->reason;
}

const char *
skerry_engine_get_detail (SkerryEngine *self)
{
  return self->found->detail;
}
