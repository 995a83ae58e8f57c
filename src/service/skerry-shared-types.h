#pragma once

/* Registers the types that both the main thread and the workers use. Call it before the first worker starts.
 *
 * GLib registers a type at its first use, and two threads that do so at once can deadlock. One is inside
 * foo_get_type() and waits for GType's class lock, to add an interface. The other holds that lock, in a class
 * initialiser that calls foo_get_type() and so waits for the first. Two threads are enough, so limiting the workers
 * does not help, and GLib cannot list the types that are not registered yet. Hence a list, kept by hand.
 *
 * Add a type to it when a worker may be the first to use it, and it implements an interface or its class has
 * properties or signals of other object types. */
void skerry_shared_types_prepare (void);
