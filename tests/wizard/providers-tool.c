/* For the Python tests: with no arguments, prints the known providers; with ID ADDRESS KEY [MODEL], tests that key. */
#include <stdio.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "gateway/providers/skerry-key-test.h"

static void
print_line (JsonObject *taken)
{
  g_autoptr (JsonObject) object = taken;
  g_autofree char *text = skerry_json_print (object);

  puts (text);
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer user_data)
{
  *(GAsyncResult **) user_data = g_object_ref (result);
}

static void
test_key (char **arguments)
{
  g_autoptr (SkerryAccount) account = skerry_account_new (arguments[0]);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (SkerryKeyTestFindings) findings = { 0 };

  account->base_url = g_strdup (arguments[1]);
  account->key = g_strdup (arguments[2]);
  g_strfreev (account->models);
  account->models = g_strdupv (arguments + 3);
  g_assert_true (skerry_account_check_address (account, NULL) && skerry_account_check_key (account, NULL));

  skerry_key_test_async (account, NULL, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  skerry_key_test_finish (result, &findings, &error);
  print_line (skerry_json_new ("models", skerry_json_strv ((const char *const *) findings.models), "address",
                               skerry_json_string (findings.base_url), "warning", skerry_json_string (findings.warning),
                               "context", findings.context > 0 ? skerry_json_int ((gint64) findings.context) : NULL,
                               "error", skerry_json_string (error != NULL ? error->message : ""), "refused",
                               skerry_json_boolean (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_INVALID)),
                               NULL));
}

int
main (int argc, char **argv)
{
  gsize count;
  const SkerryProvider *providers = skerry_provider_list (&count);

  if (argc > 3)
    test_key (argv + 1);
  else
    for (gsize i = 0; i < count; i++)
      print_line (skerry_json_new ("id", skerry_json_string (providers[i].id), "url",
                                   skerry_json_string (providers[i].base_url), "model",
                                   skerry_json_string (providers[i].default_model), "dialect",
                                   skerry_json_int (providers[i].dialect), "prefix",
                                   skerry_json_string (providers[i].library_prefix ?: ""), NULL));
  return 0;
}
