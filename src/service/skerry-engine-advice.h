#pragma once

#include "servers/skerry-engine.h"

/* What the window and `skerry doctor` tell the user when this computer's engine cannot be used. */
typedef struct
{
  const char *title; /* These two are not yet translated. */
  const char *advice;
  const char *icon;
} SkerryEngineAdvice;

/* NULL while it is connecting or ready. */
const SkerryEngineAdvice *skerry_engine_advice_find (SkerryEngineState state);
/* A shell command that is likely to help, or NULL. @address may be NULL. */
const char *skerry_engine_advice_suggest_command (SkerryEngineState state, const char *address);
