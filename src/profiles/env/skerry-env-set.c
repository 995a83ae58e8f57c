#include "config.h"

#include "profiles/env/skerry-env-set.h"

#include <glib/gi18n.h>

#include "base/formats/skerry-env-file.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"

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
  g_autoptr (SkerryEnvItem) item = g_list_model_get_item (G_LIST_MODEL (self->lists[kind]), position);

  return item;
}

/* Where @name is, or would go. */
static guint
locate (SkerryEnvSet *self, SkerryEnvItemKind kind, const char *name)
{
  guint position = 0;

  while (position < count (self, kind) && strcmp (skerry_env_item_get_name (peek (self, kind, position)), name) < 0)
    position++;
  return position;
}

SkerryEnvItem *
skerry_env_set_find (SkerryEnvSet *self, SkerryEnvItemKind kind, const char *name)
{
  SkerryEnvItem *item = peek (self, kind, locate (self, kind, name));

  return item != NULL && g_str_equal (skerry_env_item_get_name (item), name) ? item : NULL;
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
skerry_env_set_insert (SkerryEnvSet *self, SkerryEnvItem *item)
{
  SkerryEnvItemKind kind = skerry_env_item_get_kind (item);
  const char *name = skerry_env_item_get_name (item);
  SkerryEnvItem *present = skerry_env_set_find (self, kind, name);

  if (present != item)
    g_list_store_splice (self->lists[kind], locate (self, kind, name), present != NULL, (gpointer *) &item, 1);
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
        if (skerry_env_set_find (other, kind, skerry_env_item_get_name (peek (self, kind, i))) == NULL)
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
    size += skerry_env_item_get_size (peek (self, SKERRY_ENV_ITEM_VARIABLE, i));
  if (size > SKERRY_MAX_VARIABLES_SIZE)
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_VALUE,
                                   _ ("The values of a sandbox’s variables have at most %d KiB in all."),
                                   SKERRY_MAX_VARIABLES_SIZE / 1024);

  for (guint i = 0; i < count (self, SKERRY_ENV_ITEM_FILE); i++)
    {
      const char *path = skerry_env_item_get_name (peek (self, SKERRY_ENV_ITEM_FILE, i));
      g_autofree char *checked = skerry_env_item_check_name (SKERRY_ENV_ITEM_FILE, path, persistent_path, error);

      if (checked == NULL)
        return FALSE;
      for (guint j = 0; j < i; j++)
        if (skerry_path_is_within (path, skerry_env_item_get_name (peek (self, SKERRY_ENV_ITEM_FILE, j))))
          return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("%s is a file, so %s cannot be inside it."),
                                         skerry_env_item_get_name (peek (self, SKERRY_ENV_ITEM_FILE, j)), path);
    }
  return TRUE;
}

static gboolean
check_limits (SkerryEnvSet *self, GError **error)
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

/* The item that @edit asks for. Without a value, it keeps that of @previous. */
static SkerryEnvItem *
edited_item_new (const SkerryEnvItemEdit *edit, const char *name, guint mode, SkerryEnvItem *previous, GError **error)
{
  if (edit->value != NULL)
    {
      if (!skerry_env_item_check_value (edit->kind, edit->value, error))
        return NULL;
      return skerry_env_item_new (edit->kind, name, mode, edit->sensitive, edit->value);
    }

  if (previous == NULL)
    skerry_env_item_refuse (error, SKERRY_ENV_ITEM_VALUE, _ ("%s needs a value."), name);
  else if (skerry_env_item_get_sensitive (previous) && !edit->sensitive)
    skerry_env_item_refuse (error, SKERRY_ENV_ITEM_VALUE,
                            _ ("A sensitive value is never shown again. To turn Sensitive off, enter a new one."));
  else
    return skerry_env_item_new_from_previous (previous, name, mode, edit->sensitive);
  return NULL;
}

