/* What a sandbox gets of the files in the user's home, and which MCP servers are found there. */
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "sandboxes/mcp/skerry-mcp-offers.h"
#include "sandboxes/mcp/skerry-mcp-terms.h"
#include "sandboxes/operations/skerry-own-setup.h"
#include "sandboxes/spec/skerry-record.h"

/* Runs @script in a home that has the project "app", and gives a spec for that. */
static SkerrySpec *
make_home (const char *script)
{
  g_autofree char *whole =
      g_strconcat ("put () { mkdir -p \"$(dirname \"$1\")\"; printf \"$2\" >\"$1\"; }; mkdir app; ", script, NULL);
  g_autofree char *project = g_build_filename (g_get_home_dir (), "app", NULL);
  SkerrySpec *spec = skerry_spec_new ();
  int status = 1;

  skerry_remove_tree (g_get_home_dir ());
  g_mkdir_with_parents (g_get_home_dir (), 0700);
  g_spawn_sync (g_get_home_dir (), (char *[]){ "bash", "-ec", whole, NULL }, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                NULL, NULL, &status, NULL);
  g_assert_cmpint (status, ==, 0);
  skerry_take_string (&spec->project, realpath (project, NULL));
  return spec;
}

/* Compares the words in capitals that the sandbox gets. */
static void
assert_words (const SkerrySpec *spec, const char *expected)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);
  g_autoptr (SkerryOwnSetup) setup = skerry_own_setup_read (spec, disk);
  g_autoptr (GRegex) word = g_regex_new ("(?<=<)[A-Z]+(?=>)", 0, 0, NULL);
  g_autoptr (GString) words = g_string_new (NULL);

  for (guint i = 0; i < setup->entries->len; i++)
    {
      GBytes *content = g_array_index (setup->entries, SkerryTarEntry, i).content;
      g_autofree char *text =
          content != NULL ? g_strndup (g_bytes_get_data (content, NULL), g_bytes_get_size (content)) : NULL;
      g_autoptr (GMatchInfo) match = NULL;

      g_assert_null (strstr (text ?: "", "q7Lm2Xv9"));
      for (g_regex_match (word, text ?: "", 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL))
        {
          g_autofree char *found = g_match_info_fetch (match, 0);

          g_string_append_printf (words, "%s%s", words->len > 0 ? " " : "", found);
        }
    }
  g_assert_cmpstr (words->str, ==, expected);
}

static void
test_links_stay_in_a_skill (void)
{
  g_autoptr (SkerrySpec) spec = make_home (
      "put Documents/diary.md '<DIARY>'; s=$PWD/.claude/skills\n"
      "put $s/a/SKILL.md '<A>'; put $s/a/.git/config '<GIT>'; ln -s SKILL.md $s/a/again; ln -s .git/config $s/a/c\n"
      "ln -s $PWD/Documents $s/a/folder; ln -s $PWD/Documents/diary.md $s/a/file\n"
      "put dots/b/SKILL.md '<B>'; put dots/b/run '<RUN>'; mkdir $s/b; ln -s $PWD/dots/b/* $s/b\n"
      "put dots/c/SKILL.md '<C>'; ln -s $PWD/dots/c $s\n"
      "mkdir $s/d; ln -s $PWD/Documents/diary.md $s/d/SKILL.md");

  assert_words (spec, "A A B RUN C");
}

static void
test_links_stay_in_a_collection (void)
{
  g_autoptr (SkerrySpec) spec = make_home (
      "put Documents/diary.md '<DIARY>'; c=$PWD/.claude/commands\n"
      "put $c/cloned/a.md '<A>'; mkdir $c/cloned/.git; ln -s $PWD/Documents $c/cloned\n"
      "put team/b.md '<B>'; ln -s ../Documents/diary.md team; ln -s $PWD/team $c\n"
      "put dots/c.md '<C>'; mkdir $c/own; ln -s $PWD/dots/c.md $c/own\n"
      "put rules/d.md '<D> @~/Documents/diary.md'; mkdir .claude/rules; ln -s $PWD/rules .claude/rules/team");

  assert_words (spec, "A C B D");
}

static void
test_the_project_imports_only_what_the_sandbox_sees (void)
{
  g_autoptr (SkerrySpec) spec =
      make_home ("put Documents/diary.md '<DIARY>'; put app/open.md '<OPEN>'; put app/hidden.md '<HIDDEN>'\n"
                 "put app/mine.md '<MINE> @~/Documents/diary.md @open.md @hidden.md'\n"
                 "mkdir .claude; ln -s ../app/mine.md .claude/CLAUDE.md");

  g_hash_table_insert (spec->hidden, g_strdup ("hidden.md"), g_strdup (""));
  assert_words (spec, "MINE OPEN");
}

static void
test_a_writable_shared_folder_imports_only_from_itself (void)
{
  g_autoptr (SkerrySpec) spec = make_home ("put Documents/diary.md '<DIARY>'; put notes/open.md '<OPEN>'\n"
                                           "put notes/mine.md '<MINE> @~/Documents/diary.md @open.md'\n"
                                           "mkdir .claude; ln -s ../notes/mine.md .claude/CLAUDE.md");
  g_autofree char *notes = g_canonicalize_filename ("../notes", spec->project);

  skerry_shared_folders_add (spec->shared_folders, notes, TRUE);
  assert_words (spec, "MINE OPEN");
}

