<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry/installer">
    <file>install.sh</file>
  </gresource>
</gresources>
