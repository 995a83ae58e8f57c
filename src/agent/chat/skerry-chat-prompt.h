#pragma once

/* What the user sends to the agent. These are plain values, owned by whoever makes them. */

#include <glib.h>

/* The most that the files of one prompt may weigh together. */
#define SKERRY_CHAT_MAX_ATTACHED (10 * 1000 * 1000)

/* A file sent with a prompt. */
typedef struct
{
  char *name;
  char *mime;
  GBytes *content;
} SkerryChatAttachment;

/* Fails with SKERRY_ERROR_INVALID unless @content is text, a PDF or an image that models read. */
SkerryChatAttachment *skerry_chat_attachment_new (const char *name, GBytes *content, GError **error);
void skerry_chat_attachment_free (SkerryChatAttachment *self);
char *skerry_chat_attachment_dup_url (const SkerryChatAttachment *self);

typedef struct
{
  const char *text;
  GPtrArray *attachments;      /* SkerryChatAttachment, or NULL. */
  const char *const *mentions; /* Paths in the project that the agent should read with it, or NULL. */
  const char *note;            /* Skerry's own words, which follow the text, or NULL. */
} SkerryChatPrompt;

/* A deep copy, to be released with skerry_chat_prompt_free(). */
SkerryChatPrompt *skerry_chat_prompt_copy (const SkerryChatPrompt *self);
void skerry_chat_prompt_free (SkerryChatPrompt *self);
