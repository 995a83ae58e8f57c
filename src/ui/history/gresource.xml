<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="ui/skerry-history-page.ui">skerry-history-page.ui</file>
  </gresource>
</gresources>
