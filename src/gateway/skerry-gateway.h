#pragma once

#include "base/skerry-secret-source.h"
#include "gateway/budget/skerry-budget.h"
#include "gateway/guard/skerry-guard.h"
#include "gateway/skerry-model-report.h"
#include "link/skerry-link.h"
#include "store/skerry-keyring.h"

/* Inside a sandbox, the address of the HTTP proxy, and of provider ID's API at SKERRY_GATEWAY_MODELS_URL "ID". */
#define SKERRY_GATEWAY_PORT 4097
#define SKERRY_GATEWAY_URL "http://127.0.0.1:" G_STRINGIFY (SKERRY_GATEWAY_PORT)
#define SKERRY_GATEWAY_MODELS_URL SKERRY_GATEWAY_URL "/providers/"
/* The agent's port. It is never lent, since the agent must find it free when it starts. */
#define SKERRY_GATEWAY_AGENT_PORT 4096

typedef enum
{
  SKERRY_NETWORK_GUARDED,
  SKERRY_NETWORK_OPEN,
  SKERRY_NETWORK_OFFLINE,
} SkerryNetworkMode;

/* Serves the connections that programs in one sandbox make to the relay: it adds keys to model requests and
 * takes secrets out of them, and is a guarded sandbox's HTTP proxy. The owner of the sandbox's link owns it, on the
 * main thread. */
#define SKERRY_TYPE_GATEWAY (skerry_gateway_get_type ())
G_DECLARE_FINAL_TYPE (SkerryGateway, skerry_gateway, SKERRY, GATEWAY, GObject)

/* Serves whenever @link is connected. Keys are those of the owner @sandbox_id in @keyring. */
SkerryGateway *skerry_gateway_new (const char *sandbox_id, SkerryLink *link, SkerryKeyring *keyring,
                                   SkerryGuard *guard);
/* @accounts holds SkerryAccount. */
void skerry_gateway_configure (SkerryGateway *self, GPtrArray *accounts, SkerryNetworkMode mode);
/* What model requests are charged to, and told to if their User-Agent has @user_agent, a static string, in it.
 * @session_field, also static or NULL, is the header field in which they name their session. */
void skerry_gateway_set_budget (SkerryGateway *self, SkerryBudget *budget, SkerryModelReport *report,
                                const char *user_agent, const char *session_field);
/* The secrets to keep out of model requests, or NULL for none. */
void skerry_gateway_set_secret_source (SkerryGateway *self, SkerrySecretSource *source);
