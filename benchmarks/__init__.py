"""Times the add-on beside Blender's own exporter and operators."""
