#include "runtime/skerry-user.h"

char *
skerry_user_to_string (SkerryUser self)
{
  return g_strdup_printf ("%u:%u", self.uid, self.gid);
}

SkerryUser
skerry_user_from_string (const char *text)
{
  char *rest;
  guint uid = g_ascii_strtoull (text, &rest, 10);

  return (SkerryUser){ uid, g_ascii_strtoull (rest + (*rest == ':'), NULL, 10) };
}
