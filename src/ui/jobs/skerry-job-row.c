#include "ui/jobs/skerry-job-row.h"

#include "ui/common/skerry-widgets.h"
#include "ui/jobs/skerry-job-text.h"

#include <glib/gi18n.h>

struct _SkerryJobRow
{
  GtkListBoxRow parent_instance;
  GtkLabel *title_label;
  GtkLabel *facts_label;
  GtkLabel *status_label;
  GtkWidget *cancel_button;

  SkerryJob *job;
};

G_DEFINE_FINAL_TYPE (SkerryJobRow, skerry_job_row, GTK_TYPE_LIST_BOX_ROW)

static void
update (SkerryJobRow *self)
{
  g_autofree char *facts = skerry_job_describe (self->job);
  g_autofree char *description = NULL;

  skerry_show_job_status (self->status_label, self->job);
  gtk_label_set_text (self->facts_label, facts);
  description = g_strjoin (" · ", gtk_label_get_text (self->status_label), facts, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  gtk_widget_set_visible (self->cancel_button, skerry_job_get_status (self->job) == SKERRY_JOB_RUNNING);
}

static void
cancel_clicked_cb (SkerryJobRow *self)
{
  skerry_job_ask_to_cancel (gtk_widget_get_parent (GTK_WIDGET (self)), self->job);
}

static void
skerry_job_row_finalize (GObject *object)
{
  g_clear_object (&SKERRY_JOB_ROW (object)->job);
  G_OBJECT_CLASS (skerry_job_row_parent_class)->finalize (object);
}

static void
skerry_job_row_class_init (SkerryJobRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_job_row_finalize;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-job-row.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryJobRow, title_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobRow, facts_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobRow, status_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobRow, cancel_button);
  gtk_widget_class_bind_template_callback (widget_class, cancel_clicked_cb);
}

static void
skerry_job_row_init (SkerryJobRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
skerry_job_row_new (SkerryJob *job)
{
  SkerryJobRow *self = g_object_new (SKERRY_TYPE_JOB_ROW, NULL);
  const char *title = skerry_job_get_title (job);

  self->job = g_object_ref (job);
  gtk_label_set_text (self->title_label, title);
  skerry_widget_name (self, "%s", title);
  skerry_widget_name (self->cancel_button, _ ("Cancel %s"), title);
  g_signal_connect_object (job, "notify::status", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}

SkerryJob *
skerry_job_row_get_job (SkerryJobRow *self)
{
  return self->job;
}
