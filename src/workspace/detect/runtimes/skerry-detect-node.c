#include "base/skerry-json.h"
#include "workspace/detect/runtimes/skerry-detectors.h"
#include "workspace/detect/skerry-native-modules.h"

#define MANIFEST "package.json"
#define MAX_MEMBERS 32

typedef struct
{
  const char *id;
  const char *lockfiles;
  const char *install_locked;
  const char *install;
  const char *test_members;
} Manager;

enum
{
  PNPM,
  YARN,
  BUN,
  NPM,
  YARN_MODERN,
};

/* npm's lockfile comes last, since it is the one that people leave behind by mistake. Without CI, pnpm wants a terminal
 * on which to ask before it replaces a node_modules that came from another computer. */
static const Manager managers[] = {
  [PNPM] = { "pnpm", "pnpm-lock.yaml", "CI=true pnpm install --frozen-lockfile", "CI=true pnpm install --no-lockfile",
             "pnpm --recursive test" },
  [YARN] = { "yarn", "yarn.lock", "yarn install --frozen-lockfile", "yarn install --no-lockfile",
             "npm test --workspaces --if-present" },
  [BUN] = { "bun", "bun.lock bun.lockb", "bun install --frozen-lockfile", "bun install --no-save",
            "bun run --filter '*' test" },
  [NPM] = { "npm", "npm-shrinkwrap.json package-lock.json", "npm ci", "npm install --no-package-lock",
            "npm test --workspaces --if-present" },
  [YARN_MODERN] = { "yarn", "yarn.lock", "yarn install --immutable", "yarn install",
                    "yarn workspaces foreach --all run test" },
};

/* These packages download a program from outside the registry while they are installed, which the guard would ask
 * about. */
static const struct
{
  const char *package;
  const char *variable;
} downloads[] = {
  { "prebuild-install", "npm_config_build_from_source=true" }, { "node-pre-gyp", "npm_config_build_from_source=true" },
  { "better-sqlite3", "npm_config_build_from_source=true" },   { "cypress", "CYPRESS_INSTALL_BINARY=0" },
  { "electron", "ELECTRON_SKIP_BINARY_DOWNLOAD=1" },           { "puppeteer", "PUPPETEER_SKIP_DOWNLOAD=1" },
};

/* The versions of a manager that read the format that its lockfile declares. */
static const struct
{
  const char *id;
  const char *format;
  const char *range;
} formats[] = {
  { "pnpm", "^lockfileVersion: ['\"]?(5)", "7" },
  { "pnpm", "^lockfileVersion: ['\"]?(6)", "8" },
  { "yarn", "^__metadata:\\n +version: ([456])$", "3" },
  { "yarn", "^(__metadata):", ">=4" },
};

/* A member of devEngines is one {name, version} or a list of them. */
static JsonObject *
get_dev_engine (JsonObject *manifest, const char *member)
{
  JsonObject *engines = skerry_json_get_object (manifest, "devEngines");

  return skerry_json_get_object (engines, member) ?: skerry_json_object_at (skerry_json_get_array (engines, member), 0);
}

static void
request_versions (SkerryDetection *detection, JsonObject *manifest, const char *id)
{
  const char *volta = skerry_json_get_string (skerry_json_get_object (manifest, "volta"), id);
  const char *engine = skerry_json_get_string (skerry_json_get_object (manifest, "engines"), id);
  JsonObject *dev_engines[] = { get_dev_engine (manifest, "runtime"), get_dev_engine (manifest, "packageManager") };

  skerry_detection_request (detection, id, SKERRY_REQUEST_VERSION_MANAGER, volta, SKERRY_RANGE_NPM, MANIFEST);
  for (gsize i = 0; i < G_N_ELEMENTS (dev_engines); i++)
    if (g_strcmp0 (skerry_json_get_string (dev_engines[i], "name"), id) == 0)
      skerry_detection_request (detection, id, SKERRY_REQUEST_MANIFEST,
                                skerry_json_get_string (dev_engines[i], "version"), SKERRY_RANGE_NPM, MANIFEST);
  /* Projects write such things as “please-use-pnpm” there. */
  if (engine != NULL && strpbrk (engine, G_CSET_DIGITS) != NULL)
    skerry_detection_request (detection, id, SKERRY_REQUEST_MANIFEST, engine, SKERRY_RANGE_NPM, MANIFEST);
}

