#pragma once

/* Keeps the pointer off every widget from when it is shown until it is laid out. Meanwhile GTK has it at its parent's
 * top left corner, where its children would take a click meant for what is drawn there. Call it once. */
void skerry_pointer_guard_install (void);
