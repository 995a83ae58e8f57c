#include "ui/jobs/skerry-jobs-page.h"

#include "ui/common/skerry-core.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/jobs/skerry-job-row.h"
#include "ui/jobs/skerry-job-view.h"

#include <glib/gi18n.h>

struct _SkerryJobsPage
{
  SkerryPage parent_instance;
  GtkWidget *empty_page;
  GtkWidget *lists;
  GtkListBox *running_list;
  GtkListBox *finished_list;
  GtkWidget *pager;
  GtkLabel *page_label;
  GtkSliceListModel *slice;

  SkerryJobList *jobs;
  guint page; /* From 0. */
};

G_DEFINE_FINAL_TYPE (SkerryJobsPage, skerry_jobs_page, SKERRY_TYPE_PAGE)

static guint
count_finished (SkerryJobsPage *self)
{
  return g_list_model_get_n_items (skerry_job_list_get_finished (self->jobs));
}

static void
update (SkerryJobsPage *self)
{
  guint finished = count_finished (self);
  guint pages = MAX ((finished + SKERRY_JOBS_PAGE_SIZE - 1) / SKERRY_JOBS_PAGE_SIZE, 1);
  gboolean any = g_list_model_get_n_items (G_LIST_MODEL (self->jobs)) > 0;
  g_autofree char *position = NULL;

  self->page = MIN (self->page, pages - 1);
  position = g_strdup_printf (_ ("Page %u of %u"), self->page + 1, pages);
  gtk_slice_list_model_set_offset (self->slice, self->page * SKERRY_JOBS_PAGE_SIZE);
  gtk_label_set_text (self->page_label, position);
  gtk_widget_set_visible (self->pager, pages > 1);
  gtk_widget_set_visible (self->lists, any);
  gtk_widget_set_visible (self->empty_page, !any);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "jobs.newer", self->page > 0);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "jobs.older", self->page + 1 < pages);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "jobs.purge", finished > 0);
}

static GtkWidget *
create_row (gpointer job, gpointer user_data)
{
  return skerry_job_row_new (job);
}

static void
row_activated_cb (SkerryJobsPage *self, SkerryJobRow *row)
{
  skerry_page_push (row, skerry_job_view_new (skerry_job_row_get_job (row)));
}

static void
turn_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryJobsPage *self = SKERRY_JOBS_PAGE (widget);

  self->page += g_str_equal (name, "jobs.older") ? 1 : -1;
  update (self);
}

static void
purge_answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  if (skerry_confirm_finish (result))
    skerry_job_list_purge (SKERRY_JOBS_PAGE (source)->jobs);
}

static void
purge_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  guint count = count_finished (SKERRY_JOBS_PAGE (widget));
  g_autofree char *body =
      g_strdup_printf (ngettext ("%u job is deleted with its output. Running jobs go on.",
                                 "%u jobs are deleted with their output. Running jobs go on.", count),
                       count);

  skerry_confirm_async (widget, _ ("Purge Finished Jobs?"), body, NULL, _ ("_Purge"), ADW_RESPONSE_DESTRUCTIVE,
                        purge_answered_cb, NULL);
}

static void
skerry_jobs_page_class_init (SkerryJobsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-jobs-page.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryJobsPage, empty_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobsPage, lists);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobsPage, running_list);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobsPage, finished_list);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobsPage, pager);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobsPage, page_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobsPage, slice);
  gtk_widget_class_bind_template_callback (widget_class, row_activated_cb);
  gtk_widget_class_install_action (widget_class, "jobs.newer", NULL, turn_activated);
  gtk_widget_class_install_action (widget_class, "jobs.older", NULL, turn_activated);
  gtk_widget_class_install_action (widget_class, "jobs.purge", NULL, purge_activated);
}

static void
skerry_jobs_page_init (SkerryJobsPage *self)
{
  GListModel *finished;

  self->jobs = skerry_get_jobs ();
  finished = skerry_job_list_get_finished (self->jobs);
  gtk_widget_init_template (GTK_WIDGET (self));
  g_object_set (self->slice, "size", SKERRY_JOBS_PAGE_SIZE, "model", finished, NULL);
  gtk_list_box_bind_model (self->running_list, skerry_job_list_get_running (self->jobs), create_row, NULL, NULL);
  gtk_list_box_bind_model (self->finished_list, G_LIST_MODEL (self->slice), create_row, NULL, NULL);
  g_signal_connect_object (self->jobs, "items-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (finished, "items-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
}
