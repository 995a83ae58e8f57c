/* Tells LeakSanitizer about the leaks in GLib and GTK. It is linked only into a build with AddressSanitizer.
 *
 * They cannot be in tests/support/leaks.supp, since the stack of whatever GLib allocates ends at g_malloc(). */

#include <dlfcn.h>
#include <glib-object.h>
#include <link.h>

void __lsan_disable (void);
void __lsan_enable (void);
void __lsan_do_leak_check (void);
void __lsan_ignore_object (const void *memory);

/* GLib makes its table of quarks while it loads. When a program outgrows the table, as the window does, GLib abandons
 * it on purpose, since another thread may be reading it. So nothing counts until the libraries have loaded. */
static void
before_libraries (void)
{
  __lsan_disable ();
}

__attribute__ ((section (".preinit_array"), used)) static void (*const preinit) (void) = before_libraries;

/* A program's constructors run after those of its libraries. */
__attribute__ ((constructor (101))) static void
after_libraries (void)
{
  __lsan_enable ();
}

/* The functions below stand in for GLib's. Each does more only where GIO 2.74 or GTK 4.8 is known to leak. */

static gboolean
is_in_library (void *code, const char *name)
{
  struct dl_find_object found;

  return _dl_find_object (code, &found) == 0 && strstr (found.dlfo_link_map->l_name, name) != NULL;
}

static gboolean
is_in_gtk (void *code)
{
  return is_in_library (code, "/libgtk-4.so");
}

/* When one thread drops a cancellable's source while another is cancelling, GIO keeps the source for its handler to
 * free. If that handler has run already, nothing frees it. GIO references these sources only during a cancellation. */
GSource *
g_source_ref (GSource *source)
{
  static __typeof__ (&g_source_ref) real;

  if (g_atomic_pointer_get (&real) == NULL)
    g_atomic_pointer_set (&real, (__typeof__ (real)) dlsym (RTLD_NEXT, "g_source_ref"));
  if (is_in_library (__builtin_return_address (0), "/libgio-2.0.so") && g_strcmp0 (source->name, "GCancellable") == 0)
    __lsan_ignore_object (source);
  return real (source);
}

/* GTK leaks the list of a widget's actions whenever AT-SPI activates one. */
gpointer *
g_hash_table_get_keys_as_array (GHashTable *table, guint *length)
{
  __typeof__ (&g_hash_table_get_keys_as_array) real = dlsym (RTLD_NEXT, "g_hash_table_get_keys_as_array");
  gpointer *keys = real (table, length);

  if (is_in_gtk (__builtin_return_address (0)))
    __lsan_ignore_object (keys);
  return keys;
}

/* On X11, GTK leaks the list of the clipboard's formats whenever another program asks for them. */
GSList *
g_slist_prepend (GSList *list, gpointer data)
{
  GSList *link = g_slist_alloc ();

  *link = (GSList){ data, list };
  if (is_in_gtk (__builtin_return_address (0)))
    __lsan_ignore_object (link);
  return link;
}

gpointer
g_object_new (GType type, const char *first_property, ...)
{
  va_list properties;
  gpointer object;

  /* GTK's own file chooser leaks in many places, some after it has closed. So the one check of the run is made now,
   * and not at the end. */
  if (g_str_equal (g_type_name (type), "GtkFileChooserDialog"))
    __lsan_do_leak_check ();

  va_start (properties, first_property);
  object = g_object_new_valist (type, first_property, properties);
  va_end (properties);

  /* On X11, GTK leaks the stream through which it reads what is dropped. */
  if (g_str_equal (g_type_name (type), "GdkX11SelectionInputStream"))
    __lsan_ignore_object (object);
  return object;
}
