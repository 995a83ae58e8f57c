#include "commands/skerry-profile-image.h"

#include "base/skerry-thread.h"
#include "environment/skerry-dockerfile.h"
#include "environment/skerry-version-check.h"

#define MAX_LOG ((gsize) 64 * 1024)

typedef struct
{
  SkerryRuntime *runtime;
  char *name;
  SkerryEnvironment *environment;
  char *dockerfile; /* NULL if the base is all it takes. */
  SkerryProgress *progress;
  GPtrArray *waiters;
} Preparation;

struct _SkerryProfileImage
{
  GObject parent_instance;

  SkerryRuntime *runtime;
  char *name;
  Preparation *preparation; /* Of that image on that engine. */
  GCancellable *checking;
  GCancellable *closing;

  SkerryImageState state;
  char *detail;
  GString *log;
};

enum
{
  PROP_STATE = 1,
  PROP_DETAIL,
  PROP_LOG,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_ENUM_TYPE (SkerryImageState, skerry_image_state, G_DEFINE_ENUM_VALUE (SKERRY_IMAGE_NONE, "none"),
                    G_DEFINE_ENUM_VALUE (SKERRY_IMAGE_PREPARING, "preparing"),
                    G_DEFINE_ENUM_VALUE (SKERRY_IMAGE_READY, "ready"),
                    G_DEFINE_ENUM_VALUE (SKERRY_IMAGE_FAILED, "failed"))
G_DEFINE_FINAL_TYPE (SkerryProfileImage, skerry_profile_image, G_TYPE_OBJECT)

const char *
skerry_image_state_to_string (SkerryImageState state)
{
  g_autoptr (GEnumClass) states = g_type_class_ref (SKERRY_TYPE_IMAGE_STATE);

  return g_enum_get_value (states, state)->value_nick;
}

char *
skerry_profile_image_dup_name (const SkerryProfileSnapshot *profile)
{
  g_autofree char *dockerfile = skerry_profile_snapshot_dup_dockerfile (profile);

  return dockerfile != NULL ? skerry_dockerfile_dup_image_name (dockerfile)
                            : g_strdup (profile->environment->base_image);
}

static void
set_state (SkerryProfileImage *self, SkerryImageState state, const char *detail)
{
  gboolean state_changes = state != self->state;

  self->state = state;
  if (g_strcmp0 (detail, self->detail) != 0)
    {
      g_free (self->detail);
      self->detail = g_strdup (detail);
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_DETAIL]);
    }
  if (state_changes)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_STATE]);
}

static void
stop_checking (SkerryProfileImage *self)
{
  g_cancellable_cancel (self->checking);
  g_clear_object (&self->checking);
}

/* Says whether that is another image or engine than before. */
static gboolean
set_target (SkerryProfileImage *self, SkerryRuntime *runtime, const SkerryProfileSnapshot *profile)
{
  g_autofree char *name = skerry_profile_image_dup_name (profile);

  if (runtime == self->runtime && g_strcmp0 (name, self->name) == 0)
    return FALSE;

  stop_checking (self);
  g_set_object (&self->runtime, runtime);
  g_free (self->name);
  self->name = g_steal_pointer (&name);
  self->preparation = NULL;
  set_state (self, SKERRY_IMAGE_NONE, NULL);
  return TRUE;
}

static void
check_in_thread (GTask *task, gpointer source, gpointer name, GCancellable *cancellable)
{
  g_task_return_boolean (task, skerry_runtime_has_image (source, name, cancellable));
}

static void
checked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryProfileImage) self = user_data;

  if (g_task_propagate_boolean (G_TASK (result), NULL))
    set_state (self, SKERRY_IMAGE_READY, NULL);
}

void
skerry_profile_image_follow (SkerryProfileImage *self, SkerryRuntime *runtime, const SkerryProfileSnapshot *profile)
{
  if (!set_target (self, runtime, profile) || runtime == NULL)
    return;

  self->checking = g_cancellable_new ();

  g_autoptr (GTask) task = g_task_new (runtime, self->checking, checked_cb, g_object_ref (self));

  g_task_set_task_data (task, g_strdup (self->name), g_free);
  skerry_task_run_in_thread (task, check_in_thread);
}

static void
preparation_free (Preparation *preparation)
{
  g_object_unref (preparation->runtime);
  g_free (preparation->name);
  skerry_environment_free (preparation->environment);
  g_free (preparation->dockerfile);
  g_object_unref (preparation->progress);
  g_ptr_array_unref (preparation->waiters);
  g_free (preparation);
}

static gboolean
build (const Preparation *work, GCancellable *cancellable, GError **error)
{
  const char *base = work->environment->base_image;

  if (skerry_runtime_has_image (work->runtime, work->name, cancellable))
    return TRUE;
  if (!skerry_version_check (work->runtime, work->environment, base, work->progress, cancellable, error))
    return FALSE;
  return skerry_dockerfile_build (work->runtime, work->name, base, work->dockerfile, work->progress, cancellable,
                                  error);
}

static void
prepare_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Preparation *work = data;
  GError *error = NULL;

  if (work->dockerfile != NULL)
    build (work, cancellable, &error);
  else
    skerry_runtime_pull_image (work->runtime, work->name, work->progress, cancellable, &error);
  skerry_task_return (task, NULL, NULL, error);
}

