#include "base/skerry-cancellation.h"

static void
do_nothing (GCancellable *cancellable, gpointer user_data)
{
}

void
skerry_context_unref_after_cancel (GMainContext *context, GCancellable *cancellable)
{
  /* Disconnecting any handler waits until all handlers have returned. */
  if (cancellable != NULL)
    g_cancellable_disconnect (cancellable, g_signal_connect (cancellable, "cancelled", G_CALLBACK (do_nothing), NULL));
  g_main_context_unref (context);
}
