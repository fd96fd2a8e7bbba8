using System;
using System.Collections.Generic;
using System.Linq;
using Hordehost;

/// <summary>A client with a clock that the test turns, and sockets whose other end it plays.</summary>
internal sealed class Rig
{
    public readonly List<Socket> Sockets = new List<Socket>();
    public readonly List<string> Log = new List<string>();
    public readonly Client Client;
    public double NowS = 100;
    public int Credit = 20, Ack, AckChange;

    public Rig(string url = "ws://a/rooms/r", ClientOptions options = null)
    {
        options = options ?? new ClientOptions();
        options.Now = () => NowS;
        options.Transport = (address, subprotocol) =>
        {
            Sockets.Add(new Socket { Url = address.GetLeftPart(UriPartial.Path), Query = address.Query });
            return Last;
        };
        Client = new Client(url, options);
        Client.Room.EnemyAdded += enemy => Log.Add($"+{enemy.Id}");
        Client.Room.EnemyArrived += enemy => Log.Add($"!{enemy.Id}");
        Client.Room.EnemyRemoved += enemy => Log.Add($"-{enemy.Id}");
        Client.Room.EnemyEntered += enemy => Log.Add($">{enemy.Id}");
        Client.Room.EnemyLeft += enemy => Log.Add($"<{enemy.Id}");
        Client.Poll();
    }

    public Socket Last => Sockets.Last();
    public string Heard => string.Join(" ", Log);

    public static Value L(params Value[] items) => Value.List(items);
    public static Value Spawn(int id) => L(id, 0, L(0, 0, 0), 0, 1, 0, 0, 0, false, 0, L(0, 0, 0), 0, 100, 9, 0, 0, 0, 0, 0, 0);

    public Rig Welcome(int epoch = 1, int ack = 0, int requests = 0, bool rewound = false, string movement = "inputs", int? keptTick = null)
    {
        var scenario = Value.Map().With("names", L("grunt", "brute")).With("tick_rate", 20).With("seats", 1).With("spawners", L())
            .With("catch_up_ticks", 20).With("players", Value.Map().With("movement", movement))
            .With("sync", Value.Map().With("tolerance", 1).With("grace", 1));
        if (keptTick != null) return Say(1, "r", epoch, "host", 0, "secret", ack, requests, rewound, 0, scenario, 0, Value.Null, keptTick.Value);
        return Say(1, "r", epoch, "host", 0, "secret", ack, requests, rewound, 0, scenario, 0, Value.Null);
    }

    /// <summary>With a player, and these enemies chasing along x at a metre a tick.</summary>
    public Rig Snapshot(params int[] ids)
    {
        var table = ids.Prepend(1).SelectMany(id => new[] { id, 0, 2, 9, 0, 0, 0, 250, 100, 0, 0 }).SelectMany(BitConverter.GetBytes);
        return Say(L(2, 10, 5, 9, L(Ack), L(L(9, 0, "Ann"), L(64, 0, "none", 1, Ack, Credit, 0, 0, 0, 0, 0, 0, 5)), L(ids.Select(Spawn).ToArray())), table.ToArray());
    }

    /// <summary>In which each row turns by one step.</summary>
    public Rig Frame(int tick, int rows, int seq = 5, params Value[] events) =>
        Say(L(0, tick, seq, L(events), L(AckChange)), new byte[1], Enumerable.Repeat((byte)0x80, rows).ToArray());

    /// <summary>A view's frame, which gives each of these rows an id.</summary>
    public Rig ViewFrame(int tick, Dictionary<int, int> ids, int seq = 5, params Value[] events)
    {
        var places = ids.Keys.Select(row => row * StateTable.Width).ToArray();
        var numbers = ids.Values.SelectMany((id, at) => new[] { places[at] - (at == 0 ? -1 : places[at - 1]), 2 * id });
        var nibbles = numbers.SelectMany(number => new[] { number & 7 | 8, number >> 3 }).Concat(new[] { 0, 0 }).ToArray();
        return Say(L(0, tick, seq, L(events), L()), Enumerable.Range(0, nibbles.Length / 2).Select(at => (byte)(nibbles[2 * at] | nibbles[2 * at + 1] << 4)).ToArray(), null);
    }

    /// <summary>With the player so many centimetres along x.</summary>
    public Rig Motion(int tick, int x = 0, params int[] words) =>
        Say(L(20, tick, Ack, x, 0, 0), words.SelectMany(word => BitConverter.GetBytes((ushort)word)).ToArray());

    public Rig Say(params Value[] fields) => Say(L(fields), new byte[0][]);

    public Rig Say(Value fields, params byte[][] binaries)
    {
        var head = new Writer().Encode(new Raw { Fields = fields, More = binaries.Length });
        var tail = binaries.SelectMany(bytes => bytes == null ? new byte[] { 0xc0 } : new byte[] { 0xc5, (byte)(bytes.Length >> 8), (byte)bytes.Length }.Concat(bytes));
        Last.Inbox.Enqueue(head.Concat(tail).ToArray());
        return this;
    }

    public Rig Wait(double seconds = 0)
    {
        Client.Poll();
        for (; seconds > 0.001; seconds -= 0.01)
        {
            NowS += 0.01;
            Client.Poll();
        }
        return this;
    }

    public Rig Cut()
    {
        Last.EndReason = "cut";
        return Wait();
    }

    private sealed class Raw : ClientMessage
    {
        public Value Fields;
        public int More;

        internal override void Write(Writer writer)
        {
            writer.Array(Fields.Items.Count + More);
            foreach (var field in Fields.Items) writer.Any(field);
        }
    }

    public sealed class Socket : ITransport
    {
        public readonly Queue<byte[]> Inbox = new Queue<byte[]>();
        public readonly List<Value> Sent = new List<Value>();
        public string Url, Query;
        public Action<ArraySegment<byte>> OnPacket;

        public bool HasOpened => true;
        public string EndReason { get; set; }
        public Value[] SentWith(int code) => Sent.Where(message => message[0].AsInt() == code).ToArray();
        public void Dispose() => EndReason = "disposed";

        public void Send(ArraySegment<byte> message)
        {
            var unpacker = new Unpacker();
            unpacker.Start(message);
            if (message[0] == Packets.OnWebSocket) OnPacket(message);
            else Sent.Add(unpacker.Tree());
        }

        public bool TryReceive(out ArraySegment<byte> message, out double ageSeconds)
        {
            var found = Inbox.TryDequeue(out var bytes);
            message = bytes ?? new byte[0];
            ageSeconds = 0;
            return found;
        }
    }
}
