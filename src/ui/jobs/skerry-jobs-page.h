#pragma once

#include "ui/common/pages/skerry-page.h"

/* The background jobs that run, and those that have finished, a page at a time. */
#define SKERRY_TYPE_JOBS_PAGE (skerry_jobs_page_get_type ())
G_DECLARE_FINAL_TYPE (SkerryJobsPage, skerry_jobs_page, SKERRY, JOBS_PAGE, SkerryPage)
