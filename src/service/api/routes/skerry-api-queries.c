#include "config.h"

#include "service/api/routes/skerry-api-routes.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "environment/services/skerry-sidecars.h"
#include "sandboxes/spec/skerry-port-list.h"
#include "sandboxes/spec/skerry-spec-json.h"
#include "sandboxes/spec/skerry-spec.h"
#include "service/api/routes/skerry-api-ports.h"
#include "service/api/routes/skerry-api-setup.h"
#include "service/proxy/skerry-proxy.h"
#include "service/skerry-real-path.h"

static void
reply_with (SkerryApiRequest *request, JsonObject *body)
{
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (body));
}

/* Takes @text. NULL becomes null. */
static void
take_string (JsonObject *object, const char *member, char *text)
{
  json_object_set_string_member (object, member, text);
  g_free (text);
}

static char *
format_time (GDateTime *time)
{
  g_autoptr (GDateTime) utc = time != NULL ? g_date_time_to_utc (time) : NULL;

  return utc != NULL ? g_date_time_format_iso8601 (utc) : NULL;
}

static const char *
nick_of (GType type, int value)
{
  g_autoptr (GEnumClass) values = g_type_class_ref (type);

  return g_enum_get_value (values, value)->value_nick;
}

void
skerry_api_ping (SkerryApiRequest *request)
{
  reply_with (request, skerry_json_new ("pong", skerry_json_boolean (TRUE), NULL));
}

void
skerry_api_service (SkerryApiRequest *request)
{
  SkerryEngine *engine = skerry_service_get_engine (request->service);
  SkerryProxy *proxy = skerry_service_get_proxy (request->service);
  gboolean headless = skerry_service_get_role (request->service) == SKERRY_SERVICE_HEADLESS;
  JsonObject *service = json_object_new ();
  JsonObject *engine_info = json_object_new ();
  JsonObject *proxy_info = json_object_new ();

  json_object_set_string_member (engine_info, "state",
                                 nick_of (SKERRY_TYPE_ENGINE_STATE, skerry_engine_get_state (engine)));
  json_object_set_string_member (engine_info, "address", skerry_engine_get_address (engine));
  json_object_set_string_member (engine_info, "problem", skerry_engine_get_detail (engine));
  json_object_set_int_member (proxy_info, "port", skerry_proxy_get_port (proxy));
  json_object_set_string_member (proxy_info, "problem", skerry_proxy_get_problem (proxy));
  json_object_set_int_member (proxy_info, "freePort", skerry_proxy_get_free_port (proxy));

  json_object_set_string_member (service, "version", SKERRY_VERSION);
  json_object_set_string_member (service, "role", headless ? "headless" : "window");
  json_object_set_int_member (service, "pid", getpid ());
  json_object_set_object_member (service, "engine", engine_info);
  json_object_set_object_member (service, "proxy", proxy_info);
  reply_with (request, service);
}

static JsonObject *
describe_agent (SkerryAgent *agent)
{
  JsonObject *info = json_object_new ();

  json_object_set_boolean_member (info, "ready", skerry_agent_get_ready (agent));
  json_object_set_string_member (info, "activity",
                                 nick_of (SKERRY_TYPE_AGENT_ACTIVITY, skerry_agent_get_activity (agent)));
  json_object_set_string_member (info, "problem", skerry_agent_get_problem (agent));
  return info;
}

static JsonObject *
describe_sidecars (SkerrySandbox *sandbox)
{
  JsonObject *sidecars = json_object_new ();
  g_autoptr (GPtrArray) services = skerry_sidecars_resolve (skerry_sandbox_get_spec (sandbox)->environment);

  for (guint i = 0; i < services->len; i++)
    {
      const char *name = ((SkerrySidecar *) services->pdata[i])->name;

      if (skerry_sandbox_get_sidecar_id (sandbox, name) != NULL)
        json_object_set_string_member (sidecars, name, skerry_sandbox_get_sidecar_id (sandbox, name));
    }
  return sidecars;
}

JsonObject *
skerry_api_describe_spec (SkerrySandbox *sandbox)
{
  JsonObject *spec = skerry_spec_to_json (skerry_sandbox_get_spec (sandbox));
  SkerryGuard *guard = skerry_sandbox_get_guard (sandbox);
  g_auto (GStrv) hosts = guard != NULL ? skerry_host_rules_dup_allowed (skerry_guard_get_own_rules (guard)) : NULL;

  if (hosts != NULL)
    json_object_set_member (spec, "allowedHosts", skerry_json_strv ((const char *const *) hosts));
  json_object_set_object_member (spec, "budget",
                                 skerry_limits_to_json (
                                     skerry_budget_get_limits (skerry_sandbox_get_budget (sandbox))));
  return spec;
}

static JsonObject *
describe (SkerryApiRequest *request, SkerrySandbox *sandbox, gboolean details)
{
  SkerryProxy *proxy = skerry_service_get_proxy (request->service);
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);
  SkerryWorkspace *workspace = skerry_sandbox_get_workspace (sandbox);
  JsonObject *info = json_object_new ();

  json_object_set_string_member (info, "id", skerry_sandbox_get_container_id (sandbox));
  json_object_set_string_member (info, "sandboxId", skerry_sandbox_get_id (sandbox));
  json_object_set_string_member (info, "name", skerry_sandbox_get_name (sandbox));
  json_object_set_string_member (info, "image", skerry_sandbox_get_image (sandbox));
  json_object_set_string_member (info, "status", skerry_status_to_string (skerry_sandbox_get_status (sandbox)));
  json_object_set_string_member (info, "projectMount", skerry_sandbox_get_project (sandbox));
  if (skerry_sandbox_get_server (sandbox) != NULL)
    json_object_set_string_member (info, "server", skerry_sandbox_get_server (sandbox));
  take_string (info, "createdAt", format_time (skerry_sandbox_get_created (sandbox)));
  take_string (info, "proxyUrl", skerry_proxy_dup_sdk_url (proxy, sandbox));
  if (!details)
    return info;

  take_string (info, "updatedAt", format_time (skerry_sandbox_get_updated (sandbox)));
  take_string (info, "webUrl", skerry_proxy_dup_web_url (proxy, sandbox));
  json_object_set_member (info, "forwardProblems", skerry_api_describe_forward_problems (request->service, sandbox));
  json_object_set_string_member (info, "operation",
                                 nick_of (SKERRY_TYPE_OPERATION, skerry_sandbox_get_operation (sandbox)));
  json_object_set_string_member (info, "problem", skerry_sandbox_get_problem (sandbox));
  json_object_set_string_member (info, "remedy", nick_of (SKERRY_TYPE_REMEDY, skerry_sandbox_get_remedy (sandbox)));
  json_object_set_string_member (info, "waitingFor", skerry_wait_to_string (skerry_sandbox_get_waiting (sandbox)));
  json_object_set_int_member (info, "held", skerry_workspace_get_waiting (workspace, SKERRY_WAITING_HELD));
  json_object_set_int_member (info, "conflicts", skerry_workspace_get_waiting (workspace, SKERRY_WAITING_CONFLICT));
  skerry_api_describe_scripts (info, sandbox);
  json_object_set_boolean_member (info, "hasCopy", skerry_sandbox_has_copy (sandbox));
  json_object_set_boolean_member (info, "foreign", skerry_sandbox_get_foreign (sandbox));
  json_object_set_object_member (info, "agent", agent != NULL ? describe_agent (agent) : NULL);
  json_object_set_object_member (info, "sidecars", describe_sidecars (sandbox));
  json_object_set_object_member (info, "spec", skerry_api_describe_spec (sandbox));
  return info;
}

void
skerry_api_list (SkerryApiRequest *request)
{
  GListModel *sandboxes = G_LIST_MODEL (skerry_service_get_sandboxes (request->service));
  gboolean details = FALSE;

  if (!skerry_api_request_read_boolean (request, "details", &details))
    return;

  JsonArray *list = json_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (sandboxes); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (sandboxes, i);

      json_array_add_object_element (list, describe (request, sandbox, details));
    }
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (list));
}

void
skerry_api_info (SkerryApiRequest *request)
{
  SkerrySandbox *sandbox = request->sandbox;
  gboolean details = FALSE;

  if (!skerry_api_request_read_boolean (request, "details", &details))
    return;

  JsonObject *info = describe (request, sandbox, details);

  if (details)
    {
      g_auto (GStrv) parts = skerry_sandbox_describe_parts (sandbox);
      gboolean foreign = skerry_sandbox_get_foreign (sandbox);

      json_object_set_member (info, "parts", skerry_json_strv ((const char *const *) parts));
      take_string (info, "dockerfile", foreign ? NULL : skerry_spec_dup_dockerfile (skerry_sandbox_get_spec (sandbox)));
      take_string (info, "compose", skerry_sandbox_dup_compose (sandbox));
    }
  reply_with (request, info);
}

void
skerry_api_status (SkerryApiRequest *request)
{
  const char *status = skerry_status_to_string (skerry_sandbox_get_status (request->sandbox));

  reply_with (request, skerry_json_new ("status", skerry_json_string (status), NULL));
}

static void
mount_resolved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryApiRequest *request = SKERRY_API_REQUEST (source);
  g_autofree char *as_written = g_canonicalize_filename (skerry_real_path_get_given (result), "/");
  g_autofree char *resolved = skerry_real_path_finish (result);
  const char *spellings[] = { as_written, resolved, NULL };

  if (skerry_api_request_is_answered (request))
    return;

  GListModel *sandboxes = G_LIST_MODEL (skerry_service_get_sandboxes (request->service));
  SkerryProxy *proxy = skerry_service_get_proxy (request->service);
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (sandboxes); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (sandboxes, i);

      if (skerry_sandbox_get_server (sandbox) != NULL ||
          !g_strv_contains (spellings, skerry_sandbox_get_project (sandbox)))
        continue;

      JsonObject *match = json_object_new ();

      json_object_set_string_member (match, "id", skerry_sandbox_get_id (sandbox));
      json_object_set_string_member (match, "name", skerry_sandbox_get_name (sandbox));
      take_string (match, "proxyUrl", skerry_proxy_dup_sdk_url (proxy, sandbox));
      json_array_add_object_element (list, match);
    }
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (list));
}

void
skerry_api_by_mount (SkerryApiRequest *request)
{
  const char *path = NULL;

  if (!skerry_api_request_require_string (request, "mountPath", &path))
    return;

  gboolean in_home = path[0] == '~' && (path[1] == '/' || path[1] == '\0');

  if (!in_home && !g_path_is_absolute (path))
    {
      skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“mountPath” must be an absolute path"));
      return;
    }

  g_autofree char *absolute = in_home ? g_strconcat (g_get_home_dir (), path + 1, NULL) : g_strdup (path);

  skerry_real_path_async (request, absolute, mount_resolved_cb, NULL);
}

static JsonNode *
list_technologies (const SkerryProjectScan *scan, SkerryTechnologyKind kind)
{
  JsonArray *ids = json_array_new ();

  for (char **id = scan->environment->technologies; *id != NULL; id++)
    if (skerry_catalog_find (*id)->kind == kind && !skerry_catalog_find (*id)->always)
      json_array_add_string_element (ids, *id);
  for (guint i = 0; kind == SKERRY_TECHNOLOGY_SERVICE && i < scan->environment->sidecars->len; i++)
    json_array_add_object_element (ids, skerry_sidecar_to_json (scan->environment->sidecars->pdata[i]));
  return skerry_json_array (ids);
}

/* The request's choices about files, tidied. */
static SkerrySpec *
read_file_choices (SkerryApiRequest *request, GError **error)
{
  static const char *const members[] = { "hiddenFiles", "letIn", "copy", "leaveOut", "sharedFolders" };
  g_autoptr (JsonObject) fields = json_object_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    if (skerry_json_get (request->body, members[i]) != NULL)
      json_object_set_member (fields, members[i], json_object_dup_member (request->body, members[i]));

  g_autoptr (SkerrySpec) spec = skerry_spec_from_json (fields, error);

  for (SkerrySpecField field = SKERRY_SPEC_HIDDEN; spec != NULL && field <= SKERRY_SPEC_SHARED_FOLDERS; field++)
    if (!skerry_spec_check_field (spec, field, error))
      return NULL;
  return g_steal_pointer (&spec);
}

static JsonNode *
list_secrets (const SkerrySurvey *survey, const SkerrySpec *choices)
{
  g_autoptr (GPtrArray) secrets = skerry_survey_list_secrets (survey, choices->let_in);
  JsonArray *paths = json_array_new ();

  for (guint i = 0; i < secrets->len; i++)
    json_array_add_string_element (paths, ((SkerrySurveySecret *) secrets->pdata[i])->path);
  return skerry_json_array (paths);
}

static JsonNode *
list_unmatched (const SkerrySurvey *survey, const SkerrySpec *choices)
{
  g_autoptr (GList) hidden = skerry_spec_list_hidden (choices);
  const GStrv lists[] = { choices->let_in, choices->copied, choices->left_out };
  JsonArray *patterns = json_array_new ();

  for (GList *pattern = hidden; pattern != NULL; pattern = pattern->next)
    if (!skerry_survey_has_match (survey, pattern->data))
      json_array_add_string_element (patterns, pattern->data);
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (char **pattern = lists[i]; *pattern != NULL; pattern++)
      if (!skerry_survey_has_match (survey, *pattern))
        json_array_add_string_element (patterns, *pattern);
  return skerry_json_array (patterns);
}

