#pragma once

#include <glib.h>

/* The patterns of one .gitignore file. What lies past its limits is left out, so that more is covered. */
typedef struct _SkerryIgnore SkerryIgnore;

SkerryIgnore *skerry_ignore_parse (GBytes *text);
void skerry_ignore_free (SkerryIgnore *self);

/* The files that apply in a folder, innermost first. */
typedef struct _SkerryIgnoreChain
{
  const SkerryIgnore *rules;
  gsize offset; /* Where in a path the part below the file's folder starts. */
  const struct _SkerryIgnoreChain *outer;
} SkerryIgnoreChain;

gboolean skerry_ignore_matches (const SkerryIgnoreChain *chain, const char *path, gboolean is_folder);
