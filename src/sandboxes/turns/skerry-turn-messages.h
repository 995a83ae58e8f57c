#pragma once

#include "agent/chat/skerry-chat-session.h"
#include "sandboxes/turns/skerry-turn-record.h"

/* What a session's messages say of a turn. A turn's messages are those in memory that were created within the times of
 * its record. Use these on the main thread. */

/* The most bytes of the agent's last words that a record keeps. */
#define SKERRY_TURN_MAX_WORDS 400

/* Whether the user wrote it, and not only Skerry or the agent's program. */
gboolean skerry_message_is_prompt (SkerryChatMessage *message);
/* Makes @message the last of @record. Returns whether that is news. */
gboolean skerry_turn_add_message (SkerryTurnRecord *record, SkerryChatMessage *message);
/* Takes the last words from the newest step that has text. If none has, they stay as they are. */
void skerry_turn_read_words (SkerryTurnRecord *record, SkerryChatSession *session);
/* The start of @markdown on one line, without the marks of headings, fences and bold text. @secrets may be NULL. */
char *skerry_turn_dup_words (const char *markdown, SkerrySecrets *secrets);

/* Its text, with the provider's own words if it has any. */
char *skerry_turn_dup_reason (const SkerryChatNotice *notice);
/* Says how the turn went, and sets its reason. @notice may be NULL. With @is_missed, Skerry did not see it end, so
 * there may have been no notice of a failure. */
SkerryTurnOutcome skerry_turn_judge (SkerryTurnRecord *record, SkerryChatSession *session,
                                     const SkerryChatNotice *notice, gboolean is_missed);
