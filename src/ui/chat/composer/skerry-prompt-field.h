#pragma once

#include <adwaita.h>

/* A field in which a dialog's prompt is edited. The field keeps @buffer. */
GtkWidget *skerry_prompt_field_new (GtkTextBuffer *buffer);
