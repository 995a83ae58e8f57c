#pragma once

#include <glib.h>

#define SKERRY_HTTP_MAX_HEAD ((gsize) 64 * 1024)
#define SKERRY_HTTP_MAX_FIELDS 200

/* The first line and the fields of an HTTP/1 request or response. Parsing is strict and what is passed on is printed
 * afresh, so the next reader cannot understand a message differently. */
typedef struct
{
  char *method; /* NULL in a response. */
  char *target;
  guint status;
  char *reason;
  gboolean is_http_1_0;
  gboolean had_proxy_connection; /* That field was stripped. */
  GPtrArray *fields;
} SkerryHttpHead;

/* The length of the head at the start of @data, or 0 while it is incomplete. @searched, which starts at 0, saves
 * searching the same bytes again. */
gsize skerry_http_head_measure (const guint8 *data, gsize length, gsize *searched);
/* NULL if malformed. */
SkerryHttpHead *skerry_http_head_parse_request (const guint8 *data, gsize length);
SkerryHttpHead *skerry_http_head_parse_response (const guint8 *data, gsize length);
SkerryHttpHead *skerry_http_head_new_response (guint status);
void skerry_http_head_free (SkerryHttpHead *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryHttpHead, skerry_http_head_free)

GString *skerry_http_head_print (const SkerryHttpHead *self);

const char *skerry_http_head_get (const SkerryHttpHead *self, const char *name);
guint skerry_http_head_count (const SkerryHttpHead *self, const char *name);
/* Whether a field of that name lists @token. */
gboolean skerry_http_head_lists (const SkerryHttpHead *self, const char *name, const char *token);
/* Whether the body has any Content-Encoding. */
gboolean skerry_http_head_is_compressed (const SkerryHttpHead *self);

/* Control characters in @value become spaces. */
void skerry_http_head_add (SkerryHttpHead *self, const char *name, const char *value);
void skerry_http_head_set (SkerryHttpHead *self, const char *name, const char *value);
/* A @name that ends with a hyphen stands for all that begin with it. */
void skerry_http_head_remove (SkerryHttpHead *self, const char *name);
/* Removes the fields whose names are not in @names. */
void skerry_http_head_keep_only (SkerryHttpHead *self, const char *const *names);
/* Takes @target. */
void skerry_http_head_take_target (SkerryHttpHead *self, char *target);
