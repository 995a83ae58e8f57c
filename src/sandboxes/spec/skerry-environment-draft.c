#include "sandboxes/spec/skerry-environment-draft.h"

#include "base/skerry-json.h"
#include "environment/skerry-catalog.h"
#include "sandboxes/spec/skerry-port-list.h"

static void
set_environment (SkerryEnvironment **target, const SkerryEnvironment *value)
{
  g_clear_pointer (target, skerry_environment_free);
  *target = value != NULL ? skerry_environment_copy (value) : NULL;
}

SkerryEnvironmentDraft *
skerry_environment_draft_new (const SkerrySpec *spec)
{
  SkerryEnvironmentDraft *self = g_new0 (SkerryEnvironmentDraft, 1);
  const SkerryDevcontainer *own = spec->environment->devcontainer;

  self->environment = skerry_environment_copy (spec->environment);
  self->forwards = g_array_copy (spec->forwards);
  self->plain = skerry_environment_new ();
  self->offered = skerry_sidecar_list_new ();
  self->existing = skerry_sidecar_list_copy (spec->environment->sidecars);
  if (own != NULL)
    {
      self->contained = skerry_environment_new ();
      self->contained->devcontainer = skerry_devcontainer_copy (own);
      skerry_take_string (&self->contained->setup, g_strdup (own->setup));
      skerry_take_string (&self->contained->start, g_strdup (own->start));
    }
  return self;
}

void
skerry_environment_draft_free (SkerryEnvironmentDraft *self)
{
  skerry_environment_free (self->environment);
  g_array_unref (self->forwards);
  skerry_environment_free (self->plain);
  g_ptr_array_unref (self->offered);
  g_ptr_array_unref (self->existing);
  g_clear_pointer (&self->contained, skerry_environment_free);
  g_free (self);
}

static void
follow_technologies (SkerryEnvironment *chosen, const SkerryEnvironment *from, const SkerryEnvironment *to)
{
  gsize count;
  const SkerryTechnology *catalog = skerry_catalog_list (&count);

  for (const SkerryTechnology *row = catalog; row < catalog + count; row++)
    {
      gboolean wanted = skerry_environment_has_technology (to, row->id);
      const char *version = g_hash_table_lookup (to->versions, row->id);

      if (wanted != skerry_environment_has_technology (from, row->id))
        skerry_environment_set_technology (chosen, row->id, wanted);
      if (g_strcmp0 (g_hash_table_lookup (chosen->versions, row->id), g_hash_table_lookup (from->versions, row->id)) !=
          0)
        continue;
      if (version != NULL)
        g_hash_table_insert (chosen->versions, g_strdup (row->id), g_strdup (version));
      else
        g_hash_table_remove (chosen->versions, row->id);
    }
}

static gboolean
has_word (GStrv words, const char *word)
{
  return g_strv_contains ((const char *const *) words, word);
}

static void
follow_words (GStrv *chosen, GStrv from, GStrv to)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (char **word = *chosen; *word != NULL; word++)
    if (has_word (to, *word) || !has_word (from, *word))
      g_strv_builder_add (words, *word);
  for (char **word = to; *word != NULL; word++)
    if (!has_word (from, *word) && !has_word (*chosen, *word))
      g_strv_builder_add (words, *word);
  g_strfreev (*chosen);
  *chosen = g_strv_builder_end (words);
}

static void
follow_text (char **chosen, const char *from, const char *to)
{
  if (g_str_equal (*chosen, from))
    skerry_take_string (chosen, g_strdup (to));
}

static gboolean
is_same_sidecar (const SkerrySidecar *first, const SkerrySidecar *second)
{
  if (first == NULL || second == NULL)
    return FALSE;

  g_autoptr (JsonObject) first_json = skerry_sidecar_to_json (first);
  g_autoptr (JsonObject) second_json = skerry_sidecar_to_json (second);

  return json_object_equal (first_json, second_json);
}

