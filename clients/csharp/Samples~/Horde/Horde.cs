using System.Collections.Generic;
using Hordehost;
using UnityEngine;

/// <summary>Joins a room, shows its enemies from a pool for each kind, and reports the player's pose.</summary>
public sealed class Horde : MonoBehaviour
{
    public string url = "ws://127.0.0.1:7420/rooms/demo";
    public CharacterController player;

    [Tooltip("Each is named after the kind that it shows. The first stands in for any other kind.")]
    public GameObject[] prefabs;

    private readonly Dictionary<string, Stack<GameObject>> pools = new Dictionary<string, Stack<GameObject>>();
    private Client client;

    /// <summary>Your controller should stand still while this is false.</summary>
    public bool MayMove => client != null && client.Ready;

    private void OnEnable()
    {
        Application.runInBackground = true;
        client = new Client(url);
        client.Room.EnemyAdded += Show;
        client.Room.EnemyArrived += enemy => Shown(enemy).SendMessage("OnArrived", SendMessageOptions.DontRequireReceiver);
        client.Room.EnemyRemoved += Hide;
        client.Placed += Teleport;
        client.Dragged += Teleport;
        client.Closed += error => Debug.Log(error);
        client.Drive = () => new Controls
        {
            Position = player.transform.position,
            Yaw = player.transform.eulerAngles.y,
            Fire = Input.GetButton("Fire1"),
        };
    }

    private void Update()
    {
        client.Poll();
        foreach (var enemy in client.Room.Enemies)
            Shown(enemy).transform.SetPositionAndRotation(enemy.DrawnPosition, Quaternion.Euler(0, enemy.DrawnFacing, 0));
    }

    // Unity also calls this before it reloads scripts, and when play mode ends.
    private void OnDisable()
    {
        client.Dispose();
        foreach (var enemy in client.Room.Enemies)
            if (Shown(enemy) != null) Hide(enemy);
    }

    private static GameObject Shown(Enemy enemy) => (GameObject)enemy.Tag;

    private void Show(Enemy enemy)
    {
        if (!pools.TryGetValue(enemy.Kind, out var pool)) pools[enemy.Kind] = pool = new Stack<GameObject>();
        enemy.Tag = pool.Count > 0 ? pool.Pop() : Instantiate(PrefabFor(enemy.Kind));
        Shown(enemy).SetActive(true);
    }

    private void Hide(Enemy enemy)
    {
        Shown(enemy).SetActive(false);
        pools[enemy.Kind].Push(Shown(enemy));
    }

    private GameObject PrefabFor(string kind) => System.Array.Find(prefabs, prefab => prefab.name == kind) ?? prefabs[0];

    private void Teleport(Vec3 feet)
    {
        player.enabled = false; // An enabled controller would move back.
        player.transform.position = feet;
        player.enabled = true;
    }
}
