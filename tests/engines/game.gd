# A game around the guide's script. It walks in a circle, and prints its scene after each tick.
extends "res://horde.gd"

var angle := 0.0


func _init() -> void:
	address = OS.get_cmdline_user_args()[0]
	var model := Node3D.new()
	enemy_scene = PackedScene.new()
	enemy_scene.pack(model)
	model.free()
	avatar = Node3D.new()
	add_child(avatar)
	Input.action_press("ui_accept")


func receive(message: Dictionary) -> void:
	super(message)
	if not message.has("enemies"):
		return
	var drawn := get_children().filter(func(node): return node != avatar and node.visible)
	var scene := {"tick": message.tick, "seat": seat, "enemies": drawn.map(centimetres)}
	scene.avatar = centimetres(avatar)
	print(JSON.stringify(scene))
	angle += 0.1
	avatar.global_position += Vector3(cos(angle), 0, sin(angle)) * 0.1


func centimetres(node: Node3D) -> Array:
	var at := Vector3i((node.global_position * 100).round())
	return [at.x, at.y, at.z]
