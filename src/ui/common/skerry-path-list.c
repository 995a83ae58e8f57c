#include "ui/common/skerry-path-list.h"

void
skerry_path_list_add (GStrv *list, const char *path)
{
  guint length = g_strv_length (*list);

  if (g_strv_contains ((const char *const *) *list, path))
    return;
  *list = g_renew (char *, *list, length + 2);
  (*list)[length] = g_strdup (path);
  (*list)[length + 1] = NULL;
}

void
skerry_path_list_remove (GStrv list, const char *path)
{
  char **kept = list;

  for (char **item = list; *item != NULL; item++)
    if (g_str_equal (*item, path))
      g_free (*item);
    else
      *kept++ = *item;
  *kept = NULL;
}
