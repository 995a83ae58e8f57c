#include "config.h"

#include "ui/changes/skerry-answer-flow.h"

#include "ui/changes/skerry-omission-list.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

typedef struct
{
  SkerryHistory *history;
  GArray *ids; /* Only what the user was shown: a file that is written again meanwhile has another ID. */
  gboolean conflicts;
  gboolean accept;
} Answer;

static void
free_answer (gpointer data)
{
  Answer *answer = data;

  g_object_unref (answer->history);
  g_array_unref (answer->ids);
  g_free (answer);
}

static Answer *
attach_answer (GTask *task, SkerryHistory *history, gboolean conflicts, gboolean accept)
{
  Answer *answer = g_new (Answer, 1);

  *answer = (Answer){ g_object_ref (history), g_array_new (FALSE, FALSE, sizeof (gint64)), conflicts, accept };
  g_task_set_task_data (task, answer, free_answer);
  return answer;
}

static char *
summarize (const Answer *answer, guint count)
{
  if (answer->conflicts)
    return g_strdup_printf (ngettext ("%u conflict was settled", "%u conflicts were settled", count), count);
  if (answer->accept)
    return g_strdup_printf (ngettext ("%u change was accepted", "%u changes were accepted", count), count);
  return g_strdup_printf (ngettext ("%u change was rejected", "%u changes were rejected", count), count);
}

static void
tell_outcome (GtkWidget *parent, const Answer *answer, SkerryOutcome *outcome)
{
  g_autofree char *summary = summarize (answer, outcome->restored->len);

  if (outcome->left->len == 0)
    skerry_toast (parent, summary);
  else
    skerry_tell_of_omissions (parent, _ ("Some Files Still Wait"), summary, outcome->left);
}

static void
answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryOutcome) outcome = skerry_history_restore_finish (SKERRY_HISTORY (source), result, &error);
  GtkWidget *parent = g_task_get_source_object (task);

  if (outcome == NULL)
    skerry_show_failure (parent, _ ("Nothing Was Changed"), error->message);
  else if (gtk_widget_get_root (parent) != NULL)
    tell_outcome (parent, g_task_get_task_data (task), outcome);
  g_task_return_boolean (task, TRUE);
}

static void
send_answer (GTask *task)
{
  Answer *answer = g_task_get_task_data (task);

  skerry_history_answer_async (answer->history, &g_array_index (answer->ids, gint64, 0), answer->ids->len,
                               answer->accept, answered_cb, g_object_ref (task));
}

void
skerry_answer_one_async (GtkWidget *parent, SkerryHistory *history, const SkerryChange *change, gboolean accept,
                         GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (parent, NULL, callback, user_data);
  Answer *answer = attach_answer (task, history, change->is_conflict, accept);

  g_array_append_val (answer->ids, change->waiting);
  send_answer (task);
}

static void
confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;

  if (skerry_confirm_finish (result))
    send_answer (task);
  else
    g_task_return_boolean (task, FALSE);
}

void
skerry_answer_all_async (GtkWidget *parent, SkerryHistory *history, SkerryDiff *waiting, gboolean conflicts,
                         gboolean accept, GAsyncReadyCallback callback, gpointer user_data)
{
  /* Held files and then conflicts, each for a no and then for a yes. */
  static const struct
  {
    const char *heading;
    const char *body;
    const char *button;
  } questions[2][2] = {
    {
        { N_ ("Reject All Held Files?"), N_ ("Your project stays as it is, and the sandbox gets your versions back."),
          N_ ("_Reject All") },
        { N_ ("Accept All Held Files?"),
          N_ ("This computer may run them without asking, outside the sandbox. Accept only what you have read."),
          N_ ("_Accept All") },
    },
    {
        { N_ ("Keep All Your Versions?"), N_ ("Your project stays as it is, and the sandbox’s versions are dropped."),
          N_ ("_Keep All Mine") },
        { N_ ("Use All the Sandbox’s Versions?"), N_ ("They replace yours in the project. You can undo this."),
          N_ ("_Use All") },
    },
  };
  GTask *task = g_task_new (parent, NULL, callback, user_data);
  Answer *answer = attach_answer (task, history, conflicts, accept);
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  const char *heading = _ (questions[conflicts][accept].heading);

  for (guint i = 0; i < waiting->changes->len; i++)
    {
      const SkerryChange *change = waiting->changes->pdata[i];

      if (change->is_conflict != conflicts)
        continue;
      g_array_append_val (answer->ids, change->waiting);
      g_ptr_array_add (texts, g_strjoin ("\n", change->label, change->risk, NULL));
    }
  skerry_confirm_async (parent, heading, _ (questions[conflicts][accept].body), skerry_label_list_new (texts, heading),
                        _ (questions[conflicts][accept].button), ADW_RESPONSE_DESTRUCTIVE, confirmed_cb, task);
}
