/* Tells ThreadSanitizer what GLib does between threads. It is linked only into a build with -Db_sanitize=thread.
 *
 * A distribution's GLib is not instrumented, and its locks are futexes and atomics that the sanitizer cannot see. Each
 * function here has the name of one of GLib's, which it calls and describes. They have hidden visibility, so only
 * Skerry's calls come here: the locks that the libraries take for themselves order nothing, and so hide no race.
 *
 * If a report shows two accesses that a GLib function does put in order, add that function here. */

#include <dlfcn.h>
#include <gio/gio.h>
#include <malloc.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists of parameters. */

void __tsan_acquire (void *address);
void __tsan_release (void *address);
void __tsan_read1 (void *address);
void __tsan_write1 (void *address);
void __tsan_write_range (void *address, long size);
void __tsan_mutex_destroy (void *mutex, unsigned flags);
void __tsan_mutex_pre_lock (void *mutex, unsigned flags);
void __tsan_mutex_post_lock (void *mutex, unsigned flags, int recursion);
int __tsan_mutex_pre_unlock (void *mutex, unsigned flags);
void __tsan_mutex_post_unlock (void *mutex, unsigned flags);

#define TSAN_TRY_LOCK (1 << 4)

static void *
look_up (void **cache, const char *name)
{
  void *function = __atomic_load_n (cache, __ATOMIC_RELAXED);

  if (function == NULL)
    {
      function = dlsym (RTLD_NEXT, name);
      __atomic_store_n (cache, function, __ATOMIC_RELAXED);
    }
  return function;
}

/* GLib's own function of that name. */
#define REAL(name)                                \
  ({                                              \
    static void *cache;                           \
    (__typeof__ (&name)) look_up (&cache, #name); \
  })

/* The sanitizer needs a real address, and a callback's data may be any number. */
static void *
address_for (const volatile void *key)
{
  static guint64 slots[65521];

  return &slots[(guintptr) key % G_N_ELEMENTS (slots)];
}

/* All that a thread did before release (key) is ordered before all that another does after acquire (key). */
static void
release (const volatile void *key)
{
  __tsan_release (address_for (key));
}

static void
acquire (const volatile void *key)
{
  __tsan_acquire (address_for (key));
}

/* Defines GLib's function @name to run the statement @before first. */
#define PRECEDE(type, name, parameters, arguments, before) \
  type (name) parameters                                   \
  {                                                        \
    before;                                                \
    return REAL (name) arguments;                          \
  }

/* Locks */

static void
note_locked (GMutex *mutex, unsigned flags)
{
  __tsan_mutex_pre_lock (mutex, flags);
  __tsan_mutex_post_lock (mutex, flags, 0);
}

static void
note_unlocking (GMutex *mutex)
{
  __tsan_mutex_pre_unlock (mutex, 0);
  __tsan_mutex_post_unlock (mutex, 0);
}

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  note_locked (mutex, 0);
}

gboolean
g_mutex_trylock (GMutex *mutex)
{
  gboolean locked = REAL (g_mutex_trylock) (mutex);

  if (locked)
    note_locked (mutex, TSAN_TRY_LOCK);
  return locked;
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  note_unlocking (mutex);
  REAL (g_cond_wait) (cond, mutex);
  note_locked (mutex, 0);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  gboolean signalled;

  note_unlocking (mutex);
  signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  note_locked (mutex, 0);
  return signalled;
}

/* clang-format off */
PRECEDE (void, g_mutex_unlock, (GMutex *mutex), (mutex), note_unlocking (mutex))
PRECEDE (void, g_mutex_clear, (GMutex *mutex), (mutex), __tsan_mutex_destroy (mutex, 0))
/* clang-format on */

/* Initialisation. GLib's macros first load the word atomically, which the sanitizer sees, so the word itself is the
 * key. */

gboolean (g_once_init_enter) (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return first;
}

void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}

typedef struct
{
  GOnce *once;
  GThreadFunc function;
  gpointer data;
} OnceCall;

