<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="ui/skerry-port-row.ui">skerry-port-row.ui</file>
    <file alias="ui/skerry-ports-group.ui">skerry-ports-group.ui</file>
  </gresource>
</gresources>
