/* databases/ holds what released versions wrote, with paths and hosts replaced by neutral ones. Those files never
 * change: whatever reads records must go on reading these. */
#include "base/skerry-json.h"
#include "gateway/guard/skerry-host-rules.h"
#include "sandboxes/spec/skerry-record.h"
#include "sandboxes/spec/skerry-spec-json.h"

#define SHOP "36d68545-aa9b-4572-8bf0-7ae14954f8dd"

static SkerryStore *
open_copy (const char *name)
{
  g_autoptr (GFile) original = g_file_new_for_path (g_test_get_filename (G_TEST_DIST, "databases", name, NULL));
  g_autoptr (GFile) copy = g_file_new_for_path (name);
  g_autoptr (GError) error = NULL;

  g_file_copy (original, copy, G_FILE_COPY_OVERWRITE | G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, &error);
  g_assert_no_error (error);

  SkerryStore *store = skerry_store_open (name, &error);

  g_assert_no_error (error);
  g_assert_null (skerry_store_get_set_aside (store));
  return store;
}

/* Today's may have more members, at any depth. */
static void
assert_kept (JsonNode *stored, JsonNode *read, const char *path)
{
  JsonObject *object = skerry_json_as_object (stored);
  JsonArray *array = skerry_json_as_array (stored);
  g_autoptr (GList) members = object != NULL ? json_object_get_members (object) : NULL;

  if (read == NULL || JSON_NODE_TYPE (stored) != JSON_NODE_TYPE (read) ||
      skerry_json_length (array) != skerry_json_length (skerry_json_as_array (read)) ||
      (JSON_NODE_HOLDS_VALUE (stored) && !json_node_equal (stored, read)))
    g_error ("%s was stored as %s and read as %s", path, json_to_string (stored, FALSE),
             read != NULL ? json_to_string (read, FALSE) : "nothing");

  for (GList *member = members; member != NULL; member = member->next)
    {
      g_autofree char *inner = g_strconcat (path, ".", member->data, NULL);

      assert_kept (skerry_json_get (object, member->data), skerry_json_get (json_node_get_object (read), member->data),
                   inner);
    }
  for (guint i = 0; i < skerry_json_length (array); i++)
    assert_kept (json_array_get_element (array, i), json_array_get_element (json_node_get_array (read), i), path);
}

/* Format 1 listed the dependency folders beside the mounts of their volumes. Only the mounts are kept. */
static void
take_own_folders (JsonObject *stored, const SkerryRecord *record)
{
  g_auto (GStrv) folders = skerry_json_dup_strv (stored, "ownFolders");

  for (char **folder = folders; *folder != NULL; folder++)
    {
      g_autofree char *target = g_build_filename ("/workspace", *folder, NULL);
      gboolean is_mounted = FALSE;

      for (guint i = 0; i < record->mounts->len; i++)
        is_mounted |= g_str_equal (((SkerryMount *) record->mounts->pdata[i])->target, target);
      g_assert_true (is_mounted);
    }
  json_object_remove_member (stored, "ownFolders");
}

static void
assert_sandboxes (const char *name, guint count)
{
  g_autoptr (SkerryStore) store = open_copy (name);
  g_auto (GStrv) ids = skerry_store_dup_ids (store, SKERRY_RECORD_KIND);

  g_assert_cmpuint (g_strv_length (ids), ==, count);
  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (JsonNode) stored = skerry_json_object (skerry_store_dup (store, SKERRY_RECORD_KIND, *id));
      g_autoptr (SkerryRecord) record = skerry_record_from_json (json_node_get_object (stored), NULL);

      g_assert_nonnull (record);
      g_assert_true (skerry_spec_check (record->spec, NULL));

      g_autoptr (JsonNode) read = skerry_json_object (skerry_record_to_json (record));

      take_own_folders (json_node_get_object (stored), record);
      assert_kept (stored, read, *id);
    }
}

static void
test_sandboxes (void)
{
  assert_sandboxes ("sandboxes.db", 6);
  assert_sandboxes ("profiles.db", 1);
}

static void
test_wizard (void)
{
  g_autoptr (SkerryStore) store = open_copy ("sandboxes.db");
  g_autoptr (JsonNode) stored = skerry_json_object (skerry_store_dup (store, "wizard", "last"));
  g_autoptr (SkerrySpec) spec = skerry_spec_from_json (json_node_get_object (stored), NULL);
  g_autoptr (JsonNode) read = skerry_json_object (skerry_spec_to_json (spec));

  g_assert_cmpstr (spec->git_name, ==, "Zoë Example");
  assert_kept (stored, read, "wizard");
}

static void
assert_rules (SkerryStore *store, const char *scope, const char *expected)
{
  g_autoptr (SkerryHostRules) rules = skerry_host_rules_new (store, scope, NULL);
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (rules)); i++)
    {
      g_autoptr (SkerryHostRule) rule = g_list_model_get_item (G_LIST_MODEL (rules), i);

      g_string_append_printf (found, "%c%s ", skerry_host_rule_get_allow (rule) ? '+' : '-',
                              skerry_host_rule_get_pattern (rule));
    }
  g_assert_cmpstr (found->str, ==, expected);
}

static void
test_host_rules (void)
{
  g_autoptr (SkerryStore) store = open_copy ("sandboxes.db");

  assert_rules (store, SHOP, "+*.example.org +cdn.example.net:8443 -tracker.example.com ");
  assert_rules (store, SKERRY_HOST_RULES_ALL, "-*.ads.example.com +docs.example.org ");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/stored/sandboxes", test_sandboxes);
  g_test_add_func ("/stored/wizard", test_wizard);
  g_test_add_func ("/stored/host-rules", test_host_rules);
  return g_test_run ();
}
