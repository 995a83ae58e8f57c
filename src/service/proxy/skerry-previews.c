#include "service/proxy/skerry-previews.h"

#include "base/skerry-error.h"
#include "base/skerry-list-model.h"
#include "base/skerry-thread.h"
#include "environment/services/skerry-sidecars.h"
#include "service/proxy/skerry-listening-ports.h"

#define LOOK_SECONDS 2
#define LISTING_SECONDS 30
#define MAX_LISTING ((gsize) 256 * 1024)

struct _SkerryPreview
{
  GObject parent_instance;

  guint port;
  gboolean listening;
};

G_DEFINE_FINAL_TYPE (SkerryPreview, skerry_preview, G_TYPE_OBJECT)

static void
skerry_preview_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, SKERRY_PREVIEW (object)->listening);
}

static void
skerry_preview_class_init (SkerryPreviewClass *klass)
{
  G_OBJECT_CLASS (klass)->get_property = skerry_preview_get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
                                   g_param_spec_boolean ("listening", NULL, NULL, FALSE,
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

gboolean
skerry_preview_get_listening (SkerryPreview *self)
{
  return self->listening;
}

struct _SkerryPreviews
{
  GObject parent_instance;

  SkerrySandbox *sandbox; /* NULL for a job. */
  SkerryJobList *jobs;
  SkerryJob *job;
  GArray *listening; /* The ports of the last look. */
  GListStore *items;
  GCancellable *cancellable;
  guint look_source;
};

SKERRY_DEFINE_STORE_MODEL (SkerryPreviews, SKERRY_TYPE_PREVIEW, items)
G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryPreviews, skerry_previews, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static guint listed_signal;

static void look (gpointer data);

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

static GArray *
list_ports (SkerryPreviews *self)
{
  GArray *ports = self->sandbox != NULL ? g_array_copy (skerry_sandbox_get_spec (self->sandbox)->forwards)
                                        : skerry_port_list_new ();

  for (guint i = 0; i < self->listening->len; i++)
    {
      guint port = g_array_index (self->listening, guint, i);

      if (self->sandbox != NULL ? !is_skerrys_port (self->sandbox, port) : skerry_port_check (port, NULL))
        skerry_port_list_add (ports, port);
    }
  return ports;
}

/* Keeps the items that did not change, so that their rows keep the focus. */
static void
show_ports (SkerryPreviews *self)
{
  g_autoptr (GArray) ports = list_ports (self);

  for (guint position = 0; position < ports->len; position++)
    {
      guint port = g_array_index (ports, guint, position);
      gboolean listening = skerry_port_list_contains (self->listening, port);

      while (get_port_at (self, position) < port)
        g_list_store_remove (self->items, position);

      gboolean is_new = get_port_at (self, position) != port;
      g_autoptr (SkerryPreview) preview =
          is_new ? g_object_new (SKERRY_TYPE_PREVIEW, NULL) : get_item (G_LIST_MODEL (self), position);

      preview->port = port;
      if (preview->listening != listening)
        {
          preview->listening = listening;
          g_object_notify (G_OBJECT (preview), "listening");
        }
      if (is_new)
        g_list_store_insert (self->items, position, preview);
    }
  while (ports->len < get_n_items (G_LIST_MODEL (self)))
    g_list_store_remove (self->items, ports->len);
}

static void
show_listing (SkerryPreviews *self, GBytes *listing)
{
  gsize length = 0;
  const char *text = listing != NULL ? g_bytes_get_data (listing, &length) : NULL;

  g_array_unref (self->listening);
  self->listening = skerry_listening_ports_parse (text, length);
  self->look_source = g_timeout_add_once (LOOK_SECONDS * 1000, look, self);
  show_ports (self);
  g_signal_emit (self, listed_signal, 0);
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) listing = skerry_link_capture_finish (SKERRY_LINK (source), result, NULL, &error);

  if (!skerry_is_cancelled (error))
    show_listing (user_data, listing);
}

static SkerryLink *
get_link (SkerryPreviews *self)
{
  if (self->sandbox == NULL)
    return skerry_job_list_get_link (self->jobs, self->job);
  return skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_RUNNING ? skerry_sandbox_get_link (self->sandbox)
                                                                            : NULL;
}

/* The kernel has no event for a socket that starts to listen. */
static void
look (gpointer data)
{
  static const char *const argv[] = { "grep", "-hsF", ":0000 0A ", "/proc/net/tcp", "/proc/net/tcp6", NULL };
  SkerryPreviews *self = data;
  SkerryLink *link = get_link (self);

  self->look_source = 0;
  if (link != NULL)
    skerry_link_capture_async (link, argv, MAX_LISTING, LISTING_SECONDS, self->cancellable, listed_cb, self);
  else
    show_listing (self, NULL);
}

static void
skerry_previews_finalize (GObject *object)
{
  SkerryPreviews *self = SKERRY_PREVIEWS (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_handle_id (&self->look_source, g_source_remove);
  g_object_unref (self->cancellable);
  g_object_unref (self->items);
  g_array_unref (self->listening);
  g_clear_object (&self->sandbox);
  g_clear_object (&self->jobs);
  g_clear_object (&self->job);
  G_OBJECT_CLASS (skerry_previews_parent_class)->finalize (object);
}

static void
skerry_previews_class_init (SkerryPreviewsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_previews_finalize;
  listed_signal = g_signal_new ("listed", SKERRY_TYPE_PREVIEWS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_previews_init (SkerryPreviews *self)
{
  self->cancellable = g_cancellable_new ();
  self->listening = skerry_port_list_new ();
  self->look_source = skerry_call_soon (look, self);
  self->items = g_list_store_new (SKERRY_TYPE_PREVIEW);
  g_signal_connect_swapped (self->items, "items-changed", G_CALLBACK (g_list_model_items_changed), self);
}

SkerryPreviews *
skerry_previews_new (SkerrySandbox *sandbox)
{
  SkerryPreviews *self = g_object_new (SKERRY_TYPE_PREVIEWS, NULL);

  self->sandbox = g_object_ref (sandbox);
  g_signal_connect_object (sandbox, "notify::spec", G_CALLBACK (show_ports), self, G_CONNECT_SWAPPED);
  show_ports (self);
  return self;
}

SkerryPreviews *
skerry_previews_new_for_job (SkerryJobList *jobs, SkerryJob *job)
{
  SkerryPreviews *self = g_object_new (SKERRY_TYPE_PREVIEWS, NULL);

  self->jobs = g_object_ref (jobs);
  self->job = g_object_ref (job);
  return self;
}
