#include "ui/compat/skerry-theme.h"

void
skerry_theme_get_accent (GdkRGBA *color)
{
#if ADW_CHECK_VERSION(1, 6, 0)
  adw_accent_color_to_rgba (adw_style_manager_get_accent_color (adw_style_manager_get_default ()), color);
#else
  gdk_rgba_parse (color, "#3584e4");
#endif
}

void
skerry_theme_append_color (GString *css, const char *name, const GdkRGBA *color)
{
  g_autofree char *value = gdk_rgba_to_string (color);

  g_string_append_printf (css, "@define-color %s %s;\n", name, value);
#if ADW_CHECK_VERSION(1, 6, 0)
  g_autofree char *variable = g_strdelimit (g_strdup (name), "_", '-');

  /* Its own rules use variables, and those for text are not taken from the named colours. */
  g_string_append_printf (css, ":root { --%s: %s; }\n", variable, value);
#endif
}

void
skerry_theme_load (GtkCssProvider *provider, const char *css)
{
#if GTK_CHECK_VERSION(4, 12, 0)
  gtk_css_provider_load_from_string (provider, css);
#else
  gtk_css_provider_load_from_data (provider, css, -1);
#endif
}
