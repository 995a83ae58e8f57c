#include "config.h"

#include "workspace/checkpoints/skerry-risk.h"

#include "base/skerry-json.h"
#include "workspace/rules/skerry-hold.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#define MAX_MANIFEST_SIZE (1024 * 1024)

typedef struct
{
  const char *reason;
  /* In any folder, and in any case. Each also stands for all that is in it, and for a link in place of its folder. */
  const char *paths[20];
  /* If set, only a change to this member of the JSON file counts. */
  const char *member;
} Risk;

static const Risk risks[] = {
  { N_ ("Git on your computer runs hooks and the commands in its configuration"),
    { ".gitmodules", ".githooks", ".husky", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml",
      "lefthook-local.yml" } },
  { N_ ("Your shell may run this when you enter the folder"),
    { ".envrc", ".envrc.local", ".autoenv", "mise.toml", ".mise.toml", "mise.local.toml" } },
  { N_ ("Your editor may run commands from this file"),
    { ".vscode/tasks.json", ".vscode/launch.json", ".vscode/settings.json", ".vscode/mcp.json",
      ".idea/runConfigurations", ".idea/startup.xml", ".idea/watcherTasks.xml", ".zed/tasks.json", ".zed/settings.json",
      ".devcontainer", ".devcontainer.json", ".nvim.lua", ".exrc", ".dir-locals.el" } },
  { N_ ("A coding agent on your computer may run commands from this file"),
    { ".mcp.json", ".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".cursor/mcp.json",
      "opencode.json", "opencode.jsonc", ".opencode/plugin", ".opencode/plugins", ".opencode/opencode.json" } },
  { N_ ("Package scripts changed, and installing may run them"), { "package.json", "composer.json" }, "scripts" },
  { N_ ("A package manager runs this, or commands from it"),
    { ".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "binding.gyp", "setup.py", "build.rs", ".cargo/config",
      ".cargo/config.toml", "Gemfile" } },
  { N_ ("Continuous integration runs this when you push"),
    { ".github/workflows", ".github/actions", ".gitlab-ci.yml", ".circleci", ".forgejo/workflows", ".gitea/workflows",
      ".travis.yml", ".drone.yml", ".woodpecker", ".woodpecker.yml", ".buildkite", "Jenkinsfile", "azure-pipelines.yml",
      "bitbucket-pipelines.yml" } },
};

/* Whether one of the two is the other, or a folder above it. */
static gboolean
overlaps (const char *a, const char *b)
{
  for (; *a != '\0' && g_ascii_tolower (*a) == g_ascii_tolower (*b); a++)
    b++;
  return (*a == '\0' && (*b == '\0' || *b == '/')) || (*b == '\0' && *a == '/');
}

static const Risk *
find_risk (const char *path)
{
  static const Risk workspace = { N_ ("Your editor may run commands from this file") };

  for (const char *tail = path; tail != NULL; tail = strchr (tail, '/'))
    {
      tail += *tail == '/';
      for (guint i = 0; i < G_N_ELEMENTS (risks); i++)
        for (const char *const *risky = risks[i].paths; *risky != NULL; risky++)
          if (overlaps (tail, *risky))
            return &risks[i];
    }
  return g_str_has_suffix (path, ".code-workspace") ? &workspace : NULL;
}

/* The member as text, "" if there is none, and NULL if that cannot be told. */
static char *
read_member (GBytes *text, const char *member)
{
  if (text == NULL || g_bytes_get_size (text) > MAX_MANIFEST_SIZE)
    return NULL;
  if (g_bytes_get_size (text) == 0)
    return g_strdup ("");

  g_autoptr (JsonObject) manifest =
      skerry_json_parse_object (g_bytes_get_data (text, NULL), g_bytes_get_size (text), NULL);
  JsonNode *value = skerry_json_get (manifest, member);

  if (manifest == NULL)
    return NULL;
  return value != NULL ? json_to_string (value, FALSE) : g_strdup ("");
}

const char *
skerry_risk_judge (const char *path, guint32 mode, GBytes *before, GBytes *after)
{
  /* What is gone cannot run. */
  if (mode == 0 || S_ISDIR (mode))
    return NULL;

  const Risk *risk = find_risk (path);

  if (risk == NULL)
    return after != NULL || !S_ISLNK (mode) ? skerry_hold_find_reason (path, mode, after) : NULL;
  if (risk->member != NULL)
    {
      g_autofree char *old_value = read_member (before, risk->member);
      g_autofree char *new_value = read_member (after, risk->member);

      if (new_value != NULL && (new_value[0] == '\0' || g_strcmp0 (old_value, new_value) == 0))
        return NULL;
    }
  return _ (risk->reason);
}
