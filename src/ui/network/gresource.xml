<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="css/network.css">network.css</file>
    <file alias="ui/skerry-network-view.ui">skerry-network-view.ui</file>
    <file alias="ui/skerry-rule-list.ui">skerry-rule-list.ui</file>
    <file alias="ui/skerry-token-form.ui">tokens/skerry-token-form.ui</file>
    <file alias="ui/skerry-tokens-group.ui">tokens/skerry-tokens-group.ui</file>
    <file alias="ui/skerry-visit-row.ui">skerry-visit-row.ui</file>
  </gresource>
</gresources>
