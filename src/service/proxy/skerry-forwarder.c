#include "config.h"

#include "service/proxy/skerry-forwarder.h"

#include <glib/gi18n.h>

#include "service/proxy/skerry-port-forward.h"

/* A port that a running sandbox wants. It has either a forward or a problem. */
typedef struct
{
  SkerrySandbox *sandbox;
  guint port;
  SkerryPortForward *forward;
  char *problem;
  gboolean waits; /* For another sandbox to let go of the port. */
} Claim;

struct _SkerryForwarder
{
  GObject parent_instance;

  SkerrySandboxes *sandboxes; /* NULL once closed. */
  GPtrArray *claims;          /* The oldest first. */
};

G_DEFINE_FINAL_TYPE (SkerryForwarder, skerry_forwarder, G_TYPE_OBJECT)

static guint changed_signal;
static guint failed_signal;

static void
claim_free (gpointer data)
{
  Claim *claim = data;

  g_clear_pointer (&claim->forward, skerry_port_forward_free);
  g_object_unref (claim->sandbox);
  g_free (claim->problem);
  g_free (claim);
}

/* Without a @sandbox, it finds the claim that has the port. */
static Claim *
find_claim (SkerryForwarder *self, SkerrySandbox *sandbox, guint port)
{
  for (guint i = 0; i < self->claims->len; i++)
    {
      Claim *claim = self->claims->pdata[i];

      if (claim->port == port && (sandbox != NULL ? claim->sandbox == sandbox : claim->forward != NULL))
        return claim;
    }
  return NULL;
}

static char *
describe_failure (guint port, const GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
    return g_strdup_printf (_ ("Port %u is in use by another program on this computer."), port);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED))
    return g_strdup_printf (_ ("Port %u is reserved for the administrator on this computer."), port);
  return g_strdup_printf (_ ("Port %u cannot be forwarded: %s"), port, error->message);
}

static void
try_claim (SkerryForwarder *self, Claim *claim)
{
  const Claim *holder = find_claim (self, NULL, claim->port);
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&claim->problem, g_free);
  claim->waits = holder != NULL;
  if (holder != NULL)
    claim->problem = g_strdup_printf (_ ("Port %u is forwarded to “%s” until that sandbox stops."), claim->port,
                                      skerry_sandbox_get_name (holder->sandbox));
  else
    claim->forward = skerry_port_forward_new (claim->sandbox, claim->port, &error);
  if (error != NULL)
    claim->problem = describe_failure (claim->port, error);

  if (claim->problem == NULL)
    g_debug ("Port %u is forwarded to %s", claim->port, skerry_sandbox_get_id (claim->sandbox));
  else
    {
      g_message ("%s: %s", skerry_sandbox_get_name (claim->sandbox), claim->problem);
      g_signal_emit (self, failed_signal, 0, claim->sandbox, claim->port);
    }
}

/* A sandbox keeps its ports while it is restarted or edited, so that another does not take them meanwhile. */
static gboolean
is_wanted (SkerryForwarder *self, const Claim *claim)
{
  SkerrySandbox *sandbox = claim->sandbox;
  SkerryStatus status = skerry_sandbox_get_status (sandbox);

  return skerry_sandboxes_find (self->sandboxes, skerry_sandbox_get_id (sandbox)) == sandbox &&
         skerry_port_list_contains (skerry_sandbox_get_spec (sandbox)->forwards, claim->port) &&
         (status == SKERRY_STATUS_RUNNING || status == SKERRY_STATUS_PAUSED ||
          (claim->forward != NULL && skerry_sandbox_get_operation (sandbox) != SKERRY_OPERATION_NONE));
}

static gboolean
drop_claims (SkerryForwarder *self)
{
  guint before = self->claims->len;

  for (guint i = before; i > 0; i--)
    if (!is_wanted (self, self->claims->pdata[i - 1]))
      g_ptr_array_remove_index (self->claims, i - 1);
  for (guint i = 0; i < self->claims->len; i++)
    {
      Claim *claim = self->claims->pdata[i];

      if (claim->waits && find_claim (self, NULL, claim->port) == NULL)
        try_claim (self, claim);
    }
  return self->claims->len != before;
}

