#include "ui/detail/skerry-info.h"

#include "base/skerry-error.h"
#include "container/skerry-disk-use.h"
#include "sandboxes/spec/skerry-spec.h"
#include "service/proxy/skerry-proxy.h"
#include "service/skerry-service.h"
#include "ui/budget/skerry-budget-group.h"
#include "ui/common/rows/skerry-field-row.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/text/skerry-code-view.h"
#include "ui/detail/skerry-fields.h"
#include "ui/detail/skerry-hidden-group.h"
#include "ui/detail/skerry-resource-graphs.h"
#include "ui/own-setup/skerry-own-setup-group.h"
#include "ui/ports/skerry-ports-group.h"

#include <glib/gi18n.h>

struct _SkerryInfo
{
  AdwBin parent_instance;
  GtkWidget *running_group;
  GtkLabel *running_banner;
  GtkWidget *usage_group;
  SkerryResourceGraphs *usage;
  SkerryPortsGroup *ports_group;
  SkerryBudgetGroup *budget_group;
  SkerryFieldRow *disk;
  SkerryHiddenGroup *hidden_group;
  GtkWidget *settings_group;
  GtkWidget *own_setup_group;
  GtkWidget *dockerfile_row;
  SkerryCodeView *dockerfile_view;
  GtkWidget *compose_row;
  SkerryCodeView *compose_view;

  SkerrySandbox *sandbox;
  GSignalGroup *sandbox_signals;
  GCancellable *measuring; /* Kept after the answer, until the tab is left. */
};

G_DEFINE_FINAL_TYPE (SkerryInfo, skerry_info, ADW_TYPE_BIN)

static SkerryProxy *
get_proxy (void)
{
  return skerry_service_get_proxy (skerry_service_get_default ());
}

static void
show_file (GtkWidget *row, SkerryCodeView *view, const char *text)
{
  gtk_widget_set_visible (row, text != NULL);
  skerry_code_view_set_text (view, text);
}

static char *
describe_disk_use (const SkerryDiskUse *use)
{
  const struct
  {
    const char *title;
    guint64 size;
  } parts[] = {
    { _ ("Copy of the project"), use->copy },
    { _ ("Home folder"), use->home },
    { _ ("Services"), use->others },
    { _ ("History"), use->journal },
  };
  g_autofree char *total = g_format_size (use->copy + use->home + use->others + use->journal);
  GString *text = g_string_new (total);
  const char *separator = "\n";

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i].size > 0)
      {
        g_autofree char *size = g_format_size (parts[i].size);

        g_string_append_printf (text, "%s%s: %s", separator, parts[i].title, size);
        separator = " · ";
      }
  return g_string_free (text, FALSE);
}

static void
measured_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  SkerryDiskUse use;
  g_autofree char *text = skerry_disk_use_measure_finish (result, &use, &error) ? describe_disk_use (&use) : NULL;

  if (!skerry_is_cancelled (error))
    skerry_field_row_set_value (SKERRY_INFO (user_data)->disk, text != NULL ? text : error->message);
}

static void
stop_measuring (SkerryInfo *self)
{
  g_cancellable_cancel (self->measuring);
  g_clear_object (&self->measuring);
}

/* The engine counts every file, so it is asked once for each visit of the tab. */
static void
measure (SkerryInfo *self)
{
  SkerryRuntime *runtime = skerry_sandbox_get_runtime (self->sandbox);

  if (runtime == NULL || skerry_sandbox_get_foreign (self->sandbox))
    {
      stop_measuring (self);
      skerry_field_row_set_value (self->disk, NULL);
    }
  else if (self->measuring == NULL)
    {
      self->measuring = g_cancellable_new ();
      skerry_field_row_set_value (self->disk, _ ("Measuring…"));
      skerry_disk_use_measure_async (runtime, skerry_sandbox_get_id (self->sandbox), self->measuring, measured_cb,
                                     self);
    }
}

