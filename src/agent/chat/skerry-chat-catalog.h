#pragma once

/* The models, modes and commands that an agent offers. The agent fills a new catalog on the main thread and hands it to
 * its SkerryChatState, which frees the previous one, so do not keep a pointer to a catalog or to one of its models. */

#include <glib.h>

typedef struct _SkerryChatCatalog SkerryChatCatalog;

typedef struct
{
  char *id; /* "provider/model" */
  char *title;
  char *provider;
  char *provider_title;
  gboolean signed_in_inside; /* Its credentials are in the sandbox, not with the gateway. */
  guint64 context;           /* The most tokens that it takes, or 0 if that is not known. */
  GPtrArray *efforts;        /* The names of its levels of reasoning effort, least first. */
} SkerryChatModel;

/* A prompt that begins with a slash and this name runs it. */
typedef struct
{
  char *name;
  char *description; /* May be NULL. */
} SkerryChatCommand;

/* The command that replaces a session's messages by a summary, if the agent has it. */
#define SKERRY_CHAT_COMPACT "compact"

/* @effort, which may be NULL, if @model has it; else NULL. */
const char *skerry_chat_model_pick_effort (const SkerryChatModel *model, const char *effort);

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
/* Of SkerryChatCommand, by name. */
GArray *skerry_chat_catalog_get_commands (SkerryChatCatalog *self);
/* The command that @prompt begins with, or NULL. Unless @arguments is NULL, it then points at the rest of @prompt. */
const SkerryChatCommand *skerry_chat_catalog_find_command (SkerryChatCatalog *self, const char *prompt,
                                                           const char **arguments);

/* For the agent. Its names are untrusted: a model or mode with a missing or overlong name is left out. */
SkerryChatCatalog *skerry_chat_catalog_new (void);
void skerry_chat_catalog_free (SkerryChatCatalog *self);
/* Returns the model, until the next is added, or NULL. */
SkerryChatModel *skerry_chat_catalog_add_model (SkerryChatCatalog *self, const char *provider,
                                                const char *provider_title, const char *model, const char *title,
                                                gboolean signed_in_inside);
void skerry_chat_model_add_effort (SkerryChatModel *model, const char *effort);
/* Of two with one name, the first counts. */
void skerry_chat_catalog_add_command (SkerryChatCatalog *self, const char *name, const char *description);
void skerry_chat_catalog_add_mode (SkerryChatCatalog *self, const char *mode);
void skerry_chat_catalog_set_default (SkerryChatCatalog *self, const char *id);
