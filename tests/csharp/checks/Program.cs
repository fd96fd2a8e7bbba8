using System;
using System.Globalization;
using System.Linq;
using System.Reflection;
using Hordehost;

/// <summary>Usage: Checks.exe CLASS METHOD [ARGUMENT...]</summary>
internal static class Program
{
    public static void Main(string[] args)
    {
        // A language that would break any text that depended on it.
        var odd = new CultureInfo("tr-TR") { NumberFormat = { NegativeSign = "~" } };
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = odd;
        Console.OutputEncoding = new System.Text.UTF8Encoding(false);
        Type.GetType(args[0]).GetMethod(args[1]).Invoke(null, args.Skip(2).ToArray<object>());
    }

    public static void Same(object expected, object actual)
    {
        if (!Equals(expected, actual)) throw new Exception($"expected {expected}, but got {actual}");
    }

    public static byte[] FromHex(Value hex) =>
        Enumerable.Range(0, hex.AsString().Length / 2).Select(at => Convert.ToByte(hex.AsString().Substring(2 * at, 2), 16)).ToArray();

    public static string ToHex(ArraySegment<byte> bytes) => BitConverter.ToString(bytes.ToArray()).Replace("-", "").ToLowerInvariant();

    /// <summary>From a line of MessagePack in hex.</summary>
    public static Value ReadValue()
    {
        var unpacker = new Unpacker();
        unpacker.Start(FromHex(Console.ReadLine()));
        return unpacker.Tree();
    }

    public static T Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T error) { return error; }
        throw new Exception($"expected {typeof(T).Name}");
    }
}

/// <summary>Each reads lines of hex, and prints what the client makes of them.</summary>
internal static class Vectors
{
    public static void Encode()
    {
        for (ArraySegment<byte> bytes; TryRead(out bytes);)
        {
            var unpacker = new Unpacker();
            unpacker.Start(bytes);
            var json = unpacker.Tree();
            var message = (ClientMessage)Activator.CreateInstance(MessageType(json["type"].AsString()));
            foreach (var given in json.Fields.Where(each => each.Key != "type"))
            {
                var field = message.GetType().GetFields().Single(each => Matches(each.Name, given.Key));
                field.SetValue(message, Convert(given.Value, Nullable.GetUnderlyingType(field.FieldType) ?? field.FieldType));
            }
            Console.WriteLine(Program.ToHex(new Writer().Encode(message)));
        }
    }

    public static void Decode()
    {
        var feed = new Feed();
        var events = new System.Collections.Generic.List<Value>();
        feed.Events.Any += e => events.Add(e.ToValue());
        for (ArraySegment<byte> bytes; TryRead(out bytes); events.Clear())
        {
            feed.Receive(bytes);
            var players = feed.Room.Players.Select(each => Describe(each, each.State).With("seat", each.Seat));
            var enemies = feed.Room.Enemies.Select(each => Describe(each, each.State).With("id", each.Id).With("kind", each.Kind));
            Console.WriteLine(Fields(bytes)
                .With("events", Value.List(events.ToArray()))
                .With("players", Value.List(players.ToArray()))
                .With("enemies", Value.List(enemies.ToArray()))
                .With("own_checksum", SyncCheck.Checksum(feed.Room)));
        }
    }

    private static Value Describe(Body body, Enum state) => Value.Map()
        .With("position", JsonField.Position(body.Position)).With("facing", JsonField.Angle(body.Facing))
        .With("health", body.Health).With("state", state.ToString());

    private static Value Fields(ArraySegment<byte> bytes)
    {
        var reader = new Reader();
        var type = MessageType(reader.Open(bytes, out var count).ToString());
        var message = type.GetConstructors(BindingFlags.Instance | BindingFlags.NonPublic)[0].Invoke(new object[] { reader, count });
        return type.GetFields().Aggregate(Value.Map(), (all, field) => all.With(field.Name, Plainly(field.GetValue(message))));
    }

    private static Value Plainly(object field) =>
        field is Value ? (Value)field
        : field is string[] ? JsonField.List((string[])field)
        : field is int[] ? JsonField.List((int[])field)
        : field is ArraySegment<byte> ? Ascii((ArraySegment<byte>)field)
        : field is bool ? (Value)(bool)field
        : field is ValueType && field is IConvertible ? (Value)System.Convert.ToDouble(field)
        : (Value)(field as string);

    private static Value Ascii(ArraySegment<byte> bytes) => bytes.Array == null ? null : System.Text.Encoding.ASCII.GetString(bytes.ToArray());

    private static object Convert(Value value, Type type)
    {
        if (type == typeof(Value)) return value;
        if (type == typeof(Vec3)) return value.AsVec3();
        if (type == typeof(string)) return value.AsString();
        if (type == typeof(bool)) return value.AsBool();
        if (type.IsPrimitive) return System.Convert.ChangeType(value.AsDouble(), type);
        if (type != typeof(View)) return value.Items.Select(item => item.AsInt()).ToArray();
        var view = new View();
        foreach (var each in value["enemies"].Items)
            view.Add(each["id"].AsInt(), each["kind"].AsString(), each["spawned_at"].AsVec3(), each["position"].AsVec3());
        foreach (var wave in value["waves"].Fields) view.Waves[wave.Key] = wave.Value.AsInt();
        return view;
    }

    private static Type MessageType(string name) => typeof(Client).Assembly.GetTypes().Single(each => Matches(each.Name, name + "_message"));
    private static bool Matches(string pascal, string snake) => pascal.Equals(snake.Replace("_", ""), StringComparison.OrdinalIgnoreCase);

    private static bool TryRead(out ArraySegment<byte> bytes)
    {
        var hex = Console.ReadLine() ?? "";
        bytes = Program.FromHex(hex);
        return hex != "";
    }
}
