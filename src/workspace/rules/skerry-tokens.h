#pragma once

#include "workspace/rules/skerry-cuts.h"

/* Knows secrets by their own shape: services' tokens, and private keys. Any thread may use it, and the time that it
 * takes is linear in the text. */

/* Adds a cut for each. */
void skerry_tokens_find (const char *text, gsize length, GArray *cuts);

/* Whether the text looks made by a generator, and not like words, a number or a placeholder. */
gboolean skerry_tokens_look_random (const char *start, const char *end);
