#include "config.h"

#include "sandboxes/operations/skerry-sandbox-keys.h"

#include <glib/gi18n.h>

static gboolean
keep (const SkerrySandboxKeys *self, const char *owner, const SkerryAccount *account, GError **error)
{
  g_autofree char *name = skerry_account_dup_key_name (account);

  if (self->storage == SKERRY_KEYS_IN_KEYRING)
    return skerry_keyring_save (self->keyring, owner, name, account->key, self->cancellable, error);
  skerry_keyring_hold (self->keyring, owner, name, account->key);
  return TRUE;
}

static gboolean
uses_key (const SkerrySpec *spec, const char *name)
{
  for (guint i = 0; i < spec->accounts->len; i++)
    {
      g_autofree char *other = skerry_account_dup_key_name (spec->accounts->pdata[i]);

      if (g_str_equal (name, other))
        return TRUE;
    }
  return FALSE;
}

static gboolean
find_key (const SkerrySandboxKeys *self, SkerryAccount *account, const SkerrySpec *old, GError **error)
{
  g_autofree char *name = skerry_account_dup_key_name (account);
  g_autoptr (GError) cause = NULL;
  g_autofree char *own = skerry_keyring_lookup (self->keyring, self->sandbox_id, name, self->cancellable, &cause);

  /* The saved key must not replace one of the sandbox's own that merely cannot be read now. */
  if (own == NULL && (cause == NULL || old == NULL || !uses_key (old, name)))
    {
      g_clear_error (&cause);
      account->key = skerry_keyring_lookup (self->keyring, SKERRY_KEYRING_SAVED, name, self->cancellable, &cause);
    }
  if (own != NULL || account->key != NULL || !skerry_account_needs_key (account))
    return TRUE;

  if (cause != NULL && self->storage == SKERRY_KEYS_IN_KEYRING)
    g_propagate_error (error, g_steal_pointer (&cause));
  else
    g_set_error (error, SKERRY_SPEC_ERROR, SKERRY_SPEC_ACCOUNTS, _ ("%s needs an API key."),
                 skerry_account_get_title (account));
  return FALSE;
}

gboolean
skerry_sandbox_keys_gather (const SkerrySandboxKeys *self, SkerrySpec *spec, const SkerrySpec *old, GError **error)
{
  for (guint i = 0; i < spec->accounts->len; i++)
    {
      SkerryAccount *account = spec->accounts->pdata[i];

      /* Saving a new key now shows a locked keyring before the build rather than after it. */
      if (account->key != NULL ? !keep (self, SKERRY_KEYRING_SAVED, account, error)
                               : !find_key (self, account, old, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
skerry_sandbox_keys_assign (const SkerrySandboxKeys *self, const SkerrySpec *spec, GError **error)
{
  for (guint i = 0; i < spec->accounts->len; i++)
    {
      const SkerryAccount *account = spec->accounts->pdata[i];

      if (account->key != NULL && !keep (self, self->sandbox_id, account, error))
        return FALSE;
    }
  return TRUE;
}

void
skerry_sandbox_keys_drop_unused (const SkerrySandboxKeys *self, const SkerrySpec *spec, const SkerrySpec *old)
{
  for (guint i = 0; i < old->accounts->len; i++)
    {
      g_autofree char *name = skerry_account_dup_key_name (old->accounts->pdata[i]);
      g_autoptr (GError) error = NULL;

      /* One that stays is forgotten when the sandbox is deleted. */
      if (!uses_key (spec, name) && !skerry_keyring_forget (self->keyring, self->sandbox_id, name, &error))
        g_message ("Could not forget a key of the sandbox %s: %s", self->sandbox_id, error->message);
    }
}
