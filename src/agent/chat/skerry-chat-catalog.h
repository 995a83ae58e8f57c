#pragma once

/* The models and modes that an agent offers. The agent fills a new catalog on the main thread and hands it to its
 * SkerryChatState, which frees the previous one, so do not keep a pointer to a catalog or to one of its models. */

#include <glib.h>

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
/* The modes that a prompt can be sent in, such as "build" and "plan". The first is the default. */
const char *const *skerry_chat_catalog_get_modes (SkerryChatCatalog *self);

/* For the agent. Its names are untrusted: a model or mode with a missing or overlong name is left out. */
SkerryChatCatalog *skerry_chat_catalog_new (void);
void skerry_chat_catalog_free (SkerryChatCatalog *self);
void skerry_chat_catalog_add_model (SkerryChatCatalog *self, const char *provider, const char *provider_title,
                                    const char *model, const char *title, gboolean signed_in_inside);
void skerry_chat_catalog_add_mode (SkerryChatCatalog *self, const char *mode);
void skerry_chat_catalog_set_default (SkerryChatCatalog *self, const char *id);
