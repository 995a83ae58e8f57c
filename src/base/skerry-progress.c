#include "base/skerry-progress.h"

#define BATCH_MILLISECONDS 50
#define MAX_BATCH (256 * 1024)

/* A stage and the output that followed it. */
typedef struct
{
  char *stage; /* NULL for more output of the stage that has been told already. */
  double fraction;
  GString *output;
  char *notice;
} Step;

struct _SkerryProgress
{
  GObject parent_instance;

  char *stage;
  double fraction;

  GMutex lock;
  GQueue steps; /* Not told yet, the oldest first. */
  gboolean scheduled;
  gboolean keeps;
};

enum
{
  PROP_0,
  PROP_STAGE,
  PROP_FRACTION,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint output_signal;
static guint notice_signal;

G_DEFINE_FINAL_TYPE (SkerryProgress, skerry_progress, G_TYPE_OBJECT)

static void
step_free (Step *step)
{
  g_free (step->stage);
  g_free (step->notice);
  g_string_free (step->output, TRUE);
  g_free (step);
}

static Step *
add_step (SkerryProgress *self)
{
  Step *step = g_new (Step, 1);

  *step = (Step){ .output = g_string_new (NULL) };
  g_queue_push_tail (&self->steps, step);
  return step;
}

static void
tell_step (SkerryProgress *self, const Step *step)
{
  g_autofree char *output = g_utf8_make_valid (step->output->str, (gssize) step->output->len);

  if (step->stage != NULL && !g_str_equal (step->stage, self->stage))
    {
      g_free (self->stage);
      self->stage = g_strdup (step->stage);
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_STAGE]);
    }
  if (step->stage != NULL && step->fraction != self->fraction)
    {
      self->fraction = step->fraction;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_FRACTION]);
    }
  if (*output != '\0')
    g_signal_emit (self, output_signal, 0, output);
  if (step->notice != NULL)
    g_signal_emit (self, notice_signal, 0, step->notice);
}

void
skerry_progress_flush (SkerryProgress *self)
{
  g_mutex_lock (&self->lock);
  GQueue steps = self->steps;
  g_queue_init (&self->steps);
  self->scheduled = FALSE;
  g_mutex_unlock (&self->lock);

  for (GList *item = steps.head; item != NULL; item = item->next)
    tell_step (self, item->data);
  g_queue_clear_full (&steps, (GDestroyNotify) step_free);
}

static gboolean
flush_cb (gpointer self)
{
  skerry_progress_flush (self);
  return G_SOURCE_REMOVE;
}

static void
schedule (SkerryProgress *self)
{
  if (!self->scheduled && !self->keeps)
    g_timeout_add_full (G_PRIORITY_DEFAULT, BATCH_MILLISECONDS, flush_cb, g_object_ref (self), g_object_unref);
  self->scheduled = TRUE;
}

void
skerry_progress_report (SkerryProgress *self, const char *stage, double fraction)
{
  if (self == NULL)
    return;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Step *step = g_queue_peek_tail (&self->steps);

  /* A newer report replaces an older one, unless output of another stage lies between them. */
  if (step == NULL || (step->output->len > 0 && g_strcmp0 (step->stage, stage) != 0))
    step = add_step (self);
  g_free (step->stage);
  step->stage = g_strdup (stage);
  step->fraction = fraction;
  schedule (self);
}

void
skerry_progress_log (SkerryProgress *self, const char *text)
{
  if (self == NULL)
    return;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Step *step = g_queue_peek_tail (&self->steps) ?: add_step (self);

  g_string_append (step->output, text);
  if (step->output->len > MAX_BATCH)
    g_string_erase (step->output, 0, (gssize) step->output->len - MAX_BATCH / 2);
  schedule (self);
}

void
skerry_progress_add_notice (SkerryProgress *self, const char *sentence)
{
  if (self == NULL)
    return;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Step *step = add_step (self);

  step->notice = g_strdup (sentence);
  g_string_printf (step->output, "%s\n", sentence);
  schedule (self);
}

static void
skerry_progress_finalize (GObject *object)
{
  SkerryProgress *self = SKERRY_PROGRESS (object);

  g_free (self->stage);
  g_queue_clear_full (&self->steps, (GDestroyNotify) step_free);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (skerry_progress_parent_class)->finalize (object);
}

static void
skerry_progress_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_STAGE)
    g_value_set_string (value, SKERRY_PROGRESS (object)->stage);
  else
    g_value_set_double (value, SKERRY_PROGRESS (object)->fraction);
}

static void
skerry_progress_class_init (SkerryProgressClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = skerry_progress_finalize;
  object_class->get_property = skerry_progress_get_property;

  properties[PROP_STAGE] = g_param_spec_string ("stage", NULL, NULL, "", flags);
  properties[PROP_FRACTION] = g_param_spec_double ("fraction", NULL, NULL, -1, 1, -1, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  output_signal = g_signal_new ("output", SKERRY_TYPE_PROGRESS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                                G_TYPE_STRING);
  notice_signal = g_signal_new ("notice", SKERRY_TYPE_PROGRESS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                                G_TYPE_STRING);
}

static void
skerry_progress_init (SkerryProgress *self)
{
  g_mutex_init (&self->lock);
  self->stage = g_strdup ("");
  self->fraction = -1;
}

SkerryProgress *
skerry_progress_new (void)
{
  return g_object_new (SKERRY_TYPE_PROGRESS, NULL);
}

SkerryProgress *
skerry_progress_new_keeping (void)
{
  SkerryProgress *self = skerry_progress_new ();

  self->keeps = TRUE;
  return self;
}

char *
skerry_progress_dup_kept_log (SkerryProgress *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GString) log = g_string_new (NULL);

  for (GList *item = self->steps.head; item != NULL; item = item->next)
    g_string_append (log, ((Step *) item->data)->output->str);
  return g_utf8_make_valid (log->str, (gssize) log->len);
}

const char *
skerry_progress_get_stage (SkerryProgress *self)
{
  return self->stage;
}

double
skerry_progress_get_fraction (SkerryProgress *self)
{
  return self->fraction;
}
