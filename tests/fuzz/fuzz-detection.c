/* A range of versions; and the name of a project's one file, a line break, and its content. */
#include "fuzz.h"

#include <glib/gstdio.h>

#include "workspace/detect/skerry-detect.h"
#include "workspace/detect/skerry-version-range.h"

static gboolean
check_range (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autoptr (SkerryVersionRange) range = text != NULL ? skerry_version_range_parse (text, size % 3) : NULL;

  if (range == NULL)
    return FALSE;

  g_autofree char *chosen = skerry_version_range_choose (range, size % 2 ? "3.13" : "24 22");

  g_assert_true (skerry_version_range_has_series (range, chosen));
  g_assert_true (skerry_version_range_narrow (range, range));
  g_assert_true (skerry_version_range_has_series (range, chosen));
  return TRUE;
}

static gboolean
check_folder (const char *folder)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);
  g_autoptr (SkerryProjectFiles) files = skerry_project_files_new (disk, folder);
  g_autoptr (SkerryEnvironment) environment = skerry_environment_new ();
  g_autoptr (GHashTable) sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_auto (GStrv) problems = NULL;

  skerry_detect_environment (files, disk, environment, sources);

  /* Whatever is suggested can be created, and no word of the file is in a command. */
  g_assert_true (skerry_environment_check_versions (environment, NULL));
  g_assert_cmpuint (g_hash_table_size (sources), ==, g_hash_table_size (environment->versions));
  g_assert_null (strstr (environment->setup, "word"));
  g_assert_null (strstr (environment->check, "word"));
  problems = skerry_project_files_dup_problems (files);
  for (char **problem = problems; *problem != NULL; problem++)
    g_assert_true (g_utf8_validate (*problem, -1, NULL));
  return g_hash_table_size (sources) > 0;
}

static gboolean
check_project (const guint8 *data, gsize size)
{
  const guint8 *end = size > 0 ? memchr (data, '\n', MIN (size, 64)) : NULL;

  if (end == NULL)
    return FALSE;

  g_autofree char *name = g_strdelimit (g_strndup ((const char *) data, end - data), "/", '_');
  g_autofree char *made = g_dir_make_tmp ("skerry-fuzz-XXXXXX", NULL);
  g_autofree char *folder = realpath (made, NULL);
  g_autofree char *path = g_build_filename (folder, name, NULL);
  gboolean understood = g_file_set_contents_full (path, (const char *) end + 1, data + size - (end + 1),
                                                  G_FILE_SET_CONTENTS_NONE, 0600, NULL) &&
                        check_folder (folder);

  g_unlink (path);
  g_rmdir (folder);
  return understood;
}

const FuzzTarget fuzz_version_ranges = {
  "version-ranges",
  check_range,
  { "^5e20.19.0 || >=22.12.0 <23", ">=2.7, !=3.0.*, <=3.11", "~> 3.1.2-rc1", "16 - 21.x | ~8.1", "==999999.999999",
    "*" },
};

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a long file is several literals. */
const FuzzTarget fuzz_detection = {
  "detection",
  check_project,
  {
      "package.json\n{\"engines\":{\"node\":\">=18\"},\"packageManager\":\"yarn@4.1.0+word\",\"workspaces\":[\"word/"
      "*\"],"
      "\"scripts\":{\"test\":\"word\"}}",
      "pyproject.toml\n[project]\nrequires-python='>=3.9'\noptional-dependencies={word=[],test=['pytest']}\n[build-"
      "system]",
      "mise.toml\n[tools]\nnode=['lts/iron']\njava={version='zulu-17.1'}\nword='1'",
      ".tool-versions\npython 3.12.1 word\nruby ruby-3.3.0-p1 # word\n",
      "pom.xml\n<project><properties><java.version>${word}</java.version><word>1.8</word></properties></project>",
      "a.csproj\n<Project><PropertyGroup><TargetFrameworks>net8.0;word</TargetFrameworks></PropertyGroup></Project>",
      "a.sln\nProject(\"{1}\") = \"Test\", \"..\\word\\a.csproj\"",
      "build.gradle\nsourceCompatibility = JavaVersion.VERSION_17\njvmToolchain(21)",
      "Gemfile\nruby '>= 3.1', \"< 4\"\ngem 'pg', 'word'",
      "go.mod\nmodule word\ngo 1.22\ntoolchain go1.23.4\n",
  },
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
