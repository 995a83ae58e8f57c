<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/skerry/Skerry/sidecars">
    <file>mongodb.sh</file>
    <file>mysql.sh</file>
    <file>postgres.sh</file>
    <file>redis.sh</file>
  </gresource>
</gresources>
