#pragma once

#include <gtk/gtk.h>

/* Works the windows by lines on standard input, far faster than through AT-SPI. After the next frame it prints
 * "done 1", or "done 0" if the line named nothing that is on screen.
 *
 *   do ACTION [STRING]   activates an action
 *   find TEXT            looks for a widget with that text or tooltip, or one that starts so if it ends in "*"
 *   press TEXT           activates the button or row that has it
 *   dismiss TEXT         closes the dialog that has it, which must be a window as before libadwaita 1.5
 *   fill ID TEXT         sets the text view or entry of that ID in a template, on screen or not
 */
void driver_start (GtkWidget *window);