static void
update (SkerryInfo *self)
{
  g_autofree char *dockerfile = NULL;
  g_autofree char *compose = NULL;
  g_autofree char *banner = NULL;
  gboolean ours, running;

  if (self->sandbox == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  ours = !skerry_sandbox_get_foreign (self->sandbox);
  running = skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_RUNNING;
  for (const SkerryField *field = skerry_fields_list (); field->id != NULL; field++)
    {
      g_autofree char *value = ours || !field->from_spec ? field->describe (self->sandbox) : NULL;
      GObject *row = gtk_widget_get_template_child (GTK_WIDGET (self), SKERRY_TYPE_INFO, field->id);

      skerry_field_row_set_value (SKERRY_FIELD_ROW (row), value);
    }

  /* Translators: %s is a sentence on what the sandbox's network can reach. */
  banner = g_strdup_printf (_ ("The sandbox is running. %s"), skerry_describe_network (self->sandbox));
  gtk_label_set_text (self->running_banner, banner);
  gtk_widget_set_visible (self->running_group, ours && running);

  dockerfile = ours ? skerry_spec_dup_dockerfile (skerry_sandbox_get_spec (self->sandbox)) : NULL;
  compose = skerry_sandbox_dup_compose (self->sandbox);
  show_file (self->dockerfile_row, self->dockerfile_view, dockerfile);
  show_file (self->compose_row, self->compose_view, compose);
  gtk_widget_set_visible (self->settings_group, ours);
  gtk_widget_set_visible (GTK_WIDGET (self->budget_group), ours);
  gtk_widget_set_visible (self->usage_group, running);
  gtk_widget_set_visible (GTK_WIDGET (self->hidden_group), ours && skerry_sandbox_has_copy (self->sandbox));
  measure (self);
  skerry_ports_group_set_sandbox (self->ports_group, ours ? self->sandbox : NULL);
}

static void
copy_clicked_cb (SkerryCodeView *view)
{
  g_autofree char *text = skerry_code_view_dup_text (view);

  skerry_copy_text (GTK_WIDGET (view), text);
}

static void
skerry_info_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_info_parent_class)->map (widget);
  update (SKERRY_INFO (widget));
}

static void
skerry_info_unmap (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_info_parent_class)->unmap (widget);
  stop_measuring (SKERRY_INFO (widget));
}

static void
skerry_info_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryInfo *self = SKERRY_INFO (object);

  g_set_object (&self->sandbox, g_value_get_object (value));
  g_signal_group_set_target (self->sandbox_signals, self->sandbox);
  skerry_resource_graphs_set_sandbox (self->usage, self->sandbox);
  skerry_budget_group_set_budget (self->budget_group,
                                  self->sandbox != NULL ? skerry_sandbox_get_budget (self->sandbox) : NULL);
  g_object_set (self->own_setup_group, "sandbox", self->sandbox, NULL);
  skerry_hidden_group_set_sandbox (self->hidden_group, self->sandbox);
  stop_measuring (self);
  skerry_ports_group_set_sandbox (self->ports_group, NULL);
  update (self);
}

static void
skerry_info_dispose (GObject *object)
{
  g_clear_object (&SKERRY_INFO (object)->sandbox_signals);
  g_clear_object (&SKERRY_INFO (object)->sandbox);
  G_OBJECT_CLASS (skerry_info_parent_class)->dispose (object);
}

static void
skerry_info_class_init (SkerryInfoClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = skerry_info_set_property;
  object_class->dispose = skerry_info_dispose;
  widget_class->map = skerry_info_map;
  widget_class->unmap = skerry_info_unmap;
  g_object_class_install_property (object_class, 1,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_WRITABLE));

  g_type_ensure (SKERRY_TYPE_BUDGET_GROUP);
  g_type_ensure (SKERRY_TYPE_FIELD_ROW);
  g_type_ensure (SKERRY_TYPE_HIDDEN_GROUP);
  g_type_ensure (SKERRY_TYPE_OWN_SETUP_GROUP);
  g_type_ensure (SKERRY_TYPE_PORTS_GROUP);
  g_type_ensure (SKERRY_TYPE_RESOURCE_GRAPHS);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-info.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, running_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, running_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, usage_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, usage);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, ports_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, budget_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, disk);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, hidden_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, settings_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, own_setup_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, dockerfile_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, dockerfile_view);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, compose_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryInfo, compose_view);
  gtk_widget_class_bind_template_callback (widget_class, copy_clicked_cb);
  for (const SkerryField *field = skerry_fields_list (); field->id != NULL; field++)
    gtk_widget_class_bind_template_child_full (widget_class, field->id, FALSE, 0);
}

static void
skerry_info_init (SkerryInfo *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->sandbox_signals = g_signal_group_new (SKERRY_TYPE_SANDBOX);
  g_signal_group_connect_swapped (self->sandbox_signals, "notify", G_CALLBACK (update), self);
  g_signal_connect_object (get_proxy (), "notify::port", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
}
