#include "config.h"

#include "workspace/checkpoints/skerry-risk.h"

#include "base/skerry-json.h"
#include "base/skerry-paths.h"

#include <glib/gi18n.h>

#define MAX_LINK_HOPS 40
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
    { ".git", ".gitmodules", ".githooks", ".husky", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml",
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

gboolean
skerry_risk_is_watched (const char *path)
{
  return find_risk (path) != NULL;
}

gboolean
skerry_risk_is_git_setting (const char *path)
{
  g_autofree char *rooted = g_strconcat ("/", path, NULL);
  const char *name = strrchr (rooted, '/') + 1;
  const char *const settings[] = { "config", "config.worktree", "commondir", "hooks", "modules", "worktrees", NULL };

  if (g_str_has_prefix (path, "refs/") || g_str_has_prefix (path, "logs/") || g_str_has_suffix (name, ".sample"))
    return FALSE;
  return g_strv_contains (settings, name) || strstr (rooted, "/hooks/") != NULL;
}

const char *
skerry_risk_describe_git (void)
{
  return _ (risks[0].reason);
}

/* Follows @path as the host would, through the links in @tree. */
static gboolean
leads_outside (SkerryObjects *objects, const char *project, SkerryNode *tree, const char *path)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new ();
  g_autoptr (GString) rest = g_string_new (path);
  guint hops = 0;

  g_ptr_array_add (folders, tree);
  while (rest->len > 0)
    {
      g_autofree char *name = g_strndup (rest->str, strcspn (rest->str, "/"));
      SkerryNode *node = skerry_node_get_child (folders->pdata[folders->len - 1], name);

      g_string_erase (rest, 0, MIN (strlen (name) + 1, rest->len));
      if (g_str_equal (name, ".."))
        {
          if (folders->len == 1)
            return TRUE;
          g_ptr_array_set_size (folders, folders->len - 1);
        }
      else if (skerry_node_has_content (node) && S_ISLNK (node->mode))
        {
          g_autoptr (GBytes) content = skerry_objects_read (objects, &node->oid, NULL);

          if (content == NULL || ++hops > MAX_LINK_HOPS)
            return content == NULL;
          g_string_prepend_c (rest, '/');
          g_string_prepend_len (rest, g_bytes_get_data (content, NULL), g_bytes_get_size (content));
          if (rest->str[0] != '/')
            continue;
          if (!skerry_path_is_within (rest->str, project))
            return TRUE;
          g_string_erase (rest, 0, strlen (project));
          g_ptr_array_set_size (folders, 1);
        }
      else if (name[0] != '\0' && !g_str_equal (name, "."))
        g_ptr_array_add (folders, node);
    }
  return FALSE;
}

/* The member as text, "" if there is none, and NULL if that cannot be told. */
static char *
read_member (SkerryObjects *objects, SkerryNode *node, const char *member)
{
  if (node == NULL)
    return g_strdup ("");
  if (!skerry_node_has_content (node) || !S_ISREG (node->mode) ||
      skerry_objects_get_size (objects, &node->oid) > MAX_MANIFEST_SIZE)
    return NULL;

  g_autoptr (GBytes) text = skerry_objects_read (objects, &node->oid, NULL);
  g_autoptr (JsonObject) manifest =
      text != NULL ? skerry_json_parse_object (g_bytes_get_data (text, NULL), g_bytes_get_size (text), NULL) : NULL;
  JsonNode *value = skerry_json_get (manifest, member);

  if (manifest == NULL)
    return NULL;
  return value != NULL ? json_to_string (value, FALSE) : g_strdup ("");
}

const char *
skerry_risk_judge (SkerryObjects *objects, const char *project, SkerryNode *tree, const char *path, SkerryNode *before,
                   SkerryNode *after)
{
  /* What is gone cannot run. */
  if (after == NULL || skerry_node_is_folder (after))
    return NULL;
  if (S_ISLNK (after->mode) && leads_outside (objects, project, tree, path))
    return _ ("This link points outside the project");

  const Risk *risk = find_risk (path);

  if (risk != NULL && risk->member != NULL)
    {
      g_autofree char *old_value = read_member (objects, before, risk->member);
      g_autofree char *new_value = read_member (objects, after, risk->member);

      if (new_value != NULL && (new_value[0] == '\0' || g_strcmp0 (old_value, new_value) == 0))
        return NULL;
    }
  return risk != NULL ? _ (risk->reason) : NULL;
}
