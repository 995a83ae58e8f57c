<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="css/chat.css">chat.css</file>
    <file alias="ui/skerry-chat-search-bar.ui">skerry-chat-search-bar.ui</file>
    <file alias="ui/skerry-chat-view.ui">skerry-chat-view.ui</file>
    <file alias="ui/skerry-composer.ui">composer/skerry-composer.ui</file>
    <file alias="ui/skerry-context-meter.ui">composer/skerry-context-meter.ui</file>
    <file alias="ui/skerry-model-choice.ui">composer/skerry-model-choice.ui</file>
    <file alias="ui/skerry-session-row.ui">sessions/skerry-session-row.ui</file>
    <file alias="ui/skerry-sessions-panel.ui">sessions/skerry-sessions-panel.ui</file>
    <file alias="ui/skerry-transcript.ui">transcript/skerry-transcript.ui</file>
  </gresource>
</gresources>
