#include "gateway/skerry-model-report.h"

struct _SkerryModelReport
{
  GObject parent_instance;

  SkerryModelResult last;
  char *provider;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (SkerryModelReport, skerry_model_report, G_TYPE_OBJECT)

static void
skerry_model_report_finalize (GObject *object)
{
  g_free (SKERRY_MODEL_REPORT (object)->provider);
  G_OBJECT_CLASS (skerry_model_report_parent_class)->finalize (object);
}

static void
skerry_model_report_class_init (SkerryModelReportClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_model_report_finalize;
  changed_signal =
      g_signal_new ("changed", SKERRY_TYPE_MODEL_REPORT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_model_report_init (SkerryModelReport *self)
{
}

SkerryModelReport *
skerry_model_report_new (void)
{
  return g_object_new (SKERRY_TYPE_MODEL_REPORT, NULL);
}

const SkerryModelResult *
skerry_model_report_get_last (SkerryModelReport *self)
{
  return self->last.time != 0 ? &self->last : NULL;
}

void
skerry_model_report_add (SkerryModelReport *self, const SkerryModelResult *result)
{
  g_autofree char *old_provider = self->provider;

  self->provider = g_strdup (result->provider);
  self->last = *result;
  self->last.provider = self->provider;
  self->last.time = g_get_real_time ();
  g_signal_emit (self, changed_signal, 0);
}
