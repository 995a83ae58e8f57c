#pragma once

#include "workspace/checkpoints/skerry-node.h"

/* The only code that changes a project. Each step first checks that it replaces exactly what a checkpoint holds, and
 * none follows a link. Errors are reasons to show beside the path. A SkerryRestore owns it, on its worker. */
typedef struct
{
  SkerryObjects *objects;
  int project;
  SkerryNode *wanted_tree; /* Gives missing folders their modes. */
  gsize file_limit;
} SkerryWriter;

/* Blocks. A folder must be empty by now; if it is not, the error is G_IO_ERROR_NOT_EMPTY. */
gboolean skerry_writer_remove (SkerryWriter *self, const char *path, SkerryNode *held, GError **error);
/* Blocks. @held is the file or link that is there, or NULL if nothing is. A folder gets its mode in a step of its own.
 */
gboolean skerry_writer_put (SkerryWriter *self, const char *path, SkerryNode *held, SkerryNode *wanted, GError **error);
/* Blocks. */
gboolean skerry_writer_set_folder_mode (SkerryWriter *self, const char *path, SkerryNode *wanted, GError **error);
/* Blocks. FALSE if @path does not exist. */
gboolean skerry_writer_fingerprint (SkerryWriter *self, const char *path, git_oid *fingerprint);
