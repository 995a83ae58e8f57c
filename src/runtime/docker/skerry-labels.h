#pragma once

/* Arcypelabox's, spelled as it does. */
#define SKERRY_LABEL_MANAGER "sandobox.manager"
#define SKERRY_LABEL_ID "sandobox.id"
#define SKERRY_LABEL_GROUP "sandobox.group"
#define SKERRY_LABEL_PROJECT "sandobox.project.mount"

/* The data folder of the Skerry that made it, which tells one user's sandboxes from another's on a shared engine. */
#define SKERRY_LABEL_STATE "io.github.skerry.state"
/* The containers made together. A sandbox has two generations only while one replaces the other. */
#define SKERRY_LABEL_GENERATION "io.github.skerry.generation"
/* On a sidecar, its service. */
#define SKERRY_LABEL_SERVICE "io.github.skerry.service"
/* On the main container, the sandbox's record, so that a lost database can be filled again. */
#define SKERRY_LABEL_RECORD "io.github.skerry.record"
/* On the main container of either kind, its user and the names of its volumes, with spaces between. */
#define SKERRY_LABEL_USER "io.github.skerry.user"
#define SKERRY_LABEL_VOLUMES "io.github.skerry.volumes"

/* A command sandbox has these instead of Arcypelabox's. Its container has its record as the plan. */
#define SKERRY_LABEL_COMMAND_PROFILE "io.github.skerry.command.profile"
#define SKERRY_LABEL_COMMAND_PROJECT "io.github.skerry.command.project"
#define SKERRY_LABEL_COMMAND_SERVER "io.github.skerry.command.server"
#define SKERRY_LABEL_COMMAND_PLAN "io.github.skerry.command.plan"

/* A helper has only these: the data folder of the Skerry that made it, and its ID. */
#define SKERRY_LABEL_HELPER "io.github.skerry.helper"
#define SKERRY_LABEL_HELPER_ID "io.github.skerry.helper.id"
