#pragma once

#include <stdint.h>

/* What Skerry and `relay sync FOLDER` say to each other. The relay begins with the greeting, and then answers each
 * request in order. A message is a SkerrySyncMessage, little-endian, followed by its path. Paths are relative to the
 * folder, and no link in them is followed.
 *
 * Content is a series of pieces, each after its length (4 bytes), and ends with a length of 0 and an errno (4 bytes)
 * that says whether it is whole. */
#define SKERRY_SYNC_GREETING "skerry-sync 1\n"
#define SKERRY_SYNC_MAX_PATH 4095
#define SKERRY_SYNC_MAX_PIECE (256 * 1024)
/* Files that are still being written have names that start like this. They are never reported. */
#define SKERRY_SYNC_DRAFT_PREFIX ".skerry-draft-"

/* A stamp tells one version of a file from the next without reading it. */
#define SKERRY_STAMP_ABSENT ((uint64_t) 0)
#define SKERRY_STAMP_UNKNOWN ((uint64_t) 1) /* No file has it. */
#define SKERRY_STAMP_ANY UINT64_MAX

typedef enum
{
  /* What lies in these is not reported. */
  SKERRY_FILE_REPOSITORY = 1 << 0,
  SKERRY_FILE_DEPENDENCIES = 1 << 1,
  SKERRY_FILE_CACHE = 1 << 2,
  SKERRY_FILE_LEFT_OUT = 1 << 3,
  SKERRY_FILE_UNREADABLE = 1 << 4, /* Or nested too deeply. */
  SKERRY_FILE_SPECIAL = 1 << 5,    /* A socket, pipe or device. */

  SKERRY_FILE_TOUCHED = 1 << 8, /* It may have changed even if its stamp has not. */
  SKERRY_FILE_BUSY = 1 << 9,    /* A program has it open for writing. Only STAT tells. */

  /* For PUT and REMOVE. */
  SKERRY_FILE_MAKE_PARENTS = 1 << 16,
  SKERRY_FILE_UNLESS_BUSY = 1 << 17,
  SKERRY_FILE_DURABLE = 1 << 18, /* The content is on the disk before it gets its name. */

  /* For READ. */
  SKERRY_FILE_DETAILS = 1 << 20, /* The content is a SkerryFileDetails. */

  /* For WATCH. */
  SKERRY_WATCH_CACHES = 1 << 24, /* Caches are ordinary folders. */
} SkerryFileFlags;

#define SKERRY_FILE_OPAQUE 0xff

/* All zero for a path that does not exist. */
typedef struct
{
  uint32_t mode;
  uint32_t flags;
  uint64_t size;
  int64_t modified; /* In nanoseconds since 1970. */
  uint64_t stamp;
} SkerryFileState;

/* The low bits of what stat() says, as git's index has them. */
typedef struct
{
  uint32_t changed_seconds;
  uint32_t changed_nanoseconds;
  uint32_t modified_seconds;
  uint32_t modified_nanoseconds;
  uint32_t device;
  uint32_t inode;
  uint32_t mode;
  uint32_t user;
  uint32_t group;
  uint32_t size;
} SkerryFileDetails;

typedef enum
{
  /* Requests. Each ends with a DONE, whose status is an errno. ESTALE means that the expected stamp was wrong. */
  SKERRY_SYNC_RULE = 1, /* The path is left out if the flags say so, and else an ordinary folder whatever it holds. */
  SKERRY_SYNC_WATCH,    /* An ENTRY for everything, folders first. From now on a WAKE follows any change. */
  SKERRY_SYNC_CHANGES,  /* An ENTRY for all that changed since the last of these two. */
  SKERRY_SYNC_LIST,     /* An ENTRY for everything below the path, opaque or not, folders first. */
  SKERRY_SYNC_STAT,     /* For the path "", the stamp identifies the folder, and the size is the free space. */
  SKERRY_SYNC_READ,     /* If its status is 0, content follows the DONE. A link's content is its target. */
  SKERRY_SYNC_PUT,      /* Content follows, unless it is a folder. It replaces a file or link in one step, and sets a
                           folder's mode. */
  SKERRY_SYNC_REMOVE,   /* A folder must be empty. */

  SKERRY_SYNC_ENTRY,
  SKERRY_SYNC_DONE,
  SKERRY_SYNC_WAKE, /* Unasked, between answers, and once until the next CHANGES. */
} SkerrySyncType;

typedef struct
{
  uint16_t type;
  uint16_t path_length;
  uint32_t status;
  uint64_t expected;
  SkerryFileState state;
} SkerrySyncMessage;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof (SkerrySyncMessage) == 48,
               "messages are sent as they are in memory");