gboolean
skerry_env_set_put (SkerryEnvSet *self, const SkerryEnvItemEdit *edit, GError **error)
{
  g_autofree char *name = skerry_env_item_check_name (edit->kind, edit->name, edit->persistent_path, error);
  guint mode = edit->mode != 0 ? edit->mode : SKERRY_FILE_DEFAULT_MODE;

  if (name == NULL || !check_mode (mode, error))
    return FALSE;

  SkerryEnvItem *previous = edit->previous_name ? skerry_env_set_find (self, edit->kind, edit->previous_name) : NULL;
  SkerryEnvItem *same_name = skerry_env_set_find (self, edit->kind, name);
  g_autoptr (SkerryEnvSet) trial = skerry_env_set_copy (self);

  if (same_name != NULL && same_name != previous)
    return skerry_env_item_refuse (error, SKERRY_ENV_ITEM_NAME, _ ("%s is in the list already."), name);

  g_autoptr (SkerryEnvItem) item = edited_item_new (edit, name, mode, previous, error);

  if (item == NULL)
    return FALSE;

  if (previous != NULL)
    skerry_env_set_remove (trial, edit->kind, skerry_env_item_get_name (previous));
  skerry_env_set_insert (trial, item);
  if (!check_limits (trial, error))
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

      if (skerry_env_set_find (self, skerry_env_item_get_kind (loaded), skerry_env_item_get_name (loaded)) == NULL)
        skerry_env_set_remove (target, skerry_env_item_get_kind (loaded), skerry_env_item_get_name (loaded));
    }
  for (guint i = 0; i < all->len; i++)
    if (!g_ptr_array_find (self->base, all->pdata[i], NULL))
      skerry_env_set_insert (target, all->pdata[i]);
  return check_limits (target, error);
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

char *
skerry_env_set_dup_fingerprint (SkerryEnvSet *self)
{
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (self);
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);

  for (guint i = 0; i < all->len; i++)
    {
      SkerryEnvItem *item = all->pdata[i];
      gsize size = skerry_env_item_get_sensitive (item) ? 0 : skerry_env_item_get_size (item);
      g_autofree char *head =
          g_strdup_printf ("%s %o %s %zu\n", skerry_env_item_get_name (item), skerry_env_item_get_mode (item),
                           skerry_env_item_get_key (item) ?: "", size);

      g_checksum_update (sum, (guchar *) head, -1);
      if (size > 0)
        g_checksum_update (sum, g_bytes_get_data (skerry_env_item_get_raw_value (item), NULL), (gssize) size);
    }
  return g_strdup (all->len > 0 ? g_checksum_get_string (sum) : "");
}

/* The names of each kind's members in JSON. */
static const struct
{
  const char *list;
  const char *name;
  const char *value;
} members[SKERRY_ENV_ITEM_N_KINDS] = { { "variables", "name", "value" }, { "files", "path", "content" } };

static void
write_value (SkerryEnvItem *item, JsonObject *entry)
{
  const char *data = g_bytes_get_data (skerry_env_item_get_raw_value (item), NULL);

  if (g_utf8_validate_len (data, skerry_env_item_get_size (item), NULL))
    {
      json_object_set_string_member (entry, members[skerry_env_item_get_kind (item)].value, data);
      return;
    }

  g_autofree char *base64 = g_base64_encode ((const guchar *) data, skerry_env_item_get_size (item));

  json_object_set_string_member (entry, "base64", base64);
}

static JsonObject *
entry_new (SkerryEnvItem *item, SkerryEnvSetForm form)
{
  SkerryEnvItemKind kind = skerry_env_item_get_kind (item);
  gboolean sensitive = skerry_env_item_get_sensitive (item);
  const char *hint = skerry_env_item_get_hint (item);
  const char *key = skerry_env_item_get_key (item);
  gsize size = skerry_env_item_get_size (item);
  g_autofree char *mode = kind == SKERRY_ENV_ITEM_FILE ? g_strdup_printf ("%o", skerry_env_item_get_mode (item)) : NULL;
  gboolean stored = form == SKERRY_ENV_SET_STORED;
  JsonObject *entry = skerry_json_new (members[kind].name, skerry_json_string (skerry_env_item_get_name (item)), "mode",
                                       skerry_json_string (mode), "sensitive", skerry_json_boolean (sensitive), NULL);

  /* An empty sensitive value is stored in the record, because keyrings differ in how they treat one. */
  if (skerry_env_item_get_raw_value (item) != NULL && (!sensitive || (stored && size == 0)))
    write_value (item, entry);
  if (hint != NULL && (stored || form == SKERRY_ENV_SET_API))
    json_object_set_string_member (entry, "hint", hint);
  if (form == SKERRY_ENV_SET_API && skerry_env_item_get_needs_value (item))
    json_object_set_boolean_member (entry, "needsValue", TRUE);
  if (stored && key != NULL)
    {
      json_object_set_string_member (entry, "key", key);
      json_object_set_int_member (entry, "size", (gint64) size);
    }
  return entry;
}

