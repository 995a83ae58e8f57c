#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "profiles/env/skerry-env-file.h"
#include "profiles/env/skerry-env-set-private.h"

struct _SkerryEnvSet
{
  GObject parent_instance;

  GListStore *lists[SKERRY_ENV_ITEM_N_KINDS];
  GPtrArray *base; /* The entries as they were loaded. It never changes, so copies share it. */
};

G_DEFINE_FINAL_TYPE (SkerryEnvSet, skerry_env_set, G_TYPE_OBJECT)

static void
skerry_env_set_finalize (GObject *object)
{
  SkerryEnvSet *self = SKERRY_ENV_SET (object);

  for (SkerryEnvItemKind kind = 0; kind < SKERRY_ENV_ITEM_N_KINDS; kind++)
    g_object_unref (self->lists[kind]);
  g_ptr_array_unref (self->base);

  G_OBJECT_CLASS (skerry_env_set_parent_class)->finalize (object);
}

static void
skerry_env_set_class_init (SkerryEnvSetClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_env_set_finalize;
}

static void
skerry_env_set_init (SkerryEnvSet *self)
{
  for (SkerryEnvItemKind kind = 0; kind < SKERRY_ENV_ITEM_N_KINDS; kind++)
    self->lists[kind] = g_list_store_new (SKERRY_TYPE_ENV_ITEM);
  self->base = g_ptr_array_new ();
}

SkerryEnvSet *
skerry_env_set_new (void)
{
  return g_object_new (SKERRY_TYPE_ENV_SET, NULL);
}

SkerryEnvSet *
skerry_env_set_copy (SkerryEnvSet *self)
{
  SkerryEnvSet *copy = skerry_env_set_new ();

  skerry_env_set_assign (copy, self);
  g_ptr_array_unref (copy->base);
  copy->base = g_ptr_array_ref (self->base);
  return copy;
}

GListModel *
skerry_env_set_get_list (SkerryEnvSet *self, SkerryEnvItemKind kind)
{
  return G_LIST_MODEL (self->lists[kind]);
}

static guint
count (SkerryEnvSet *self, SkerryEnvItemKind kind)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->lists[kind]));
}

static SkerryEnvItem *
peek (SkerryEnvSet *self, SkerryEnvItemKind kind, guint position)
{
  g_autoptr (SkerryEnvItem) env_item = g_list_model_get_item (G_LIST_MODEL (self->lists[kind]), position);

  return env_item;
}

/* Where @name is, or would go. */
static guint
locate (SkerryEnvSet *self, SkerryEnvItemKind kind, const char *name)
{
  guint position = 0;

  while (position < count (self, kind) && strcmp (peek (self, kind, position)->name, name) < 0)
    position++;
  return position;
}

SkerryEnvItem *
skerry_env_set_find (SkerryEnvSet *self, SkerryEnvItemKind kind, const char *name)
{
  SkerryEnvItem *env_item = peek (self, kind, locate (self, kind, name));

  return env_item != NULL && g_str_equal (env_item->name, name) ? env_item : NULL;
}

gboolean
skerry_env_set_is_empty (SkerryEnvSet *self)
{
  return count (self, SKERRY_ENV_ITEM_VARIABLE) + count (self, SKERRY_ENV_ITEM_FILE) == 0;
}

GPtrArray *
skerry_env_set_dup_all (SkerryEnvSet *self)
{
  GPtrArray *all = g_ptr_array_new_with_free_func (g_object_unref);

  for (SkerryEnvItemKind kind = 0; kind < SKERRY_ENV_ITEM_N_KINDS; kind++)
    for (guint i = 0; i < count (self, kind); i++)
      g_ptr_array_add (all, g_object_ref (peek (self, kind, i)));
  return all;
}

void
skerry_env_set_insert (SkerryEnvSet *self, SkerryEnvItem *env_item)
{
  SkerryEnvItem *present = skerry_env_set_find (self, env_item->kind, env_item->name);

  if (present != env_item)
    g_list_store_splice (self->lists[env_item->kind], locate (self, env_item->kind, env_item->name), present != NULL,
                         (gpointer *) &env_item, 1);
}

