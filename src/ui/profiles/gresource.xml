<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="css/profiles.css">profiles.css</file>
    <file alias="ui/skerry-choice-form.ui">choices/skerry-choice-form.ui</file>
    <file alias="ui/skerry-choices-group.ui">choices/skerry-choices-group.ui</file>
    <file alias="ui/skerry-avatar-row.ui">editor/skerry-avatar-row.ui</file>
    <file alias="ui/skerry-profile-editor.ui">editor/skerry-profile-editor.ui</file>
    <file alias="ui/skerry-profile-fields.ui">editor/skerry-profile-fields.ui</file>
    <file alias="ui/skerry-trial-group.ui">editor/skerry-trial-group.ui</file>
    <file alias="ui/skerry-assistant-group.ui">skerry-assistant-group.ui</file>
    <file alias="ui/skerry-instruction-form.ui">skerry-instruction-form.ui</file>
    <file alias="ui/skerry-profile-card.ui">skerry-profile-card.ui</file>
    <file alias="ui/skerry-profiles-page.ui">skerry-profiles-page.ui</file>
    <file alias="ui/skerry-project-list.ui">env/skerry-project-list.ui</file>
    <file alias="ui/skerry-project-page.ui">env/skerry-project-page.ui</file>
    <file alias="ui/skerry-env-set-editor.ui">env/skerry-env-set-editor.ui</file>
    <file alias="ui/skerry-env-item-form.ui">env/skerry-env-item-form.ui</file>
  </gresource>
</gresources>
