#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "profiles/supplies/skerry-env-file.h"
#include "profiles/supplies/skerry-supplies-private.h"

struct _SkerrySupplies
{
  GObject parent_instance;

  GListStore *lists[SKERRY_SUPPLY_N_KINDS];
  GPtrArray *base; /* The entries as they were loaded. It never changes, so copies share it. */
};

G_DEFINE_FINAL_TYPE (SkerrySupplies, skerry_supplies, G_TYPE_OBJECT)

static void
skerry_supplies_finalize (GObject *object)
{
  SkerrySupplies *self = SKERRY_SUPPLIES (object);

  for (SkerrySupplyKind kind = 0; kind < SKERRY_SUPPLY_N_KINDS; kind++)
    g_object_unref (self->lists[kind]);
  g_ptr_array_unref (self->base);

  G_OBJECT_CLASS (skerry_supplies_parent_class)->finalize (object);
}

static void
skerry_supplies_class_init (SkerrySuppliesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_supplies_finalize;
}

static void
skerry_supplies_init (SkerrySupplies *self)
{
  for (SkerrySupplyKind kind = 0; kind < SKERRY_SUPPLY_N_KINDS; kind++)
    self->lists[kind] = g_list_store_new (SKERRY_TYPE_SUPPLY);
  self->base = g_ptr_array_new ();
}

SkerrySupplies *
skerry_supplies_new (void)
{
  return g_object_new (SKERRY_TYPE_SUPPLIES, NULL);
}

SkerrySupplies *
skerry_supplies_copy (SkerrySupplies *self)
{
  SkerrySupplies *copy = skerry_supplies_new ();

  skerry_supplies_assign (copy, self);
  g_ptr_array_unref (copy->base);
  copy->base = g_ptr_array_ref (self->base);
  return copy;
}

GListModel *
skerry_supplies_get_list (SkerrySupplies *self, SkerrySupplyKind kind)
{
  return G_LIST_MODEL (self->lists[kind]);
}

static guint
count (SkerrySupplies *self, SkerrySupplyKind kind)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->lists[kind]));
}

static SkerrySupply *
peek (SkerrySupplies *self, SkerrySupplyKind kind, guint position)
{
  g_autoptr (SkerrySupply) supply = g_list_model_get_item (G_LIST_MODEL (self->lists[kind]), position);

  return supply;
}

/* Where @name is, or would go. */
static guint
locate (SkerrySupplies *self, SkerrySupplyKind kind, const char *name)
{
  guint position = 0;

  while (position < count (self, kind) && strcmp (peek (self, kind, position)->name, name) < 0)
    position++;
  return position;
}

SkerrySupply *
skerry_supplies_find (SkerrySupplies *self, SkerrySupplyKind kind, const char *name)
{
  SkerrySupply *supply = peek (self, kind, locate (self, kind, name));

  return supply != NULL && g_str_equal (supply->name, name) ? supply : NULL;
}

gboolean
skerry_supplies_is_empty (SkerrySupplies *self)
{
  return count (self, SKERRY_SUPPLY_VARIABLE) + count (self, SKERRY_SUPPLY_FILE) == 0;
}

GPtrArray *
skerry_supplies_dup_all (SkerrySupplies *self)
{
  GPtrArray *all = g_ptr_array_new_with_free_func (g_object_unref);

  for (SkerrySupplyKind kind = 0; kind < SKERRY_SUPPLY_N_KINDS; kind++)
    for (guint i = 0; i < count (self, kind); i++)
      g_ptr_array_add (all, g_object_ref (peek (self, kind, i)));
  return all;
}

void
skerry_supplies_insert (SkerrySupplies *self, SkerrySupply *supply)
{
  SkerrySupply *present = skerry_supplies_find (self, supply->kind, supply->name);

  if (present != supply)
    g_list_store_splice (self->lists[supply->kind], locate (self, supply->kind, supply->name), present != NULL,
                         (gpointer *) &supply, 1);
}

gboolean
skerry_supplies_remove (SkerrySupplies *self, SkerrySupplyKind kind, const char *name)
{
  if (skerry_supplies_find (self, kind, name) == NULL)
    return FALSE;
  g_list_store_remove (self->lists[kind], locate (self, kind, name));
  return TRUE;
}

