#pragma once

#include <glib.h>

/* What a file's path says about secrets in it. Any thread may ask. */
typedef enum
{
  SKERRY_NAME_ORDINARY,
  SKERRY_NAME_PUBLIC,         /* Part of a published package, or made to be published. */
  SKERRY_NAME_SECRET,         /* All of it is secret. */
  SKERRY_NAME_KEY,            /* The same, unless its content shows that it is public. */
  SKERRY_NAME_SETTINGS,       /* A tool's settings, among them passwords. */
  SKERRY_NAME_SETTINGS_LINES, /* The same, for a tool that would send an empty token. */
  SKERRY_NAME_VARIABLES,      /* A script that sets variables. */
} SkerryNameKind;

SkerryNameKind skerry_secret_names_classify (const char *path);
