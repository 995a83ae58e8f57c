#pragma once

#include "workspace/detect/skerry-detection.h"

/* Blocks. Each reads the project of one runtime in the present folder: its versions, tools, set-up and check. It
 * returns whether those commands see to that runtime's projects in the folders below as well. */
gboolean skerry_detect_dotnet (SkerryDetection *detection);
gboolean skerry_detect_go (SkerryDetection *detection);
gboolean skerry_detect_java (SkerryDetection *detection);
gboolean skerry_detect_node (SkerryDetection *detection);
gboolean skerry_detect_php (SkerryDetection *detection);
gboolean skerry_detect_python (SkerryDetection *detection);
gboolean skerry_detect_ruby (SkerryDetection *detection);
gboolean skerry_detect_rust (SkerryDetection *detection);
gboolean skerry_detect_zig (SkerryDetection *detection);
