subdir('ssh')

core_sources += files(
  'container/skerry-container-place.c',
  'container/skerry-site-plan.c',
  'container/skerry-site-upkeep.c',
  'container/skerry-site.c',
  'jobs/skerry-background-job.c',
  'jobs/skerry-job-follower.c',
  'jobs/skerry-job-output.c',
  'jobs/skerry-jobs.c',
  'skerry-commands-run.c',
  'skerry-commands-upkeep.c',
  'skerry-commands.c',
  'skerry-place.c',
  'skerry-profile-guard.c',
  'skerry-profile-image.c',
  'skerry-run.c',
)
