#pragma once

#include "base/skerry-json-masker.h"

/* The SkerryJsonRule for the body of a request to a model, in OpenAI's, Anthropic's or Google's dialect. It keeps what
 * the provider must recognise, verify or decode. A member that it does not know is masked. */
SkerryJsonRole skerry_model_request_get_role (const char *member, const char *type, gboolean is_top);
