#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* The questions of one request, to answer. Signal "changed"; "activate" for Enter in a free answer. */
#define SKERRY_TYPE_QUESTION_FORM (skerry_question_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerryQuestionForm, skerry_question_form, SKERRY, QUESTION_FORM, GtkBox)

GtkWidget *skerry_question_form_new (SkerryChatRequest *request);
/* A GStrv for each question, or NULL while one has no answer. */
GPtrArray *skerry_question_form_dup_answers (SkerryQuestionForm *self);
