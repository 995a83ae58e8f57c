#include "config.h"

#include "gateway/tokens/skerry-tokens.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-list-model.h"
#include "base/skerry-task-queue.h"
#include "base/skerry-thread.h"
#include "base/skerry-values.h"
#include "store/skerry-sandbox-kinds.h"
#include "store/skerry-stale-keys.h"

struct _SkerryTokens
{
  GObject parent_instance;

  /* These never change, so workers may read them. */
  SkerryStore *store;
  SkerryKeyring *keyring;
  char *id;    /* Of the record. */
  char *owner; /* In the keyring. */

  GPtrArray *tokens;
  SkerryTokens *inherited;
  SkerryTaskQueue *changes;
};

typedef struct
{
  SkerryToken *token;
  char *value;        /* NULL keeps the old one. */
  gboolean removes;   /* The token with that address. */
  JsonObject *record; /* As it is afterwards. */
} Change;

static guint changed_signal;

SKERRY_DEFINE_ARRAY_MODEL (SkerryTokens, SKERRY_TYPE_TOKEN, tokens)
G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryTokens, skerry_tokens, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
skerry_tokens_finalize (GObject *object)
{
  SkerryTokens *self = SKERRY_TOKENS (object);

  g_object_unref (self->store);
  g_object_unref (self->keyring);
  g_free (self->id);
  g_free (self->owner);
  g_ptr_array_unref (self->tokens);
  g_clear_object (&self->inherited);
  g_object_unref (self->changes);
  G_OBJECT_CLASS (skerry_tokens_parent_class)->finalize (object);
}

