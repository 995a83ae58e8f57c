#include <glib/gstdio.h>
#include <unistd.h>

#include "base/skerry-error.h"
#include "base/skerry-patch.h"
#include "base/skerry-paths.h"
#include "ui/editor/skerry-editors.h"

/* GIO leaves out an application whose program is missing, so each of these runs through env. */
static const char *const applications[][2] = {
  { "org.gnome.TextEditor", "Exec=env text %U\nCategories=Utility;TextEditor;\nMimeType=text/plain;" },
  { "com.visualstudio.code", "Exec=env flatpak run --file-forwarding code @@ %F @@\nCategories=TextEditor;IDE;" },
  { "jetbrains-idea", "Exec=env \"/opt/my idea/idea\" %u --100%% %i\nCategories=Development;IDE;" },
  { "dev.zed.Zed", "Exec=env zed\nCategories=TextEditor;" },
  { "vim", "Exec=env vim %F\nTerminal=true\nCategories=TextEditor;" },
  { "unknown", "Exec=env unknown %f\nCategories=TextEditor;" },
  { "in-a-shell", "Exec=env sh -c \"edit %f\"\nCategories=TextEditor;" },
  { "browser", "Exec=env browser %u\nCategories=WebBrowser;\nMimeType=text/plain;inode/directory;" },
};

static void
write_file (const char *folder, const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);

  g_mkdir_with_parents (parent, 0700);
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

static void
install_applications (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (applications); i++)
    {
      g_autofree char *name = g_strdup_printf ("applications/%s.desktop", applications[i][0]);
      g_autofree char *text =
          g_strdup_printf ("[Desktop Entry]\nType=Application\nName=%s\n%s\n", applications[i][0], applications[i][1]);

      write_file (g_get_user_data_dir (), name, text);
    }
  write_file (g_get_user_config_dir (), "mimeapps.list",
              "[Default Applications]\ntext/plain=org.gnome.TextEditor.desktop\n");
}

static void
assert_command (const char *id, const char *path, guint line, const char *expected)
{
  g_autoptr (GDesktopAppInfo) editor = skerry_editors_choose (id, NULL);
  g_auto (GStrv) words = skerry_editor_dup_file_command (editor, path, line);
  g_autofree char *command = g_strjoinv ("|", words + 1);

  g_assert_cmpstr (command, ==, expected);
}

static void
test_commands (void)
{
  install_applications ();

  g_autoptr (GPtrArray) editors = skerry_editors_list ();
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < editors->len; i++)
    g_string_append_printf (names, "%s ", g_app_info_get_name (editors->pdata[i]));
  g_assert_cmpstr (names->str, ==,
                   "com.visualstudio.code dev.zed.Zed jetbrains-idea org.gnome.TextEditor unknown vim ");

  assert_command ("", "/p/a b", 7, "flatpak|run|--file-forwarding|code|--goto|/p/a b:7");
  assert_command ("", "/p/a:1", 7, "flatpak|run|--file-forwarding|code|/p/a:1");
  assert_command ("jetbrains-idea.desktop", "/p/%f%%", 7, "/opt/my idea/idea|--line|7|/p/%f%%|--100%");
  assert_command ("dev.zed.Zed.desktop", "/p/$(a)", 7, "zed|/p/$(a):7");
  assert_command ("org.gnome.TextEditor.desktop", "/p/a", 7, "text|+7|/p/a");
  assert_command ("vim.desktop", "/p/a", 0, "vim|/p/a");
  assert_command ("unknown.desktop", "/p/a", 7, "unknown|/p/a");

  g_assert_null (skerry_editors_choose ("browser.desktop", NULL));
  g_assert_null (skerry_editor_dup_folder_command (editors->pdata[3], "/p", &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
}

static void
test_paths (void)
{
  static const char *const cases[][2] = {
    { "src/a.c", "/src/a.c" },
    { "/workspace/src/../src/a.c", "/src/a.c" },
    { "--wait", "/--wait" },
    { "inner/a.c", "/src/a.c" },
    { "outer/secret" },
    { "../secret" },
    { "/workspace/../secret" },
    { "/workspace-2/src/a.c" },
    { "/src/a.c" },
    { "src" },
    { "" },
    { "missing" },
  };
  g_autofree char *project = g_build_filename (g_get_home_dir (), "project", NULL);
  g_autofree char *inner = g_build_filename (project, "inner", NULL);
  g_autofree char *outer = g_build_filename (project, "outer", NULL);

  write_file (g_get_home_dir (), "secret", "");
  write_file (project, "src/a.c", "");
  write_file (project, "--wait", "");
  g_assert_no_errno (symlink ("src", inner));
  g_assert_no_errno (symlink ("..", outer));
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *found = skerry_editor_resolve_file (project, cases[i][0], &error);
      g_autofree char *expected = cases[i][1] != NULL ? g_strconcat (project, cases[i][1], NULL) : NULL;

      g_assert_cmpstr (found, ==, expected);
      g_assert_true ((found == NULL) == (error != NULL));
    }
  g_unlink (inner);
  g_unlink (outer);
}

static void
test_first_change (void)
{
  g_assert_cmpuint (skerry_patch_find_first_change ("--- a\n+++ b\n@@ -4,7 +5,8 @@ f ()\n a\n \n-b\n+c\n@@ -9 +9 @@\n"),
                    ==, 7);
  g_assert_cmpuint (skerry_patch_find_first_change ("@@ -0,0 +1 @@\n+a\n"), ==, 1);
  g_assert_cmpuint (skerry_patch_find_first_change ("@@ -1 +3 @@\n cut"), ==, 3);
  g_assert_cmpuint (skerry_patch_find_first_change ("+++ a\n+@@ -1 +3 @@\n"), ==, 0);
  g_assert_cmpuint (skerry_patch_find_first_change ("@@ -1 +99999999999 @@\n"), ==, 0);
}

int
main (int argc, char **argv)
{
  g_autofree char *home = g_dir_make_tmp ("editors-XXXXXX", NULL);
  int status;

  /* G_TEST_OPTION_ISOLATE_DIRS does this too, but leaks the names. */
  for (const char *const *name = (const char *const[]){ "HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_DATA_HOME",
                                                        "XDG_DATA_DIRS", NULL };
       *name != NULL; name++)
    g_setenv (*name, home, TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/editors/commands", test_commands);
  g_test_add_func ("/editors/paths", test_paths);
  g_test_add_func ("/editors/first-change", test_first_change);
  status = g_test_run ();
  skerry_remove_tree (home);
  return status;
}
