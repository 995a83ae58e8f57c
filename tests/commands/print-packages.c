/* Prints the Dockerfile of a profile with an image and further packages. */
#include <stdio.h>

#include "environment/skerry-dockerfile.h"

int
main (int argc, char **argv)
{
  g_autofree char *dockerfile =
      argc > 2 ? skerry_dockerfile_render_packages (argv[1], (const char *const *) argv + 2) : NULL;

  return dockerfile == NULL || fputs (dockerfile, stdout) < 0;
}