static void
skerry_tokens_class_init (SkerryTokensClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_tokens_finalize;
  changed_signal = g_signal_new ("changed", SKERRY_TYPE_TOKENS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_tokens_init (SkerryTokens *self)
{
  self->tokens = g_ptr_array_new_with_free_func (g_object_unref);
  self->changes = skerry_task_queue_new ();
}

/* Where the token with @token's address is or belongs; whether it is there. */
static gboolean
find (GPtrArray *tokens, SkerryToken *token, guint *position)
{
  for (*position = 0; *position < tokens->len; (*position)++)
    {
      int order = strcmp (skerry_token_get_address (tokens->pdata[*position]), skerry_token_get_address (token));

      if (order >= 0)
        return order == 0;
    }
  return FALSE;
}

/* Says whether there was a token with that address. */
static gboolean
apply (GPtrArray *tokens, const Change *change, guint *position)
{
  gboolean found = find (tokens, change->token, position);

  if (found)
    g_ptr_array_remove_index (tokens, *position);
  if (!change->removes)
    g_ptr_array_insert (tokens, (int) *position, g_object_ref (change->token));
  return found;
}

/* Takes @id, and @owner, which counts only while there is no record. */
static SkerryTokens *
load (SkerryStore *store, SkerryKeyring *keyring, char *id, char *owner)
{
  SkerryTokens *self = g_object_new (SKERRY_TYPE_TOKENS, NULL);
  g_autoptr (JsonObject) record = skerry_store_dup (store, SKERRY_TOKENS_KIND, id);
  JsonArray *list = skerry_json_get_array (record, "tokens");

  self->store = g_object_ref (store);
  self->keyring = g_object_ref (keyring);
  self->id = id;
  self->owner = owner;
  if (skerry_json_get_string (record, "owner") != NULL)
    skerry_take_string (&self->owner, g_strdup (skerry_json_get_string (record, "owner")));

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      g_autoptr (SkerryToken) token = skerry_token_from_json (skerry_json_object_at (list, i), NULL);
      guint position;

      if (token != NULL)
        apply (self->tokens, &(Change){ token }, &position);
    }
  return self;
}

SkerryTokens *
skerry_tokens_new_for_sandbox (SkerryStore *store, SkerryKeyring *keyring, const char *id)
{
  return load (store, keyring, g_strdup (id), g_strdup (id));
}

/* No sandbox's ID has a colon. */
static char *
dup_profile_record_id (const char *profile)
{
  return g_strconcat ("profile:", profile, NULL);
}

SkerryTokens *
skerry_tokens_new_for_profile (SkerryStore *store, SkerryKeyring *keyring, const char *id)
{
  /* A deleted profile's values may leave the keyring late, when a new profile has taken its ID. */
  g_autofree char *unique = g_uuid_string_random ();

  return load (store, keyring, dup_profile_record_id (id), g_strdup_printf ("profile:%s:%s", id, unique));
}

gboolean
skerry_tokens_forget_profile (SkerryStore *store, SkerryKeyring *keyring, const char *id, GError **error)
{
  g_autofree char *record_id = dup_profile_record_id (id);
  g_autoptr (JsonObject) record = skerry_store_dup (store, SKERRY_TOKENS_KIND, record_id);
  const char *owner = skerry_json_get_string (record, "owner");

  return owner == NULL || (skerry_stale_keys_add (keyring, store, owner, error) &&
                           skerry_store_put (store, SKERRY_TOKENS_KIND, record_id, NULL, error));
}

static void
emit_changed (SkerryTokens *self)
{
  g_signal_emit (self, changed_signal, 0);
}

void
skerry_tokens_set_inherited (SkerryTokens *self, SkerryTokens *inherited)
{
  if (self->inherited == inherited)
    return;

  if (self->inherited != NULL)
    g_signal_handlers_disconnect_by_data (self->inherited, self);
  g_set_object (&self->inherited, inherited);
  if (inherited != NULL)
    g_signal_connect_object (inherited, "changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  emit_changed (self);
}

SkerryTokens *
skerry_tokens_get_inherited (SkerryTokens *self)
{
  return self->inherited;
}

/* A NULL @target stands for any. */
SkerryToken *
skerry_tokens_match (SkerryTokens *self, const char *host, guint16 port, const char *target)
{
  SkerryToken *best = NULL;

  for (SkerryTokens *set = self; set != NULL; set = set->inherited)
    for (guint i = 0; i < set->tokens->len; i++)
      {
        SkerryToken *token = set->tokens->pdata[i];

        if (skerry_token_get_port (token) != port || !g_str_equal (skerry_token_get_host (token), host) ||
            (target != NULL && !skerry_token_covers (token, target)))
          continue;
        if (best == NULL || strlen (skerry_token_get_path (token)) > strlen (skerry_token_get_path (best)))
          best = token;
      }
  return best;
}

gboolean
skerry_tokens_is_empty (SkerryTokens *self)
{
  while (self != NULL && g_list_model_get_n_items (G_LIST_MODEL (self)) == 0)
    self = skerry_tokens_get_inherited (self);
  return self == NULL;
}

gboolean
skerry_tokens_has_host (SkerryTokens *self, const char *host, guint16 port)
{
  return skerry_tokens_match (self, host, port, NULL) != NULL;
}

static char *
dup_secret_name (SkerryToken *token)
{
  return g_strconcat ("token ", skerry_token_get_address (token), NULL);
}

static void
looked_up_cb (GObject *keyring, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  char *value = skerry_keyring_lookup_finish (SKERRY_KEYRING (keyring), result, &error);

  if (value == NULL && error == NULL)
    skerry_fail (&error, SKERRY_ERROR_NOT_FOUND, _ ("The token for %s is no longer in the keyring. Give it again."),
                 skerry_token_get_address (g_task_get_task_data (task)));
  skerry_task_return (task, value, g_free, error);
}

void
skerry_tokens_lookup_async (SkerryTokens *self, SkerryToken *token, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, cancellable, callback, user_data);
  g_autofree char *name = dup_secret_name (token);
  SkerryTokens *set = self;

  while (set->inherited != NULL && !g_ptr_array_find (set->tokens, token, NULL))
    set = set->inherited;
  g_task_set_source_tag (task, skerry_tokens_lookup_async);
  g_task_set_task_data (task, g_object_ref (token), g_object_unref);
  skerry_keyring_lookup_async (set->keyring, set->owner, name, cancellable, looked_up_cb, task);
}

char *
skerry_tokens_lookup_finish (SkerryTokens *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
change_free (Change *change)
{
  g_object_unref (change->token);
  g_free (change->value);
  g_clear_pointer (&change->record, json_object_unref);
  g_free (change);
}

/* Blocks. Deleting the owner finds its values through the record, so there is one before there is any value. */
static gboolean
write_empty_record (SkerryTokens *self, GError **error)
{
  g_autoptr (JsonObject) record = skerry_json_new ("owner", skerry_json_string (self->owner), NULL);

  return skerry_store_put (self->store, SKERRY_TOKENS_KIND, self->id, record, error);
}

/* Blocks. The record is what lets the gateway use a value, so it gains a token last and loses it first. */
static gboolean
write_change (SkerryTokens *self, const Change *change, GError **error)
{
  g_autofree char *name = dup_secret_name (change->token);
  g_autoptr (GError) cause = NULL;

  if (!skerry_store_contains (self->store, SKERRY_TOKENS_KIND, self->id) && !write_empty_record (self, error))
    return FALSE;
  if (change->value != NULL && !skerry_keyring_save (self->keyring, self->owner, name, change->value, NULL, error))
    return FALSE;
  if (!skerry_store_put (self->store, SKERRY_TOKENS_KIND, self->id, change->record, error))
    return FALSE;
  if (change->removes && !skerry_keyring_forget (self->keyring, self->owner, name, &cause))
    g_message ("A removed token stays in the keyring until %s is deleted: %s", self->id, cause->message);
  return TRUE;
}

static void
write_in_thread (GTask *writing, gpointer self, gpointer change, GCancellable *cancellable)
{
  GError *error = NULL;

  write_change (self, change, &error);
  skerry_task_return (writing, NULL, NULL, error);
}

static void
written_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryTokens *self = SKERRY_TOKENS (source);
  GTask *task = user_data;
  const Change *change = g_task_get_task_data (task);
  GError *error = NULL;

  g_task_propagate_pointer (G_TASK (result), &error);
  if (error == NULL)
    {
      guint position;
      gboolean found = apply (self->tokens, change, &position);

      g_list_model_items_changed (G_LIST_MODEL (self), position, found, !change->removes);
      emit_changed (self);
    }
  skerry_task_return (task, NULL, NULL, error);
}

static JsonObject *
record_new (const char *owner, GPtrArray *tokens, GError **error)
{
  if (tokens->len > SKERRY_MAX_LIST_LENGTH)
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A sandbox or profile can have at most %d tokens."),
                   SKERRY_MAX_LIST_LENGTH);
      return NULL;
    }

  JsonArray *list = json_array_new ();

  for (guint i = 0; i < tokens->len; i++)
    json_array_add_object_element (list, skerry_token_to_json (tokens->pdata[i]));
  return skerry_json_new ("owner", skerry_json_string (owner), "tokens", skerry_json_array (list), NULL);
}

