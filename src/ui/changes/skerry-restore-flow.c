#include "config.h"

#include "ui/changes/skerry-restore-flow.h"

#include "ui/changes/skerry-omission-list.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

typedef struct
{
  SkerryHistory *history;
  guint checkpoint;
  SkerrySpan span;
  char *path;
} Flow;

static void
free_flow (gpointer data)
{
  Flow *flow = data;

  g_object_unref (flow->history);
  g_free (flow->path);
  g_free (flow);
}

static void start_restore (GTask *task, SkerryConflictPolicy policy);

static void
answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  const char *answer = skerry_alert_finish (result);

  if (g_str_equal (answer, "cancel"))
    g_task_return_int (task, 0);
  else
    start_restore (task, g_str_equal (answer, "skip") ? SKERRY_CONFLICTS_SKIP : SKERRY_CONFLICTS_OVERWRITE);
}

static char *
join_sentences (GPtrArray *sentences, const char *last)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < sentences->len; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? "\n\n" : "", (char *) sentences->pdata[i]);
  if (last != NULL)
    g_string_append_printf (text, "%s%s", text->len > 0 ? "\n\n" : "", last);
  return g_string_free (text, FALSE);
}

static void
ask_about_conflicts (GTask *task, SkerryOutcome *outcome)
{
  guint count = outcome->conflicts->len;
  g_autofree char *heading =
      g_strdup_printf (ngettext ("%u File Has Changed Since", "%u Files Have Changed Since", count), count);
  g_autofree char *body =
      join_sentences (outcome->warnings, _ ("Undoing would also take back what was done afterwards, perhaps by you."));
  const SkerryResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "overwrite", _ ("_Undo Anyway"), ADW_RESPONSE_DESTRUCTIVE },
    { "skip", _ ("_Keep Later Changes"), ADW_RESPONSE_SUGGESTED },
    { NULL },
  };

  skerry_alert_async (g_task_get_source_object (task), heading, body,
                      skerry_label_list_new (outcome->conflicts, heading), responses, answered_cb, g_object_ref (task));
}

static void
ask_about_warnings (GTask *task, SkerryOutcome *outcome)
{
  g_autofree char *body = join_sentences (outcome->warnings, NULL);
  const SkerryResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "skip", _ ("_Undo"), ADW_RESPONSE_DESTRUCTIVE },
    { NULL },
  };

  skerry_alert_async (g_task_get_source_object (task), _ ("Undo These Changes?"), body, NULL, responses, answered_cb,
                      g_object_ref (task));
}

static void
tell_outcome (GtkWidget *parent, SkerryOutcome *outcome)
{
  guint count = outcome->restored->len - outcome->renames;
  g_autofree char *summary =
      count > 0 ? g_strdup_printf (ngettext ("%u change was taken back", "%u changes were taken back", count), count)
                : g_strdup (_ ("Nothing was restored"));
  g_autoptr (GPtrArray) omissions = g_ptr_array_new ();

  g_ptr_array_extend (omissions, outcome->left, NULL, NULL);
  g_ptr_array_extend (omissions, outcome->uncovered, NULL, NULL);
  if (omissions->len == 0)
    skerry_toast (parent, summary);
  else
    skerry_tell_of_omissions (parent, _ ("Not Everything Could Be Restored"), summary, omissions);
}

static void
restored_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryOutcome) outcome = skerry_history_restore_finish (SKERRY_HISTORY (source), result, &error);
  GtkWidget *parent = g_task_get_source_object (task);

  if (gtk_widget_get_root (parent) == NULL)
    g_task_return_int (task, 0);
  else if (outcome == NULL)
    {
      skerry_show_failure (parent, _ ("Nothing Was Restored"), error->message);
      g_task_return_int (task, 0);
    }
  else if (outcome->asks && outcome->conflicts->len > 0)
    ask_about_conflicts (task, outcome);
  else if (outcome->asks)
    ask_about_warnings (task, outcome);
  else
    {
      tell_outcome (parent, outcome);
      g_task_return_int (task, outcome->safety);
    }
}

static void
start_restore (GTask *task, SkerryConflictPolicy policy)
{
  Flow *flow = g_task_get_task_data (task);

  skerry_history_restore_async (flow->history, flow->checkpoint, flow->span, flow->path, policy, restored_cb,
                                g_object_ref (task));
}

static void
confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;

  if (skerry_confirm_finish (result))
    start_restore (task, SKERRY_CONFLICTS_ASK);
  else
    g_task_return_int (task, 0);
}

void
skerry_restore_flow_async (GtkWidget *parent, SkerryHistory *history, SkerryDiff *diff, SkerrySpan span,
                           const char *path, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (parent, NULL, callback, user_data);
  Flow *flow = g_new (Flow, 1);

  *flow = (Flow){ g_object_ref (history), diff->checkpoint, span, g_strdup (path) };
  g_task_set_task_data (task, flow, free_flow);
  if (span == SKERRY_SPAN_TURN || path != NULL)
    start_restore (task, SKERRY_CONFLICTS_ASK);
  else
    skerry_confirm_async (
        parent, _ ("Restore Everything?"),
        _ ("All that the sandbox changed since this checkpoint is taken back. Your own edits stay. You can undo this."),
        NULL, _ ("_Restore Everything"), ADW_RESPONSE_DESTRUCTIVE, confirmed_cb, g_object_ref (task));
}

guint
skerry_restore_flow_finish (GAsyncResult *result)
{
  return g_task_propagate_int (G_TASK (result), NULL);
}
