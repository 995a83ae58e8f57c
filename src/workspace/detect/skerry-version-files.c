#include "workspace/detect/skerry-version-files.h"

#include "base/skerry-json.h"
#include "environment/skerry-catalog.h"

typedef struct
{
  const char *name;
  const char *value;
} Pair;

static const Pair own_files[] = {
  { ".nvmrc", "node" },        { ".node-version", "node" }, { ".python-version", "python" },
  { ".ruby-version", "ruby" }, { ".java-version", "java" }, { ".go-version", "go" },
  { ".php-version", "php" },   { ".zig-version", "zig" },   { ".zigversion", "zig" },
  { ".bun-version", "bun" },
};

/* In mise's own order of precedence. */
static const char *const mise_files[] = { "mise.local.toml",   ".mise.local.toml",        ".mise.toml",
                                          "mise.toml",         ".mise/config.toml",       "mise/config.toml",
                                          ".config/mise.toml", ".config/mise/config.toml" };

static const Pair plugin_names[] = {
  { "nodejs", "node" },
  { "golang", "go" },
  { "dotnet-core", "dotnet" },
  { "github-cli", "gh" },
};

static const Pair node_releases[] = {
  { "lts/dubnium", "10" },  { "lts/erbium", "12" }, { "lts/fermium", "14" }, { "lts/gallium", "16" },
  { "lts/hydrogen", "18" }, { "lts/iron", "20" },   { "lts/jod", "22" },     { "lts/krypton", "24" },
};

/* These leave the choice open. */
static const char *const any_version[] = { "latest", "stable", "current", "system", "default",
                                           "node",   "lts",    "lts/*",   NULL };

static const char *
look_up (const Pair *pairs, gsize count, const char *name)
{
  for (gsize i = 0; i < count; i++)
    if (g_str_equal (pairs[i].name, name))
      return pairs[i].value;
  return NULL;
}

/* Only the first number, since each vendor has its own way with the rest. */
static char *
dup_java_version (const char *text)
{
  return skerry_dup_match ("(?:java|\\.r)(\\d+)", text)
             ?: skerry_dup_match ("^(?:[a-z][a-z0-9_]*-)*(?:1\\.)?(\\d+)", text);
}

void
skerry_request_pinned_version (SkerryDetection *detection, const char *id, SkerryRequestKind kind, const char *text,
                               const char *name)
{
  g_autofree char *lower = g_strstrip (g_ascii_strdown (text ?: "", -1));

  if (g_strv_contains (any_version, lower))
    return;

  g_autofree char *version =
      g_str_equal (id, "java")
          ? dup_java_version (lower)
          : skerry_dup_match ("^(?:prefix:|ruby-|c?python[-@]?|go)?(\\d+(?:\\.\\d+){0,2})\\S*$", lower);

  skerry_detection_request (detection, id, kind,
                            version ?: look_up (node_releases, G_N_ELEMENTS (node_releases), lower) ?: text,
                            SKERRY_RANGE_NPM, name);
}

/* @seen has the rows that the file @name has named before, since the first mention counts. */
static void
request_tool (SkerryDetection *detection, const char *plugin, const char *version, const char *name, GHashTable *seen)
{
  /* mise may name where a tool comes from, as in “core:node” and “npm:pnpm”. */
  const char *tool = strchr (plugin, ':') != NULL ? strchr (plugin, ':') + 1 : plugin;
  const SkerryTechnology *row = skerry_catalog_find (look_up (plugin_names, G_N_ELEMENTS (plugin_names), tool) ?: tool);

  if (row == NULL || row->kind == SKERRY_TECHNOLOGY_SERVICE || !g_hash_table_add (seen, (gpointer) row))
    return;
  skerry_detection_need (detection, row->id);
  if (row->default_version != NULL)
    skerry_request_pinned_version (detection, row->id, SKERRY_REQUEST_VERSION_MANAGER, version, name);
}

static void
read_mise_file (SkerryDetection *detection, const char *name)
{
  JsonObject *tools = skerry_json_get_object (skerry_detection_read_object (detection, name), "tools");
  g_autoptr (GList) plugins = tools != NULL ? json_object_get_members (tools) : NULL;
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (GList *plugin = plugins; plugin != NULL; plugin = plugin->next)
    {
      JsonNode *version = skerry_json_get (tools, plugin->data);

      /* Of several, the first is the one on the path. */
      if (skerry_json_length (skerry_json_as_array (version)) > 0)
        version = json_array_get_element (skerry_json_as_array (version), 0);
      if (skerry_json_as_object (version) != NULL)
        version = skerry_json_get (skerry_json_as_object (version), "version");
      request_tool (detection, plugin->data, skerry_json_as_string (version), name, seen);
    }
}

/* Its lines are “TOOL VERSION…” for asdf, and “TOOL=VERSION” for SDKMAN!. */
static void
read_tool_lines (SkerryDetection *detection, const char *name)
{
  /* Raw, or each match would check the rest of the text for UTF-8 again. */
  g_autoptr (GRegex) line = g_regex_new ("^\\h*([\\w:-]+)[\\h=]+([^\\s#]+)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  g_regex_match (line, skerry_detection_read_text (detection, name), 0, &match);
  for (; g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      g_autofree char *plugin = g_match_info_fetch (match, 1);
      g_autofree char *bytes = g_match_info_fetch (match, 2);
      g_autofree char *version = g_utf8_make_valid (bytes, -1);

      request_tool (detection, plugin, version, name, seen);
    }
}

void
skerry_detect_version_files (SkerryDetection *detection)
{
  for (const Pair *file = own_files; file < own_files + G_N_ELEMENTS (own_files); file++)
    if (skerry_detection_has (detection, file->name))
      {
        g_autofree char *line =
            skerry_dup_match ("^\\h*[\"']?([^\\s#\"'][^\\n#\"']*)", skerry_detection_read_text (detection, file->name));

        skerry_detection_need (detection, file->value);
        skerry_request_pinned_version (detection, file->value, SKERRY_REQUEST_OWN_FILE, line, file->name);
      }

  for (gsize i = 0; i < G_N_ELEMENTS (mise_files); i++)
    read_mise_file (detection, mise_files[i]);
  if (skerry_detection_has (detection, ".tool-versions"))
    read_tool_lines (detection, ".tool-versions");
  if (skerry_detection_has (detection, ".sdkmanrc"))
    read_tool_lines (detection, ".sdkmanrc");
}
