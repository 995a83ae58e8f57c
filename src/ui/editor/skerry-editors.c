#include "config.h"

#include "ui/editor/skerry-editors.h"

#include <glib/gi18n.h>
#include <stdlib.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"

/* Desktop files have no way to pass a line, so each family of editors has its own. */
typedef enum
{
  LINE_NONE,
  LINE_GOTO,   /* --goto PATH:LINE */
  LINE_COLON,  /* PATH:LINE */
  LINE_OPTION, /* --line LINE PATH */
  LINE_PLUS,   /* +LINE PATH */
} LineSyntax;

typedef struct
{
  const char *ids; /* A pattern for desktop IDs, as packages, Flatpaks and snaps have them. */
  LineSyntax line;
  gboolean opens_folders;
} Family;

static const Family families[] = {
  { "(com\\.visualstudio\\.|com\\.vscodium\\.)?(code|codium|vscodium|cursor|windsurf)([-_].*)?", LINE_GOTO, TRUE },
  { "dev\\.zed\\..*|zed|zeditor|sublime[-_]text.*|com\\.sublimetext\\..*|helix", LINE_COLON, TRUE },
  { "(com\\.)?jetbrains[-.].*|(intellij-idea|pycharm|webstorm|goland|clion|phpstorm|rubymine|rider|rustrover).*",
    LINE_OPTION, TRUE },
  { "org\\.kde\\.kate", LINE_OPTION, TRUE },
  { "org\\.kde\\.kwrite|geany|org\\.geany\\.geany|(org\\.xfce\\.)?mousepad", LINE_OPTION, FALSE },
  { "[gn]?vim|org\\.vim\\.vim|io\\.neovim\\.nvim|emacs|emacsclient|emacs-term|org\\.gnu\\.emacs", LINE_PLUS, TRUE },
  { "org\\.gnome\\.(texteditor|gedit)|gedit|pluma|xed|org\\.x\\.editor|micro|nano", LINE_PLUS, FALSE },
};

static const Family *
find_family (GAppInfo *editor)
{
  static const Family unknown = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    {
      g_autofree char *pattern = g_strconcat ("^(", families[i].ids, ")\\.desktop$", NULL);

      if (g_regex_match_simple (pattern, g_app_info_get_id (editor), G_REGEX_CASELESS, G_REGEX_MATCH_DEFAULT))
        return &families[i];
    }
  return &unknown;
}

static gboolean
lists (GAppInfo *app, const char *key, const char *value)
{
  g_auto (GStrv) values = g_desktop_app_info_get_string_list (G_DESKTOP_APP_INFO (app), key, NULL);

  return values != NULL && g_strv_contains ((const char *const *) values, value);
}

static gboolean
opens_folders (GAppInfo *editor)
{
  return find_family (editor)->opens_folders || lists (editor, G_KEY_FILE_DESKTOP_KEY_MIME_TYPE, "inode/directory");
}

static gboolean
is_file_code (const char *word)
{
  return g_strv_contains ((const char *const[]){ "%f", "%F", "%u", "%U", NULL }, word);
}

/* NULL if the file's name would be part of a word, which a shell may read as a command. */
static GStrv
split_command (GAppInfo *app)
{
  const char *line = g_app_info_get_commandline (app);
  g_auto (GStrv) words = NULL;

  if (line == NULL || !g_shell_parse_argv (line, NULL, &words, NULL))
    return NULL;
  for (char **word = words; *word != NULL; word++)
    if (!is_file_code (*word) && g_regex_match_simple ("%[fFuU]", *word, G_REGEX_RAW, G_REGEX_MATCH_DEFAULT))
      return NULL;
  return g_steal_pointer (&words);
}

static gboolean
is_editor (GAppInfo *app)
{
  g_auto (GStrv) words = split_command (app);

  return words != NULL && g_app_info_should_show (app) &&
         g_strcmp0 (g_app_info_get_id (app), "jetbrains-toolbox.desktop") != 0 &&
         (lists (app, G_KEY_FILE_DESKTOP_KEY_CATEGORIES, "TextEditor") || find_family (app)->ids != NULL ||
          (lists (app, G_KEY_FILE_DESKTOP_KEY_CATEGORIES, "IDE") && opens_folders (app)));
}

/* Lower is better. Many systems come with an editor for the terminal that the user never chose, and that GIO may
 * still give as the default. */
static int
rank (GAppInfo *editor, GAppInfo *for_text)
{
  gboolean is_default = for_text != NULL && g_app_info_equal (editor, for_text);

  if (g_desktop_app_info_get_boolean (G_DESKTOP_APP_INFO (editor), G_KEY_FILE_DESKTOP_KEY_TERMINAL))
    return 4;
  return (opens_folders (editor) ? 0 : 2) + (is_default ? 0 : 1);
}

