#pragma once

#include "workspace/checkpoints/skerry-checkpoint.h"

#include <adwaita.h>

/* Chooses a turn, a command or what was written between them, or else a checkpoint to compare with now. Signal
 * "picked": the user chose something else. */
#define SKERRY_TYPE_SPAN_PICKER (skerry_span_picker_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySpanPicker, skerry_span_picker, SKERRY, SPAN_PICKER, GtkBox)

/* Keeps the choice, but follows a new turn. NULL starts afresh. */
void skerry_span_picker_set_checkpoints (SkerrySpanPicker *self, GPtrArray *checkpoints);
/* Chooses that turn or restore, as soon as it is among the checkpoints. */
void skerry_span_picker_await_turn (SkerrySpanPicker *self, guint checkpoint);
/* Offers only the turn of the @command that started at @time, in seconds since 1970, and the restores awaited. */
void skerry_span_picker_pin_command (SkerrySpanPicker *self, const char *command, gint64 time);
/* What was written between the chosen turn and the next, or NULL if nothing was or it is undone. */
const SkerryCheckpoint *skerry_span_picker_get_aftermath (SkerrySpanPicker *self);
void skerry_span_picker_take_focus (SkerrySpanPicker *self);
SkerrySpan skerry_span_picker_get_span (SkerrySpanPicker *self);
/* NULL if there is nothing to choose. */
const SkerryCheckpoint *skerry_span_picker_get_checkpoint (SkerrySpanPicker *self);
