#pragma once

#include <glib.h>

/* Who a container's programs run as. */
typedef struct
{
  guint uid;
  guint gid;
} SkerryUser;

/* As UID:GID. */
char *skerry_user_to_string (SkerryUser self);
SkerryUser skerry_user_from_string (const char *text);
