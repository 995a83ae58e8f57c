#include "ui/profiles/editor/skerry-avatar-row.h"

#include "base/skerry-thread.h"
#include "ui/common/forms/skerry-field.h"
#include "ui/compat/skerry-desktop.h"
#include "ui/profiles/skerry-avatar.h"

#include <glib/gi18n.h>

#define PICTURE_SIZE 128
/* A photo is decoded at no more than this, before its middle is cut out. */
#define DECODED_SIZE 512

struct _SkerryAvatarRow
{
  SkerryControlRow parent_instance;
  SkerryAvatar *avatar;
  GtkWidget *clear_button;
  GtkMenuButton *emoji_button;

  char *name;
  char *emoji;
  GBytes *picture;
};

G_DEFINE_FINAL_TYPE (SkerryAvatarRow, skerry_avatar_row, SKERRY_TYPE_CONTROL_ROW)

/* Takes @picture. */
static void
show (SkerryAvatarRow *self, const char *emoji, GBytes *picture)
{
  g_free (self->emoji);
  self->emoji = g_strdup (emoji);
  g_clear_pointer (&self->picture, g_bytes_unref);
  self->picture = picture;
  skerry_avatar_show (self->avatar, self->name, self->emoji, self->picture);
  gtk_widget_set_visible (self->clear_button, *emoji != '\0' || picture != NULL);
}

static void
choose (SkerryAvatarRow *self, const char *emoji, GBytes *picture)
{
  skerry_field_set_error (GTK_WIDGET (self), NULL);
  show (self, emoji, picture);
  g_signal_emit_by_name (self, "changed");
}

static void
clear_clicked_cb (SkerryAvatarRow *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->emoji_button));
  choose (self, "", NULL);
}

static void
emoji_picked_cb (SkerryAvatarRow *self, const char *emoji)
{
  choose (self, emoji, NULL);
}

/* The chooser has thousands of widgets. */
static void
create_chooser_cb (GtkMenuButton *button, gpointer self)
{
  GtkWidget *chooser;

  if (gtk_menu_button_get_popover (button) != NULL)
    return;
  chooser = gtk_emoji_chooser_new ();
  g_signal_connect_object (chooser, "emoji-picked", G_CALLBACK (emoji_picked_cb), self, G_CONNECT_SWAPPED);
  gtk_menu_button_set_popover (button, chooser);
}

static GBytes *
make_picture (GFile *file, GError **error)
{
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);
  g_autoptr (GdkPixbuf) decoded =
      stream != NULL
          ? gdk_pixbuf_new_from_stream_at_scale (G_INPUT_STREAM (stream), DECODED_SIZE, DECODED_SIZE, TRUE, NULL, error)
          : NULL;
  char *png;
  gsize size;

  if (decoded == NULL)
    return NULL;

  g_autoptr (GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation (decoded);
  int width = gdk_pixbuf_get_width (upright);
  int height = gdk_pixbuf_get_height (upright);
  int side = MIN (width, height);
  g_autoptr (GdkPixbuf) middle =
      gdk_pixbuf_new_subpixbuf (upright, (width - side) / 2, (height - side) / 2, side, side);
  g_autoptr (GdkPixbuf) scaled = gdk_pixbuf_scale_simple (middle, PICTURE_SIZE, PICTURE_SIZE, GDK_INTERP_BILINEAR);

  return gdk_pixbuf_save_to_buffer (scaled, &png, &size, "png", error, NULL) ? g_bytes_new_take (png, size) : NULL;
}

static void
make_picture_in_thread (GTask *task, gpointer self, gpointer file, GCancellable *cancellable)
{
  GError *error = NULL;
  GBytes *picture = make_picture (file, &error);

  skerry_task_return (task, picture, (GDestroyNotify) g_bytes_unref, error);
}

static void
picture_made_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) picture = g_task_propagate_pointer (G_TASK (result), &error);

  if (gtk_widget_get_root (GTK_WIDGET (self)) != NULL && skerry_field_report (GTK_WIDGET (self), error))
    choose (SKERRY_AVATAR_ROW (self), "", g_steal_pointer (&picture));
}

static void
image_chosen_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  GFile *file = skerry_choose_finish (result);
  g_autoptr (GTask) task = NULL;

  if (file == NULL)
    return;
  task = g_task_new (self, NULL, picture_made_cb, NULL);
  g_task_set_task_data (task, file, g_object_unref);
  skerry_task_run_in_thread (task, make_picture_in_thread);
}

static void
image_clicked_cb (SkerryAvatarRow *self)
{
  skerry_choose_file_async (GTK_WIDGET (self), _ ("Choose an Image"), NULL, image_chosen_cb, NULL);
}

static void
skerry_avatar_row_finalize (GObject *object)
{
  SkerryAvatarRow *self = SKERRY_AVATAR_ROW (object);

  g_free (self->name);
  g_free (self->emoji);
  g_clear_pointer (&self->picture, g_bytes_unref);
  G_OBJECT_CLASS (skerry_avatar_row_parent_class)->finalize (object);
}

static void
skerry_avatar_row_class_init (SkerryAvatarRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_avatar_row_finalize;
  g_signal_new ("changed", SKERRY_TYPE_AVATAR_ROW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  g_type_ensure (SKERRY_TYPE_AVATAR);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-avatar-row.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryAvatarRow, avatar);
  gtk_widget_class_bind_template_child (widget_class, SkerryAvatarRow, clear_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryAvatarRow, emoji_button);
  gtk_widget_class_bind_template_callback (widget_class, clear_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, image_clicked_cb);
}

static void
skerry_avatar_row_init (SkerryAvatarRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_create_popup_func (self->emoji_button, create_chooser_cb, self, NULL);
}

void
skerry_avatar_row_load (SkerryAvatarRow *self, const SkerryProfileDraft *draft)
{
  show (self, draft->text[SKERRY_PROFILE_EMOJI], skerry_profile_draft_dup_picture (draft));
}

void
skerry_avatar_row_read (SkerryAvatarRow *self, SkerryProfileDraft *draft)
{
  skerry_profile_draft_set (draft, SKERRY_PROFILE_EMOJI, self->emoji);
  skerry_profile_draft_set_picture (draft, self->picture);
}

void
skerry_avatar_row_set_name (SkerryAvatarRow *self, const char *name)
{
  g_free (self->name);
  self->name = g_strdup (name);
  skerry_avatar_show (self->avatar, self->name, self->emoji, self->picture);
}
