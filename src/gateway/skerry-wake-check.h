#pragma once

#include "net/http/skerry-http-request.h"

/* A reply that was under way during a suspend has usually lost its connection, of which no news may ever come, and
 * agents wait five minutes or more. So @request is aborted if nothing arrives from @server, a GSocketConnection, soon
 * after the computer wakes. The check lasts as long as @request, on the main thread. */
void skerry_wake_check_add (SkerryHttpRequest *request, GIOStream *server);
