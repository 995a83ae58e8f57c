#include "ui/detail/skerry-resource-graphs.h"

#include "base/skerry-error.h"
#include "runtime/skerry-runtime.h"
#include "ui/common/skerry-visibility.h"
#include "ui/detail/skerry-graph.h"

#include <glib/gi18n.h>

#define INTERVAL_MS 1000

struct _SkerryResourceGraphs
{
  AdwBin parent_instance;
  SkerryGraph *cpu;
  SkerryGraph *memory;

  SkerrySandbox *sandbox;
  SkerryStats previous;
  GCancellable *request;
  guint timer;
};

G_DEFINE_FINAL_TYPE (SkerryResourceGraphs, skerry_resource_graphs, ADW_TYPE_BIN)

static void
show_sample (SkerryResourceGraphs *self, const SkerryStats *stats)
{
  g_autofree char *used = g_format_size_full (stats->memory, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *limit = g_format_size_full (stats->memory_limit, G_FORMAT_SIZE_IEC_UNITS);
  /* Translators: Memory in use, and its limit. */
  g_autofree char *memory = g_strdup_printf (_ ("%s of %s"), used, limit);
  double cores = skerry_stats_get_cores (&self->previous, stats);
  /* Translators: CPU use, where 100% is one core. */
  g_autofree char *cpu = g_strdup_printf (_ ("%.0f%%"), cores * 100);

  skerry_graph_add (self->memory, (double) stats->memory, (double) stats->memory_limit, memory);
  if (self->previous.taken != 0)
    skerry_graph_add (self->cpu, cores, 1, cpu);
  self->previous = *stats;
}

static void
sampled_cb (GObject *runtime, GAsyncResult *result, gpointer user_data)
{
  SkerryResourceGraphs *self = user_data;
  g_autoptr (GError) error = NULL;
  SkerryStats stats;
  gboolean sampled = skerry_runtime_sample_finish (SKERRY_RUNTIME (runtime), result, &stats, &error);

  if (skerry_is_cancelled (error))
    return;

  g_clear_object (&self->request);
  if (sampled && stats.memory_limit > 0)
    show_sample (self, &stats);
}

static gboolean
sample (gpointer user_data)
{
  SkerryResourceGraphs *self = user_data;
  SkerryRuntime *runtime = self->sandbox != NULL ? skerry_sandbox_get_runtime (self->sandbox) : NULL;
  const char *container = runtime != NULL ? skerry_sandbox_get_container_id (self->sandbox) : NULL;

  if (container != NULL && self->request == NULL && skerry_widget_is_on_screen (user_data))
    {
      self->request = g_cancellable_new ();
      skerry_runtime_sample_async (runtime, container, self->request, sampled_cb, self);
    }
  return G_SOURCE_CONTINUE;
}

static void
forget_samples (SkerryResourceGraphs *self)
{
  g_cancellable_cancel (self->request);
  g_clear_object (&self->request);
  self->previous = (SkerryStats){ 0 };
  skerry_graph_clear (self->cpu);
  skerry_graph_clear (self->memory);
}

static void
skerry_resource_graphs_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_resource_graphs_parent_class)->map (widget);
  SKERRY_RESOURCE_GRAPHS (widget)->timer = g_timeout_add (INTERVAL_MS, sample, widget);
  sample (widget);
}

static void
skerry_resource_graphs_unmap (GtkWidget *widget)
{
  SkerryResourceGraphs *self = SKERRY_RESOURCE_GRAPHS (widget);

  g_clear_handle_id (&self->timer, g_source_remove);
  forget_samples (self);
  GTK_WIDGET_CLASS (skerry_resource_graphs_parent_class)->unmap (widget);
}

static void
skerry_resource_graphs_dispose (GObject *object)
{
  g_clear_object (&SKERRY_RESOURCE_GRAPHS (object)->sandbox);
  G_OBJECT_CLASS (skerry_resource_graphs_parent_class)->dispose (object);
}

static void
skerry_resource_graphs_class_init (SkerryResourceGraphsClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = skerry_resource_graphs_dispose;
  GTK_WIDGET_CLASS (klass)->map = skerry_resource_graphs_map;
  GTK_WIDGET_CLASS (klass)->unmap = skerry_resource_graphs_unmap;
}

static void
skerry_resource_graphs_init (SkerryResourceGraphs *self)
{
  GtkBox *box = g_object_new (GTK_TYPE_BOX, "spacing", 12, "homogeneous", TRUE, NULL);

  self->cpu = skerry_graph_new (_ ("CPU"));
  self->memory = skerry_graph_new (_ ("Memory"));
  gtk_box_append (box, GTK_WIDGET (self->cpu));
  gtk_box_append (box, GTK_WIDGET (self->memory));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (box));
}

void
skerry_resource_graphs_set_sandbox (SkerryResourceGraphs *self, SkerrySandbox *sandbox)
{
  if (g_set_object (&self->sandbox, sandbox))
    {
      forget_samples (self);
      sample (self);
    }
}