static gpointer
call_once (gpointer data)
{
  OnceCall *call = data;
  gpointer result = call->function (call->data);

  __tsan_release ((void *) &call->once->status);
  return result;
}

gpointer
g_once_impl (GOnce *once, GThreadFunc function, gpointer data)
{
  gpointer result = REAL (g_once_impl) (once, call_once, &(OnceCall){ once, function, data });

  __tsan_acquire ((void *) &once->status);
  return result;
}

/* Work that is handed to a main loop. A task's callback is an idle source whose data is the task. */

static GSourceFuncs real_idle_funcs;
static GSourceFuncs real_timeout_funcs;

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer data)
{
  const GSourceFuncs *real = source->source_funcs == &g_idle_funcs ? &real_idle_funcs : &real_timeout_funcs;

  acquire (source);
  acquire (data);
  return real->dispatch (source, callback, data);
}

__attribute__ ((constructor)) static void
watch_dispatch (void)
{
  real_idle_funcs = g_idle_funcs;
  real_timeout_funcs = g_timeout_funcs;
  g_idle_funcs.dispatch = dispatch;
  g_timeout_funcs.dispatch = dispatch;
}

/* clang-format off */
PRECEDE (guint, g_source_attach, (GSource *source, GMainContext *context), (source, context), release (source))
PRECEDE (guint, g_idle_add_once, (GSourceOnceFunc function, gpointer data), (function, data), release (data))
PRECEDE (guint, g_idle_add_full, (int priority, GSourceFunc function, gpointer data, GDestroyNotify destroy),
         (priority, function, data, destroy), release (data))
PRECEDE (guint, g_timeout_add_once, (guint interval, GSourceOnceFunc function, gpointer data),
         (interval, function, data), release (data))
PRECEDE (guint, g_timeout_add_full,
         (int priority, guint interval, GSourceFunc function, gpointer data, GDestroyNotify destroy),
         (priority, interval, function, data, destroy), release (data))
PRECEDE (void, g_main_context_invoke_full,
         (GMainContext *context, int priority, GSourceFunc function, gpointer data, GDestroyNotify destroy),
         (context, priority, function, data, destroy), release (data))
PRECEDE (void, g_task_return_boolean, (GTask *task, gboolean result), (task, result), release (task))
PRECEDE (void, g_task_return_int, (GTask *task, gssize result), (task, result), release (task))
PRECEDE (void, g_task_return_pointer, (GTask *task, gpointer result, GDestroyNotify destroy),
         (task, result, destroy), release (task))
PRECEDE (void, g_task_return_error, (GTask *task, GError *error), (task, error), release (task))
PRECEDE (gboolean, g_task_return_error_if_cancelled, (GTask *task), (task), release (task))
/* clang-format on */

void
g_task_return_new_error (GTask *task, GQuark domain, int code, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_task_return_error (task, g_error_new_valist (domain, code, format, arguments));
  va_end (arguments);
}

/* Work that is handed to another thread */

void
g_async_queue_push (GAsyncQueue *queue, gpointer item)
{
  release (item);
  REAL (g_async_queue_push) (queue, item);
}

gpointer
g_async_queue_pop (GAsyncQueue *queue)
{
  gpointer item = REAL (g_async_queue_pop) (queue);

  acquire (item);
  return item;
}

typedef struct
{
  GFunc function;
  gpointer data;
  GDestroyNotify destroy;
} Callback;

static Callback *
callback_new (GFunc function, gpointer data, GDestroyNotify destroy)
{
  Callback *callback = g_new (Callback, 1);

  *callback = (Callback){ function, data, destroy };
  release (callback);
  return callback;
}

static void
callback_call (gpointer subject, gpointer data)
{
  Callback *callback = data;

  acquire (callback);
  acquire (subject);
  callback->function (subject, callback->data);
  release (&callback->data);
}

/* GLib has waited for every call by now. */
static void
callback_free (gpointer data)
{
  Callback *callback = data;

  acquire (callback);
  acquire (&callback->data);
  if (callback->destroy != NULL)
    callback->destroy (callback->data);
  g_free (callback);
}

