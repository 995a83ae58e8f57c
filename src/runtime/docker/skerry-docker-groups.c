#include "runtime/docker/skerry-docker-groups.h"

#include "base/skerry-json.h"
#include "runtime/docker/skerry-docker-resources.h"
#include "runtime/docker/skerry-labels.h"
#include "store/skerry-sandbox-kinds.h"

static SkerryStatus
parse_status (const char *state)
{
  for (SkerryStatus status = SKERRY_STATUS_CREATED; status <= SKERRY_STATUS_DEAD; status++)
    if (g_strcmp0 (state, skerry_status_to_string (status)) == 0)
      return status;

  /* Podman's own words. */
  if (g_strcmp0 (state, "configured") == 0 || g_strcmp0 (state, "initialized") == 0)
    return SKERRY_STATUS_CREATED;
  return g_strcmp0 (state, "stopping") == 0 ? SKERRY_STATUS_RUNNING : SKERRY_STATUS_EXITED;
}

/* Another program's sidecar says only which group it is in. */
static gboolean
is_foreign_sidecar (JsonObject *labels)
{
  return skerry_json_get (labels, SKERRY_LABEL_SERVICE) == NULL &&
         skerry_json_get (labels, SKERRY_LABEL_GROUP) != NULL && skerry_json_get (labels, SKERRY_LABEL_PROJECT) == NULL;
}

static SkerryGroupKey *
read_agent_key (JsonObject *entry, JsonObject *labels)
{
  const char *own = skerry_json_get_string (labels, SKERRY_LABEL_ID);
  const char *group = skerry_json_get_string (labels, SKERRY_LABEL_GROUP);
  gboolean is_main = skerry_json_get (labels, SKERRY_LABEL_SERVICE) == NULL && !is_foreign_sidecar (labels);
  const char *id = is_main ? own ?: group : group ?: own;
  g_autofree char *invented = g_strdup_printf ("c%.12s", skerry_json_get_string (entry, "Id") ?: "");

  return skerry_group_key_new (SKERRY_GROUP_AGENT, skerry_is_sandbox_id (id) ? id : invented);
}

static SkerryGroupKey *
read_commands_key (JsonObject *labels)
{
  const char *owner = skerry_json_get_string (labels, SKERRY_LABEL_STATE);
  const char *server = skerry_json_get_string (labels, SKERRY_LABEL_COMMAND_SERVER);
  const char *profile = skerry_json_get_string (labels, SKERRY_LABEL_COMMAND_PROFILE);
  const char *project = skerry_json_get_string (labels, SKERRY_LABEL_COMMAND_PROJECT);

  if (owner == NULL || server == NULL || profile == NULL || project == NULL)
    return NULL;
  return skerry_group_key_new_for_commands (owner, server, profile, project);
}

/* The group of a container, a volume or a network in one of the engine's lists, or NULL if it is not of @kind. */
static SkerryGroup *
ensure_group (GHashTable *groups, SkerryGroupKind kind, JsonObject *entry)
{
  JsonObject *labels = skerry_json_get_object (entry, "Labels");
  const char *helper_id = skerry_json_get_string (labels, SKERRY_LABEL_HELPER_ID);
  g_autoptr (SkerryGroupKey) key = NULL;

  if (kind == SKERRY_GROUP_AGENT && labels != NULL)
    key = read_agent_key (entry, labels);
  else if (kind == SKERRY_GROUP_COMMANDS)
    key = read_commands_key (labels);
  else if (kind == SKERRY_GROUP_HELPER && helper_id != NULL)
    key = skerry_group_key_new (kind, helper_id);
  return key != NULL ? skerry_group_table_ensure (groups, key) : NULL;
}

static void
add_container (SkerryGroup *group, JsonObject *entry)
{
  JsonObject *labels = skerry_json_get_object (entry, "Labels");
  g_auto (GStrv) names = skerry_json_dup_strv (entry, "Names");
  const char *name = names[0] != NULL ? names[0] + strspn (names[0], "/") : "";
  const char *exit_status = strchr (skerry_json_get_string (entry, "Status") ?: "", '(');
  gboolean for_agent = group->key->kind == SKERRY_GROUP_AGENT;
  g_auto (GStrv) volumes = g_strsplit (skerry_json_get_string (labels, SKERRY_LABEL_VOLUMES) ?: "", " ", -1);
  SkerryContainer container = {
    .id = (char *) skerry_json_get_string (entry, "Id"),
    .name = (char *) name,
    .image = (char *) skerry_json_get_string (entry, "Image"),
    .generation = (char *) skerry_json_get_string (labels, SKERRY_LABEL_GENERATION),
    .service = (char *) (is_foreign_sidecar (labels) ? name : skerry_json_get_string (labels, SKERRY_LABEL_SERVICE)),
    .status = parse_status (skerry_json_get_string (entry, "State")),
    .exit_status = exit_status != NULL ? (int) g_ascii_strtoll (exit_status + 1, NULL, 10) : 0,
    .created = skerry_json_get_int (entry, "Created", 0),
    .owner = (char *) skerry_json_get_string (labels, SKERRY_LABEL_STATE),
    .project = (char *) skerry_json_get_string (labels, SKERRY_LABEL_PROJECT),
    .record = (char *) skerry_json_get_string (labels, for_agent ? SKERRY_LABEL_RECORD : SKERRY_LABEL_COMMAND_PLAN),
    .user = (char *) skerry_json_get_string (labels, SKERRY_LABEL_USER),
    .volumes = volumes,
  };

  skerry_group_add (group, &container);
}

