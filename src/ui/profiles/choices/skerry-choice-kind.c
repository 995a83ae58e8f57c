#include "ui/profiles/choices/skerry-choice-kind.h"

#include "ui/common/skerry-path-list.h"

#include <glib/gi18n.h>

static const struct
{
  const char *title;
  const char *explanation;
} kinds[SKERRY_N_CHOICE_KINDS] = {
  { N_ ("Hidden"), N_ ("Commands read an empty file instead.") },
  { N_ ("Let In"), N_ ("Commands can read it, although it looks like a secret.") },
  { N_ ("Always Copied"), N_ ("It goes both ways, even if it is large, a cache or a dependency folder.") },
  { N_ ("Left Out"), N_ ("It goes neither in nor out.") },
  { N_ ("Shared, Read-Only"), N_ ("Commands read the folder itself. Nothing in it is hidden.") },
  { N_ ("Shared, Writable"), N_ ("Commands write straight to the folder. Nothing in it is hidden or can be undone.") },
};

const char *
skerry_choice_kind_get_title (SkerryChoiceKind kind)
{
  return _ (kinds[kind].title);
}

const char *
skerry_choice_kind_explain (SkerryChoiceKind kind)
{
  return _ (kinds[kind].explanation);
}

/* NULL for a kind that is no plain list. */
static GStrv *
get_list (SkerryFileChoices *choices, SkerryChoiceKind kind)
{
  GStrv *lists[SKERRY_N_CHOICE_KINDS] = {
    [SKERRY_CHOICE_LET_IN] = &choices->let_in,
    [SKERRY_CHOICE_COPY] = &choices->copied,
    [SKERRY_CHOICE_LEAVE_OUT] = &choices->left_out,
  };

  return lists[kind];
}

GList *
skerry_choices_list (const SkerryFileChoices *choices, SkerryChoiceKind kind)
{
  GStrv *list = get_list ((SkerryFileChoices *) choices, kind);
  GList *paths = kind == SKERRY_CHOICE_HIDE ? g_hash_table_get_keys (choices->hidden) : NULL;

  for (guint i = 0; list != NULL && (*list)[i] != NULL; i++)
    paths = g_list_prepend (paths, (*list)[i]);
  for (guint i = 0; i < choices->shared_folders->len; i++)
    {
      SkerrySharedFolder *folder = choices->shared_folders->pdata[i];

      if (kind == (folder->writable ? SKERRY_CHOICE_SHARE_WRITABLE : SKERRY_CHOICE_SHARE))
        paths = g_list_prepend (paths, folder->path);
    }
  return g_list_sort (paths, (GCompareFunc) strcmp);
}

void
skerry_choices_add (SkerryFileChoices *choices, SkerryChoiceKind kind, const char *path)
{
  static const SkerryChoiceKind opposites[] = {
    [SKERRY_CHOICE_HIDE] = SKERRY_CHOICE_LET_IN,
    [SKERRY_CHOICE_LET_IN] = SKERRY_CHOICE_HIDE,
    [SKERRY_CHOICE_COPY] = SKERRY_CHOICE_LEAVE_OUT,
    [SKERRY_CHOICE_LEAVE_OUT] = SKERRY_CHOICE_COPY,
  };

  if (kind >= SKERRY_CHOICE_SHARE)
    {
      skerry_shared_folders_add (choices->shared_folders, path, kind == SKERRY_CHOICE_SHARE_WRITABLE);
      return;
    }
  skerry_choices_remove (choices, opposites[kind], path);
  if (kind != SKERRY_CHOICE_HIDE)
    skerry_path_list_add (get_list (choices, kind), path);
  else if (!g_hash_table_contains (choices->hidden, path))
    g_hash_table_insert (choices->hidden, g_strdup (path), g_strdup (""));
}

void
skerry_choices_remove (SkerryFileChoices *choices, SkerryChoiceKind kind, const char *path)
{
  if (kind == SKERRY_CHOICE_HIDE)
    g_hash_table_remove (choices->hidden, path);
  else if (kind < SKERRY_CHOICE_SHARE)
    skerry_path_list_remove (*get_list (choices, kind), path);
  else
    for (guint i = choices->shared_folders->len; i-- > 0;)
      if (g_str_equal (((SkerrySharedFolder *) choices->shared_folders->pdata[i])->path, path))
        g_ptr_array_remove_index (choices->shared_folders, i);
}
