/* For tests/bench/checkpoint.py: takes a checkpoint of PROJECT into STORE for each line read, and prints its seconds.
 */
#include "workspace/checkpoints/skerry-checkpoint-store.h"

#include <stdio.h>

int
main (int argc, char **argv)
{
  g_autoptr (SkerryScope) scope = skerry_scope_new (argv[1]);
  g_autoptr (SkerryCheckpointStore) store = skerry_checkpoint_store_new (argv[2]);
  g_autoptr (GError) error = NULL;
  char line[16];

  while (fgets (line, sizeof line, stdin) != NULL)
    {
      gint64 start = g_get_monotonic_time ();

      if (!skerry_checkpoint_store_prepare (store, scope, &error) ||
          !skerry_checkpoint_store_take (store, SKERRY_CHECKPOINT_PROMPT, NULL, &error))
        {
          g_printerr ("%s\n", error->message);
          return 1;
        }
      g_print ("%f\n", (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC);
    }
  return 0;
}