void
skerry_supplies_assign (SkerrySupplies *self, SkerrySupplies *other)
{
  for (SkerrySupplyKind kind = 0; kind < SKERRY_SUPPLY_N_KINDS; kind++)
    {
      for (guint i = count (self, kind); i-- > 0;)
        if (skerry_supplies_find (other, kind, peek (self, kind, i)->name) == NULL)
          g_list_store_remove (self->lists[kind], i);
      for (guint i = 0; i < count (other, kind); i++)
        skerry_supplies_insert (self, peek (other, kind, i));
    }
}

gboolean
skerry_supplies_check_fit (SkerrySupplies *self, const char *persistent_path, GError **error)
{
  gsize size = 0;

  for (guint i = 0; i < count (self, SKERRY_SUPPLY_VARIABLE); i++)
    size += peek (self, SKERRY_SUPPLY_VARIABLE, i)->size;
  if (size > SKERRY_MAX_VARIABLES_SIZE)
    return skerry_supply_refuse (error, SKERRY_SUPPLY_VALUE,
                                 _ ("The values of a sandbox’s variables have at most %d KiB in all."),
                                 SKERRY_MAX_VARIABLES_SIZE / 1024);

  for (guint i = 0; i < count (self, SKERRY_SUPPLY_FILE); i++)
    {
      const char *path = peek (self, SKERRY_SUPPLY_FILE, i)->name;
      g_autofree char *checked = skerry_supply_check_name (SKERRY_SUPPLY_FILE, path, persistent_path, error);

      if (checked == NULL)
        return FALSE;
      for (guint j = 0; j < i; j++)
        if (skerry_path_is_within (path, peek (self, SKERRY_SUPPLY_FILE, j)->name))
          return skerry_supply_refuse (error, SKERRY_SUPPLY_NAME, _ ("%s is a file, so %s cannot be inside it."),
                                       peek (self, SKERRY_SUPPLY_FILE, j)->name, path);
    }
  return TRUE;
}

static gboolean
check_side (SkerrySupplies *self, GError **error)
{
  if (count (self, SKERRY_SUPPLY_VARIABLE) > SKERRY_MAX_VARIABLES)
    return skerry_supply_refuse (error, SKERRY_SUPPLY_COUNT, _ ("There can be at most %d variables here."),
                                 SKERRY_MAX_VARIABLES);
  if (count (self, SKERRY_SUPPLY_FILE) > SKERRY_MAX_FILES)
    return skerry_supply_refuse (error, SKERRY_SUPPLY_COUNT, _ ("There can be at most %d files here."),
                                 SKERRY_MAX_FILES);
  return skerry_supplies_check_fit (self, NULL, error);
}

static gboolean
check_mode (guint mode, GError **error)
{
  const guint modes[] = { SKERRY_FILE_MODES };

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
    if (mode == modes[i])
      return TRUE;
  return skerry_supply_refuse (error, SKERRY_SUPPLY_MODE, _ ("The mode must be 600, 640, 644, 660 or 400."));
}

static gboolean
fill (SkerrySupply *supply, GBytes *value, SkerrySupply *previous, GError **error)
{
  if (value != NULL)
    {
      if (!skerry_supply_check_value (supply->kind, value, error))
        return FALSE;
      skerry_supply_set_value (supply, value);
      return TRUE;
    }
  if (previous == NULL)
    return skerry_supply_refuse (error, SKERRY_SUPPLY_VALUE, _ ("%s needs a value."), supply->name);
  if (previous->sensitive && !supply->sensitive)
    return skerry_supply_refuse (error, SKERRY_SUPPLY_VALUE,
                                 _ ("A sensitive value is never shown again. To turn Sensitive off, enter a new one."));
  skerry_supply_inherit_value (supply, previous);
  return TRUE;
}

