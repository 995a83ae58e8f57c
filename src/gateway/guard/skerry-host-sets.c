#include "config.h"

#include "gateway/guard/skerry-host-sets.h"

#include <glib/gi18n.h>

static const char *const code_hosts[] = {
  "github.com", "*.github.com", "*.githubusercontent.com", "gitlab.com", "bitbucket.org", "codeberg.org",
  "git.sr.ht",  NULL,
};

static const char *const documentation[] = {
  "developer.mozilla.org",
  "nodejs.org",
  "www.typescriptlang.org",
  "docs.python.org",
  "go.dev",
  "pkg.go.dev",
  "doc.rust-lang.org",
  "docs.rs",
  "docs.oracle.com",
  "learn.microsoft.com",
  "docs.ruby-lang.org",
  "www.php.net",
  "ziglang.org",
  "en.cppreference.com",
  "www.postgresql.org",
  "redis.io",
  NULL,
};

static const char *const reference[] = {
  "stackoverflow.com", "*.stackexchange.com", "*.wikipedia.org", "www.rfc-editor.org", "www.w3.org", "man7.org", NULL,
};

static const SkerryHostSet sets[] = {
  { "code-hosts", N_ ("Code Hosts"), N_ ("GitHub, GitLab and others, which also accept uploads"), code_hosts },
  { "documentation", N_ ("Language Documentation"), N_ ("MDN and the manuals of the runtimes and services"),
    documentation },
  { "reference", N_ ("Questions and Reference"), N_ ("Stack Overflow, Wikipedia and standards"), reference },
};

const SkerryHostSet *
skerry_host_set_list (gsize *count)
{
  *count = G_N_ELEMENTS (sets);
  return sets;
}
