#pragma once

#include "sandboxes/mcp/skerry-mcp-draft.h"
#include "sandboxes/spec/skerry-spec.h"

/* The MCP servers in the user's and a project's configuration. Finding one starts nothing. It is plain data that one
 * thread owns. */
typedef struct
{
  GPtrArray *drafts;   /* SkerryMcpDraft, each description once. */
  GPtrArray *problems; /* Sentences on the files and entries that cannot be used. It ends with NULL. */
} SkerryMcpOffers;

typedef enum
{
  SKERRY_MCP_OFFER_NEW,
  SKERRY_MCP_OFFER_IMPORTED,
  SKERRY_MCP_OFFER_CHANGED, /* The sandbox goes on with what the user agreed to. */
} SkerryMcpOfferState;

/* Blocks. @disk has the project. */
SkerryMcpOffers *skerry_mcp_offers_find (const SkerrySpec *spec, SkerryDisk *disk);
/* @runtime may be NULL for a project on this computer. */
void skerry_mcp_offers_find_async (const SkerrySpec *spec, SkerryRuntime *runtime, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data);
SkerryMcpOffers *skerry_mcp_offers_find_finish (GAsyncResult *result, GError **error);
void skerry_mcp_offers_free (SkerryMcpOffers *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryMcpOffers, skerry_mcp_offers_free)

/* Takes the draft with that ID out of @self. NULL if there is none. */
SkerryMcpDraft *skerry_mcp_offers_steal (SkerryMcpOffers *self, const char *id);
SkerryMcpOfferState skerry_mcp_offer_get_state (const SkerryMcpDraft *draft, const SkerrySpec *spec);
