#pragma once

#include "runtime/logs/skerry-log-line.h"

#include <gio/gio.h>

/* The newest lines of a log that match a search, as a list model whose items are made on demand. */
#define SKERRY_TYPE_LOG_MODEL (skerry_log_model_get_type ())
G_DECLARE_FINAL_TYPE (SkerryLogModel, skerry_log_model, SKERRY, LOG_MODEL, GObject)

const SkerryLogLine *skerry_log_item_get_line (gpointer item);

const SkerryLogLine *skerry_log_model_get_line (SkerryLogModel *self, guint position);
/* The number of lines held, whether they match or not. */
guint skerry_log_model_get_n_lines (SkerryLogModel *self);

void skerry_log_model_append (SkerryLogModel *self, GPtrArray *lines);
/* @tail is a longer end of the same log, asked for when @n_lines were held. Returns how many older lines it gave. */
guint skerry_log_model_add_older (SkerryLogModel *self, GPtrArray *tail, guint n_lines);
void skerry_log_model_clear (SkerryLogModel *self);
/* Plain text, in any case. */
void skerry_log_model_search (SkerryLogModel *self, const char *text);
