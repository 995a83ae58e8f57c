#pragma once

#include "workspace/history/skerry-history.h"

#include <adwaita.h>

/* Accepts or rejects files that wait, and tells the user how it went. The task's source object is @parent, and there is
 * no result to fetch. */
void skerry_answer_one_async (GtkWidget *parent, SkerryHistory *history, const SkerryChange *change, gboolean accept,
                              GAsyncReadyCallback callback, gpointer user_data);
/* The same for the conflicts in @waiting, or else for its held files. It lists them and asks first. */
void skerry_answer_all_async (GtkWidget *parent, SkerryHistory *history, SkerryDiff *waiting, gboolean conflicts,
                              gboolean accept, GAsyncReadyCallback callback, gpointer user_data);
