/* What of a project goes into its dev container's build. */
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "workspace/devcontainer/skerry-devcontainer-reader.h"

typedef struct
{
  char *top;
  char *project;
  SkerryRules *rules;
} Fixture;

/* A text that starts with “->” makes a link. */
static void
put (Fixture *self, const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (self->project, name, NULL);
  g_autofree char *folder = g_path_get_dirname (path);

  g_mkdir_with_parents (folder, 0700);
  if (g_str_has_prefix (text, "->"))
    g_assert_no_errno (symlink (text + 2, path));
  else
    g_assert_true (g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
}

static void
set_up (Fixture *self, gconstpointer data)
{
  g_autofree char *made = g_dir_make_tmp ("build-files-XXXXXX", NULL);

  self->top = realpath (made, NULL);
  self->project = g_build_filename (self->top, "project", NULL);
  self->rules = skerry_rules_new ();
  put (self, ".devcontainer/devcontainer.json", "{\"build\": {\"dockerfile\": \"Dockerfile\", \"context\": \"..\"}}");
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  skerry_remove_tree (self->top);
  g_free (self->top);
  g_free (self->project);
  skerry_rules_unref (self->rules);
}

/* Each file of the context as PATH=CONTENT and each link as PATH->TARGET; or why there is no context. */
static char *
describe_context (Fixture *self)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);
  g_autoptr (SkerryProjectFiles) files = skerry_project_files_new (disk, self->project);
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryDevcontainerReading) reading = skerry_devcontainer_read_project (files, "", self->rules, &error);
  g_autoptr (GPtrArray) lines = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  if (reading == NULL)
    return g_strdup (error->message);
  for (guint i = 0; i < reading->snapshot->context->len; i++)
    {
      const SkerryBuildEntry *entry = reading->snapshot->context->pdata[i];
      gsize size = 0;
      const char *content = g_bytes_get_data (entry->content, &size) ?: "";

      if (!S_ISDIR (entry->mode))
        g_ptr_array_add (lines, g_strdup_printf ("%s%s%.*s", entry->path,
                                                 S_ISLNK (entry->mode)   ? "->"
                                                 : entry->mode & S_IXUSR ? "*="
                                                                         : "=",
                                                 (int) size, content));
    }
  g_ptr_array_sort (lines, skerry_compare_strings);
  return g_strjoinv (" ", (char **) lines->pdata);
}

static void
assert_context (Fixture *self, const char *expected)
{
  g_autofree char *context = describe_context (self);

  g_assert_cmpstr (context, ==, expected);
}

static void
test_secrets_stay_out (Fixture *self, gconstpointer data)
{
  put (self, ".devcontainer/Dockerfile", "FROM a\nCOPY . /all\nCOPY .env named outside config /named/");
  put (self, ".dockerignore", ".d*");
  put (self, "../beyond", "secret");
  put (self, ".env", "A=secret");
  put (self, "app/.env", "A=secret");
  put (self, ".git/config", "secret");
  put (self, "lib/.git", "gitdir: secret");
  put (self, "mine/notes", "secret");
  put (self, "data/big", "left out");
  put (self, "data/latest", "->big");
  put (self, "node_modules/a/index.js", "not for there");
  put (self, "app/main.c", "code");
  put (self, "app/same", "->main.c");
  put (self, "named", "->mine/notes");
  put (self, "outside", "->../beyond");
  put (self, "above", "->..");
  put (self, "config", "->.git/config");
  g_hash_table_insert (self->rules->hidden, g_strdup ("mine"), g_strdup ("stand-in"));
  skerry_rules_leave_out (self->rules, "data");

  assert_context (self, ".env= app/main.c=code app/same->../app/main.c mine/notes=stand-in named=stand-in");

  g_hash_table_insert (self->rules->hidden, g_strdup ("*file"), g_strdup (""));
  assert_context (self, ".devcontainer/Dockerfile is hidden from the agent, so no image is built from it.");
}

static gboolean
recipe_has (Fixture *self, const char *text)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);
  g_autoptr (SkerryProjectFiles) files = skerry_project_files_new (disk, self->project);

  skerry_project_files_set_hiding (files, self->rules);

  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryDevcontainerReading) reading = skerry_devcontainer_read_project (files, "", self->rules, &error);

  g_assert_no_error (error);
  g_assert_nonnull (reading);

  g_autofree char *recipe = skerry_json_print (reading->snapshot->recipe);

  return strstr (recipe, text) != NULL;
}

static void
test_hidden_variables_stay_out (Fixture *self, gconstpointer data)
{
  put (self, ".devcontainer/devcontainer.json", "{\"dockerComposeFile\": \"compose.yml\", \"service\": \"app\"}");
  put (self, ".devcontainer/compose.yml", "services: {app: {image: debian, env_file: ../mine/values}}");
  put (self, "mine/values", "COLOUR=green");
  g_assert_true (recipe_has (self, "green"));

  g_hash_table_insert (self->rules->hidden, g_strdup ("mine"), g_strdup (""));
  g_assert_false (recipe_has (self, "green"));
}

static void
test_only_what_is_copied (Fixture *self, gconstpointer data)
{
  put (self, ".devcontainer/Dockerfile", "FROM a\nARG D=src\nCOPY --chmod=755 *.sh /\nCOPY [\"./$D/a b\", \"/\"]");
  put (self, "run.sh", "1");
  put (self, "sub/other.sh", "2");
  put (self, "src/a b/c", "3");
  put (self, "src/d", "4");

  assert_context (self, "run.sh*=1 src/a b/c=3");
}

static void
test_dockerignore (Fixture *self, gconstpointer data)
{
  static const char *const names[] = { "a.log",       "s/a.log", "s/t/b.tmp", "docs/a",
                                       "docs/keep/b", "x.md",    "README.md", "s/c.pyc" };

  put (self, ".devcontainer/Dockerfile", "FROM a\nCOPY . .");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    put (self, names[i], "");
  put (self, ".dockerignore",
       "\xef\xbb\xbf# Why\r\n.d*\r\n*.log\r\n**/*.tmp\r\n/docs/\r\n!docs/keep\r\n*.md\r\n! README.md \r\n**.pyc");
  assert_context (self, "README.md= docs/keep/b= s/a.log=");

  put (self, ".devcontainer/Dockerfile.dockerignore", "*\n!x.md");
  assert_context (self, "x.md=");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/build-files/secrets-stay-out", Fixture, NULL, set_up, test_secrets_stay_out, tear_down);
  g_test_add ("/build-files/hidden-variables-stay-out", Fixture, NULL, set_up, test_hidden_variables_stay_out,
              tear_down);
  g_test_add ("/build-files/only-what-is-copied", Fixture, NULL, set_up, test_only_what_is_copied, tear_down);
  g_test_add ("/build-files/dockerignore", Fixture, NULL, set_up, test_dockerignore, tear_down);
  return g_test_run ();
}
