#include "config.h"

#include "workspace/rules/skerry-hold.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "workspace/rules/skerry-pattern.h"

#define MIN_OID_LENGTH 40

typedef struct
{
  const char *reason;
  /* In lower case, for any depth. Each also stands for all below it, and for a link in place of its folder. */
  const char *patterns[36];
  gboolean only_files; /* They say nothing of a folder with such a name. */
} Row;

static const Row rows[] = {
  { N_ ("Git on your computer runs this as a hook"),
    { ".githooks",
      ".git-hooks",
      ".husky",
      ".huskyrc*",
      "husky.config.*",
      ".pre-commit-config.y*ml",
      "prek.toml",
      "lefthook.*",
      ".lefthook*",
      "lefthook-local.*",
      ".config/lefthook*",
      ".overcommit.yml",
      ".simple-git-hooks*",
      "simple-git-hooks.*",
      ".lintstagedrc*",
      "lint-staged.config.*",
      ".cargo-husky",
      "captainhook.json",
      "grumphp.yml",
      "hk.pkl" } },
  /* Hooks by their own names, since core.hooksPath can name any folder and .git/hooks can have links. */
  { N_ ("Git on your computer runs this as a hook"),
    { "pre-commit",        "pre-merge-commit",   "prepare-commit-msg", "commit-msg",      "post-commit",
      "pre-rebase",        "post-checkout",      "post-merge",         "pre-push",        "post-rewrite",
      "pre-auto-gc",       "applypatch-msg",     "pre-applypatch",     "post-applypatch", "reference-transaction",
      "post-index-change", "fsmonitor-watchman", "pre-receive",        "post-receive",    "post-update" },
    .only_files = TRUE },
  { N_ ("Git on your computer may run commands from this file"),
    { ".gitconfig", "*.git/config", "*.git/config.worktree", "*.git/commondir", "*.git/hooks" } },
  { N_ ("Mercurial or Jujutsu on your computer may run commands from this file"),
    { ".hg/hgrc", ".sl/config", ".jj/repo/config.toml", ".jj/workspace-config.toml" } },
  { N_ ("Your shell may run this when you enter the folder"),
    { ".envrc", ".envrc.*", ".direnv", ".autoenv", ".autoenv.zsh", ".autoenv_leave.zsh", ".rvmrc", "mise.toml",
      ".mise.toml", "mise.*.toml", ".mise.*.toml", ".rtx.toml", "mise/config*.toml", "mise/conf.d",
      ".mise/config*.toml", ".mise/conf.d", ".config/mise", ".config/mise*.toml" } },
  { N_ ("Your editor may run commands from this file"),
    { ".vscode/tasks.json",
      ".vscode/launch.json",
      ".vscode/settings.json",
      ".vscode/mcp.json",
      "*.code-workspace",
      ".devcontainer.json",
      ".devcontainer/devcontainer.json",
      ".devcontainer/*/devcontainer.json",
      ".zed/tasks.json",
      ".zed/settings.json",
      ".zed/debug.json",
      ".helix/languages.toml",
      ".helix/config.toml",
      "*.sublime-project",
      ".idea/runconfigurations",
      ".idea/workspace.xml",
      ".idea/startup.xml",
      ".idea/watchertasks.xml",
      ".idea/tools",
      ".run/*.run.xml",
      ".nvim.lua",
      ".nvimrc",
      ".exrc",
      ".vimrc",
      ".lvimrc",
      ".lazy.lua",
      ".neoconf.json",
      ".vim/coc-settings.json",
      ".dir-locals.el",
      ".dir-locals-2.el",
      ".rprofile" } },
  { N_ ("A coding assistant on your computer may run commands from this file"),
    { ".mcp.json",
      ".claude/settings.json",
      ".claude/settings.local.json",
      ".claude/hooks",
      ".cursor/mcp.json",
      ".cursor/hooks.json",
      ".cursor/hooks",
      ".cursor/cli.json",
      ".codex/config.toml",
      ".codex/hooks.json",
      ".codex/rules",
      ".gemini/settings.json",
      ".gemini/hooks",
      ".qwen/settings.json",
      ".github/hooks",
      ".aider.conf.yml",
      "opencode.json",
      "opencode.jsonc",
      ".opencode/plugin",
      ".opencode/plugins",
      ".opencode/tool",
      ".opencode/tools",
      ".opencode/package.json",
      ".windsurf/hooks.json",
      ".roo/mcp.json",
      ".kilocode/mcp.json",
      ".kiro/hooks",
      ".kiro/settings",
      ".amazonq/mcp.json",
      ".continue/mcpservers",
      ".clinerules/hooks",
      ".junie/mcp",
      ".crush.json",
      "crush.json" } },
};

