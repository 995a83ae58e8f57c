#pragma once

#include "agent/chat/skerry-chat-prompt.h"
#include "agent/opencode/skerry-request-batch.h"

/* Messages in a page. */
#define SKERRY_OPENCODE_PAGE 40

/* What differs between the HTTP APIs of OpenCode 1 and 2. There is one constant table for each, whose functions run on
 * the main thread. Those that take a batch queue calls on it. */
struct _SkerryOpencodeProtocol
{
  int major_version;
  const char *attach_argument; /* Connects the terminal interface to a running server. */
  const char *health_path;
  const char *events_path;
  const char *sessions_path;
  const char *find_files_path;
  const char *abort_route;  /* Below a session. */
  const char *cursor_field; /* In the query for a page of messages. */
  const char *fork_field;   /* Names the first message that a fork leaves out. */
  gboolean newest_first;    /* The order within that page. */
  guint heartbeat_seconds;
  gboolean may_withhold_permissions; /* The list of pending requests can fail. */
  gboolean commands_block;           /* The reply to a command comes when its turn has ended. */

  /* An event that it does not know is skipped. */
  void (*read_event) (SkerryChatState *state, JsonObject *event);
  void (*read_message) (SkerryChatSession *session, JsonObject *message);
  /* A message in the shape that skerry_agent_export_async() promises, or NULL to leave it out. */
  JsonObject *(*export_message) (JsonObject *message);

  /* Pending requests, and after them which sessions are running. */
  void (*load_activity) (SkerryRequestBatch *batch);
  void (*load_catalog) (SkerryRequestBatch *batch);
  /* May be NULL. */
  void (*load_todos) (SkerryRequestBatch *batch, SkerryChatSession *session);

  void (*prompt) (SkerryRequestBatch *batch, SkerryChatSession *session, const SkerryChatPrompt *prompt,
                  const SkerryChatModel *model, const char *mode);
  void (*command) (SkerryRequestBatch *batch, SkerryChatSession *session, const SkerryChatPrompt *prompt,
                   const SkerryChatModel *model, const char *mode);
  void (*rewind) (SkerryRequestBatch *batch, SkerryChatSession *session, SkerryChatMessage *prompt);
  void (*steer) (SkerryRequestBatch *batch, SkerryChatSession *session, const char *text, const SkerryChatModel *model,
                 const char *mode);
  SkerryCall *(*decide) (SkerryRequestBatch *batch, SkerryChatRequest *request, SkerryChatDecision decision);
  void (*answer) (SkerryRequestBatch *batch, SkerryChatRequest *request, GPtrArray *answers);
};

extern const SkerryOpencodeProtocol skerry_opencode_1;
extern const SkerryOpencodeProtocol skerry_opencode_2;

/* These queue the calls that are alike in both versions. */

SkerryCall *skerry_opencode_queue_probe (SkerryRequestBatch *batch);
void skerry_opencode_queue_load_sessions (SkerryRequestBatch *batch);
/* The newest page and the to-do list. */
void skerry_opencode_queue_load_newest (SkerryRequestBatch *batch, SkerryChatSession *session);
/* @session must have older messages. */
void skerry_opencode_queue_load_older (SkerryRequestBatch *batch, SkerryChatSession *session);
/* @cursor may be NULL. */
void skerry_opencode_queue_read_page (SkerryRequestBatch *batch, SkerryChatSession *copy, const char *cursor);
void skerry_opencode_queue_export (SkerryRequestBatch *batch, SkerryChatSession *session);
/* @title and @model may be NULL. */
void skerry_opencode_queue_create_session (SkerryRequestBatch *batch, const char *title, const SkerryChatModel *model);
/* @before may be NULL. */
void skerry_opencode_queue_fork (SkerryRequestBatch *batch, SkerryChatSession *session, SkerryChatMessage *before);
void skerry_opencode_queue_rename_session (SkerryRequestBatch *batch, SkerryChatSession *session, const char *title);
void skerry_opencode_queue_delete_session (SkerryRequestBatch *batch, SkerryChatSession *session);
void skerry_opencode_queue_abort (SkerryRequestBatch *batch, SkerryChatSession *session);
void skerry_opencode_queue_find_files (SkerryRequestBatch *batch, const char *query);