static const Manager *
find_manager (SkerryDetection *detection, JsonObject *manifest)
{
  g_autofree char *declared = skerry_dup_match ("^\\^?(\\w+)", skerry_json_get_string (manifest, "packageManager"));
  const char *id = declared ?: skerry_json_get_string (get_dev_engine (manifest, "packageManager"), "name");

  for (int i = 0; i <= NPM; i++)
    if (g_strcmp0 (managers[i].id, id) == 0)
      return &managers[i];
  for (int i = 0; i <= NPM; i++)
    if (skerry_detection_find (detection, managers[i].lockfiles) != NULL)
      return &managers[i];
  if (skerry_detection_has (detection, "pnpm-workspace.yaml"))
    return &managers[PNPM];
  return &managers[skerry_detection_has (detection, "bunfig.toml") ? BUN : NPM];
}

/* Returns the row for the version that is asked for. */
static const Manager *
need_manager (SkerryDetection *detection, JsonObject *manifest, const Manager *manager, const char *lockfile)
{
  const char *locked = lockfile != NULL ? skerry_detection_read_lockfile (detection, lockfile) : "";
  g_autofree char *version = skerry_dup_match ("@(\\d[\\d.]*)", skerry_json_get_string (manifest, "packageManager"));
  gboolean is_classic = version == NULL || g_str_has_prefix (version, "1.");

  skerry_detection_need (detection, manager->id);
  skerry_detection_request (detection, manager->id, SKERRY_REQUEST_OWN_FILE, version, SKERRY_RANGE_NPM, MANIFEST);
  request_versions (detection, manifest, manager->id);

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autofree char *format =
          g_str_equal (formats[i].id, manager->id) ? skerry_dup_match (formats[i].format, locked) : NULL;

      if (format == NULL)
        continue;
      skerry_detection_request (detection, manager->id, SKERRY_REQUEST_INFERRED, formats[i].range, SKERRY_RANGE_NPM,
                                lockfile);
      is_classic = FALSE;
    }
  return manager == &managers[YARN] && !is_classic ? &managers[YARN_MODERN] : manager;
}

/* The names of the direct dependencies, and the lockfile, which has the indirect ones. */
static char *
dup_dependencies (SkerryDetection *detection, JsonObject *manifest, const char *lockfile)
{
  static const char *const members[] = { "dependencies", "devDependencies", "optionalDependencies" };
  GString *text = g_string_new (lockfile != NULL ? skerry_detection_read_lockfile (detection, lockfile) : NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    {
      JsonObject *packages = skerry_json_get_object (manifest, members[i]);
      g_autoptr (GList) names = packages != NULL ? json_object_get_members (packages) : NULL;

      for (GList *name = names; name != NULL; name = name->next)
        g_string_append_printf (text, "\n%s", (char *) name->data);
    }
  return g_string_free (text, FALSE);
}

static void
add_setup (SkerryDetection *detection, const char *command, const char *dependencies)
{
  g_autoptr (GString) variables = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (downloads); i++)
    if (skerry_mentions_package (dependencies, downloads[i].package) && !strstr (variables->str, downloads[i].variable))
      g_string_append_printf (variables, "%s ", downloads[i].variable);
  skerry_detection_add_setup (detection, "%s%s", variables->str, command);
}