void
skerry_env_set_write_json (SkerryEnvSet *self, JsonObject *object, SkerryEnvSetForm form)
{
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (self);

  for (SkerryEnvItemKind kind = 0; kind < SKERRY_ENV_ITEM_N_KINDS; kind++)
    json_object_set_array_member (object, members[kind].list, json_array_new ());
  for (guint i = 0; i < all->len; i++)
    {
      SkerryEnvItem *item = all->pdata[i];

      json_array_add_object_element (skerry_json_get_array (object, members[skerry_env_item_get_kind (item)].list),
                                     entry_new (item, form));
    }
}

/* People write a port or a flag without quotes. */
static char *
read_scalar (JsonObject *entry, const char *member, GError **first_error)
{
  JsonNode *node = skerry_json_get (entry, member);
  GType type = node != NULL ? json_node_get_value_type (node) : G_TYPE_INVALID;

  if (type == G_TYPE_INT64 || type == G_TYPE_BOOLEAN)
    return json_to_string (node, FALSE);
  return g_strdup (skerry_member_get_string (entry, member, first_error));
}

static GBytes *
read_value (JsonObject *entry, SkerryEnvItemKind kind, GError **first_error)
{
  char *text = read_scalar (entry, members[kind].value, first_error);
  const char *base64 = skerry_member_get_string (entry, "base64", first_error);

  if (text != NULL)
    return g_bytes_new_take (text, strlen (text));

  GBytes *decoded = base64 != NULL ? skerry_parse_base64 (base64) : NULL;

  if (base64 != NULL && decoded == NULL)
    skerry_member_complain (first_error, "base64", _ ("text in base64"));
  return decoded;
}

static guint
read_mode (JsonObject *entry, guint fallback, GError **first_error)
{
  g_autofree char *text = read_scalar (entry, "mode", first_error);
  guint64 mode;

  if (text == NULL)
    return fallback;
  /* Text that is not a mode becomes one that check_mode() refuses. */
  return g_ascii_string_to_unsigned (g_strstrip (text), 8, 1, 07777, &mode, NULL) ? (guint) mode : G_MAXUINT;
}

/* Stored entries were checked when they were saved, so whatever is wrong with one is only logged. */
static SkerryEnvItem *
stored_item_new (SkerryEnvItemKind kind, JsonObject *entry)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) value = read_value (entry, kind, &error);
  const char *name = skerry_json_get_string (entry, members[kind].name) ?: "";
  const char *key = skerry_json_get_string (entry, "key");
  guint mode = read_mode (entry, SKERRY_FILE_DEFAULT_MODE, &error);

  if (error != NULL)
    g_debug ("The stored entry %s is damaged: %s", name, error->message);
  if (value == NULL && key != NULL)
    return skerry_env_item_new_in_keyring (kind, name, mode, key, skerry_json_get_int (entry, "size", 0),
                                           skerry_json_get_string (entry, "hint"));
  return skerry_env_item_new (kind, name, mode, skerry_json_get_boolean (entry, "sensitive", TRUE), value);
}

SkerryEnvSet *
skerry_env_set_new_from_record (JsonObject *record)
{
  SkerryEnvSet *self = skerry_env_set_new ();

  for (SkerryEnvItemKind kind = 0; kind < SKERRY_ENV_ITEM_N_KINDS; kind++)
    {
      JsonArray *list = skerry_json_get_array (record, members[kind].list);

      for (guint i = 0; i < skerry_json_length (list); i++)
        {
          g_autoptr (SkerryEnvItem) item = stored_item_new (kind, skerry_json_object_at (list, i));

          skerry_env_set_insert (self, item);
        }
    }
  skerry_env_set_rebase (self, self);
  return self;
}

