#include "config.h"

#include "service/api/routes/skerry-api-routes.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "sandboxes/changes/skerry-changes.h"

/* The history that a route names, by its sandbox or by its journal. */
typedef struct
{
  SkerryApiRequest *request;
  SkerryHistory *history;
  const char *project;
  gboolean is_retired;
} Target;

typedef void (*TargetFunc) (const Target *target);

typedef struct
{
  SkerryApiRequest *request;
  TargetFunc func;
} Search;

static void
searched_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Search *search = user_data;
  g_autoptr (SkerryApiRequest) request = search->request;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) journals = skerry_journals_list_finish (result, &error);
  const char *id = skerry_json_get_string (request->body, "id");

  for (guint i = 0; journals != NULL && i < journals->len; i++)
    {
      const SkerryJournalInfo *info = journals->pdata[i];

      if (!g_str_equal (info->id, id))
        continue;

      g_autoptr (SkerryHistory) history = skerry_history_obtain (id);

      search->func (&(Target){ request, history, info->project, info->retired != 0 });
      return;
    }
  if (journals == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("There is no journal “%s”"), id);
}

static void
with_target (SkerryApiRequest *request, TargetFunc func)
{
  SkerrySandbox *sandbox = request->sandbox;

  if (sandbox != NULL)
    {
      func (&(Target){ request, skerry_changes_get_history (skerry_service_get_changes (request->service), sandbox),
                       skerry_sandbox_get_project (sandbox) });
      return;
    }

  Search *search = g_new (Search, 1);

  *search = (Search){ g_object_ref (request), func };
  skerry_journals_list_async (NULL, request->cancellable, searched_cb, search);
}

static void
set_time (JsonObject *info, const char *member, gint64 seconds)
{
  g_autoptr (GDateTime) time = seconds != 0 ? g_date_time_new_from_unix_utc (seconds) : NULL;
  g_autofree char *text = time != NULL ? g_date_time_format_iso8601 (time) : NULL;

  json_object_set_string_member (info, member, text);
}

static JsonArray *
describe_each (GPtrArray *items, JsonObject *(*describe) (gconstpointer item))
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < items->len; i++)
    json_array_add_object_element (list, describe (items->pdata[i]));
  return list;
}

static JsonArray *
list_labels (GPtrArray *labels)
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < labels->len; i++)
    json_array_add_string_element (list, labels->pdata[i]);
  return list;
}

static JsonObject *
describe_checkpoint (gconstpointer item)
{
  const SkerryCheckpoint *checkpoint = item;
  g_autofree char *description = skerry_checkpoint_describe (checkpoint);
  JsonObject *info = json_object_new ();

  json_object_set_int_member (info, "id", checkpoint->id);
  json_object_set_string_member (info, "kind", skerry_checkpoint_kind_to_string (checkpoint->kind));
  set_time (info, "time", checkpoint->time);
  json_object_set_string_member (info, "description", description);
  json_object_set_int_member (info, "changes", checkpoint->changes);
  json_object_set_int_member (info, "turns", checkpoint->turns);
  json_object_set_boolean_member (info, "undone", checkpoint->undone);
  return info;
}

static JsonObject *
describe_change (gconstpointer item)
{
  const SkerryChange *change = item;
  JsonObject *info = json_object_new ();

  json_object_set_string_member (info, "path", change->label);
  json_object_set_string_member (info, "change", skerry_change_kind_to_string (change->kind));
  json_object_set_int_member (info, "added", change->added);
  json_object_set_int_member (info, "removed", change->removed);
  json_object_set_string_member (info, "risk", change->risk);
  json_object_set_string_member (info, "note", change->note);
  json_object_set_string_member (info, "patch", change->patch);
  json_object_set_boolean_member (info, "undone", change->is_undone);
  if (change->other_label != NULL)
    json_object_set_string_member (info, change->kind == SKERRY_CHANGE_DELETED ? "renamedTo" : "renamedFrom",
                                   change->other_label);
  if (change->waiting != 0)
    {
      json_object_set_int_member (info, "id", change->waiting);
      json_object_set_string_member (info, "kind", change->is_conflict ? "conflict" : "held");
    }
  return info;
}

