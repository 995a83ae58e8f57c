#pragma once

#include "environment/skerry-catalog.h"
#include "sandboxes/spec/skerry-spec.h"
#include "workspace/rules/skerry-survey.h"

/* Exact, and in a form that skerry_parse_memory() reads back. */
char *skerry_word_memory (guint64 bytes);
char *skerry_word_permissions (GHashTable *permissions);
/* Their names, or NULL for none. */
char *skerry_word_env_set (SkerryEnvSet *env_set, SkerryEnvItemKind kind);
/* Titles and values, alternating. */
GStrv skerry_word_summary (const SkerrySpec *spec, const SkerrySurvey *survey);
/* Those of one kind, each with the version that was asked for; or NULL. */
char *skerry_word_technologies (const SkerryEnvironment *environment, SkerryTechnologyKind kind);
/* What it has unless another is asked for; NULL if it takes no version. */
const char *skerry_word_default_version (const SkerryTechnology *technology);

/* What a look at the project found, beyond what went into the spec. */
typedef struct
{
  SkerrySurvey *survey; /* NULL until there is one. */
  guint n_problems;     /* Files that could not be used. */
} SkerryFindings;

/* A line that sums up each optional step. */
char *skerry_word_technology_step (const SkerrySpec *spec, const SkerryFindings *findings);
char *skerry_word_files_step (const SkerrySpec *spec, const SkerryFindings *findings);
char *skerry_word_network_step (const SkerrySpec *spec, const SkerryFindings *findings);
char *skerry_word_permissions_step (const SkerrySpec *spec, const SkerryFindings *findings);
char *skerry_word_limits_step (const SkerrySpec *spec, const SkerryFindings *findings);
char *skerry_word_profile_step (const SkerrySpec *spec, const SkerryFindings *findings);
char *skerry_word_review_step (const SkerrySpec *spec, const SkerryFindings *findings);