gboolean
skerry_env_set_remove (SkerryEnvSet *self, SkerryEnvItemKind kind, const char *name)
{
  if (skerry_env_set_find (self, kind, name) == NULL)
    return FALSE;
  g_list_store_remove (self->lists[kind], locate (self, kind, name));
  return TRUE;
}

void
skerry_env_set_assign (SkerryEnvSet *self, SkerryEnvSet *other)
{
  for (SkerryEnvItemKind kind = 0; kind < SKERRY_ENV_ITEM_N_KINDS; kind++)
    {
      for (guint i = count (self, kind); i-- > 0;)
        if (skerry_env_set_find (other, kind, peek (self, kind, i)->name) == NULL)
          g_list_store_remove (self->lists[kind], i);
      for (guint i = 0; i < count (other, kind); i++)
        skerry_env_set_insert (self, peek (other, kind, i));
    }
}

gboolean
skerry_env_set_check_fit (SkerryEnvSet *self, const char *persistent_path, GError **error)
{
  gsize size = 0;

  for (guint i = 0; i < count (self, SKERRY_ENV_ITEM_VARIABLE); i++)
    size += peek (self, SKERRY_ENV_ITEM_VARIABLE, i)->size;
  if (size > SKERRY_MAX_VARIABLES_SIZE)
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_VALUE,
                                   _ ("The values of a sandbox’s variables have at most %d KiB in all."),
                                   SKERRY_MAX_VARIABLES_SIZE / 1024);

  for (guint i = 0; i < count (self, SKERRY_ENV_ITEM_FILE); i++)
    {
      const char *path = peek (self, SKERRY_ENV_ITEM_FILE, i)->name;
      g_autofree char *checked = skerry_env_item_check_name (SKERRY_ENV_ITEM_FILE, path, persistent_path, error);

      if (checked == NULL)
        return FALSE;
      for (guint j = 0; j < i; j++)
        if (skerry_path_is_within (path, peek (self, SKERRY_ENV_ITEM_FILE, j)->name))
          return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("%s is a file, so %s cannot be inside it."),
                                         peek (self, SKERRY_ENV_ITEM_FILE, j)->name, path);
    }
  return TRUE;
}

static gboolean
check_side (SkerryEnvSet *self, GError **error)
{
  if (count (self, SKERRY_ENV_ITEM_VARIABLE) > SKERRY_MAX_VARIABLES)
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_COUNT, _ ("There can be at most %d variables here."),
                                   SKERRY_MAX_VARIABLES);
  if (count (self, SKERRY_ENV_ITEM_FILE) > SKERRY_MAX_FILES)
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_COUNT, _ ("There can be at most %d files here."),
                                   SKERRY_MAX_FILES);
  return skerry_env_set_check_fit (self, NULL, error);
}

static gboolean
check_mode (guint mode, GError **error)
{
  const guint modes[] = { SKERRY_FILE_MODES };

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
    if (mode == modes[i])
      return TRUE;
  return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_MODE, _ ("The mode must be 600, 640, 644, 660 or 400."));
}

static gboolean
fill (SkerryEnvItem *env_item, GBytes *value, SkerryEnvItem *previous, GError **error)
{
  if (value != NULL)
    {
      if (!skerry_env_item_check_value (env_item->kind, value, error))
        return FALSE;
      skerry_env_item_set_value (env_item, value);
      return TRUE;
    }
  if (previous == NULL)
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_VALUE, _ ("%s needs a value."), env_item->name);
  if (previous->sensitive && !env_item->sensitive)
    return skerry_env_item_refuse (
        error, SKERRY_ENV_ITEM_VALUE,
        _ ("A sensitive value is never shown again. To turn Sensitive off, enter a new one."));
  skerry_env_item_inherit_value (env_item, previous);
  return TRUE;
}

