#pragma once

/* Asks a server how it runs its models: in its list of models, and in the own routes of Ollama, llama.cpp and
 * LM Studio. For a worker thread. */

#include "gateway/providers/skerry-served-model.h"

/* Whether any of @account's models is not in the catalogue. */
gboolean skerry_model_probe_is_needed (const SkerryAccount *account);

/* Blocks. Adds to @served what the server tells of those models, with the key in @account. Where it does not answer,
 * what @before says stays. Ollama and LM Studio only know a model's context once it is loaded, so with @may_load they
 * are made to load the default model, which can take a minute. */
void skerry_model_probe (const SkerryAccount *account, gboolean may_load, GPtrArray *before, GPtrArray *served,
                         GCancellable *cancellable);
