<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="ui/skerry-script-panel.ui">skerry-script-panel.ui</file>
    <file alias="css/setup.css">setup.css</file>
    <file alias="icons/scalable/actions/skerry-check-symbolic.svg">skerry-check-symbolic.svg</file>
  </gresource>
</gresources>
