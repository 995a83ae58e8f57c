/* For test_updates.py: runs as a core in which PROVIDER's MODEL is used once, and prints the price of its input. */
#include <stdio.h>

#include "base/skerry-program.h"
#include "base/skerry-thread.h"
#include "gateway/providers/skerry-catalog-updates.h"
#include "gateway/providers/skerry-model-catalog.h"

int
main (int argc, char **argv)
{
  g_autoptr (GSettings) settings = skerry_settings_new ();
  g_autoptr (SkerryAccount) account = skerry_account_new (argv[1]);
  SkerryModelInfo info;

  skerry_catalog_updates_start (settings);
  skerry_catalog_updates_note_use (account);
  skerry_threads_wait (120);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  skerry_catalog_updates_stop ();

  skerry_model_catalog_lookup (account, argv[2], NULL, &info);
  printf ("%g\n", info.n_prices > 0 ? info.prices[0].input : -1);
  return 0;
}
