#include "ui/common/style/skerry-style.h"

#include "ui/common/style/skerry-contrast.h"
#include "ui/compat/skerry-theme.h"

#define FEATURE_SHEETS "/io/github/skerry/Skerry/css/"
#define OWN_SHEETS "resource:///io/github/skerry/Skerry/style/"

/* Greys that stand for the hardest backgrounds of coloured text, in the light style and the dark one: a selected row of
 * the sidebar, a tinted banner, a card in a dialog. */
#define HARDEST 0.80F, 0.32F
/* A button's white label is this far from its background while the pointer lightens that. */
#define LABEL_UNDER_POINTER 0.91F, 0.91F

/* Each starts from libadwaita's colour for the two styles, or else from the desktop's accent colour. */
static const struct
{
  const char *name;
  float opposite[2];
  const char *start[2];
} colors[] = {
  { "accent_color", { HARDEST } },
  { "accent_bg_color", { LABEL_UNDER_POINTER } },
  /* A label draws its links as translucent as its text, which is 80% in the light style. */
  { "link_color", { 0.68F, 0.32F } },
  { "success_color", { HARDEST }, { "#1b8553", "#8ff0a4" } },
  { "warning_color", { HARDEST }, { "#9c6e03", "#f8e45c" } },
  { "error_color", { HARDEST }, { "#c01c28", "#ff7b63" } },
  /* Since libadwaita 1.6, such a button tints its background with the colour of its label. */
  { "destructive_color", { 0.68F, 0.38F }, { "#c01c28", "#ff7b63" } },
  { "destructive_bg_color", { LABEL_UNDER_POINTER }, { "#e01b24", "#c01c28" } },
};

static void
update_sheet (GtkCssProvider *provider)
{
  AdwStyleManager *manager = adw_style_manager_get_default ();
  guint style = adw_style_manager_get_dark (manager) ? 1 : 0;
  g_autoptr (GString) css = g_string_new (NULL);

  /* With high contrast, libadwaita dims less than this would. */
  if (!adw_style_manager_get_high_contrast (manager))
    g_string_append (css, "@import url('" OWN_SHEETS "dimming.css');\n");
  g_string_append (css, "@import url('" OWN_SHEETS "contrast.css');\n");

  for (gsize i = 0; i < G_N_ELEMENTS (colors); i++)
    {
      float grey = colors[i].opposite[style];
      GdkRGBA color;

      if (colors[i].start[style] != NULL)
        gdk_rgba_parse (&color, colors[i].start[style]);
      else
        skerry_theme_get_accent (&color);
      skerry_contrast_raise (&color, &(GdkRGBA){ grey, grey, grey, 1 });
      skerry_theme_append_color (css, colors[i].name, &color);
    }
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
  g_autoptr (GtkCssProvider) features = gtk_css_provider_new ();
  g_autoptr (GString) css = g_string_new (NULL);

  update_sheet (base);
  add_provider (base, GTK_STYLE_PROVIDER_PRIORITY_APPLICATION - 1);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect_object (adw_style_manager_get_default (), signals[i], G_CALLBACK (update_sheet), base,
                             G_CONNECT_SWAPPED);

  /* They share a provider, since between providers the later rule wins even over a more specific one. */
  for (char **name = names; *name != NULL; name++)
    g_string_append_printf (css, "@import url('resource://" FEATURE_SHEETS "%s');\n", *name);
  skerry_theme_load (features, css->str);
  add_provider (features, GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}
