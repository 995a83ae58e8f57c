#include <adwaita.h>
#include <json-glib/json-glib.h>
