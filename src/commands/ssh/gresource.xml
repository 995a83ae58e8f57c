<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry/ssh">
    <file>exec-ops.sh</file>
  </gresource>
</gresources>
