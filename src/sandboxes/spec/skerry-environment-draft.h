#pragma once

#include "sandboxes/spec/skerry-spec.h"
#include "workspace/skerry-project-scan.h"

/* An environment that the user is still choosing. It follows what the project suggests: when another folder is chosen,
 * a file changes or the dev container is switched, what the old suggestion brought is taken back, and what the user
 * changed stays. It is plain data. A form edits the first two members in place, and only reads the rest. */
typedef struct
{
  SkerryEnvironment *environment;
  GArray *forwards;

  SkerryEnvironment *plain;     /* What the project suggests without a dev container. */
  SkerryEnvironment *contained; /* And with one; NULL if there is none to use. */
  GPtrArray *offered;           /* SkerrySidecar: all of the compose file's, also those that are not suggested. */
  GPtrArray *existing;          /* SkerrySidecar: those of a sandbox that exists, which no scan changes. */
  gboolean follows;             /* The environment has taken one of the two. A sandbox that exists has not. */
} SkerryEnvironmentDraft;

SkerryEnvironmentDraft *skerry_environment_draft_new (const SkerrySpec *spec);
void skerry_environment_draft_free (SkerryEnvironmentDraft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryEnvironmentDraft, skerry_environment_draft_free)

/* @moved says that the scan is of another folder than before. Until then, the draft of a sandbox that exists only
 * learns what is on offer. Returns whether the suggestion is another than before. */
gboolean skerry_environment_draft_take_scan (SkerryEnvironmentDraft *self, const SkerryProjectScan *scan,
                                             gboolean moved);
void skerry_environment_draft_use_devcontainer (SkerryEnvironmentDraft *self, gboolean used);
/* Leaves the custom commands of @spec alone. */
void skerry_environment_draft_save (const SkerryEnvironmentDraft *self, SkerrySpec *spec);
