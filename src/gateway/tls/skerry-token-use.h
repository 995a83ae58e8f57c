#pragma once

#include "gateway/tokens/skerry-token.h"
#include "net/http/skerry-http-head.h"

/* How a token goes into a request. These are pure functions, for any thread. */

/* Whether a known code host or registry could answer @target with another credential, which would then be inside the
 * sandbox. So could it for a path that has several readings. */
gboolean skerry_target_yields_credentials (const char *target);

/* The Authorization header for @value, in the form that the program which sent @head uses. */
char *skerry_token_use_dup_authorization (SkerryToken *token, const char *value, const SkerryHttpHead *head,
                                          const char *target);
/* Puts @authorization in place of all credentials, and asks for a reply that can be masked. */
void skerry_token_use_apply (SkerryHttpHead *head, const char *header, const char *authorization);
/* The spellings of @value to keep out of a reply with @status. May be empty. */
GStrv skerry_token_use_dup_secrets (const char *value, const char *authorization, guint status);
