#pragma once

#include <gio/gio.h>

/* What the user has chosen for one workspace. Its maker fills it in, and after that it never changes, so any thread may
 * read it. It owns its members, and none is NULL. Paths and patterns are relative to the project. */
typedef struct
{
  GHashTable *hidden; /* A file, folder or pattern, to the text that is read instead. */
  GStrv let_in;       /* Files, folders and patterns that enter although they look like secrets. */
  GStrv carried;      /* Folders that go both ways, whatever they hold and however large they are. */
  GStrv left_out;     /* Paths that go neither way. */
  char *repository;   /* The repository outside the project that the user named, or "". */
  gboolean commits_come_out;
  gboolean for_commands; /* Caches come out too. */
} SkerryRules;

SkerryRules *skerry_rules_new (void);
SkerryRules *skerry_rules_ref (SkerryRules *self);
void skerry_rules_unref (SkerryRules *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryRules, skerry_rules_unref)

/* For its maker. */
void skerry_rules_leave_out (SkerryRules *self, const char *path);

/* Tidies @path as people type it ("./data/"), in place. One that is not inside the project is SKERRY_ERROR_INVALID; the
 * project itself becomes ".". */
gboolean skerry_rules_tidy_path (char *path, GError **error);

/* Differs between rules that differ, and between versions of Skerry that know other secrets. */
char *skerry_rules_dup_fingerprint (const SkerryRules *self);
