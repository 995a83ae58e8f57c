#include "workspace/rules/skerry-hold.h"

const char *
skerry_hold_find_reason (const char *path, guint32 mode, GBytes *content)
{
  return g_str_has_suffix (path, ".envrc") ? "to be written" : NULL;
}
