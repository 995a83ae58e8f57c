#include "config.h"

#include "ui/chat/transcript/skerry-thumbnail.h"

#include <glib/gi18n.h>

#include "base/skerry-thread.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"

#define TRANSCRIPT_SIDE 200
#define OPENED_SIDE 1600
/* For screens with small pixels. */
#define SHARPNESS 2
/* A small file can describe an image that fills the memory. */
#define MAX_PIXELS (50 * 1000 * 1000)

struct _SkerryThumbnail
{
  GtkButton parent_instance;

  /* None of these changes, so workers read them. */
  char *name;
  char *mime;
  GBytes *content;
  gboolean is_base64;
  int side;
};

G_DEFINE_FINAL_TYPE (SkerryThumbnail, skerry_thumbnail, GTK_TYPE_BUTTON)

static void
size_prepared_cb (GdkPixbufLoader *loader, int width, int height, gpointer side)
{
  double scale = MIN (1, (double) GPOINTER_TO_INT (side) / MAX (width, height));

  /* A size of zero ends the loading. */
  if ((gint64) width * height > MAX_PIXELS)
    gdk_pixbuf_loader_set_size (loader, 0, 0);
  else
    gdk_pixbuf_loader_set_size (loader, MAX (1, (int) (width * scale)), MAX (1, (int) (height * scale)));
}

/* The type is named, so that content from a sandbox cannot choose among all the decoders that are installed. */
static void
decode_in_thread (GTask *task, gpointer source, gpointer side, GCancellable *cancellable)
{
  SkerryThumbnail *self = source;
  gsize size;
  const guchar *data = g_bytes_get_data (self->content, &size);
  g_autofree guchar *decoded = self->is_base64 ? g_base64_decode ((const char *) data, &size) : NULL;
  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_mime_type (self->mime, NULL);
  GdkPixbuf *pixbuf = NULL;

  if (loader != NULL)
    {
      g_signal_connect (loader, "size-prepared", G_CALLBACK (size_prepared_cb), side);
      gboolean is_whole = gdk_pixbuf_loader_write (loader, decoded ?: data, size, NULL);

      if (gdk_pixbuf_loader_close (loader, NULL) && is_whole)
        pixbuf = gdk_pixbuf_loader_get_pixbuf (loader);
    }
  g_task_return_pointer (task, pixbuf != NULL ? gdk_pixbuf_apply_embedded_orientation (pixbuf) : NULL, g_object_unref);
}

static void
decode_async (SkerryThumbnail *self, int side, GAsyncReadyCallback callback)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, NULL);

  g_task_set_task_data (task, GINT_TO_POINTER (side), NULL);
  skerry_task_run_in_thread (task, decode_in_thread);
}

static GdkTexture *
decode_finish (GAsyncResult *result)
{
  g_autoptr (GdkPixbuf) pixbuf = g_task_propagate_pointer (G_TASK (result), NULL);

  return pixbuf != NULL ? gdk_texture_new_for_pixbuf (pixbuf) : NULL;
}

static void
decoded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryThumbnail *self = SKERRY_THUMBNAIL (source);
  g_autoptr (GdkTexture) texture = decode_finish (result);

  if (texture == NULL || gtk_widget_get_parent (GTK_WIDGET (self)) == NULL)
    return;

  float width = (float) gdk_texture_get_width (texture);
  float height = (float) gdk_texture_get_height (texture);
  float scale = MIN (1, (float) self->side / MAX (width, height));
  graphene_rect_t area = GRAPHENE_RECT_INIT (0, 0, MAX (1, width * scale), MAX (1, height * scale));
  GtkSnapshot *snapshot = gtk_snapshot_new ();

  gtk_snapshot_append_texture (snapshot, texture, &area);

  g_autoptr (GdkPaintable) scaled = gtk_snapshot_free_to_paintable (snapshot, &area.size);

  gtk_button_set_child (GTK_BUTTON (self), g_object_new (GTK_TYPE_PICTURE, "paintable", scaled, "can-shrink", FALSE,
                                                         "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, NULL));
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
}

static void
opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryThumbnail *self = SKERRY_THUMBNAIL (source);
  g_autoptr (GdkTexture) texture = decode_finish (result);

  if (texture != NULL && gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    skerry_dialog_present (GTK_WIDGET (self), self->name,
                           g_object_new (GTK_TYPE_PICTURE, "paintable", texture, "alternative-text", self->name,
                                         "content-fit", GTK_CONTENT_FIT_SCALE_DOWN, "vexpand", TRUE, NULL),
                           900, 700);
}

static void
skerry_thumbnail_clicked (GtkButton *button)
{
  decode_async (SKERRY_THUMBNAIL (button), OPENED_SIDE, opened_cb);
}

static void
skerry_thumbnail_finalize (GObject *object)
{
  SkerryThumbnail *self = SKERRY_THUMBNAIL (object);

  g_free (self->name);
  g_free (self->mime);
  g_bytes_unref (self->content);
  G_OBJECT_CLASS (skerry_thumbnail_parent_class)->finalize (object);
}

static void
skerry_thumbnail_class_init (SkerryThumbnailClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_thumbnail_finalize;
  GTK_BUTTON_CLASS (klass)->clicked = skerry_thumbnail_clicked;
}

static void
skerry_thumbnail_init (SkerryThumbnail *self)
{
  g_object_set (self, "visible", FALSE, "has-frame", FALSE, "overflow", GTK_OVERFLOW_HIDDEN, "halign", GTK_ALIGN_START,
                "valign", GTK_ALIGN_CENTER, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "thumbnail");
}

static GtkWidget *
thumbnail_new (const char *name, const char *mime, GBytes *content, gboolean is_base64, int side)
{
  static const char *const types[] = { "image/png", "image/jpeg", "image/gif", "image/webp", NULL };

  if (content == NULL || !g_strv_contains (types, mime))
    return NULL;

  SkerryThumbnail *self = g_object_new (SKERRY_TYPE_THUMBNAIL, NULL);

  self->name = skerry_chat_clip (name, SKERRY_CHAT_MAX_LABEL);
  self->mime = g_strdup (mime);
  self->content = g_bytes_ref (content);
  self->is_base64 = is_base64;
  self->side = side;
  skerry_widget_name (self, _ ("View %s"), self->name);
  decode_async (self, side * SHARPNESS, decoded_cb);
  return GTK_WIDGET (self);
}

GtkWidget *
skerry_thumbnail_new (const char *name, const char *mime, GBytes *content, int side)
{
  return thumbnail_new (name, mime, content, FALSE, side);
}

GtkWidget *
skerry_thumbnail_new_for_part (SkerryChatPart *part, const char *name)
{
  SkerryChatFile file = skerry_chat_part_get_file (part);

  return thumbnail_new (name, file.mime, file.base64, TRUE, TRANSCRIPT_SIDE);
}
