<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="css/wizard.css">wizard.css</file>
    <file alias="ui/skerry-catalog-chooser.ui">environment/skerry-catalog-chooser.ui</file>
    <file alias="ui/skerry-runtimes-group.ui">environment/skerry-runtimes-group.ui</file>
    <file alias="ui/skerry-service-form.ui">environment/skerry-service-form.ui</file>
    <file alias="ui/skerry-services-group.ui">environment/skerry-services-group.ui</file>
    <file alias="ui/skerry-account-card.ui">sections/skerry-account-card.ui</file>
    <file alias="ui/skerry-accounts-section.ui">sections/skerry-accounts-section.ui</file>
    <file alias="ui/skerry-folders-section.ui">sections/skerry-folders-section.ui</file>
    <file alias="ui/skerry-git-section.ui">sections/skerry-git-section.ui</file>
    <file alias="ui/skerry-hidden-section.ui">sections/skerry-hidden-section.ui</file>
    <file alias="ui/skerry-limits-section.ui">sections/skerry-limits-section.ui</file>
    <file alias="ui/skerry-network-section.ui">sections/skerry-network-section.ui</file>
    <file alias="ui/skerry-permissions-section.ui">sections/skerry-permissions-section.ui</file>
    <file alias="ui/skerry-profile-section.ui">sections/skerry-profile-section.ui</file>
    <file alias="ui/skerry-project-section.ui">sections/skerry-project-section.ui</file>
    <file alias="ui/skerry-review-section.ui">sections/skerry-review-section.ui</file>
    <file alias="ui/skerry-technology-section.ui">sections/skerry-technology-section.ui</file>
    <file alias="ui/skerry-build-page.ui">skerry-build-page.ui</file>
    <file alias="ui/skerry-wizard.ui">skerry-wizard.ui</file>
  </gresource>
</gresources>
