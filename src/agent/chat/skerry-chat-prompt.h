#pragma once

/* What the user sends to the agent. These are plain values, owned by whoever makes them. */

#include <json-glib/json-glib.h>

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
/* The same as skerry_chat_attachment_new(), but NULL for any fault. Either argument may be NULL. */
SkerryChatAttachment *skerry_chat_attachment_decode (const char *name, const char *base64);
/* [{"name", "content"}], for the store. @attachments may be NULL, and so may @files. */
JsonArray *skerry_chat_attachments_to_json (GPtrArray *attachments);
GPtrArray *skerry_chat_attachments_from_json (JsonArray *files);

typedef struct
{
  const char *text;
  GPtrArray *attachments;      /* SkerryChatAttachment, or NULL. */
  const char *const *mentions; /* Paths in the project that the agent should read with it, or NULL. */
  const char *note;            /* Skerry's own words, which follow the text, or NULL. */
  const char *command;         /* For an agent's class: the command whose arguments the text is, or NULL. */
} SkerryChatPrompt;

/* A deep copy, to be released with skerry_chat_prompt_free(). */
SkerryChatPrompt *skerry_chat_prompt_copy (const SkerryChatPrompt *self);
void skerry_chat_prompt_free (SkerryChatPrompt *self);