static gboolean
is_current (SkerryProfileImage *self, SkerryProgress *progress)
{
  return self->preparation != NULL && self->preparation->progress == progress;
}

static void
stage_changed_cb (SkerryProfileImage *self, GParamSpec *pspec, SkerryProgress *progress)
{
  if (is_current (self, progress))
    set_state (self, SKERRY_IMAGE_PREPARING, skerry_progress_get_stage (progress));
}

static void
output_cb (SkerryProfileImage *self, const char *text, SkerryProgress *progress)
{
  if (!is_current (self, progress))
    return;

  g_string_append (self->log, text);
  if (self->log->len > MAX_LOG)
    g_string_erase (self->log, 0,
                    g_utf8_find_next_char (self->log->str + self->log->len - MAX_LOG, NULL) - self->log->str);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LOG]);
}

static void
prepared_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryProfileImage *self = SKERRY_IMAGE_OF_PROFILE (source);
  Preparation *preparation = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;

  g_task_propagate_pointer (G_TASK (result), &error);
  skerry_progress_flush (preparation->progress);
  if (self->preparation == preparation)
    {
      self->preparation = NULL;
      set_state (self, error == NULL ? SKERRY_IMAGE_READY : SKERRY_IMAGE_FAILED, error != NULL ? error->message : NULL);
    }

  for (guint i = 0; i < preparation->waiters->len; i++)
    if (error != NULL)
      g_task_return_error (preparation->waiters->pdata[i], g_error_copy (error));
    else
      g_task_return_boolean (preparation->waiters->pdata[i], TRUE);
}

static void
begin_preparing (SkerryProfileImage *self, const SkerryProfileSnapshot *profile)
{
  g_autoptr (GTask) task = g_task_new (self, self->closing, prepared_cb, NULL);
  Preparation *preparation = self->preparation = g_new (Preparation, 1);

  *preparation = (Preparation){
    .runtime = g_object_ref (self->runtime),
    .name = g_strdup (self->name),
    .environment = skerry_environment_copy (profile->environment),
    .dockerfile = skerry_profile_snapshot_dup_dockerfile (profile),
    .progress = skerry_progress_new (),
    .waiters = g_ptr_array_new_with_free_func (g_object_unref),
  };
  g_signal_connect_object (preparation->progress, "notify::stage", G_CALLBACK (stage_changed_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (preparation->progress, "output", G_CALLBACK (output_cb), self, G_CONNECT_SWAPPED);
  g_task_set_task_data (task, preparation, (GDestroyNotify) preparation_free);
  skerry_task_run_in_thread (task, prepare_in_thread);

  /* An image that was ready is most likely still there, so the state does not flicker. */
  if (self->state != SKERRY_IMAGE_READY)
    {
      g_string_truncate (self->log, 0);
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LOG]);
      set_state (self, SKERRY_IMAGE_PREPARING, NULL);
    }
}

void
skerry_profile_image_prepare (SkerryProfileImage *self, SkerryRuntime *runtime, const SkerryProfileSnapshot *profile,
                              GTask *task)
{
  set_target (self, runtime, profile);
  stop_checking (self);
  if (self->preparation == NULL)
    begin_preparing (self, profile);
  g_ptr_array_add (self->preparation->waiters, task);
}

void
skerry_profile_image_close (SkerryProfileImage *self)
{
  stop_checking (self);
  g_cancellable_cancel (self->closing);
}

SkerryImageState
skerry_profile_image_get_state (SkerryProfileImage *self)
{
  return self->state;
}

const char *
skerry_profile_image_get_detail (SkerryProfileImage *self)
{
  return self->detail;
}

const char *
skerry_profile_image_get_log (SkerryProfileImage *self)
{
  return self->log->str;
}

static void
skerry_profile_image_finalize (GObject *object)
{
  SkerryProfileImage *self = SKERRY_IMAGE_OF_PROFILE (object);

  g_clear_object (&self->runtime);
  g_clear_object (&self->checking);
  g_object_unref (self->closing);
  g_free (self->name);
  g_free (self->detail);
  g_string_free (self->log, TRUE);
  G_OBJECT_CLASS (skerry_profile_image_parent_class)->finalize (object);
}

static void
skerry_profile_image_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryProfileImage *self = SKERRY_IMAGE_OF_PROFILE (object);

  if (id == PROP_STATE)
    g_value_set_enum (value, self->state);
  else
    g_value_set_string (value, id == PROP_DETAIL ? self->detail : self->log->str);
}

static void
skerry_profile_image_class_init (SkerryProfileImageClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = skerry_profile_image_finalize;
  object_class->get_property = skerry_profile_image_get_property;

  properties[PROP_STATE] = g_param_spec_enum ("state", NULL, NULL, SKERRY_TYPE_IMAGE_STATE, SKERRY_IMAGE_NONE, flags);
  properties[PROP_DETAIL] = g_param_spec_string ("detail", NULL, NULL, NULL, flags);
  properties[PROP_LOG] = g_param_spec_string ("log", NULL, NULL, "", flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
skerry_profile_image_init (SkerryProfileImage *self)
{
  self->closing = g_cancellable_new ();
  self->log = g_string_new (NULL);
}

SkerryProfileImage *
skerry_profile_image_new (void)
{
  return g_object_new (SKERRY_TYPE_PROFILE_IMAGE, NULL);
}
