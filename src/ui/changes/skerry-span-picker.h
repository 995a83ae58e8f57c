#pragma once

#include "workspace/checkpoints/skerry-checkpoint.h"

#include <adwaita.h>

/* Chooses a turn, or a checkpoint to compare with now. Signal "picked": the user chose something else. */
#define SKERRY_TYPE_SPAN_PICKER (skerry_span_picker_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySpanPicker, skerry_span_picker, SKERRY, SPAN_PICKER, GtkBox)

/* Keeps the choice, but follows a new turn. NULL starts afresh. */
void skerry_span_picker_set_checkpoints (SkerrySpanPicker *self, GPtrArray *checkpoints);
/* Chooses that turn or restore, as soon as it is among the checkpoints. */
void skerry_span_picker_await_turn (SkerrySpanPicker *self, guint checkpoint);
SkerrySpan skerry_span_picker_get_span (SkerrySpanPicker *self);
/* NULL if there is nothing to choose. */
const SkerryCheckpoint *skerry_span_picker_get_checkpoint (SkerrySpanPicker *self);
