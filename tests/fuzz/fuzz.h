#pragma once

#include <glib.h>

/* A parser, and what must hold of it for any input. libFuzzer and the seeded tests run the same ones. */
typedef struct
{
  const char *name;
  /* Aborts if a property does not hold. Returns whether the parser got anything out of the input. */
  gboolean (*check) (const guint8 *data, gsize size);
  const char *examples[12]; /* ^ and two hexadecimal digits stand for that byte. */
} FuzzTarget;

extern const FuzzTarget fuzz_link_frames, fuzz_log_frames, fuzz_event_stream, fuzz_socket_requests, fuzz_proxy_requests,
    fuzz_masking, fuzz_model_requests, fuzz_env_file, fuzz_secret_filter, fuzz_sync_answers, fuzz_git_config,
    fuzz_git_index, fuzz_git_objects, fuzz_git_packs, fuzz_git_reftable;
extern const FuzzTarget fuzz_compose;
extern const FuzzTarget fuzz_dockerfile, fuzz_devcontainer;
extern const FuzzTarget fuzz_notes, fuzz_chat_search;
extern const FuzzTarget fuzz_amounts, fuzz_formats;
extern const FuzzTarget fuzz_usage, fuzz_request_costs;
extern const FuzzTarget fuzz_detection, fuzz_version_ranges;
extern const FuzzTarget fuzz_places, fuzz_patches;
extern const FuzzTarget fuzz_mcp_entries;
extern const FuzzTarget fuzz_downloads;
extern const FuzzTarget fuzz_model_catalog, fuzz_pasted;
extern const FuzzTarget fuzz_certificates, fuzz_token_files;
extern const FuzzTarget fuzz_version_answers;
extern const FuzzTarget fuzz_write_counts, fuzz_script_log;
/* Ended by NULL. */
extern const FuzzTarget *const fuzz_targets[];

GByteArray *fuzz_example_new (const char *example);

/* Gives a parser @pieces (GBytes) in turn, and writes all that it makes of them to @account. */
typedef void (*FuzzReader) (GPtrArray *pieces, GString *account, gconstpointer user_data);

/* The account, which must be the same whether the input comes whole, byte by byte or cut at random. */
GString *fuzz_read_every_way (const guint8 *data, gsize size, FuzzReader reader, gconstpointer user_data);
