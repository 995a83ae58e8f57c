<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="css/changes.css">changes.css</file>
    <file alias="ui/skerry-change-browser.ui">skerry-change-browser.ui</file>
    <file alias="ui/skerry-change-pane.ui">skerry-change-pane.ui</file>
    <file alias="ui/skerry-changes-view.ui">skerry-changes-view.ui</file>
    <file alias="ui/skerry-span-picker.ui">skerry-span-picker.ui</file>
  </gresource>
</gresources>
