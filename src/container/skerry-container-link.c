#include "container/skerry-container-link.h"

struct _SkerryContainerLink
{
  SkerryKeyring *keyring;
  SkerryLink *link;
  char *container;
  SkerryGateway *gateway;
  SkerryGuard *guard; /* The gateway's, which keeps it alive. */
};

SkerryContainerLink *
skerry_container_link_new (SkerryKeyring *keyring)
{
  SkerryContainerLink *self = g_new (SkerryContainerLink, 1);

  *self = (SkerryContainerLink){ g_object_ref (keyring), skerry_link_new () };
  return self;
}

void
skerry_container_link_free (SkerryContainerLink *self)
{
  skerry_container_link_detach (self);
  g_clear_object (&self->gateway);
  g_object_unref (self->link);
  g_object_unref (self->keyring);
  g_free (self);
}

SkerryLink *
skerry_container_link_get_link (SkerryContainerLink *self)
{
  return self->link;
}

const char *
skerry_container_link_get_container (SkerryContainerLink *self)
{
  return self->container;
}

static void
configure_gateway (SkerryContainerLink *self, const char *sandbox_id, const SkerryContainerAccess *access)
{
  /* With no keys to add and nothing to guard, the gateway would only take a port from the container's programs. */
  gboolean wanted =
      access->guard != NULL && (access->accounts != NULL || access->network == SKERRY_NETWORK_GUARDED ||
                                (access->network == SKERRY_NETWORK_OPEN && !skerry_tokens_is_empty (access->tokens)));
  g_autoptr (GPtrArray) no_accounts = g_ptr_array_new ();

  if (!wanted || access->guard != self->guard)
    g_clear_object (&self->gateway);
  self->guard = wanted ? access->guard : NULL;
  if (!wanted)
    return;

  if (self->gateway == NULL)
    self->gateway = skerry_gateway_new (sandbox_id, self->link, self->keyring, access->guard);
  skerry_guard_set_tokens (access->guard, access->tokens);
  if (access->package_sources != NULL)
    skerry_guard_set_package_sources (access->guard, access->package_sources);
  skerry_gateway_set_budget (self->gateway, access->budget, access->model_report, access->user_agent,
                             access->session_field);
  skerry_gateway_set_secret_source (self->gateway, access->secret_source);
  skerry_gateway_configure (self->gateway, access->accounts ?: no_accounts, access->network);
}

void
skerry_container_link_attach (SkerryContainerLink *self, const char *sandbox_id, SkerryRuntime *runtime,
                              const char *container, const SkerryContainerAccess *access)
{
  g_return_if_fail (container != NULL);

  skerry_container_link_detach (self);
  g_debug ("Attaching %s to the container %.12s", sandbox_id, container);
  configure_gateway (self, sandbox_id, access);
  self->container = g_strdup (container);
  skerry_link_attach (self->link, runtime, container);
}

void
skerry_container_link_detach (SkerryContainerLink *self)
{
  if (self->container == NULL)
    return;
  g_debug ("Detaching from the container %.12s", self->container);
  g_clear_pointer (&self->container, g_free);
  skerry_link_detach (self->link);
}
