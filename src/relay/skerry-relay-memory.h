#pragma once

/* What the container's cgroup, of either version, says about its memory. Both give 0 if that is not known. */

/* How many programs the kernel has killed for want of it. */
unsigned long long skerry_memory_count_kills (void);
/* In bytes. */
unsigned long long skerry_memory_get_limit (void);
