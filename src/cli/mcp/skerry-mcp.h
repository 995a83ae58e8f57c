#pragma once

#include "cli/skerry-cli.h"

/* `skerry mcp`: a Model Context Protocol server on standard input and output. */
void skerry_subcommand_mcp (SkerryCli *cli);
