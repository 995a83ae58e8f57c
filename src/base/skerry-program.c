#include "config.h"
#include "directories.h"

#include "base/skerry-program.h"

#include <glib/gi18n.h>
#include <locale.h>

void
skerry_program_init (void)
{
  const char *build_dir = g_getenv ("SKERRY_BUILD_DIR");
  g_autofree char *folder = build_dir != NULL ? g_build_filename (build_dir, "po", NULL) : g_strdup (SKERRY_LOCALEDIR);

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, folder);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}

GSettings *
skerry_settings_new (void)
{
  const char *build_dir = g_getenv ("SKERRY_BUILD_DIR");
  g_autofree char *folder = build_dir != NULL ? g_build_filename (build_dir, "data", NULL)
                                              : g_build_filename (SKERRY_DATADIR, "glib-2.0", "schemas", NULL);
  /* The prefix need not be among XDG_DATA_DIRS. */
  g_autoptr (GSettingsSchemaSource) source =
      g_settings_schema_source_new_from_directory (folder, g_settings_schema_source_get_default (), TRUE, NULL);
  g_autoptr (GSettingsSchema) schema = source ? g_settings_schema_source_lookup (source, SKERRY_APP_ID, TRUE) : NULL;

  return schema != NULL ? g_settings_new_full (schema, NULL, NULL) : g_settings_new (SKERRY_APP_ID);
}
