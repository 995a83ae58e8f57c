#include "workspace/git/skerry-git-object.h"

/* A search keeps every parent in memory, and a million of the same pack into a few kilobytes. */
#define MAX_PARENTS 1024

SkerryGitTreeIter
skerry_git_tree_iter (GBytes *tree, gsize id_size)
{
  gsize size = 0;
  const guint8 *data = (tree != NULL ? g_bytes_get_data (tree, &size) : NULL) ?: "";

  return (SkerryGitTreeIter){ data, data + size, id_size, .id.size = id_size };
}

gboolean
skerry_git_tree_iter_next (SkerryGitTreeIter *self)
{
  const guint8 *at = self->at;

  for (self->mode = 0; at < self->end && *at >= '0' && *at <= '7' && at - self->at < 7; at++)
    self->mode = self->mode << 3 | (*at - '0');
  if (at == self->at || at == self->end || *at != ' ')
    return FALSE;

  const guint8 *stop = memchr (at, '\0', self->end - at);

  if (stop == NULL || (gsize) (self->end - stop) <= self->id_size)
    return FALSE;
  self->start = self->at;
  self->name = (const char *) at + 1;
  memcpy (self->id.bytes, stop + 1, self->id_size);
  self->at = stop + 1 + self->id_size;
  return TRUE;
}

int
skerry_git_tree_compare (const char *a, guint32 a_mode, const char *b, guint32 b_mode)
{
  for (; *a != '\0' && *a == *b; a++)
    b++;

  /* A folder sorts as if its name ended with a slash. */
  guint8 first = *a == '\0' && a_mode == SKERRY_GIT_MODE_TREE ? '/' : *a;
  guint8 second = *b == '\0' && b_mode == SKERRY_GIT_MODE_TREE ? '/' : *b;

  return first - second;
}

void
skerry_git_tree_append (GByteArray *tree, guint32 mode, const char *name, gssize length, const SkerryGitId *id)
{
  char digits[16];

  g_byte_array_append (tree, (guint8 *) digits, g_snprintf (digits, sizeof digits, "%o ", mode));
  g_byte_array_append (tree, (const guint8 *) name, length < 0 ? strlen (name) : (gsize) length);
  g_byte_array_append (tree, (const guint8 *) "", 1);
  g_byte_array_append (tree, id->bytes, id->size);
}

/* The lines of a commit or tag. */
typedef struct
{
  const char *at;
  const char *end;

  /* The rest of the line that was taken last. */
  const char *value;
  gsize length;
} Lines;

static Lines
get_lines (GBytes *object)
{
  const char *text = g_bytes_get_data (object, NULL) ?: "";

  return (Lines){ text, text + g_bytes_get_size (object) };
}

/* Takes the next line if it starts with @prefix. The empty line after the headers is never taken. */
static gboolean
take_line (Lines *lines, const char *prefix)
{
  const char *stop = memchr (lines->at, '\n', lines->end - lines->at);
  gsize length = strlen (prefix);

  if (stop == NULL || stop == lines->at || (gsize) (stop - lines->at) < length ||
      memcmp (lines->at, prefix, length) != 0)
    return FALSE;
  lines->value = lines->at + length;
  lines->length = stop - lines->value;
  lines->at = stop + 1;
  return TRUE;
}

static SkerryGitId
take_id (Lines *lines, const char *prefix)
{
  return take_line (lines, prefix) ? skerry_git_id_parse (lines->value, (gssize) lines->length) : (SkerryGitId){ 0 };
}

char *
skerry_git_dup_header (GBytes *object, const char *name)
{
  g_autofree char *prefix = g_strconcat (name, " ", NULL);
  Lines lines = get_lines (object);

  while (!take_line (&lines, prefix))
    if (!take_line (&lines, ""))
      return NULL;
  return g_strndup (lines.value, lines.length);
}

static SkerryGitId
take_tree_and_parents (Lines *lines, gsize id_size, GArray *parents)
{
  SkerryGitId tree = take_id (lines, "tree ");

  for (guint count = 0; take_line (lines, "parent "); count++)
    {
      SkerryGitId parent = skerry_git_id_parse (lines->value, (gssize) lines->length);

      if (parent.size != id_size || count == MAX_PARENTS)
        return (SkerryGitId){ 0 };
      if (parents != NULL)
        g_array_append_val (parents, parent);
    }
  return tree.size == id_size ? tree : (SkerryGitId){ 0 };
}

SkerryGitId
skerry_git_commit_parse (GBytes *commit, gsize id_size, GArray *parents)
{
  Lines lines = get_lines (commit);

  return take_tree_and_parents (&lines, id_size, parents);
}

GBytes *
skerry_git_commit_rewrite (GBytes *commit, const SkerryGitId *tree, GArray *parents)
{
  GString *text = g_string_new (NULL);
  Lines lines = get_lines (commit);

  g_string_append_printf (text, "tree %s\n", skerry_git_id_print (tree).text);
  for (guint i = 0; i < parents->len; i++)
    g_string_append_printf (text, "parent %s\n", skerry_git_id_print (&g_array_index (parents, SkerryGitId, i)).text);
  for (const char *line = lines.at;; line = lines.at)
    if (take_line (&lines, "author ") || take_line (&lines, "committer ") || take_line (&lines, "encoding "))
      g_string_append_len (text, line, lines.at - line);
    else if (!take_line (&lines, ""))
      break;
  return g_string_free_to_bytes (g_string_append_len (text, lines.at, lines.end - lines.at));
}

