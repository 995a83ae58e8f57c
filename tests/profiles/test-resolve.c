#include <sys/stat.h>

#include "base/skerry-program.h"
#include "base/skerry-thread.h"
#include "profiles/skerry-profiles.h"
#include "service/skerry-shared-types.h"

static SkerryServers *servers;
static SkerryStore *store;

/* Each has a keyring with nothing in memory, as after a restart. */
static SkerryProfiles *
start (void)
{
  g_autoptr (SkerryKeyring) keyring = skerry_keyring_new ();

  return skerry_profiles_new (store, keyring, servers);
}

static void
done_cb (GObject *source, GAsyncResult *result, gpointer done)
{
  g_autoptr (GError) error = NULL;

  skerry_profiles_finish (SKERRY_PROFILES (source), result, &error);
  g_assert_no_error (error);
  *(gboolean *) done = TRUE;
}

#define AWAIT(function, ...)                             \
  for (gboolean done = FALSE; !done;)                    \
    for (function (__VA_ARGS__, done_cb, &done); !done;) \
  g_main_context_iteration (NULL, TRUE)

static void
put (SkerryEnvSet *env_set, const char *name, const char *text, gboolean sensitive)
{
  g_autoptr (GBytes) value = g_bytes_new (text, strlen (text));
  SkerryEnvItemEdit edit = {
    *name == '/' ? SKERRY_ENV_ITEM_FILE : SKERRY_ENV_ITEM_VARIABLE, name, name, value, 0, sensitive
  };

  g_assert_true (skerry_env_set_put (env_set, &edit, NULL));
}

static void
put_own (SkerryProfiles *profiles, const char *owner, const char *name, const char *text)
{
  g_autoptr (SkerryEnvSet) own = skerry_profiles_load_env_set (profiles, owner);

  put (own, name, text, TRUE);
  g_assert_true (skerry_profiles_save_env_set (profiles, owner, NULL, own, NULL));
}

static void
clear_shared (SkerryProfiles *profiles)
{
  g_autoptr (SkerryProfileDraft) draft = skerry_profile_dup_draft (skerry_profiles_find (profiles, "general"));

  for (const char *const *name = (const char *[]){ "BOTH", "AWKWARD", "EMPTY", "PPID", NULL }; *name != NULL; name++)
    skerry_env_set_remove (draft->env_set, SKERRY_ENV_ITEM_VARIABLE, *name);
  skerry_env_set_remove (draft->env_set, SKERRY_ENV_ITEM_FILE, "/home/sandbox/.config/tool/key");
  AWAIT (skerry_profiles_save_async, profiles, draft);
}

static void
assert_masks (SkerrySecrets *secrets, const char *text, const char *expected)
{
  g_autofree char *masked = skerry_secrets_mask_text (secrets, text);

  g_assert_cmpstr (masked, ==, expected);
}

static guint
count_in_keyring (void)
{
  g_autofree char *output = NULL;

  g_spawn_command_line_sync ("sh -c 'secret-tool search --all owner supplies 2>&1 | grep -c ^label'", &output, NULL,
                             NULL, NULL);
  return (guint) g_ascii_strtoull (output, NULL, 10);
}

static void
test_shared_and_own (void)
{
  const char *awkward = "it's \"$HOME\" `id` \\\n;";
  g_autoptr (SkerryProfiles) profiles = start ();
  g_autoptr (SkerryProfileDraft) draft = skerry_profile_dup_draft (skerry_profiles_find (profiles, "general"));
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));

  put (draft->env_set, "BOTH", "shared-secret", TRUE);
  put (draft->env_set, "AWKWARD", awkward, FALSE);
  put (draft->env_set, "EMPTY", "", TRUE);
  put (draft->env_set, "PPID", "1", FALSE);
  put (draft->env_set, "/home/sandbox/.config/tool/key", "file-secret\n", TRUE);
  AWAIT (skerry_profiles_save_async, profiles, draft);
  put_own (profiles, "/project", "BOTH", "own-secret");

  g_autoptr (SkerryProfiles) later = start ();
  g_autoptr (SkerryResolvedEnv) set = skerry_profiles_resolve (later, "general", "/project", NULL, NULL, NULL);
  g_autofree char *script = g_strconcat ("set -e\n", g_bytes_get_data (skerry_resolved_env_get_script (set), NULL),
                                         "printenv AWKWARD BOTH EMPTY", NULL);
  g_autofree char *expected = g_strconcat (awkward, "\nown-secret\n\n", NULL);

  for (const char *const *shell = (const char *[]){ "dash", "bash", NULL }; *shell != NULL; shell++)
    {
      const char *command[] = { "env", "POSIXLY_CORRECT=1", *shell, "-c", script, NULL };
      g_autofree char *output = NULL;

      g_spawn_sync (NULL, (char **) command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, NULL, NULL);
      g_assert_cmpstr (output, ==, expected);
    }
  assert_masks (skerry_resolved_env_get_secrets (set), "own-secret file-secret it's",
                "[secret:BOTH] [secret:/home/sandbox/.config/tool/key] it's");

  g_autoptr (GString) listing = g_string_new (NULL);

  skerry_resolved_env_append_entries (set, entries, 7, 8);
  for (SkerryTarEntry *entry = (SkerryTarEntry *) entries->data;
       entry < (SkerryTarEntry *) entries->data + entries->len; entry++)
    g_string_append_printf (listing, "%o %u:%u %s\n", entry->mode, entry->uid, entry->gid, entry->path);
  g_assert_cmpstr (listing->str, ==,
                   "100600 7:8 opt/skerry/variables\n40755 7:8 home/sandbox\n40755 7:8 home/sandbox/.config\n"
                   "40755 7:8 home/sandbox/.config/tool\n100600 7:8 home/sandbox/.config/tool/key\n");

  /* The next tests share the database and the keyring. */
  g_assert_true (skerry_profiles_forget_owner (later, "/project", NULL));
  clear_shared (later);
}