gboolean
skerry_env_set_put (SkerryEnvSet *self, const SkerryEnvItemEdit *edit, GError **error)
{
  g_autofree char *name = skerry_env_item_check_name (edit->kind, edit->name, edit->persistent_path, error);
  guint mode = edit->mode != 0 ? edit->mode : SKERRY_FILE_DEFAULT_MODE;

  if (name == NULL || !check_mode (mode, error))
    return FALSE;

  SkerryEnvItem *previous = edit->previous_name ? skerry_env_set_find (self, edit->kind, edit->previous_name) : NULL;
  SkerryEnvItem *namesake = skerry_env_set_find (self, edit->kind, name);
  g_autoptr (SkerryEnvItem) env_item = skerry_env_item_new (edit->kind, name, mode, edit->sensitive);
  g_autoptr (SkerryEnvSet) trial = skerry_env_set_copy (self);

  if (namesake != NULL && namesake != previous)
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("%s is in the list already."), name);
  if (!fill (env_item, edit->value, previous, error))
    return FALSE;

  if (previous != NULL)
    skerry_env_set_remove (trial, edit->kind, previous->name);
  skerry_env_set_insert (trial, env_item);
  if (!check_side (trial, error))
    return FALSE;
  skerry_env_set_assign (self, trial);
  return TRUE;
}

GStrv
skerry_env_set_import_env (SkerryEnvSet *self, GBytes *file, gboolean sensitive, GStrv *skipped, GError **error)
{
  g_autoptr (GPtrArray) entries = skerry_env_file_parse (g_bytes_get_data (file, NULL), g_bytes_get_size (file), error);
  g_autoptr (SkerryEnvSet) trial = skerry_env_set_copy (self);
  g_autoptr (GHashTable) last = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GStrvBuilder) taken = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) left_out = g_strv_builder_new ();

  if (entries == NULL)
    return NULL;
  if (entries->len == 0)
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The file has no variables. Write each like NAME=value."));
      return NULL;
    }

  /* As in a shell, the last assignment to a name wins. What it replaces must not count against the limits. */
  for (guint i = 0; i < entries->len; i++)
    {
      SkerryEnvEntry *entry = entries->pdata[i];

      g_hash_table_insert (last, entry->name, entry);
      skerry_env_set_remove (trial, SKERRY_ENV_ITEM_VARIABLE, entry->name);
    }

  for (guint i = 0; i < entries->len; i++)
    {
      SkerryEnvEntry *entry = entries->pdata[i];

      if (g_hash_table_lookup (last, entry->name) != entry)
        continue;

      g_autoptr (GBytes) value = g_bytes_new_static (entry->value, strlen (entry->value));
      g_autofree char *name = skerry_env_item_check_name (SKERRY_ENV_ITEM_VARIABLE, entry->name, NULL, NULL);
      SkerryEnvItemEdit edit = { SKERRY_ENV_ITEM_VARIABLE, name, .value = value, .sensitive = sensitive };

      g_strv_builder_add (name != NULL ? taken : left_out, entry->name);
      if (name != NULL && !skerry_env_set_put (trial, &edit, error))
        {
          g_prefix_error (error, _ ("Line %u: "), entry->line);
          return NULL;
        }
    }

  skerry_env_set_assign (self, trial);
  if (skipped != NULL)
    *skipped = g_strv_builder_end (left_out);
  return g_strv_builder_end (taken);
}

void
skerry_env_set_rebase (SkerryEnvSet *self, SkerryEnvSet *stored)
{
  g_ptr_array_unref (self->base);
  self->base = skerry_env_set_dup_all (stored);
}

gboolean
skerry_env_set_replay (SkerryEnvSet *self, SkerryEnvSet *target, GError **error)
{
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (self);

  for (guint i = 0; i < self->base->len; i++)
    {
      SkerryEnvItem *loaded = self->base->pdata[i];

      if (skerry_env_set_find (self, loaded->kind, loaded->name) == NULL)
        skerry_env_set_remove (target, loaded->kind, loaded->name);
    }
  for (guint i = 0; i < all->len; i++)
    if (!g_ptr_array_find (self->base, all->pdata[i], NULL))
      skerry_env_set_insert (target, all->pdata[i]);
  return check_side (target, error);
}

SkerryEnvSet *
skerry_env_set_merge (SkerryEnvSet *shared, SkerryEnvSet *own)
{
  SkerryEnvSet *merged = skerry_env_set_new ();
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (shared);

  g_ptr_array_extend_and_steal (all, skerry_env_set_dup_all (own));
  for (guint i = 0; i < all->len; i++)
    if (!skerry_env_item_get_needs_value (all->pdata[i]))
      skerry_env_set_insert (merged, all->pdata[i]);
  return merged;
}
