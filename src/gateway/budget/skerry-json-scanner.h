#pragma once

#include <glib.h>

/* Reads one JSON document as it comes, and tells a function of each value. It keeps none of them, so its memory does
 * not grow, and what it tells does not depend on how the input is cut. It belongs to whoever reads the stream. */
typedef struct _SkerryJsonScanner SkerryJsonScanner;

/* A string's text is given up to this many bytes. Its offsets tell whether there was more. */
#define SKERRY_SCANNED_TEXT 255
/* A path ends at this depth. */
#define SKERRY_SCANNED_LEVELS 8

typedef enum
{
  SKERRY_SCANNED_OBJECT, /* At its opening brace. */
  SKERRY_SCANNED_ARRAY,
  SKERRY_SCANNED_END, /* Of either of those, with its depth and path. */
  SKERRY_SCANNED_STRING,
  SKERRY_SCANNED_NUMBER,
  SKERRY_SCANNED_TRUE,
  SKERRY_SCANNED_FALSE,
  SKERRY_SCANNED_NULL,
} SkerryScannedKind;

typedef struct
{
  SkerryScannedKind kind;
  guint depth;     /* 0 for the document. */
  const char *key; /* As it is spelled, or "" in an array. */
  /* The key in lower case and without underscores, since servers take "maxTokens" or "MAX_TOKENS" for "max_tokens". */
  const char *name;
  const char *path; /* Such as "/choices/#/finishreason". */
  const char *text; /* Of a string, decoded, or of a number. Otherwise "". */
  guint64 start;    /* Offsets in the input. */
  guint64 end;
} SkerryScanned;

typedef void (*SkerryScanFunc) (const SkerryScanned *value, gpointer user_data);

typedef enum
{
  SKERRY_SCAN_UNFINISHED,
  SKERRY_SCAN_FINISHED, /* The document, which must be an object or an array, is whole. */
  SKERRY_SCAN_FAILED,   /* It is not JSON, or nested over 512 deep. The rest is ignored. */
} SkerryScanState;

SkerryJsonScanner *skerry_json_scanner_new (SkerryScanFunc func, gpointer user_data);
void skerry_json_scanner_free (SkerryJsonScanner *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryJsonScanner, skerry_json_scanner_free)

void skerry_json_scanner_feed (SkerryJsonScanner *self, const guint8 *data, gsize length);
SkerryScanState skerry_json_scanner_get_state (SkerryJsonScanner *self);
/* Makes ready for another document. */
void skerry_json_scanner_reset (SkerryJsonScanner *self);