static gboolean
add_claims (SkerryForwarder *self, SkerrySandbox *sandbox)
{
  GArray *ports = skerry_sandbox_get_spec (sandbox)->forwards;
  guint before = self->claims->len;

  for (guint i = 0; i < ports->len; i++)
    {
      Claim wanted = { sandbox, g_array_index (ports, guint, i) };

      /* A record can come from a container's label, which is not checked as a request is. */
      if (find_claim (self, sandbox, wanted.port) != NULL || !is_wanted (self, &wanted) ||
          !skerry_port_check (wanted.port, NULL))
        continue;

      Claim *claim = g_memdup2 (&wanted, sizeof wanted);

      g_object_ref (sandbox);
      g_ptr_array_add (self->claims, claim);
      try_claim (self, claim);
    }
  return self->claims->len != before;
}

static void
sandbox_changed_cb (SkerryForwarder *self, GParamSpec *pspec, SkerrySandbox *sandbox)
{
  if (self->sandboxes == NULL)
    return;

  gboolean dropped = drop_claims (self);

  if (add_claims (self, sandbox) || dropped)
    g_signal_emit (self, changed_signal, 0);
}

static void
items_changed_cb (SkerryForwarder *self, guint position, guint removed, guint added, GListModel *sandboxes)
{
  if (drop_claims (self))
    g_signal_emit (self, changed_signal, 0);
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (sandboxes, i);

      g_signal_connect_object (sandbox, "notify", G_CALLBACK (sandbox_changed_cb), self, G_CONNECT_SWAPPED);
      sandbox_changed_cb (self, NULL, sandbox);
    }
}

void
skerry_forwarder_close (SkerryForwarder *self)
{
  if (self->sandboxes != NULL)
    g_signal_handlers_disconnect_by_data (self->sandboxes, self);
  g_ptr_array_set_size (self->claims, 0);
  g_clear_object (&self->sandboxes);
}

static void
skerry_forwarder_finalize (GObject *object)
{
  SkerryForwarder *self = SKERRY_FORWARDER (object);

  skerry_forwarder_close (self);
  g_ptr_array_unref (self->claims);
  G_OBJECT_CLASS (skerry_forwarder_parent_class)->finalize (object);
}

static void
skerry_forwarder_class_init (SkerryForwarderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_forwarder_finalize;
  changed_signal =
      g_signal_new ("changed", SKERRY_TYPE_FORWARDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  failed_signal = g_signal_new ("failed", SKERRY_TYPE_FORWARDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                                SKERRY_TYPE_SANDBOX, G_TYPE_UINT);
}

static void
skerry_forwarder_init (SkerryForwarder *self)
{
  self->claims = g_ptr_array_new_with_free_func (claim_free);
}

SkerryForwarder *
skerry_forwarder_new (SkerrySandboxes *sandboxes)
{
  SkerryForwarder *self = g_object_new (SKERRY_TYPE_FORWARDER, NULL);
  GListModel *list = G_LIST_MODEL (sandboxes);

  self->sandboxes = g_object_ref (sandboxes);
  g_signal_connect_swapped (sandboxes, "items-changed", G_CALLBACK (items_changed_cb), self);
  items_changed_cb (self, 0, 0, g_list_model_get_n_items (list), list);
  return self;
}

char *
skerry_forwarder_dup_url (SkerryForwarder *self, SkerrySandbox *sandbox, guint port)
{
  const Claim *claim = find_claim (self, sandbox, port);

  return claim != NULL && claim->forward != NULL ? g_strdup_printf ("http://localhost:%u/", port) : NULL;
}

const char *
skerry_forwarder_get_problem (SkerryForwarder *self, SkerrySandbox *sandbox, guint port)
{
  const Claim *claim = find_claim (self, sandbox, port);

  return claim != NULL ? claim->problem : NULL;
}

void
skerry_forwarder_retry (SkerryForwarder *self, SkerrySandbox *sandbox, guint port)
{
  Claim *claim = find_claim (self, sandbox, port);

  if (claim == NULL || claim->forward != NULL)
    return;
  try_claim (self, claim);
  g_signal_emit (self, changed_signal, 0);
}
