#pragma once

#include "gateway/guard/skerry-host-visit.h"
#include "net/http/skerry-http-request.h"

/* How a program in a sandbox learns why the gateway did not pass its request on. */

/* The sentence for a @verdict that refuses @visit: why, and what the user can do. */
char *skerry_refusal_describe (SkerryHostVisit *visit, SkerryVerdict verdict);

/* Puts @message in the first line of @response, which is all that many programs show. */
void skerry_refusal_set_reason (SkerryHttpHead *response, const char *message);
/* A refuse hook, which answers so that the program both fails and shows @message. */
void skerry_refusal_send (SkerryHttpRequest *request, guint status, const char *message, gpointer unused);
/* Whether the program that sent the CONNECT @head would keep the reason for a refusal to itself. It is better told
 * inside the tunnel. */
gboolean skerry_refusal_would_be_hidden (const SkerryHttpHead *head);
