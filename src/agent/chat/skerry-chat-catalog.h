#pragma once

#include <glib.h>

/* The models and modes that an agent offers. */
typedef struct _SkerryChatCatalog SkerryChatCatalog;

typedef struct
{
  char *id; /* "provider/model" */
  char *title;
  char *provider;
  char *provider_title;
  gboolean signed_in_inside; /* Its credentials are in the sandbox, not with the gateway. */
} SkerryChatModel;

/* Of SkerryChatModel, by provider. */
GArray *skerry_chat_catalog_get_models (SkerryChatCatalog *self);
/* A NULL @id means the default. NULL if there is no such model. */
const SkerryChatModel *skerry_chat_catalog_find_model (SkerryChatCatalog *self, const char *id);
/* For names as people give them: a provider, a model (also as "provider/model"), or both. Fails with
 * SKERRY_ERROR_INVALID. */
const SkerryChatModel *skerry_chat_catalog_resolve_model (SkerryChatCatalog *self, const char *provider,
                                                          const char *model, GError **error);
/* The agents that a prompt can go to, such as "build" and "plan". The first is the default. */
const char *const *skerry_chat_catalog_get_modes (SkerryChatCatalog *self);
