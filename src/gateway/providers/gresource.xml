<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry">
    <file>models.tsv</file>
  </gresource>
</gresources>
