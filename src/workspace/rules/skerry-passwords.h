#pragma once

#include "workspace/rules/skerry-cuts.h"
#include "workspace/rules/skerry-secret-names.h"

/* Knows secrets by where they stand: as the value of a key such as "password", or in an address. It reads INI, JSON,
 * YAML, TOML, XML and assignments in code alike, without knowing which it has. Any thread may use it.
 *
 * In settings, any value that is written out gets a cut. In an ordinary file, only one that looks random does. */
void skerry_passwords_find (const char *text, gsize length, SkerryNameKind kind, GArray *cuts);