static int
compare_editors (gconstpointer a, gconstpointer b, gpointer for_text)
{
  GAppInfo *first = *(GAppInfo **) a;
  GAppInfo *second = *(GAppInfo **) b;

  return rank (first, for_text) - rank (second, for_text)
             ?: g_utf8_collate (g_app_info_get_name (first), g_app_info_get_name (second));
}

GPtrArray *
skerry_editors_list (void)
{
  g_autolist (GAppInfo) apps = g_app_info_get_all ();
  g_autoptr (GAppInfo) for_text = g_app_info_get_default_for_type ("text/plain", FALSE);
  GPtrArray *editors = g_ptr_array_new_with_free_func (g_object_unref);

  for (GList *item = apps; item != NULL; item = item->next)
    if (is_editor (item->data))
      g_ptr_array_add (editors, g_object_ref (item->data));
  g_ptr_array_sort_with_data (editors, compare_editors, for_text);
  return editors;
}

GDesktopAppInfo *
skerry_editors_choose (const char *id, GError **error)
{
  g_autoptr (GPtrArray) editors = skerry_editors_list ();

  for (guint i = 0; i < editors->len; i++)
    if (*id == '\0' || g_str_equal (id, g_app_info_get_id (editors->pdata[i])))
      return g_object_ref (editors->pdata[i]);
  if (*id == '\0')
    skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("No text editor is installed."));
  else
    skerry_fail (error, SKERRY_ERROR_NOT_FOUND,
                 _ ("The editor “%s” is no longer installed. Choose another in Preferences."), id);
  return NULL;
}

char *
skerry_editor_resolve_file (const char *project, const char *path, GError **error)
{
  g_autofree char *inside = g_canonicalize_filename (path, SKERRY_WORKSPACE);
  g_autofree char *shown = g_utf8_make_valid (path, -1);

  if (!skerry_path_is_below (inside, SKERRY_WORKSPACE))
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is outside the project."), shown);
      return NULL;
    }

  g_autofree char *here = g_build_filename (project, inside + strlen (SKERRY_WORKSPACE), NULL);
  g_autofree char *real_project = realpath (project, NULL);
  g_autofree char *real = realpath (here, NULL);

  if (real == NULL || real_project == NULL)
    skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("“%s” is not in the project’s folder on this computer."), shown);
  else if (!skerry_path_is_within (real, real_project))
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is outside the project."), shown);
  else if (!g_file_test (real, G_FILE_TEST_IS_REGULAR))
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a file."), shown);
  else
    return g_steal_pointer (&real);
  return NULL;
}

/* The editor's own command, with @arguments where its files go. */
static GStrv
dup_command (GAppInfo *editor, const char **arguments)
{
  g_auto (GStrv) words = split_command (editor);
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();
  gboolean is_placed = FALSE;

  for (char **word = words; *word != NULL; word++)
    {
      /* Flatpak takes all between these two for files to export, and editors can read the project as it is. */
      gboolean is_mark = g_str_equal (*word, "@@") || g_str_equal (*word, "@@u");
      gboolean is_code = (*word)[0] == '%' && g_ascii_isalpha ((*word)[1]) && (*word)[2] == '\0';
      g_autoptr (GString) text = g_string_new (*word);

      g_string_replace (text, "%%", "%", 0);
      if (!is_mark && !is_code)
        g_strv_builder_add (command, text->str);
      if (is_file_code (*word) && !is_placed)
        g_strv_builder_addv (command, arguments);
      is_placed |= is_file_code (*word);
    }
  if (!is_placed)
    g_strv_builder_addv (command, arguments);
  return g_strv_builder_end (command);
}

GStrv
skerry_editor_dup_file_command (GDesktopAppInfo *editor, const char *path, guint line)
{
  g_return_val_if_fail (g_path_is_absolute (path), NULL);

  GAppInfo *app = G_APP_INFO (editor);
  g_autofree char *plus = g_strdup_printf ("+%u", line);
  g_autofree char *place = g_strdup_printf ("%s:%u", path, line);
  const char *arguments[][4] = {
    [LINE_NONE] = { path },       [LINE_GOTO] = { "--goto", place },
    [LINE_COLON] = { place },     [LINE_OPTION] = { "--line", plus + 1, path },
    [LINE_PLUS] = { plus, path },
  };
  /* With a colon of its own, the path could be split elsewhere, and then name a file that was not checked. */
  gboolean has_line = line > 0 && strchr (path, ':') == NULL;

  return dup_command (app, arguments[has_line ? find_family (app)->line : LINE_NONE]);
}

GStrv
skerry_editor_dup_folder_command (GDesktopAppInfo *editor, const char *path, GError **error)
{
  g_return_val_if_fail (g_path_is_absolute (path), NULL);

  if (opens_folders (G_APP_INFO (editor)))
    return dup_command (G_APP_INFO (editor), (const char *[]){ path, NULL });
  skerry_fail (error, SKERRY_ERROR_INVALID,
               _ ("%s opens files, but not a project’s folder. Choose another editor in Preferences."),
               g_app_info_get_name (G_APP_INFO (editor)));
  return NULL;
}
