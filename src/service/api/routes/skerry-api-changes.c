#include "config.h"

#include "service/api/routes/skerry-api-routes.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "sandboxes/changes/skerry-changes.h"

static SkerryHistory *
get_history (SkerryApiRequest *request)
{
  return skerry_changes_get_history (skerry_service_get_changes (request->service), request->sandbox);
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
  g_autoptr (GDateTime) time = g_date_time_new_from_unix_utc (checkpoint->time);
  g_autofree char *iso_time = time != NULL ? g_date_time_format_iso8601 (time) : NULL;
  g_autofree char *description = skerry_checkpoint_describe (checkpoint);
  JsonObject *info = json_object_new ();

  json_object_set_int_member (info, "id", checkpoint->id);
  json_object_set_string_member (info, "kind", skerry_checkpoint_kind_to_string (checkpoint->kind));
  json_object_set_string_member (info, "time", iso_time);
  json_object_set_string_member (info, "description", description);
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

void
skerry_api_checkpoints (SkerryApiRequest *request)
{
  skerry_history_list_async (get_history (request), request->cancellable, listed_cb, g_object_ref (request));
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
  json_object_set_int_member (info, "added", diff->added);
  json_object_set_int_member (info, "removed", diff->removed);
  json_object_set_array_member (info, "changes", describe_each (diff->changes, describe_change));
  json_object_set_array_member (info, "uncovered", describe_each (diff->uncovered, describe_omission));
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (info));
}

void
skerry_api_diff (SkerryApiRequest *request)
{
  SkerrySpan span = SKERRY_SPAN_TURN;
  guint checkpoint = 0;
  gboolean patches = TRUE;

  if (read_span (request, &checkpoint, &span) && skerry_api_request_read_boolean (request, "patches", &patches))
    skerry_history_diff_async (get_history (request), checkpoint, span, patches, request->cancellable, compared_cb,
                               g_object_ref (request));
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
  json_object_set_array_member (info, "conflicts", list_labels (outcome->conflicts));
  json_object_set_array_member (info, "restored", list_labels (outcome->restored));
  json_object_set_array_member (info, "left", describe_each (outcome->left, describe_omission));
  json_object_set_array_member (info, "uncovered", describe_each (outcome->uncovered, describe_omission));
  if (outcome->safety != 0)
    json_object_set_int_member (info, "checkpoint", outcome->safety);
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (info));
}

/* As the history names it: relative to the project and tidy, or NULL for the whole project. */
static gboolean
read_path (SkerryApiRequest *request, char **path)
{
  const char *project = skerry_sandbox_get_project (request->sandbox);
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

void
skerry_api_undo (SkerryApiRequest *request)
{
  SkerryConflictPolicy policy = SKERRY_CONFLICTS_ASK;
  SkerrySpan span = SKERRY_SPAN_TURN;
  guint checkpoint = 0;
  g_autofree char *path = NULL;
  const char *conflicts = "ask";

  if (!read_span (request, &checkpoint, &span) || !skerry_api_request_read_string (request, "conflicts", &conflicts) ||
      !read_path (request, &path))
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
  skerry_history_restore_async (get_history (request), checkpoint, span, path, policy, restored_cb,
                                g_object_ref (request));
}
