#pragma once

#include <json-glib/json-glib.h>

/* Turns the strings of a devcontainer.json into values, shell commands and Dockerfile lines. */

/* What its variables stand for. Everything is borrowed. */
typedef struct
{
  const char *project_name;
  const char *working_folder;      /* In the sandbox. */
  const char *working_folder_name; /* As the file would have it. */
  const char *id;
} SkerryDevcontainerScope;

/* Replaces every variable but ${containerEnv:…}. No variable of this computer is read: it has its default, and without
 * one it is empty and sets @lacks_value, which may be NULL. */
char *skerry_devcontainer_substitute (const char *text, const SkerryDevcontainerScope *scope, gboolean *lacks_value);

/* A lifecycle command, be it a string, a list of words or an object of those, as lines for `bash -e`. It is "" if there
 * is nothing to run, and NULL if @node is none of the three. */
char *skerry_devcontainer_format_command (JsonNode *node, const SkerryDevcontainerScope *scope, gboolean *lacks_value);

/* @value in quotes for an ENV line, in which ${containerEnv:…} reads the image's variable. It has no line break. */
char *skerry_devcontainer_format_value (const char *value);