/* The name of the script that runs the tests, or NULL. */
static const char *
find_test_script (JsonObject *manifest)
{
  JsonObject *scripts = skerry_json_get_object (manifest, "scripts");
  const char *test = skerry_json_get_string (scripts, "test") ?: "";
  /* `npm init` writes one that only fails. */
  gboolean has_test = *test != '\0' && strstr (test, "no test specified") == NULL;
  gboolean needs_browser = strstr (test, "playwright") != NULL || strstr (test, "cypress") != NULL;

  if ((!has_test || needs_browser) && skerry_json_get_string (scripts, "test:unit") != NULL)
    return "test:unit";
  return has_test ? "test" : NULL;
}

/* Whether @script hands over to a package in another folder, which then needs a set-up of its own. */
static gboolean
leaves_folder (JsonObject *manifest, const char *script)
{
  const char *command = skerry_json_get_string (skerry_json_get_object (manifest, "scripts"), script);

  return g_regex_match_simple ("\\bcd |--prefix|--cwd", command, 0, 0);
}

static GStrv
dup_workspace_patterns (SkerryDetection *detection, JsonObject *manifest)
{
  if (skerry_detection_has (detection, "pnpm-workspace.yaml"))
    return skerry_json_dup_strv (skerry_detection_read_object (detection, "pnpm-workspace.yaml"), "packages");
  if (skerry_json_get_object (manifest, "workspaces") != NULL)
    return skerry_json_dup_strv (skerry_json_get_object (manifest, "workspaces"), "packages");
  return skerry_json_dup_strv (manifest, "workspaces");
}

static gboolean
member_has_tests (SkerryDetection *detection, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, MANIFEST, NULL);

  return g_strcmp0 (find_test_script (skerry_detection_read_object (detection, path)), "test") == 0;
}

/* A workspace too large to look through is taken to have tests somewhere. */
static gboolean
members_have_tests (SkerryDetection *detection, GStrv patterns)
{
  guint count = 0;

  for (char **pattern = patterns; *pattern != NULL; pattern++)
    {
      const char *path = *pattern + (g_str_has_prefix (*pattern, "./") ? 2 : 0);
      g_autofree char *parent = skerry_dup_match ("\\A([^*]*/|)[^/*]*\\*", path);

      if (++count > MAX_MEMBERS || (parent == NULL && member_has_tests (detection, path, "")))
        return TRUE;
      if (parent != NULL)
        for (const char *const *name = skerry_detection_list (detection, parent); *name != NULL; name++)
          if (++count > MAX_MEMBERS || member_has_tests (detection, parent, *name))
            return TRUE;
    }
  return FALSE;
}

gboolean
skerry_detect_node (SkerryDetection *detection)
{
  JsonObject *manifest = skerry_detection_read_object (detection, MANIFEST);
  const Manager *manager = find_manager (detection, manifest);
  const char *lockfile = skerry_detection_find (detection, manager->lockfiles);
  g_autofree char *dependencies = dup_dependencies (detection, manifest, lockfile);
  g_auto (GStrv) members = dup_workspace_patterns (detection, manifest);
  const char *script = find_test_script (manifest);

  request_versions (detection, manifest, "node");
  if (manager != &managers[NPM])
    manager = need_manager (detection, manifest, manager, lockfile);
  skerry_detect_native_modules (detection, "node", dependencies);

  if (*dependencies != '\0' || members[0] != NULL)
    add_setup (detection, lockfile != NULL ? manager->install_locked : manager->install, dependencies);

  /* CI makes test runners run once instead of watching. `bun test` is Bun's own runner, not the script. */
  if (g_strcmp0 (script, "test") == 0 && manager != &managers[BUN])
    skerry_detection_add_check (detection, "CI=true %s test", manager->id);
  else if (script != NULL)
    skerry_detection_add_check (detection, "CI=true %s run %s", manager->id, script);
  else if (members_have_tests (detection, members))
    skerry_detection_add_check (detection, "CI=true %s", manager->test_members);
  else if (manager == &managers[BUN] && skerry_detection_find (detection, "test tests *.test.ts") != NULL)
    skerry_detection_add_check (detection, "bun test");

  return members[0] != NULL || (script != NULL && !leaves_folder (manifest, script));
}