gboolean
skerry_tokens_give_sandbox (SkerryStore *store, SkerryKeyring *keyring, const char *id, GPtrArray *credentials,
                            gboolean hold, GError **error)
{
  g_autoptr (GPtrArray) tokens = g_ptr_array_new ();

  if (credentials->len == 0)
    return TRUE;
  for (guint i = 0; i < credentials->len; i++)
    g_ptr_array_add (tokens, ((SkerryCredential *) credentials->pdata[i])->token);

  g_autoptr (JsonObject) record = record_new (id, tokens, error);

  /* The record comes first here, since it is what makes a half-made sandbox's removal look in the keyring. */
  if (record == NULL || !skerry_store_put (store, SKERRY_TOKENS_KIND, id, record, error))
    return FALSE;
  for (guint i = 0; i < credentials->len; i++)
    {
      const SkerryCredential *credential = credentials->pdata[i];
      g_autofree char *name = dup_secret_name (credential->token);

      if (hold)
        skerry_keyring_hold (keyring, id, name, credential->value);
      else if (!skerry_keyring_save (keyring, id, name, credential->value, NULL, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
prepare (SkerryTokens *self, Change *change, GError **error)
{
  g_autoptr (GPtrArray) after = g_ptr_array_copy (self->tokens, (GCopyFunc) (void (*) (void)) g_object_ref, NULL);
  const char *address = skerry_token_get_address (change->token);
  guint position;

  if (!apply (after, change, &position) && change->value == NULL)
    return change->removes ? skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("There is no token for %s."), address)
                           : skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The token is empty."));
  change->record = record_new (self->owner, after, error);
  return change->record != NULL;
}

static void
start_change (GTask *task, GCancellable *cancellable)
{
  SkerryTokens *self = g_task_get_source_object (task);
  GError *error = NULL;

  if (!prepare (self, g_task_get_task_data (task), &error))
    {
      g_task_return_error (task, error);
      return;
    }

  g_autoptr (GTask) writing = g_task_new (self, NULL, written_cb, task);

  g_task_set_task_data (writing, g_task_get_task_data (task), NULL);
  skerry_task_run_in_thread (writing, write_in_thread);
}

/* Takes what is in @change. */
static void
push (SkerryTokens *self, const Change *change, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);

  g_task_set_task_data (task, g_memdup2 (change, sizeof *change), (GDestroyNotify) change_free);
  skerry_task_queue_push (self->changes, task, start_change);
}

void
skerry_tokens_set_async (SkerryTokens *self, SkerryToken *token, const char *value, GAsyncReadyCallback callback,
                         gpointer user_data)
{
  GError *error = NULL;
  char *parsed = value != NULL ? skerry_token_parse_value (token, value, &error) : NULL;

  if (error != NULL)
    g_task_report_error (self, callback, user_data, skerry_tokens_set_async, error);
  else
    push (self, &(Change){ g_object_ref (token), parsed }, callback, user_data);
}

void
skerry_tokens_remove_async (SkerryTokens *self, const char *address, GAsyncReadyCallback callback, gpointer user_data)
{
  GError *error = NULL;
  SkerryToken *token = skerry_token_new (&(SkerryTokenSettings){ address }, &error);

  if (token == NULL)
    g_task_report_error (self, callback, user_data, skerry_tokens_remove_async, error);
  else
    push (self, &(Change){ token, .removes = TRUE }, callback, user_data);
}

gboolean
skerry_tokens_change_finish (SkerryTokens *self, GAsyncResult *result, GError **error)
{
  gboolean failed = g_task_had_error (G_TASK (result));

  g_task_propagate_pointer (G_TASK (result), error);
  return !failed;
}
