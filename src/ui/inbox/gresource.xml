<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="css/inbox.css">inbox.css</file>
    <file alias="ui/skerry-inbox-row.ui">skerry-inbox-row.ui</file>
    <file alias="ui/skerry-inbox-view.ui">skerry-inbox-view.ui</file>
  </gresource>
</gresources>
