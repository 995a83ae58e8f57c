#include "config.h"

#include "sandboxes/operations/skerry-sandbox-models.h"

#include <glib/gi18n.h>

#include "gateway/providers/skerry-model-probe.h"
#include "gateway/providers/skerry-provider-client.h"

#define ANSWER_SECONDS 5

static gboolean
has_address (const SkerrySpec *spec, const SkerryAccount *account)
{
  for (guint i = 0; spec != NULL && i < spec->accounts->len; i++)
    {
      const SkerryAccount *other = spec->accounts->pdata[i];

      if (g_str_equal (other->id, account->id) && g_strcmp0 (other->base_url, account->base_url) == 0)
        return TRUE;
    }
  return FALSE;
}

/* Most servers have their models under "/v1", even those that answer without it too. */
static void
guess_address (SkerryAccount *account)
{
  g_autoptr (GUri) uri = g_uri_parse (account->base_url, G_URI_FLAGS_ENCODED, NULL);

  if (uri != NULL && strlen (g_uri_get_path (uri)) <= 1)
    skerry_account_add_version (account);
}

static gboolean
complete (const SkerrySandboxKeys *keys, SkerryAccount *account, const SkerrySpec *old, GError **error)
{
  g_autoptr (SkerryAccount) with_version = skerry_account_copy (account);
  gboolean lacks_model = skerry_account_get_default_model (account) == NULL;
  g_auto (SkerryProviderReply) list = { 0 };
  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) models = NULL;

  if (!lacks_model && (has_address (old, account) || !skerry_account_add_version (with_version)))
    return TRUE;
  if (!skerry_provider_locate_models (account, ANSWER_SECONDS, &list, keys->cancellable, &cause))
    guess_address (account);
  if (!lacks_model)
    return TRUE;

  models = skerry_provider_reply_dup_models (&list);
  if (cause != NULL)
    {
      g_propagate_prefixed_error (error, g_steal_pointer (&cause), _ ("Start its server, or name a model for “%s”. "),
                                  account->id);
      return FALSE;
    }
  if (skerry_models_choose (models) == NULL)
    return skerry_account_fail_without_models (account, error);
  g_strfreev (account->models);
  account->models = g_strdupv ((char *[]){ (char *) skerry_models_choose (models), NULL });
  return TRUE;
}

gboolean
skerry_sandbox_models_complete (const SkerrySandboxKeys *keys, SkerrySpec *spec, const SkerrySpec *old, GError **error)
{
  g_autoptr (GError) cause = NULL;

  for (guint i = 0; i < spec->accounts->len; i++)
    if (!complete (keys, spec->accounts->pdata[i], old, &cause))
      {
        if (!g_cancellable_set_error_if_cancelled (keys->cancellable, error))
          g_set_error_literal (error, SKERRY_SPEC_ERROR, SKERRY_SPEC_ACCOUNTS, cause->message);
        return FALSE;
      }
  return TRUE;
}

static SkerryAccount *
copy_with_key (const SkerrySandboxKeys *keys, const SkerryAccount *account)
{
  SkerryAccount *copy = skerry_account_copy (account);
  g_autofree char *name = skerry_account_dup_key_name (account);

  if (copy->key == NULL)
    copy->key = skerry_keyring_lookup (keys->keyring, keys->sandbox_id, name, keys->cancellable, NULL);
  return copy;
}

GPtrArray *
skerry_sandbox_models_ask (const SkerrySandboxKeys *keys, const SkerrySpec *spec, const SkerryRecord *old,
                           SkerryProgress *progress)
{
  GPtrArray *served = skerry_served_models_new ();

  for (guint i = 0; i < spec->accounts->len; i++)
    if (skerry_model_probe_is_needed (spec->accounts->pdata[i]))
      {
        g_autoptr (SkerryAccount) account = copy_with_key (keys, spec->accounts->pdata[i]);

        skerry_progress_report (progress, _ ("Asking about the model"), -1);
        skerry_model_probe (account, TRUE, old->served_models, served, keys->cancellable);
      }
  return served;
}

GPtrArray *
skerry_sandbox_models_ask_again (const SkerrySandboxKeys *keys, const SkerryRecord *record)
{
  GPtrArray *served = skerry_served_models_new ();
  g_autofree char *warning = skerry_served_models_dup_warning (record->served_models);

  for (guint i = 0; i < record->spec->accounts->len; i++)
    {
      const SkerryAccount *stored = record->spec->accounts->pdata[i];
      g_autoptr (SkerryAccount) account = warning != NULL ? copy_with_key (keys, stored) : skerry_account_copy (stored);

      if (account->base_url != NULL)
        skerry_model_probe (account, warning != NULL, record->served_models, served, keys->cancellable);
      else
        for (char **name = account->models; *name != NULL; name++)
          {
            const SkerryServedModel *earlier = skerry_served_models_find (record->served_models, account, *name);

            if (earlier != NULL)
              g_ptr_array_add (served, skerry_served_model_copy (earlier));
          }
    }
  return served;
}
