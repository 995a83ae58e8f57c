#include "stage.h"

#include "ui/common/style/skerry-style.h"

#define FRAMES 10

void
stage_init (int *argc, char ***argv)
{
  g_test_init (argc, argv, NULL);
  adw_init ();
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, NULL);
  skerry_style_install ();
}

void
stage_set_dark (gboolean dark)
{
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                      dark ? ADW_COLOR_SCHEME_FORCE_DARK : ADW_COLOR_SCHEME_FORCE_LIGHT);
}

static gboolean
count_frame (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  guint *frames = user_data;

  return ++*frames < FRAMES;
}

void
stage_settle (GtkWindow *window)
{
  guint frames = 0;

  gtk_widget_add_tick_callback (GTK_WIDGET (window), count_frame, &frames, NULL);
  while (frames < FRAMES)
    g_main_context_iteration (NULL, TRUE);
}

GtkWindow *
stage_show (GtkWidget *content, int width)
{
  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", content, NULL);
  GtkWindow *window = g_object_new (GTK_TYPE_WINDOW, "child", scroller, "default-width", width, "default-height", 700,
                                    "decorated", FALSE, NULL);

  gtk_window_present (window);
  stage_settle (window);
  return window;
}

GdkTexture *
stage_render (GtkWidget *widget, const char *name)
{
  g_autoptr (GdkPaintable) paintable = gtk_widget_paintable_new (widget);
  graphene_rect_t area = GRAPHENE_RECT_INIT (0, 0, gtk_widget_get_width (widget), gtk_widget_get_height (widget));
  GtkSnapshot *snapshot = gtk_snapshot_new ();

  gdk_paintable_snapshot (paintable, snapshot, area.size.width, area.size.height);

  g_autoptr (GskRenderNode) node = gtk_snapshot_free_to_node (snapshot);
  GdkTexture *texture =
      gsk_renderer_render_texture (gtk_native_get_renderer (gtk_widget_get_native (widget)), node, &area);
  g_autofree char *path = g_strdup_printf ("%s/screenshots/%s.png", g_getenv ("SKERRY_BUILD_DIR"), name);

  g_assert_true (gdk_texture_save_to_png (texture, path));
  return texture;
}
