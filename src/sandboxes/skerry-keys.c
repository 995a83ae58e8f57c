#include "config.h"

#include "sandboxes/skerry-keys.h"

#include <glib/gi18n.h>

static gboolean
keep (SkerrySandboxOperation *job, const char *owner, const SkerryAccount *account, GError **error)
{
  g_autofree char *name = skerry_account_dup_key_name (account);

  if (job->key_storage == SKERRY_KEYS_IN_KEYRING)
    return skerry_keyring_save (job->keyring, owner, name, account->key, job->cancellable, error);
  skerry_keyring_hold (job->keyring, owner, name, account->key);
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
find_key (SkerrySandboxOperation *job, SkerryAccount *account, GError **error)
{
  g_autofree char *name = skerry_account_dup_key_name (account);
  g_autoptr (GError) cause = NULL;
  g_autofree char *own = skerry_keyring_lookup (job->keyring, job->record->id, name, job->cancellable, &cause);

  /* The saved key must not replace one of the sandbox's own that merely cannot be read now. */
  if (own == NULL &&
      (cause == NULL || job->run == skerry_sandbox_operation_create || !uses_key (job->record->spec, name)))
    {
      g_clear_error (&cause);
      account->key = skerry_keyring_lookup (job->keyring, SKERRY_KEYRING_SAVED, name, job->cancellable, &cause);
    }
  if (own != NULL || account->key != NULL || !skerry_account_needs_key (account))
    return TRUE;

  if (cause != NULL && job->key_storage == SKERRY_KEYS_IN_KEYRING)
    g_propagate_error (error, g_steal_pointer (&cause));
  else
    g_set_error (error, SKERRY_SPEC_ERROR, SKERRY_SPEC_ACCOUNTS, _ ("%s needs an API key."),
                 skerry_account_get_title (account));
  return FALSE;
}

gboolean
skerry_keys_gather (SkerrySandboxOperation *job, GError **error)
{
  for (guint i = 0; i < job->spec->accounts->len; i++)
    {
      SkerryAccount *account = job->spec->accounts->pdata[i];

      /* Saving a new key now shows a locked keyring before the build rather than after it. */
      if (account->key != NULL ? !keep (job, SKERRY_KEYRING_SAVED, account, error) : !find_key (job, account, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
skerry_keys_assign (SkerrySandboxOperation *job, GError **error)
{
  for (guint i = 0; i < job->spec->accounts->len; i++)
    {
      const SkerryAccount *account = job->spec->accounts->pdata[i];

      if (account->key != NULL && !keep (job, job->record->id, account, error))
        return FALSE;
    }
  return TRUE;
}

void
skerry_keys_drop_unused (SkerrySandboxOperation *job, const SkerrySpec *old)
{
  for (guint i = 0; i < old->accounts->len; i++)
    {
      g_autofree char *name = skerry_account_dup_key_name (old->accounts->pdata[i]);

      if (!uses_key (job->spec, name))
        skerry_keyring_forget (job->keyring, job->record->id, name, NULL);
    }
}
