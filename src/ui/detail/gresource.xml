<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="ui/skerry-detail.ui">skerry-detail.ui</file>
    <file alias="ui/skerry-hidden-group.ui">skerry-hidden-group.ui</file>
    <file alias="ui/skerry-info.ui">skerry-info.ui</file>
    <file alias="css/detail.css">detail.css</file>
    <file alias="icons/scalable/actions/skerry-tab-chat-symbolic.svg">icons/skerry-tab-chat-symbolic.svg</file>
    <file alias="icons/scalable/actions/skerry-tab-info-symbolic.svg">icons/skerry-tab-info-symbolic.svg</file>
    <file alias="icons/scalable/actions/skerry-run-terminal-symbolic.svg">icons/skerry-run-terminal-symbolic.svg</file>
    <file alias="icons/scalable/actions/skerry-open-link-symbolic.svg">icons/skerry-open-link-symbolic.svg</file>
  </gresource>
</gresources>