char *
skerry_git_commit_dup_subject (GBytes *commit)
{
  Lines lines = get_lines (commit);

  while (take_line (&lines, ""))
    continue;
  while (lines.at < lines.end && *lines.at == '\n')
    lines.at++;

  const char *stop = memchr (lines.at, '\n', lines.end - lines.at) ?: lines.end;

  return g_strndup (lines.at, stop - lines.at);
}

static SkerryGitId
take_target (Lines *lines, SkerryGitType *type)
{
  SkerryGitId target = take_id (lines, "object ");

  *type = take_line (lines, "type ") ? skerry_git_type_parse (lines->value, lines->length) : SKERRY_GIT_NONE;
  return *type != SKERRY_GIT_NONE ? target : (SkerryGitId){ 0 };
}

SkerryGitId
skerry_git_tag_parse (GBytes *tag, SkerryGitType *type)
{
  Lines lines = get_lines (tag);

  return take_target (&lines, type);
}

static gboolean
take_person (Lines *lines, const char *prefix)
{
  g_autofree char *person = take_line (lines, prefix) ? g_strndup (lines->value, lines->length) : NULL;

  return person != NULL &&
         g_regex_match_simple ("^[^<>]* <[^<>]*> (0|[1-9][0-9]{0,17}) [-+][0-9]{4}$", person, G_REGEX_RAW, 0);
}

/* A signature follows the headers that git knows, and one that repeats them is read differently by other programs. */
static gboolean
has_plain_end (Lines *lines, GBytes *object)
{
  while (!take_line (lines, "author ") && !take_line (lines, "parent ") && !take_line (lines, "tree "))
    if (!take_line (lines, ""))
      return (lines->at == lines->end || *lines->at == '\n') &&
             memchr (g_bytes_get_data (object, NULL), '\0', g_bytes_get_size (object)) == NULL;
  return FALSE;
}

/* What macOS and Windows make of the first part of @name. A repository may be checked out there later. */
static char *
dup_folded_name (const char *name)
{
  GString *folded = g_string_new (NULL);

  for (const char *at = name; *at != '\0' && *at != '\\' && *at != ':'; at++)
    {
      gunichar character = (guint8) *at < 0x80 ? 0 : g_utf8_get_char_validated (at, -1);

      if (character < 0x10000 && g_unichar_type (character) == G_UNICODE_FORMAT)
        at = g_utf8_next_char (at) - 1;
      else
        g_string_append_c (folded, g_ascii_tolower (*at));
    }
  while (folded->len > 0 && strchr (". ", folded->str[folded->len - 1]) != NULL)
    g_string_truncate (folded, folded->len - 1);
  return g_string_free (folded, FALSE);
}

static gboolean
is_sound_name (const char *name, guint32 mode)
{
  if (*name == '\0' || strchr (name, '/') != NULL || g_str_equal (name, ".") || g_str_equal (name, ".."))
    return FALSE;
  for (const char *part = name; part != NULL; part = strchr (part, '\\'))
    {
      part += *part == '\\';

      g_autofree char *folded = dup_folded_name (part);
      gboolean lists_submodules = g_str_equal (folded, ".gitmodules") || g_str_has_prefix (folded, "gitmod~") ||
                                  g_str_has_prefix (folded, "gi7eba~");

      if (g_str_equal (folded, ".git") || g_str_equal (folded, "git~1") ||
          (lists_submodules && mode == SKERRY_GIT_MODE_LINK))
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_sound_mode (guint32 mode)
{
  return mode == SKERRY_GIT_MODE_TREE || mode == SKERRY_GIT_MODE_LINK || mode == SKERRY_GIT_MODE_SUBMODULE ||
         mode == SKERRY_GIT_MODE_FILE || mode == (SKERRY_GIT_MODE_FILE | 0111) || mode == (SKERRY_GIT_MODE_FILE | 0020);
}

static gboolean
is_sound_tree (GBytes *tree, gsize id_size)
{
  /* A link and a folder of one name are not neighbours, and would let the folder be written through the link. */
  g_autoptr (GTree) names = g_tree_new ((GCompareFunc) strcmp);
  SkerryGitTreeIter iter = skerry_git_tree_iter (tree, id_size);
  const SkerryGitId null = { .size = id_size };

  for (SkerryGitTreeIter last = iter; skerry_git_tree_iter_next (&iter); last = iter)
    {
      if (*iter.start == '0' || !is_sound_mode (iter.mode) || !is_sound_name (iter.name, iter.mode) ||
          skerry_git_id_equal (&iter.id, &null) || g_tree_lookup (names, iter.name) != NULL ||
          (last.name != NULL && skerry_git_tree_compare (last.name, last.mode, iter.name, iter.mode) >= 0))
        return FALSE;
      g_tree_insert (names, (char *) iter.name, (char *) iter.name);
    }
  return iter.at == iter.end;
}

gboolean
skerry_git_object_is_sound (SkerryGitType type, GBytes *content, gsize id_size)
{
  Lines lines = get_lines (content);
  SkerryGitType target_type;

  if (type == SKERRY_GIT_TREE)
    return is_sound_tree (content, id_size);
  if (type == SKERRY_GIT_COMMIT)
    return take_tree_and_parents (&lines, id_size, NULL).size != 0 && take_person (&lines, "author ") &&
           take_person (&lines, "committer ") && has_plain_end (&lines, content);
  if (type == SKERRY_GIT_TAG)
    return take_target (&lines, &target_type).size == id_size && take_line (&lines, "tag ") &&
           take_person (&lines, "tagger ") && has_plain_end (&lines, content);
  return type == SKERRY_GIT_BLOB;
}