void
skerry_docker_parse_containers (JsonArray *entries, SkerryGroupKind kind, GHashTable *groups)
{
  for (guint i = 0; i < skerry_json_length (entries); i++)
    {
      JsonObject *entry = skerry_json_object_at (entries, i);
      SkerryGroup *group = ensure_group (groups, kind, entry);

      if (group != NULL)
        add_container (group, entry);
    }
}

static char *
dup_label_filter (SkerryDocker *docker, SkerryGroupKind kind)
{
  if (kind == SKERRY_GROUP_AGENT)
    return g_strdup (SKERRY_LABEL_MANAGER "=true");
  return g_strconcat (kind == SKERRY_GROUP_HELPER ? SKERRY_LABEL_HELPER : SKERRY_LABEL_STATE, "=",
                      skerry_docker_get_info (docker)->owner, NULL);
}

static gboolean
add_resources (SkerryDocker *docker, const char *collection, SkerryGroupKind kind, GHashTable *groups,
               GCancellable *cancellable, GError **error)
{
  /* An agent sandbox's network is found by the same label when it is removed. */
  g_autofree char *label = kind == SKERRY_GROUP_AGENT ? g_strdup (SKERRY_LABEL_GROUP) : dup_label_filter (docker, kind);
  g_autoptr (JsonArray) entries = skerry_docker_list (docker, collection, "label", label, cancellable, error);

  for (guint i = 0; i < skerry_json_length (entries); i++)
    {
      SkerryGroup *group = ensure_group (groups, kind, skerry_json_object_at (entries, i));

      if (group != NULL && g_str_equal (collection, "networks"))
        group->has_network = TRUE;
    }
  return entries != NULL;
}

GHashTable *
skerry_docker_list_groups (SkerryDocker *docker, SkerryGroupKind kind, SkerryListDepth depth, GCancellable *cancellable,
                           GError **error)
{
  g_autofree char *label = dup_label_filter (docker, kind);
  g_autoptr (JsonArray) containers = skerry_docker_list (docker, "containers", "label", label, cancellable, error);
  g_autoptr (GHashTable) groups = skerry_group_table_new ();

  if (containers == NULL)
    return NULL;
  skerry_docker_parse_containers (containers, kind, groups);
  if (depth == SKERRY_LIST_CONTAINERS)
    return g_steal_pointer (&groups);

  if (!add_resources (docker, "networks", kind, groups, cancellable, error))
    return NULL;
  if (kind == SKERRY_GROUP_COMMANDS && !add_resources (docker, "volumes", kind, groups, cancellable, error))
    return NULL;
  return g_steal_pointer (&groups);
}

gint64
skerry_docker_inspect (SkerryDocker *docker, const char *container, SkerryStatus *status)
{
  g_autofree char *path = g_strdup_printf ("/containers/%s/json", container);
  g_autoptr (JsonNode) answer = skerry_docker_call (docker, "GET", path, NULL, NULL, NULL);
  JsonObject *state = skerry_json_get_object (skerry_json_as_object (answer), "State");
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (skerry_json_get_string (state, "StartedAt") ?: "", NULL);

  if (status != NULL)
    *status = state != NULL ? parse_status (skerry_json_get_string (state, "Status")) : SKERRY_STATUS_UNKNOWN;
  /* One that never ran has the year 1. */
  return time != NULL ? MAX (g_date_time_to_unix (time) * G_USEC_PER_SEC + g_date_time_get_microsecond (time), 0) : 0;
}

/* Docker's list can lag a moment behind a container that has just stopped. No events are followed for command
 * sandboxes that would put this right, so each of their containers is asked. */
static void
refresh_statuses (SkerryDocker *docker, SkerryGroup *group)
{
  for (guint i = 0; i < group->containers->len; i++)
    {
      SkerryContainer *container = group->containers->pdata[i];
      SkerryStatus status;
      gint64 started = skerry_docker_inspect (docker, container->id, &status);

      /* Podman calls a container "created" again after the computer has restarted. */
      if (status == SKERRY_STATUS_CREATED && started > 0)
        container->status = SKERRY_STATUS_EXITED;
      else if (status != SKERRY_STATUS_UNKNOWN)
        container->status = status;
    }
}

SkerryGroup *
skerry_docker_fetch_group (SkerryDocker *docker, SkerryGroupKey *key, GError **error)
{
  /* No one label finds an agent sandbox, since another program's main container need not name its group. */
  g_autofree char *label = key->kind == SKERRY_GROUP_COMMANDS
                               ? g_strconcat (SKERRY_LABEL_COMMAND_PROJECT "=", key->project, NULL)
                               : dup_label_filter (docker, key->kind);
  g_autoptr (JsonArray) containers = skerry_docker_list (docker, "containers", "label", label, NULL, error);
  g_autoptr (GHashTable) groups = skerry_group_table_new ();

  if (containers == NULL)
    return NULL;
  skerry_docker_parse_containers (containers, key->kind, groups);

  SkerryGroup *group = skerry_group_table_ensure (groups, key);

  if (key->kind == SKERRY_GROUP_COMMANDS)
    refresh_statuses (docker, group);
  return skerry_group_ref (group);
}