/* A link at ".vscode" would supply ".vscode/tasks.json" from a place that no row names. */
static gboolean
replaces_folder (const char *pattern, const char *path)
{
  for (const char *slash = strchr (pattern, '/'); slash != NULL; slash = strchr (slash + 1, '/'))
    {
      g_autofree char *folder = g_strndup (pattern, slash - pattern);

      if (skerry_pattern_match_anywhere (folder, path) == (gssize) strlen (path))
        return TRUE;
    }
  return FALSE;
}

static const Row *
find_row (const char *path, const char *name, gboolean is_link)
{
  gboolean is_start[256] = { ['*'] = TRUE };

  /* Most patterns are ruled out by their first character. */
  for (const char *c = path; *c != '\0'; c++)
    is_start[(guchar) *c] |= c == path || c[-1] == '/';

  for (const Row *row = rows; row < rows + G_N_ELEMENTS (rows); row++)
    for (const char *const *pattern = row->patterns; *pattern != NULL; pattern++)
      if (is_start[(guchar) * *pattern] &&
          (skerry_pattern_match_anywhere (*pattern, row->only_files ? name : path) >= 0 ||
           (is_link && replaces_folder (*pattern, path))))
        return row;
  return NULL;
}

/* Git takes any folder for a repository that has a valid HEAD, and then obeys the "config" beside it. */
static gboolean
is_valid_head (const char *text, gsize length, gboolean is_link)
{
  gsize digits = 0;

  if (is_link)
    return length >= 5 && memcmp (text, "refs/", 5) == 0;
  while (digits < MIN (length, MIN_OID_LENGTH) && g_ascii_isxdigit (text[digits]))
    digits++;
  return digits == MIN_OID_LENGTH || (length >= 4 && memcmp (text, "ref:", 4) == 0);
}

/* It is judged by its text alone. A ".." after a name leads anywhere once that name is a link, which it can become. */
static const char *
find_link_reason (const char *path, const char *target)
{
  g_auto (GStrv) names = g_strsplit (target, "/", -1);
  gboolean has_descended = FALSE;
  int depth = 0;

  for (const char *c = path; *c != '\0'; c++)
    depth += *c == '/';

  for (char **name = names; *name != NULL; name++)
    if (*target == '/' || (g_str_equal (*name, "..") && (has_descended || --depth < 0)))
      return _ ("This link may lead out of the project");
    else if (g_ascii_strcasecmp (*name, ".git") == 0)
      return _ ("This link leads into a repository’s own files");
    else
      has_descended |= **name != '\0' && !g_str_equal (*name, ".") && !g_str_equal (*name, "..");
  return NULL;
}

const char *
skerry_hold_find_reason (const char *path, guint32 mode, GBytes *content)
{
  g_autofree char *folded = skerry_pattern_fold (path);
  const char *name = strrchr (folded, '/') != NULL ? strrchr (folded, '/') + 1 : folded;
  const Row *row = find_row (folded, name, S_ISLNK (mode));
  gsize length = 0;
  const char *text = (content != NULL ? g_bytes_get_data (content, &length) : NULL) ?: "";

  if (row != NULL)
    return _ (row->reason);
  if (g_str_equal (name, "head") && (content == NULL || is_valid_head (text, length, S_ISLNK (mode))))
    return _ ("This would make its folder a repository, whose settings git on your computer obeys");
  if (!S_ISLNK (mode))
    return NULL;

  /* A target that is not known could be anything. */
  g_autofree char *target = content != NULL ? g_strndup (text, length) : g_strdup ("/");

  return find_link_reason (path, target);
}
