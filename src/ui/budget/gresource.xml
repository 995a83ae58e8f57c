<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="css/budget.css">budget.css</file>
    <file alias="icons/scalable/actions/skerry-usage-symbolic.svg">skerry-usage-symbolic.svg</file>
    <file alias="ui/skerry-budget-group.ui">skerry-budget-group.ui</file>
    <file alias="ui/skerry-price-form.ui">skerry-price-form.ui</file>
    <file alias="ui/skerry-usage-page.ui">skerry-usage-page.ui</file>
  </gresource>
</gresources>
