<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tugfit">
    <comment>Tugfit project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="tugfit"/>
    <glob pattern="*.tugfit"/>
  </mime-type>
</mime-info>
