#pragma once

#include <stddef.h>

/* What the relay does when it is given arguments. commands/skerry-exec-op.h says what those for jobs and files take. */

/* A folder of the sandbox's user that only command sandboxes have. */
#define SKERRY_SPOOL_PATH "/opt/skerry/spool"
/* Holds the seconds after which an unused command sandbox stops, or 0. */
#define SKERRY_LIFETIME_PATH "/opt/skerry/lifetime"
/* More than is stored, since what follows a gap may begin inside a secret and is dropped. */
#define SKERRY_SPOOL_KEPT ((size_t) 1280 * 1024)

/* The User-Agent of a tunnel whose contents are not HTTP. */
#define SKERRY_TUNNEL_AGENT "skerry-tunnel"

/* Each returns an exit status. */
int skerry_relay_start_job (char **arguments);
int skerry_relay_follow_job (char **arguments);
int skerry_relay_cancel_job (char **arguments);
int skerry_relay_forget_job (char **arguments);
int skerry_relay_read_file (char **arguments);
int skerry_relay_write_file (char **arguments);
/* FOLDER: deletes what is in it. */
int skerry_relay_empty_folder (char **arguments);
/* UID:GID FOLDER PATH…: makes the folders above each path, and gives all that is in FOLDER to that user. */
int skerry_relay_own (char **arguments);
/* PATH…: prints a line of UID:GID for each, which is 0:0 for one that is not there. */
int skerry_relay_print_owners (char **arguments);
/* PORT…: succeeds if any of them takes a connection. */
int skerry_relay_probe (char **arguments);
/* ALIAS:PORT…: leaves processes behind that join each connection to ALIAS with one to PORT. */
int skerry_relay_alias (char **arguments);
/* FOLDER: speaks skerry-sync-protocol.h until its input ends. */
int skerry_relay_sync (char **arguments);
/* A command sandbox's main process. It ends when no link and no job has held the sandbox for its lifetime. */
int skerry_relay_keep (char **arguments);
/* SECONDS: the main process of a helper container, whose image may have no `sleep`. */
int skerry_relay_sleep (char **arguments);
/* GATEWAY_PORT HOST PORT: joins its input and output to that host, through the gateway. */
int skerry_relay_tunnel (char **arguments);

/* Keeps a command sandbox from stopping for as long as this process lives. */
void skerry_relay_hold (void);
/* Prints errno's text after @subject, and returns the exit status for that. */
int skerry_relay_fail (const char *subject);
