#include "ui/network/skerry-profile-asks.h"

#include "ui/common/skerry-core.h"
#include "ui/network/skerry-host-banner.h"

struct _SkerryProfileAsks
{
  GtkBox parent_instance;
};

G_DEFINE_FINAL_TYPE (SkerryProfileAsks, skerry_profile_asks, GTK_TYPE_BOX)

static GtkWidget *
find_banner (SkerryProfileAsks *self, SkerryProfile *profile)
{
  GtkWidget *banner = gtk_widget_get_first_child (GTK_WIDGET (self));

  while (banner != NULL && skerry_guard_bin_get_profile (banner) != profile)
    banner = gtk_widget_get_next_sibling (banner);
  return banner;
}

static void
update (SkerryProfileAsks *self)
{
  GListModel *profiles = G_LIST_MODEL (skerry_get_profiles ());

  for (guint i = 0; i < g_list_model_get_n_items (profiles); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (profiles, i);
      GListModel *asks = skerry_guard_get_asks (
          skerry_command_runner_get_guard (skerry_get_commands (), skerry_profile_get_id (profile)));

      if (g_signal_handler_find (asks, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self) == 0)
        g_signal_connect_object (asks, "items-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
      if (g_list_model_get_n_items (asks) > 0 && find_banner (self, profile) == NULL)
        gtk_box_append (GTK_BOX (self), g_object_new (SKERRY_TYPE_HOST_BANNER, "profile", profile, NULL));
    }
}

static void
removed_cb (SkerryProfileAsks *self, SkerryProfile *profile)
{
  GtkWidget *banner = find_banner (self, profile);

  if (banner != NULL)
    gtk_box_remove (GTK_BOX (self), banner);
}

static void
skerry_profile_asks_class_init (SkerryProfileAsksClass *klass)
{
}

static void
skerry_profile_asks_init (SkerryProfileAsks *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  g_signal_connect_object (skerry_get_profiles (), "items-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_get_profiles (), "removed", G_CALLBACK (removed_cb), self, G_CONNECT_SWAPPED);
  update (self);
}
