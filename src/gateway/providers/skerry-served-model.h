#pragma once

/* What a server has told of a model that the catalogue lacks, and what an agent is to assume of any model. It is plain
 * data, for any thread. */

#include <json-glib/json-glib.h>

#include "gateway/providers/skerry-model-catalog.h"

typedef struct
{
  char *account; /* As skerry_account_dup_key_name() gives it, so it holds for one address. */
  char *name;
  char *program;   /* "ollama", "llama.cpp", "lm-studio", or "" for any other. */
  guint64 context; /* In tokens, as the server runs it. This and the next are 0 if it did not tell. */
  guint64 output;
  gboolean lacks_images;
  gboolean lacks_tools;
} SkerryServedModel;

SkerryServedModel *skerry_served_model_new (const SkerryAccount *account, const char *name);
SkerryServedModel *skerry_served_model_copy (const SkerryServedModel *self);
void skerry_served_model_free (SkerryServedModel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryServedModel, skerry_served_model_free)
/* Why an agent cannot work well with it, and the way out; or NULL. */
char *skerry_served_model_dup_warning (const SkerryServedModel *self);

/* Lists of them. Where one is only read, NULL is the empty list. */
GPtrArray *skerry_served_models_new (void);
GPtrArray *skerry_served_models_from_json (JsonArray *array);
JsonArray *skerry_served_models_to_json (GPtrArray *models);
gboolean skerry_served_models_equal (GPtrArray *models, GPtrArray *others);
const SkerryServedModel *skerry_served_models_find (GPtrArray *models, const SkerryAccount *account, const char *name);
/* The first warning about any of them, or NULL. */
char *skerry_served_models_dup_warning (GPtrArray *models);

/* Fills in the context, output and takes_images of @info, none of them unknown. They are the user's choice, else what
 * the catalogue or @served has, else a guess. */
void skerry_model_get_limits (const SkerryAccount *account, const char *name, GPtrArray *served, SkerryModelInfo *info);
