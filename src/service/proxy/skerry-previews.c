#include "service/proxy/skerry-previews.h"

#include "base/skerry-error.h"
#include "base/skerry-list-model.h"
#include "environment/services/skerry-sidecars.h"
#include "service/proxy/skerry-listening-ports.h"

#define LOOK_SECONDS 2
#define LISTING_SECONDS 30
#define MAX_LISTING ((gsize) 256 * 1024)

struct _SkerryPreview
{
  GObject parent_instance;

  guint port;
};

G_DEFINE_FINAL_TYPE (SkerryPreview, skerry_preview, G_TYPE_OBJECT)

static void
skerry_preview_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_uint (value, SKERRY_PREVIEW (object)->port);
}

static void
skerry_preview_class_init (SkerryPreviewClass *klass)
{
  G_OBJECT_CLASS (klass)->get_property = skerry_preview_get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
                                   g_param_spec_uint ("port", NULL, NULL, 0, G_MAXUINT16, 0,
                                                      G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
skerry_preview_init (SkerryPreview *self)
{
}

guint
skerry_preview_get_port (SkerryPreview *self)
{
  return self->port;
}

struct _SkerryPreviews
{
  GObject parent_instance;

  SkerrySandbox *sandbox;
  GListStore *items;
  GCancellable *cancellable;
  guint look_source;
};

SKERRY_DEFINE_STORE_MODEL (SkerryPreviews, SKERRY_TYPE_PREVIEW, items)
G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryPreviews, skerry_previews, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static gboolean look (gpointer data);

static gboolean
is_skerrys_port (SkerrySandbox *sandbox, guint port)
{
  const SkerrySpec *spec = skerry_sandbox_get_spec (sandbox);
  g_autoptr (GHashTable) lent = skerry_guard_dup_lent_ports (skerry_sandbox_get_guard (sandbox));

  if (skerry_sidecars_use_port (spec->environment, port))
    return TRUE;
  return port == SKERRY_GATEWAY_AGENT_PORT || port == SKERRY_GATEWAY_PORT ||
         (spec->network == SKERRY_NETWORK_GUARDED && g_hash_table_contains (lent, GUINT_TO_POINTER (port)));
}

static guint
get_port_at (SkerryPreviews *self, guint position)
{
  g_autoptr (SkerryPreview) preview = get_item (G_LIST_MODEL (self), position);

  return preview != NULL ? preview->port : G_MAXUINT;
}

/* Keeps the items that did not change, so that their rows keep the focus. */
static void
show_ports (SkerryPreviews *self, GArray *ports)
{
  guint position = 0;

  for (guint i = 0; i < ports->len; i++)
    {
      guint port = g_array_index (ports, guint, i);

      if (is_skerrys_port (self->sandbox, port))
        continue;
      while (get_port_at (self, position) < port)
        g_list_store_remove (self->items, position);
      if (get_port_at (self, position) != port)
        {
          g_autoptr (SkerryPreview) preview = g_object_new (SKERRY_TYPE_PREVIEW, NULL);

          preview->port = port;
          g_list_store_insert (self->items, position, preview);
        }
      position++;
    }
  while (position < get_n_items (G_LIST_MODEL (self)))
    g_list_store_remove (self->items, position);
}

static void
show_listing (SkerryPreviews *self, GBytes *listing)
{
  gsize length = 0;
  const char *text = listing != NULL ? g_bytes_get_data (listing, &length) : NULL;
  g_autoptr (GArray) ports = skerry_listening_ports_parse (text, length);

  self->look_source = g_timeout_add_seconds (LOOK_SECONDS, look, self);
  show_ports (self, ports);
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) listing = skerry_link_capture_finish (SKERRY_LINK (source), result, NULL, &error);

  if (!skerry_is_cancelled (error))
    show_listing (user_data, listing);
}

/* The kernel has no event for a socket that starts to listen. */
static gboolean
look (gpointer data)
{
  static const char *const argv[] = { "grep", "-hsF", ":0000 0A ", "/proc/net/tcp", "/proc/net/tcp6", NULL };
  SkerryPreviews *self = data;
  SkerryLink *link = skerry_sandbox_get_link (self->sandbox);

  self->look_source = 0;
  if (link != NULL && skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_RUNNING)
    skerry_link_capture_async (link, argv, MAX_LISTING, LISTING_SECONDS, self->cancellable, listed_cb, self);
  else
    show_listing (self, NULL);
  return G_SOURCE_REMOVE;
}

static void
skerry_previews_finalize (GObject *object)
{
  SkerryPreviews *self = SKERRY_PREVIEWS (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_handle_id (&self->look_source, g_source_remove);
  g_object_unref (self->cancellable);
  g_object_unref (self->items);
  g_object_unref (self->sandbox);
  G_OBJECT_CLASS (skerry_previews_parent_class)->finalize (object);
}

static void
skerry_previews_class_init (SkerryPreviewsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_previews_finalize;
}

static void
skerry_previews_init (SkerryPreviews *self)
{
  self->cancellable = g_cancellable_new ();
  self->items = g_list_store_new (SKERRY_TYPE_PREVIEW);
  g_signal_connect_swapped (self->items, "items-changed", G_CALLBACK (g_list_model_items_changed), self);
}

SkerryPreviews *
skerry_previews_new (SkerrySandbox *sandbox)
{
  SkerryPreviews *self = g_object_new (SKERRY_TYPE_PREVIEWS, NULL);

  self->sandbox = g_object_ref (sandbox);
  look (self);
  return self;
}
