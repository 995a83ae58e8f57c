<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="ui/skerry-mcp-form.ui">skerry-mcp-form.ui</file>
    <file alias="ui/skerry-mcp-page.ui">skerry-mcp-page.ui</file>
    <file alias="ui/skerry-mcp-row.ui">skerry-mcp-row.ui</file>
    <file alias="ui/skerry-own-setup-group.ui">skerry-own-setup-group.ui</file>
  </gresource>
</gresources>
