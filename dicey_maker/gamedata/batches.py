"""dt_instances and dt_merged: who the objects are that one node draws."""

INSTANCES, MERGED = "dt_instances", "dt_merged"
INSTANCING = "EXT_mesh_gpu_instancing"