gboolean
skerry_supplies_put (SkerrySupplies *self, const SkerrySupplyEdit *edit, GError **error)
{
  g_autofree char *name = skerry_supply_check_name (edit->kind, edit->name, edit->persistent_path, error);
  guint mode = edit->mode != 0 ? edit->mode : SKERRY_FILE_DEFAULT_MODE;

  if (name == NULL || !check_mode (mode, error))
    return FALSE;

  SkerrySupply *previous = edit->previous_name ? skerry_supplies_find (self, edit->kind, edit->previous_name) : NULL;
  SkerrySupply *namesake = skerry_supplies_find (self, edit->kind, name);
  g_autoptr (SkerrySupply) supply = skerry_supply_new (edit->kind, name, mode, edit->sensitive);
  g_autoptr (SkerrySupplies) trial = skerry_supplies_copy (self);

  if (namesake != NULL && namesake != previous)
    return skerry_supply_refuse (error, SKERRY_SUPPLY_NAME, _ ("%s is in the list already."), name);
  if (!fill (supply, edit->value, previous, error))
    return FALSE;

  if (previous != NULL)
    skerry_supplies_remove (trial, edit->kind, previous->name);
  skerry_supplies_insert (trial, supply);
  if (!check_side (trial, error))
    return FALSE;
  skerry_supplies_assign (self, trial);
  return TRUE;
}

GStrv
skerry_supplies_import_env (SkerrySupplies *self, GBytes *file, gboolean sensitive, GStrv *skipped, GError **error)
{
  g_autoptr (GPtrArray) entries = skerry_env_file_parse (g_bytes_get_data (file, NULL), g_bytes_get_size (file), error);
  g_autoptr (SkerrySupplies) trial = skerry_supplies_copy (self);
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
      skerry_supplies_remove (trial, SKERRY_SUPPLY_VARIABLE, entry->name);
    }

  for (guint i = 0; i < entries->len; i++)
    {
      SkerryEnvEntry *entry = entries->pdata[i];

      if (g_hash_table_lookup (last, entry->name) != entry)
        continue;

      g_autoptr (GBytes) value = g_bytes_new_static (entry->value, strlen (entry->value));
      g_autofree char *name = skerry_supply_check_name (SKERRY_SUPPLY_VARIABLE, entry->name, NULL, NULL);
      SkerrySupplyEdit edit = { SKERRY_SUPPLY_VARIABLE, name, .value = value, .sensitive = sensitive };

      g_strv_builder_add (name != NULL ? taken : left_out, entry->name);
      if (name != NULL && !skerry_supplies_put (trial, &edit, error))
        {
          g_prefix_error (error, _ ("Line %u: "), entry->line);
          return NULL;
        }
    }

  skerry_supplies_assign (self, trial);
  if (skipped != NULL)
    *skipped = g_strv_builder_end (left_out);
  return g_strv_builder_end (taken);
}

void
skerry_supplies_rebase (SkerrySupplies *self, SkerrySupplies *stored)
{
  g_ptr_array_unref (self->base);
  self->base = skerry_supplies_dup_all (stored);
}

gboolean
skerry_supplies_replay (SkerrySupplies *self, SkerrySupplies *target, GError **error)
{
  g_autoptr (GPtrArray) all = skerry_supplies_dup_all (self);

  for (guint i = 0; i < self->base->len; i++)
    {
      SkerrySupply *loaded = self->base->pdata[i];

      if (skerry_supplies_find (self, loaded->kind, loaded->name) == NULL)
        skerry_supplies_remove (target, loaded->kind, loaded->name);
    }
  for (guint i = 0; i < all->len; i++)
    if (!g_ptr_array_find (self->base, all->pdata[i], NULL))
      skerry_supplies_insert (target, all->pdata[i]);
  return check_side (target, error);
}

SkerrySupplies *
skerry_supplies_merge (SkerrySupplies *shared, SkerrySupplies *own)
{
  SkerrySupplies *merged = skerry_supplies_new ();
  g_autoptr (GPtrArray) all = skerry_supplies_dup_all (shared);

  g_ptr_array_extend_and_steal (all, skerry_supplies_dup_all (own));
  for (guint i = 0; i < all->len; i++)
    if (!skerry_supply_get_needs_value (all->pdata[i]))
      skerry_supplies_insert (merged, all->pdata[i]);
  return merged;
}
