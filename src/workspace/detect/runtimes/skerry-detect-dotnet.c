#include "base/skerry-json.h"
#include "workspace/detect/runtimes/skerry-detectors.h"

#define SOLUTIONS "*.slnx *.sln"
#define PROJECTS "*.csproj *.fsproj *.vbproj"
#define MAX_PROJECTS 64

/* What the projects of a solution have in common. */
typedef struct
{
  guint64 oldest; /* The major versions of the frameworks that they target. */
  guint64 newest;
  char *newest_version;
  char *newest_source;
  gboolean has_tests;
} Targets;

static void
request_sdk (SkerryDetection *detection)
{
  JsonObject *sdk = skerry_json_get_object (skerry_detection_read_object (detection, "global.json"), "sdk");
  const char *version = skerry_json_get_string (sdk, "version");
  g_autofree char *policy = g_ascii_strdown (skerry_json_get_string (sdk, "rollForward") ?: "", -1);
  const char *sign = g_str_has_suffix (policy, "major")     ? ">="
                     : g_str_has_suffix (policy, "minor")   ? "^"
                     : g_str_has_suffix (policy, "feature") ? "~"
                                                            : "";
  g_autofree char *range = version != NULL ? g_strconcat (sign, version, NULL) : NULL;

  skerry_detection_request (detection, "dotnet", SKERRY_REQUEST_OWN_FILE, range, SKERRY_RANGE_NPM, "global.json");
}

static void
add_framework (Targets *targets, const char *framework, const char *name)
{
  /* Not net48 or netstandard2.0, which any SDK compiles for. */
  g_autofree char *version = skerry_dup_match ("\\A\\s*net(?:coreapp)?(\\d+\\.\\d+)", framework);
  guint64 major = g_ascii_strtoull (version ?: "0", NULL, 10);

  if (major == 0)
    return;
  targets->oldest = MIN (targets->oldest, major);
  if (major <= targets->newest)
    return;
  targets->newest = major;
  g_free (targets->newest_version);
  g_free (targets->newest_source);
  targets->newest_version = g_steal_pointer (&version);
  targets->newest_source = g_strdup (name);
}

static void
read_project (SkerryDetection *detection, const char *name, Targets *targets)
{
  static const char *const elements[] = { "Project/PropertyGroup/TargetFramework",
                                          "Project/PropertyGroup/TargetFrameworks" };
  g_autofree char *lower = g_ascii_strdown (name, -1);
  const char *text = skerry_detection_read_text (detection, name);

  targets->has_tests |= strstr (lower, "test") != NULL || strstr (text, "Microsoft.NET.Test.Sdk") != NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++)
    {
      g_auto (GStrv) values = skerry_detection_read_xml (detection, name, elements[i]);
      g_autofree char *list = g_strjoinv (";", values);
      g_auto (GStrv) frameworks = g_strsplit (list, ";", MAX_PROJECTS);

      for (char **framework = frameworks; *framework != NULL; framework++)
        add_framework (targets, *framework, name);
    }
}

/* Both formats have each project's path between quotes. The first projects are enough to tell the framework. */
static void
read_solution (SkerryDetection *detection, const char *name, Targets *targets)
{
  g_autoptr (GRegex) project = g_regex_new ("\"([^\"\\n]+\\.(?:cs|fs|vb)proj)\"", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  const char *text = skerry_detection_read_text (detection, name);

  targets->has_tests = strstr (text, "Test") != NULL;
  g_regex_match (project, text, 0, &match);
  for (guint i = 0; i < MAX_PROJECTS && g_match_info_matches (match); i++, g_match_info_next (match, NULL))
    {
      g_autofree char *path = g_strdelimit (g_match_info_fetch (match, 1), "\\", '/');

      read_project (detection, path, targets);
    }
}

/* `dotnet` finds the file by itself unless there are several. */
static char *
dup_argument (SkerryDetection *detection, const char *name)
{
  g_autofree char *quoted = skerry_quote_word (name);

  for (const char *const *other = skerry_detection_list (detection, ""); *other != NULL; other++)
    if (!g_str_equal (*other, name) &&
        (g_str_has_suffix (*other, "proj") || g_str_has_suffix (*other, ".sln") || g_str_has_suffix (*other, ".slnx")))
      return g_strconcat (" ", quoted, NULL);
  return g_strdup ("");
}

gboolean
skerry_detect_dotnet (SkerryDetection *detection)
{
  const char *solution = skerry_detection_find (detection, SOLUTIONS);
  const char *name = solution ?: skerry_detection_find (detection, PROJECTS);
  Targets targets = { .oldest = G_MAXUINT64 };

  request_sdk (detection);
  if (solution != NULL)
    read_solution (detection, solution, &targets);
  else if (name != NULL)
    read_project (detection, name, &targets);
  read_project (detection, "Directory.Build.props", &targets);
  skerry_detection_request (detection, "dotnet", SKERRY_REQUEST_MANIFEST, targets.newest_version, SKERRY_RANGE_NPM,
                            targets.newest_source);
  g_free (targets.newest_version);
  g_free (targets.newest_source);
  if (name == NULL)
    return FALSE;

  g_autofree char *argument = dup_argument (detection, name);
  /* An SDK brings only its own runtime, on which the tests for older frameworks have to run too. */
  gboolean rolls_forward = targets.oldest < targets.newest || skerry_detection_has (detection, "global.json");

  skerry_detection_add_setup (detection, "dotnet restore%s", argument);
  if (targets.has_tests)
    skerry_detection_add_check (detection, "%sdotnet test%s", rolls_forward ? "DOTNET_ROLL_FORWARD=Major " : "",
                                argument);
  return solution != NULL;
}