static void
add_sizes (JsonObject *found, const SkerrySurvey *survey, const SkerrySpec *choices)
{
  g_auto (GStrv) settled = skerry_spec_dup_settled_paths (choices);
  guint64 size = 0;
  g_autoptr (GPtrArray) parts = skerry_survey_list_large (survey, settled, &size);
  JsonArray *large = json_array_new ();

  for (guint i = 0; i < parts->len; i++)
    {
      const SkerrySurveyPart *part = parts->pdata[i];

      json_array_add_object_element (large, skerry_json_new ("path", skerry_json_string (part->path), "size",
                                                             skerry_json_int ((gint64) part->size), NULL));
    }
  json_object_set_int_member (found, "size", (gint64) size);
  json_object_set_array_member (found, "large", large);
}

static JsonObject *
list_service_kinds (const SkerryComposeOffer *offer)
{
  JsonObject *kinds = json_object_new ();

  for (guint i = 0; offer != NULL && i < offer->services->len; i++)
    {
      const SkerrySidecar *sidecar = offer->services->pdata[i];
      const SkerryServiceKind *kind = skerry_sidecar_find_kind (sidecar);

      if (kind != NULL)
        json_object_set_string_member (kinds, sidecar->name, kind->id);
    }
  return kinds;
}

static void
add_devcontainer (JsonObject *found, const SkerryEnvironment *environment)
{
  const SkerryDevcontainer *devcontainer = environment->devcontainer;

  json_object_set_object_member (found, "devcontainer",
                                 devcontainer != NULL ? skerry_devcontainer_to_json (devcontainer) : NULL);
  json_object_set_string_member (found, "onStart", environment->start);
  json_object_set_member (found, "forwards",
                          devcontainer != NULL ? skerry_port_list_to_json (devcontainer->ports)
                                               : skerry_json_array (json_array_new ()));
}

static void
scanned_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryProjectScan) scan = skerry_sandboxes_scan_project_finish (SKERRY_SANDBOXES (source), result, &error);
  g_autoptr (SkerrySpec) choices = scan != NULL ? read_file_choices (request, &error) : NULL;

  if (choices == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }

  JsonObject *found = json_object_new ();

  skerry_take_string (&choices->project, g_strdup (scan->path));
  json_object_set_string_member (found, "projectMount", scan->path);
  json_object_set_string_member (found, "name", scan->suggested_name);
  json_object_set_member (found, "runtimes", list_technologies (scan, SKERRY_TECHNOLOGY_RUNTIME));
  json_object_set_member (found, "tools", list_technologies (scan, SKERRY_TECHNOLOGY_TOOL));
  json_object_set_member (found, "services", list_technologies (scan, SKERRY_TECHNOLOGY_SERVICE));
  json_object_set_member (found, "versions", skerry_json_table (scan->environment->versions));
  json_object_set_member (found, "versionSources", skerry_json_table (scan->version_sources));
  json_object_set_member (found, "packages", skerry_json_strv ((const char *const *) scan->environment->packages));
  json_object_set_string_member (found, "setup", scan->environment->setup);
  json_object_set_string_member (found, "check", scan->environment->check);
  json_object_set_object_member (found, "compose",
                                 scan->compose != NULL ? skerry_compose_offer_to_json (scan->compose) : NULL);
  json_object_set_object_member (found, "serviceKinds", list_service_kinds (scan->compose));
  add_devcontainer (found, scan->environment);
  json_object_set_member (found, "problems", skerry_json_strv ((const char *const *) scan->problems));
  json_object_set_member (found, "secretFiles", list_secrets (scan->survey, choices));
  json_object_set_member (found, "unmatched", list_unmatched (scan->survey, choices));
  json_object_set_member (found, "tokenOffers", skerry_api_describe_token_offers (scan->token_offers));
  add_sizes (found, scan->survey, choices);
  json_object_set_member (found, "agentFiles", skerry_json_strv ((const char *const *) scan->agent_files));
  json_object_set_string_member (found, "repository", scan->linked_repository);
  reply_with (request, found);
}

void
skerry_api_survey (SkerryApiRequest *request)
{
  const char *profile = NULL;
  const char *path = NULL;
  g_autoptr (SkerryDevcontainer) devcontainer = skerry_devcontainer_new ("");
  g_autoptr (GError) error = NULL;

  if (!skerry_api_request_require_string (request, "projectMount", &path) ||
      !skerry_api_request_read_string (request, "profile", &profile))
    return;

  skerry_devcontainer_read (request->body, &devcontainer, &error);

  g_autoptr (SkerrySpec) choices = error == NULL ? read_file_choices (request, &error) : NULL;
  g_autoptr (SkerryRules) hiding = choices != NULL ? skerry_spec_dup_hiding (choices) : NULL;

  if (hiding == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_sandboxes_survey_project_async (skerry_service_get_sandboxes (request->service), profile, path,
                                           devcontainer != NULL ? devcontainer->path : NULL, hiding,
                                           request->cancellable, scanned_cb, g_object_ref (request));
}