static void
test_wide_text_is_filtered (void)
{
  g_autoptr (SkerrySpec) spec =
      make_home ("put .claude/CLAUDE.md @wide.txt\n"
                 "printf '<WIDE>\\napi_key = tok-q7Lm2Xv9Rt4Bn8Kd3Wz6\\n' | iconv -t UTF-16 >.claude/wide.txt");

  assert_words (spec, "WIDE");
}

static void
test_an_older_record_brings_nothing_and_is_outdated (void)
{
  g_autoptr (JsonObject) object = skerry_json_parse_object ("{\"id\":\"a\",\"spec\":{\"name\":\"a\"}}", -1, NULL);
  g_autoptr (SkerryRecord) record = skerry_record_from_json (object, NULL);
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);
  g_autoptr (SkerryOwnSetup) setup = skerry_own_setup_read (record->spec, disk);

  g_assert_false (record->spec->bring_own_setup);
  g_assert_cmpstr (setup->fingerprint, !=, record->own_setup);
}

static void
test_each_programs_file (void)
{
  /* "`" stands for a double quote. */
  static const char *const cases[][3] = {
    { "opencode.jsonc",
      "{ // Both lines\n`mcp`: {`timeout`: {`startup`: 1}, `servers`: {`two`: {`type`: `local`, `command`: [`b`],},},\n"
      "`one`: {`type`: `remote`, `url`: `https://a.example/mcp`, `headers`: {`Authorization`: `Bearer {env:T}`}}}}",
      "two: b; one: https://a.example/mcp; " },
    { ".codex/config.toml",
      "[mcp_servers.a]\ncommand = `a`\nargs = [`-y`]\nenv_vars = [`ONE`, { name = `TWO` }]\n"
      "[mcp_servers.a.env]\nMODE = `x`\n"
      "[mcp_servers.b]\nurl = `https://b.example/mcp`\nbearer_token_env_var = `T`\nhttp_headers = { `X-Zone` = `e` }\n",
      "a: a -y\nMODE=x\nONE=${ONE}\nTWO=${TWO}; b: https://b.example/mcp\nX-Zone: e; " },
    { ".gemini/settings.json",
      "{`mcpServers`: {`a`: {`command`: `python`, `args`: [`-m`, `a`], `cwd`: `./a`, `env`: {`API_KEY`: `$MINE`}},\n"
      "`b`: {`httpUrl`: `https://b.example/mcp`, `timeout`: 5000}}}",
      "a: cd ./a\npython -m a\nAPI_KEY=${MINE}; b: https://b.example/mcp; " },
    { ".cursor/mcp.json",
      "{`mcpServers`: {`a`: {`command`: `python`, `env`: {`API_KEY`: `${env:K}`},\n"
      "`args`: [`${workspaceFolder}${/}a${pathSeparator}b`, `${workspaceFolderBasename}`]}}}",
      "a: python /workspace/a/b app\nAPI_KEY=${K}; " },
    { ".vscode/mcp.json",
      "\xef\xbb\xbf{`inputs`: [{`type`: `promptString`, `id`: `my-key`}],\r\n`servers`: {`a b`: {`type`: `stdio`,\r\n"
      "`command`: `npx`, `args`: [`a`], `env`: {`API_KEY`: `${input:my-key}`}}}}",
      "a-b: npx a\nAPI_KEY=${MY_KEY}; " },
  };
  g_autoptr (SkerrySpec) spec = make_home ("mkdir app/.{codex,gemini,cursor,vscode}");
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_build_filename (spec->project, cases[i][0], NULL);
      g_autofree char *text = g_strdelimit (g_strdup (cases[i][1]), "`", '"');
      g_autoptr (GString) found = g_string_new (NULL);

      g_assert_true (g_file_set_contents (path, text, -1, NULL));

      g_autoptr (SkerryMcpOffers) offers = skerry_mcp_offers_find (spec, disk);

      for (guint j = 0; j < offers->drafts->len; j++)
        {
          const SkerryMcpServer *server = ((SkerryMcpDraft *) offers->drafts->pdata[j])->server;
          g_autofree char *details = skerry_mcp_terms_dup_details (server);

          g_string_append_printf (found, "%s: %s; ", server->name, details);
        }
      g_assert_cmpstr (offers->problems->pdata[0], ==, NULL);
      g_assert_cmpstr (found->str, ==, cases[i][2]);
      unlink (path);
    }
}

int
main (int argc, char **argv)
{
  g_autofree char *home = g_dir_make_tmp ("own-files-XXXXXX", NULL);
  int status;

  /* G_TEST_OPTION_ISOLATE_DIRS does this too, but leaks the names. */
  g_setenv ("HOME", home, TRUE);
  g_unsetenv ("XDG_CONFIG_HOME");
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/own-files/skill", test_links_stay_in_a_skill);
  g_test_add_func ("/own-files/collection", test_links_stay_in_a_collection);
  g_test_add_func ("/own-files/project", test_the_project_imports_only_what_the_sandbox_sees);
  g_test_add_func ("/own-files/a-writable-shared-folder-imports-only-from-itself",
                   test_a_writable_shared_folder_imports_only_from_itself);
  g_test_add_func ("/own-files/wide-text", test_wide_text_is_filtered);
  g_test_add_func ("/own-files/older-record", test_an_older_record_brings_nothing_and_is_outdated);
  g_test_add_func ("/own-files/each-program", test_each_programs_file);
  status = g_test_run ();
  skerry_remove_tree (home);
  return status;
}
