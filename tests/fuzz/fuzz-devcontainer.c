/* A project's Dockerfile; and its devcontainer.json, followed by a bar and its .dockerignore. */
#include "base/formats/skerry-formats.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "environment/devcontainer/skerry-build-file.h"
#include "fuzz.h"
#include "workspace/devcontainer/skerry-devcontainer-reader.h"

#define SECRET "value-that-is-hidden"

/* Whatever went in, each line that an engine gets is of a form that cannot reach this computer. */
static gboolean
check_dockerfile (const guint8 *data, gsize size)
{
  static const char safe_line[] = "^(FROM [A-Za-z0-9][^ $]* AS s-[0-9]+|(RUN|ARG|ENV|USER|WORKDIR|SHELL) [!-,.-~].*|"
                                  "COPY( --(chown|from)=[^ \"']+)* \\[.*\\]|"
                                  "ADD( --chown=[^ \"']+)? \\[\"context/.*\\])(?<!\\\\)$";
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);
  g_autofree char *text = skerry_text_decode (bytes);
  g_autoptr (SkerryBuildFile) file = skerry_build_file_parse (text, NULL, NULL, "s", NULL);

  if (file == NULL)
    return FALSE;

  g_autoptr (GHashTable) users = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *rendered = skerry_build_file_render (file, "", users);
  g_auto (GStrv) lines = g_strsplit (rendered, "\n", -1);

  for (char **line = lines; line[1] != NULL; line++)
    if (!g_regex_match_simple (safe_line, *line, G_REGEX_DOTALL | G_REGEX_RAW, 0))
      g_error ("Not a safe line: %s", *line);
  return TRUE;
}

const FuzzTarget fuzz_dockerfile = {
  "dockerfile",
  check_dockerfile,
  {
      "ARG A=a B=\"${A:-b}\"\nFROM $B:1 AS x\nARG A\nENV C=$A D='e f'\nFROM x\nCOPY --from=0 --chown=\"a\" /a /b\nUSER "
      "a\n",
      "FROM a\nRUN --network=host --mount=source=a,target=/b c \\\n # d\n e\nADD [\"a b\", \"c\"]\nWORKDIR /a\n",
      "FROM a\nSHELL [\"a\"]\nRUN <<E\n#!a\nE\nRUN a <<-\"F\"\n\tF\nCOPY --chmod=7 --link ../a* /\nENV A b c\n",
  },
};

static void
write_file (const char *folder, const char *name, const char *data, gssize size)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_assert_true (g_file_set_contents_full (path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static gboolean
check_project (const char *folder)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);
  g_autoptr (SkerryProjectFiles) files = skerry_project_files_new (disk, folder);
  g_autoptr (SkerryRules) rules = skerry_rules_new ();
  g_autoptr (SkerryDevcontainerReading) seen = skerry_devcontainer_read_project (files, "", NULL, NULL);

  if (seen == NULL)
    return FALSE;

  /* What is built is what was shown. */
  g_autoptr (SkerryDevcontainerReading) built = skerry_devcontainer_read_project (files, "", rules, NULL);

  g_assert_nonnull (built);
  g_assert_cmpstr (built->description->digest, ==, seen->description->digest);

  g_autofree char *recipe = skerry_json_print (built->snapshot->recipe);

  g_assert_null (strstr (recipe, SECRET));
  for (guint i = 0; i < built->snapshot->context->len; i++)
    {
      gsize size = 0;
      const char *content =
          g_bytes_get_data (((SkerryBuildEntry *) built->snapshot->context->pdata[i])->content, &size);

      g_assert_true (size == 0 || memmem (content, size, SECRET, strlen (SECRET)) == NULL);
    }
  return seen->description->used->len > 0;
}

static gboolean
check_config (const guint8 *data, gsize size)
{
  const char *text = size > 0 ? (const char *) data : "";
  const char *bar = memchr (text, '|', size);

  /* The formats have a target of their own, and a project's files are slow to write. */
  g_autoptr (JsonNode) node = skerry_json_parse (text, bar != NULL ? bar - text : (gssize) size, NULL);

  if (node == NULL)
    return FALSE;

  g_autofree char *folder = g_dir_make_tmp ("fuzz-devcontainer-XXXXXX", NULL);

  write_file (folder, ".devcontainer.json", text, bar != NULL ? bar - text : (gssize) size);
  if (bar != NULL)
    write_file (folder, ".dockerignore", bar + 1, text + size - bar - 1);
  write_file (folder, "D", "FROM a\nARG A\nCOPY . $A /", -1);
  write_file (folder, "c.yml", "services: {a: {image: a, env_file: .env, volumes: ['..:/w'], ports: ['1:2']}}", -1);
  write_file (folder, ".env", "A=" SECRET, -1);

  gboolean is_used = check_project (folder);

  skerry_remove_tree (folder);
  return is_used;
}

const FuzzTarget fuzz_devcontainer = {
  "devcontainer",
  check_config,
  {
      "{\"build\": {\"dockerfile\": \"D\", \"context\": \".\", \"args\": {\"A\": \".env\"}}}|**/a\n!\\.e*\n**b",
      "{\"image\": \"a\", \"features\": {\"a\": \"1\", \"./b\": {\"c\": true}}, \"appPort\": [1, \"2:3/tcp\"]}",
      "{\"remoteEnv\": {\"A\": \"${containerEnv:A:b}${}${env:A}\", \"B\": null}, \"workspaceFolder\": \"/a/b\"}",
      "{\"onCreateCommand\": {\"a\": \"b 'c'\", \"d\": [\"e f\"]}, \"workspaceMount\": \"src=/workspace,dst=/a\"}",
      "{\"dockerComposeFile\": [\"c.yml\"], \"service\": \"a\", \"runServices\": [], \"dockerFile\": \".env\"}",
  },
};