static JsonObject *
describe_omission (gconstpointer item)
{
  const SkerryOmission *omission = item;
  JsonObject *info = json_object_new ();

  json_object_set_string_member (info, "path", omission->label);
  json_object_set_string_member (info, "change", skerry_change_kind_to_string (omission->kind));
  json_object_set_string_member (info, "reason", omission->reason);
  return info;
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) checkpoints = skerry_history_list_finish (SKERRY_HISTORY (source), result, &error);

  if (checkpoints == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_OK,
                              skerry_json_array (describe_each (checkpoints, describe_checkpoint)));
}

static void
list_checkpoints (const Target *target)
{
  skerry_history_list_async (target->history, target->request->cancellable, listed_cb, g_object_ref (target->request));
}

void
skerry_api_checkpoints (SkerryApiRequest *request)
{
  with_target (request, list_checkpoints);
}

static gboolean
read_span (SkerryApiRequest *request, guint *checkpoint, SkerrySpan *span)
{
  gboolean until_now = FALSE;

  *checkpoint = SKERRY_LAST_PROMPT;
  if (!skerry_api_request_read_count (request, "checkpoint", G_MAXINT, checkpoint) ||
      !skerry_api_request_read_boolean (request, "untilNow", &until_now))
    return FALSE;

  *span = until_now ? SKERRY_SPAN_SINCE : SKERRY_SPAN_TURN;
  return TRUE;
}

void
skerry_api_describe_waiting (JsonObject *info, SkerryWorkspace *workspace)
{
  json_object_set_int_member (info, "waiting",
                              skerry_workspace_get_waiting (workspace, SKERRY_WAITING_HELD) +
                                  skerry_workspace_get_waiting (workspace, SKERRY_WAITING_CONFLICT));
  json_object_set_string_member (info, "problem", skerry_workspace_get_problem (workspace));
}

static void
compared_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryDiff) diff = skerry_history_diff_finish (SKERRY_HISTORY (source), result, &error);

  if (diff == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }

  JsonObject *info = json_object_new ();

  json_object_set_int_member (info, "checkpoint", diff->checkpoint);
  json_object_set_string_member (info, "description", diff->description);
  json_object_set_int_member (info, "turns", MAX (diff->turns, 1));
  if (diff->earlier != 0)
    json_object_set_int_member (info, "earlier", diff->earlier);
  skerry_api_describe_waiting (info, skerry_history_get_workspace (SKERRY_HISTORY (source)));
  json_object_set_int_member (info, "added", diff->added);
  json_object_set_int_member (info, "removed", diff->removed);
  json_object_set_array_member (info, "changes", describe_each (diff->changes, describe_change));
  json_object_set_array_member (info, "uncovered", describe_each (diff->uncovered, describe_omission));
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (info));
}

static void
compare (const Target *target)
{
  SkerryApiRequest *request = target->request;
  SkerrySpan span = SKERRY_SPAN_TURN;
  guint checkpoint = 0;
  gboolean patches = TRUE;
  gboolean renames = FALSE;

  if (!read_span (request, &checkpoint, &span) || !skerry_api_request_read_boolean (request, "patches", &patches) ||
      !skerry_api_request_read_boolean (request, "joinRenames", &renames))
    return;

  SkerryDiffFlags flags = (patches ? SKERRY_DIFF_PATCHES : 0) | (renames ? 0 : SKERRY_DIFF_SPLIT_RENAMES);

  skerry_history_diff_async (target->history, checkpoint, span, flags, request->cancellable, compared_cb,
                             g_object_ref (request));
}

void
skerry_api_diff (SkerryApiRequest *request)
{
  with_target (request, compare);
}

