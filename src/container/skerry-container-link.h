#pragma once

#include "gateway/skerry-gateway.h"
#include "gateway/tokens/skerry-tokens.h"

/* What Skerry runs beside a sandbox's main container: the link into it, and the gateway that serves over that link.
 * The link stays the same object from one container to the next. It belongs to one sandbox, on the main thread. */
typedef struct _SkerryContainerLink SkerryContainerLink;

/* What the container may reach. Everything is borrowed. */
typedef struct
{
  SkerryNetworkMode network;
  SkerryGuard *guard;                 /* Without one, there is no gateway. */
  GPtrArray *accounts;                /* SkerryAccount, or NULL for a sandbox without an agent. */
  const char *const *package_sources; /* NULL leaves the guard's as they are. */
  SkerrySecretSource *secret_source;  /* What to keep out of model requests, or NULL. */
  SkerryTokens *tokens;               /* What to add to requests to other hosts, or NULL. */
  SkerryBudget *budget;               /* These four go with the accounts; see skerry_gateway_set_budget(). */
  SkerryModelReport *model_report;
  const char *user_agent;
  const char *session_field;
} SkerryContainerAccess;

SkerryContainerLink *skerry_container_link_new (SkerryKeyring *keyring);
void skerry_container_link_free (SkerryContainerLink *self);

SkerryLink *skerry_container_link_get_link (SkerryContainerLink *self);
/* The container that it is attached to, or NULL. */
const char *skerry_container_link_get_container (SkerryContainerLink *self);

/* Connects to a running container, and again whenever the relay ends. The keys are those of the owner @sandbox_id. */
void skerry_container_link_attach (SkerryContainerLink *self, const char *sandbox_id, SkerryRuntime *runtime,
                                   const char *container, const SkerryContainerAccess *access);
void skerry_container_link_detach (SkerryContainerLink *self);
