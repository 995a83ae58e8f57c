<?xml version="1.0" encoding="UTF-8"?>
<!-- The hues of GNOME's own scheme, deep enough for 4.5:1 on a diff's tints. Languages map their styles to these. -->
<style-scheme id="skerry" name="Skerry" version="1.0">
  <color name="grey" value="#58575e"/>
  <color name="violet" value="#7a3094"/>
  <color name="teal" value="#0b625f"/>
  <color name="blue" value="#1254ab"/>
  <color name="orange" value="#963b00"/>
  <color name="red" value="#a51d2d"/>

  <style name="def:comment" foreground="grey"/>
  <style name="def:doc-comment-element" foreground="grey" bold="true"/>
  <style name="def:constant" foreground="violet"/>
  <style name="def:string" foreground="teal"/>
  <style name="def:special-char" foreground="red"/>
  <style name="def:identifier" foreground="blue"/>
  <style name="def:statement" foreground="orange" bold="true"/>
  <style name="def:type" foreground="teal" bold="true"/>
  <style name="def:preprocessor" foreground="orange"/>
  <style name="def:note" foreground="orange" bold="true"/>
  <style name="def:heading" foreground="teal" bold="true"/>
  <style name="def:inline-code" foreground="violet"/>
  <style name="def:preformatted-section" foreground="violet"/>
  <style name="def:list-marker" foreground="orange" bold="true"/>
  <style name="def:link-text" foreground="blue"/>
  <style name="def:link-destination" foreground="blue"/>
  <style name="def:insertion" foreground="teal"/>
  <style name="def:deletion" foreground="red"/>
  <style name="def:emphasis" italic="true"/>
  <style name="def:strong-emphasis" bold="true"/>
</style-scheme>
