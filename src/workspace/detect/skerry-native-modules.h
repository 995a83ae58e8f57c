#pragma once

#include "workspace/detect/skerry-detection.h"

/* Adds the compilers and libraries that it takes to build the well-known packages of @runtime that @dependencies, the
 * text of a manifest or lockfile, mentions. */
void skerry_detect_native_modules (SkerryDetection *detection, const char *runtime, const char *dependencies);
