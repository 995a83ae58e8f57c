#pragma once

#include <glib.h>

/* What sort of machine a server is. Each kind is a constant row of the table in skerry-server-kind.c, so kinds can be
 * compared by pointer and read from any thread. Other code asks what a kind can do, never which one it is. */
typedef struct
{
  const char *id;          /* As it is stored, and as the API spells it. */
  const char *title;       /* Untranslated, as is the next. */
  const char *description; /* How work runs on such a server. */
  gboolean is_remote;      /* It cannot see this computer's folders, and is contacted only when needed. */
  gboolean has_containers; /* It has a SkerryEngine. Otherwise commands run directly in the user's account. */
} SkerryServerKind;

/* This computer's, which no other server can have. */
const SkerryServerKind *skerry_server_kind_get_local (void);
/* The kinds that the user can add, as an array of @n_kinds. The first is the default. */
const SkerryServerKind *skerry_server_kinds_get_addable (guint *n_kinds);
const SkerryServerKind *skerry_server_kind_get_default (void);
/* The addable kind with this ID, in either case, or NULL. */
const SkerryServerKind *skerry_server_kind_find (const char *id);

/* Both are translated. */
const char *skerry_server_kind_get_title (const SkerryServerKind *self);
const char *skerry_server_kind_get_description (const SkerryServerKind *self);
