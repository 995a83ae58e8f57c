#include "ui/common/style/skerry-style.h"

#include "ui/common/style/skerry-contrast.h"
#include "ui/compat/skerry-theme.h"

#define FEATURE_SHEETS "/io/github/skerry/Skerry/css/"
#define OWN_SHEETS "resource:///io/github/skerry/Skerry/style/"

/* The hardest backgrounds that coloured text stands on, in each style: about a selected row of the sidebar, and a
 * tinted banner or a card in a dialog. */
static const GdkRGBA darkest_light_background = { 0.81F, 0.81F, 0.81F, 1 };
static const GdkRGBA lightest_dark_background = { 0.32F, 0.32F, 0.32F, 1 };
/* A label draws its links as translucent as its text, which is 80% in the light style. This makes up for that. */
static const GdkRGBA light_link_background = { 0.68F, 0.68F, 0.68F, 1 };
/* A button's white label is this far from its background while the pointer lightens that. */
static const GdkRGBA label_under_pointer = { 0.91F, 0.91F, 0.91F, 1 };

/* What libadwaita's colours for text start from, in the light style and the dark one. */
static const char *const roles[][3] = {
  { "success", "#1b8553", "#8ff0a4" },
  { "warning", "#9c6e03", "#f8e45c" },
  { "error", "#c01c28", "#ff7b63" },
  { "destructive", "#c01c28", "#ff7b63" },
};

static void
define_color (GString *css, const char *role, const char *suffix, GdkRGBA color, const GdkRGBA *opposite)
{
  g_autofree char *name = g_strconcat (role, suffix, NULL);

  skerry_contrast_raise (&color, opposite);
  skerry_theme_append_color (css, name, &color);
}

static void
update_sheet (GtkCssProvider *provider)
{
  AdwStyleManager *manager = adw_style_manager_get_default ();
  gboolean is_dark = adw_style_manager_get_dark (manager);
  const GdkRGBA *background = is_dark ? &lightest_dark_background : &darkest_light_background;
  g_autoptr (GString) css = g_string_new (NULL);
  GdkRGBA color;

  /* With high contrast, libadwaita dims less than this would. */
  if (!adw_style_manager_get_high_contrast (manager))
    g_string_append (css, "@import url('" OWN_SHEETS "dimming.css');\n");
  g_string_append (css, "@import url('" OWN_SHEETS "contrast.css');\n");

  skerry_theme_get_accent (&color);
  define_color (css, "accent", "_color", color, background);
  define_color (css, "link", "_color", color, is_dark ? background : &light_link_background);
  define_color (css, "accent", "_bg_color", color, &label_under_pointer);
  for (gsize i = 0; i < G_N_ELEMENTS (roles); i++)
    if (gdk_rgba_parse (&color, roles[i][is_dark ? 2 : 1]))
      define_color (css, roles[i][0], "_color", color, background);
  if (gdk_rgba_parse (&color, is_dark ? "#c01c28" : "#e01b24"))
    define_color (css, "destructive", "_bg_color", color, &label_under_pointer);
  skerry_theme_load (provider, css->str);
}

static void
add_provider (GtkCssProvider *provider, guint priority)
{
  gtk_style_context_add_provider_for_display (gdk_display_get_default (), GTK_STYLE_PROVIDER (provider), priority);
}

void
skerry_style_install (void)
{
  static const char *const signals[] = { "notify::dark", "notify::high-contrast", "notify::accent-color" };
  g_auto (GStrv) names = g_resources_enumerate_children (FEATURE_SHEETS, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
  g_autoptr (GtkCssProvider) base = gtk_css_provider_new ();

  update_sheet (base);
  add_provider (base, GTK_STYLE_PROVIDER_PRIORITY_APPLICATION - 1);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect_object (adw_style_manager_get_default (), signals[i], G_CALLBACK (update_sheet), base,
                             G_CONNECT_SWAPPED);

  for (char **name = names; *name != NULL; name++)
    {
      g_autofree char *path = g_strconcat (FEATURE_SHEETS, *name, NULL);
      g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

      gtk_css_provider_load_from_resource (provider, path);
      add_provider (provider, GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    }
}
