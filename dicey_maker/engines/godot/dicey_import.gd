@tool
extends EditorScenePostImport
## Reads what Dicey Maker puts into a glTF file, for Godot 4.4 and later.
##
## Set it as the file's Import Script. Tags become groups, and a path becomes a child named Path.
## In the metadata "extras", each reference becomes a NodePath from the node that has it.


func _post_import(scene: Node) -> Object:
	var nodes: Array[Node] = scene.find_children("*", "", true, false)
	nodes.append(scene)
	var by_id := {}
	for node in nodes:
		var extras: Dictionary = node.get_meta("extras", {})
		if extras.has("dt_id"):
			by_id[extras["dt_id"]] = node
	for node in nodes:
		if not node.has_meta("extras"):
			continue
		var extras: Dictionary = _with_node_paths(node.get_meta("extras"), node, by_id)
		node.set_meta("extras", extras)
		for tag in extras.get("dt_tags", []):
			node.add_to_group(tag, true)
		if extras.has("dt_path"):
			_add_path(node, extras["dt_path"], scene)
	return scene


func _with_node_paths(value: Variant, node: Node, by_id: Dictionary) -> Variant:
	if value is Array:
		return value.map(_with_node_paths.bind(node, by_id))
	if not value is Dictionary:
		return value
	if by_id.has(value.get("dt_ref")):
		return node.get_path_to(by_id[value["dt_ref"]])
	var result := {}
	for key in value:
		result[key] = _with_node_paths(value[key], node, by_id)
	return result


func _add_path(node: Node, body: Dictionary, scene: Node) -> void:
	var path := Path3D.new()
	path.name = "Path"
	path.curve = Curve3D.new()
	for point in body["points"]:
		path.curve.add_point(Vector3(point[0], point[1], point[2]))
	path.curve.closed = body.get("closed", false)
	node.add_child(path)
	path.owner = scene
