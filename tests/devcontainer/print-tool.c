/* Prints the Dockerfile of the image that has the reference tool for dev containers. */
#include <stdio.h>

#include "container/devcontainer/skerry-features.h"

int
main (void)
{
  g_autofree char *dockerfile = skerry_features_dup_tool_dockerfile ();

  fputs (dockerfile, stdout);
  return 0;
}
