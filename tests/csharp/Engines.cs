// Stand-ins for as much of each engine as the guides use, so that a compiler can check their use of the client.

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
    }

    public struct Quaternion { public static Quaternion Euler(float x, float y, float z) => default(Quaternion); }
    public enum SendMessageOptions { DontRequireReceiver }
    public class TooltipAttribute : System.Attribute { public TooltipAttribute(string text) { } }
    public static class Application { public static bool runInBackground; }
    public static class Debug { public static void Log(object message) { } }
    public static class Input { public static bool GetButton(string name) => false; }
    public class Component : Object { public Transform transform; }
    public class MonoBehaviour : Component { }
    public class CharacterController : Component { public bool enabled; }
    public class Camera : Component { public float fieldOfView, aspect; }

    public class Object
    {
        public string name;

        public static T Instantiate<T>(T original) where T : Object => original;
    }

    public class Transform
    {
        public Vector3 position, eulerAngles;

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation) { }
    }

    public class GameObject : Object
    {
        public Transform transform;

        public void SetActive(bool active) { }
        public void SendMessage(string method, SendMessageOptions options) { }
    }
}

namespace Godot
{
    public struct Vector3
    {
        public float X, Y, Z;

        public Vector3(float x, float y, float z) { X = x; Y = y; Z = z; }
    }

    public class ExportAttribute : System.Attribute { }
    public static class Input { public static bool IsActionPressed(string action) => false; }
    public class PackedScene { public T Instantiate<T>() where T : class => null; }

    public class Node3D
    {
        public Vector3 GlobalPosition, GlobalRotationDegrees;
        public bool Visible;

        public virtual void _EnterTree() { }
        public virtual void _ExitTree() { }
        public virtual void _Process(double delta) { }
        public void AddChild(Node3D child) { }
        public void PropagateCall(string method) { }
    }
}
