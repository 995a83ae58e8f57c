/* Prints the archive that Skerry gives the engine to build the Dockerfile that is the argument. */
#include <stdio.h>

#include "environment/skerry-dockerfile.h"

int
main (int argc, char **argv)
{
  if (argc != 2)
    return 2;

  g_autoptr (GBytes) context = skerry_dockerfile_make_context (argv[1]);

  return fwrite (g_bytes_get_data (context, NULL), g_bytes_get_size (context), 1, stdout) == 1 ? 0 : 1;
}
