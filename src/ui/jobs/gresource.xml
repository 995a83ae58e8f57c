<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="css/jobs.css">jobs.css</file>
    <file alias="ui/skerry-job-row.ui">skerry-job-row.ui</file>
    <file alias="ui/skerry-job-view.ui">skerry-job-view.ui</file>
    <file alias="ui/skerry-jobs-page.ui">skerry-jobs-page.ui</file>
  </gresource>
</gresources>