static void
test_changed_since (void)
{
  g_autoptr (SkerryProfiles) profiles = start ();

  put_own (profiles, "/project", "TOKEN", "first");

  g_autoptr (SkerryResolvedEnv) set = skerry_profiles_resolve (profiles, "general", "/project", "job", NULL, NULL);

  put_own (profiles, "/project", "TOKEN", "first");

  g_autofree char *same = skerry_profiles_dup_fingerprint (profiles, "general", "/project");

  put_own (profiles, "/project", "TOKEN", "other");
  put_own (profiles, "/project", "TOKEN", "third");

  g_autofree char *changed = skerry_profiles_dup_fingerprint (profiles, "general", "/project");
  g_autoptr (SkerryProfiles) later = start ();
  g_autoptr (SkerrySecrets) held = skerry_profiles_lookup_secrets (later, "job", NULL, NULL);

  g_assert_cmpstr (same, ==, skerry_resolved_env_get_fingerprint (set));
  g_assert_cmpstr (changed, !=, same);
  assert_masks (held, "first", "[secret:TOKEN]");
  g_assert_cmpuint (count_in_keyring (), ==, 2);
  skerry_profiles_release (later, "job");
  g_assert_cmpuint (count_in_keyring (), ==, 1);
  g_assert_true (skerry_profiles_forget_owner (later, "/project", NULL));
  g_assert_cmpuint (count_in_keyring (), ==, 0);
}

static void
test_two_editors (void)
{
  g_autoptr (SkerryProfiles) profiles = start ();
  g_autoptr (SkerryEnvSet) on_screen = skerry_env_set_new ();

  put (on_screen, "MINE", "1", TRUE);
  put (on_screen, "SOON_GONE", "2", FALSE);
  AWAIT (skerry_profiles_save_env_set_async, profiles, "sandbox", "", on_screen);
  put_own (profiles, "sandbox", "THEIRS", "3");
  skerry_env_set_remove (on_screen, SKERRY_ENV_ITEM_VARIABLE, "SOON_GONE");
  AWAIT (skerry_profiles_save_env_set_async, profiles, "sandbox", "", on_screen);

  g_autoptr (SkerryResolvedEnv) set = skerry_profiles_resolve (profiles, NULL, "sandbox", NULL, NULL, NULL);

  g_assert_cmpstrv (skerry_resolved_env_get_environment (set), ((const char *[]){ "MINE=1", "THEIRS=3", NULL }));
}

static void
test_suggested_ids (void)
{
  const char *cases[][2] = { { "  Café — Data!", "cafe-data" },
                             { "General", "general-2" },
                             { "日本語", "profile" },
                             { "Fifteen letters and more", "fifteen-letters" } };
  g_autoptr (SkerryProfiles) profiles = start ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *id = skerry_profiles_suggest_id (profiles, cases[i][0]);

      g_assert_cmpstr (id, ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  skerry_shared_types_prepare ();

  g_autofree char *path = skerry_data_path ("skerry.db", NULL);
  g_autoptr (GSettings) settings = skerry_settings_new ();
  g_autoptr (SkerryEngine) engine = skerry_engine_new (settings);

  store = skerry_store_open (path, NULL);
  servers = skerry_servers_new (engine, store);
  g_test_add_func ("/resolve/shared-and-own", test_shared_and_own);
  g_test_add_func ("/resolve/changed-since", test_changed_since);
  g_test_add_func ("/resolve/two-editors", test_two_editors);
  g_test_add_func ("/resolve/suggested-ids", test_suggested_ids);

  int status = g_test_run ();

  skerry_servers_close (servers);
  skerry_threads_wait (10);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  return status;
}
