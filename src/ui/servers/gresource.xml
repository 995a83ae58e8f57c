<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="ui/skerry-server-form.ui">skerry-server-form.ui</file>
    <file alias="ui/skerry-server-row.ui">skerry-server-row.ui</file>
    <file alias="ui/skerry-servers-page.ui">skerry-servers-page.ui</file>
  </gresource>
</gresources>