/* Puts @entry in @target. Members that it lacks come from the item of the same name in @before. */
static gboolean
read_entry (SkerryEnvSet *target, SkerryEnvSet *before, SkerryEnvItemKind kind, JsonObject *entry,
            SkerryEnvSetForm form, GError **error)
{
  GError *first = NULL;
  const char *typed = skerry_member_get_string (entry, members[kind].name, &first);
  g_autofree char *name = first == NULL ? skerry_env_item_check_name (kind, typed ?: "", NULL, &first) : NULL;
  g_autoptr (SkerryEnvItem) previous = NULL;

  if (name != NULL)
    g_set_object (&previous, skerry_env_set_find (before, kind, name));

  g_autoptr (GBytes) value = read_value (entry, kind, &first);
  gboolean usually_sensitive =
      previous != NULL ? skerry_env_item_get_sensitive (previous) : form != SKERRY_ENV_SET_PUBLIC;
  SkerryEnvItemEdit edit = { kind, name, .value = value };

  edit.sensitive = skerry_member_get_boolean (entry, "sensitive", usually_sensitive, &first);
  edit.mode = kind == SKERRY_ENV_ITEM_FILE
                  ? read_mode (entry, previous != NULL ? skerry_env_item_get_mode (previous) : 0, &first)
                  : 0;
  if (first == NULL && form == SKERRY_ENV_SET_PUBLIC && edit.sensitive)
    skerry_env_item_refuse (&first, SKERRY_ENV_ITEM_VALUE,
                            _ ("It cannot be sensitive, as everyone can read this file."));
  if (first != NULL)
    {
      g_propagate_error (error, first);
      return FALSE;
    }

  if (previous == NULL && value == NULL && edit.sensitive && form == SKERRY_ENV_SET_EXPORT)
    previous = skerry_env_item_new (kind, name, SKERRY_FILE_DEFAULT_MODE, TRUE, NULL);
  if (previous != NULL && (target == before || skerry_env_set_find (target, kind, name) == NULL))
    {
      skerry_env_set_insert (target, previous);
      edit.previous_name = name;
    }
  return skerry_env_set_put (target, &edit, error);
}

gboolean
skerry_env_set_put_json (SkerryEnvSet *self, SkerryEnvItemKind kind, JsonObject *entry, GError **error)
{
  return read_entry (self, self, kind, entry, SKERRY_ENV_SET_API, error);
}

static gboolean
read_list (SkerryEnvSet *target, SkerryEnvSet *before, SkerryEnvItemKind kind, JsonObject *object,
           SkerryEnvSetForm form, GError **error)
{
  GError *first = NULL;
  JsonArray *list = skerry_member_get_array (object, members[kind].list, &first);

  if (list != NULL)
    g_list_store_remove_all (target->lists[kind]);
  for (guint i = 0; first == NULL && i < skerry_json_length (list); i++)
    {
      JsonObject *entry = skerry_json_object_at (list, i);
      const char *name = skerry_json_get_string (entry, members[kind].name);

      if (entry == NULL)
        skerry_member_complain (&first, members[kind].list, _ ("a list of objects"));
      else if (!read_entry (target, before, kind, entry, form, &first) && name != NULL && *name != '\0' &&
               strlen (name) <= SKERRY_FILE_MAX_PATH && strstr (first->message, name) == NULL)
        g_prefix_error (&first, "%s: ", name);
    }
  if (first != NULL)
    g_propagate_error (error, first);
  return first == NULL;
}

gboolean
skerry_env_set_read_json (SkerryEnvSet *self, JsonObject *object, SkerryEnvSetForm form, GError **error)
{
  gboolean stored = form == SKERRY_ENV_SET_STORED;
  g_autoptr (SkerryEnvSet) read = stored ? skerry_env_set_new_from_record (object) : skerry_env_set_copy (self);

  for (SkerryEnvItemKind kind = 0; !stored && kind < SKERRY_ENV_ITEM_N_KINDS; kind++)
    if (!read_list (read, self, kind, object, form, error))
      return FALSE;
  skerry_env_set_assign (self, read);
  if (stored)
    skerry_env_set_rebase (self, self);
  return TRUE;
}
