<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="skerry">
  <schema id="io.github.skerry.Skerry" path="/io/github/skerry/Skerry/">
    <key name="engine" type="s">
      <default>''</default>
      <summary>Container engine</summary>
      <description>The engine’s address, such as unix:///var/run/docker.sock. Empty finds one.</description>
    </key>
    <key name="proxy-port" type="q">
      <range min="1" max="65535"/>
      <default>4096</default>
      <summary>Proxy port</summary>
      <description>The loopback port on which other programs reach the sandboxes.</description>
    </key>
    <key name="terminal" type="s">
      <default>''</default>
      <summary>Terminal</summary>
      <description>The terminal’s command, such as “kitty” or “konsole -e”. Empty finds one.</description>
    </key>
    <key name="editor" type="s">
      <default>''</default>
      <summary>Editor</summary>
      <description>The editor’s desktop ID, such as “code.desktop”. Empty finds one.</description>
    </key>
    <key name="update-prices" type="b">
      <default>true</default>
      <summary>Whether models’ prices are kept up to date</summary>
      <description>On a day when a model is used, Skerry downloads the catalogue from models.dev once.</description>
    </key>
    <key name="window-size" type="(ii)">
      <default>(1280, 800)</default>
      <summary>Window size</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximised</summary>
    </key>
    <key name="last-sandbox" type="s">
      <default>''</default>
      <summary>The ID of the sandbox that was shown last</summary>
    </key>
    <key name="last-tab" type="s">
      <default>'chat'</default>
      <summary>The tab that was chosen last</summary>
    </key>
    <key name="show-steps" type="b">
      <default>false</default>
      <summary>Whether the chat unfolds the agent’s reasoning and tool calls</summary>
    </key>
  </schema>
</schemalist>
