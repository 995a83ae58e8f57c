#pragma once

#include <glib.h>

#define SKERRY_ENV_FILE_MAX_SIZE (1024 * 1024)

typedef struct
{
  char *name;
  char *value;
  guint line;
} SkerryEnvEntry;

/* The assignments of a .env file in order, as an array of SkerryEnvEntry. Names are as they were written. A line that
 * cannot be read is SKERRY_ERROR_INVALID, with its number but never its text, which may be a secret. */
GPtrArray *skerry_env_file_parse (const char *text, gsize length, GError **error);