static void
follow_sidecars (GPtrArray *chosen, GPtrArray *from, GPtrArray *to)
{
  for (guint i = chosen->len; i-- > 0;)
    {
      const SkerrySidecar *sidecar = chosen->pdata[i];
      const SkerrySidecar *old = skerry_sidecar_list_find (from, sidecar->name);

      if (is_same_sidecar (sidecar, old) && !is_same_sidecar (old, skerry_sidecar_list_find (to, sidecar->name)))
        g_ptr_array_remove_index (chosen, i);
    }
  for (guint i = 0; i < to->len; i++)
    {
      const SkerrySidecar *sidecar = to->pdata[i];

      if (!is_same_sidecar (sidecar, skerry_sidecar_list_find (from, sidecar->name)) &&
          skerry_sidecar_list_find (chosen, sidecar->name) == NULL)
        g_ptr_array_add (chosen, skerry_sidecar_copy (sidecar));
    }
}

static void
replace_changed_text (char **chosen, const char *from, const char *to)
{
  if (!g_str_equal (from, to))
    skerry_take_string (chosen, g_strdup (to));
}

static void
replace_changed_words (GStrv *chosen, GStrv from, GStrv to)
{
  if (g_strv_equal ((const char *const *) from, (const char *const *) to))
    return;
  g_strfreev (*chosen);
  *chosen = g_strdupv (to);
}

/* A variable that the user set stays. An edited command does not, since it may still quote a hidden value. */
static void
follow_sidecar (SkerrySidecar *chosen, const SkerrySidecar *from, const SkerrySidecar *to)
{
  for (char **variable = from->variables; *variable != NULL; variable++)
    {
      g_autofree char *name = g_strndup (*variable, strcspn (*variable, "="));

      if (has_word (chosen->variables, *variable) && !has_word (to->variables, *variable))
        chosen->variables = g_environ_unsetenv (chosen->variables, name);
    }
  for (char **variable = to->variables; *variable != NULL; variable++)
    {
      g_autofree char *name = g_strndup (*variable, strcspn (*variable, "="));

      if (!has_word (from->variables, *variable) && skerry_sidecar_get_variable (chosen, name) == NULL)
        skerry_sidecar_set_variable (chosen, name, skerry_sidecar_get_variable (to, name));
    }
  replace_changed_text (&chosen->image, from->image, to->image);
  replace_changed_text (&chosen->volume, from->volume, to->volume);
  replace_changed_text (&chosen->user, from->user, to->user);
  replace_changed_words (&chosen->command, from->command, to->command);
  replace_changed_words (&chosen->entrypoint, from->entrypoint, to->entrypoint);
  replace_changed_words (&chosen->ready, from->ready, to->ready);
  replace_changed_words (&chosen->files, from->files, to->files);
  replace_changed_words (&chosen->port_aliases, from->port_aliases, to->port_aliases);
  replace_changed_words (&chosen->host_names, from->host_names, to->host_names);
  if (from->port != to->port)
    chosen->port = to->port;
}

/* A service that the user switched on or edited must also lose what came from a file that is hidden by now. */
static void
follow_offer (SkerryEnvironmentDraft *self, const SkerryEnvironment *plain, GPtrArray *offered)
{
  GPtrArray *chosen = self->environment->sidecars;

  for (guint i = chosen->len; i-- > 0;)
    {
      SkerrySidecar *sidecar = chosen->pdata[i];
      const SkerrySidecar *from = skerry_sidecar_list_find (self->offered, sidecar->name);
      const SkerrySidecar *to = skerry_sidecar_list_find (offered, sidecar->name);

      /* The offer is the dev container's, which may have another compose file than the project. */
      if (self->environment->devcontainer == NULL)
        {
          from = skerry_sidecar_list_find (self->plain->sidecars, sidecar->name) ?: from;
          to = skerry_sidecar_list_find (plain->sidecars, sidecar->name) ?: to;
        }
      if (from == NULL || skerry_sidecar_list_find (self->existing, sidecar->name) != NULL)
        continue;
      if (to != NULL)
        follow_sidecar (sidecar, from, to);
      else
        g_ptr_array_remove_index (chosen, i);
    }
}

static gboolean
is_same_offer (GPtrArray *first, GPtrArray *second)
{
  for (guint i = 0; i < MIN (first->len, second->len); i++)
    if (!is_same_sidecar (first->pdata[i], second->pdata[i]))
      return FALSE;
  return first->len == second->len;
}

