#include "directories.h"

#include "ui/common/text/skerry-syntax.h"

#include <adwaita.h>

/* Names on fences that are neither GtkSourceView's ID nor a file extension. */
static const char *const aliases[][2] = {
  { "bash", "sh" },       { "shell", "sh" },      { "zsh", "sh" },         { "console", "sh" },
  { "javascript", "js" }, { "c++", "cpp" },       { "csharp", "c-sharp" }, { "python", "python3" },
  { "golang", "go" },     { "make", "makefile" }, { "tsx", "typescript" }, { "dockerfile", "docker" },
  { "jsonc", "json" },    { "py", "python3" },    { "cjs", "js" },         { "envrc", "sh" },
};

void
skerry_syntax_init (void)
{
  static gboolean is_ready;

  if (!is_ready)
    gtk_source_init ();
  is_ready = TRUE;
}

static GtkSourceLanguageManager *
get_languages (void)
{
  skerry_syntax_init ();
  return gtk_source_language_manager_get_default ();
}

static GtkSourceLanguage *
find_alias (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (aliases); i++)
    if (g_ascii_strcasecmp (name, aliases[i][0]) == 0)
      return gtk_source_language_manager_get_language (get_languages (), aliases[i][1]);
  return NULL;
}

GtkSourceLanguage *
skerry_syntax_guess_language (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  const char *dot = strrchr (name, '.');

  return find_alias (dot != NULL ? dot + 1 : name)
             ?: gtk_source_language_manager_guess_language (get_languages (), name, NULL);
}

GtkSourceLanguage *
skerry_syntax_find_language (const char *name)
{
  if (name == NULL || *name == '\0')
    return NULL;

  g_autofree char *id = g_ascii_strdown (name, -1);
  g_autofree char *file_name = strchr (name, '.') != NULL ? g_strdup (name) : g_strconcat ("a.", id, NULL);
  GtkSourceLanguage *language = find_alias (id) ?: gtk_source_language_manager_get_language (get_languages (), id);

  return language ?: skerry_syntax_guess_language (file_name);
}

GtkSourceStyleScheme *
skerry_syntax_get_scheme (void)
{
  static GtkSourceStyleSchemeManager *schemes;
  gboolean is_dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  if (schemes == NULL)
    {
      const char *build_dir = g_getenv ("SKERRY_BUILD_DIR");
      g_autofree char *folder = build_dir != NULL ? g_build_filename (build_dir, "data", "styles", NULL)
                                                  : g_build_filename (SKERRY_DATADIR, "skerry", "styles", NULL);

      schemes = gtk_source_style_scheme_manager_new ();
      gtk_source_style_scheme_manager_set_search_path (schemes, (const char *const[]){ folder, NULL });
    }
  return gtk_source_style_scheme_manager_get_scheme (schemes, is_dark ? "skerry-dark" : "skerry");
}