GThreadPool *
g_thread_pool_new (GFunc function, gpointer data, int max_threads, gboolean exclusive, GError **error)
{
  return REAL (g_thread_pool_new) (callback_call, callback_new (function, data, NULL), max_threads, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer item, GError **error)
{
  release (item);
  return REAL (g_thread_pool_push) (pool, item, error);
}

void
g_thread_pool_free (GThreadPool *pool, gboolean immediate, gboolean wait)
{
  Callback *callback = pool->user_data;

  REAL (g_thread_pool_free) (pool, immediate, wait);
  if (wait)
    callback_free (callback);
}

gulong
g_cancellable_connect (GCancellable *cancellable, GCallback function, gpointer data, GDestroyNotify destroy)
{
  Callback *callback = callback_new ((GFunc) function, data, destroy);

  return REAL (g_cancellable_connect) (cancellable, G_CALLBACK (callback_call), callback, callback_free);
}

/* Reference counts. Whoever drops the last reference has seen all that the other holders did. */

void
g_object_unref (gpointer object)
{
  /* Unseen by the sanitizer. It keeps two threads from each taking the other's reference for the last. */
  static GMutex lock;
  gboolean last;

  release (object);
  REAL (g_mutex_lock) (&lock);
  last = __atomic_load_n (&G_OBJECT (object)->ref_count, __ATOMIC_RELAXED) == 1;
  if (!last)
    REAL (g_object_unref) (object);
  REAL (g_mutex_unlock) (&lock);

  if (last)
    {
      acquire (object);
      REAL (g_object_unref) (object);
    }
}

static __thread GDestroyNotify box_clear_function;

static void
clear_box (gpointer box)
{
  acquire (box);
  if (box_clear_function != NULL)
    box_clear_function (box);
}

void
g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear)
{
  release (box);
  box_clear_function = clear;
  REAL (g_atomic_rc_box_release_full) (box, clear_box);
}

/* Memory that GLib reads and writes for Skerry. A container counts as one variable, at its address. */

void (g_free) (gpointer memory)
{
  if (memory != NULL)
    __tsan_write_range (memory, malloc_usable_size (memory));
  REAL (g_free) (memory);
}

#define READS(type, name, parameters, arguments) PRECEDE (type, name, parameters, arguments, __tsan_read1 (self))
#define WRITES(type, name, parameters, arguments) PRECEDE (type, name, parameters, arguments, __tsan_write1 (self))

/* clang-format off */
READS (gpointer, g_hash_table_lookup, (GHashTable *self, gconstpointer key), (self, key))
READS (gboolean, g_hash_table_contains, (GHashTable *self, gconstpointer key), (self, key))
READS (guint, g_hash_table_size, (GHashTable *self), (self))
READS (void, g_hash_table_iter_init, (GHashTableIter *iter, GHashTable *self), (iter, self))
WRITES (gboolean, g_hash_table_add, (GHashTable *self, gpointer key), (self, key))
WRITES (gboolean, g_hash_table_insert, (GHashTable *self, gpointer key, gpointer value), (self, key, value))
WRITES (gboolean, g_hash_table_remove, (GHashTable *self, gconstpointer key), (self, key))
WRITES (void, g_hash_table_remove_all, (GHashTable *self), (self))
WRITES (void, g_ptr_array_add, (GPtrArray *self, gpointer item), (self, item))
WRITES (gboolean, g_ptr_array_remove, (GPtrArray *self, gpointer item), (self, item))
WRITES (gpointer, g_ptr_array_remove_index, (GPtrArray *self, guint index), (self, index))
WRITES (void, g_ptr_array_set_size, (GPtrArray *self, int length), (self, length))
READS (gboolean, g_queue_is_empty, (GQueue *self), (self))
READS (gpointer, g_queue_peek_head, (GQueue *self), (self))
WRITES (void, g_queue_push_tail, (GQueue *self, gpointer item), (self, item))
WRITES (gpointer, g_queue_pop_head, (GQueue *self), (self))
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */
