#pragma once

#include "profiles/skerry-file-choices.h"

/* The lists of a SkerryFileChoices, seen as one list of paths that each have a kind. */
typedef enum
{
  SKERRY_CHOICE_HIDE,
  SKERRY_CHOICE_LET_IN,
  SKERRY_CHOICE_COPY,
  SKERRY_CHOICE_LEAVE_OUT,
  SKERRY_CHOICE_SHARE,
  SKERRY_CHOICE_SHARE_WRITABLE,
  SKERRY_N_CHOICE_KINDS,
} SkerryChoiceKind;

const char *skerry_choice_kind_get_title (SkerryChoiceKind kind);
/* What it means, in sentences. */
const char *skerry_choice_kind_explain (SkerryChoiceKind kind);

/* The paths of one kind, in order. @choices keeps the strings. */
GList *skerry_choices_list (const SkerryFileChoices *choices, SkerryChoiceKind kind);
void skerry_choices_add (SkerryFileChoices *choices, SkerryChoiceKind kind, const char *path);
/* @path must not be the string that @choices keeps. */
void skerry_choices_remove (SkerryFileChoices *choices, SkerryChoiceKind kind, const char *path);