static void
restored_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryOutcome) outcome = skerry_history_restore_finish (SKERRY_HISTORY (source), result, &error);

  if (outcome == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }

  JsonObject *info = json_object_new ();

  json_object_set_boolean_member (info, "success", !outcome->asks && outcome->left->len == 0);
  json_object_set_boolean_member (info, "asks", outcome->asks);
  json_object_set_string_member (info, "description", outcome->description);
  json_object_set_array_member (info, "warnings", list_labels (outcome->warnings));
  json_object_set_array_member (info, "conflicts", list_labels (outcome->conflicts));
  json_object_set_array_member (info, "restored", list_labels (outcome->restored));
  json_object_set_array_member (info, "left", describe_each (outcome->left, describe_omission));
  json_object_set_array_member (info, "uncovered", describe_each (outcome->uncovered, describe_omission));
  skerry_api_describe_waiting (info, skerry_history_get_workspace (SKERRY_HISTORY (source)));
  if (outcome->safety != 0)
    json_object_set_int_member (info, "checkpoint", outcome->safety);
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (info));
}

/* As the history names it: relative to the project and tidy, or NULL for the whole project. */
static gboolean
read_path (SkerryApiRequest *request, const char *project, char **path)
{
  const char *typed = NULL;

  if (!json_object_has_member (request->body, "path"))
    return TRUE;
  /* Refuse an empty path, which would otherwise mean every file. */
  if (!skerry_api_request_require_string (request, "path", &typed))
    return FALSE;

  g_autofree char *absolute = g_path_is_absolute (project) ? g_canonicalize_filename (typed, project) : NULL;

  if (absolute == NULL || !skerry_path_is_within (absolute, project))
    {
      skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“%s” is not in the project"), typed);
      return FALSE;
    }

  if (!g_str_equal (absolute, project))
    *path = g_strdup (absolute + strlen (project) + 1);
  return TRUE;
}

static void
undo (const Target *target)
{
  SkerryApiRequest *request = target->request;
  SkerryConflictPolicy policy = SKERRY_CONFLICTS_ASK;
  SkerrySpan span = SKERRY_SPAN_TURN;
  guint checkpoint = 0;
  g_autofree char *path = NULL;
  const char *conflicts = "ask";

  if (!read_span (request, &checkpoint, &span) || !skerry_api_request_read_string (request, "conflicts", &conflicts) ||
      !read_path (request, target->project, &path))
    return;

  if (g_str_equal (conflicts, "skip"))
    policy = SKERRY_CONFLICTS_SKIP;
  else if (g_str_equal (conflicts, "overwrite"))
    policy = SKERRY_CONFLICTS_OVERWRITE;
  else if (!g_str_equal (conflicts, "ask"))
    {
      skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“conflicts” must be “ask”, “skip” or “overwrite”"));
      return;
    }

  skerry_api_request_set_stake (request, SKERRY_API_STAKE_WORK);
  skerry_history_restore_async (target->history, checkpoint, span, path, policy, restored_cb, g_object_ref (request));
}

void
skerry_api_undo (SkerryApiRequest *request)
{
  with_target (request, undo);
}

static void
waiting_listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryDiff) diff = skerry_history_diff_finish (SKERRY_HISTORY (source), result, &error);

  if (diff == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_OK,
                              skerry_json_array (describe_each (diff->changes, describe_change)));
}

static void
list_waiting (const Target *target)
{
  SkerryApiRequest *request = target->request;
  gboolean patches = TRUE;

  if (skerry_api_request_read_boolean (request, "patches", &patches))
    skerry_history_list_waiting_async (target->history, patches, request->cancellable, waiting_listed_cb,
                                       g_object_ref (request));
}

void
skerry_api_list_waiting (SkerryApiRequest *request)
{
  with_target (request, list_waiting);
}

