/* libFuzzer's entry points, for the target that FUZZ_TARGET names. Its examples go to the folder FUZZ_CORPUS. */
#include "fuzz.h"

#include <signal.h>

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

static const FuzzTarget *chosen;

/* GLib's fatal messages end in a breakpoint, at which libFuzzer would not save the input. */
static void
abort_instead (int signal_number)
{
  abort ();
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  const char *corpus = g_getenv ("FUZZ_CORPUS");

  signal (SIGPIPE, SIG_IGN);
  signal (SIGTRAP, abort_instead);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  for (const FuzzTarget *const *target = fuzz_targets; *target != NULL; target++)
    if (g_strcmp0 ((*target)->name, g_getenv ("FUZZ_TARGET")) == 0)
      chosen = *target;
  if (chosen == NULL)
    g_error ("FUZZ_TARGET names no target");

  for (guint i = 0; corpus != NULL && chosen->examples[i] != NULL; i++)
    {
      g_autoptr (GByteArray) example = fuzz_example_new (chosen->examples[i]);
      g_autofree char *path = g_strdup_printf ("%s/example-%u", corpus, i);

      g_file_set_contents (path, (char *) example->data, example->len, NULL);
    }
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  chosen->check (data, size);
  return 0;
}