static void
follow_ports (GArray *chosen, const SkerryDevcontainer *from, const SkerryDevcontainer *to)
{
  for (guint i = 0; from != NULL && i < from->ports->len; i++)
    if (to == NULL || !skerry_port_list_contains (to->ports, g_array_index (from->ports, guint, i)))
      skerry_port_list_remove (chosen, g_array_index (from->ports, guint, i));
  for (guint i = 0; to != NULL && i < to->ports->len; i++)
    if (from == NULL || !skerry_port_list_contains (from->ports, g_array_index (to->ports, guint, i)))
      skerry_port_list_add (chosen, g_array_index (to->ports, guint, i));
}

/* Makes in the draft each change that leads from one suggestion to the other. */
static void
follow (SkerryEnvironmentDraft *self, const SkerryEnvironment *from, const SkerryEnvironment *to)
{
  SkerryEnvironment *chosen = self->environment;

  follow_technologies (chosen, from, to);
  follow_words (&chosen->packages, from->packages, to->packages);
  follow_text (&chosen->setup, from->setup, to->setup);
  follow_text (&chosen->start, from->start, to->start);
  follow_text (&chosen->check, from->check, to->check);
  follow_sidecars (chosen->sidecars, from->sidecars, to->sidecars);
  follow_ports (self->forwards, from->devcontainer, to->devcontainer);
  skerry_devcontainer_free (chosen->devcontainer);
  chosen->devcontainer = skerry_devcontainer_copy (to->devcontainer);
}

static gboolean
is_same_environment (const SkerryEnvironment *first, const SkerryEnvironment *second)
{
  g_autoptr (JsonObject) first_json = json_object_new ();
  g_autoptr (JsonObject) second_json = json_object_new ();

  if (first == NULL || second == NULL)
    return first == second;
  skerry_environment_write (first, first_json);
  skerry_environment_write (second, second_json);
  return json_object_equal (first_json, second_json);
}

gboolean
skerry_environment_draft_take_scan (SkerryEnvironmentDraft *self, const SkerryProjectScan *scan, gboolean moved)
{
  const SkerryEnvironment *contained = scan->environment->devcontainer != NULL ? scan->environment : NULL;
  const SkerryEnvironment *plain = scan->plain_environment != NULL ? scan->plain_environment : scan->environment;
  gboolean is_used = self->contained != NULL && self->environment->devcontainer != NULL;
  /* A sandbox keeps the dev container that was accepted for it, whatever the file says by now. */
  gboolean keeps_own = !moved && self->contained != NULL && *self->contained->devcontainer->snapshot != '\0';
  g_autoptr (GPtrArray) offered =
      scan->compose != NULL ? skerry_sidecar_list_copy (scan->compose->services) : skerry_sidecar_list_new ();

  if (!moved && is_same_offer (offered, self->offered) && is_same_environment (plain, self->plain) &&
      (keeps_own || is_same_environment (contained, self->contained)))
    return FALSE;

  if (moved || self->follows)
    {
      g_autoptr (SkerryEnvironment) nothing = skerry_environment_new ();
      const SkerryEnvironment *taken = self->follows ? self->plain : nothing;
      gboolean was_declined = !moved && !is_used && self->contained != NULL;

      follow (self, is_used ? self->contained : taken, contained != NULL && !was_declined ? contained : plain);
      self->follows = TRUE;
    }
  else if (is_used && !keeps_own)
    follow (self, self->contained, contained != NULL ? contained : plain);
  /* After a move too, or a service that was switched on would keep values that no later scan knows of. */
  follow_offer (self, plain, offered);
  g_ptr_array_unref (self->offered);
  self->offered = g_steal_pointer (&offered);
  set_environment (&self->plain, plain);
  if (!keeps_own)
    set_environment (&self->contained, contained);
  return TRUE;
}

void
skerry_environment_draft_use_devcontainer (SkerryEnvironmentDraft *self, gboolean used)
{
  if (self->contained == NULL || used == (self->environment->devcontainer != NULL))
    return;
  follow (self, used ? self->plain : self->contained, used ? self->contained : self->plain);
}

void
skerry_environment_draft_save (const SkerryEnvironmentDraft *self, SkerrySpec *spec)
{
  char *custom_commands = g_strdup (spec->environment->custom_commands);

  set_environment (&spec->environment, self->environment);
  skerry_take_string (&spec->environment->custom_commands, custom_commands);
  g_array_unref (spec->forwards);
  spec->forwards = g_array_copy (self->forwards);
}
