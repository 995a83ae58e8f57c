#pragma once

#include <adwaita.h>

/* One thing that may need the user's answer. It says what to show and acts on the answer; SkerryAskQueue draws it. The
 * SkerryAskList owns it. Signal "changed": its content must be read again. */
#define SKERRY_TYPE_ASK (skerry_ask_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryAsk, skerry_ask, SKERRY, ASK, GObject)

#define SKERRY_ASK_MAX_BUTTONS 4
/* The response of the close button. Every other response is 0 or more. */
#define SKERRY_ASK_CLOSE (-1)

/* The most urgent comes first. */
typedef enum
{
  SKERRY_ASK_RANK_BROKEN_AGENT, /* It would take no other answer. */
  SKERRY_ASK_RANK_CONNECTION,   /* It gives up within seconds. */
  SKERRY_ASK_RANK_REQUEST,
  SKERRY_ASK_RANK_OTHER_REQUEST, /* From a session that is not the chosen one. */
  SKERRY_ASK_RANK_BUDGET,
  SKERRY_ASK_RANK_NOTICE,
  SKERRY_ASK_RANK_DISK,
  SKERRY_ASK_RANK_REFUSED_HOST,
  SKERRY_ASK_RANK_OFFER,
  SKERRY_ASK_RANK_NOTE,
} SkerryAskRank;

typedef enum
{
  SKERRY_ASK_QUIET,
  SKERRY_ASK_QUESTION,
  SKERRY_ASK_CAUTION,
  SKERRY_ASK_FAILURE,
} SkerryAskTone;

typedef struct
{
  char *label; /* With a mnemonic. */
  int response;
  gboolean enabled;
  gboolean suggested;
} SkerryAskButton;

/* All text is plain, and any may be NULL. */
typedef struct
{
  char *title;          /* NULL while there is nothing to ask. */
  gboolean is_sentence; /* The title is one, and no heading. */
  char *origin;
  char *detail;
  GtkWidget *body;         /* The ask keeps it, so that what the user entered lasts while others are shown. */
  const char *close_label; /* With one, there is a close button. */
  gboolean must_be_read;   /* An answer allows what it says, so the user is told in words when a part is out of view. */
  SkerryAskRank rank;
  SkerryAskTone tone;
  guint subject; /* Changes when the same buttons come to answer for something else. */
  SkerryAskButton buttons[SKERRY_ASK_MAX_BUTTONS];
  guint n_buttons;
} SkerryAskContent;

struct _SkerryAskClass
{
  GObjectClass parent_class;

  /* Fills in @content, which is empty. */
  void (*describe) (SkerryAsk *self, gboolean in_chat, SkerryAskContent *content);
  /* @widget is the queue, for actions and dialogs. */
  void (*respond) (SkerryAsk *self, int response, GtkWidget *widget);
};

void skerry_ask_update (SkerryAsk *self, gboolean in_chat);
/* As of the last update. */
const SkerryAskContent *skerry_ask_get_content (SkerryAsk *self);
void skerry_ask_respond (SkerryAsk *self, int response, GtkWidget *widget);

/* For subclasses. */

void skerry_ask_changed (gpointer ask);
/* Has @signal of @object emit "changed". */
void skerry_ask_follow (gpointer ask, gpointer object, const char *signal);
SkerryAskButton *skerry_ask_content_add_button (SkerryAskContent *self, const char *label, int response,
                                                gboolean enabled);
