#include "sandboxes/skerry-group.h"

#include "base/skerry-json.h"
#include "runtime/skerry-labels.h"

static void
container_free (SkerryContainer *self)
{
  g_free (self->id);
  g_free (self->name);
  g_free (self->image);
  g_free (self->generation);
  g_free (self->service);
  json_object_unref (self->labels);
  g_free (self);
}

static GPtrArray *
group_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) container_free);
}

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

static SkerryContainer *
container_new (JsonObject *entry, JsonObject *labels)
{
  g_auto (GStrv) names = skerry_json_dup_strv (entry, "Names");
  const char *exit_status = strchr (skerry_json_get_string (entry, "Status") ?: "", '(');
  const char *service = skerry_json_get_string (labels, SKERRY_LABEL_SERVICE);
  SkerryContainer *self = g_new (SkerryContainer, 1);

  *self = (SkerryContainer){
    .id = g_strdup (skerry_json_get_string (entry, "Id") ?: ""),
    .name = g_strdup (names[0] != NULL ? names[0] + strspn (names[0], "/") : ""),
    .image = g_strdup (skerry_json_get_string (entry, "Image") ?: ""),
    .generation = g_strdup (skerry_json_get_string (labels, SKERRY_LABEL_GENERATION) ?: ""),
    .service = g_strdup (service),
    .status = parse_status (skerry_json_get_string (entry, "State")),
    .exit_status = exit_status != NULL ? (int) g_ascii_strtoll (exit_status + 1, NULL, 10) : 0,
    .created = skerry_json_get_int (entry, "Created", 0),
    .labels = json_object_ref (labels),
  };

  /* Another program's sidecar says only which group it is in. */
  if (service == NULL && skerry_json_get (labels, SKERRY_LABEL_GROUP) != NULL &&
      skerry_json_get (labels, SKERRY_LABEL_PROJECT) == NULL)
    self->service = g_strdup (self->name);
  return self;
}

/* An ID ends up in paths and addresses, and names records and keys. */
static gboolean
is_usable_id (const char *id)
{
  gsize length = id != NULL ? strspn (id, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_") : 0;

  return length > 0 && length <= SKERRY_MAX_NAME_LENGTH && id[length] == '\0' &&
         !g_str_equal (id, SKERRY_KEYRING_SAVED) && !g_str_equal (id, SKERRY_HOST_RULES_ALL);
}

static char *
dup_sandbox_id (const SkerryContainer *container)
{
  const char *own = skerry_json_get_string (container->labels, SKERRY_LABEL_ID);
  const char *group = skerry_json_get_string (container->labels, SKERRY_LABEL_GROUP);
  const char *id = container->service != NULL ? group ?: own : own ?: group;

  return is_usable_id (id) ? g_strdup (id) : g_strdup_printf ("c%.12s", container->id);
}

char *
skerry_groups_dup_path (void)
{
  g_autofree char *filter = skerry_docker_filter ("label", SKERRY_LABEL_MANAGER "=true");

  return g_strconcat ("/containers/json?all=1&filters=", filter, NULL);
}

GHashTable *
skerry_groups_parse (JsonNode *answer)
{
  GHashTable *groups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  JsonArray *entries = skerry_json_as_array (answer);

  for (guint i = 0; i < skerry_json_length (entries); i++)
    {
      JsonObject *entry = skerry_json_object_at (entries, i);
      JsonObject *labels = skerry_json_get_object (entry, "Labels");

      if (labels == NULL)
        continue;

      SkerryContainer *container = container_new (entry, labels);
      g_autofree char *id = dup_sandbox_id (container);

      if (!g_hash_table_contains (groups, id))
        g_hash_table_insert (groups, g_strdup (id), group_new ());
      g_ptr_array_add (g_hash_table_lookup (groups, id), container);
    }
  return groups;
}

GPtrArray *
skerry_group_fetch (SkerryDocker *docker, const char *sandbox_id, GError **error)
{
  g_autofree char *path = skerry_groups_dup_path ();
  g_autoptr (JsonNode) answer = skerry_docker_call (docker, "GET", path, NULL, NULL, error);

  if (answer == NULL)
    return NULL;

  g_autoptr (GHashTable) groups = skerry_groups_parse (answer);
  GPtrArray *group = g_hash_table_lookup (groups, sandbox_id);

  return group != NULL ? g_ptr_array_ref (group) : group_new ();
}

const SkerryContainer *
skerry_group_find (GPtrArray *group, const char *generation, const char *service)
{
  const SkerryContainer *newest = NULL;

  for (guint i = 0; group != NULL && i < group->len; i++)
    {
      const SkerryContainer *container = group->pdata[i];

      if ((generation == NULL || g_str_equal (container->generation, generation)) &&
          g_strcmp0 (container->service, service) == 0 && (newest == NULL || container->created > newest->created))
        newest = container;
    }
  return newest;
}

gboolean
skerry_container_is_up (const SkerryContainer *self)
{
  return self != NULL && (self->status == SKERRY_STATUS_RUNNING || self->status == SKERRY_STATUS_PAUSED ||
                          self->status == SKERRY_STATUS_RESTARTING);
}

gboolean
skerry_group_has_leftovers (GPtrArray *group, const char *generation)
{
  for (guint i = 0; group != NULL && i < group->len; i++)
    if (!g_str_equal (((SkerryContainer *) group->pdata[i])->generation, generation))
      return TRUE;
  return FALSE;
}

gint64
skerry_container_get_start_time (const char *id, SkerryDocker *docker, gboolean *running)
{
  g_autofree char *path = g_strdup_printf ("/containers/%s/json", id);
  g_autoptr (JsonNode) answer = skerry_docker_call (docker, "GET", path, NULL, NULL, NULL);
  JsonObject *state = skerry_json_get_object (skerry_json_as_object (answer), "State");
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (skerry_json_get_string (state, "StartedAt") ?: "", NULL);

  if (running != NULL)
    *running = skerry_json_get_boolean (state, "Running", FALSE);
  return time != NULL ? g_date_time_to_unix (time) * G_USEC_PER_SEC + g_date_time_get_microsecond (time) : 0;
}
