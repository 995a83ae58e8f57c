<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="css/asks.css">asks.css</file>
    <file alias="ui/skerry-ask-queue.ui">skerry-ask-queue.ui</file>
  </gresource>
</gresources>
