#pragma once

#include "sandboxes/skerry-sandbox.h"

/* How a sandbox's project has its dev container now. It is plain data, which its caller owns. To take the offer, edit
 * the sandbox with @current as its dev container. */
typedef struct
{
  SkerryDevcontainer *current; /* NULL if there is none, or it cannot be read. */
  char *problem;               /* Why not, or NULL. */
  GStrv changed;               /* The files that differ from what the sandbox accepted. Empty unless it has both. */
} SkerryDevcontainerOffer;

void skerry_devcontainer_offer_free (SkerryDevcontainerOffer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryDevcontainerOffer, skerry_devcontainer_offer_free)

/* Reads the project, and changes nothing. */
void skerry_devcontainer_offer_find_async (SkerrySandbox *sandbox, GCancellable *cancellable,
                                           GAsyncReadyCallback callback, gpointer user_data);
SkerryDevcontainerOffer *skerry_devcontainer_offer_find_finish (GAsyncResult *result, GError **error);