static void
answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryOutcome) outcome = skerry_history_restore_finish (SKERRY_HISTORY (source), result, &error);

  if (outcome == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }

  JsonObject *info = json_object_new ();

  json_object_set_boolean_member (info, "success", outcome->left->len == 0);
  json_object_set_array_member (info, "settled", list_labels (outcome->restored));
  json_object_set_array_member (info, "left", describe_each (outcome->left, describe_omission));
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (info));
}

static void
answer (const Target *target, gboolean accept)
{
  JsonArray *list = skerry_json_get_array (target->request->body, "ids");
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      JsonNode *item = json_array_get_element (list, i);
      gint64 id = json_node_get_value_type (item) == G_TYPE_INT64 ? json_node_get_int (item) : 0;

      if (id > 0)
        g_array_append_val (ids, id);
    }
  if (ids->len == 0 || ids->len != skerry_json_length (list))
    {
      skerry_api_request_refuse (target->request, SKERRY_API_INVALID,
                                 _ ("“ids” must list the IDs of versions that wait"));
      return;
    }
  skerry_api_request_set_stake (target->request, SKERRY_API_STAKE_WORK);
  skerry_history_answer_async (target->history, &g_array_index (ids, gint64, 0), ids->len, accept, answered_cb,
                               g_object_ref (target->request));
}

static void
accept_waiting (const Target *target)
{
  answer (target, TRUE);
}

void
skerry_api_accept (SkerryApiRequest *request)
{
  with_target (request, accept_waiting);
}

static void
reject_waiting (const Target *target)
{
  answer (target, FALSE);
}

void
skerry_api_reject (SkerryApiRequest *request)
{
  with_target (request, reject_waiting);
}

static JsonObject *
describe_journal (gconstpointer item)
{
  const SkerryJournalInfo *journal = item;
  g_autofree char *project = g_utf8_make_valid (journal->project, -1);
  JsonObject *info = json_object_new ();

  json_object_set_string_member (info, "id", journal->id);
  json_object_set_string_member (info, "kind", journal->origin == SKERRY_ORIGIN_COMMANDS ? "commands" : "sandbox");
  json_object_set_string_member (info, "name", journal->name);
  json_object_set_string_member (info, "project", project);
  json_object_set_string_member (info, "server", journal->server);
  set_time (info, "changedAt", journal->last_change / G_USEC_PER_SEC);
  set_time (info, "deletedAt", journal->retired);
  json_object_set_int_member (info, "waiting", journal->waiting);
  return info;
}

static void
journals_listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) journals = skerry_journals_list_finish (result, &error);

  if (journals == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (describe_each (journals, describe_journal)));
}

void
skerry_api_list_journals (SkerryApiRequest *request)
{
  const char *typed = NULL;

  if (!skerry_api_request_read_string (request, "folder", &typed))
    return;
  if (typed != NULL && !g_path_is_absolute (typed))
    {
      skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“folder” must be an absolute path"));
      return;
    }

  g_autofree char *folder = typed != NULL ? g_canonicalize_filename (typed, NULL) : NULL;

  skerry_journals_list_async (folder, request->cancellable, journals_listed_cb, g_object_ref (request));
}

static void
erased_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;

  skerry_api_request_succeed (request);
}

void
skerry_api_erase_history (SkerryApiRequest *request, const char *id)
{
  g_autoptr (SkerryHistory) history = skerry_history_obtain (id);

  skerry_history_retire_async (history, TRUE, erased_cb, g_object_ref (request));
}

static void
erase (const Target *target)
{
  if (target->is_retired)
    skerry_api_erase_history (target->request, skerry_json_get_string (target->request->body, "id"));
  else
    skerry_api_request_refuse (target->request, SKERRY_API_CONFLICT,
                               _ ("This journal is in use. Delete its sandbox first."));
}

void
skerry_api_delete_journal (SkerryApiRequest *request)
{
  with_target (request, erase);
}
