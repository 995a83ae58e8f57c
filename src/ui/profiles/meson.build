ui_sources += files(
  'editor/skerry-avatar-row.c',
  'editor/skerry-profile-editor.c',
  'editor/skerry-profile-fields.c',
  'editor/skerry-trial-group.c',
  'skerry-assistant-group.c',
  'skerry-avatar.c',
  'skerry-image-status.c',
  'skerry-instruction-form.c',
  'skerry-instruction-view.c',
  'skerry-profile-card.c',
  'skerry-profiles-page.c',
  'skerry-transfer-flow.c',
  'env/skerry-project-list.c',
  'env/skerry-project-page.c',
  'env/skerry-env-set-editor.c',
  'env/skerry-env-item-form.c',
)
ui_resources += gnome.compile_resources('profiles-resources', 'gresource.xml', c_name: 'skerry_profiles_page')
