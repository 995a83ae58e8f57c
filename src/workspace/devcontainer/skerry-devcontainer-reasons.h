#pragma once

/* Why Skerry ignores a property of a devcontainer.json, of its `build`, or of its compose service, as a translated
 * sentence. One that Skerry does not know has a reason too. */
const char *skerry_devcontainer_explain_property (const char *name);
