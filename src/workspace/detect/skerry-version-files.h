#pragma once

#include "workspace/detect/skerry-detection.h"

/* Blocks. Reads the folder's files that only name versions: .nvmrc and its like, and those of mise, asdf and SDKMAN!.
 * What they name is needed. */
void skerry_detect_version_files (SkerryDetection *detection);

/* Requests a version as version managers spell one, such as “lts/iron”, “ruby-3.3.1” or “temurin-17.0.9+9”. @text may
 * be NULL. */
void skerry_request_pinned_version (SkerryDetection *detection, const char *id, SkerryRequestKind kind,
                                    const char *text, const char *name);
