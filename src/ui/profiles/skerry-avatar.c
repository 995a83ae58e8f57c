#include "ui/profiles/skerry-avatar.h"

#define SIZE 44

struct _SkerryAvatar
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (SkerryAvatar, skerry_avatar, ADW_TYPE_BIN)

static void
skerry_avatar_class_init (SkerryAvatarClass *klass)
{
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "skerry-avatar");
}

static void
skerry_avatar_init (SkerryAvatar *self)
{
  g_object_set (self, "width-request", SIZE, "height-request", SIZE, "valign", GTK_ALIGN_CENTER, NULL);
}

void
skerry_avatar_show (SkerryAvatar *self, const char *name, const char *emoji, GBytes *picture)
{
  g_autoptr (GdkTexture) texture = picture != NULL ? gdk_texture_new_from_bytes (picture, NULL) : NULL;

  adw_bin_set_child (ADW_BIN (self),
                     texture == NULL && emoji != NULL && *emoji != '\0'
                         ? g_object_new (GTK_TYPE_LABEL, "label", emoji, "ellipsize", PANGO_ELLIPSIZE_END,
                                         "max-width-chars", 1, "css-name", "emoji-label", NULL)
                         : g_object_new (ADW_TYPE_AVATAR, "size", SIZE, "text", name, "show-initials", TRUE,
                                         "custom-image", texture, NULL));
}
