/* For build-aux/update-models: prints the table for the catalogue in the file API_JSON, dated DATE. */
#include <stdio.h>

#include "gateway/providers/skerry-model-table.h"

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GMappedFile) file = argc == 3 ? g_mapped_file_new (argv[1], FALSE, &error) : NULL;
  g_autoptr (GBytes) json = file != NULL ? g_mapped_file_get_bytes (file) : NULL;
  g_autoptr (GBytes) table = json != NULL ? skerry_model_table_convert (json, argv[2], &error) : NULL;

  if (table == NULL)
    {
      g_printerr ("%s\n", error != NULL ? error->message : "Usage: convert-models API_JSON DATE");
      return 1;
    }
  return fwrite (g_bytes_get_data (table, NULL), g_bytes_get_size (table), 1, stdout) == 1 ? 0 : 1;
}
