<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file alias="css/common.css">common.css</file>
    <file alias="css/text.css">text/text.css</file>
    <file>style/contrast.css</file>
    <file>style/dimming.css</file>
  </gresource>
</gresources>
